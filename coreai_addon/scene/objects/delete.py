"""Takes objects out of the scene in a way that can be taken back. They are freed when the edit is final."""

from collections.abc import Iterable, Sequence

import bpy
from bpy.types import Collection, Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from ..core import bake, name_index
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.view import SceneView
from . import helper_objects, transforms, uses


def delete(edit: Edit, objects: Sequence[Object]) -> Steps[None]:
    """Delete `objects` and their detached helpers. Include the children: see `Relations.family`."""
    yield from release(edit, (yield from take_out(edit, objects)))


def take_out(edit: Edit, objects: Sequence[Object]) -> Steps[list[Object]]:
    """The first half of `delete`. Gives those that leave the file, whole but for their names."""
    doomed = dict.fromkeys(objects)
    for obj in objects:
        owned = helper_objects.detached(edit, obj)
        # A copy that the user made by hand shares its original's helpers.
        if not any(helper_objects.ties_others(edit, helper, doomed) for helper in owned):
            doomed |= dict.fromkeys(owned)
        yield None
    relations = edit.relations
    # The first look-up in each of these maps builds it by walking the whole file, so each gets a step.
    for look_up in (relations.collections, relations.pointers, relations.users) if objects else ():
        look_up(objects[0])
        yield None
    if any(obj.rigid_body for obj in doomed):
        yield from bake.read(edit)
    edit.leave_edit_mode(doomed)
    _note_other_scenes(edit, doomed)
    # All leave the scene first: after each slice, Blender goes over whatever is still in it.
    gone = []
    for obj in doomed:
        if _take_out(edit, edit.touch(obj)):
            edit.journal.remove_on_commit(obj)
            gone.append(obj)
        yield None
    return gone


def release(edit: Edit, gone: Sequence[Object]) -> Steps[None]:
    """The second half: what stays lets go of them now, so that the scene is as it will be saved."""
    for use in uses.of(edit, gone):
        is_ours = helper_objects.is_helper(use.reference.target)  # type: ignore[arg-type]
        if not is_ours and use.reference.struct != edit.scene:
            said = str(use)
            edit.note(f"{said[0].upper()}{said[1:]} has lost its target.")
        # Blender clears a joint by itself, when it frees the body.
        if not use.is_joint:
            use.point_at(edit, None)
    for done, obj in enumerate(gone):
        for struct, attribute in edit.relations.pointers(obj):
            edit.journal.set(struct, attribute, None)
        for child in edit.relations.children(obj):
            if not has_freed_name(child):
                transforms.reparent(edit, edit.touch(child), None)
        yield f"Deleting: {done:,} of {len(gone):,}"


def require_gone(obj: Object, advice: str) -> None:
    """After `take_out`, where another object is to have its name."""
    if not has_freed_name(obj):
        raise ToolError(
            f"{quote(obj.name)} is also in another scene or collection, and would stay there. {advice}"
        )


def _note_other_scenes(edit: Edit, doomed: Iterable[Object]) -> None:
    """A collection that two scenes share cannot lose an object in only one."""
    if len(bpy.data.scenes) < 2:
        return
    holders = {held for obj in doomed for held, _ in edit.relations.collections(obj)}
    holders &= edit.cached(_scene_collections)
    for scene in (each for each in bpy.data.scenes if each != edit.scene and not has_freed_name(each)):
        if shared := sorted(held.name for held in holders.intersection(scene.collection.children_recursive)):
            edit.note(f"The scene {quote(scene.name)} shares {quote_all(shared)}, and so changes too.")


def _take_out(edit: Edit, obj: Object) -> bool:
    """Unlink `obj` from the scene. False if something else in the file still holds it."""
    name = obj.name
    holders = [collection for collection, _ in edit.relations.collections(obj)]
    here, simulated = edit.cached(_scene_collections), edit.cached(_physics_collections)
    leaving = [collection for collection in holders if collection in here]
    elsewhere = any(collection not in here and collection not in simulated for collection in holders)
    for collection in leaving if elsewhere else holders:
        if collection.library or collection.override_library:
            raise ToolError(
                f"{quote(name)} is part of the linked collection {quote(collection.name)}. Hide it instead."
            )
        edit.unlink(obj, collection)
    name_index.discard(name)
    if elsewhere:
        edit.note(f"{quote(name)} stays in the file, because another scene or collection also holds it.")
    return not elsewhere


def _scene_collections(view: SceneView) -> set[Collection]:
    root = view.scene.collection
    assert root is not None
    return {root, *root.children_recursive}


def _physics_collections(edit: Edit) -> set[Collection | None]:
    worlds = [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]
    return {collection for world in worlds for collection in (world.collection, world.constraints)}
