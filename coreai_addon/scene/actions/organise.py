"""Names, collections and the selection."""

from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote, quote_all
from ..core import name_index
from ..core.edit import Edit
from ..core.names_in_use import is_taken
from ..objects import collections, helper_objects
from .arguments import Targeted, Targets
from .toolset import world_command


class Rename(Targeted):
    new_name: Name = Field(description="A name that is not in use.")


@world_command.action("rename", group="organise", sample={"targetName": "Chair", "newName": "Stool"})
def rename(arguments: Rename, edit: Edit) -> str:
    """Give an object another name."""
    obj, name = edit.find(arguments.name), arguments.new_name
    if name != obj.name and is_taken(edit, name):
        # Asked first, since some versions of Blender would rename the other object.
        edit.require_name(obj, name)
    edit.journal.set(edit.touch(obj), "name", name)
    edit.require_name(obj, name)
    del edit.touched.names[arguments.name]
    name_index.add(edit.scene, edit.touch(obj))
    return f"{quote(arguments.name)} is now {quote(name)}."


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


@world_command.action(
    "select", group="organise", hint="targetNames", lua={"select": ("names",)}, sample={"targetName": "Chair"}
)
def select(arguments: Targets, edit: Edit) -> str:
    """Select these objects and no others. The first becomes the active one. With no targets, deselect all."""
    objects, layer = arguments.found(edit), edit.view_layer
    layer.update()
    if barred := [obj.name for obj in objects if obj.hide_select or not obj.visible_get(view_layer=layer)]:
        raise ToolError(
            f"{quote_all(barred)} cannot be selected while hidden or locked. Use set_active first."
        )
    active = layer.objects.active
    edit.leave_edit_mode([active] if active else [], for_good=True)
    wanted = set(objects)
    changing = wanted.symmetric_difference(layer.objects.selected)
    first = objects[0] if objects else None
    for obj in changing | {active, first} if first != active else changing:
        if obj:
            edit.journal.keep_layer_state(obj, changing=True)
    for obj in changing:
        obj.select_set(obj in wanted, view_layer=layer)
    layer.objects.active = first
    return f"Selected {quote_all([obj.name for obj in objects]) or 'nothing'}."
