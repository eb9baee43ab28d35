"""Rays through the scene as a render meets it."""

from typing import Any, NamedTuple

import numpy as np
from mathutils import Vector

from ...objects import transforms
from ...spatial import framing
from ...spatial.shapes import Array
from ..findings import is_clear
from .findings import Audit

_MOST_PASSED = 8
FAR = 1e9
# Spots all over a picture.
GRID = [(across, up) for across in (0.15, 0.5, 0.85) for up in (0.15, 0.5, 0.85)]


class Hit(NamedTuple):
    obj: Any
    point: Vector
    # On the side that the ray came from.
    normal: Vector
    is_back: bool


def cast(audit: Audit, start: Vector, way: Vector, length: float, visible: str) -> Hit | None:
    """The first surface that renders, is opaque, and has the switch `visible` on."""
    graph = audit.view.view_layer.depsgraph
    for _ in range(_MOST_PASSED):
        found, point, normal, _, obj, _ = audit.scene.ray_cast(graph, start, way, distance=length)
        if not found:
            break
        renders = obj not in audit.branches or audit.is_rendered(obj) or not obj.visible_get()
        if renders and getattr(obj, visible) and not is_clear(obj):
            is_back = normal.dot(way) > 0
            return Hit(obj, point, -normal if is_back else normal, is_back)
        step = (point - start).length + clearance(audit, point)
        start, length = start + way * step, max(length - step, 0)
    return None


def clearance(audit: Audit, point: Vector) -> float:
    """How far to step off a surface so as not to meet it again."""
    return float(max(audit.view.space.metre * 1e-4, point.length * 1e-5))


class Eye:
    """The scene's camera."""

    def __init__(self, audit: Audit, camera: Any) -> None:
        self._audit, self.camera = audit, camera
        self._view = framing.View.of(camera.data, audit.scene)
        self._place = transforms.world_matrix(audit.view, camera).normalized()

    @classmethod
    def of(cls, audit: Audit) -> "Eye | None":
        camera: Any = audit.camera
        is_plain = camera and camera.type == "CAMERA" and camera.data.type in ("PERSP", "ORTHO")
        return cls(audit, camera) if is_plain else None

    def project(self, points: Array) -> Array:
        """Across and up the picture from 0 to 1, and the depth."""
        return self._view.project(self._place, points)

    def spots(self, boxes: Array, most: int) -> dict[int, list[float]]:
        """Where the middles of some of `boxes` are in the picture, by their places in the list."""
        middles = self.project(np.einsum("bcx->bx", boxes) / boxes.shape[1])
        inside = np.flatnonzero(((middles > 0) & (middles < (1, 1, np.inf))).all(axis=1))
        return {int(place): middles[place, :2].tolist() for place in inside[:: len(inside) // most + 1]}

    def look(self, across: float, up: float) -> Hit | None:
        data, place = self.camera.data, self._place
        x, y = (self._view.low + (self._view.high - self._view.low) * np.array((across, up))).tolist()
        near, far = (
            place @ Vector((x, y, -depth) if data.type == "ORTHO" else (x * depth, y * depth, -depth))
            for depth in (data.clip_start, data.clip_end)
        )
        return cast(self._audit, near, (far - near).normalized(), (far - near).length, "visible_camera")
