"""A BMesh of an object, at its true size, that can be written back without harm to what hangs on it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bmesh
import numpy as np
from bpy.types import Material, Object
from mathutils import Matrix, Vector

from ....agent.errors import ToolError
from ....tools.names import quote
from ...core.edit import Edit
from ...core.view import SceneView
from ...objects import transforms
from . import access, arrays

# Blender stores a custom normal relative to the faces around it, so an edit nearby would turn it.
CORNER_NORMAL, _FACE_NORMAL = "coreai_corner_normal", "coreai_face_normal"
_SAME_DIRECTION = 0.9995


class WorkingMesh:
    """`bm` has the object's scale applied, so lengths in it are true. Nothing changes until `write`."""

    def __init__(self, view: SceneView, obj: Object, true_size: bool, key: int, vertex_normals: bool) -> None:
        """With a `key` above 0 it is the shape key of that number, and only positions are written back."""
        self.view, self.obj, self.key = view, obj, key
        mesh: Any = obj.data
        world = transforms.world_matrix(view, obj)
        if true_size and not world.determinant():
            raise ToolError(f"{quote(obj.name)} has a scale of zero. Give it a size first.")
        sizes = [round(world.col[axis].xyz.length, 6) if true_size else 1 for axis in range(3)]
        self.data, self.sizes = mesh, sizes
        # Hiding holds only in Edit Mode. A caller that has left that mode for the moment sets this.
        self.spares_hidden: bool = mesh.is_editmode
        self._stretch = Matrix.Diagonal((*sizes, 1)) if sizes != [1, 1, 1] else None
        self.to_world = world @ self._stretch.inverted_safe() if self._stretch else world
        self.from_world = self.to_world.inverted_safe()
        self.bm: Any = bmesh.from_edit_mesh(mesh).copy() if mesh.is_editmode else bmesh.new()
        if not mesh.is_editmode:
            self.bm.from_mesh(
                mesh, vertex_normals=vertex_normals, use_shape_key=bool(key), shape_key_index=key
            )
        if self._stretch:
            self.bm.transform(self._stretch)
            self.bm.normal_update()
        self.materials: list[Material | None] = [slot.material for slot in obj.material_slots]
        self.groups: list[str] = [group.name for group in obj.vertex_groups]

    def direction(self, world: Vector) -> Vector:
        """An offset in the world, as one in `bm`."""
        return self.from_world.to_3x3() @ world

    def plane_normal(self, world: Vector) -> Vector:
        return (self.to_world.to_3x3().transposed() @ world).normalized()

    def slot_of(self, material: Material) -> int:
        if material not in self.materials:
            # The other faces of a mesh without slots stay as they look.
            self.materials = [*(self.materials or [None]), material]
        return self.materials.index(material)

    def keep_normals(self) -> None:
        """Call this before the first change."""
        mesh: Any = self.obj.data
        if not mesh.has_custom_normals:
            return
        of_corner = self.bm.loops.layers.float_vector.new(CORNER_NORMAL)
        of_face = self.bm.faces.layers.float_vector.new(_FACE_NORMAL)
        normals = iter(arrays.vectors(mesh.corner_normals, "vector").tolist())
        for face, normal in zip(
            self.bm.faces, arrays.vectors(mesh.polygon_normals, "vector").tolist(), strict=True
        ):
            face[of_face] = normal
            for corner in face.loops:
                corner[of_corner] = next(normals)

    def write(self, edit: Edit, sharers: Sequence[Object]) -> Any:
        """Make `bm` the mesh of `sharers`, and give that."""
        mesh = access.own_mesh(edit, sharers)
        before = len(mesh.vertices)
        if (growth := len(self.bm.faces) - len(mesh.polygons)) > 0:
            edit.budget.spend_faces(growth, self.obj.name, "Use fewer cuts or segments.")
        for material in self.materials[len(mesh.materials) :]:
            mesh.materials.append(material)
        for name in self.groups[len(self.obj.vertex_groups) :]:
            self.obj.vertex_groups.new(name=name)
        if self._stretch:
            self.bm.transform(self._stretch.inverted_safe())
        if self.key:
            arrays.write(mesh.shape_keys.key_blocks[self.key].data, "co", [each.co for each in self.bm.verts])
            mesh.update()
        else:
            store(self.bm, mesh)
        if len(mesh.vertices) != before:
            access.note_renumbering(edit, self.obj)
        return mesh


@contextmanager
def opened(
    view: SceneView, obj: Object, true_size: bool = True, key: int = 0, vertex_normals: bool = True
) -> Iterator[WorkingMesh]:
    working = WorkingMesh(view, obj, true_size, key, vertex_normals)
    try:
        yield working
    finally:
        working.bm.free()


def store(bm: Any, mesh: Any) -> None:
    if mesh.shape_keys:
        _move_shape_keys_along(bm, mesh.shape_keys.reference_key.name)
    bm.to_mesh(mesh)
    restore_normals(mesh)
    mesh.update()


def _move_shape_keys_along(bm: Any, basis_name: str) -> None:
    """Blender does so itself only while no vertex is new."""
    layers = bm.verts.layers.shape
    basis, keys = layers[basis_name], layers.values()
    for vertex in bm.verts:
        if (moved := vertex.co - vertex[basis]).length_squared > 1e-12:
            for key in keys:
                vertex[key] += moved


def restore_normals(mesh: Any) -> None:
    """Faces that still face the same way keep their normals. The others are flat or smooth as they were."""
    if CORNER_NORMAL not in mesh.attributes:
        return
    normals = arrays.normalised(arrays.vectors(mesh.attributes[CORNER_NORMAL].data, "vector"))
    mesh.attributes.remove(mesh.attributes[CORNER_NORMAL])
    if _FACE_NORMAL in mesh.attributes:
        faces = arrays.face_of_corners(mesh)
        old = arrays.vectors(mesh.attributes[_FACE_NORMAL].data, "vector")[faces]
        mesh.attributes.remove(mesh.attributes[_FACE_NORMAL])
        new = arrays.vectors(mesh.polygon_normals, "vector")[faces]
        turned = (old * new).sum(axis=1) < _SAME_DIRECTION
        was_flat = np.abs((old * normals).sum(axis=1)) > _SAME_DIRECTION
        # Blender works out a normal that is given as zero.
        normals[turned] = (new * was_flat[:, None])[turned]
    if len(normals):
        mesh.normals_split_custom_set(normals.tolist())
