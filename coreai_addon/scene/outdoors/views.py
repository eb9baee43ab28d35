"""The view of a terrain that a camera takes."""

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ..core.view import SceneView
from ..objects import transforms
from ..spatial.viewpoint import Viewpoint
from . import stored
from .land import REACH


def reach(view: SceneView, terrain: Object) -> float:
    """From anywhere on it to its horizon."""
    found = stored.record(terrain)
    side = max(found.grid[:2]) if found and found.grid else 0
    return side * REACH * view.space.metre * max(transforms.world_matrix(view, terrain).to_scale().to_tuple())


def best(view: SceneView, terrain: Object) -> Viewpoint:
    """A landscape's own, or else from above a bare terrain's front edge."""
    found, matrix = stored.record(terrain), transforms.world_matrix(view, terrain)
    assert found is not None
    planned = found.view or _overlook(view, terrain)
    eye, target = (matrix @ (Vector(point) * view.space.metre) for point in (planned.eye, planned.target))
    return Viewpoint(terrain.name, eye, (target - eye).to_track_quat("-Z", "Y"), planned.lens, reach(view, terrain))


def _overlook(view: SceneView, terrain: Object) -> stored.View:
    corners = np.array(terrain.bound_box) / view.space.metre
    low, high = corners.min(axis=0), corners.max(axis=0)
    side = float((high - low)[:2].max())
    middle = float(max(low[2], 0) + high[2]) / 2
    eye = (side * 0.12, low[1] - side * 0.3, max(middle + side * 0.13, high[2] * 0.6))
    return stored.View(eye=eye, target=(0, 0, middle + side * 0.02), lens=30)
