"""How deeply a mesh overlaps itself. Blender's exact boolean takes the cube of that, or more, in time."""

import math
from typing import Any

import numpy as np
from mathutils import Vector

from . import true_scale

# Looked at in each of the fullest planes.
_PLANES = 6
_SAMPLES = 24


def layers(obj: Any, until: Any = None) -> int:
    """The most faces that lie flat on one another, before the modifier `until`. Nothing is evaluated."""
    mesh = obj.data
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    if not len(points):
        return 1
    size, count, stretch = np.ptp(points, axis=0), _own_layers(mesh, points), np.ones(3)
    for modifier in obj.modifiers:
        if modifier == until:
            break
        if role := true_scale.role(modifier):
            stretch = np.abs(obj.matrix_basis.to_scale()[:]) if role == true_scale.APPLY else np.ones(3)
        elif (
            modifier.type == "ARRAY" and modifier.fit_type == "FIXED_COUNT" and not modifier.use_object_offset
        ):
            count *= _array_layers(modifier, Vector((size * stretch).tolist()))
    return count


def _array_layers(array: Any, size: Vector) -> int:
    step = array.constant_offset_displace * array.use_constant_offset
    step += array.relative_offset_displace * size * array.use_relative_offset
    reach = [size[axis] / abs(step[axis]) for axis in range(3) if step[axis]]
    return max(1, math.ceil(min([array.count, *reach]) - 1e-3))


def _own_layers(mesh: Any, points: Any) -> int:
    corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners.ravel())
    triangles = points[corners].astype(float)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    triangles, normals = triangles[areas > 0], normals[areas > 0] / areas[areas > 0, None]
    if not len(triangles):
        return 1
    heights = (normals * triangles[:, 0]).sum(axis=1) / np.ptp(points, axis=0).max()
    planes = np.round(np.column_stack([normals, heights]), 5) + 0.0
    _, members, sizes = np.unique(planes, axis=0, return_inverse=True, return_counts=True)
    fullest = (members.ravel() == plane for plane in np.argsort(-sizes)[:_PLANES] if sizes[plane] > 2)
    return max((_depth(triangles[among], normals[among][0]) for among in fullest), default=1)


def _depth(triangles: Any, normal: Any) -> int:
    """The most of these triangles, all in one plane, that cover the middle of one of them."""
    samples = triangles[:: math.ceil(len(triangles) / _SAMPLES)].mean(axis=1)
    inward = np.cross(normal, np.roll(triangles, -1, axis=1) - triangles)
    return int(max((((point - triangles) * inward).sum(axis=2) > 0).all(axis=1).sum() for point in samples))
