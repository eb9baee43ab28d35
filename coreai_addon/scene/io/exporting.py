"""Writes objects as glTF, OBJ, FBX, STL or USD, in metres and with their modifiers applied."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Material, Object
from mathutils import Matrix

from ..core.edit import Edit
from ..core.journal import Journal, temporarily
from ..render import render as rendering
from ..shading import materials
from . import operators

_GLTF = {"export_apply": True, "export_cameras": True, "export_lights": True, "use_active_scene": True}
_USD = (
    "wm.usd_export",
    {"export_textures": True, "export_textures_mode": "NEW", "convert_world_material": False},
)
FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    ".glb": ("export_scene.gltf", {**_GLTF, "export_format": "GLB"}),
    ".gltf": ("export_scene.gltf", {**_GLTF, "export_format": "GLTF_SEPARATE"}),
    ".obj": ("wm.obj_export", {"path_mode": "COPY"}),
    ".fbx": (
        "export_scene.fbx",
        {
            "path_mode": "COPY",
            "embed_textures": True,
            "add_leaf_bones": False,
            "bake_anim_use_all_actions": False,
            "bake_anim_use_nla_strips": False,
        },
    ),
    ".stl": ("wm.stl_export", {}),
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), _USD),
}
_FLATTENED = ("Base Color", "Roughness", "Metallic", "Alpha", "Normal")


def write(edit: Edit, objects: Sequence[Object], path: Path) -> None:
    operator, options = FORMATS[path.suffix]
    with temporarily() as journal:
        # A collection, unlike the selection, can hold objects that the user has made unselectable.
        chosen = bpy.data.collections.new(path.stem)
        for obj in objects:
            chosen.objects.link(obj)
        assert edit.scene.collection is not None
        edit.scene.collection.children.link(chosen)
        if edit.space.metre != 1 and operator in ("export_scene.gltf", _USD[0]):
            _shrink_to_metres(edit, journal, chosen)
        if path.suffix in (".obj", ".stl"):
            options = {**options, "global_scale": 1 / edit.space.metre}
        used = {held.material for obj in objects for held in obj.material_slots if held.material}
        if sum(_flatten(journal, material) for material in used) and path.suffix != ".stl":
            edit.note("Procedural patterns cannot leave Blender, so those materials have their plain colour.")
        animated = any(obj.animation_data for obj in objects)
        if operator == _USD[0] or path.suffix == ".fbx":
            options = {**options, "export_animation": animated, "bake_anim": animated}
        failure = f"Blender could not write the {path.suffix} file"
        with operators.undisturbed(edit):
            operators.run(operator, failure, filepath=str(path), collection=chosen.name, **options)


def _shrink_to_metres(edit: Edit, journal: Journal, chosen: bpy.types.Collection) -> None:
    """The glTF exporter ignores the scene's unit scale, and versions of the USD one differ over it."""
    root = bpy.data.objects.new("Metres", None)
    root.matrix_basis = Matrix.Scale(1 / edit.space.metre, 4)
    for obj in [obj for obj in chosen.objects if obj.parent is None]:
        journal.set(obj, "parent", root)
    chosen.objects.link(root)
    rendering.configure(journal, edit.scene.unit_settings, scale_length=1)


def _flatten(journal: Journal, material: Material) -> bool:
    """Unplug what is computed and not a picture. Exporters would make it white."""
    cut = [
        given
        for shader in materials.shaders(material)
        for given in shader.inputs
        if given.identifier in _FLATTENED and given.is_linked and _is_procedural(given.links[0].from_node)
    ]
    for given in cut:
        materials.unplug(journal, material, given)
        if given.identifier == "Base Color" and not _is_default_grey(material.diffuse_color):
            journal.set(given, "default_value", (*material.diffuse_color[:3], 1), owner=material)
    return any(given.identifier == "Base Color" for given in cut)


def _is_default_grey(color: Any) -> bool:
    return all(abs(channel - 0.8) < 1e-4 for channel in color[:3])


def _is_procedural(source: Any) -> bool:
    """Whether no picture or painted colour feeds the node."""
    upstream = [source]
    for node in upstream:
        if node.bl_idname in (
            "ShaderNodeTexImage",
            "ShaderNodeVertexColor",
            "ShaderNodeAttribute",
            "ShaderNodeRGB",
        ):
            return False
        feeding = {link.from_node for given in node.inputs for link in given.links}
        feeding |= set(node.node_tree.nodes) if getattr(node, "node_tree", None) else set()
        upstream += feeding - set(upstream)
    return True
