"""Pictures of the user's own 3D view. They are drawn off screen, so a covered window makes no difference."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Area, Scene, Window
from mathutils import Matrix
from pydantic import BaseModel

from . import image as images


class Viewpoint(BaseModel):
    """A camera that sees what the 3D view does."""

    matrix: list[list[float]]
    flat: bool
    # The picture's width: at a distance of 1, or for a flat one at any.
    span: float
    clip: tuple[float, float]


class Viewport:
    def __init__(self, window: Window, area: Area) -> None:
        self._window, self._area = window, area
        self._space: Any = area.spaces.active
        # In a quad view, the last region is the one that the user can turn.
        self._region = [region for region in area.regions if region.type == "WINDOW"][-1]

    @classmethod
    def of(cls, scene: Scene) -> "Viewport | None":
        """The largest 3D view that shows the scene."""
        views = [] if bpy.app.background else list(_views(scene))
        return cls(*max(views, key=lambda view: view[1].width * view[1].height)) if views else None

    @property
    def is_solid(self) -> bool:
        """Cycles and other external engines draw nothing off screen, so solid shading stands in for them."""
        kind = self._space.shading.type
        return kind == "SOLID" or (
            kind == "RENDERED" and not self._window.scene.render.engine.startswith("BLENDER_")
        )

    def viewpoint(self, width: int, height: int) -> Viewpoint | None:
        """None where the user looks through the scene's camera."""
        view, far = self._space.region_3d, self._space.clip_end
        if view.view_perspective == "CAMERA":
            return None
        with bpy.context.temp_override(window=self._window, area=self._area):
            span = 2 / self._projection(width, height)[0][0]
        # A view without perspective also shows what is behind its eye.
        matrix = view.view_matrix.inverted() @ Matrix.Translation(
            (0, 0, 0 if view.is_perspective else far / 2)
        )
        rows = [list(row) for row in matrix]
        return Viewpoint(
            matrix=rows, flat=not view.is_perspective, span=span, clip=(self._space.clip_start, far)
        )

    def capture(self, path: Path, width: int, height: int) -> None:
        """Write a JPEG."""
        with bpy.context.temp_override(window=self._window, area=self._area), self._textured():
            self._window.view_layer.update()
            pixels = self._draw(width, height)
        images.save_jpeg(np.array(pixels, np.float32).reshape(height, width, 4), path)

    def _projection(self, width: int, height: int) -> Any:
        view = self._space.region_3d
        # Its matrices are otherwise those of the last redraw, which a hidden window may not have had.
        view.update()
        stretch = (self._region.width / self._region.height) / (width / height)
        # All that the user sees is in the picture, with more at the sides or above where the shapes differ.
        return Matrix.Diagonal((min(stretch, 1), min(1 / stretch, 1), 1, 1)) @ view.window_matrix

    def _draw(self, width: int, height: int) -> Any:
        gpu: Any = import_module("gpu")
        projection = self._projection(width, height)
        canvas: Any = gpu.types.GPUOffScreen(width, height)
        try:
            canvas.draw_view3d(
                self._window.scene,
                self._window.view_layer,
                self._space,
                self._region,
                self._space.region_3d.view_matrix,
                projection,
                do_color_management=True,
            )
            with canvas.bind():
                pixels: Any = gpu.state.active_framebuffer_get().read_color(
                    0, 0, width, height, 4, 0, "FLOAT"
                )
        finally:
            canvas.free()
        pixels.dimensions = width * height * 4
        return pixels

    @contextmanager
    def _textured(self) -> Iterator[None]:
        with ExitStack() as stack:
            shading = self._space.shading
            for attribute, value in (
                {"type": "SOLID", "color_type": "TEXTURE"}.items() if self.is_solid else ()
            ):
                if (before := getattr(shading, attribute)) != value:
                    stack.callback(setattr, shading, attribute, before)
                    setattr(shading, attribute, value)
            yield


def _views(scene: Scene) -> Iterator[tuple[Window, Area]]:
    assert bpy.context.window_manager is not None
    for window in bpy.context.window_manager.windows:
        if window.scene == scene:
            yield from ((window, area) for area in window.screen.areas if area.type == "VIEW_3D")
