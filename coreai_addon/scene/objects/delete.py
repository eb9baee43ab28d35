"""Takes objects out of the scene in a way that can be taken back. They are freed when the edit is final."""

from collections.abc import Sequence

import bpy
from bpy.types import Collection, Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core import bake, name_index
from ..core.edit import Edit
from ..core.view import SceneView
from . import helper_objects


def delete(edit: Edit, objects: Sequence[Object]) -> Steps[None]:
    """Delete `objects` and their detached helpers. Include the children: see `Relations.family`."""
    doomed = dict.fromkeys(objects)
    for obj in objects:
        owned = helper_objects.detached(edit, obj)
        # A copy that the user made by hand shares its original's helpers.
        if not any(helper_objects.ties_others(edit, helper, doomed) for helper in owned):
            doomed |= dict.fromkeys(owned)
        yield None
    # The first look-up in each of these maps builds it by walking the whole file, so each gets a step.
    for look_up in (edit.relations.collections, edit.relations.pointers) if objects else ():
        look_up(objects[0])
        yield None
    if any(obj.rigid_body for obj in doomed):
        yield from bake.read(edit)
    edit.leave_edit_mode(doomed)
    # All leave the scene first: after each slice, Blender goes over whatever is still in it.
    gone = []
    for obj in doomed:
        if _take_out(edit, edit.touch(obj)):
            gone.append(obj)
        yield None
    for done, obj in enumerate(gone):
        for struct, attribute in edit.relations.pointers(obj):
            edit.journal.set(struct, attribute, None)
        edit.journal.remove_on_commit(obj)
        yield f"Deleting: {done:,} of {len(doomed):,}"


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
