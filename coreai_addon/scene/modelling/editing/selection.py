"""Choosing faces, edges or vertices by description. Positions and directions are the world's."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bmesh.types import BMEdgeSeq, BMFaceSeq
from mathutils import Vector

from ....agent.errors import ToolError
from ....tools.names import choose, quote
from ...core.space import Point
from . import arrays
from .description import Kind
from .description import Selection as Selection
from .working import WorkingMesh

_SIDES = {
    **dict.fromkeys(("up", "top"), (0, 0, 1)),
    **dict.fromkeys(("down", "bottom"), (0, 0, -1)),
    "left": (-1, 0, 0),
    "right": (1, 0, 0),
    "front": (0, -1, 0),
    "back": (0, 1, 0),
}
# Metres by which two positions may differ and still count as level.
_LEVEL = 1e-4


@dataclass(frozen=True)
class Chosen:
    kind: Kind
    items: list[Any]

    def to(self, kind: Kind) -> list[Any]:
        """As Blender converts a selection: down to all their parts, up to what they wholly cover."""
        if kind == self.kind:
            return self.items
        if kind == "vertices":
            return self._vertices
        if self.kind == "faces":
            return list(dict.fromkeys(edge for face in self.items for edge in face.edges))
        own = set(self.items)
        links, parts = f"link_{kind}", "verts" if self.kind == "vertices" else "edges"
        around = dict.fromkeys(other for item in self.items for other in getattr(item, links))
        return [other for other in around if own.issuperset(getattr(other, parts))]

    @cached_property
    def _vertices(self) -> list[Any]:
        return list({vertex: None for item in self.items for vertex in item.verts})

    def __str__(self) -> str:
        one = {"faces": "face", "edges": "edge", "vertices": "vertex"}[self.kind]
        return f"1 {one}" if len(self.items) == 1 else f"{len(self.items):,} {self.kind}"


def elements(mesh: WorkingMesh, kind: Kind) -> Any:
    return getattr(mesh.bm, "verts" if kind == "vertices" else kind)


def centre(item: Any) -> Vector:
    if hasattr(item, "co"):
        return item.co  # type: ignore[no-any-return]
    ends = item.verts
    return item.calc_center_median() if len(ends) > 2 else (ends[0].co + ends[1].co) / 2  # type: ignore[no-any-return]


def axis_vector(mesh: WorkingMesh, axis: str) -> Vector:
    return Vector(mesh.view.space.swap(*(float(axis == each) for each in "xyz")))


def select(mesh: WorkingMesh, wanted: Selection, previous: Chosen | None = None) -> Chosen:
    """What meets all the conditions. If nothing does, the error names the one that left nothing."""
    if wanted.previous and previous is None:
        raise ToolError("previous needs a step before it.")
    if wanted.kind != "edges" and (wanted.along or wanted.boundary or wanted.angle is not None):
        raise ToolError(f"along, angle and boundary choose edges, not {wanted.kind}. Leave type out.")
    start = _users_selection(mesh) if wanted.selected else previous if wanted.previous else None
    kind = wanted.kind or (start.kind if start else "faces")
    items = start.to(kind) if start else _everything(mesh, kind, is_unedited=previous is None)
    if not items:
        raise ToolError(f"{'The selection' if start else quote(mesh.obj.name)} has no {kind}.")
    for name, keep in _conditions(mesh, wanted, kind):
        kept = keep(items)
        if not kept and not wanted.invert:
            raise ToolError(
                f"Nothing is selected: {name} fits none of the {Chosen(kind, items)} that were left. "
                f"{_what_is_there(mesh, name, items)}"
            )
        if not (items := kept):
            break
    items = _linked(mesh, Chosen(kind, items)) if wanted.linked else items[:]
    if wanted.invert:
        taken = set(items)
        if not (items := [item for item in elements(mesh, kind) if item not in taken]):
            raise ToolError(f"Nothing is selected: all the {kind} fit, so invert leaves none.")
    return Chosen(kind, _without_hidden(mesh, Chosen(kind, items)))


def _without_hidden(mesh: WorkingMesh, chosen: Chosen) -> list[Any]:
    """The user hides things to keep them out of an edit."""
    if not (mesh.spares_hidden and (hidden := [item for item in chosen.items if item.hide])):
        return chosen.items
    if len(hidden) == len(chosen.items):
        raise ToolError(f"The user has hidden all that fits ({chosen}). Ask them to reveal it.")
    mesh.view.note(f"Left out, as the user has hidden that: {Chosen(chosen.kind, hidden)}.")
    return [item for item in chosen.items if not item.hide]


def _everything(mesh: WorkingMesh, kind: Kind, is_unedited: bool) -> Any:
    """Those that are as the mesh has them stay the BMesh's own sequence, and are then measured in bulk."""
    everything, data = elements(mesh, kind), mesh.data
    if is_unedited and not (data.is_editmode or mesh.key):
        everything.ensure_lookup_table()
        return everything
    return everything[:]


