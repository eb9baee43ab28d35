"""Draws one patch of faces out in an arc towards another, as for a handle.

Blender's own smooth bridge twists where the two face the same way.
"""

from typing import Any

from mathutils import Vector, geometry

from ....agent.errors import ToolError
from .moving import middle
from .operands import only, ops
from .selection import Chosen
from .working import WorkingMesh

# With handles of this share of the way between its ends, a U-shaped Bezier curve is nearly a half circle.
_HANDLE = 2 / 3


def extend(mesh: WorkingMesh, chosen: Chosen, count: int, bulge: float) -> tuple[Chosen, list[Any]]:
    """The two patches, which now face each other across the last of `count` + 1 segments, and the walls."""
    patches = _patches(chosen.items) if chosen.kind == "faces" else []
    if len(patches) != 2 or bulge <= 0:
        raise ToolError(
            f"An arc needs two patches of faces that do not touch, not {len(patches)}, and an amount above 0."
        )
    (start, out), (end, back) = map(_place, patches)
    reach = (end - start).length * _HANDLE * bulge / (2 if out.dot(back) < -0.5 else 1)
    bezier: Any = geometry.interpolate_bezier
    points = bezier(start, start + out * reach, end + back * reach, end, count + 2)
    tip, walls = Chosen("faces", patches[0]), list[Any]()
    for last, here, following in zip(points, points[1:], points[2:], strict=False):
        made = ops.extrude_face_region(mesh.bm, geom=[*tip.items, *tip.to("edges")])["geom"]
        tip = only("faces", made)
        way = (following - last).normalized()
        turn, out = out.rotation_difference(way), way
        for vertex in tip.to("vertices"):
            vertex.co = here + turn @ (vertex.co - last)
        walls += {face for edge in tip.to("edges") for face in edge.link_faces} - set(tip.items)
    mesh.bm.normal_update()
    return Chosen("faces", [*tip.items, *patches[1]]), walls


def _place(patch: list[Any]) -> tuple[Vector, Vector]:
    """Its centre, and the way that it faces."""
    normal = sum((face.normal * face.calc_area() for face in patch), Vector())
    if normal.length < 1e-9:
        raise ToolError("An arc cannot start from a closed surface. Select two small patches.")
    return middle(Chosen("faces", patch).to("vertices")), normal.normalized()


def _patches(faces: list[Any]) -> list[list[Any]]:
    left, patches = set(faces), []
    for first in (face for face in faces if face in left):
        left.remove(first)
        patches.append(patch := [first])
        for face in patch:
            touching = {other for vertex in face.verts for other in vertex.link_faces} & left
            left -= touching
            patch += touching
    return patches
