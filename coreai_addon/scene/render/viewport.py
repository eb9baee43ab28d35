"""Pictures of the user's own 3D view. They are drawn off screen, so a covered window makes no difference."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Area, Scene, Window
from mathutils import Matrix

from ..core.edit import Edit


def capture(edit: Edit, path: Path, width: int, height: int) -> bool:
    """Write a JPEG of the 3D view to `path`. False where there is no window with one."""
    views = [] if bpy.app.background else list(_views(edit.scene))
    if not views:
        return False
    window, area = max(views, key=lambda view: view[1].width * view[1].height)
    with bpy.context.temp_override(window=window, area=area):
        window.view_layer.update()
        pixels = _draw(window, area, width, height)
    image: Any = bpy.data.images.new("Snapshot", width, height)
    try:
        image.pixels.foreach_set(pixels)
        image.file_format = "JPEG"
        image.save(filepath=str(path), quality=85)
    finally:
        bpy.data.images.remove(image)
    return True


def _views(scene: Scene) -> Iterator[tuple[Window, Area]]:
    assert bpy.context.window_manager is not None
    for window in bpy.context.window_manager.windows:
        if window.scene == scene:
            yield from ((window, area) for area in window.screen.areas if area.type == "VIEW_3D")


def _draw(window: Window, area: Area, width: int, height: int) -> Any:
    gpu: Any = import_module("gpu")
    space: Any = area.spaces.active
    # In a quad view, the last region is the one that the user can turn.
    region = [region for region in area.regions if region.type == "WINDOW"][-1]
    view = space.region_3d
    # Its matrices are otherwise those of the last redraw, which a hidden window may not have had.
    view.update()
    stretch = (region.width / region.height) / (width / height)
    # All that the user sees is in the picture, with more at the sides or above where the shapes differ.
    projection = Matrix.Diagonal((min(stretch, 1), min(1 / stretch, 1), 1, 1)) @ view.window_matrix
    canvas: Any = gpu.types.GPUOffScreen(width, height)
    try:
        with _drawable(space.shading, window.scene):
            canvas.draw_view3d(
                window.scene,
                window.view_layer,
                space,
                region,
                view.view_matrix,
                projection,
                do_color_management=True,
            )
        with canvas.bind():
            pixels: Any = gpu.state.active_framebuffer_get().read_color(0, 0, width, height, 4, 0, "FLOAT")
    finally:
        canvas.free()
    pixels.dimensions = width * height * 4
    return pixels


@contextmanager
def _drawable(shading: Any, scene: Scene) -> Iterator[None]:
    """Cycles and other external engines draw nothing off screen, so solid shading stands in for them."""
    stands_in = shading.type == "RENDERED" and not scene.render.engine.startswith("BLENDER_")
    if stands_in:
        shading.type = "SOLID"
    try:
        yield
    finally:
        if stands_in:
            shading.type = "RENDERED"
