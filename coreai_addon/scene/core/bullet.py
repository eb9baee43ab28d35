"""Keeps Blender's physics engine from using what has been freed, which would crash Blender.

Bullet has a record of each body and joint, and renews them only when the simulation starts over. The record
of one that was unlinked from the world is left behind, and points into a world that is gone. So joints are
let go of first, by a start with nothing at their ends, and bodies next, by the operator that takes them off.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object

from ...agent.steps import Steps
from . import timeline

ENDS = ("object1", "object2")
BeforeFrame = Callable[[int], None]


def members(scene: Any) -> Any:
    """The collection of the scene's bodies, or None."""
    return scene.rigidbody_world and scene.rigidbody_world.collection


def joint_holders(scene: Any) -> list[Any]:
    group = scene.rigidbody_world and scene.rigidbody_world.constraints
    return [obj for obj in group.all_objects if obj.rigid_body_constraint] if group else []


def cached_frames(cache: Any) -> int:
    held = re.search(r"\d+", cache.info)
    return int(held[0]) if held else 0


def restart(scene: Any) -> Steps[None]:
    """Empty the cache, and simulate up to the current frame."""
    world, frame = scene.rigidbody_world, scene.frame_current
    cache = world.point_cache
    # A start leaves two frames. Not clearing those again keeps a long run of calls linear.
    if cache.frame_start < frame or cached_frames(cache) > 2:
        with timeline.keeping_frame(scene):
            yield from play(scene, frame)
    else:
        _outdate(world)


def _outdate(world: Any) -> None:
    world.solver_iterations = world.solver_iterations


def play(scene: Any, frame: int, before: BeforeFrame = lambda _: None) -> Steps[None]:
    """Blender starts over only on the step from the first frame to the second, with an outdated cache."""
    cache = scene.rigidbody_world.point_cache
    _outdate(scene.rigidbody_world)
    last = min(max(frame, cache.frame_start + 1), cache.frame_end)
    for step in range(cache.frame_start, last + 1):
        before(step)
        scene.frame_set(step)
        yield f"Simulating: frame {step} of {last}"


def release(scene: Any, leaving: Sequence[Any], kept: Sequence[Any], joints: Sequence[Object]) -> None:
    """Free the records of joints that have lost an end, and of these bodies, which end up in no world.

    `leaving` lose their settings, and `kept` do not. `joints` are those that were unlinked already.
    """
    world, bodies = scene.rigidbody_world, [*leaving, *kept]
    saved = [settings(obj) for obj in kept]
    for obj in bodies:
        # A start does not wait for a mesh to be evaluated, and crashes if it reads one half done.
        obj.rigid_body.mesh_source = "BASE"
    # The operator would put a body that has no other home into the scene's own collection.
    with _lent(scene.collection, [obj for obj in bodies if obj.users == obj.use_fake_user]):
        if (group := members(scene)) is not None:
            for obj in set(bodies).difference(group.objects):
                group.objects.link(obj)
        if group is not None and world.constraints:
            with _lent(world.constraints, joints):
                _free_loose_joints(scene)
        if bodies:
            _take_off(scene, bodies)
    for obj, values in zip(kept, saved, strict=True):
        restore(scene, obj, values)
        group.objects.unlink(obj)


def before_removal(blocks: Sequence[Any]) -> None:
    """A joint that is freed stays in the simulation. A body is taken out of other scenes' too."""
    simulated: list[Any] = [scene for scene in bpy.data.scenes if scene.rigidbody_world]
    doomed = set(blocks) if simulated else set()
    for scene in simulated:
        for holder in (joints := doomed.intersection(joint_holders(scene))):
            loosen(holder)
        if joints or scene in doomed:
            release(scene, (), (), ())
        if scene in doomed:
            remove_world(scene)
        elif len(simulated) > 1 and members(scene) is not None:
            release(
                scene, [obj for obj in members(scene).objects if obj in doomed and obj.rigid_body], (), ()
            )


def loosen(holder: Any) -> None:
    for end in ENDS if holder.rigid_body_constraint else ():
        setattr(holder.rigid_body_constraint, end, None)


def remove_world(scene: Any) -> None:
    with bpy.context.temp_override(scene=scene):
        bpy.ops.rigidbody.world_remove()


def _free_loose_joints(scene: Any) -> None:
    if not all(getattr(holder.rigid_body_constraint, end) for holder in joint_holders(scene) for end in ENDS):
        with timeline.keeping_frame(scene):
            for _ in play(scene, scene.rigidbody_world.point_cache.frame_start):
                pass


def _take_off(scene: Any, bodies: Sequence[Object]) -> None:
    """All at once, since each call of an operator walks the whole scene."""
    first = bodies[0]
    hidden, first.hide_viewport = first.hide_viewport, False
    try:
        with bpy.context.temp_override(
            scene=scene, object=first, active_object=first, selected_objects=bodies
        ):
            bpy.ops.rigidbody.objects_remove()
    finally:
        first.hide_viewport = hidden


@contextmanager
def _lent(collection: Any, objects: Sequence[Object]) -> Iterator[None]:
    for obj in objects:
        collection.objects.link(obj)
    try:
        yield
    finally:
        for obj in objects:
            collection.objects.unlink(obj)


def settings(obj: Any) -> dict[str, Any]:
    body = obj.rigid_body
    names = [prop.identifier for prop in body.bl_rna.properties if not prop.is_readonly]
    return {name: getattr(body, name) for name in names} | {
        "collision_collections": body.collision_collections[:]
    }


def restore(scene: Any, obj: Any, values: dict[str, Any]) -> None:
    """Make `obj` a body with these settings."""
    if obj.rigid_body is None or members(scene) not in obj.users_collection:
        members(scene).objects.link(obj)
    for attribute, value in values.items():
        setattr(obj.rigid_body, attribute, value)
