"""Copies an object with all that is under it, or the objects of a collection, into the scene."""

from collections.abc import Sequence

from bpy.types import Collection, Object
from mathutils import Matrix

from ...agent.steps import Steps
from ..components import sync
from ..core.edit import Edit
from ..core.journal import original_name
from ..core.relations import object_pointers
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
        root.location = (0, 0, 0)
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
    for source, copy in copies.items():
        if source.parent in copies:
            copy.parent = copies[source.parent]
            copy.parent_type = source.parent_type
            copy.matrix_parent_inverse = source.matrix_parent_inverse
        if copy.parent:
            edit.relations.parented(copy, copy.parent)
        for struct in [*copy.modifiers, *copy.constraints]:
            for attribute, target in object_pointers(struct):
                setattr(struct, attribute, copies.get(target, target))
                edit.relations.pointers_changed()
        yield None
    sync.copied(edit, copies)
    return copies


def _part_name(root: str, part: Object, old_prefix: str = "") -> str:
    name = f"{root}.{original_name(part).removeprefix(old_prefix)}"
    return name.encode()[:_LONGEST_PART_NAME].decode(errors="ignore")
