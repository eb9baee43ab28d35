"""Builds a room's floor, walls, skirting and ceiling, and sets the kit's doors and windows into it."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Material, Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ..core.edit import Edit
from ..core.names_in_use import unused
from ..core.space import Triple
from ..kit import catalog, items
from ..kit.values import Values
from ..objects import room_parts, transforms
from . import outline
from .openings import Wish
from .outline import Point, Wall
from .room import Opening

# In metres.
THICKNESS = 0.15
_SLAB = 0.1
_SKIRTING = 0.014, 0.1
# How far a window's sill runs past its frame, at the sides and in front.
_SILL = 0.02, 0.04
Face = list[Triple]


def build(
    edit: Edit,
    root: Object,
    points: Sequence[Point],
    height: float,
    openings: Sequence[tuple[Wish, Opening]],
    finishes: dict[room_parts.Role, Material],
    collection: Collection | None,
) -> Steps[None]:
    """Under `root`. There is a ceiling if `finishes` has one."""

    def part(role: room_parts.Role, label: str, faces: list[Face]) -> Object:
        name = _part_name(edit, root, label)
        obj: Any = edit.new_object(name, _mesh(name, faces, finishes[role], edit.space.metre), collection)
        obj[room_parts.KEY] = role
        transforms.attach(edit, obj, root)
        return obj  # type: ignore[no-any-return]

    walls, outer = outline.walls_of(points), outline.offset(points, -THICKNESS)
    part("floor", "Floor", _prism(outer, -_SLAB, 0))
    if "ceiling" in finishes:
        # It renders, and the viewport shows only its edges.
        part("ceiling", "Ceiling", _prism(outer, height, height + _SLAB)).display_type = "BOUNDS"
    doors = [opening for wish, opening in openings if wish.kind == "door"]
    part("skirting", "Skirting", _skirting(points, doors))
    for wall, back in zip(walls, outline.walls_of(outer), strict=True):
        yield None
        own = [(wish, opening) for wish, opening in openings if opening.wall == wall]
        holes = [_hole(wish, opening) for wish, opening in own]
        holder = part("wall", f"Wall {wall.side.title()}", _wall(wall, back, height, holes))
        for wish, opening in own:
            transforms.attach(edit, (yield from _fitting(edit, root, wish, opening, collection)), holder)


def _part_name(edit: Edit, root: Object, label: str) -> str:
    return unused(edit, f"{root.name.encode()[:44].decode(errors='ignore')} {label}")


def _hole(wish: Wish, opening: Opening) -> Opening:
    """A little smaller than the frame, so that no light leaks past."""
    if wish.kind == "door":
        return replace(opening, width=opening.width - 0.004, top=opening.top - 0.002)
    width = opening.width - 2 * _SILL[0] - 0.004
    return replace(opening, width=width, bottom=opening.bottom + 0.002, top=opening.top - 0.002)


def _fitting(
    edit: Edit, root: Object, wish: Wish, opening: Opening, into: Collection | None
) -> Steps[Object]:
    if (recipe := catalog.of(edit).find(wish.kind)) is None:
        raise ToolError("Doors and windows come from the kit, which is turned off (allow_primitives).")
    depth, out = THICKNESS + 0.04, -THICKNESS / 2
    if wish.kind == "window":
        depth, out = THICKNESS + _SILL[1] + 0.01, out + _SILL[1] / 2
    values = Values(width=opening.width, depth=depth, height=opening.top - opening.bottom, style=wish.style)
    obj = yield from items.create(edit, recipe, values, _part_name(edit, root, wish.kind.title()), into)
    obj.location = [
        side * edit.space.metre for side in (*opening.wall.point(opening.at, out), opening.bottom)
    ]
    obj.rotation_euler.z = opening.wall.turn
    return obj


def _prism(points: Sequence[Point], bottom: float, top: float) -> list[Face]:
    """Its top is first."""
    sides = [
        [(*a, bottom), (*b, bottom), (*b, top), (*a, top)]
        for a, b in itertools.pairwise([*points, points[0]])
    ]
    return [[(*point, top) for point in points], [(*point, bottom) for point in points[::-1]], *sides]


def _wall(wall: Wall, back: Wall, height: float, holes: list[Opening]) -> list[Face]:
    """A grid of quads on each side, closed at its edges and around holes. The first face looks inwards."""
    edges = sorted({hole.at + side * hole.width / 2 for hole in holes for side in (-1, 1)})
    levels = sorted({0, height, *(z for hole in holes for z in (hole.bottom, hole.top))})
    columns = [0, *edges, wall.length]
    inner = [wall.start, *(wall.point(at) for at in edges), wall.end]
    outer = [back.start, *(wall.point(at, -THICKNESS) for at in edges), back.end]

    def is_solid(column: int, row: int) -> bool:
        if not (0 <= column < len(columns) - 1 and 0 <= row < len(levels) - 1):
            return False
        at, z = sum(columns[column : column + 2]) / 2, sum(levels[row : row + 2]) / 2
        return not any(abs(at - hole.at) < hole.width / 2 and hole.bottom < z < hole.top for hole in holes)

    faces: list[Face] = []
    for column, row in itertools.product(range(len(columns)), range(len(levels))):
        if is_solid(column, row):
            ring = [(column, row), (column, row + 1), (column + 1, row + 1), (column + 1, row)]
            near, far = ([(*line[across], levels[up]) for across, up in ring] for line in (inner, outer))
            faces += [near, far[::-1]]
            for a, (right, up) in enumerate(((-1, 0), (0, 1), (1, 0), (0, -1))):
                if not is_solid(column + right, row + up):
                    faces.append([near[(a + 1) % 4], near[a], far[a], far[(a + 1) % 4]])
    return faces


def _skirting(points: Sequence[Point], doors: list[Opening]) -> list[Face]:
    thick, tall = _SKIRTING
    faces = []
    for wall, front in zip(*map(outline.walls_of, (points, outline.offset(points, thick))), strict=True):
        breaks = sorted(
            door.at + side * door.width / 2 for door in doors if door.wall == wall for side in (-1, 1)
        )
        ends = [(wall.start, front.start), *((wall.point(at), wall.point(at, thick)) for at in breaks)]
        ends.append((wall.end, front.end))
        # Each board stops a hair short, or its mitre would be welded to that of the next.
        for (a, d), (b, c) in zip(ends[::2], ends[1::2], strict=True):
            b, c = ((x - wall.along[0] * 1e-4, y - wall.along[1] * 1e-4) for x, y in (b, c))
            faces += _prism([a, b, c, d], 0, tall)
    return faces


def _mesh(name: str, faces: list[Face], material: Material, metre: float) -> Any:
    numbers: dict[Triple, int] = {}
    polygons = [[numbers.setdefault(corner, len(numbers)) for corner in face] for face in faces]
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata((np.array(list(numbers)) * metre).tolist(), [], polygons)
    mesh.materials.append(material)
    uvs = []
    for face, polygon in zip(faces, mesh.polygons, strict=True):
        x, y, z = polygon.normal
        uvs += [corner[:2] if abs(z) > 0.5 else (corner[1] * x - corner[0] * y, corner[2]) for corner in face]
    mesh.uv_layers.new(name="UVMap").data.foreach_set("uv", np.ravel(uvs))
    return mesh
