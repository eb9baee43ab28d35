"""Whether Workbench and EEVEE can run. Without a graphics driver, Blender aborts where it should fail."""

import ctypes
import functools
import sys
from typing import Any

import bpy
from pydantic import BaseModel

from ...agent.errors import ToolError
from ...agent.steps import Steps
from .. import background
from ..core.edit import Edit
from ..core.view import SceneView

_tried: bool | None = None


class _Trial(BaseModel):
    pass


def is_available(view: SceneView) -> Steps[bool]:
    """For a process with no window. Where the system cannot be asked, the background Blender tries."""
    global _tried
    if sys.platform == "linux":
        return _has_egl()
    if _tried is None:
        try:
            yield from background.run(view, _draw_nothing, _Trial(), doing="Looking for a graphics driver")
            _tried = True
        except ToolError:
            _tried = False
    return _tried


def _draw_nothing(request: _Trial, edit: Edit) -> None:
    scene: Any = bpy.data.scenes.new("Trial")
    scene.camera = bpy.data.objects.new("Trial", bpy.data.cameras.new("Trial"))
    scene.collection.objects.link(scene.camera)
    scene.render.engine, scene.render.resolution_percentage = "BLENDER_WORKBENCH", 1
    bpy.ops.render.render(scene=scene.name)


@functools.cache
def _has_egl() -> bool:
    try:
        egl = ctypes.CDLL("libEGL.so.1")
    except OSError:
        return False
    egl.eglGetDisplay.restype = egl.eglGetPlatformDisplay.restype = ctypes.c_void_p
    surfaceless = 0x31DD
    displays = (egl.eglGetPlatformDisplay(surfaceless, None, None), egl.eglGetDisplay(None))
    return any(egl.eglInitialize(ctypes.c_void_p(display), None, None) for display in displays)
