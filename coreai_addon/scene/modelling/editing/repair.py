"""Mends what `topology` finds."""

from collections.abc import Collection, Sequence
from typing import Any, Literal

import numpy as np
from bpy.types import Object

from ...core.edit import Edit
from ...objects import transforms
from . import arrays, working
from .operands import ops
from .separating import loose_parts
from .topology import Topology

Fix = Literal["doubles", "degenerate", "loose", "normals", "holes", "fragments"]
# A part with less than this share of the largest one's area is a fragment.
_FRAGMENT = 0.01


def repair(edit: Edit, sharers: Sequence[Object], fixes: Collection[Fix], metres: float) -> dict[str, int]:
    """How many of each fault were mended in the mesh of `sharers`. With none, it is not touched."""
    obj = sharers[0]
    found = Topology(obj.data, bool(obj.vertex_groups))
    size = max(map(abs, transforms.world_matrix(edit, obj).to_scale().to_tuple())) or 1
    with working.opened(edit, obj, true_size=False) as mesh:
        mesh.keep_normals()
        bm = mesh.bm
        for sequence in (bm.verts, bm.edges, bm.faces):
            sequence.ensure_lookup_table()
        if "doubles" in fixes:
            border = _picked(bm.verts, found.border_vertices)
            close = ops.find_doubles(bm, verts=border, dist=metres * edit.space.metre / size)["targetmap"]
            found.close = np.array([(a.index, b.index) for a, b in close.items()], int)
        done = _mend(bm, obj.data, found, fixes)
        if done := {fault: count for fault, count in done.items() if count}:
            mesh.write(edit, sharers)
        return done


def _mend(bm: Any, mesh: Any, found: Topology, fixes: Collection[Fix]) -> dict[str, int]:
    """All are looked up first, since each removal renumbers the rest."""
    doubles, loose = "doubles" in fixes, "loose" in fixes
    flipped = _picked(bm.faces, found.flipped_faces) if "normals" in fixes else []
    repeated = _picked(bm.faces, found.doubled_faces) if doubles else []
    flat = _picked(bm.faces, found.degenerate_faces) if "degenerate" in fixes else []
    edges = _picked(bm.edges, found.loose_edges) if loose else []
    points = _picked(bm.verts, found.loose_vertices) if loose else []
    doubled = found.doubled_vertices if doubles else np.empty(0, int)
    welds = list(zip(_picked(bm.verts, doubled), _picked(bm.verts, found.welds[doubled]), strict=True))
    crumbs, parts = fragments(mesh, found) if "fragments" in fixes else (np.empty(0, int),) * 2
    debris = _picked(bm.faces, crumbs)
    if flipped:
        ops.reverse_faces(bm, faces=flipped, flip_multires=True)
    for items, context in ((list({*repeated, *debris}), "FACES"), (edges, "EDGES"), (points, "VERTS")):
        if items:
            ops.delete(bm, geom=items, context=context)
    _weld(bm, welds)
    if flat:
        _remove_degenerate(bm)
    return {
        "doubledVertices": len(welds),
        "doubledFaces": len(repeated),
        "degenerateFaces": len(flat),
        "looseEdges": len(edges),
        "looseVertices": len(points),
        "flippedFaces": len(flipped),
        "fragments": len(np.unique(parts)),
        "holes": _fill_holes(bm) if "holes" in fixes else 0,
    }


def fragments(mesh: Any, found: Topology) -> tuple[Any, Any]:
    """The faces of the small parts, and the part that each is of."""
    parts = loose_parts(mesh, found)
    areas = np.bincount(parts, arrays.scalars(mesh.polygons, "area", np.float32), 1)
    faces = np.flatnonzero(areas[parts] < _FRAGMENT * areas.max())
    return faces, parts[faces]


def _picked(sequence: Any, numbers: Any) -> list[Any]:
    return [sequence[number] for number in numbers.tolist()]


def _weld(bm: Any, welds: list[tuple[Any, Any]]) -> None:
    # Where the vertex to weld to went with a doubled face, one of its doubles takes its place.
    heirs: dict[int, Any] = {}
    targets = {}
    for vertex, target in welds:
        if vertex.is_valid:
            heir = target if target.is_valid else heirs.setdefault(id(target), vertex)
            if heir is not vertex:
                targets[vertex] = heir
    if targets:
        ops.weld_verts(bm, targetmap=targets)


def _remove_degenerate(bm: Any) -> None:
    edges = {edge for face in bm.faces if not face.calc_area() for edge in face.edges}
    ops.dissolve_degenerate(bm, edges=list(edges), dist=1e-7)
    ops.delete(bm, geom=[face for face in bm.faces if not face.calc_area()], context="FACES")
    ops.delete(bm, geom=[edge for edge in edges if edge.is_valid and edge.is_wire], context="EDGES")


def _fill_holes(bm: Any) -> int:
    return len(ops.holes_fill(bm, edges=[edge for edge in bm.edges if edge.is_boundary], sides=0)["faces"])
