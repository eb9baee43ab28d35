"""Scaling a picture file down. Nothing stays in the open file."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...agent.errors import UsageError
from ..core.journal import temporarily
from ..spatial.shapes import Array
from .image import save_jpeg

_SHRINK = 0.8


def as_small_jpeg(data: bytes, max_side: int, max_bytes: int) -> bytes:
    """The picture within both limits, on white. Raises UsageError if Blender cannot read it."""
    with tempfile.TemporaryDirectory(prefix="coreai-picture-") as folder, temporarily():
        source, result = Path(folder, "picture"), Path(folder, "small.jpg")
        source.write_bytes(data)
        image: Any = bpy.data.images.load(str(source))
        width, height = image.size
        if not width:
            raise UsageError("Blender cannot read it")
        share = min(1.0, max_side / max(width, height))
        while True:
            image.scale(max(1, round(width * share)), max(1, round(height * share)))
            save_jpeg(on_white(image), result)
            if result.stat().st_size <= max_bytes:
                return result.read_bytes()
            share *= _SHRINK


def on_white(image: Any) -> Array:
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    color, alpha = pixels[..., :3], pixels[..., 3:]
    if image.is_float:
        # Blender holds a 16-bit picture in linear light, multiplied by its alpha.
        linear = np.clip(color / np.maximum(alpha, 1e-6), 0, 1)
        color = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    pixels[..., :3] = color * alpha + (1 - alpha)
    pixels[..., 3] = 1
    return pixels
