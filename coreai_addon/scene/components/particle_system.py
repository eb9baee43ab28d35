"""The particlesystem component."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import bmesh
import bpy
from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.colors import Rgba
from ...tools.names import quote
from ..core import overrides, timeline
from ..core.edit import Edit
from ..core.refs import is_shared
from ..core.view import SceneView
from ..objects import helper_objects, mounting
from ..objects.delete import delete
from . import kinds, surface
from .declaration import Component, Property, remove_child

_ROLE = "Particles"
_PARTICLE = "Particle"
_REMOVED = "Removed by CoreAI"


def _holder(view: SceneView, obj: Object) -> Object | None:
    return obj if _modifier(obj) else helper_objects.child(view, obj, _ROLE)


def _modifier(obj: Any) -> Any:
    systems = (modifier for modifier in obj.modifiers if modifier.type == "PARTICLE_SYSTEM")
    systems = (modifier for modifier in systems if not modifier.name.startswith(_REMOVED))
    return next((found for found in systems if found.particle_system.settings.type == "EMITTER"), None)


def _ball(edit: Edit, name: str, radius: float) -> bpy.types.Mesh:
    geometry = bmesh.new()
    bmesh.ops.create_icosphere(geometry, subdivisions=2, radius=radius)
    mesh = bpy.data.meshes.new(name)
    geometry.to_mesh(mesh)
    geometry.free()
    mesh.shade_smooth()
    return mesh


def _add(edit: Edit, obj: Object) -> None:
    metre, scene = edit.space.metre, edit.scene
    emitter: Any = obj
    if obj.type != "MESH":
        emitter = mounting.mount(edit, obj, _ROLE, _ball(edit, obj.name, 0.01 * metre))
        emitter.show_instancer_for_render = emitter.show_instancer_for_viewport = False
    edit.leave_edit_mode([emitter])
    edit.journal.checkpoint(emitter, "modifiers")
    modifier = emitter.modifiers.new(_ROLE, "PARTICLE_SYSTEM")
    settings = modifier.particle_system.settings
    settings.count, settings.lifetime = 1000, 2 * timeline.fps(scene)
    settings.frame_end, settings.frame_start = scene.frame_end, scene.frame_start - settings.lifetime
    settings.normal_factor, settings.particle_size = 2 * metre, 0.1 * metre
    settings.effector_weights.gravity = 0
    settings.distribution = "RAND"
    # Blender's own points do not show in renders.
    settings.render_type = "OBJECT"
    settings.instance_object = helper_objects.add_detached(
        edit, emitter, _PARTICLE, _ball(edit, _PARTICLE, 0.5)
    )
    settings.instance_object.hide_render = True
    modifier.particle_system.point_cache.frame_end = scene.frame_end


def _remove(edit: Edit, obj: Any) -> Steps[None]:
    if _modifier(obj) is None:
        yield from remove_child(edit, obj, _ROLE)
        return
    overrides.require_local(_modifier(obj))
    if not _particle(obj):
        yield from edit.approve("Remove the particles of", [obj])
    if particle := helper_objects.find_detached(edit, obj, _PARTICLE):
        yield from delete(edit, [particle])
    modifier = _modifier(obj)
    edit.journal.remove_if_unused_on_commit(modifier.particle_system.settings)
    # A baked cache could not be put back, so the system is only turned off until the edits become final.
    edit.journal.checkpoint(obj, "modifiers")
    modifier.name, modifier.show_viewport, modifier.show_render = _REMOVED, False, False
    edit.journal.on_commit(obj, _drop_removed)


def _drop_removed(obj: Object) -> None:
    for modifier in [modifier for modifier in obj.modifiers if modifier.name.startswith(_REMOVED)]:
        obj.modifiers.remove(modifier)


def _settings(holder: Object) -> Any:
    return _modifier(holder).particle_system.settings


def _particle(holder: Object) -> Any:
    shown = _settings(holder).instance_object
    return shown if shown and helper_objects.is_helper(shown) else None


def own_settings(edit: Edit, holder: Object) -> Any:
    """The settings, copied first with their particle if others share them."""
    if _modifier(holder) is None:
        return None
    settings = _settings(holder)
    if is_shared(settings):
        settings = settings.copy()
        if particle := _particle(holder):
            settings.instance_object = helper_objects.add_detached(edit, holder, _PARTICLE, particle)
        edit.journal.set(_modifier(holder).particle_system, "settings", settings)
    return settings


def _setting(
    name: str, kind: kinds.Kind, description: str, attribute: str, unit: Callable[[Edit], float]
) -> Property:
    return Property(
        name,
        kind,
        description,
        lambda edit, holder: getattr(_settings(holder), attribute) / unit(edit),
        lambda edit, holder, value: edit.journal.set(
            own_settings(edit, holder), attribute, value * unit(edit)
        ),
    )


def _set_color(edit: Edit, holder: Object, color: Rgba) -> None:
    own_settings(edit, holder)
    if (particle := _particle(holder)) is None:
        raise ToolError(f"The particles of {quote(holder.name)} are the user's own. Colour what they show.")
    surface.COLOR.set(edit, particle, color)


PARTICLE_SYSTEM = Component(
    "particlesystem",
    "Small balls that stream from the object's surface as the frames play.",
    _holder,
    _add,
    _remove,
    (
        _setting(
            "count",
            kinds.number(0, 1_000_000, int),
            "Particles over the whole timeline.",
            "count",
            lambda _: 1,
        ),
        _setting(
            "lifetime",
            kinds.number(0.01, 10_000),
            "Seconds that each lives.",
            "lifetime",
            lambda edit: timeline.fps(edit.scene),
        ),
        _setting(
            "speed",
            kinds.number(-1000, 1000),
            "Metres a second, away from the surface.",
            "normal_factor",
            lambda edit: edit.space.metre,
        ),
        _setting(
            "size",
            kinds.number(0.001, 1000),
            "Metres across.",
            "particle_size",
            lambda edit: edit.space.metre,
        ),
        replace(
            surface.COLOR,
            get=lambda edit, holder: (particle := _particle(holder)) and surface.COLOR.get(edit, particle),
            set=_set_color,
            channels=None,
        ),
    ),
)
