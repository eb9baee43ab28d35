"""Renders the open scene for the docs' contact sheets."""

import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

bpy, Image = import_module("bpy"), import_module("PIL.Image")


def render(width: int, height: int, samples: int, bounces: int) -> Any:
    """A Pillow image, from Cycles."""
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", width, height
    scene.cycles.samples, scene.cycles.max_bounces = samples, bounces
    scene.cycles.denoising_prefilter = scene.cycles.denoising_quality = "FAST"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "still.png")
        bpy.ops.render.render(write_still=True)
        return Image.open(scene.render.filepath).convert("RGB")
