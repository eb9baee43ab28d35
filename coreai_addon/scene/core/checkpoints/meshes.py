"""A mesh's geometry. It is kept as a BMesh, which holds every layer and is no part of the file."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

import bmesh
import numpy as np

from .lists import object_of
from .state import Content

GEOMETRY = "geometry"
# Blender drops these when they are all zero.
_OPTIONAL = ("sharp_face", "sharp_edge", "material_index", "uv_seam", ".uv_seam")
_STRUCTURE = (".edge_verts", ".corner_vert")
# Reading the weights of so few vertices is quicker than finding out whether there are any.
_FEW = 256
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_}


@dataclass(frozen=True)
class MeshState(Content):
    digest: bytes
    # Only a state that may be gone back to has one.
    copy: Any = field(default=None, compare=False)


class Geometry:
    def read(self, mesh: Any) -> MeshState:
        digest = hashlib.blake2b(digest_size=16)
        mesh.polygons.foreach_get("loop_start", starts := np.empty(len(mesh.polygons), np.int32))
        digest.update(starts.data)
        for attribute in sorted(mesh.attributes, key=lambda attribute: str(attribute.name)):
            # The other internal ones hold what is selected and hidden.
            if attribute.name in _STRUCTURE + _OPTIONAL or not attribute.name.startswith("."):
                numbers = _numbers(attribute.data)
                if attribute.name not in _OPTIONAL or numbers.any():
                    digest.update(attribute.name.encode() + numbers.tobytes())
        if mesh.has_custom_normals and "custom_normal" not in mesh.attributes:
            digest.update(_numbers(mesh.corner_normals).round(3).tobytes())
        if len(vertices := mesh.vertices) <= _FEW or _has_vertex_groups(mesh):
            digest.update(repr([sorted((g.group, g.weight) for g in v.groups) for v in vertices]).encode())
        return MeshState(digest.digest())

    def write(self, mesh: Any, wanted: MeshState, now: MeshState) -> None:
        wanted.copy.to_mesh(mesh)
        mesh.update()


def _has_vertex_groups(mesh: Any) -> bool:
    with object_of(mesh) as obj:
        return bool(obj.vertex_groups)


def with_copy(state: MeshState, mesh: Any) -> MeshState:
    copy = bmesh.new()
    copy.from_mesh(mesh, face_normals=False, vertex_normals=False)
    return replace(state, copy=copy)


def _numbers(items: Any) -> Any:
    found = [prop for prop in items[0].bl_rna.properties if prop.type in _NUMBERS] if items else []
    if not found:
        return np.empty(0)
    size = max(found[0].array_length, 1)
    numbers: Any = np.empty(len(items) * size, _NUMBERS[found[0].type])
    items.foreach_get(found[0].identifier, numbers)
    return numbers
