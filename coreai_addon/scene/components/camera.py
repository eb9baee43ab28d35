"""The camera component."""

import math
from functools import partial
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Vector

from ..animation.keyframes import Channel
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import mounting
from . import kinds
from .declaration import Component, Property, carried, of_data, remove_child

_ROLE = "Camera"


def _add(edit: Edit, obj: Object) -> None:
    camera = bpy.data.cameras.new(obj.name)
    camera.clip_start, camera.clip_end = 0.1 * edit.space.metre, 1000 * edit.space.metre
    helper = mounting.mount_aimed(edit, obj, _ROLE, camera)
    _set_field_of_view(edit, helper, 60)
    camera.ortho_scale = 5 * _half_height_unit(edit, camera)
    if obj.type == "MESH" and (box := mounting.own_box(edit, obj)):
        # Unity does not draw a mesh from inside. Blender does, unless it is too near.
        camera.clip_start += (box.size * Vector(mounting.stretch(obj))).length / 2
    if edit.scene.camera is None:
        edit.journal.set(edit.scene, "camera", helper)


def _fitted_share(view: SceneView, camera: Any) -> float:
    """The picture's height as a share of the side that the sensor is fitted to."""
    render = view.scene.render
    share: float = render.resolution_y * render.pixel_aspect_y / (render.resolution_x * render.pixel_aspect_x)
    return {"VERTICAL": 1, "HORIZONTAL": share, "AUTO": min(share, 1)}[camera.sensor_fit]


def _half_sensor(view: SceneView, camera: Any) -> float:
    side: float = camera.sensor_height if camera.sensor_fit == "VERTICAL" else camera.sensor_width
    return side * _fitted_share(view, camera) / 2


def _half_height_unit(view: SceneView, camera: Any) -> float:
    return 2 * view.space.metre / _fitted_share(view, camera)


def _field_of_view(view: SceneView, holder: Any) -> float:
    return round(2 * math.degrees(math.atan(_half_sensor(view, holder.data) / holder.data.lens)), 3)


def _set_field_of_view(edit: Edit, holder: Any, degrees: float) -> None:
    camera = edit.own_data(holder)
    edit.journal.set(camera, "lens", _half_sensor(edit, camera) / math.tan(math.radians(degrees) / 2))


def _set_orthographic(edit: Edit, holder: Any, on: bool) -> None:
    edit.journal.set(edit.own_data(holder), "type", "ORTHO" if on else "PERSP")


def _set_active(edit: Edit, holder: Object, on: bool) -> None:
    scene = edit.scene
    if on:
        edit.journal.set(scene, "camera", holder)
    elif scene.camera == holder:
        other = next((obj for obj in scene.objects if obj.type == "CAMERA" and obj != holder), None)
        edit.journal.set(scene, "camera", other)
    if any(marker.camera for marker in scene.timeline_markers):
        edit.note("Timeline markers switch this scene's camera, and override this when they next play.")


CAMERA = Component(
    "camera",
    "A camera. The first in a scene becomes the active one.",
    carried("CAMERA", _ROLE),
    _add,
    partial(remove_child, role=_ROLE),
    (
        Property(
            "fieldOfView",
            kinds.number(1, 160),
            "Vertical degrees, at the scene's present aspect ratio.",
            _field_of_view,
            _set_field_of_view,
            lambda _, holder: [Channel(holder.data, "lens")],
        ),
        Property(
            "orthographic",
            kinds.SWITCH,
            "No perspective.",
            lambda _, holder: holder.data.type == "ORTHO",
            _set_orthographic,
        ),
        of_data(
            "orthographicSize",
            kinds.number(0.001),
            "Half the height of an orthographic view, in metres.",
            "ortho_scale",
            _half_height_unit,
        ),
        Property(
            "active",
            kinds.SWITCH,
            "The scene renders through it.",
            lambda edit, holder: edit.scene.camera == holder,
            _set_active,
        ),
    ),
)