def _centres(mesh: WorkingMesh, items: Any) -> Any:
    """In the world."""
    if isinstance(items, list):
        points = np.array([centre(item).to_tuple() for item in items])
    elif isinstance(items, BMFaceSeq):
        points = arrays.vectors(mesh.data.polygons, "center") * mesh.sizes
    else:
        points = arrays.vectors(mesh.data.vertices, "co") * mesh.sizes
        if isinstance(items, BMEdgeSeq):
            ends = arrays.builtin(mesh.data, ".edge_verts", 2)
            points = (points[ends[::2]] + points[ends[1::2]]) / 2
    world = np.array(mesh.to_world)
    return points @ world[:3, :3].T + world[:3, 3]


def _normals(mesh: WorkingMesh, items: Any) -> Any:
    if not isinstance(items, BMFaceSeq):
        return np.array([item.normal.to_tuple() for item in items]).reshape(-1, 3)
    normals = arrays.vectors(mesh.data.polygon_normals, "vector")
    return normals if mesh.sizes == [1, 1, 1] else arrays.normalised(normals / mesh.sizes)


def _where(items: Any, fits: Any) -> list[Any]:
    return [items[number] for number in np.flatnonzero(fits).tolist()]


def _linked(mesh: WorkingMesh, chosen: Chosen) -> list[Any]:
    found = list(chosen.to("vertices"))
    seen = set(found)
    for vertex in found:
        edges = (edge for edge in vertex.link_edges if not (mesh.spares_hidden and edge.hide))
        fresh = [other for edge in edges if (other := edge.other_vert(vertex)) not in seen]
        seen.update(fresh)
        found += fresh
    return Chosen("vertices", found).to(chosen.kind)


def show(mesh: WorkingMesh, chosen: Chosen) -> None:
    """Make `chosen` what the user sees selected."""
    for sequence in (mesh.bm.faces, mesh.bm.edges, mesh.bm.verts):
        for item in sequence:
            item.select = False
    mesh.bm.select_history.clear()
    for item in chosen.items:
        item.select_set(True)


def _users_selection(mesh: WorkingMesh) -> Chosen:
    tools: Any = mesh.view.scene.tool_settings
    by_edges = tuple(tools.mesh_select_mode) == (False, True, False)
    kinds: tuple[Kind, ...] = ("edges", "vertices") if by_edges else ("faces", "edges", "vertices")
    count = sum(vertex.select for vertex in mesh.bm.verts)
    for kind in kinds:
        chosen = Chosen(kind, [item for item in elements(mesh, kind) if item.select and not item.hide])
        if chosen.items and (len(chosen.to("vertices")) >= count or kind == "vertices"):
            return chosen
    raise ToolError(
        f"The user has nothing selected in {quote(mesh.obj.name)}. Ask them to, or describe it in select."
    )


def _conditions(
    mesh: WorkingMesh, wanted: Selection, kind: Kind
) -> Iterator[tuple[str, Callable[[list[Any]], list[Any]]]]:
    least = math.cos(math.radians(wanted.within)) - 1e-6
    if wanted.indices is not None:
        yield "indices", lambda items: _numbered(mesh, kind, items, wanted.indices or [])
    if wanted.material:
        yield "material", lambda items: _among(items, _with_material(mesh, wanted.material or "").to(kind))
    if wanted.corners:
        faces = [face for face in mesh.bm.faces if min(len(face.verts), 5) == wanted.corners]
        yield "corners", lambda items: _among(items, Chosen("faces", faces).to(kind))
    if wanted.vertex_group:
        yield "vertexGroup", lambda items: _among(items, _in_group(mesh, wanted.vertex_group or "").to(kind))
    if wanted.facing:
        yield "facing", lambda items: _facing(mesh, kind, items, wanted.facing, least)
    if wanted.along:
        run = mesh.direction(axis_vector(mesh, wanted.along)).normalized()
        yield (
            "along",
            lambda items: [
                edge
                for edge in items
                if abs((edge.verts[0].co - edge.verts[1].co).normalized().dot(run)) >= least
            ],
        )
    if wanted.angle is not None:
        bend = math.radians(wanted.angle) - 1e-4
        yield "angle", lambda items: [edge for edge in items if edge.calc_face_angle(-1) >= bend]
    if wanted.boundary:
        yield "boundary", lambda items: [edge for edge in items if len(edge.link_faces) < 2]
    if wanted.min or wanted.max:
        yield "min or max", lambda items: _in_box(mesh, items, wanted.min or Point(), wanted.max or Point())
    if wanted.side:
        yield "side", lambda items: _outermost(mesh, items, wanted.side)
    if near := wanted.near:
        yield "near", lambda items: [_nearest(mesh, items, near)]


