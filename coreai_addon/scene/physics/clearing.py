"""In the background Blender: lifts a settled cloth off whatever shows through it.

The solver keeps the coarse mesh clear of obstacles. Subdivision then rounds it in through their corners.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mathutils import Vector
from mathutils.kdtree import KDTree

from ..modelling.editing import arrays
from ..spatial.shapes import Array, Shape

_MOST_ROUNDS = 20
# Of the length of an edge.
_STEP = 0.04
_CORNERS = 4


def surface(obj: Any, layer: Any) -> Shape:
    """With its modifiers."""
    layer.update()
    mesh = obj.evaluated_get(layer.depsgraph).data
    triangles = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles)
    return Shape(arrays.vectors(mesh.vertices, "co"), triangles.reshape(-1, 3))


def lift(sheet: Any, layer: Any, obstacles: Sequence[Shape], pinned: set[int]) -> tuple[Array, list[Shape]]:
    """Moves the vertices of `sheet` outwards a step at a time. Gives them, and what it still crosses."""
    mesh = sheet.data
    points = arrays.vectors(mesh.vertices, "co")
    ends = points[arrays.builtin(mesh, ".edge_verts", 2).reshape(-1, 2)]
    step = _STEP * float(np.median(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)))
    corners = KDTree(len(points))
    for number, point in enumerate(points.tolist()):
        corners.insert(point, number)
    corners.balance()
    for _ in range(_MOST_ROUNDS):
        shown, pierced = surface(sheet, layer), list[Shape | None]()
        # With a margin, since an obstacle may be rounder in a render than it is here.
        sides = [shown.inset(step), shown.inset(-step)]
        for obstacle in obstacles:
            crossed = sorted({face for side in sides for face, _ in side.tree.overlap(obstacle.tree)})
            middles = shown.points[shown.triangles[crossed]].mean(axis=1).tolist()
            near = {found[1] for middle in middles for found in corners.find_n(middle, _CORNERS)}
            moved = sorted(near - pinned)
            if moved:
                points[moved] += step * _outwards(obstacle, points[moved])
                pierced += [obstacle] if shown.tree.overlap(obstacle.tree) else [None]
        if not pierced:
            break
        arrays.write(mesh.vertices, "co", points)
        mesh.update()
    return points, [obstacle for obstacle in pierced if obstacle]


def _outwards(obstacle: Shape, points: Array) -> Array:
    """From the nearest spot on its surface. The sign of its volume tells which way its faces look."""
    a, b, c = ((obstacle.points - obstacle.center)[obstacle.triangles[:, corner]] for corner in range(3))
    volume = float((np.cross(a, b) * c).sum()) / 6
    facing = np.sign(volume) if abs(volume) > obstacle.size.prod() / 50 + obstacle.noise**3 else 0
    ways = []
    for point in map(Vector, points.tolist()):
        spot, normal, _, _ = obstacle.tree.find_nearest(point)
        away = (point - spot).normalized()
        ways.append((-away if facing * away.dot(normal) < -0.5 else away)[:])
    return np.array(ways)
