"""The meshrenderer component: whether an object is drawn, and its material."""

from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from bpy.types import Material, Object
from pydantic import PlainValidator

from ...agent.errors import ToolError
from ...tools.colors import Rgba, parse_color
from ...tools.names import quote
from ..animation.keyframes import Channel
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import component_state
from ..shading import appearance, materials
from . import kinds, surface
from .declaration import Component, Property

_STRENGTH = kinds.number()


def _holder(view: SceneView, obj: Object) -> Object | None:
    return obj if component_state.read(obj).renderer != "removed" and surface.parts(view, obj) else None


def _add(edit: Edit, obj: Object) -> None:
    if not surface.parts(edit, obj):
        raise ToolError(f"{quote(obj.name)} has no surface to draw. Spawn a mesh under it first.")
    _set_enabled(edit, obj, True)


def _remove(edit: Edit, obj: Object) -> None:
    _set_enabled(edit, obj, False)
    component_state.write(edit, obj, renderer="removed")
    edit.note("A Blender object keeps its mesh, so it is left out of renders and shown as a wireframe.")


def _set_enabled(edit: Edit, obj: Object, on: bool) -> None:
    for part in dict.fromkeys([obj, *surface.parts(edit, obj)]):
        was = component_state.read(edit.touch(part))
        if on and was.renderer != "on":
            edit.journal.set(part, "display_type", was.display_type)
            component_state.write(edit, part, renderer="on", display_type="TEXTURED")
        elif not on and was.renderer == "on":
            component_state.write(edit, part, renderer="off", display_type=part.display_type)
            # It stays in the viewport, where physics and the user can still reach it.
            edit.journal.set(part, "display_type", "WIRE")
        edit.journal.set(part, "hide_render", not on or part.hide_viewport)


def _put(edit: Edit, material: Material, identifier: str, value: Any) -> None:
    sockets = [found for node in materials.shaders(material) if (found := materials.socket(node, identifier))]
    if not sockets:
        edit.note(
            f"{quote(material.name)} has no Principled shader, so {identifier} does not show in renders."
        )
    for socket in sockets:
        materials.set_input(edit, material, socket, value)


def _read(identifier: str, default: float, view: SceneView, obj: Object) -> float | None:
    material = surface.first_material(view, obj)
    socket = surface.shader_input(material, identifier)
    if material and socket is None and (inner := appearance.of(material).shader):
        socket = materials.socket(inner, identifier)
    return default if socket is None else None if socket.is_linked else socket.default_value


def _quality(name: str, description: str, default: float) -> Property:
    """One that the shader and solid view both have, under one name."""

    def put(edit: Edit, obj: Object, value: float) -> None:
        for material in surface.own_materials(edit, obj):
            edit.journal.set(material, name, value)
            _put(edit, material, name.title(), value)

    get = partial(_read, name.title(), default)
    channels = partial(surface.channels, identifier=name.title(), in_solid_view=name)
    return Property(name, kinds.FRACTION, description, get, put, channels)


def _set_alpha(edit: Edit, obj: Object, alpha: float) -> None:
    for material in surface.own_materials(edit, obj):
        edit.journal.set(material, "diffuse_color", (*material.diffuse_color[:3], alpha))
        _put(edit, material, "Alpha", alpha)


def _set_emission(edit: Edit, obj: Object, glow: float | Rgba) -> None:
    for material in surface.own_materials(edit, obj):
        strength = surface.shader_input(material, "Emission Strength")
        lit = strength.default_value if strength else 0
        if isinstance(glow, Rgba):
            _put(edit, material, "Emission Color", (*glow.rgb, 1))
        elif not lit and (base := surface.shader_input(material, "Base Color")):
            _put(edit, material, "Emission Color", base.default_value[:])
        _put(edit, material, "Emission Strength", (lit or 1) if isinstance(glow, Rgba) else glow)


def _emission_channels(view: SceneView, obj: Object) -> list[Channel]:
    return surface.channels(view, obj, "Emission Strength") + surface.channels(view, obj, "Emission Color")


def _glow(given: Any) -> Any:
    if isinstance(given, str):
        with suppress(ValueError):
            given = float(given)
    return parse_color(given) if isinstance(given, str) else _STRENGTH.parse("emission", given)


MESH_RENDERER = Component(
    "meshrenderer",
    "How an object, or the parts of a group, are drawn. Everything with a surface has one.",
    _holder,
    _add,
    _remove,
    (
        Property(
            "enabled",
            kinds.SWITCH,
            "False leaves it out of renders. Its physics and its children stay.",
            lambda _, obj: not obj.hide_render,
            _set_enabled,
        ),
        surface.COLOR,
        _quality("metallic", "1 is metal.", 0),
        _quality("roughness", "0 is a mirror's finish, and 1 is matt.", 0.5),
        Property(
            "emission",
            kinds.Kind(
                "a number from 0, or an HTML colour", Annotated[Any, PlainValidator(_glow)], "floatValue"
            ),
            "How strongly it glows in its own colour, or a colour to glow in.",
            partial(_read, "Emission Strength", 0),
            _set_emission,
            _emission_channels,
        ),
        Property(
            "alpha",
            kinds.FRACTION,
            "0 is invisible, and 1 is opaque.",
            partial(_read, "Alpha", 1),
            _set_alpha,
            partial(surface.channels, identifier="Alpha", in_solid_view="diffuse_color"),
        ),
    ),
)
