"""The scene's rigid body world: who is in it, and its cache."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core import bake, bullet, name_index, refs
from ..core.edit import Edit
from ..core.refs import Ref
from ..core.view import SceneView

# On a collection of bodies: its world was made along with it.
_WITH_WORLD = "coreai_made_world"


def ensure(edit: Edit) -> Any:
    scene: Any = edit.scene
    if scene.rigidbody_world is None:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
        cache = ensure(edit).point_cache
        cache.frame_start, cache.frame_end = scene.frame_start, scene.frame_end
        edit.physics_ends.add(cache.frame_end)
        _bodies(edit)[_WITH_WORLD] = True
    return scene.rigidbody_world


def is_ours(world: Any) -> bool:
    return world.collection is not None and _WITH_WORLD in world.collection


def join(edit: Edit, obj: Object) -> Any:
    """Make a mesh a body. Linking it does that, many times quicker than the operator."""
    if not is_member(edit, obj):
        collection = _bodies(edit)
        if obj.rigid_body:
            edit.journal.on_undo(obj, partial(_renew, Ref(edit.scene)))
        else:
            edit.journal.on_undo_together(obj, _after_undo)
        edit.link(obj, collection)
        # The index would take its new user for a sign that it has left the scene.
        name_index.add(edit.scene, obj)
    return obj.rigid_body


def join_copy(edit: Edit, copy: Object) -> None:
    """Blender puts the copy of a body into its source's world by itself, which `relations` does not see."""
    collection = _bodies(edit)
    if not is_member(edit, copy) and copy.users > 1 and copy.name in collection.objects:
        edit.relations.linked(copy, collection, edit.scene)
    join(edit, copy)


def join_copied_joint(edit: Edit, copy: Object) -> None:
    if copy in bullet.joint_holders(edit.scene):
        edit.relations.linked(copy, ensure(edit).constraints, edit.scene)
        name_index.add(edit.scene, copy)


def is_member(view: SceneView, obj: Object) -> bool:
    world = view.scene.rigidbody_world
    return bool(
        obj.rigid_body
        and world
        and any(held == world.collection for held, _ in view.relations.collections(obj))
    )


def join_constraint(edit: Edit, empty: Object) -> Any:
    edit.link(empty, _collection(edit, "constraints", "RigidBodyConstraints"))
    edit.journal.on_undo(edit.scene, partial(_loosen, Ref(empty)))
    edit.journal.on_undo_together(edit.scene, _after_undo)
    joint: Any = empty.rigid_body_constraint
    # Otherwise Bullet's bodies point back at it, and closing the file may free it first and then crash.
    joint.disable_collisions = False
    return joint


def _bodies(edit: Edit) -> Any:
    return _collection(edit, "collection", "RigidBodyWorld")


def _collection(edit: Edit, slot: str, name: str) -> Any:
    world = ensure(edit)
    if getattr(world, slot) is None:
        with edit.journal.not_tracking():
            setattr(world, slot, bpy.data.collections.new(name))
        edit.journal.on_undo_together(getattr(world, slot), _after_undo)
        edit.journal.on_undo_together(edit.scene, _after_undo)
    collection = getattr(world, slot)
    if collection.library or collection.override_library:
        raise ToolError(
            f"The physics collection {quote(collection.name)} is linked. The user must make it local."
        )
    if not world.enabled:
        edit.note("The user has turned this scene's rigid body world off, so nothing moves until it is on.")
    return collection


def release(edit: Edit, leaving: Sequence[Any], outside: Sequence[Any], joints: Sequence[Any]) -> None:
    """Take the bodies off `leaving`, and let go of bodies and joints that were unlinked from the world."""
    world, bodies = ensure(edit), [*leaving, *outside]
    loose, gone = set(bodies), set(joints)
    for holder in [*joints, *bullet.joint_holders(edit.scene)]:
        for end in bullet.ENDS if (joint := holder.rigid_body_constraint) else ():
            if holder in gone or getattr(joint, end) in loose:
                edit.journal.set(joint, end, None)
    edit.journal.keep_order(world.collection, edit.scene)
    for obj in leaving:
        edit.journal.checkpoint(obj, "animation_data")
        edit.journal.on_undo(obj, partial(_restore, Ref(edit.scene), bullet.settings(obj)))
        edit.relations.unlinked(obj, world.collection)
    bullet.release(edit.scene, leaving, outside, joints)


