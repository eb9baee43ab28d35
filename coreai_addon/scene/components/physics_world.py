"""The scene's rigid body world: who is in it, and its cache."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from .. import refs, timeline
from ..edit import Edit
from ..refs import Ref


def ensure(edit: Edit) -> Any:
    scene: Any = edit.scene
    if scene.rigidbody_world is None:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
        edit.journal.on_undo(scene, _remove_world)
        cache = ensure(edit).point_cache
        cache.frame_start, cache.frame_end = scene.frame_start, scene.frame_end
    return scene.rigidbody_world


def join(edit: Edit, obj: Object) -> Any:
    """Make a mesh a body. Linking it does that, many times quicker than the operator."""
    if obj.rigid_body is None:
        edit.journal.on_undo_together(obj, _strip_outsiders)
    _enter(edit, obj, "collection", "RigidBodyWorld")
    return obj.rigid_body


def join_constraint(edit: Edit, empty: Object) -> Any:
    _enter(edit, empty, "constraints", "RigidBodyConstraints")
    return empty.rigid_body_constraint


def _enter(edit: Edit, obj: Object, slot: str, name: str) -> None:
    world = ensure(edit)
    if getattr(world, slot) is None:
        setattr(world, slot, bpy.data.collections.new(name))
        edit.journal.on_undo(getattr(world, slot), _remove_collection)
    collection = getattr(world, slot)
    if collection.library or collection.override_library:
        raise ToolError(
            f"The physics collection {quote(collection.name)} is linked. The user must make it local."
        )
    try:
        edit.link(obj, collection)
    except RuntimeError:  # It is in there: Blender puts the copy of a body there by itself.
        if all(held != collection for held, _ in edit.links.collections(obj)):
            edit.links.linked(obj, collection, edit.scene)
    if not world.enabled:
        edit.note("The user has turned this scene's rigid body world off, so nothing moves until it is on.")


def leave(edit: Edit, objects: Sequence[Any]) -> None:
    """Take the bodies off `objects`, all at once since the operator walks the whole scene."""
    world, leaving = ensure(edit), set(objects)
    for joint in (
        [obj.rigid_body_constraint for obj in world.constraints.all_objects] if world.constraints else ()
    ):
        for end in ("object1", "object2"):
            if joint and getattr(joint, end) in leaving:
                edit.journal.set(joint, end, None)
    for obj in objects:
        edit.journal.on_undo(obj, _restorer(edit.scene, obj.rigid_body))
        edit.links.unlinked(obj, world.collection)
    _strip(edit.scene, objects)


def _restorer(scene: Scene, body: Any) -> Callable[[Any], None]:
    settable = [prop for prop in body.bl_rna.properties if not prop.is_readonly]
    values = {prop.identifier: getattr(body, prop.identifier) for prop in settable}
    values["collision_collections"] = body.collision_collections[:]
    owner = Ref(scene)

    def restore(obj: Any) -> None:
        world = (found := owner.get()) and found.rigidbody_world
        if world and world.collection:
            with suppress(RuntimeError):  # The user has made it a body again.
                world.collection.objects.link(obj)
            for attribute, value in values.items():
                setattr(obj.rigid_body, attribute, value)

    return restore


def _strip_outsiders(objects: Sequence[Object]) -> None:
    worlds = [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]
    members = {obj for world in worlds if world.collection for obj in world.collection.all_objects}
    if outsiders := [obj for obj in objects if obj.rigid_body and obj not in members]:
        _strip(bpy.context.scene, outsiders)


def _strip(scene: Any, objects: Sequence[Object]) -> None:
    if collection := scene.rigidbody_world and scene.rigidbody_world.collection:
        # The operator would put a body that is not in there into the scene's own collection.
        for obj in set(objects).difference(collection.objects):
            collection.objects.link(obj)
    first = objects[0]
    hidden, first.hide_viewport = first.hide_viewport, False
    try:
        with bpy.context.temp_override(
            scene=scene, object=first, active_object=first, selected_objects=objects
        ):
            bpy.ops.rigidbody.objects_remove()
    finally:
        first.hide_viewport = hidden


def _remove_collection(collection: Collection) -> None:
    if all(obj.session_uid in refs.ours for obj in collection.objects):
        bpy.data.collections.remove(collection)


def _remove_world(scene: Scene) -> None:
    if scene.rigidbody_world and scene.rigidbody_world.collection is None:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_remove()


def first_frame(scene: Scene) -> int:
    world = scene.rigidbody_world
    return world.point_cache.frame_start if world else scene.frame_start


def reach_scene_end(edit: Edit) -> int:
    """Let physics run as long as the timeline does. Gives its last frame."""
    world, end = edit.scene.rigidbody_world, edit.scene.frame_end
    if world and world.point_cache.frame_end < end:
        scene = edit.scene
        edit.journal.on_undo(scene, partial(_end_at, world.point_cache.frame_end))
        _end_at(end, scene)
    return world.point_cache.frame_end if world else end


def _end_at(frame: int, scene: Scene) -> None:
    if scene.rigidbody_world:
        scene.rigidbody_world.point_cache.frame_end = frame


def refresh(edit: Edit) -> Steps[None]:
    """Drop what was simulated before an edit, and simulate again up to the current frame."""
    scene = edit.scene
    world: Any = scene.rigidbody_world
    cache, frame = world.point_cache, scene.frame_current
    if cache.is_baked:
        yield from edit.ask("Discard the baked physics, which this change makes wrong?")
        with bpy.context.temp_override(scene=scene, point_cache=cache):
            bpy.ops.ptcache.free_bake()
        edit.note("The baked physics no longer fitted the scene and was discarded.")
    outdate(scene)
    # Blender empties an outdated cache only on the step from its first frame to its second.
    held = re.search(r"\d+", cache.info)
    if cache.frame_start < frame or (held and int(held[0]) > 2):
        last = min(max(frame, cache.frame_start + 1), cache.frame_end)
        with timeline.keeping_frame(scene):
            for step in range(cache.frame_start, last + 1):
                scene.frame_set(step)
                yield f"Simulating: frame {step} of {last}"


def outdate(scene: Any) -> None:
    if world := scene.rigidbody_world:
        world.solver_iterations = world.solver_iterations
