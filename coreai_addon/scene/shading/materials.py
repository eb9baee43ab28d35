"""Colours objects without touching any other object that shares their mesh or material."""

from typing import Any

import bpy
from bpy.types import Material, Node, Object

from ...tools.colors import Rgba, html
from ...tools.names import quote
from ..core.edit import Edit
from ..core.journal import Journal
from ..core.refs import alive, is_shared
from ..nodes.graph import socket as socket
from . import patterns

PRINCIPLED = "ShaderNodeBsdfPrincipled"
# On the materials that we make: what a preset was made from, while it may still be handed out again.
TAG, _ALTERED = "coreai_material", "altered"
_PREFIX = "Color "


def takes_material(obj: Object) -> bool:
    return hasattr(obj.data, "materials")


def new_material(edit: Edit, name: str) -> Material:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    return material


def tag(material: Any) -> str:
    return str(material.get(TAG, ""))


def is_ours(material: Material) -> bool:
    return bool(tag(material)) or _is_plain(material)


def shaders(material: Material) -> list[Node]:
    """The surface shaders that have a colour. Nodes are found by type, since names are translated."""
    tree = material.node_tree
    if tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        return []
    # Old files have one output for each engine, with shaders of its own.
    outputs = (node for node in tree.nodes if node.bl_idname == "ShaderNodeOutputMaterial")
    found = dict.fromkeys(node for output in outputs for node in _coloured(_feeding(output.inputs[0])))
    return sorted(found, key=lambda node: node.bl_idname != PRINCIPLED)


def _feeding(surface: Any) -> list[Node]:
    nodes = [link.from_node for link in surface.links]
    for node in nodes:
        inputs = (given for given in node.inputs if given.type == "SHADER" and given.is_linked)
        nodes += {link.from_node for given in inputs for link in given.links}.difference(nodes)
    return nodes


def _coloured(nodes: list[Node]) -> list[Node]:
    principled = [node for node in nodes if node.bl_idname == PRINCIPLED]
    return principled or [
        node for node in nodes if socket(node, "Color") and node.bl_idname != "ShaderNodeBsdfTransparent"
    ]


def set_input(edit: Edit, material: Material, target: Any, value: Any) -> None:
    """Give a shader's input a value. What was plugged into it is unplugged, and stays in the material."""
    if target.is_linked:
        unplug(edit.journal, material, target)
        edit.note(
            f"The nodes that fed {target.identifier} in {quote(material.name)} are unplugged, not removed."
        )
    edit.journal.set(target, "default_value", value, owner=material)


def unplug(journal: Journal, material: Material, target: Any) -> None:
    assert material.node_tree is not None
    journal.checkpoint(material, "node_tree")
    for link in target.links:
        material.node_tree.links.remove(link)


def assign(edit: Edit, obj: Object, material: Material, slot: int = 0) -> None:
    """Put `material` into a slot of `obj` alone."""
    data: Any = obj.data
    if not obj.material_slots:
        data = edit.own_data(obj) if data.library else data
        edit.journal.checkpoint(data, "materials")
        data.materials.append(None)
    held = obj.material_slots[slot]
    old = held.material
    if _data_is_shared(obj):
        edit.journal.set(held, "link", "OBJECT")
    edit.journal.set(held, "material", material)
    if old and is_ours(old):
        edit.journal.remove_if_unused_on_commit(old)
    elif old and not old.users and not old.library:
        # Blender would drop it from the file at the next save.
        edit.journal.set(old, "use_fake_user", True)
        edit.note(f"The material {quote(old.name)} is no longer used, and stays in the file.")


def own(edit: Edit, obj: Object, slot: int = 0) -> Material:
    """The material in a slot, made or copied first so that changing it changes `obj` alone."""
    held = obj.material_slots[slot] if obj.material_slots else None
    material = held.material if held else None
    if held and material:
        through_shared_data = held.link == "DATA" and _data_is_shared(obj)
        if material.users == 1 and not through_shared_data and claim(edit, material):
            return material
    material = material.copy() if material else new_material(edit, obj.name)
    material.name, material[TAG] = obj.name, _ALTERED
    assign(edit, obj, material, slot)
    return material