def _side(mesh: WorkingMesh, side: str) -> Vector:
    return Vector(_SIDES[side]) if side in _SIDES else axis_vector(mesh, side[1]) * int(f"{side[0]}1")


def _among(items: list[Any], others: list[Any]) -> list[Any]:
    allowed = set(others)
    return [item for item in items if item in allowed]


def _numbered(mesh: WorkingMesh, kind: Kind, items: list[Any], indices: list[int]) -> list[Any]:
    everything = elements(mesh, kind)[:]
    if wrong := [index for index in indices if not 0 <= index < len(everything)]:
        raise ToolError(f"There is no index {wrong[0]}: the {kind} run from 0 to {len(everything) - 1}.")
    return _among(items, [everything[index] for index in indices])


def _with_material(mesh: WorkingMesh, name: str) -> Chosen:
    names = [material.name if material else "" for material in mesh.materials]
    name = choose(f"material on {quote(mesh.obj.name)} named", name, set(filter(None, names)))
    slots = {slot for slot, each in enumerate(names) if each == name}
    return Chosen("faces", [face for face in mesh.bm.faces if face.material_index in slots])


def _in_group(mesh: WorkingMesh, name: str) -> Chosen:
    index = mesh.groups.index(choose("vertex group", name, mesh.groups))
    layer = mesh.bm.verts.layers.deform.active
    return Chosen("vertices", [each for each in mesh.bm.verts if layer and each[layer].get(index, 0) > 0])


def _facing(mesh: WorkingMesh, kind: Kind, items: Any, sides: Sequence[str], least: float) -> list[Any]:
    if kind == "edges":
        around = list({face for edge in items for face in edge.link_faces})
        faces = set(_facing(mesh, "faces", around, sides, least))
        return [edge for edge in items if not faces.isdisjoint(edge.link_faces)]
    if kind == "vertices":
        mesh.bm.normal_update()
    normals = _normals(mesh, items)
    ways = (np.array(mesh.plane_normal(_side(mesh, side)), normals.dtype) for side in sides)
    return _where(items, np.any([normals @ way >= least for way in ways], axis=0))


def _in_box(mesh: WorkingMesh, items: Any, least: Point, most: Point) -> list[Any]:
    space, points = mesh.view.space, _centres(mesh, items)
    low = np.array(space.point_in(least.parts, (-math.inf,) * 3)) - _LEVEL * space.metre
    high = np.array(space.point_in(most.parts, (math.inf,) * 3)) + _LEVEL * space.metre
    return _where(items, ((low <= points) & (points <= high)).all(axis=1))


def _outermost(mesh: WorkingMesh, items: Any, sides: Sequence[str]) -> list[Any]:
    reaches = _centres(mesh, items) @ np.array([_side(mesh, side) for side in sides]).T
    return _where(items, (reaches >= reaches.max(axis=0) - _LEVEL * mesh.view.space.metre).any(axis=1))


def _nearest(mesh: WorkingMesh, items: Any, point: Point) -> Any:
    """Along an axis that the point leaves out, all are equally near."""
    offsets = _centres(mesh, items) - np.array(mesh.view.space.point_in(point.parts, (math.nan,) * 3))
    return items[int(np.nansum(offsets**2, axis=1).argmin())]


def _what_is_there(mesh: WorkingMesh, condition: str, items: list[Any]) -> str:
    if condition == "angle":
        return (
            f"The sharpest bends {math.degrees(max(edge.calc_face_angle(0) for edge in items)):.0f} degrees."
        )
    if condition in ("facing", "along"):
        return "Directions are the world's. Raise within, which is in degrees, or use side."
    if condition == "boundary":
        return "The surface is closed there."
    if condition != "min or max":
        return "read_mesh shows what there is."
    points = _centres(mesh, items)
    low, high = (mesh.view.space.point_out(end(axis=0).tolist()) for end in (points.min, points.max))
    return f"In the world, their centres run from {low} to {high}. A cut step makes more."
