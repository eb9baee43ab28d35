"""Splits a mesh into several objects, each with the original's modifiers, weights and shape keys."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.edit import Edit
from ...objects import collections
from . import arrays, working
from .operands import ops
from .topology import Topology

_PIECE = "coreai_piece"


def loose_parts(mesh: Any, topology: Topology | None = None) -> Any:
    """A number for each face, which is the same for faces that hang together."""
    welds = (topology or Topology(mesh)).welds
    corners = welds[arrays.scalars(mesh.loops, "vertex_index")]
    firsts = corners[arrays.scalars(mesh.polygons, "loop_start")]
    return arrays.components(len(welds), corners, firsts[arrays.face_of_corners(mesh)])[firsts]


def separate(edit: Edit, obj: Any, pieces: Any, names: list[str], exact: bool) -> list[Object]:
    """`pieces` numbers the faces from 0. Piece 0 stays in `obj`, and each other gets one of `names`."""
    homes = [held for held, _ in edit.relations.collections(obj) if held in edit.cached(collections.editable)]
    edit.budget.require_objects(len(names))
    made = []
    with working.opened(edit, obj, true_size=False) as mesh:
        mesh.keep_normals()
        layer = mesh.bm.faces.layers.int.new(_PIECE)
        for face, piece in zip(mesh.bm.faces, pieces.tolist(), strict=True):
            face[layer] = piece
        parts = _halves(mesh.bm.copy(), 0, len(names) + 1)
        mesh.bm.free()
        mesh.bm = next(parts)
        template = mesh.write(edit, [obj])
        for name, part in zip(names, parts, strict=True):
            copy: Any = edit.copy_object(obj, name, next(iter(homes), None), exact)
            copy.data = template = template.copy()
            template.name = copy.name
            working.store(part, template)
            part.free()
            for home in homes[1:]:
                edit.link(copy, home)
            if copy.parent:
                edit.relations.parented(copy, copy.parent)
            made.append(copy)
    return made


def by_size(labels: Any) -> tuple[Any, Any]:
    """`labels` renumbered from 0, the commonest first, and the label that each number stands for."""
    found, which, counts = np.unique(labels, return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return np.argsort(order)[which], found[order]


def _halves(bm: Any, start: int, end: int) -> Iterator[Any]:
    """A BMesh for each piece. To copy the whole mesh for each would be quadratic."""
    if end - start == 1:
        bm.faces.layers.int.remove(bm.faces.layers.int[_PIECE])
        yield bm
        return
    middle, upper = (start + end) // 2, bm.copy()
    for half, keeps_lower in ((bm, True), (upper, False)):
        layer = half.faces.layers.int[_PIECE]
        ops.delete(half, geom=[f for f in half.faces if (f[layer] < middle) != keeps_lower], context="FACES")
    # Loose edges and points stay with the original.
    ops.delete(upper, geom=[vertex for vertex in upper.verts if not vertex.link_faces], context="VERTS")
    yield from _halves(bm, start, middle)
    yield from _halves(upper, middle, end)
