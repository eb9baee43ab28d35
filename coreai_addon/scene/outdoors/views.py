"""The view of a terrain that a camera takes."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Euler, Vector

from ...agent.steps import Steps
from ..core.view import SceneView
from ..objects import transforms
from ..spatial import framing
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array
from ..spatial.viewpoint import Viewpoint
from . import footing, meshes, stored
from .land import REACH

# Metres above the ground.
_EYE, _TREETOPS = 1.5, 14


def reach(view: SceneView, terrain: Object) -> float:
    """From anywhere on it to its horizon."""
    found = stored.record(terrain)
    side = max(found.grid[:2]) if found and found.grid else 0
    return float(side) * REACH * view.space.metre * transforms.world_matrix(view, terrain).median_scale


def showing(view: SceneView, terrain: Object, objects: list[Object]) -> Steps[Viewpoint]:
    """Its best view if that shows `objects`, or with none all the scene. Else one that takes them in."""
    index = yield from SceneIndex.in_steps(view)
    own = {part for each in stored.terrains(view) for part in view.relations.family(each)}
    wanted = ({part for obj in objects for part in view.relations.family(obj)} or set(index.objects)) - own
    rest = [number for number, obj in enumerate(index.objects) if obj in wanted and index.is_solid(obj)]
    found, low, high = _best(view, terrain), index.low[rest], index.high[rest]
    seen = framing.View.through(found.lens, framing.aspect(view.scene)).project(
        found.matrix, (low + high) / 2
    )
    is_planned = getattr(stored.record(terrain), "view", None) is not None
    if not rest or (is_planned and (seen > 0).all() and (seen[:, :2] < 1).all()):
        return found
    yield None
    return _taking_in(view, terrain, framing.corners(low, high).reshape(-1, 3))


def _best(view: SceneView, terrain: Object) -> Viewpoint:
    """A landscape's own, or else from above a bare terrain's front edge."""
    found, matrix = stored.record(terrain), transforms.world_matrix(view, terrain)
    assert found is not None
    planned = found.view or _overlook(view, terrain)
    eye, target = (matrix @ (Vector(point) * view.space.metre) for point in (planned.eye, planned.target))
    return Viewpoint(
        terrain.name, eye, (target - eye).to_track_quat("-Z", "Y"), planned.lens, reach(view, terrain)
    )


def _taking_in(view: SceneView, terrain: Object, points: Array) -> Viewpoint:
    """From the side of its best view, but far enough back to show `points`, and above any trees."""
    usual, found = _best(view, terrain), stored.record(terrain)
    heading = usual.rotation.to_euler().z
    picture = framing.View.through(usual.lens, framing.aspect(view.scene))
    clear = (_TREETOPS if found and found.view else _EYE) * view.space.metre
    for degrees in range(6, 66, 4):
        rotation = Euler((math.radians(90 - degrees), 0, heading)).to_quaternion()
        eye, _ = picture.fit(rotation, points, 0.1)
        ground = footing.under(view, eye)
        if eye[2] >= (ground.height(eye[None])[0] if ground else points[:, 2].min()) + clear:
            break
    return replace(usual, eye=Vector(eye.tolist()), rotation=rotation)


def _overlook(view: SceneView, terrain: Any) -> stored.View:
    points = meshes.positions(terrain.data) / view.space.metre
    side, top = float(np.ptp(points[:, :2], axis=0).max()), float(points[:, 2].max())
    front = points[points[:, 1] <= points[:, 1].min() + side * 0.05]
    eye = (side * 0.1, front[:, 1].min() - side * 0.2 - top * 0.6, max(front[:, 2].max(), 0) + side * 0.12)
    return stored.View(eye=eye, target=(0, 0, max(top * 0.6, side * 0.05)), lens=30)
