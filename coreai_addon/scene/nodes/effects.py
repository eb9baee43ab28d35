"""Notes on what a graph that Blender takes will not do as meant."""

import math
from collections.abc import Collection
from typing import Any

from ...tools.names import quote, quote_all
from ..core import animated
from ..core.view import SceneView
from . import flow, sockets
from .lookup import Lookup

# They hand on the size of the numbers that they are given.
_CARRIERS = ("FunctionNodeRandomValue", "ShaderNodeCombineXYZ")
# Shader nodes, or single outputs, that only one engine works out.
_CYCLES_ONLY = ("BEVEL", "BSDF_TOON", "BSDF_SHEEN", "BSDF_HAIR_PRINCIPLED", "Pointiness", "Random Per Island")
_EEVEE_ONLY = ("SHADERTORGB", "EEVEE_SPECULAR")


def note_idle(view: SceneView, nodes: Lookup, listed: Collection[str], used_before: set[str]) -> None:
    tree = nodes.tree
    used, output = flow.in_use(tree), nodes.existing_end("output")
    if not (output and any(socket.is_linked for socket in output.inputs)):
        view.note('Nothing feeds the output, so the graph gives nothing. Link a node to "output".')
    elif idle := [name for name in listed if name not in used]:
        view.note(f"These nodes have no effect, as nothing leads from them to the output: {quote_all(idle)}.")
    if cut := sorted(name for name in used_before - used if tree.nodes[name].bl_idname != nodes.ends.input):
        view.note(f"These nodes no longer lead to the output, and are still there: {quote_all(cut)}.")


def animated_nodes(tree: Any) -> list[str]:
    """The names of those that have keyframes or drivers."""
    if not (animation := tree.animation_data):
        return []
    paths = tuple({curve.data_path for curve in (*animation.drivers, *animated.playing_curves(animation))})
    starts = {node.name: f"{node.path_from_id()}." for node in tree.nodes}
    return [name for name, start in starts.items() if any(path.startswith(start) for path in paths)]


def note_unread(view: SceneView, tree: Any, declared: list[Any]) -> None:
    read = {link.from_socket.identifier for link in tree.links if link.from_node.type == "GROUP_INPUT"}
    if idle := [
        item.name for item in declared if item.identifier not in read and hasattr(item, "default_value")
    ]:
        view.note(
            f'These exposed inputs have no effect, as no node reads them as "input.Name": {quote_all(idle)}.'
        )


def note_engine(view: SceneView, tree: Any, listed: Collection[str]) -> None:
    is_cycles = str(view.scene.render.engine) == "CYCLES"
    lacking = _EEVEE_ONLY if is_cycles else _CYCLES_ONLY
    used = {
        link.from_socket.identifier if link.from_node.type == "NEW_GEOMETRY" else link.from_node.type: link
        for link in (tree.links if tree.type == "SHADER" else ())
        if link.from_node.name in listed
    }
    if names := [used[each].from_node.name for each in lacking if each in used]:
        view.note(
            f"What {quote_all(names)} gives here works only in {'EEVEE' if is_cycles else 'Cycles'}, "
            "which is not the file's engine. set_render changes that."
        )


def note_degrees(view: SceneView, tree: Any, listed: Collection[str]) -> None:
    """Only a socket that is an angle takes degrees. A link carries radians."""
    carriers = [node for node in tree.nodes if node.bl_idname in _CARRIERS and node.name in listed]
    for link in tree.links if carriers else ():
        target, source = link.to_socket, link.from_node
        prop = target.bl_rna.properties.get("default_value")
        if source in carriers and prop and prop.unit == "ROTATION" and _largest(source) > math.tau + 0.1:
            view.note(
                f"A link carries radians, so {_largest(source):g} in {quote(source.name)} is many turns for "
                f"{quote(target.name)} of {quote(link.to_node.name)}. A full turn is 6.283."
            )


def _largest(node: Any) -> float:
    own = [each for each in sockets.shown(node.inputs) if not each.is_linked]
    numbers = [each.default_value for each in own if each.type == "VALUE"]
    numbers += [part for each in own if each.type == "VECTOR" for part in each.default_value]
    return float(max(map(abs, numbers), default=0))
