"""Finds and makes the scene's collections."""

import bpy
from bpy.types import Collection, Object

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.edit import Edit
from ..core.view import SceneView


def find_or_make(edit: Edit, name: str) -> Collection:
    """The scene's collection of that name, in any case. One that is missing is made at the top."""
    root = edit.scene.collection
    present = [root, *root.children_recursive]
    alike = [collection for collection in present if collection.name.casefold() == name.casefold()]
    if alike:
        found = min(alike, key=lambda collection: (collection.library is not None, collection.name != name))
        if found.library or found.override_library:
            raise ToolError(f"The collection {quote(name)} is linked from a library file. Choose another.")
        # Reading the layer after each new object would have Blender go over all of them.
        asked = edit.cached(_asked_about)
        is_known = found in asked
        asked.add(found)
        if not is_known and _is_hidden(edit, found):
            edit.note(f"The collection {quote(found.name)} is hidden or excluded, and so is what it holds.")
        return found
    made = bpy.data.collections.new(name)
    if made.name != name:
        cause = (
            "belongs to a collection outside this scene" if name in bpy.data.collections else "is too long"
        )
        raise ToolError(f"The name {quote(name)} {cause}. Choose another.")
    root.children.link(made)
    return made


def editable(view: SceneView) -> set[Collection]:
    """The scene's collections that can take and lose objects."""
    root = view.scene.collection
    return {
        root,
        *(inner for inner in root.children_recursive if not (inner.library or inner.override_library)),
    }


def home_of(view: SceneView, obj: Object) -> Collection | None:
    """Where to put what belongs with `obj`, if any of its collections can take it."""
    usable = view.cached(editable)
    return next((held for held, _ in view.relations.collections(obj) if held in usable), None)


def _asked_about(view: SceneView) -> set[Collection]:
    return set()


def _is_hidden(view: SceneView, collection: Collection) -> bool:
    is_off = collection.hide_viewport or collection.hide_render
    return is_off or not _is_shown(view.view_layer.layer_collection, collection)


def _is_shown(layer: bpy.types.LayerCollection | None, collection: Collection) -> bool:
    if layer is None or layer.exclude or layer.hide_viewport:
        return False
    return layer.collection == collection or any(_is_shown(child, collection) for child in layer.children)
