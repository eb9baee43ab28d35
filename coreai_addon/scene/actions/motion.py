"""Whole motions between two frames."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from bpy.types import Object
from mathutils import Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Coordinate
from ...tools.names import quote
from ..animation import keyframes, warnings
from ..animation.keyframes import Channel
from ..core.edit import Edit
from ..core.timeline import Frame
from ..objects import transforms
from ..physics import ranges
from ..spatial import resting
from ..spatial.reader import Reader
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import UP, Array
from . import aim
from .adjust import DIRECTIONS, Axis, Direction, turning
from .arguments import Targeted
from .build import Length
from .keyframe import Keyframe, keyframe, note_simulated, use_euler
from .lamps import intensity, lights_of
from .shoot import projected
from .toolset import world_command
from .turntable import camera_pivot

# The share of its height that a thing keeps from one bounce to the next.
_REBOUND = 0.5


class Timed(Targeted):
    start: Frame | None = Field(default=None, description="Default: the scene's first frame.")
    end: Frame | None = Field(default=None, description="Default: its last. The timeline grows to reach it.")

    def span(self, edit: Edit) -> tuple[int, int]:
        scene = edit.scene
        start = scene.frame_start if self.start is None else self.start
        end = scene.frame_end if self.end is None else self.end
        if end <= start:
            raise ToolError(f"The end, frame {end}, must come after the start, frame {start}.")
        if end > scene.frame_end:
            edit.journal.set(scene, "frame_end", end)
            ranges.reach_scene_end(edit)
            edit.note("The timeline was made longer, to reach the last key.")
        return start, end


class Animate(Timed):
    direction: Direction | None = Field(default=None, description="As in `slide`, with distance.")
    distance: Coordinate | None = None
    degrees: Coordinate | None = Field(default=None, description="A turn at an even speed, about its origin.")
    axis: Axis | None = Field(default=None, description="Default: the vertical.")
    factor: Length | None = Field(default=None, description="Its size at the end, to that at the start.")


@world_command.action(
    "animate",
    group="animation",
    hint="targetName, start, end, direction+distance|degrees|factor",
    lua={"animate": ("name", "start", "end")},
    sample={"targetName": "Chair", "start": 2, "end": 40, "direction": "up", "distance": 1, "degrees": 90},
)
def animate(arguments: Animate, edit: Edit) -> str:
    """Key a move, a turn or a change of size between two frames, from the object's pose at the first."""
    obj, (start, end) = edit.target(arguments.name), arguments.span(edit)
    if (arguments.direction is None) != (arguments.distance is None):
        raise ToolError("Give direction and distance together.")
    if not (arguments.distance or arguments.degrees or arguments.factor):
        raise ToolError("Nothing to animate. Give direction and distance, degrees, or factor.")
    offset = np.array(DIRECTIONS[arguments.direction or "up"]) * (arguments.distance or 0) * edit.space.metre
    if arguments.factor:
        above_foot = transforms.world_matrix(edit, obj).to_translation().z - Reader(edit).whole(obj).low[2]
        offset += UP * above_foot * (arguments.factor - 1)
        scale = Channel(obj, "scale")
        scale.show(edit, start)
        _key_changes(
            edit, scale, [(start, np.zeros(3)), (end, np.array(scale.value) * (arguments.factor - 1))]
        )
    if offset.any():
        _key_changes(edit, Channel(obj, "location"), [(start, np.zeros(3)), (end, _local(edit, obj, offset))])
    if arguments.degrees:
        _key_turn(edit, obj, start, end, *turning(edit, arguments.axis, arguments.degrees))
    warnings.note_constrained(edit, obj)
    note_simulated(edit, obj)
    return f"Animated {quote(obj.name)} from frame {start} to {end}."


class Bounce(Timed):
    count: int = Field(default=3, ge=1, le=20, description="How often it rises again.")


