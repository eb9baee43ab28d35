"""What the objects of a landscape remember, and a terrain's land read from and written to its meshes."""

from typing import Any, Literal

import numpy as np
from bpy.types import Object
from pydantic import BaseModel, ValidationError

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core import refs
from ..core.edit import Edit
from ..core.space import Triple
from ..core.view import SceneView
from . import meshes
from .land import LAYERS, Grid, Land

KEY = "coreai_outdoors"
VERSION = 1


class View(BaseModel):
    eye: Triple
    target: Triple
    lens: float


class Record(BaseModel):
    """Lengths are metres, in the object's own space."""

    version: int
    part: Literal["terrain", "horizon", "water", "path", "cover", "plant"]
    # Of a terrain: its width and depth, its columns, rows and rings, and where it looks best from.
    grid: tuple[float, float, int, int, int] | None = None
    view: View | None = None
    # Of a path: its middle line, and the distances from that to its edge and to any pavement.
    line: list[tuple[float, float]] = []
    reach: float = 0
    kerb: float = 0


def mark(obj: Any, part: str, **values: Any) -> None:
    record = Record.model_validate({"version": VERSION, "part": part, **values})
    obj[KEY] = record.model_dump_json(exclude_defaults=True)


def record(obj: Any, part: str | None = None) -> Record | None:
    """None for any other object, and for a record that is damaged or from a newer CoreAI."""
    if KEY not in obj or obj.type != "MESH":
        return None
    try:
        found = Record.model_validate_json(obj[KEY])
    except ValidationError:
        return None
    return found if found.version <= VERSION and part in (None, found.part) else None


def parts(view: SceneView, terrain: Object, part: str) -> list[Any]:
    return [child for child in view.relations.children(terrain) if record(child, part)]


def terrains(view: SceneView) -> list[Object]:
    return [obj for obj in view.cached(known_terrains) if refs.alive(obj) and obj.users]


def known_terrains(view: SceneView) -> list[Object]:
    return [obj for obj in view.scene.objects if record(obj, "terrain")]


def read(view: SceneView, terrain: Any) -> Land:
    """With any sculpting of its heights."""
    found = record(terrain, "terrain")
    if not (found and found.grid):
        raise ToolError(f"{quote(terrain.name)} is no terrain. Make one with terrain or landscape.")
    horizon = next(iter(parts(view, terrain, "horizon")), None)
    grid = Grid(*found.grid[:4], rings=found.grid[4] if horizon else 0)
    holders = _holders(grid, terrain, horizon)
    if any(len(obj.data.vertices) != len(numbers) for obj, numbers in holders):
        raise ToolError(
            f"{quote(terrain.name)} has gained or lost vertices, so it cannot be shaped. Make a new terrain."
        )
    land = Land(grid, np.zeros(len(grid.points)))
    for obj, numbers in holders:
        land.height[numbers] = meshes.positions(obj.data)[:, 2] / view.space.metre
        for name, otherwise in LAYERS.items():
            land.layers[name][numbers] = meshes.read(obj.data, name, otherwise)
    return land


def write(edit: Edit, terrain: Object, land: Land) -> None:
    horizon = next(iter(parts(edit, terrain, "horizon")), None)
    for obj, numbers in _holders(land.grid, terrain, horizon):
        mesh = edit.own_data(edit.touch(obj))
        points = meshes.positions(mesh)
        points[:, 2] = land.height[numbers] * edit.space.metre
        meshes.move(mesh, points)
        for name, values in land.layers.items():
            meshes.write(mesh, name, values[numbers])


def _holders(grid: Grid, terrain: Object, horizon: Object | None) -> list[tuple[Any, Any]]:
    """Each object with the numbers of its points. The terrain is last, since its rim counts."""
    outer = [(horizon, meshes.compact(grid.outer_quads)[0])] if horizon else []
    return [*outer, (terrain, np.arange(grid.inner))]