def claim(edit: Edit, material: Material) -> bool:
    """Whether it may be changed in place for those who wear it. A preset is then not handed out again."""
    if material.library or material.use_fake_user or _is_plain(material):
        return False
    if tag(material) not in ("", _ALTERED):
        edit.journal.set_custom(material, TAG, _ALTERED)
    return True


def paint(edit: Edit, obj: Object, color: Rgba) -> None:
    """Colour every slot of `obj`, keeping the other qualities of the materials that it has."""
    for slot, material in enumerate([held.material for held in obj.material_slots] or [None]):
        if gives_way_to_plain(edit, material):
            assign(edit, obj, plain(edit, color), slot)
        else:
            set_color(edit, own(edit, obj, slot), color)


def gives_way_to_plain(edit: Edit, material: Material | None) -> bool:
    """Whether to recolour it is to put a plain material in its place."""
    if material is None or _is_plain(material):
        return True
    if material.node_tree and not shaders(material):
        edit.note(f"{quote(material.name)} has no colour to set, so a plain material takes its place.")
        return True
    return False


def set_color(edit: Edit, material: Material, color: Rgba) -> None:
    alpha = color.alpha if color.alpha < 1 else material.diffuse_color[3]
    edit.journal.set(material, "diffuse_color", (*color.rgb, alpha))
    for node in shaders(material):
        for target in _color_inputs(node):
            if target.is_linked and patterns.is_pattern(source := target.links[0].from_node):
                edit.journal.set(target, "default_value", (*color.rgb, 1.0), owner=material)
                target = source.inputs["Color"]
            if target.is_linked:
                edit.note("To keep a texture under a new colour, use set_color with tint.")
            set_input(edit, material, target, (*color.rgb, 1.0))
        if color.alpha < 1 and (opacity := socket(node, "Alpha")):
            set_input(edit, material, opacity, color.alpha)


def _color_inputs(shader: Node) -> list[Any]:
    """The surface's colour, and that of its glow if it glows in the same one."""
    surface, glow = socket(shader, "Base Color") or socket(shader, "Color"), socket(shader, "Emission Color")
    alike = glow and not glow.is_linked and glow.default_value[:] == surface.default_value[:]
    return [surface, glow] if alike and socket(shader, "Emission Strength").default_value else [surface]


def plain(edit: Edit, color: Rgba) -> Material:
    """A material of just this colour, which all objects of the colour share."""
    known = edit.cached(_plain_materials)
    material = known.get(color)
    if material is None or not alive(material):
        name = _PREFIX + html(color)
        material = bpy.data.materials.get(name)
        if material is None or not _is_plain(material):
            material = new_material(edit, name)
            set_color(edit, material, color)
        known[color] = material
    return material


def _plain_materials(edit: Edit) -> dict[Rgba, Material]:
    return {}


def _is_plain(material: Material) -> bool:
    """Whether it is one of our shared colours, and the user has not made more of it since."""
    name, tree = material.name, material.node_tree
    if not name.startswith(_PREFIX) or material.library or tree is None or len(tree.nodes) != 2:
        return False
    node = next((node for node in tree.nodes if node.bl_idname == PRINCIPLED), None)
    if node is None:
        return False
    value: dict[str, Any] = {given.identifier: getattr(given, "default_value", 0) for given in node.inputs}
    weights = ("Metallic", "Emission Strength", "Transmission Weight", "Coat Weight", "Subsurface Weight")
    return (
        name.partition(".")[0] == _PREFIX + html((*value["Base Color"][:3], value["Alpha"]))
        and value["Roughness"] == 0.5
        and not any(value[weight] for weight in weights)
    )


def _data_is_shared(obj: Object) -> bool:
    data = obj.data
    return data is not None and is_shared(data)
