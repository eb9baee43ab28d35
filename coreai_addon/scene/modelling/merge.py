"""Merges what several objects show, their instances included, into one mesh."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Material, Mesh, Object
from mathutils import Matrix

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core.edit import Edit
from .modifiers import MOST_FACES

# An instance of one of these shows nothing itself, or comes with a second instance that is its mesh.
_WITHOUT_GEOMETRY = ("EMPTY", "CURVE", "SURFACE", "FONT", "META", "ARMATURE", "LATTICE")
_ADVICE = "Leave it out, or keep the objects together by giving them one parent."


def merge(edit: Edit, name: str, parts: Sequence[Object], frame: Matrix) -> Steps[tuple[Mesh, int]]:
    """The mesh, in the space `frame`, and the number of instances that went into it."""
    edit.view_layer.update()
    depsgraph: Any = edit.view_layer.depsgraph
    whole = _Whole(frame, _main_uv_name(part.evaluated_get(depsgraph).data for part in parts))
    try:
        # Blender lists instances for the whole scene at once, and they last only until the next is listed.
        instancers = {
            part for part in parts if part.evaluated_get(depsgraph).is_instancer or _has_nodes(part)
        }
        _require_faces(sum(len(item.object.data.polygons) for item in mesh_instances(depsgraph, instancers)))
        count, covered = 0, set()
        for item in mesh_instances(depsgraph, instancers):
            whole.add(item.object, item.matrix_world, depsgraph)
            count += 1
            if item.parent.type != "MESH":
                covered.add(item.parent.original)
        for part in parts:
            evaluated = part.evaluated_get(depsgraph)
            if part not in covered and (part.show_instancer_for_render or not evaluated.is_instancer):
                whole.add(evaluated, evaluated.matrix_world, depsgraph)
            yield None
        edit.budget.spend_faces(len(whole.geometry.faces), name, "Join fewer at a time.")
        return whole.to_mesh(name), count
    finally:
        whole.geometry.free()


class _Whole:
    def __init__(self, frame: Matrix, uv_name: str) -> None:
        self.geometry = bmesh.new()
        self._inward = frame.inverted()
        self._uv_name = uv_name
        self._color_name = ""
        self._slots: dict[Material | None, int] = {}
        self._named_uvs: set[str] = set()
        self._normals: list[Any] = []
        self._has_custom_normals = False

    def add(self, evaluated: Any, matrix: Matrix, depsgraph: Any) -> None:
        piece = evaluated.to_mesh(
            preserve_all_data_layers=not evaluated.is_from_instancer, depsgraph=depsgraph
        )
        try:
            if piece is None:
                return
            _require_faces(len(self.geometry.faces) + len(piece.polygons))
            self._has_custom_normals |= piece.has_custom_normals
            self._color_name = self._color_name or piece.attributes.default_color_name
            self._normals.append(_carry(piece, self._inward @ matrix))
            self._adopt_materials(evaluated, piece)
            self._adopt_uvs(piece)
            # Blender would work out the normals of all that is there so far, again.
            self.geometry.from_mesh(piece, face_normals=False, vertex_normals=False)
        finally:
            evaluated.to_mesh_clear()

    def to_mesh(self, name: str) -> Mesh:
        mesh: Any = bpy.data.meshes.new(name)
        for material in self._slots if any(self._slots) else ():
            mesh.materials.append(material)
        self.geometry.to_mesh(mesh)
        if layer := mesh.uv_layers.get(self._uv_name):
            layer.active = layer.active_render = True
        if self._color_name in mesh.color_attributes:
            mesh.attributes.default_color_name = mesh.attributes.active_color_name = self._color_name
        if self._has_custom_normals:
            mesh.normals_split_custom_set(np.concatenate(self._normals).tolist())
        return mesh  # type: ignore[no-any-return]

    def _adopt_materials(self, evaluated: Any, piece: Any) -> None:
        used = [held.material and held.material.original for held in evaluated.material_slots] or [None]
        for material in used:
            if material not in self._slots:
                self._slots[material] = len(self._slots)
                self._named_uvs.update(_attribute_names(material and material.node_tree))
        indices = np.empty(len(piece.polygons), np.int32)
        piece.polygons.foreach_get("material_index", indices)
        places = np.array([self._slots[material] for material in used], np.int32)
        piece.polygons.foreach_set("material_index", places[indices.clip(0, len(used) - 1)])

    def _adopt_uvs(self, piece: Any) -> None:
        """The map that textures use by default goes into the main one. A name that a material uses stays."""
        layer = _default_uvs(piece)
        if layer is None or layer.name == self._uv_name:
            return
        if layer.name in self._named_uvs:
            layer.active = True
            layer = piece.uv_layers.new(do_init=True) or layer
        layer.name = self._uv_name


def mesh_instances(depsgraph: Any, instancers: set[Object]) -> Iterator[Any]:
    for item in depsgraph.object_instances if instancers else ():
        if not item.is_instance or item.parent.original not in instancers:
            continue
        if item.particle_system and item.particle_system.settings.type == "EMITTER":
            continue
        if item.object.type == "MESH":
            yield item
        elif item.object.type not in _WITHOUT_GEOMETRY:
            raise ToolError(
                f"That would lose the instances of {quote(item.parent.name)} that are no meshes "
                f"({item.object.type.lower()}). {_ADVICE}"
            )


def _has_nodes(obj: Object) -> bool:
    return any(modifier.type == "NODES" for modifier in obj.modifiers)


def _require_faces(count: int) -> None:
    if count > MOST_FACES:
        raise ToolError(
            f"A joined mesh has at most {MOST_FACES:,} faces, with those of instances. Join fewer at a time."
        )


def _default_uvs(mesh: Any) -> Any:
    layers = getattr(mesh, "uv_layers", ())
    return next((layer for layer in layers if layer.active_render), layers[0] if layers else None)


def _main_uv_name(meshes: Iterable[Any]) -> str:
    """The name of the first default map, unless a part has another map of that name."""
    defaults, others = [], set()
    for mesh in meshes:
        if default := _default_uvs(mesh):
            defaults.append(default.name)
            others |= set(mesh.uv_layers.keys()) - {default.name}
    name = defaults[0] if defaults else "UVMap"
    while name in others:
        name += " Joined"
    return name


def _attribute_names(tree: Any) -> Iterator[str]:
    for node in tree.nodes if tree else ():
        yield getattr(node, "uv_map", "") or getattr(node, "attribute_name", "")
        yield from _attribute_names(getattr(node, "node_tree", None))


def _carry(piece: Any, matrix: Matrix) -> Any:
    """Transform `piece`, and give its corners' normals as they looked."""
    normals: Any = np.empty((len(piece.loops), 3), np.float32)
    piece.corner_normals.foreach_get("vector", normals.ravel())
    normals = normals @ np.array(matrix.to_3x3().inverted_safe())
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
    piece.transform(matrix)
    if not matrix.is_negative:
        return normals
    # A mirrored part would be inside out. Flipping keeps each face's first corner and reverses the rest.
    order = [
        corner
        for face in piece.polygons
        for first, *rest in [face.loop_indices]
        for corner in (first, *rest[::-1])
    ]
    piece.flip_normals()
    return normals[order]
