"""Renders a picture without leaving a trace in the file."""

import ctypes
import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ..tools import main_thread
from .edit import Edit
from .journal import Journal


@contextmanager
def temporarily() -> Iterator[Journal]:
    """A journal whose edits are all taken back at the end of the block."""
    journal = Journal()
    try:
        yield journal
    finally:
        main_thread.run(journal.roll_back())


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
    # Blender fits these to the format when it changes, so the journal must see them first.
    output = scene.render.image_settings
    for attribute in ("color_mode", "color_depth", "file_format"):
        journal.keep(output, attribute)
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
    journal.keep(scene.view_settings, "look")
    configure(journal, scene.view_settings, view_transform="Standard", exposure=0, gamma=1)
    scene.view_settings.look = "None"
    world = journal.made(bpy.data.worlds.new("Snapshot"))
    journal.set(scene, "world", world)
    if has_graphics():
        world.color = (0.2, 0.21, 0.23)
        configure(journal, scene.render, engine="BLENDER_WORKBENCH")
        configure(journal, scene.display, render_aa="FXAA")
        shading = {
            "light": "STUDIO",
            "color_type": "MATERIAL",
            "show_xray": False,
            "show_object_outline": True,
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


def render(edit: Edit) -> None:
    had_result = any(image.type == "RENDER_RESULT" for image in bpy.data.images)
    bpy.ops.render.render(write_still=True, scene=edit.scene.name, layer=edit.view_layer.name)
    if not had_result:
        for image in [image for image in bpy.data.images if image.type == "RENDER_RESULT"]:
            bpy.data.images.remove(image)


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
