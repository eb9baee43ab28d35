"""Names, collections and the selection."""

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote
from ..core import name_index
from ..core.edit import Edit
from ..core.names_in_use import is_taken
from ..modelling.editing import access
from ..objects import collections, helper_objects
from ..rigging import bones, renaming
from .arguments import Targeted, Targets
from .toolset import world_command


class Rename(Targeted):
    new_name: Name = Field(description="A name that is not in use.")
    bone: Name | None = Field(default=None, description="Rename this bone of the target instead.")


@world_command.action("rename", group="organise", sample={"targetName": "Chair", "newName": "Stool"})
def rename(arguments: Rename, edit: Edit) -> Steps[str]:
    """Give an object or a bone another name. A bone's weights, keyframes and constraints follow it."""
    obj, name = edit.find(arguments.name), arguments.new_name
    if arguments.bone:
        return (yield from _rename_bone(edit, bones.armature_of(edit, obj), arguments.bone, name))
    if name != obj.name and is_taken(edit, name):
        # Asked first, since some versions of Blender would rename the other object.
        edit.require_name(obj, name)
    edit.journal.set(edit.touch(obj), "name", name)
    edit.require_name(obj, name)
    del edit.touched.names[arguments.name]
    name_index.add(edit.scene, edit.touch(obj))
    return f"{quote(arguments.name)} is now {quote(name)}."


def _rename_bone(edit: Edit, rig: Object, bone: str, name: str) -> Steps[str]:
    yield from edit.approve("Rename bones of", [rig])
    with access.object_mode(edit, [rig] if rig.mode == "EDIT" else []):
        renaming.rename_bone(edit, edit.touch(rig), old := bones.one(rig, bone).name, name)
    return f"The bone {quote(old)} is now {quote(name)}."


class MoveToCollection(Targets):
    collection: Name = Field(description="Made if there is none of this name.")


@world_command.action(
    "move_to_collection",
    group="organise",
    hint="targetNames, collection",
    lua={"move_to_collection": ("names", "collection")},
    sample={"targetName": "Chair", "collection": "Props"},
)
def move_to_collection(arguments: MoveToCollection, edit: Edit) -> Steps[str]:
    """Move objects, with their children, into a collection. With no targets, only make the collection."""
    objects = dict.fromkeys(part for obj in arguments.found(edit) for part in edit.relations.family(obj))
    wanted, root = collections.find_or_make(edit, arguments.collection), edit.scene.collection
    assert root is not None
    here = {root, *root.children_recursive}
    for obj in objects:
        holders = [holder for holder, _ in edit.relations.collections(obj) if holder in here]
        if helper_objects.is_helper(obj) and not obj.visible_get(view_layer=edit.view_layer):
            continue
        if any(holder.library or holder.override_library for holder in holders):
            raise ToolError(f"{quote(obj.name)} is part of a linked collection, and cannot leave it.")
        if wanted not in holders:
            edit.link(obj, wanted)
        for holder in holders:
            if holder != wanted:
                edit.unlink(obj, holder)
        yield None
    return f"The collection {quote(wanted.name)} holds {len(wanted.objects):,} objects."
