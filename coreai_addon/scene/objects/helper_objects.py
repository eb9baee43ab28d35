"""Objects that back another object's component. They go with it, and are not listed by themselves.

What shows, such as a light, is a child of its owner. The rest is detached, in one hidden collection.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..core import bake, refs
from ..core.edit import Edit
from ..core.view import SceneView

# A custom property, which on an object holds its role.
TAG = "coreai_helper"
# The constraint that ties an object which is no mesh to the mesh that is simulated in its place.
FOLLOW_CONSTRAINT = "CoreAI Body"
# Leaves room for a role and Blender's numbering within the 63 bytes that names have before Blender 5.
_LONGEST_OWNER_NAME = 36


def is_helper(obj: Object) -> bool:
    return TAG in obj  # type: ignore[operator]


def role(obj: Any) -> str | None:
    found: str | None = obj.get(TAG)
    return found


def children(view: SceneView, obj: Object, wanted: str) -> list[Object]:
    return [child for child in view.relations.children(obj) if role(child) == wanted]


def child(view: SceneView, obj: Object, wanted: str) -> Object | None:
    return next(iter(children(view, obj, wanted)), None)


def add_child(edit: Edit, obj: Object, its_role: str, source: ID | None) -> Any:
    """A helper under `obj`, in its collection. `source` is its data, or an object to copy."""
    usable = edit.cached(_editable_collections)
    home = next(
        (held for held, _ in edit.relations.collections(obj) if held in usable), edit.scene.collection
    )
    helper = _new(edit, obj.name, its_role, source, home)
    helper.parent = obj
    helper.hide_viewport = helper.hide_render = obj.hide_viewport and obj.hide_render
    edit.relations.parented(helper, obj)
    return helper


def add_detached(edit: Edit, obj: Object, its_role: str, source: ID | None) -> Any:
    """A helper of `obj` in the hidden collection."""
    helper = _new(edit, obj.name, its_role, source, helper_collection(edit) or _open(edit))
    edit.cached(_by_owner)[obj].append(helper)
    return helper


def helper_collection(view: SceneView) -> Collection | None:
    return next((child for child in view.scene.collection.children if role(child)), None)


def detached(view: SceneView, obj: Object) -> list[Object]:
    """The helpers of `obj` that are not its children."""
    owned = view.cached(_by_owner)
    if pointed_at := list(_pointed_at(obj)):
        # Remembered, since a stand-in and its owner may swap roles during the call.
        owned[obj] = list(dict.fromkeys([*owned[obj], *pointed_at]))
    own = owned.get(obj, [])
    found = [*own, *(inner for helper in own for inner in owned.get(helper, ()))]
    return [helper for helper in dict.fromkeys(found) if refs.alive(helper) and helper.users]


def ties_others(view: SceneView, helper: Object, but: Container[Object]) -> bool:
    """Whether an object other than those in `but` follows `helper`."""
    followers = (
        struct.id_data for struct, _ in view.relations.pointers(helper) if struct.name == FOLLOW_CONSTRAINT
    )
    return any(obj.users and obj not in but and not is_helper(obj) for obj in followers)


def find_detached(view: SceneView, obj: Object, wanted: str) -> Any:
    return next((helper for helper in detached(view, obj) if role(helper) == wanted), None)


def _new(edit: Edit, owner: str, its_role: str, source: ID | None, collection: Collection) -> Object:
    edit.budget.spend_objects(1)
    name = f"{owner.encode()[:_LONGEST_OWNER_NAME].decode(errors='ignore')}.{its_role}"
    if isinstance(source, Object):
        helper: Object = bake.copy_of(edit, source)
        helper.name = name
    else:
        helper = bpy.data.objects.new(name, source)
    helper[TAG] = its_role
    edit.link(helper, collection)
    refs.ours.add(helper.session_uid)
    return helper


def _open(edit: Edit) -> Collection:
    collection = bpy.data.collections.new("CoreAI Helpers")
    collection[TAG] = "backstage"
    collection.hide_select = True
    link_hidden(edit.scene, collection)
    return collection


def link_hidden(scene: Scene, collection: Collection) -> None:
    """Put the collection of helpers into a scene, out of sight."""
    scene.collection.children.link(collection)
    # Only the eye is closed: what is disabled in viewports or renders is not evaluated for physics.
    for layer in scene.view_layers:
        layer.layer_collection.children[collection.name].hide_viewport = True


def _pointed_at(obj: Object) -> Iterator[Object]:
    tie: Any = obj.constraints.get(FOLLOW_CONSTRAINT)
    # Settings that the user has shared with another object keep their particle.
    own = [system.settings for system in obj.particle_systems if system.settings.users == 1]
    targets = [tie and tie.target, *(settings.instance_object for settings in own)]
    return (target for target in targets if target and is_helper(target))


def _by_owner(view: SceneView) -> defaultdict[Object | None, list[Object]]:
    owned: defaultdict[Object | None, list[Object]] = defaultdict(list)
    collection = helper_collection(view)
    for helper in collection.objects if collection else ():
        joint = helper.rigid_body_constraint
        tie: Any = helper.constraints.get(FOLLOW_CONSTRAINT)
        if joint:
            owned[joint.object2] += filter(None, (helper, joint.object1))
        elif tie:
            owned[tie.target].append(helper)
    return owned


def _editable_collections(view: SceneView) -> set[Collection]:
    inside = view.scene.collection.children_recursive
    return {collection for collection in inside if not (collection.library or collection.override_library)}
