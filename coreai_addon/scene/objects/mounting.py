"""Where a child helper sits on its owner."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from bpy.types import ID, Object
from mathutils import Matrix, Vector

from ..core.edit import Edit
from ..core.view import SceneView
from . import bounds, helper_objects

UPRIGHT = (math.pi / 2, 0, 0)
_SOLID = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def mount(edit: Edit, obj: Object, role: str, source: ID | None) -> Any:
    """A child helper that the owner's present scale does not stretch."""
    helper = helper_objects.add_child(edit, obj, role, source)
    helper.matrix_parent_inverse = Matrix.Diagonal([1 / (side or 1) for side in stretch(obj)]).to_4x4()
    return helper


def mount_aimed(edit: Edit, obj: Object, role: str, data: ID) -> Any:
    """A light or a camera. Unity's look along their forward axis, and Blender's look down."""
    helper = mount(edit, obj, role, data)
    if edit.space.unity:
        helper.rotation_euler = UPRIGHT
    return helper


def stretch(obj: Object) -> tuple[float, ...]:
    return rest_matrix(obj).to_scale().to_tuple()


def rest_matrix(obj: Object, known: dict[Object, Matrix] | None = None) -> Matrix:
    """The world matrix that the object's own numbers give: where a simulation starts it.

    It is added to `known`, which spares the walk up from its children.
    """
    known = {} if known is None else known
    matrix, link = Matrix.Identity(4), obj
    while link not in known and link.parent and link.parent_type not in ("BONE", "VERTEX", "VERTEX_3"):
        matrix, link = link.matrix_parent_inverse @ link.matrix_basis @ matrix, link.parent
    known[obj] = known.get(link, link.matrix_world if link.parent else link.matrix_basis) @ matrix
    return known[obj]


def solids(view: SceneView, obj: Object) -> Iterator[tuple[Object, Matrix]]:
    """`obj` if it has a surface, or else its parts that have, each with its matrix within `obj`."""
    if obj.type in _SOLID:
        yield obj, Matrix.Identity(4)
        return
    known: dict[Object, Matrix] = {}
    inward = rest_matrix(obj, known).inverted_safe()
    for part in view.relations.family(obj):
        if part.type in _SOLID and not helper_objects.is_helper(part):
            yield part, inward @ rest_matrix(part, known)
    if shown := obj.instance_collection if obj.instance_type == "COLLECTION" else None:
        offset = Matrix.Translation(-shown.instance_offset)
        yield from ((part, offset @ rest_matrix(part)) for part in shown.all_objects if part.type in _SOLID)


def own_box(view: SceneView, obj: Object) -> bounds.Box | None:
    """Around what `obj` shows, along its own axes and before its scale."""
    corners = (matrix @ Vector(corner) for part, matrix in solids(view, obj) for corner in _corners(part))
    return bounds.Box.around(corners)


def _corners(obj: Any) -> Any:
    """`bound_box` is as of the last scene update, so a plain mesh is read itself."""
    mesh = obj.data
    if obj.type != "MESH" or obj.modifiers or mesh.shape_keys or obj.mode == "EDIT" or not mesh.vertices:
        return obj.bound_box
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    return product(*zip(points.min(axis=0).tolist(), points.max(axis=0).tolist(), strict=True))


def surface(view: SceneView, obj: Object, with_faces: bool = False) -> tuple[list[Vector], list[list[int]]]:
    """The vertices and faces of what `obj` shows, in its own space."""
    points: list[Vector] = []
    faces: list[list[int]] = []
    for part, matrix in solids(view, obj):
        if mesh := part.to_mesh():
            if with_faces:
                faces += [[len(points) + corner for corner in face.vertices] for face in mesh.polygons]
            points += [matrix @ vertex.co for vertex in mesh.vertices]
        part.to_mesh_clear()
    return points, faces
