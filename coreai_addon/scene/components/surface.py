"""Properties of an object's material, which the components that draw something share."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Material, Object

from ...tools.colors import Rgba, html
from ..animation.keyframes import Channel
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import helper_objects
from ..shading import appearance, materials, patterns
from . import kinds
from .declaration import Property


def parts(view: SceneView, obj: Object) -> list[Object]:
    """`obj` if it has a surface, or else those under it that have."""
    if materials.takes_material(obj):
        return [obj]
    return [
        part
        for part in view.relations.family(obj)
        if materials.takes_material(part) and not helper_objects.is_helper(part)
    ]


def own_materials(edit: Edit, obj: Object) -> list[Material]:
    touched = [part if helper_objects.is_helper(part) else edit.touch(part) for part in parts(edit, obj)]
    return [
        materials.own(edit, part, slot) for part in touched for slot in range(len(part.material_slots) or 1)
    ]


def _materials(view: SceneView, obj: Object) -> Iterator[Material]:
    return (slot.material for part in parts(view, obj) for slot in part.material_slots if slot.material)


def first_material(view: SceneView, obj: Object) -> Material | None:
    return next(_materials(view, obj), None)


def shader_input(material: Material | None, identifier: str) -> Any:
    return (
        next((materials.socket(node, identifier) for node in materials.shaders(material)), None)
        if material
        else None
    )


def channels(
    view: SceneView, obj: Object, identifier: str, in_solid_view: str | None = None
) -> list[Channel]:
    found = []
    for material in dict.fromkeys(_materials(view, obj)):
        sockets = [materials.socket(node, identifier) for node in materials.shaders(material)]
        if identifier == "Base Color":
            sockets = [_pattern_color(socket) or socket for socket in sockets]
        found += [Channel(socket, "default_value", material) for socket in sockets if socket]
        found += [Channel(material, in_solid_view)] if in_solid_view else []
    return found


def _pattern_color(socket: Any) -> Any:
    """Where the colour of a preset such as wood is set."""
    source = socket and socket.is_linked and socket.links[0].from_node
    return source.inputs["Color"] if source and patterns.is_pattern(source) else None


def _color(view: SceneView, obj: Object) -> str | None:
    material = first_material(view, obj)
    if material is None:
        return None
    socket = shader_input(material, "Base Color")
    if socket is None:
        return html(appearance.of(material).color)
    return html(material.diffuse_color[:3] if socket.is_linked else socket.default_value[:3])


def _set_color(edit: Edit, obj: Object, color: Rgba) -> None:
    for part in parts(edit, obj):
        materials.paint(edit, part if helper_objects.is_helper(part) else edit.touch(part), color)


COLOR = Property(
    "color",
    kinds.COLOR,
    "The surface's colour.",
    _color,
    _set_color,
    lambda edit, obj: channels(edit, obj, "Base Color", "diffuse_color"),
)
