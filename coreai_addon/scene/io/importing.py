"""Brings glTF, OBJ, FBX, STL and USD files into the scene, in a way that can be taken back."""

import json
import re
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...agent.errors import ToolError
from ...tools import folders
from ...tools.names import quote
from ..core import refs
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import transforms
from . import operators

_GLTF = ("import_scene.gltf", {"import_scene_extras": False, "import_scene_as_collection": False})
_USD = ("wm.usd_import", {"set_frame_range": False, "create_world_material": False})
FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    ".glb": _GLTF,
    ".gltf": _GLTF,
    ".obj": ("wm.obj_import", {}),
    ".fbx": ("import_scene.fbx", {"use_image_search": False}),
    ".stl": ("wm.stl_import", {}),
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), _USD),
}
_MATERIAL_LIBRARY = re.compile(r"\s*mtllib\s+(.*\S)")
# The other importers ignore the scene's unit scale.
_IN_SCENE_UNITS = ("import_scene.gltf", "import_scene.fbx")


def read(edit: Edit, path: Path, root: Object) -> list[Object]:
    """The objects of the file. They go under `root`, and into its collection."""
    operator, options = FORMATS[path.suffix.lower()]
    for part in _gltf_parts(path) if operator == _GLTF[0] else _obj_parts(path):
        _require_allowed(edit, path.parent / part)
    before = {block.session_uid for block in refs.all_blocks()}
    try:
        operators.run(
            edit, operator, f"Blender cannot read {quote(path.name)}", filepath=str(path), **options
        )
    finally:
        made = [block for block in refs.all_blocks() if block.session_uid not in before]
        edit.forget()
    for image in [block for block in made if isinstance(block, bpy.types.Image)]:
        _drop_if_outside(edit, image)
    objects = [block for block in made if refs.alive(block) and isinstance(block, Object)]
    if not any(not isinstance(obj.data, bpy.types.Mesh) or obj.data.vertices for obj in objects):
        raise ToolError(f"{quote(path.name)} holds no objects. It may be damaged, or of another format.")
    edit.budget.spend_objects(len(objects))
    into = edit.relations.collections(root)[0][0]
    for obj in objects:
        refs.ours.add(edit.touch(obj).session_uid)
        if obj.parent is None:
            transforms.attach(edit, obj, root)
            obj.matrix_parent_inverse = Matrix.Scale(
                1 if operator in _IN_SCENE_UNITS else edit.space.metre, 4
            )
        for holder, _ in edit.relations.collections(obj):
            if holder != into and (holder.is_embedded_data or holder.session_uid in before):
                edit.unlink(obj, holder)
                edit.link(obj, into)
    return objects


def _gltf_parts(path: Path) -> list[str]:
    """The further files that it names. The importer would read them wherever they are."""
    try:
        with path.open("rb") as file:
            magic, _, _, length, _ = struct.unpack("<4s4I", head := file.read(20))
            document = json.loads(file.read(length) if magic == b"glTF" else head + file.read())
        addresses = [
            str(part.get("uri", "data:")) for key in ("buffers", "images") for part in document.get(key, ())
        ]
    except (ValueError, struct.error, AttributeError, TypeError):
        raise ToolError(f"Blender cannot read {quote(path.name)}: it is damaged, or no glTF.") from None
    return [unquote(address) for address in addresses if not address.startswith("data:")]


def _obj_parts(path: Path) -> list[str]:
    if path.suffix.lower() != ".obj":
        return []
    with path.open(encoding="utf-8", errors="replace") as file:
        return [found[1].strip('"') for line in file if (found := _MATERIAL_LIBRARY.match(line))]


def _require_allowed(view: SceneView, path: Path) -> None:
    folders.writable(str(path), view.settings.allowed_folders, [path.resolve().suffix.lower()])


def _drop_if_outside(view: SceneView, image: bpy.types.Image) -> None:
    if image.filepath and not image.packed_file:
        try:
            _require_allowed(view, Path(bpy.path.abspath(image.filepath)))
        except ToolError:
            view.note(f"The texture {quote(image.name)} is outside the allowed folders, and was left out.")
            bpy.data.images.remove(image)
