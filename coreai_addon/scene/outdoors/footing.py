"""Asks a terrain about places in the world: how high its ground is, and how far its water and paths are."""

from typing import Any

import numpy as np
from bpy.types import Object

from ..core.view import SceneView
from ..objects import transforms
from ..spatial.shapes import Array
from . import meshes, stored
from .land import FAR, Grid


class Footing:
    """Quick to make. Points of the world are in Blender's units."""

    def __init__(self, view: SceneView, terrain: Any, grid: Grid) -> None:
        self.terrain, self._grid, self._metre = terrain, grid, view.space.metre
        self._matrix = np.array(transforms.world_matrix(view, terrain)) @ np.diag([self._metre] * 3 + [1])
        self._heights = meshes.positions(terrain.data)[:, 2] / self._metre
        self._clearance = np.minimum(*(meshes.read(terrain.data, layer, FAR) for layer in ("shore", "way")))

    @classmethod
    def of(cls, view: SceneView, obj: Any) -> "Footing | None":
        """None for anything but a terrain that still has its grid of vertices."""
        found = stored.record(obj, "terrain")
        if not (found and found.grid and transforms.world_matrix(view, obj).determinant()):
            return None
        grid = Grid(*found.grid[:4], rings=0)
        return cls(view, obj, grid) if len(obj.data.vertices) == grid.inner else None

    def on_map(self, points: Array) -> Array:
        local = (points - self._matrix[:3, 3]) @ np.linalg.inv(self._matrix[:3, :3]).T
        return np.asarray(local[:, 0] + 1j * local[:, 1])

    def height(self, points: Array) -> Array:
        """In the world, under each point. NaN beyond its edge."""
        at = self.on_map(points)
        heights = meshes.spatial(at, self._grid.sample(self._heights, at)) @ self._matrix[2, :3]
        return np.where(self._grid.outwards(at) <= 1, heights + self._matrix[2, 3], np.nan)

    def clearance(self, points: Array) -> Array:
        """To its nearest water or path."""
        scale = float(np.linalg.norm(self._matrix[:3, 0]))
        return self._grid.sample(self._clearance, self.on_map(points)) * scale


def under(view: SceneView, point: Array) -> Footing | None:
    """The latest terrain that reaches under or over a point."""
    footings = (Footing.of(view, terrain) for terrain in reversed(stored.terrains(view)))
    return next((each for each in footings if each and np.isfinite(each.height(point[None])[0])), None)


def sole(view: SceneView, obj: Object) -> Array:
    """The corners and the middle of what a mesh stands on, in the world: of a tree, its trunk."""
    points = meshes.positions(obj.data)
    low = points[points[:, 2] <= points[:, 2].min() + np.ptp(points[:, 2]) * 0.02]
    (left, front, z), (right, back, _) = low.min(axis=0), low.max(axis=0)
    local = np.array(
        [(x, y, z, 1) for x in (left, (left + right) / 2, right) for y in (front, (front + back) / 2, back)]
    )
    return np.asarray((local @ np.array(transforms.world_matrix(view, obj)).T)[:, :3])


def rise(view: SceneView, obj: Object) -> float:
    """The move that leaves no part of a mesh's sole above the terrain. 0 where there is none."""
    if not stored.terrains(view) or not (ground := under(view, (feet := sole(view, obj))[4])):
        return 0
    return float(np.nanmin(ground.height(feet) - feet[:, 2]))
