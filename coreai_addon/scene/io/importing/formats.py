"""Reads glTF, OBJ, FBX, STL and USD files with Blender's importers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Object
from mathutils import Matrix

from ....agent.errors import ToolError
from ....tools.names import quote
from ...core import refs, timeline
from ...core.edit import Edit
from ...objects import transforms
from .. import external, operators
from . import clips, references, sharing, usd_layers

_GLTF = (
    "import_scene.gltf",
    {"import_scene_extras": False, "import_scene_as_collection": False, "disable_bone_shape": True},
)
_FBX = ("import_scene.fbx", {"use_image_search": False, "anim_offset": 1})
_USD = ("wm.usd_import", {"set_frame_range": False, "create_world_material": False})
FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    ".glb": _GLTF,
    ".gltf": _GLTF,
    ".obj": ("wm.obj_import", {}),
    ".fbx": _FBX,
    ".stl": ("wm.stl_import", {}),
    **dict.fromkeys(usd_layers.SUFFIXES, _USD),
}
# The other importers ignore the scene's unit scale.
_IN_SCENE_UNITS = (_GLTF, _FBX)


def read(edit: Edit, path: Path, root: Object) -> list[Object]:
    """The objects of the file. They go under `root`, and into its collection."""
    operator, options = kind = FORMATS[path.suffix.lower()]
    references.require_allowed(edit, path)
    render = edit.scene.render
    with external.arriving() as made, operators.undisturbed(edit), _images_disguised():
        # The glTF importer multiplies by the base, where Blender divides.
        render.fps_base = 1
        operators.run(operator, f"Blender cannot read {quote(path.name)}", filepath=str(path), **options)
        # The FBX importer sets the file's own rate.
        rate = usd_layers.frame_rate(path) if kind is _USD else timeline.fps(edit.scene)
    edit.forget()
    objects = [block for block in made if isinstance(block, Object)]
    if not any(not isinstance(obj.data, bpy.types.Mesh) or obj.data.vertices for obj in objects):
        raise ToolError(f"{quote(path.name)} holds no objects. It may be damaged, or of another format.")
    edit.budget.spend_objects(len(objects))
    if kind is _FBX:
        clips.shelve_takes(made)
    if kind is _GLTF:
        _seat_on_bones(objects)
    clips.name(_left(made))
    clips.retime(_left(made), timeline.fps(edit.scene) / rate, about=options.get("anim_offset", 0))
    made = external.confine(edit, _left(made), path)
    if kind is _USD:
        external.note_missing(edit, usd_layers.missing_pictures(path))
    sharing.reuse(made)
    into = edit.relations.collections(root)[0][0]
    scale = Matrix.Scale(1 if kind in _IN_SCENE_UNITS else edit.space.metre, 4)
    new = set(_left(made))
    sources = {obj.instance_collection for obj in objects if obj.instance_collection}
    instanced = {obj for source in sources for obj in source.all_objects}
    for obj in objects:
        refs.ours.add(edit.touch(obj).session_uid)
        if obj in instanced:
            continue
        if obj.parent is None:
            transforms.attach(edit, obj, root)
            obj.matrix_parent_inverse = scale
        for holder, _ in edit.relations.collections(obj):
            if holder != into and holder not in new:
                edit.unlink(obj, holder)
                edit.link(obj, into)
    return edit.relations.family(root)[1:]


def _seat_on_bones(objects: list[Any]) -> None:
    """The importer shortens a scaled armature's bones, but places their children by the full length."""
    for obj in objects:
        if obj.parent_type == "BONE" and (scale := max(obj.parent.scale)) != 1:
            length = obj.parent.data.bones[obj.parent_bone].length
            obj.matrix_parent_inverse = Matrix.Translation((0, length * (scale - 1), 0))


def _left(blocks: list[ID]) -> list[ID]:
    return [block for block in blocks if refs.alive(block)]


@contextmanager
def _images_disguised() -> Iterator[None]:
    """An importer that finds a texture's file among the user's images packs and alters that image."""
    paths = {
        image: image.filepath_raw for image in bpy.data.images if image.filepath_raw and not image.library
    }
    for image, path in paths.items():
        image.filepath_raw = f"{path}?"
    try:
        yield
    finally:
        for image, path in paths.items():
            image.filepath_raw = path
