"""Plain copies of evaluated meshes, each with the materials that its object shows."""

from collections.abc import Hashable, Sequence
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ...core.view import SceneView

# On a copy: the name that it gets once the originals are out of the way.
NAME = "coreai_name"


class Library:
    """Objects that show the same mesh in the same materials share one copy."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}

    def of(self, evaluated: Any) -> Any:
        key = (evaluated.data.as_pointer(), *_materials(evaluated))
        if key not in self._known:
            self._known[key] = _frozen(evaluated)
        return self._known[key]


def local_copy(data: Any) -> Any:
    copy = data.copy()
    copy.animation_data_clear()
    copy[NAME] = data.name
    if getattr(copy, "node_tree", None):  # No format holds a light's nodes, and some stop an exporter.
        copy.node_tree.nodes.clear()
    return copy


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
    mesh[NAME] = (evaluated.original.data or evaluated.data).name
    return mesh
