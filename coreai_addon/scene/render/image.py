"""Pictures as arrays, bottom row first, with lettering in Blender's own font."""

import functools
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.journal import temporarily
from ..spatial.shapes import Array

_FINER = 3


def load(path: Path) -> Array:
    image: Any = bpy.data.images.load(str(path))
    try:
        return pixels_of(image)
    finally:
        bpy.data.images.remove(image)


def pixels_of(image: Any) -> Array:
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    return pixels.reshape(image.size[1], image.size[0], 4)


def save_jpeg(pixels: Array, path: Path) -> None:
    image: Any = bpy.data.images.new("Snapshot", pixels.shape[1], pixels.shape[0])
    try:
        image.pixels.foreach_set(pixels.ravel())
        image.file_format = "JPEG"
        image.save(filepath=str(path), quality=90)
    finally:
        bpy.data.images.remove(image)


def paste(pixels: Array, patch: Array, x: int, y: int) -> None:
    """With its lower left corner there, and cut off at the upper and right edges."""
    area = pixels[y : y + patch.shape[0], x : x + patch.shape[1], :3]
    area[:] = patch[: area.shape[0], : area.shape[1], :3]


@functools.lru_cache(maxsize=128)
def text_image(text: str, height: int) -> Array:
    """White letters on black."""
    triangles = (_outline(text) * 0.85 + (0.2, 0.27)) * height * _FINER
    width = int(triangles[..., 0].max(initial=0) / _FINER + height / 4) + 1
    ink = np.zeros((height * _FINER, width * _FINER), bool)
    for corners in triangles:
        (left, bottom), (right, top) = (
            np.maximum(corners.min(axis=0), 0).astype(int),
            corners.max(axis=0).astype(int) + 1,
        )
        area = ink[bottom:top, left:right]
        y, x = np.indices(area.shape) + np.reshape((bottom + 0.5, left + 0.5), (2, 1, 1))
        edges = zip(corners.tolist(), np.roll(corners, 1, axis=0).tolist(), strict=True)
        sides = sum(np.sign((bx - ax) * (y - ay) - (by - ay) * (x - ax)) for (ax, ay), (bx, by) in edges)
        area |= np.abs(sides) >= 2
    shade: Array = np.sqrt(ink.reshape(height, _FINER, width, _FINER).mean(axis=(1, 3)))[..., None]
    return shade


def _outline(text: str) -> Array:
    """The text's triangles, for letters about one unit high."""
    with temporarily():
        curve: Any = bpy.data.curves.new("Snapshot", "FONT")
        curve.body, curve.resolution_u, curve.space_character = text, 3, 1.08
        mesh: Any = bpy.data.objects.new("Snapshot", curve).to_mesh()
        points = np.array([vertex.co[:2] for vertex in mesh.vertices]).reshape(-1, 2)
        return points.take(
            np.array([face.vertices[:] for face in mesh.loop_triangles], int).reshape(-1, 3), 0
        )
