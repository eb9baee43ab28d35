"""Choosing faces, edges or vertices by description. Positions and directions are the world's."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from mathutils import Vector
from pydantic import Field

from ....agent.errors import ToolError
from ....tools.arguments import Arguments, Name
from ....tools.names import choose, quote
from ...core.space import Point
from .working import WorkingMesh

Kind = Literal["faces", "edges", "vertices"]
Axis = Literal["x", "y", "z"]
Side = Literal[
    "up", "down", "top", "bottom", "left", "right", "front", "back", "+x", "-x", "+y", "-y", "+z", "-z"
]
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


class Selection(Arguments):
    type: Kind | None = Field(default=None, description="Faces, unless a condition is one for edges.")
    facing: Side | None = Field(default=None, description="Its normal points that way. Front is -Y.")
    along: Axis | None = Field(default=None, description="Edges that run along this axis.")
    within: float = Field(default=30, ge=0, le=180, description="Degrees that facing and along may be off.")
    side: Side | None = Field(default=None, description="Those that lie furthest that way.")
    min: Point | None = Field(default=None, description="Its centre is at or above these world coordinates.")
    max: Point | None = Field(default=None, description="Its centre is at or below these.")
    near: Point | None = Field(default=None, description="The one nearest to this point.")
    angle: float | None = Field(default=None, ge=0, le=180, description="Edges that bend at least so much.")
    boundary: bool = Field(default=False, description="Edges around holes and open borders.")
    material: Name | None = None
    vertex_group: Name | None = None
    indices: list[int] | None = Field(default=None, description="As read_mesh gives them.")
    selected: bool = Field(default=False, description="What the user has selected.")
    previous: bool = Field(default=False, description="Among what the step before left.")
    invert: bool = False

    @property
    def kind(self) -> Kind | None:
        return self.type or ("edges" if self.along or self.boundary or self.angle is not None else None)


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
    items = start.to(kind) if start else elements(mesh, kind)[:]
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
    if wanted.invert:
        taken = set(items)
        if not (items := [item for item in elements(mesh, kind) if item not in taken]):
            raise ToolError(f"Nothing is selected: all the {kind} fit, so invert leaves none.")
    return Chosen(kind, items)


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
    if wanted.vertex_group:
        yield "vertexGroup", lambda items: _among(items, _in_group(mesh, wanted.vertex_group or "").to(kind))
    if wanted.facing:
        way = mesh.plane_normal(_side(mesh, wanted.facing))
        if kind == "edges":
            yield (
                "facing",
                lambda items: [
                    edge for edge in items if any(face.normal.dot(way) >= least for face in edge.link_faces)
                ],
            )
        else:
            yield "facing", lambda items: [item for item in items if item.normal.dot(way) >= least]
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
        yield "side", lambda items: _outermost(mesh, items, _side(mesh, wanted.side or ""))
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


def _in_box(mesh: WorkingMesh, items: list[Any], least: Point, most: Point) -> list[Any]:
    space = mesh.view.space
    slack = Vector((_LEVEL * space.metre,) * 3)
    x0, y0, z0 = (space.point_in(least.parts, (-math.inf,) * 3) - slack).to_tuple()
    x1, y1, z1 = (space.point_in(most.parts, (math.inf,) * 3) + slack).to_tuple()
    points = ((mesh.to_world @ centre(item)).to_tuple() for item in items)
    return [
        item
        for item, (x, y, z) in zip(items, points, strict=True)
        if x0 <= x <= x1 and y0 <= y <= y1 and z0 <= z <= z1
    ]


def _outermost(mesh: WorkingMesh, items: list[Any], world: Vector) -> list[Any]:
    way = mesh.plane_normal(world)
    reaches = [centre(item).dot(way) for item in items]
    least = max(reaches) - _LEVEL * mesh.view.space.metre
    return [item for item, reach in zip(items, reaches, strict=True) if reach >= least]


def _nearest(mesh: WorkingMesh, items: list[Any], point: Point) -> Any:
    def distance(item: Any) -> float:
        at = mesh.to_world @ centre(item)
        return (mesh.view.space.point_in(point.parts, at) - at).length

    return min(items, key=distance)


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
    axes = list(zip(*((mesh.to_world @ centre(item)).to_tuple() for item in items), strict=True))
    low, high = (mesh.view.space.point_out([end(axis) for axis in axes]) for end in (min, max))
    return f"In the world, their centres run from {low} to {high}. A cut step makes more."
