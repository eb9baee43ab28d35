"""The light component."""

import math
from typing import Any

import bpy
from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..animation.keyframes import Channel
from ..core.edit import Edit
from ..core.refs import Ref
from ..core.view import SceneView
from ..objects import component_state, mounting
from . import kinds
from .declaration import Component, Property, carried, of_data, remove_child

_ROLE = "Light"
_TYPES = {"point": "POINT", "spot": "SPOT", "directional": "SUN", "area": "AREA"}
# At intensity 1 each lights a surface 1.6 m in front of it as the sun does, which shows white as white.
_ENERGY = {"POINT": 100, "SPOT": 100, "AREA": 25, "SUN": math.pi}
_FADE = "CoreAI Range"


def _add(edit: Edit, obj: Object) -> None:
    light: Any = bpy.data.lights.new(obj.name, "POINT")
    light.energy = _unit(edit, light)
    light.shadow_soft_size = 0.1 * edit.space.metre
    mounting.mount_aimed(edit, obj, _ROLE, light)
    if obj.type == "MESH" and obj.visible_shadow:
        edit.journal.set(obj, "visible_shadow", False)
        component_state.write(edit, obj, glows=True)
        edit.note("A mesh with a light casts no shadow, so that the light gets out.")


def _remove(edit: Edit, obj: Object) -> Steps[None]:
    yield from remove_child(edit, obj, _ROLE)
    if component_state.read(obj).glows:
        edit.journal.set(obj, "visible_shadow", True)
        component_state.write(edit, obj, glows=False)


def _unit(view: SceneView, light: Any) -> float:
    return _ENERGY[light.type] * (1 if light.type == "SUN" else view.space.metre**2)


def _type(edit: Edit, holder: Any) -> str:
    return next(name for name, ours in _TYPES.items() if ours == holder.data.type)


def _set_type(edit: Edit, holder: Any, name: str) -> None:
    if holder.data.type == _TYPES[name]:
        return
    light = edit.own_data(holder)
    intensity = light.energy / _unit(edit, light)
    edit.journal.set(light, "type", _TYPES[name])
    light = light.type_recast()
    edit.journal.set(light, "energy", intensity * _unit(edit, light))
    if light.type == "SUN" and light.use_custom_distance:
        _set_range(edit, holder, 0)


def _range(view: SceneView, holder: Any) -> float:
    return float(holder.data.cutoff_distance / view.space.metre) if holder.data.use_custom_distance else 0


def _set_range(edit: Edit, holder: Any, metres: float) -> None:
    if metres and holder.data.type == "SUN":
        edit.note("A directional light reaches everywhere, so range does not apply to it.")
        return
    light, reach = edit.own_data(holder), metres * edit.space.metre
    edit.journal.set(light, "use_custom_distance", reach > 0)
    if reach:
        edit.journal.set(light, "cutoff_distance", reach)
    # The custom distance is EEVEE's alone. Cycles gets the same from nodes.
    fade = light.node_tree and light.node_tree.nodes.get(_FADE)
    if fade := fade or (reach and _add_fade(edit, holder)):
        ends = (0.75 * reach, reach) if reach else (1e30, 2e30)
        for socket, distance in zip(fade.inputs[1:3], ends, strict=True):
            edit.journal.set(socket, "default_value", distance, owner=holder.data)


def _add_fade(edit: Edit, holder: Any) -> Any:
    light = holder.data
    if light.node_tree and len(light.node_tree.nodes) != 2:
        edit.note(f"{quote(holder.name)} has nodes of its own, so its range limits it in EEVEE only.")
        return None
    light = edit.own_data(holder)
    if light.node_tree is None and not edit.journal.is_fresh(light):
        light = _replace_with_copy(edit, holder)
    if bpy.app.version < (5, 1):
        light.use_nodes = True
    nodes, links = light.node_tree.nodes, light.node_tree.links
    strength = next(node for node in nodes if node.bl_idname == "ShaderNodeEmission").inputs[1]
    path, fade = nodes.new("ShaderNodeLightPath"), nodes.new("ShaderNodeMapRange")
    path.location, fade.location = (-450, 300), (-220, 300)
    fade.name, fade.interpolation_type = _FADE, "SMOOTHSTEP"
    fade.inputs[3].default_value, fade.inputs[4].default_value = strength.default_value, 0
    links.new(next(out for out in path.outputs if out.identifier == "Ray Length"), fade.inputs[0])
    links.new(fade.outputs[0], strength)
    return fade


def _replace_with_copy(edit: Edit, holder: Any) -> Any:
    """Blender cannot take a node tree away again, so the light that has none is kept for a rollback."""
    original, name, kept = holder.data, holder.data.name, Ref(holder.data)
    edit.journal.set(holder, "data", copy := original.copy())
    edit.journal.on_commit(copy, lambda light: (old := kept.get()) and old.user_remap(light))
    edit.journal.remove_on_commit(original)
    copy.name = name
    return copy


def _spot_angle(edit: Edit, holder: Any) -> float | None:
    return math.degrees(holder.data.spot_size) if holder.data.type == "SPOT" else None


def _set_spot_angle(edit: Edit, holder: Any, degrees: float) -> None:
    _become(edit, holder, "spot", "spotAngle")
    edit.journal.set(edit.own_data(holder), "spot_size", math.radians(degrees))


def _become(edit: Edit, holder: Any, name: str, because: str) -> None:
    if holder.data.type != _TYPES[name]:
        _set_type(edit, holder, name)
        edit.note(f"The light's type is {name} now, since no other has a {because}.")


def _size_of(light: Any) -> str:
    return "size" if light.type == "AREA" else "shadow_soft_size"


def _size(view: SceneView, holder: Any) -> float | None:
    light = holder.data
    across = 1 if light.type == "AREA" else 2
    return None if light.type == "SUN" else getattr(light, _size_of(light)) * across / view.space.metre


def _set_size(edit: Edit, holder: Any, metres: float) -> None:
    if holder.data.type == "SUN":
        raise ToolError("A directional light has no size. Leave it out, or set another type first.")
    light = edit.own_data(holder)
    edit.journal.set(light, _size_of(light), metres * edit.space.metre / (1 if light.type == "AREA" else 2))


LIGHT = Component(
    "light",
    "A light. On an object that is no light, it is a child that follows it.",
    carried("LIGHT", _ROLE),
    _add,
    _remove,
    (
        Property(
            "type",
            kinds.one_of(*_TYPES, sun="directional"),
            "Changing it keeps the intensity.",
            _type,
            _set_type,
        ),
        Property(
            "spotAngle",
            kinds.number(1, 180),
            "The whole cone in degrees. Setting it makes the light a spot.",
            _spot_angle,
            _set_spot_angle,
            lambda _, holder: [Channel(holder.data, "spot_size")] if holder.data.type == "SPOT" else [],
        ),
        of_data(
            "intensity", kinds.number(), "1 is a room lamp, or daylight if directional.", "energy", _unit
        ),
        Property(
            "range", kinds.number(), "Metres at which it has faded out. 0: no limit.", _range, _set_range
        ),
        of_data("color", kinds.COLOR, "The light's colour.", "color"),
        Property("size", kinds.number(), "Metres across. Larger gives softer shadows.", _size, _set_size),
    ),
)
