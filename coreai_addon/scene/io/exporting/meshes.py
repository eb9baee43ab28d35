"""Plain copies of evaluated meshes and other data, each with the materials that its object shows."""

from collections.abc import Hashable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....agent.errors import ToolError
from ....tools.names import quote
from ...core.view import SceneView
from . import properties
from .request import USD, Format

# On a copy: the name that it gets once the originals are out of the way.
NAME = "coreai_name"


class Library:
    """Objects that show the same mesh in the same materials share one copy."""

    def __init__(self, into: Format, scratch: Path) -> None:
        self._format, self._scratch = into, scratch
        self._known: dict[Hashable, Any] = {}

    def of(self, evaluated: Any) -> Any:
        """Only within one evaluation of the scene."""
        if evaluated.data is None:
            return None
        key = (evaluated.data.as_pointer(), *_materials(evaluated))
        if key not in self._known:
            self._known[key] = _untouched(evaluated) or self.new(evaluated)
        return self._known[key]

    def new(self, evaluated: Any) -> Any:
        """In an OBJ, a bare curve becomes a mesh of edges."""
        if evaluated.type == "MESH" or (evaluated.type == "CURVE" and self._format is not USD):
            return _frozen(evaluated)
        copy = self._saved(evaluated.data) if evaluated.type == "VOLUME" else local_copy(evaluated.data)
        if hasattr(copy, "materials"):
            materials = _materials(evaluated)
            for _ in materials[len(copy.materials) :]:
                copy.materials.append(None)
            for place, material in enumerate(materials):
                copy.materials[place] = material
        if evaluated.type == "CAMERA":
            fix_focus(copy, evaluated)
        _label(copy, evaluated)
        return copy

    def _saved(self, volume: Any) -> Any:
        """Blender crashes on a copy of grids that are only in memory."""
        copy: Any = bpy.data.volumes.new("")
        copy.filepath = str(self._scratch / f"{copy.session_uid}.vdb")
        if not (volume.grids.load() and volume.grids.save(copy.filepath)):
            raise ToolError(f"The volume {quote(volume.name)} could not be written. Free some disk space.")
        return copy


def local_copy(data: Any) -> Any:
    copy = data.copy()
    copy.animation_data_clear()
    copy[NAME] = data.name
    if getattr(copy, "node_tree", None):  # No format holds a light's nodes, and some stop an exporter.
        copy.node_tree.nodes.clear()
    return copy


def fix_focus(camera: Any, obj: Any) -> None:
    """An object to focus on becomes a distance."""
    if target := camera.dof.focus_object:
        seen = obj.matrix_world.normalized().inverted_safe() @ target.matrix_world.translation
        camera.dof.focus_object, camera.dof.focus_distance = None, abs(seen.z)


def positions(points: Any) -> Any:
    """Of vertices, or of a shape key's points."""
    numbers = np.empty(len(points) * 3, np.float32)
    points.foreach_get("co", numbers)
    return numbers.reshape(-1, 3)


def undeformed(view: SceneView, obj: Any, skin: Any, morphs: Sequence[Any]) -> Any:
    """The mesh without the modifier `skin`, and with each of `morphs` put through the other modifiers.

    None if a shape key changes the number of vertices.
    """

    def briefly(struct: Any, attribute: str, value: Any) -> None:
        restore.callback(setattr, struct, attribute, getattr(struct, attribute))
        setattr(struct, attribute, value)

    def evaluated() -> Any:
        view.view_layer.update()
        return obj.evaluated_get(view.view_layer.depsgraph)

    with ExitStack() as restore:
        for item in obj.modifiers if skin else ():
            if item == skin or item.type in ("CLOTH", "SOFT_BODY"):
                briefly(item, "show_viewport", False)
        animation = morphs and morphs[0].id_data.animation_data
        for driver in animation.drivers if animation else ():
            briefly(driver, "mute", True)
        evaluated()  # That has Blender play the keys' animation again, which must not come later.
        for key in morphs:
            briefly(key, "value", key.value)
            briefly(key, "slider_min", min(key.slider_min, 0))
            briefly(key, "slider_max", max(key.slider_max, 1))
            key.value = 0
        mesh = _frozen(evaluated())
        shapes = []
        for key in morphs:
            key.value = 1
            shapes.append(positions(evaluated().data.vertices))
            key.value = 0
    if any(len(shape) != len(mesh.vertices) for shape in shapes):
        return None
    if morphs:
        _add_shape_keys(mesh, obj.data.shape_keys.reference_key.name, morphs, shapes)
    return mesh


def _add_shape_keys(mesh: Any, basis: str, morphs: Sequence[Any], shapes: Sequence[Any]) -> None:
    holder = bpy.data.objects.new("", mesh)
    holder.shape_key_add(name=basis)
    for morph, shape in zip(morphs, shapes, strict=True):
        key: Any = holder.shape_key_add(name=morph.name, from_mix=False)
        key.data.foreach_set("co", shape.ravel())
        key.slider_min, key.slider_max = min(morph.slider_min, 0), max(morph.slider_max, 1)
    bpy.data.objects.remove(holder)


def _untouched(evaluated: Any) -> Any:
    """The object's own mesh, if a copy would be no different. To make and name a copy walks all meshes."""
    obj = evaluated.original
    if (
        not (obj.type == evaluated.type == "MESH")
        or obj.modifiers
        or obj.parent_type in ("ARMATURE", "LATTICE")
    ):
        return None
    mesh = obj.data
    is_plain = not (mesh.shape_keys or mesh.animation_data or mesh.library or mesh.override_library)
    is_plain &= not mesh.is_editmode and len(mesh.materials) < 2
    return mesh if is_plain and mesh.materials[:] == _materials(evaluated) else None


def _materials(evaluated: Any) -> list[Any]:
    return [slot.material and slot.material.original for slot in evaluated.material_slots]


def _frozen(evaluated: Any) -> Any:
    """Its slots may be linked to the object, which most exporters overlook on a shared mesh."""
    mesh = bpy.data.meshes.new_from_object(evaluated)
    mesh.animation_data_clear()
    if materials := _materials(evaluated):
        # Only the slots that are used stay: where that is one, the USD exporter takes it to be the first.
        slots = np.empty(len(mesh.polygons), np.int32)
        mesh.polygons.foreach_get("material_index", slots)
        used, places = np.unique(slots.clip(0, len(materials) - 1), return_inverse=True)
        mesh.materials.clear()
        for slot in used:
            mesh.materials.append(materials[slot])
        mesh.polygons.foreach_set("material_index", places.astype(np.int32))
    _label(mesh, evaluated)
    return mesh


def _label(copy: Any, evaluated: Any) -> None:
    original = evaluated.original.data or evaluated.data
    for key in properties.read(original).keys() - set(copy.keys()):
        copy[key] = original[key]
    copy[NAME] = original.name
