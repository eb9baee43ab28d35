"""Renders a picture without leaving a trace in the file."""

import ctypes
import functools
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ..core.journal import Journal
from ..core.view import SceneView

_our_slots: set[tuple[int, int]] = set()


def configure(journal: Journal, struct: Any, **values: Any) -> None:
    """Set those of `values` that this version of Blender has."""
    for attribute, value in values.items():
        if hasattr(struct, attribute) and getattr(struct, attribute) != value:
            journal.set(struct, attribute, value)


def output_jpeg(journal: Journal, scene: Any, path: Path, width: int, height: int) -> None:
    """Make the next render a plain JPEG at `path`, whatever the file's own output settings are."""
    configure(
        journal,
        scene.render,
        filepath=str(path),
        resolution_x=width,
        resolution_y=height,
        resolution_percentage=100,
        pixel_aspect_x=1,
        pixel_aspect_y=1,
        **dict.fromkeys(_OFF, False),
    )
    output = scene.render.image_settings
    journal.checkpoint(scene, "render")
    configure(journal, output, media_type="IMAGE")
    output.file_format = "JPEG"
    output.color_mode = "RGB"
    configure(journal, output, quality=85, color_management="FOLLOW_SCENE")


_OFF = (
    "film_transparent",
    "use_border",
    "use_compositing",
    "use_file_extension",
    "use_freestyle",
    "use_multiview",
    "use_sequencer",
    "use_stamp",
)


def use_solid_shading(journal: Journal, scene: Any) -> None:
    """Workbench with material colours, or the quickest Cycles where there is no graphics driver."""
    journal.checkpoint(scene, "view_settings")
    configure(journal, scene.view_settings, view_transform="Standard", exposure=0, gamma=1)
    scene.view_settings.look = "None"
    world = bpy.data.worlds.new("Snapshot")
    journal.set(scene, "world", world)
    if has_graphics():
        world.color = (0.035, 0.05, 0.08)
        # The studio light is dim: without this, white is mid grey.
        configure(journal, scene.view_settings, exposure=0.8)
        configure(journal, scene.render, engine="BLENDER_WORKBENCH")
        # In this one direction, Y is up.
        configure(
            journal, scene.display, render_aa="FXAA", light_direction=(-0.3, 0.88, 0.36), shadow_shift=0.02
        )
        shading = {
            "light": "STUDIO",
            "color_type": "MATERIAL",
            "show_xray": False,
            "show_object_outline": True,
            "show_backface_culling": False,
            "use_dof": False,
            # A shadow is what shows whether something stands or floats.
            "show_shadows": True,
            "shadow_intensity": 0.45,
        }
        configure(journal, scene.display.shading, **shading)
    else:
        world.color = (0.8, 0.8, 0.8)
        if world.node_tree:
            background: Any = next(
                node for node in world.node_tree.nodes if node.bl_idname == "ShaderNodeBackground"
            )
            background.inputs[0].default_value = (0.8, 0.8, 0.8, 1)
        configure(journal, scene.render, engine="CYCLES")
        configure(journal, scene.cycles, device="CPU", samples=8, use_denoising=False)


def use_quick_lighting(journal: Journal, scene: Any) -> None:
    """The scene's own lights and world in a rough Cycles render: without a GPU, EEVEE is far slower."""
    configure(journal, scene.render, engine="CYCLES", use_motion_blur=False, use_persistent_data=False)
    # Some distributions build Blender without a denoiser, and a render that asks for one fails.
    denoise = bool(scene.cycles.denoiser)
    configure(journal, scene.cycles, samples=12 if denoise else 32, use_denoising=denoise)
    configure(journal, scene.cycles, time_limit=10, max_bounces=6)
    configure(journal, scene.cycles, denoising_prefilter="FAST", denoising_quality="FAST")


def render(view: SceneView) -> None:
    with _spare_result():
        bpy.ops.render.render(write_still=True, scene=view.scene.name, layer=view.view_layer.name)


@contextmanager
def _spare_result() -> Iterator[None]:
    """Keep the user's own Render Result, by rendering into a slot that they do not use."""
    result = _result()
    shown = result.render_slots.active_index if result else 0
    try:
        if result is not None:
            result.render_slots.active_index = _spare_slot(result, shown)
        yield
    finally:
        if result is not None:
            result.render_slots.active_index = shown
        elif made := _result():
            bpy.data.images.remove(made)


def _spare_slot(result: Any, shown: int) -> int:
    """The last slot that is empty, or was when we first took it. Python can neither clear nor remove one."""
    slots = result.render_slots
    for index in reversed(range(len(slots))):
        if (result.session_uid, index) in _our_slots and index != shown:
            return index
        _our_slots.discard((result.session_uid, index))
        if index != shown and _is_empty(result, index):
            break
    else:
        index = len(slots)
        slots.new(name="CoreAI")
    _our_slots.add((result.session_uid, index))
    return index


def _is_empty(result: Any, index: int) -> bool:
    result.render_slots.active_index = index
    with tempfile.TemporaryDirectory() as folder:
        try:
            result.save_render(str(Path(folder, "slot")))
        except RuntimeError:
            return True
    return False


def _result() -> Any:
    return next((image for image in bpy.data.images if image.type == "RENDER_RESULT"), None)


@functools.cache
def has_graphics() -> bool:
    """Whether Workbench and EEVEE can run. On Linux without EGL, Blender aborts where it should fail."""
    if sys.platform != "linux" or not bpy.app.background:
        return True
    try:
        egl = ctypes.CDLL("libEGL.so.1")
    except OSError:
        return False
    egl.eglGetDisplay.restype = egl.eglGetPlatformDisplay.restype = ctypes.c_void_p
    surfaceless = 0x31DD
    displays = (egl.eglGetPlatformDisplay(surfaceless, None, None), egl.eglGetDisplay(None))
    return any(egl.eglInitialize(ctypes.c_void_p(display), None, None) for display in displays)
