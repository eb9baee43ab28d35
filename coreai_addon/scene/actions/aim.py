"""Turning things towards others, and framing the camera."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Quaternion, Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Coordinate, Name
from ...tools.names import quote
from ..core.edit import Edit
from ..core.view import SceneView
from ..modelling import splines
from ..objects import helper_objects, transforms
from ..outdoors import stored, views
from ..render.render import configure
from ..spatial import framing
from ..spatial.move import orient, shift
from ..spatial.reader import Reader
from ..spatial.shapes import Array
from ..spatial.viewpoint import Viewpoint
from . import surroundings
from .arguments import Targeted, Targets
from .toolset import world_command

_AIMED = ("CAMERA", "LIGHT", "SPEAKER")


class LookAt(Targeted):
    reference: Name | None = Field(default=None, description="The object whose middle it turns to.")
    x: Coordinate | None = Field(default=None, description="Or a point in the world.")
    y: Coordinate | None = None
    z: Coordinate | None = None


@world_command.action(
    "look_at",
    group="transform",
    measures=True,
    hint="targetName, reference",
    lua={"look_at": ("name", "reference")},
    sample={"targetName": "Chair", "reference": "Table"},
)
def look_at(arguments: LookAt, edit: Edit) -> str:
    """Aim a camera or a light at an object or a point. Anything else stays upright and turns its front.

    The front is the side that the front view shows: -Y, or with Unity's axes +Z.
    """
    obj, reader, given = edit.target(arguments.name), Reader(edit), (arguments.x, arguments.y, arguments.z)
    if arguments.reference:
        reference = edit.find(arguments.reference, "reference")
        point = Vector(reader.whole(reference, without=[obj] if obj != reference else []).center.tolist())
    elif given != transforms.NOTHING:
        point = edit.space.point_in(given)
    else:
        raise ToolError("Say what to look at: an object in reference, or a point in x, y and z.")
    position, rotation = (
        transforms.world_matrix(edit, obj).to_translation(),
        transforms.world_rotation(edit, obj),
    )
    eye, way = _eye(edit, obj), point - position
    if (way if eye else way.xy).length < 1e-6:
        raise ToolError(f"{quote(obj.name)} is at that very spot. Move it away first.")
    if eye:
        aim(edit, obj, eye, way.to_track_quat("-Z", "Y"))
    else:
        front = math.pi / 2 if edit.space.unity else -math.pi / 2
        turn = math.atan2(way.y, way.x) - front - rotation.to_euler().z
        orient(edit, obj, Quaternion((0, 0, 1), turn) @ rotation)
    return f"{quote(obj.name)} faces {quote(arguments.reference) if arguments.reference else 'that point'}."


class Frame(Targets):
    direction: framing.Direction | None = Field(
        default=None, description="The side to look from. Default: as the camera looks now."
    )
    camera: Name | None = Field(default=None, description="Made if need be. Default: the scene's camera.")
    margin: float = Field(default=0.08, ge=0, le=0.45, description="The share of the picture at each edge.")


@world_command.action(
    "frame",
    group="shot",
    measures=True,
    hint="targetNames?, direction?: aims the camera",
    lua={"frame": ("names",)},
    sample={"targetName": "Chair"},
)
def frame(arguments: Frame, edit: Edit) -> Steps[str]:
    """Move the camera so that objects fill its picture, and make it the scene's camera.

    With no targets it takes in the whole scene, but for a wide ground. A scene without a camera gets one.
    With no direction, a room or a landscape is shown from its best view within, and that sets the lens.
    """
    objects = [obj for obj in arguments.found(edit) if obj.type != "CAMERA"]
    if not arguments.direction and (found := (yield from surroundings.viewpoint(edit, objects))):
        return stand_at(edit, found, arguments.camera)
    return (yield from fit(arguments, edit))


def stand_at(edit: Edit, found: Viewpoint, name: str | None = None) -> str:
    camera, _ = _camera(edit, name)
    carrier = _carrier(edit, camera)
    aim(edit, carrier, camera, found.rotation)
    shift(edit, carrier, np.array(found.eye - transforms.world_matrix(edit, camera).to_translation()))
    lens, aspect = edit.own_data(edit.touch(camera)), framing.aspect(edit.scene)
    is_upright = lens.sensor_fit == "VERTICAL" or (lens.sensor_fit == "AUTO" and aspect < 1)
    sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
    # The lens is for the picture's longer side, and the sensor may be fitted to the other.
    share = min(aspect, 1) if not is_upright else min(1 / aspect, 1)
    wanted = {
        "type": "PERSP",
        "lens": found.lens * sensor / 36 / share,
        "shift_x": 0,
        "shift_y": found.rise / share,
        "clip_start": min(lens.clip_start, 0.1 * edit.space.metre),
        "clip_end": max(lens.clip_end, found.reach),
    }
    configure(edit.journal, lens, **wanted)
    configure(edit.journal, edit.scene, camera=camera)
    return (
        f"{quote(carrier.name)} is the scene's camera, in {quote(found.place)} at "
        f"{edit.space.point_out(found.eye)}, with a lens of {lens.lens:.0f} mm."
    )


def fit(arguments: Frame, edit: Edit) -> Steps[str]:
    """Frame things from outside."""
    objects = [obj for obj in arguments.found(edit) if obj.type != "CAMERA"]
    points = yield from framing.points_of(edit, objects)
    paths: list[Any] = [obj for obj in objects if obj.type == "CURVE" and not splines.has_surface(obj)]
    points = np.vstack([points, *(splines.path(edit, obj, 0) for obj in paths if obj.data.splines)])
    if not len(points):
        raise ToolError("There is nothing to frame. Spawn something first.")
    points = framing.with_room(points, edit.space.metre)
    yield None
    camera, is_new = _camera(edit, arguments.camera)
    carrier = _carrier(edit, camera)
    direction = arguments.direction or ("corner" if is_new else None)
    if direction:
        aim(edit, carrier, camera, framing.seen_from(direction))
    else:
        _look_ahead(edit, camera)
    yield None
    position, rotation = framing.pose(transforms.world_matrix(edit, camera))
    wanted, zoom = framing.View.of(camera.data, edit.scene).fit(rotation, points, arguments.margin)
    shift(edit, carrier, wanted - np.array(position))
    yield None
    _fit_lens(edit, camera, zoom, (wanted - points) @ np.array(rotation.to_matrix())[:, 2])
    if edit.scene.camera != camera:
        edit.journal.set(edit.scene, "camera", camera)
    return f"{quote(carrier.name)} is the scene's camera, at {edit.space.point_out(wanted.tolist())}."


def _carrier(edit: Edit, camera: Object) -> Object:
    return edit.touch(camera.parent if camera.parent and helper_objects.is_helper(camera) else camera)


def _eye(view: SceneView, obj: Object) -> Object | None:
    """The camera or light that `obj` is, or that it carries as a component."""
    carried = (child for child in view.relations.children(obj) if helper_objects.is_helper(child))
    return obj if obj.type in _AIMED else next((child for child in carried if child.type in _AIMED[:2]), None)


def aim(edit: Edit, carrier: Object, eye: Object, rotation: Quaternion) -> None:
    _look_ahead(edit, eye)
    now, held = (transforms.world_rotation(edit, obj) for obj in (eye, carrier))
    orient(edit, carrier, rotation @ now.inverted() @ held)


def _look_ahead(edit: Edit, eye: Object) -> None:
    if eye.scale.z < 0:
        edit.journal.set(edit.touch(eye), "scale", [abs(part) for part in eye.scale[:]])
        edit.note(f"The negative scale of {quote(eye.name)} made it look backwards, so it is now positive.")


def _camera(edit: Edit, name: str | None) -> tuple[Object, bool]:
    if name is None:
        cameras = (obj for obj in edit.scene.objects if obj.type == "CAMERA")
        present = edit.scene.camera if edit.scene.camera and edit.scene.camera.type == "CAMERA" else None
        if present := present or next(cameras, None):
            return present, False
        name = "Scene Camera" if "Camera" in bpy.data.objects else "Camera"
    if name not in bpy.data.objects:
        return edit.new_object(name, bpy.data.cameras.new(name)), True
    eye = _eye(edit, edit.find(name, "camera"))
    if eye is None or eye.type != "CAMERA":
        raise ToolError(f"{quote(name)} is no camera. Name a camera, or a new name to make one.")
    return eye, False


def _fit_lens(edit: Edit, camera: Object, zoom: float, depths: Array) -> None:
    lens: Any = camera.data
    horizons = [views.reach(edit, terrain) for terrain in stored.terrains(edit)]
    wanted = {
        "ortho_scale": lens.ortho_scale * zoom,
        "clip_start": min(lens.clip_start, float(depths.min()) / 2),
        "clip_end": max(lens.clip_end, float(depths.max()) * 2, *horizons),
    }
    for attribute, value in wanted.items():
        if value != getattr(lens, attribute):
            edit.journal.set(edit.own_data(edit.touch(camera)), attribute, value)
