"""A node's properties: Blender's own, and a few that stand for its ramp, its curves and its lists."""

import functools
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...tools.names import choose, fold, quote, unknown
from ..core import node_bakes, rna
from ..core.view import SceneView
from . import files, items, ramps, sockets, values
from .values import Sources

# The value of these is their first output's.
_CONSTANTS = ("ShaderNodeValue", "ShaderNodeRGB", "CompositorNodeValue", "CompositorNodeRGB")
_FOR_ANY_NODE = ("label", "mute")
# The editor's business, or worked out from the node's other values.
_NOT_READ = (
    "textbox_state",
    "format",
    "socket_idname",
    "is_active_output",
    "input_whitepoint",
    "output_whitepoint",
)


def write(view: SceneView, sources: Sources, node: Any, given: dict[str, Any]) -> tuple[bool, dict[str, Any]]:
    """Gives whether anything changed, and those of `given` that are inputs in this version of Blender."""
    what, left = f"the node {quote(node.name)}", dict(given)
    changed = files.take_paths(view, node, left)
    plain: dict[str, Any] = {}
    inputs: dict[str, Any] = {}
    is_data = _is_data(left)
    if "color_ramp" in left and hasattr(node, "color_ramp"):
        ramp = left.pop("color_ramp")
        left |= ramp if isinstance(ramp, dict) else {"stops": ramp}
    curves = None
    for key, value in left.items():
        name = known_as(node, key)
        if name == "stops":
            changed |= ramps.write_stops(view, node.color_ramp, value, what)
        elif name == "curves":
            curves = value
        elif name in items.lists_of(node.__class__):
            changed |= items.write(node, name, value)
        elif name == "value" and node.bl_idname in _CONSTANTS:
            changed |= values.write(view, sources, node.outputs[0], value)
        elif name == "node_tree":
            changed |= use_group(node, _group(sources, node, value))
        elif name is None and (socket := _as_input(node, key)):
            inputs[sockets.name_of(socket, sockets.shown(node.inputs))] = value
        elif name is None and "." not in key and key not in node.bl_rna.properties:
            raise _no_such_property(node, key)
        else:
            value = values.spelt(node, name or key, value)
            plain[name or key] = sources.image_name(value, is_data) if name == "image" else value
    changed |= rna.assign(view, node, plain, what, without=_closed())
    # The limits of their points are among the others.
    if curves is not None:
        changed |= ramps.write_curves(view, _mapping(node), curves, what)
    return changed, inputs


def read(view: SceneView, node: Any) -> JsonObject:
    """All of them, as `write` takes them."""
    found = {name: values.read(view, node, name) for name in (*_FOR_ANY_NODE, *own(node))}
    for inner in rna.inner_structs(node.__class__):
        if inner not in _NOT_READ and (struct := getattr(node, inner)):
            found |= {f"{inner}.{name}": values.read(view, struct, name) for name in rna.settable(struct)}
    if hasattr(node, "color_ramp"):
        found["stops"] = ramps.read_stops(view, node.color_ramp)
    if mapping := _mapping(node):
        found["curves"] = ramps.read_curves(view, mapping)
    if node.bl_idname in _CONSTANTS:
        found["value"] = values.read(view, node.outputs[0])
    if partner := getattr(node, "paired_output", None):
        found["paired_output"] = partner.name
    lists = items.lists_of(node.__class__)
    found |= {name if len(lists) > 1 else "items": items.read(node, name) for name in lists}
    return found | files.paths_of(node)


def own(node: Any) -> list[str]:
    """Those of Blender's properties that set this type of node apart."""
    common = bpy.types.Node.bl_rna.properties
    return [
        name
        for name in rna.settable(node)
        if name not in common and name not in _NOT_READ and not name.startswith("active_")
    ]


def known_as(node: Any, key: str) -> str | None:
    """The name, here, of the property that `key` means."""
    spellings = _spellings.get(node.__class__) or _spellings.setdefault(node.__class__, _all_spellings(node))
    return spellings.get(fold(key))


def use_group(node: Any, group: Any) -> bool:
    if group == node.id_data or group.contains_tree(node.id_data):
        raise ToolError(f"That makes a cycle: the group {quote(group.name)} would contain itself.")
    if changed := node.node_tree != group:
        node_bakes.require_none(node)
    node.node_tree = group
    if node.node_tree != group:
        raise ToolError(f"Blender does not take the group {quote(group.name)} in this graph.")
    return bool(changed)


_spellings: dict[type, dict[str, str]] = {}


def _all_spellings(node: Any) -> dict[str, str]:
    names = own(node)
    # "glare_type" is also "type", which is its name as an input in a later version.
    found = {fold(name).removeprefix(fold(node.bl_label)): name for name in names}
    found |= {fold(name.removeprefix("use_")): name for name in names}
    found |= {fold(rna.settable(node)[name].name): name for name in names}
    if len(names) == 1 and not node.inputs and names != ["node_tree"]:
        found["value"] = names[0]
    if node.bl_idname in _CONSTANTS:
        found |= dict.fromkeys(("value", "color", "defaultvalue"), "value")
    if hasattr(node, "color_ramp"):
        found |= {fold(name): f"color_ramp.{name}" for name in rna.settable(node.color_ramp)}
        found |= dict.fromkeys(("stops", "ramp", "colors", "elements", "colorramp.elements"), "stops")
    if _mapping(node):
        found |= dict.fromkeys(("curves", "points"), "curves")
    for name in reversed(items.lists_of(node.__class__)):
        found |= {"items": name, fold(name): name}
    return found | {fold(name): name for name in (*names, *_FOR_ANY_NODE)}


@functools.cache
def _closed() -> frozenset[str]:
    """What all nodes have is the editor's business."""
    common = bpy.types.Node.bl_rna.properties.keys()
    return frozenset(common).difference(_FOR_ANY_NODE, ("location", "width", "hide")) | {"socket_idname"}


def _mapping(node: Any) -> Any:
    found = getattr(node, "mapping", None) or getattr(node, "curve", None)
    return found if isinstance(found, bpy.types.CurveMapping) else None


def _as_input(node: Any, key: str) -> Any:
    names = (key, key.removeprefix("use_"), fold(key).removeprefix(fold(node.bl_label)))
    return next(filter(None, (sockets.find(node.inputs, name) for name in names)), None)


def _no_such_property(node: Any, key: str) -> ToolError:
    """It names the inputs too, since that is what a property may have become."""
    known = dict.fromkeys(name for name in _spellings[node.__class__].values() if "." not in name)
    message = unknown(f"property of {quote(node.name)} ({node.bl_label}) called", key, known)
    return ToolError(f"{message} Its inputs are: {sockets.listed(node.inputs)}." if node.inputs else message)


def _is_data(given: dict[str, Any]) -> bool | None:
    """Takes `colorspace`, which belongs to the picture, out of `given`."""
    if (key := next((key for key in given if fold(key) == "colorspace" and "image" in given), None)) is None:
        return None
    return choose("colorspace", str(given.pop(key)), ("Non-Color", "sRGB")) == "Non-Color"


def _group(sources: Sources, node: Any, name: Any) -> Any:
    kind = node.id_data.bl_idname
    if group := sources.group(kind, str(name)):
        return group
    if (lost := bpy.data.node_groups.get(str(name))) and lost.is_missing:
        raise ToolError(f"The node group {quote(lost.name)} is linked from a file that is missing.")
    raise ToolError(unknown("node group", str(name), sources.group_names(kind)))
