"""Geometry from numbers, with UVs and with normals that point outwards."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bmesh
from bmesh.types import BMesh
from mathutils import Vector

Ring = Sequence[Vector]
_STEPS_PER_SPAN = 8


def polygons(mesh: BMesh, vertices: Sequence[Vector], faces: Sequence[Sequence[int]]) -> None:
    made = [mesh.verts.new(vertex) for vertex in vertices]
    for corners in {frozenset(face): face for face in faces}.values():
        mesh.faces.new([made[corner] for corner in corners])
    # An open surface has no outside, so it keeps the side that it was given, if that is one side.
    shared = [edge for edge in mesh.edges if edge.is_manifold]
    if len(shared) == len(mesh.edges) or not all(edge.is_contiguous for edge in shared):
        _face_outwards(mesh)
    project_uvs(mesh, list(mesh.faces))


def prism(mesh: BMesh, outline: Ring, height: float) -> None:
    count = len(outline)
    vertices = [Vector((point.x, point.y, z)) for z in (0, height) for point in outline]
    sides = [(a, b, b + count, a + count) for a, b in pairwise([*range(count), 0])]
    polygons(mesh, vertices, [range(count), range(count, 2 * count), *sides])


def lathe(mesh: BMesh, profile: Ring, segments: int) -> None:
    """Turn points of (radius, height) about Z."""
    rings = [
        [Vector((p.x * x, p.x * y, p.y)) for x, y in _circle(segments)] if p.x else [Vector((0, 0, p.y))]
        for p in profile
    ]
    _skin(mesh, rings)
    _face_outwards(mesh)


def tube(mesh: BMesh, path: Ring, radii: Sequence[float], segments: int) -> None:
    """A path that ends where it began gives a ring, and any other is capped."""
    closed = len(path) > 3 and path[0] == path[-1]
    spans = [(b - a).normalized() for a, b in pairwise(path)]
    before, after = [spans[-1 if closed else 0], *spans], [*spans, spans[0 if closed else -1]]
    across = [before[0].orthogonal().normalized()]
    for inward, outward in zip(before, after, strict=True):
        across.append(inward.rotation_difference(outward) @ across[-1])
    # Carried round a loop in space, a direction comes back turned. Spread that along the way.
    last = across[-2]
    twist = math.atan2(last.cross(across[0]).dot(before[0]), last.dot(across[0])) if closed else 0
    rings = []
    for index, (point, inward, outward) in enumerate(zip(path, before, after, strict=True)):
        first, second = across[index], inward.cross(across[index])
        spokes = [first * x + second * y for x, y in _circle(segments, twist * index / len(spans))]
        # Slide each spoke onto the plane that halves the bend, so that the tube keeps its width.
        mitre = (inward + outward).normalized()
        lean = max(inward.dot(mitre), 0.3)
        rings.append([point + (spoke - inward * spoke.dot(mitre) / lean) * radii[index] for spoke in spokes])
    _skin(mesh, [*rings[:-1], rings[0]] if closed else rings)
    if not closed:
        project_uvs(mesh, bmesh.ops.holes_fill(mesh, edges=list(mesh.edges), sides=0)["faces"])
    _face_outwards(mesh)


def curve_through(points: Ring) -> list[Vector]:
    """A smooth line through `points`. One that is given twice in a row is a corner."""
    closed = len(points) > 3 and points[0] == points[-1]
    padded = [points[-2 if closed else 0], *points, points[1 if closed else -1]]
    line = [points[0]]
    for before, start, end, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        if start == end:
            continue
        steps = 1 if before == start and end == after else _STEPS_PER_SPAN
        # Handles that go by this span's own length do not overshoot beside a longer one.
        reach = (end - start).length / 3
        first, second = (
            start + _heading(before, start, end) * reach,
            end - _heading(start, end, after) * reach,
        )
        for t in (step / steps for step in range(1, steps)):
            s = 1 - t
            line.append(start * s**3 + first * (3 * s * s * t) + second * (3 * s * t * t) + end * t**3)
        line.append(end)
    return line


def project_uvs(mesh: BMesh, faces: Sequence[Any]) -> None:
    """Flat and true to size, from the side that each face looks to."""
    layer = mesh.loops.layers.uv.verify()
    for face in faces:
        face.normal_update()
        facing = max(range(3), key=lambda axis: abs(face.normal[axis]))
        u, v = ((1, 2), (0, 2), (0, 1))[facing]
        for loop in face.loops:
            loop[layer].uv = (loop.vert.co[u], loop.vert.co[v])


def _heading(before: Vector, point: Vector, after: Vector) -> Vector:
    return ((point - before).normalized() + (after - point).normalized()).normalized()


def _circle(segments: int, start: float = 0) -> list[tuple[float, float]]:
    angles = (start + math.tau * step / segments for step in range(segments))
    return [(math.cos(angle), math.sin(angle)) for angle in angles]


def _skin(mesh: BMesh, rings: Sequence[Ring]) -> None:
    """Faces between each ring and the next. A ring of one point is a pole, and the last may be the first."""
    layer = mesh.loops.layers.uv.verify()
    closed = rings[0] == rings[-1]
    made = [[mesh.verts.new(point) for point in ring] for ring in rings[: len(rings) - closed]]
    made += made[:closed]
    along = [0.0]
    for a, b in pairwise(rings):
        along.append(along[-1] + (b[0] - a[0]).length)
    segments = max(map(len, rings))
    for row in range(len(rings) - 1):
        for step in range(segments):
            grid = ((step, row), (step + 1, row), (step + 1, row + 1), (step, row + 1))
            corners = {made[v][u % len(made[v])]: (u / segments, along[v] / along[-1]) for u, v in grid}
            if len(corners) > 2:
                for loop in mesh.faces.new(list(corners)).loops:
                    loop[layer].uv = corners[loop.vert]


def _face_outwards(mesh: BMesh) -> None:
    bmesh.ops.recalc_face_normals(mesh, faces=list(mesh.faces))
