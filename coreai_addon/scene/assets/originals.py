"""Brings in the original of a prefab from another file.

It waits outside the scene, under a hidden name, and goes when the edits become final. Its copies keep its
meshes and materials. Where the file has equal ones from an earlier spawn, those are used in their place.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast
from weakref import WeakKeyDictionary

import bpy
from bpy.types import ID, Collection, Material, Object
from mathutils import Matrix

from ...agent.errors import ToolError
from ...tools.names import fold, quote
from ..animation.clip_names import unnumbered
from ..core import refs
from ..core.checkpoints import checkpoint, meshes
from ..core.edit import Edit
from ..core.journal import Journal, has_freed_name
from ..core.relations import Relations
from ..io import external
from ..io.importing import blend, formats, sharing
from ..shading import presets

# On a mesh that came with a prefab. Only such a mesh is shared with a later one.
_ORIGIN = "coreai_asset"
# For each turn, what it has brought: the prefab, and then all that it is made of.
_brought: WeakKeyDictionary[Journal, dict[Hashable, list[refs.Ref[ID]]]] = WeakKeyDictionary()


def once(edit: Edit, identity: Hashable, bring: Callable[[], Object | Collection]) -> Object | Collection:
    """`bring()`, unless this turn has brought it before."""
    known = _brought.setdefault(edit.journal, {})
    earlier = [ref.get() for ref in known.get(identity, ())]
    if earlier and all(block and has_freed_name(block) for block in earlier):
        return cast(Object | Collection, earlier[0])
    with external.arriving() as made:
        prefab = bring()
    parts = [block for block in made if isinstance(block, Object | Collection) and has_freed_name(block)]
    known[identity] = [refs.Ref(block) for block in (prefab, *parts)]
    return prefab


def stamp(path: Path) -> tuple[Hashable, ...]:
    """Changes with the file."""
    try:
        status = path.stat()
    except OSError as error:
        raise ToolError(
            f"Cannot read {quote(path.name)}: {error.strerror}. list_prefabs shows what there is."
        ) from None
    return path, status.st_mtime_ns, status.st_size


def of_file(edit: Edit, path: Path) -> Object | Collection:
    """The model in a file of the allowed folders, with the file's origin as its own."""
    return once(edit, (*stamp(path), edit.space.metre), lambda: _import(edit, path))


@contextmanager
def reading_only(edit: Edit, folder: Path) -> Iterator[None]:
    """Make `folder` the one that is allowed. There must be no `yield` within."""
    settings, edit.settings = edit.settings, edit.settings.model_copy(update={"allowed_folders": (folder,)})
    try:
        yield
    finally:
        edit.settings = settings


def set_aside(edit: Edit, made: Sequence[ID], prefab: Object | Collection) -> None:
    """For a prefab that was appended, with all that came along."""
    sharing.reuse(made)
    parts = [*prefab.all_objects, *prefab.children_recursive] if isinstance(prefab, Collection) else []
    _set_aside(edit, made, [prefab, *parts])


def shared_material(edit: Edit, made: Sequence[ID], material: Material) -> Material:
    """A material that has just come with `made`, or an equal one of the file. It stays only if it is worn."""
    number, name = material.session_uid, unnumbered(material.name)
    if fold(name) in presets.PRESETS:
        # From here on it goes by its name, which must not be taken for the preset's.
        material.name = f"{name} Asset"
    for block in made:
        if not block.library:
            block.asset_clear()
    if equal := sharing.reuse(made).get(number):
        return cast(Material, equal)
    material.use_fake_user = False
    edit.journal.remove_if_unused_on_commit(material)
    return material


def _set_aside(edit: Edit, made: Sequence[ID], parts: Sequence[ID]) -> None:
    arrived = [block for block in made if refs.alive(block) and not block.library]
    new_meshes = {block for block in arrived if isinstance(block, bpy.types.Mesh)}
    for block in arrived:
        if block.asset_data:
            block.asset_clear()
    for mesh in new_meshes:
        mesh[_ORIGIN] = True
    sharing.merge(bpy.data.meshes, cast(set[ID], new_meshes), _outline, _contents)
    for part in parts:
        if not part.library:
            part.use_fake_user = False
            edit.journal.remove_on_commit(part)
    edit.relations = Relations()


def _outline(mesh: Any) -> Hashable:
    return _ORIGIN in mesh and (len(mesh.vertices), len(mesh.loops), *mesh.materials)


def _contents(mesh: Any) -> Any:
    """Shape keys and their animation belong to the mesh, so one that has them stays by itself."""
    if mesh.shape_keys or mesh.animation_data or mesh.is_editmode:
        return None
    return checkpoint.read(mesh, meshes.GEOMETRY)


def _import(edit: Edit, path: Path) -> Object | Collection:
    edit.holding_back, touched = False, dict(edit.touched.names)
    with external.arriving() as made:
        holder = bpy.data.collections.new(path.stem)
        root = edit.new_object(f".Model #{holder.session_uid}", None, holder)
        if path.suffix.lower() == ".blend":
            objects = blend.read(edit, path, dict.fromkeys(blend.KINDS, ()), root).objects
        else:
            objects = formats.read(edit, path, root)
    edit.touched.names = touched
    tops = [obj for obj in objects if obj.parent == root]
    is_one_mesh = len(tops) == 1 and _become_root(tops[0], objects)
    edit.journal.remove_on_commit(root)
    _set_aside(edit, made, [holder, *(block for block in made if block in objects)])
    return tops[0] if is_one_mesh else root


def _become_root(top: Any, objects: list[Object]) -> bool:
    """Have a still mesh stand for the whole model, with no turn or scale of its own. False if it cannot."""
    matrix = top.matrix_parent_inverse @ top.matrix_basis
    if top.type != "MESH" or top.library or top.animation_data or top.constraints:
        return False
    if matrix != Matrix.Identity(4):
        mesh = top.data
        if len(objects) > 1 or top.modifiers or mesh.shape_keys or mesh.library or not _keeps_shape(matrix):
            return False
        mesh.transform(matrix)
    top.parent, top.rotation_mode = None, "XYZ"
    top.matrix_basis = Matrix.Identity(4)
    return True


def _keeps_shape(matrix: Matrix) -> bool:
    """Whether it neither mirrors nor stretches, which would spoil normals."""
    sides: tuple[float, ...] = matrix.to_scale().to_tuple()
    return min(sides) > 0 and max(sides) < min(sides) * 1.0001