def _restore(scene: Ref[Scene], settings: dict[str, Any], obj: Object) -> None:
    if (found := scene.get()) and bullet.members(found) is not None:
        bullet.restore(found, obj, settings)


def _loosen(empty: Ref[Object], scene: Scene) -> None:
    if found := empty.get():
        bullet.loosen(found)


def _renew(scene: Ref[Scene], obj: Object) -> None:
    if (found := scene.get()) and bullet.members(found) is not None and _outsiders([obj]):
        bullet.release(found, (), [obj], ())


def _outsiders(objects: Sequence[Object]) -> list[Object]:
    groups = [group for scene in bpy.data.scenes if (group := bullet.members(scene))]
    members = {obj for group in groups for obj in group.all_objects}
    return [obj for obj in dict.fromkeys(objects) if obj.rigid_body and obj not in members]


def _after_undo(blocks: Sequence[Object | Collection | Scene]) -> None:
    """One function for bodies, the collections that were made for them and their scenes: order matters."""
    scenes = [scene for scene in dict.fromkeys(blocks) if isinstance(scene, Scene) and scene.rigidbody_world]
    outsiders = _outsiders([obj for obj in blocks if isinstance(obj, Object)])
    anywhere: Any = bpy.context.scene
    collections = [block for block in blocks if isinstance(block, Collection)]
    for scene in scenes or [anywhere]:
        _hold_joints(scene, collections)
        here = (
            outsiders
            if len(scenes) < 2
            else [obj for obj in outsiders if obj.rigid_body and scene in obj.users_scene]
        )
        bullet.release(scene, here, (), ())
    for collection in collections:
        # What the user has put in there meanwhile keeps it.
        if all(obj.session_uid in refs.ours for obj in collection.objects):
            _remove(collection, scenes)
    for scene in scenes:
        for _ in bullet.restart(scene) if bullet.members(scene) is not None else ():
            pass


def _hold_joints(scene: Any, collections: Sequence[Collection]) -> None:
    """A checkpoint of the world may have taken its new joints away, before Bullet has let go of them."""
    world = scene.rigidbody_world
    for collection in collections if world and world.constraints is None else ():
        if any(obj.rigid_body_constraint and scene in obj.users_scene for obj in collection.objects):
            world.constraints = collection


def _remove(collection: Any, scenes: Sequence[Scene]) -> None:
    for scene in scenes:
        if _WITH_WORLD in collection and bullet.members(scene) == collection:
            bullet.remove_world(scene)
    bpy.data.collections.remove(collection)


def first_frame(scene: Scene) -> int:
    world = scene.rigidbody_world
    return world.point_cache.frame_start if world else scene.frame_start


def unbake(edit: Edit) -> Steps[None]:
    if bake.is_baked(edit.scene):
        yield from edit.ask("Discard the baked physics, which this change makes wrong?")
        yield from bake.discard(edit, edit.journal)
        edit.note("The baked physics no longer fitted the scene and was discarded.")


def refresh(edit: Edit) -> Steps[None]:
    """Drop what was simulated before an edit, and simulate again up to the current frame."""
    yield from unbake(edit)
    edit.journal.on_undo_together(edit.scene, _after_undo)
    if bullet.joint_holders(edit.scene):
        edit.journal.on_undo_last(edit.scene, _restart_again, tidies=True)
    yield from bullet.restart(edit.scene)


def _restart_again(scene: Scene) -> Steps[list[str]]:
    """A rollback removes joints late, and that takes the simulation back to its start."""
    if bullet.members(scene) is not None:
        yield from bullet.restart(scene)
    return []
