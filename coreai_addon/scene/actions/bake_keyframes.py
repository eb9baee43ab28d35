"""Baking physics, constraints and drivers to keyframes."""

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote_all
from ..animation import baking, keyframes
from ..components import sync
from ..core import bullet
from ..core.edit import Edit
from ..core.timeline import Frame
from ..objects import component_state, helper_objects, matrices
from ..objects.delete import delete
from ..physics import bodies, ranges
from ..physics import world as physics_world
from .arguments import Targets, mention
from .toolset import world_command

_MOST_FRAMES = 10_000
# Objects times keyed frames.
_MOST_POSES = 500_000


class BakeKeyframes(Targets):
    start_frame: Frame | None = Field(default=None, description="Default: the timeline's.")
    end_frame: Frame | None = None
    step: int = Field(default=1, ge=1, le=100, description="Frames from one key to the next.")


@world_command.action(
    "bake_keyframes",
    group="physics",
    measures=True,
    hint="targetNames?",
    lua={"bake_keyframes": ("names",)},
    sample={"targetName": "Chair", "endFrame": 3},
)
def bake_keyframes(arguments: BakeKeyframes, edit: Edit) -> Steps[str]:
    """Bake the motion of rigid body physics, constraints or drivers to plain keyframes.

    With no targets, every body that physics moves. The keys take the place of each object's body, joints,
    constraints, and the drivers and keys of its transform. Bones, cloth and particles are not baked.
    """
    ranges.follow_timeline(edit)
    yield from sync.settle(edit)
    objects = _objects(arguments, edit)
    frames = _frames(arguments, edit, len(objects))
    first = min(frames[0], physics_world.first_frame(edit.scene))
    for obj in objects:
        keyframes.require_editable(obj)
    joints = _joints(edit, objects)
    yield from edit.approve(
        "Bake to keyframes, in place of the physics, constraints and motion of", [*objects, *joints]
    )
    tracks = yield from baking.sample(edit, objects, first, frames)
    if physical := [obj for obj in objects if bodies.body_object(edit, obj)]:
        for early in ranges.of_bodies(edit.scene):
            if early.cache.frame_end < frames[-1] and any(_is_moving(edit, obj) for obj in physical):
                edit.note(
                    f"The physics ended at frame {early.cache.frame_end}, so the keys hold still after it."
                )
        yield from physics_world.unbake(edit)
    if joints:
        yield from delete(edit, joints)
    for obj in physical:
        component_state.write(edit, edit.touch(obj), gravity=1, planar=False, kicks={})
        yield from bodies.remove(edit, obj)
    for track in tracks:
        baking.write(edit, frames, track)
        yield None
    yield from sync.settle(edit)
    yield from baking.require_same_motion(edit, tracks, first, frames)
    if physical and (left := [obj.name for obj in _moving_bodies(edit)]):
        edit.note(f"These are still simulated, and no longer meet what was baked: {quote_all(left, 4)}.")
    return f"Baked {mention(objects)} to keyframes, from frame {frames[0]} to {frames[-1]}."


def _joints(edit: Edit, objects: list[Object]) -> list[Object]:
    """The empties that would be left joining nothing."""
    ends = {bodies.body_object(edit, obj) for obj in objects} - {None}
    return [
        holder
        for holder in bullet.joint_holders(edit.scene)
        if any(getattr(holder.rigid_body_constraint, end) in ends for end in bullet.ENDS)
        and holder.type == "EMPTY"
        and not (helper_objects.is_helper(holder) or holder.library or edit.relations.children(holder))
        and holder not in objects
    ]


def _moving_bodies(edit: Edit) -> list[Object]:
    return [obj for obj in edit.scene.objects if not helper_objects.is_helper(obj) and _is_moving(edit, obj)]


def _is_moving(edit: Edit, obj: Object) -> bool:
    """Also a body that follows its keys at first, and is then let go."""
    body = bodies.body(edit, obj)
    if not body or body.type != "ACTIVE":
        return False
    return not body.kinematic or bool(keyframes.Channel(body, "kinematic").curves)


def _objects(arguments: BakeKeyframes, edit: Edit) -> list[Object]:
    edit.view_layer.update()
    named = arguments.found(edit)
    objects = [obj for obj in named if _is_moving(edit, obj) or obj.constraints or matrices.is_driven(obj)]
    if not (objects := objects if named else _moving_bodies(edit)):
        raise ToolError(
            "There is nothing to bake. Name objects that a rigidbody, a constraint or a driver moves, "
            "or use add_physics first."
        )
    if len(objects) < len(named):
        idle = quote_all([obj.name for obj in set(named).difference(objects)], 4)
        edit.note(f"These have no physics, constraint or driver that moves them, and are left alone: {idle}.")
    if hidden := [obj.name for obj in objects if not matrices.is_evaluated(edit, obj)]:
        raise ToolError(f"Blender does not move what is disabled in viewports. Show {quote_all(hidden, 4)}.")
    return objects


def _frames(arguments: BakeKeyframes, edit: Edit, objects: int) -> list[int]:
    start = edit.scene.frame_start if arguments.start_frame is None else arguments.start_frame
    end = edit.scene.frame_end if arguments.end_frame is None else arguments.end_frame
    if end <= start:
        raise ToolError(f"endFrame ({end}) must be after startFrame ({start}).")
    if end - min(start, physics_world.first_frame(edit.scene)) > _MOST_FRAMES:
        raise ToolError(f"A bake plays at most {_MOST_FRAMES:,} frames. Give an earlier endFrame.")
    frames = [*range(start, end, arguments.step), end]
    if objects * len(frames) > _MOST_POSES:
        raise ToolError(
            f"{objects:,} objects at {len(frames):,} frames are more than {_MOST_POSES:,} poses. Raise step."
        )
    return frames
