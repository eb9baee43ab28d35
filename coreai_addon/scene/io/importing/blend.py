"""Takes objects, collections and materials from another .blend."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Material, Object
from mathutils import Matrix

from ....agent.errors import ToolError
from ....tools.names import choose, quote
from ...core import refs
from ...core.edit import Edit
from ...core.relations import object_pointers
from ...objects import helper_objects, transforms
from .. import append, external
from ..blend_file import reason
from . import sharing

KINDS = ("objects", "collections", "materials")


class Brought(NamedTuple):
    objects: list[Object]
    materials: list[Material]


def contents(path: Path) -> dict[str, list[str]]:
    try:
        return append.contents(path, [*KINDS, "scenes"])
    except OSError as error:
        raise ToolError(
            f"Blender cannot read {quote(path.name)} ({reason(error)}). It may be damaged."
        ) from None


def read(edit: Edit, path: Path, wanted: Mapping[str, Sequence[str]], root: Object | None) -> Brought:
    """`wanted` has names by kind. With none, it is the file's scene. Objects go under `root`."""
    if bpy.data.filepath and path == Path(bpy.data.filepath).resolve():
        raise ToolError(f"{quote(path.name)} is the open file. Use duplicate to copy things in it.")
    known = contents(path)
    names = {
        kind: [choose(kind[:-1], name, known[kind], "list_files shows what it holds.") for name in asked]
        for kind, asked in wanted.items()
    }
    # An object does not know its children, so all are read, and the rest is removed again.
    whole = {"objects": known["objects"], "scenes": known["scenes"]} if root else {}
    with external.arriving() as made:
        got = append.append_kinds(path, names | whole)
    edit.forget()
    objects: list[Object] = []
    if root is not None:
        scenes = dict(zip(known["scenes"], got["scenes"], strict=True))
        scene = scenes.get(path.stem) or next(iter(scenes.values()), None)
        by_name = dict(zip(known["objects"], got["objects"], strict=True))
        objects = [member for name in names["objects"] for member in edit.relations.family(by_name[name])]
        objects += [obj for collection in got["collections"] for obj in collection.all_objects]
        if not (names["objects"] or names["collections"]):
            objects = list(scene.view_layers[0].objects) if scene else got["objects"]
        objects = _with_dependencies(objects)
        if not objects:
            raise ToolError(f"That part of {quote(path.name)} holds no objects.")
        edit.budget.spend_objects(len(objects))
        _put_in_scene(edit, objects, root, scene)
    materials = got["materials"]
    for material in materials:
        material.use_fake_user = True
    _keep_only(made, [*objects, *materials])
    made = external.confine(edit, [block for block in made if refs.alive(block)], path)
    sharing.reuse([block for block in made if block not in materials])
    edit.forget()
    objects = [obj for obj in objects if refs.alive(obj)]
    for obj in objects:
        refs.ours.add(obj.session_uid)
        edit.touched.add(obj)
    return Brought(objects, materials)


def _with_dependencies(objects: list[Object]) -> list[Object]:
    """With the armatures, cutters and targets that they need beside them."""
    found = dict.fromkeys(filter(None, objects))
    queue = list(found)
    for obj in queue:
        needed = [other for part in [*obj.modifiers, *obj.constraints] for _, other in object_pointers(part)]
        if obj.parent and obj.parent_type != "OBJECT":
            needed.append(obj.parent)
        queue += (new := [other for other in dict.fromkeys(needed) if other not in found])
        found |= dict.fromkeys(new)
    return queue


def _put_in_scene(edit: Edit, objects: list[Object], root: Object, source: Any) -> None:
    into = edit.relations.collections(root)[0][0]
    scale = Matrix.Scale(edit.space.metre * (source.unit_settings.scale_length if source else 1), 4)
    layer = source.view_layers[0] if source else None
    members = set(objects)
    # The file's own view layer knows where everything stands, and what is out of sight.
    if layer:
        layer.update()
    present = set(layer.objects) if layer else set()
    hidden = [obj for obj in objects if obj in present and not obj.visible_get(view_layer=layer)]
    tops = {obj: transforms.parent_space(edit, obj) for obj in objects if obj.parent not in members}
    for obj in objects:
        edit.link(obj, into)
        if obj in tops and not obj.library:
            transforms.attach(edit, obj, root)
            obj.matrix_parent_inverse = scale @ tops[obj]
    # What is asked for by name is wanted in sight, even if the artist keeps it hidden.
    for obj in hidden if len(hidden) < len(objects) else ():
        if not obj.library:
            obj.hide_viewport = True
            obj.hide_render |= helper_objects.is_helper(obj)


def _keep_only(made: list[ID], wanted: list[ID]) -> None:
    """Remove those of `made` that `wanted` does not use, directly or through others."""
    uses = defaultdict(list)
    for block, users in bpy.data.user_map(subset=made).items():  # type: ignore[call-arg]
        for user in users:
            uses[user].append(block)
    queue, kept = list(wanted), set(wanted)
    for block in queue:
        used = {*uses[block], *filter(None, [block.library])}
        queue += (new := [other for other in used - kept if not isinstance(other, bpy.types.Scene)])
        kept.update(new)
    # Shape keys go with their owner, and a library takes all that is linked from it along.
    rest = [block for block in made if block not in kept and not isinstance(block, bpy.types.Key)]
    libraries = [block for block in rest if isinstance(block, bpy.types.Library)]
    bpy.data.batch_remove([block for block in rest if block not in libraries])
    bpy.data.batch_remove([library for library in libraries if not library.users_id])
