"""Draws an armature's bones over a picture, since no render shows them."""

from typing import Any

import numpy as np

from ..core.view import SceneView
from ..spatial import framing
from ..spatial.shapes import Array

_COLOR = (0.1, 1.0, 0.9)


def ends(rig: Any) -> Array:
    """The head and the tail of each bone as it is posed or being edited, in the world."""
    shown = rig.data.edit_bones if rig.mode == "EDIT" else rig.pose.bones
    points = [rig.matrix_world @ end for bone in shown for end in (bone.head, bone.tail)]
    return np.array(points).reshape(-1, 2, 3)


def draw(view: SceneView, rig: Any, camera: Any, pixels: Array) -> None:
    """Each bone is a line through whatever is in front of it, with a dot at its head."""
    size = np.array(pixels.shape[1::-1])
    seen = framing.View.of(camera.data, view.scene).project(camera.matrix_world, ends(rig))
    for head, tail in seen[(seen[..., 2] > 0).all(axis=1), :, :2] * size:
        steps = int(min(np.abs(tail - head).max(), 4 * size.max())) + 2
        _dab(pixels, np.linspace(head, tail, steps), 1)
        _dab(pixels, head[None], 3)


def _dab(pixels: Array, spots: Array, radius: int) -> None:
    square = np.mgrid[-radius:radius, -radius:radius].reshape(2, -1).T
    places = np.round(spots[:, None] + square).astype(int).reshape(-1, 2)
    x, y = places[((places >= 0) & (places < pixels.shape[1::-1])).all(axis=1)].T
    pixels[y, x, :3] = _COLOR
