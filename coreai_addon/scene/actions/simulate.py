"""Finding out what physics will do."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy
from bpy.types import Object
from mathutils import Matrix, Quaternion, Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools.names import quote_all
from ...tools.paging import Paged
from ..components import sync
from ..core import timeline
from ..core.edit import Edit
from ..core.space import rounded
from ..core.view import SceneView
from ..objects import component_state, helper_objects
from ..physics import accuracy, bodies, ranges
from ..physics import world as physics_world
from ..physics.triggers import Volume
from .toolset import scene_tool

# Metres a second, of its middle or of a corner as it turns, below which a body counts as still.
_STILL = 0.02
# In metres, and in radians: a body that stays so near to how it started has only settled or trembled.
_SETTLING, _TREMBLING = 0.002, 0.03
_ENTRIES_SHOWN = 20


class Simulate(Paged):
    seconds: float | None = Field(default=None, gt=0, le=100_000, description="Default: the whole timeline.")


@dataclass
class _Track:
    obj: Object
    # From its middle to a corner, in metres.
    radius: float
    start: Any
    matrix: Any
    before: Any
    # None until it has left the place where it started.
    last_moved: int | None = None

    @classmethod
    def of(cls, view: SceneView, obj: Object) -> "_Track":
        diagonal = (obj.matrix_world.to_3x3() @ bodies.extent(view, obj)[0]).length / view.space.metre
        start = numpy.array(obj.matrix_world)
        return cls(obj, max(diagonal / 2, _SETTLING), start, start, start)

    def advance(self, edit: Edit, frame: int) -> None:
        self.before, self.matrix = self.matrix, numpy.array(self.obj.matrix_world)
        metre, still = edit.space.metre, _STILL / timeline.fps(edit.scene)
        if self.last_moved is None:
            has_moved = self._differs(self.start, _SETTLING * metre, _TREMBLING)
        else:
            has_moved = self._differs(self.before, still * metre, still / min(self.radius, 1))
        if has_moved:
            self.last_moved = frame

    def _differs(self, other: Any, distance: float, angle: float) -> bool:
        change = numpy.abs(self.matrix - other)
        turned = change[:3, :3].max() > angle * numpy.abs(self.matrix[:3, :3]).max()
        return bool(turned or change[:3, 3].max() > distance)

    def turn_since(self, other: Any) -> Quaternion:
        return _rotation(self.matrix) @ _rotation(other).inverted()

    def velocity(self, edit: Edit) -> Any:
        return (self.matrix - self.before)[:3, 3] * timeline.fps(edit.scene)


def _rotation(matrix: Any) -> Quaternion:
    return Matrix(matrix.tolist()).decompose()[1]


@scene_tool.action("simulate", group="physics", reads=True, hint="seconds?", sample={"seconds": 0.2})
def simulate(arguments: Simulate, edit: Edit) -> Steps[JsonObject]:
    """Play the physics from its first frame, and report where bodies end up and which triggers they enter.

    tilt is the degrees by which a body has tipped since the start: near 90, it has fallen over. The scene is
    left at the frame that it was at.
    """
    ranges.follow_timeline(edit)
    yield from sync.settle(edit)
    scene = edit.scene
    physical = [
        obj for obj in scene.objects if not helper_objects.is_helper(obj) and bodies.body_object(edit, obj)
    ]
    outside = {obj for obj in physical if bodies.is_left_out(edit, bodies.body_object(edit, obj))}
    movers = [obj for obj in physical if bodies.body(edit, obj).type == "ACTIVE" and obj not in outside]
    if outside:
        names = quote_all(sorted(obj.name for obj in outside))
        advice = (
            f"These have physics settings, but no body in this scene: {names}. "
            "Add one with component_command to each, which keeps its settings."
        )
        if not movers:
            raise ToolError(advice)
        edit.note(advice)
    if not movers or not scene.rigidbody_world:
        raise ToolError(
            "Nothing here has a rigidbody. Add one with component_command, and a collider to land on."
        )
    accuracy.note_sluggish(edit, movers)
    triggers = [
        obj for obj in physical if component_state.read(obj).trigger and not component_state.read(obj).asleep
    ]
    first, last = physics_world.first_frame(scene), _last_frame(edit, arguments.seconds)
    volumes = {obj: Volume.of(edit, obj) for obj in [*movers, *triggers] if triggers}
    entered: dict[tuple[str, str], int] = {}
    with timeline.keeping_frame(scene):
        scene.frame_set(first)
        tracks = [_Track.of(edit, obj) for obj in movers]
        for frame in range(first + 1, last + 1):
            scene.frame_set(frame)
            for track in tracks:
                track.advance(edit, frame)
            for pair in _contacts(tracks, triggers, volumes):
                entered.setdefault(pair, frame)
            yield f"Simulating: frame {frame} of {last}"
    return (yield from _report(edit, arguments, tracks, entered, last))


def _last_frame(view: SceneView, seconds: float | None) -> int:
    world: Any = view.scene.rigidbody_world
    first, end = world.point_cache.frame_start, world.point_cache.frame_end
    if not world.enabled:
        raise ToolError("The user has turned this scene's rigid body world off, so nothing moves.")
    wanted = first + round(seconds * timeline.fps(view.scene)) if seconds else view.scene.frame_end
    ranges.note_early_end(view, wanted, only_bodies=True)
    return int(max(first + 1, min(wanted, end)))


def _contacts(
    tracks: list[_Track], triggers: list[Object], volumes: dict[Object, Volume]
) -> list[tuple[str, str]]:
    if not triggers:
        return []
    # Swept, or a quick body would jump over a thin trigger.
    swept = [volumes[track.obj].placed(track.before, track.matrix) for track in tracks]
    boxes = numpy.array([volume.box() for volume in swept])
    found = []
    for trigger in triggers:
        volume = volumes[trigger].placed(numpy.array(trigger.matrix_world))
        low, high = volume.box()
        for place in numpy.flatnonzero(((boxes[:, 0] <= high) & (boxes[:, 1] >= low)).all(axis=1)):
            if tracks[place].obj != trigger and swept[place].overlaps(volume):
                found.append((trigger.name, tracks[place].obj.name))
    return found


def _report(
    edit: Edit, asked: Paged, tracks: list[_Track], entered: dict[tuple[str, str], int], last: int
) -> Steps[JsonObject]:
    tracks.sort(key=lambda track: track.obj.name)
    if falling := [track.obj.name for track in tracks if track.velocity(edit)[2] < -20 * edit.space.metre]:
        edit.note(f"Still falling: {quote_all(falling)}. Give the ground a collider.")
    entries = [
        {"trigger": trigger, "body": name, "frame": frame} for (trigger, name), frame in entered.items()
    ]
    listed = yield from edit.listing("bodies", tracks, partial(_row, edit, last), asked)
    if edit.in_script:
        return {"lastFrame": last, "entered": entries, "bodies": listed}
    more = {"enteredTotal": len(entries)} if len(entries) > _ENTRIES_SHOWN else {}
    return {"lastFrame": last, "entered": entries[:_ENTRIES_SHOWN], **more, **listed}


def _row(edit: Edit, last: int, track: _Track) -> JsonObject:
    x, y, z = rounded(edit.space.point_out(track.matrix[:3, 3].tolist()), 3)
    up = Vector((0, 0, 1))
    row: JsonObject = {"name": track.obj.name, "x": x, "y": y, "z": z}
    row["rotation"] = rounded(edit.space.rotation_out(_rotation(track.matrix)), 1)
    row["tilt"] = round(math.degrees(up.angle(track.turn_since(track.start) @ up)))
    if track.last_moved is None:
        return row | {"restsFromFrame": physics_world.first_frame(edit.scene)}
    if track.last_moved < last:
        return row | {"restsFromFrame": track.last_moved}
    turn = track.turn_since(track.before).angle
    return row | {
        "velocity": rounded(edit.space.point_out(track.velocity(edit).tolist()), 2),
        "degreesPerSecond": round(math.degrees(min(turn, math.tau - turn)) * timeline.fps(edit.scene)),
    }
