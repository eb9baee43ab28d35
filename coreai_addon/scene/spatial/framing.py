"""What a camera sees, and where it must stand to see something."""

import itertools
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Quaternion, Vector

from ...agent.steps import PlainSteps, Steps, each_in_steps, map_in_steps
from ..core.view import SceneView
from .scene_index import SceneIndex
from .shapes import Array, Shape, box_around

Direction: TypeAlias = Literal["front", "back", "left", "right", "top", "corner"]
_TOWARDS_VIEWER = {
    "front": (0, -1, 0),
    "back": (0, 1, 0),
    "left": (-1, 0, 0),
    "right": (1, 0, 0),
    "top": (0, 0, 1),
    "corner": (0.55, -0.8, 0.5),
}
_CORNERS = np.array(list(itertools.product((False, True), repeat=3)))


def pose(matrix: Matrix) -> tuple[Vector, Quaternion]:
    """Where a camera or a light is, and how it is turned. It looks along its own -Z, mirrored or not."""
    axes = matrix.to_3x3().normalized()
    if axes.is_negative:
        axes.col[0] = -axes.col[0]
    return matrix.to_translation(), axes.to_quaternion()


def seen_from(direction: Direction) -> Quaternion:
    return Quaternion() if direction == "top" else Vector(_TOWARDS_VIEWER[direction]).to_track_quat("Z", "Y")


@dataclass(frozen=True)
class View:
    """A camera's picture as a rectangle: at a distance of 1, or for an orthographic one at any."""

    low: Array
    high: Array
    orthographic: bool

    @classmethod
    def of(cls, lens: Any, scene: Scene) -> "View":
        frame, flat = np.array(lens.view_frame(scene=scene)), lens.type == "ORTHO"
        corners = frame[:, :2] if flat else frame[:, :2] / -frame[:, 2:]
        return cls(corners.min(axis=0), corners.max(axis=0), flat)

    @classmethod
    def through(cls, lens: float, aspect: float) -> "View":
        """`lens` is in millimetres for a sensor whose longer side is 36."""
        half = np.array((aspect, 1)) / max(aspect, 1) * 18 / lens
        return cls(-half, half, False)

    def project(self, matrix: Matrix, points: Array) -> Array:
        """Across and up the picture from 0 to 1, and the distance in front of a camera at `matrix`."""
        # As one list, since NumPy would multiply a list of lists one by one. The axes may be mirrored.
        axes = np.array(matrix.to_3x3().normalized())
        local = (points - np.array(matrix.translation)).reshape(-1, 3) @ axes
        local = local.reshape(np.shape(points))
        depth = -local[..., 2:]
        flat = local[..., :2] if self.orthographic else local[..., :2] / np.maximum(depth, 1e-9)
        return np.concatenate(((flat - self.low) / (self.high - self.low), depth), axis=-1)

    def fit(self, rotation: Quaternion, points: Array, margin: float) -> tuple[Array, float]:
        """The position that fills the picture with `points`, and the factor for an orthographic scale."""
        axes = np.array(rotation.to_matrix())
        # Column by column, since NumPy is slow to reduce along rows of three.
        local = np.asfortranarray(points @ axes)
        flat, depth = local[:, :2], local[:, 2:]
        span = max(float(np.ptp(local, axis=0).max()), 1e-3)
        inset = (self.high - self.low) * margin
        low, high = self.low + inset, self.high - inset
        if self.orthographic:
            zoom = max(float((np.ptp(flat, axis=0) / (high - low)).max()), 1e-3)
            middle = (flat.min(axis=0) + flat.max(axis=0) - (low + high) * zoom) / 2
            return axes @ np.append(middle, depth.max() + span), zoom
        # Each edge of the picture is a plane, which is pushed in until it meets a point.
        upper, lower = (flat + high * depth).max(axis=0), (flat + low * depth).min(axis=0)
        back = max(float(((upper - lower) / (high - low)).max()), depth.max() + span / 10)
        return axes @ np.append((upper + lower - (high + low) * back) / 2, back), 1.0


def aspect(scene: Any) -> float:
    """The render's width over its height."""
    render = scene.render
    return float(render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y))


def corners(low: Array, high: Array) -> Array:
    """The eight corners of a box, or of each in a list."""
    return np.where(_CORNERS, high[..., None, :], low[..., None, :])


def subjects(index: SceneIndex) -> Array:
    """The places in the index of all that is worth a look: not the ground, a backdrop or a sky dome."""
    solid = np.array([number for number, obj in enumerate(index.objects) if index.is_solid(obj)], int)
    low, high = index.low[solid], index.high[solid]
    spans = np.linalg.norm(high - low, axis=1)
    order = np.argsort(-spans)
    lows, highs = (np.ascontiguousarray(ends[order].T) for ends in (low, high))
    for count in range(min(len(solid) - 1, 6), 0, -1):
        large, rest = order[:count], order[count:]
        start, end = lows[:, count:].min(axis=1), highs[:, count:].max(axis=1)
        sizes = np.sort(high[large] - low[large], axis=1)
        times = spans[large] / max(np.linalg.norm(end - start), 1e-9)
        is_flat = (sizes[:, 0] < sizes[:, 1] / 5) & (sizes[:, 2] >= 3 * index.metre) & (times > 1.25)
        is_dome = ((low[large] <= start) & (high[large] >= end)).all(axis=1) & (times > 5)
        if (is_flat | (is_dome & (sizes[:, 0] >= 10 * index.metre))).all():
            return solid[np.sort(rest)]
    return solid


def subject_points(index: SceneIndex, objects: list[Object], with_ground: bool = False) -> PlainSteps[Array]:
    """What to fit into a picture of `objects`, or with none of the scene.

    `with_ground` adds the spot below a scene that is all in the air, so that this shows.
    """
    if objects:
        wholes = yield from each_in_steps(index.parts(obj, dressed=True) for obj in objects)
        return np.concatenate((yield from map_in_steps(wholes, _outline)))
    yield from map_in_steps(index.objects, index.is_solid)
    numbers = subjects(index)
    yield None
    points = corners(index.low[numbers], index.high[numbers]).reshape(-1, 3)
    if not (with_ground and len(points)):
        return points
    lowest = points[points[:, 2].argmin()]
    below = (yield from index.within_in_steps(np.append(lowest[:2], -np.inf), lowest)).values()
    level = max((shape.high[2] for shape in below if shape.high[2] < lowest[2]), default=lowest[2])
    return np.vstack((points, np.append(points[:, :2].mean(axis=0), level)))


def points_of(view: SceneView, objects: list[Object]) -> Steps[Array]:
    """The `subject_points` of the scene as it is now."""
    return (yield from subject_points((yield from SceneIndex.in_steps(view)), objects))


def with_room(points: Array, metre: float) -> Array:
    """The points themselves, or a box around what has no size."""
    if len(points) and (points != points[0]).any():
        return points
    middle = points[0] if len(points) else np.zeros(3)
    return corners(middle - metre, middle + metre)


def _outline(parts: list[Shape]) -> Array:
    if sum(len(part.points) for part in parts) <= 20_000:
        return np.concatenate([part.points for part in parts])
    box = box_around(parts)
    return corners(box.low, box.high)
