"""Getting at meshes to change them: the user's mode, and meshes that several objects share."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object

from ....agent.errors import ToolError
from ....tools.names import quote, quote_all
from ...core import modes
from ...core.edit import Edit

# These hold on to vertices by their numbers.
_BOUND = ("HOOK", "SURFACE_DEFORM", "MESH_DEFORM", "LAPLACIANDEFORM", "MESH_CACHE", "PARTICLE_SYSTEM")
# By an object's type and mode, the action that reaches the user's selection.
_WITHIN = {
    ("MESH", "EDIT"): "edit_mesh",
    ("CURVE", "EDIT"): "edit_points",
    ("LATTICE", "EDIT"): "edit_points",
    ("ARMATURE", "EDIT"): "armature",
    ("ARMATURE", "POSE"): "pose",
}


def require_mesh(obj: Object) -> Object:
    if obj.type != "MESH":
        raise ToolError(
            f"{quote(obj.name)} is no mesh. Name a mesh, or use join to make one of a group, a curve or text."
        )
    return obj


@contextmanager
def object_mode(edit: Edit, objects: Sequence[Object]) -> Iterator[None]:
    """Object Mode for the block, which must not yield. The user's mode comes back after it."""
    active = edit.view_layer.objects.active
    if active is None or all(obj.mode == "OBJECT" for obj in objects):
        yield
        return
    mode = active.mode
    edit.journal.keep_mode(active)
    modes.leave_edit_mode(objects)
    yield
    # A mesh in Edit Mode does not show what it holds.
    edit.journal.seal()
    modes.return_to(active, mode)


def note_whole_object(edit: Edit) -> None:
    """After a change to objects as wholes, of which the user may be working within one."""
    active: Any = bpy.context.view_layer and bpy.context.view_layer.objects.active
    if active and active.name in edit.touched.names and (action := _WITHIN.get((active.type, active.mode))):
        edit.note(
            f"That was all of {quote(active.name)}. {action} works on what the user has selected in it."
        )


def by_mesh(objects: Sequence[Object]) -> list[list[Object]]:
    groups = defaultdict(list)
    for obj in objects:
        groups[obj.data].append(obj)
    return list(groups.values())


def users_of(edit: Edit, objects: Sequence[Object]) -> list[Object]:
    """`objects`, with all others in the scene that have the same meshes."""
    meshes = {obj.data for obj in objects}
    return list(dict.fromkeys([*objects, *(obj for obj in edit.scene.objects if obj.data in meshes)]))


def own_mesh(edit: Edit, sharers: Sequence[Object]) -> Any:
    """The mesh of `sharers`, to change. If others use it too, `sharers` get one copy between them."""
    mesh: Any = sharers[0].data
    for obj in sharers:
        edit.touch(obj)
    others = mesh.users - mesh.use_fake_user - len(sharers)
    if others <= 0 and not (mesh.library or mesh.override_library):
        edit.journal.checkpoint(mesh)
        return mesh
    if others > 0 and not mesh.library:
        _note_copy(edit, sharers[0])
    mesh = mesh.copy()
    for obj in sharers:
        edit.journal.set(obj, "data", mesh)
    return mesh


def _note_copy(edit: Edit, obj: Object) -> None:
    """One note for all the objects of a call."""
    names = edit.cached(_given_copies)
    if names and (earlier := _copies_note(names)) in edit.notes:
        del edit.notes[earlier]
    else:
        names.clear()
    names[obj.name] = None
    edit.note(_copies_note(names))


def _given_copies(edit: Edit) -> dict[str, None]:
    return {}


def _copies_note(names: Collection[str]) -> str:
    if len(names) == 1:
        return f"{quote_all(names)} shared its mesh, and has a copy now: the others are unchanged."
    return f"{quote_all(names)} shared their meshes, and have copies now: the others are unchanged."


def copy_without_keys(mesh: Any) -> Any:
    copy = mesh.copy()
    if copy.shape_keys:
        # On Blender 4.2, `shape_key_clear` leaves them in the file, pointing at the mesh once that is freed.
        bpy.data.batch_remove([copy.shape_keys])
    return copy


def note_renumbering(edit: Edit, obj: Object) -> None:
    """After vertices came or went: name what knew them by number."""
    users: list[Any] = [*obj.modifiers, *(struct for struct, _ in edit.relations.pointers(obj))]
    names = [each.name for each in users if getattr(each, "type", "") in _BOUND]
    names += [child.name for child in edit.relations.children(obj) if "VERTEX" in child.parent_type]
    if names:
        edit.note(
            f"These hold on to vertices of {quote(obj.name)} by number, and may need binding again: "
            f"{quote_all(names)}."
        )


def counts(mesh: Any) -> dict[str, Any]:
    return {"vertices": len(mesh.vertices), "faces": len(mesh.polygons), "triangles": triangles(mesh)}


def triangles(mesh: Any) -> int:
    return len(mesh.loops) - 2 * len(mesh.polygons)
