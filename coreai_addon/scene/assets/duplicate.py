"""Copies an object with all that is under it, or the objects of a collection, into the scene."""

from collections.abc import Sequence
from typing import Any

from bpy.types import ID, Collection, Object
from mathutils import Matrix

from ...agent.steps import Steps
from ..components import sync
from ..core import references
from ..core.edit import Edit
from ..core.journal import original_name
from ..modelling import modifiers
from ..objects import transforms

# Leaves room for Blender's numbering within the 63 bytes that names have before Blender 5.
_LONGEST_PART_NAME = 59


def instantiate(edit: Edit, prefab: Object | Collection, name: str, into: Collection | None) -> Steps[Object]:
    """A visible copy of `prefab` at the origin. It shares meshes and materials with the prefab."""
    edit.holding_back = False
    yield from edit.show_held()
    if isinstance(prefab, Object):
        copies = yield from copy_family(edit, edit.relations.family(prefab), name, into)
        root = copies[prefab]
        transforms.attach(edit, root, None)
        transforms.apply_local(edit, root, transforms.Pose(position=(0, 0, 0)))
    else:
        root = edit.new_object(name, None, into)
        root.empty_display_size = edit.space.metre / 2
        copies = yield from _copy(edit, {obj: _part_name(name, obj) for obj in prefab.all_objects}, into)
        for source, copy in copies.items():
            if source.parent not in copies:
                transforms.attach(edit, copy, root)
                placed = Matrix.Translation(-prefab.instance_offset) @ transforms.parent_space(edit, source)
                copy.matrix_basis = placed @ source.matrix_basis
    # Artists hide the originals that they spawn from.
    if prefab.hide_viewport or prefab.hide_render:
        for source, copy in copies.items():
            copy.hide_viewport, copy.hide_render = False, modifiers.is_cutter(edit, source)
    return root


def copy_family(
    edit: Edit, family: Sequence[Object], name: str, into: Collection | None = None
) -> Steps[dict[Object, Object]]:
    """Each member with its copy. The first one's copy is called `name`, and the rest are named after it."""
    names = {obj: _part_name(name, obj, f"{original_name(family[0])}.") for obj in family[1:]}
    copies = yield from _copy(edit, {family[0]: name, **names}, into, exact=family[0])
    return copies


def _copy(
    edit: Edit, names: dict[Object, str], into: Collection | None, exact: Object | None = None
) -> Steps[dict[Object, Object]]:
    edit.budget.require_objects(len(names))
    copies = {}
    for source, name in names.items():
        copy = copies[source] = edit.copy_object(source, name, into, exact=source == exact)
        copy.use_fake_user = False
        yield None
    own_data: dict[ID, ID] = {}
    for source, copy in copies.items():
        _point_at_copies(copy, copies, own_data)
        if source.parent in copies:
            # Blender resets these with the parent.
            copy.parent_type, copy.parent_bone = source.parent_type, source.parent_bone
            copy.matrix_parent_inverse = source.matrix_parent_inverse
        if copy.parent:
            edit.relations.parented(copy, copy.parent)
        if not references.is_bare(copy):
            edit.relations.pointers_changed()
        yield None
    sync.copied(edit, copies)
    return copies


def _point_at_copies(copy: Object, copies: dict[Object, Object], own_data: dict[ID, Any]) -> None:
    """Data stays shared, unless it refers to a part too, as a shape key that a bone drives does."""
    references.retarget(copy, copies)
    if (data := copy.data) is None:
        return
    if data not in own_data and any(found.target in copies for found in references.within(data)):
        own_data[data] = data.copy()
        references.retarget(own_data[data], copies)
    if data in own_data:
        copy.data = own_data[data]


def _part_name(root: str, part: Object, old_prefix: str = "") -> str:
    name = f"{root}.{original_name(part).removeprefix(old_prefix)}"
    return name.encode()[:_LONGEST_PART_NAME].decode(errors="ignore")
