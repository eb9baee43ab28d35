"""What graders need besides surfaces: how objects are made, the output settings, and a small render."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.journal import temporarily
from ..core.view import SceneView
from ..render import image, render
from ..spatial.shapes import Array

_PICTURE_WIDTH = 128


@dataclass(frozen=True, eq=False)
class Makeup:
    """An object as the artist finds it, before its modifiers."""

    kind: str
    origin: Array
    scale: Array
    text: str
    # A mesh's triangles: their number, and for each its centre in the world, its colour and its UVs.
    triangles: int
    centers: Array
    colors: Array
    uvs: Array | None


@dataclass(frozen=True)
class Output:
    size: tuple[float, float]
    fps: float
    frames: int
    transparent: bool


def makeup(obj: Any, color_of: Callable[[Any], Array]) -> Makeup:
    mesh = obj.data if obj.type == "MESH" else None
    triangles = mesh.loop_triangles if mesh else ()
    palette = [color_of(slot.material) for slot in obj.material_slots] or [color_of(None)]
    layer = mesh.uv_layers.active if mesh else None
    return Makeup(
        obj.type.lower(),
        np.array(obj.matrix_world.translation),
        np.array(obj.scale),
        obj.data.body if obj.type == "FONT" else "",
        len(triangles),
        np.array([obj.matrix_world @ face.center for face in triangles]),
        np.array([palette[min(face.material_index, len(palette) - 1)] for face in triangles]),
        np.array([[layer.uv[loop].vector for loop in face.loops] for face in triangles]) if layer else None,
    )


def output(scene: Any) -> Output:
    own, share = scene.render, scene.render.resolution_percentage / 100
    return Output(
        (own.resolution_x * share, own.resolution_y * share),
        own.fps / own.fps_base,
        scene.frame_end - scene.frame_start + 1,
        own.film_transparent,
    )


def picture(view: SceneView) -> Array:
    """With the file's camera, world, exposure and compositor. Always in Cycles, which needs no GPU."""
    scene: Any = view.scene
    height = max(round(_PICTURE_WIDTH * scene.render.resolution_y / scene.render.resolution_x), 4)
    with tempfile.TemporaryDirectory() as folder, temporarily() as journal:
        render.set_size(journal, scene, _PICTURE_WIDTH, height)
        render.configure(journal, scene.render, engine="CYCLES", compositor_device="CPU")
        render.configure(journal, scene.cycles, device="CPU", samples=16, use_denoising=False)
        # The scene is thrown away after the task.
        render.set_format(scene, "PNG")
        render.render(view, path := Path(folder) / "shot.png", all_layers=True)
        return image.load(path)
