"""Recolours material slots: with a colour in place of theirs, or with a tint over it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Material

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.colors import Rgba
from ...tools.names import quote, quote_all
from ..core.edit import Edit
from ..nodes.graph import Graph, socket
from . import appearance, materials, patterns, slots
from .slots import Slot

# On a node or a material: its colour before the last tint, and after.
_TINTED = "coreai_tint"


def paint(edit: Edit, chosen: Sequence[Slot], color: Rgba) -> Steps[None]:
    _note_node_materials(edit, chosen)
    for material, group in slots.by_material(chosen).items():
        if materials.gives_way_to_plain(edit, material):
            yield from slots.fill(edit, group, materials.plain(edit, color))
        else:
            materials.set_color(edit, (yield from slots.own_together(edit, group)), color)


def tint(edit: Edit, chosen: Sequence[Slot], color: Rgba) -> Steps[None]:
    """Multiply by `color`. It takes the place of an earlier tint, so white takes one off."""
    groups = slots.by_material(chosen)
    colorless = [
        each for each in groups if each and appearance.node_tree(each) and not materials.shaders(each)
    ]
    problem = (
        f"{quote_all([each.name for each in colorless])} has no colour to tint. Leave tint out to replace it."
    )
    if len(colorless) == len(groups):
        raise ToolError(problem)
    if colorless:
        edit.note(problem)
    _note_node_materials(edit, chosen)
    for material, group in groups.items():
        if material is None:
            yield from slots.fill(edit, group, materials.plain(edit, color))
        elif material not in colorless:
            _tint(edit, (yield from slots.own_together(edit, group)), color)


def _note_node_materials(edit: Edit, chosen: Sequence[Slot]) -> None:
    for obj in dict.fromkeys(slot.obj for slot in chosen):
        trees = (getattr(modifier, "node_group", None) for modifier in obj.modifiers)
        kinds = {node.bl_idname for tree in trees for node in appearance.all_nodes(tree)}
        if "GeometryNodeSetMaterial" in kinds:
            edit.note(
                f"Geometry nodes give {quote(obj.name)} materials of their own, which keep their colours."
            )


def _tint(edit: Edit, material: Material, color: Rgba) -> None:
    edit.journal.checkpoint(material)
    material.diffuse_color[:3] = _multiplied(material, material.diffuse_color, color)
    if (tree := appearance.node_tree(material)) is None:
        return
    for shader in materials.shaders(material):
        factor = _constant_factor(Graph(tree), appearance.color_input(shader))
        factor.default_value[:3] = _multiplied(factor.node, factor.default_value, color)
        if color.alpha < 1 and (opacity := socket(shader, "Alpha")):
            materials.set_input(edit, material, opacity, color.alpha)


def _constant_factor(graph: Graph, target: Any) -> Any:
    """A socket whose value multiplies all that reaches `target`. Exporters understand one such node."""
    if not target.is_linked:
        return target
    source = target.links[0].from_socket
    node = source.node
    if sum(len(output.links) for output in node.outputs if output.type == "RGBA") == 1:
        if patterns.is_pattern(node):
            return _constant_factor(graph, node.inputs["Color"])
        if node.bl_idname == "ShaderNodeMix" and node.blend_type == "MULTIPLY" and not node.mute:
            amount, *sides = (given for given in node.inputs if given.enabled)
            constants = [side for side in sides if side.type == "RGBA" and not side.is_linked]
            if constants and not amount.is_linked and amount.default_value == 1:
                return constants[-1]
    mixed = graph.mix(1, source, (1, 1, 1, 1), "MULTIPLY")
    mixed.node.label, mixed.node.hide = "Tint", True
    mixed.node.location = (target.node.location.x - 170, target.node.location.y + 50)
    graph.feed(target, mixed)
    return socket(mixed.node, "B_Color")


def _multiplied(holder: Any, present: Any, color: Rgba) -> list[float]:
    before, kept = present[:3], holder.get(_TINTED)
    # If the colour is not as our tint left it, the user has chosen it since.
    if kept is not None and np.allclose(kept[3:], before, atol=1e-6):
        before = kept[:3]
    after: list[float] = np.multiply(before, color.rgb).tolist()
    holder[_TINTED] = [*before, *after]
    return after