@world_command.action(
    "bounce",
    group="animation",
    measures=True,
    lua={"bounce": ("name", "start", "end")},
    sample={"targetName": "Chair", "start": 2, "end": 40},
)
def bounce(arguments: Bounce, edit: Edit) -> Steps[str]:
    """Key an object falling onto what is below it, and bouncing lower each time. One at rest jumps."""
    obj, (start, end) = edit.find(arguments.name), arguments.span(edit)
    index = yield from SceneIndex.of_in_steps(edit)
    shape = yield from index.whole_in_steps(obj)
    _, fall = yield from resting.bearer(index, shape, edit.relations.family(obj))
    edit.touch(obj)
    fall = fall if math.isfinite(fall) else max(float(shape.low[2]), 0)
    is_aloft = fall > resting.CONTACT * index.metre
    first = fall * _REBOUND if is_aloft else max(2 * shape.size[2], index.metre / 2)
    tops = [first * _REBOUND**number for number in range(arguments.count)]
    heights = [*[fall] * is_aloft, 0, *(height for top in tops for height in (top, 0))]
    # A fall takes as long as the root of its height.
    times = np.cumsum([0, *np.sqrt(np.abs(np.diff(heights)))])
    frames = np.rint(start + times / times[-1] * (end - start)).astype(int).tolist()
    if len(set(frames)) < len(frames):
        raise ToolError(f"{arguments.count} bounces need more frames. Give a later end, or a smaller count.")
    channel = Channel(obj, "location")
    moves = [
        (frame, _local(edit, obj, UP * (height - fall)))
        for frame, height in zip(frames, heights, strict=True)
    ]
    _key_changes(edit, channel, moves, "QUAD")
    landings = {frame for frame, height in zip(frames, heights, strict=True) if height == 0}
    for key in (key for curve in channel.curves for key in curve.keyframe_points if key.co.x in frames):
        key.easing = "EASE_OUT" if key.co.x in landings else "EASE_IN"
    channel.show(edit, edit.scene.frame_current)
    note_simulated(edit, obj)
    return f"{quote(obj.name)} bounces {arguments.count} times, from frame {start} to {end}."


class Fade(Timed):
    fade: Literal["in", "out"] = "in"


@world_command.action(
    "fade",
    group="animation",
    hint="targetName, fade: in|out, start, end",
    lua={"fade": ("name", "fade", "start", "end")},
    sample={"targetName": "Chair", "start": 2, "end": 40},
)
def fade(arguments: Fade, edit: Edit) -> Steps[str]:
    """Key a light between dark and its present power, or any other object between invisible and opaque."""
    obj, frames = edit.target(arguments.name), arguments.span(edit)
    faded = [(light, "light", "intensity", intensity(edit, light)) for light in lights_of(edit, obj)]
    for holder, component, name, full in faded or [(obj, "meshrenderer", "alpha", 1)]:
        # From the scene's first frame, or what fades in would show until its start.
        keys = {min(edit.scene.frame_start, frames[0]): 0, frames[0]: 0, frames[1]: 1}
        for frame, share in keys.items():
            value = full * (share if arguments.fade == "in" else 1 - share)
            fields = {"name": holder.name, "frame": frame, "type": component, "properties": {name: value}}
            yield from keyframe(Keyframe.model_validate(fields), edit)
    return f"{quote(obj.name)} fades {arguments.fade} from frame {frames[0]} to {frames[1]}."


class Orbit(Timed):
    degrees: Coordinate = Field(default=360, description="Anticlockwise, as seen from above.")


@world_command.action(
    "orbit",
    group="animation",
    measures=True,
    lua={"orbit": ("name", "start", "end")},
    sample={"targetName": "Chair", "start": 2, "end": 40},
)
def orbit(arguments: Orbit, edit: Edit) -> Steps[str]:
    """Fly the camera around an object between two frames. One that does not show it is aimed first."""
    subject, (start, end), camera = edit.find(arguments.name), arguments.span(edit), edit.scene.camera
    seen = (yield from projected(edit, camera, [subject])) if camera and camera.type == "CAMERA" else None
    if seen is None or seen.min() < 0 or seen[:, :2].max() > 1:
        yield from aim.fit(aim.Frame.model_validate({"name": subject.name, "margin": 0.2}), edit)
    _key_turn(edit, (yield from camera_pivot(edit, subject)), start, end, 2, math.radians(arguments.degrees))
    return f"The camera circles {quote(subject.name)} from frame {start} to {end}."


def _key_turn(edit: Edit, obj: Any, start: int, end: int, axis: int, angle: float) -> None:
    """By the delta, which comes after the object's own rotation and so turns about the parent's axes."""
    if obj.rotation_mode in ("QUATERNION", "AXIS_ANGLE"):
        use_euler(edit, obj, "XYZ")
    if obj.rotation_mode in ("QUATERNION", "AXIS_ANGLE"):
        raise ToolError(
            f"The rotation of {quote(obj.name)} has keyframes. Put it under an empty, and turn that."
        )
    changes = [(start, np.zeros(3)), (end, np.eye(3)[axis] * angle)]
    _key_changes(edit, Channel(obj, "delta_rotation_euler"), changes, "LINEAR")


def _key_changes(
    edit: Edit, channel: Channel, changes: Sequence[tuple[int, Array]], interpolation: str = "BEZIER"
) -> None:
    """Key at each frame a change from the value that the channel has at the first."""
    channel.show(edit, changes[0][0])
    base = np.array(channel.value)
    for frame, change in changes:
        channel.set(edit, (base + change).tolist())
        keyframes.insert(edit, channel, frame, interpolation)
    channel.show(edit, edit.scene.frame_current)


def _local(edit: Edit, obj: Object, offset: Array) -> Array:
    return np.array(transforms.parent_space(edit, obj).inverted_safe().to_3x3() @ Vector(offset.tolist()))
