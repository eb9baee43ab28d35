"""Showing an object from all sides."""

import math
from typing import Any

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..animation import keyframes
from ..core import timeline
from ..core.edit import Edit
from ..objects import bounds, helper_objects, transforms
from ..objects.hierarchy import ancestors
from .arguments import Targeted
from .keyframe import note_simulated, use_euler
from .toolset import world_command

_PIVOT = "coreai_turntable"


class Turntable(Targeted):
    seconds: float | None = Field(
        default=None,
        ge=0.1,
        description="For one turn. Default: the timeline, which then loops without a jump.",
    )
    orbit: bool = Field(default=False, description="The scene's camera circles it, and it stands still.")


@world_command.action(
    "turntable", group="animation", hint="targetName, orbit?", sample={"targetName": "Chair"}
)
def turntable(arguments: Turntable, edit: Edit) -> Steps[str]:
    """Spin an object evenly about the vertical through its origin, or circle the camera around it."""
    scene = edit.scene
    subject = edit.find(arguments.name)
    obj = (yield from camera_pivot(edit, subject)) if arguments.orbit else edit.touch(subject)
    if obj.rotation_mode in ("QUATERNION", "AXIS_ANGLE"):
        use_euler(edit, obj, "XYZ")
    if obj.rotation_mode in ("QUATERNION", "AXIS_ANGLE"):
        raise ToolError(
            f"The rotation of {quote(obj.name)} has keyframes. Put it under an empty, and turn that."
        )
    frames = scene.frame_end + 1 - scene.frame_start
    period = arguments.seconds * timeline.fps(scene) if arguments.seconds else frames
    # The delta is applied after the object's own rotation, which stays free to be changed or keyed.
    channel = keyframes.Channel(obj, "delta_rotation_euler")
    channel.show(edit, scene.frame_start)
    x, y, z = channel.value
    for frame, angle in ((scene.frame_start, 0), (scene.frame_end + 1, math.tau * frames / period)):
        channel.set(edit, (x, y, z + angle))
        keyframes.insert(edit, channel, frame, "LINEAR")
    channel.show(edit, scene.frame_current)
    note_simulated(edit, obj)
    what = f"The camera circles {quote(arguments.name)}" if arguments.orbit else f"{quote(obj.name)} turns"
    return f"{what} once in {period:g} frames."


def camera_pivot(edit: Edit, subject: Object) -> Steps[Any]:
    """An empty in the middle of `subject` that carries the camera."""
    camera = edit.scene.camera
    if camera is None:
        raise ToolError("The scene has no camera to circle it. Aim one with frame first.")
    rig = camera.parent if camera.parent and helper_objects.is_helper(camera) else camera
    if rig == subject or rig in ancestors(subject):
        raise ToolError("The camera cannot circle itself. Name what it should look at.")
    edit.view_layer.update()
    parts = [part for part in edit.relations.family(subject) if not helper_objects.is_helper(part)]
    box = yield from bounds.box_in_steps(parts)
    center = box.center if box else subject.matrix_world.translation.copy()
    pivot: Any = rig.parent
    if pivot is None or _PIVOT not in pivot:
        pivot = edit.new_object(f"Turntable {rig.session_uid}", None)
        pivot.name, pivot[_PIVOT] = "Turntable", True
        pivot.empty_display_size = edit.space.metre / 2
    transforms.reparent(edit, edit.touch(rig), None)
    edit.journal.set(edit.touch(pivot), "location", center)
    transforms.reparent(edit, rig, pivot)
    return pivot
