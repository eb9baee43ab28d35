"""What every picture that is rendered shares: the settings, and the render itself."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...store.disk import cannot_write
from .. import background
from ..core import rna
from ..core.journal import Journal
from ..core.view import SceneView
from . import render_result

MULTILAYER = "OPEN_EXR_MULTILAYER"
_EXTRAS = ("use_border", "use_compositing", "use_freestyle", "use_multiview", "use_sequencer", "use_stamp")
_SAMPLE = re.compile(r"(\d+) ?/ ?(\d+)(?: samples)?$")


def configure(journal: Journal, struct: Any, **values: Any) -> None:
    """Set those of `values` that this version of Blender has."""
    for attribute, value in values.items():
        if hasattr(struct, attribute) and getattr(struct, attribute) != value:
            journal.set(struct, attribute, value)


def set_size(journal: Journal, scene: Any, width: int, height: int) -> None:
    configure(journal, scene.render, resolution_x=width, resolution_y=height, resolution_percentage=100)


def leave_out_extras(journal: Journal, scene: Any) -> None:
    """Make the next render the camera's whole view and nothing else."""
    configure(journal, scene.render, **dict.fromkeys(_EXTRAS, False))


def set_format(scene: Any, file_format: str, with_alpha: bool = False) -> None:
    """Only for a copy: Blender fits other settings to the format, and they cannot all be put back."""
    output = scene.render.image_settings
    use_format(output, file_format)
    if file_format not in ("FFMPEG", MULTILAYER):
        output.color_mode = "RGBA" if with_alpha else "RGB"


def use_format(output: Any, file_format: str) -> None:
    if output.file_format != file_format:
        rna.offer_format(output, file_format)
        output.file_format = file_format


def has_plain_format(scene: Any) -> bool:
    """Whether the scene's own output settings give an ordinary picture, as the screen would show it."""
    output = scene.render.image_settings
    is_ordinary = output.file_format in ("PNG", "JPEG") and output.color_mode != "BW"
    return is_ordinary and output.color_depth != "16" and output.color_management == "FOLLOW_SCENE"


def strip_metadata(scene: Any, keep: tuple[str, ...] = ()) -> None:
    """Blender writes the .blend's path, and more, into each picture."""
    for name in scene.render.bl_rna.properties.keys():  # noqa: SIM118 - an RNA collection yields its values
        if name.startswith("use_stamp_") and name.removeprefix("use_stamp_") not in keep:
            setattr(scene.render, name, False)


def can_denoise(scene: Any) -> bool:
    """Some Linux distributions build Blender without a denoiser. The choice of one then reads as empty."""
    return bool(scene.cycles.denoiser)


def use_quick_lighting(journal: Journal, scene: Any) -> None:
    """The scene's own lights and world in a rough Cycles render: without a GPU, EEVEE is far slower."""
    configure(journal, scene.render, engine="CYCLES", use_motion_blur=False)
    denoise = can_denoise(scene)
    configure(journal, scene.cycles, samples=12 if denoise else 32, use_denoising=denoise)
    configure(journal, scene.cycles, time_limit=10, max_bounces=6)
    configure(journal, scene.cycles, denoising_prefilter="FAST", denoising_quality="FAST")


def render(view: SceneView, path: Path, all_layers: bool = False, png: Path | None = None) -> None:
    """Write the picture to exactly `path`. Only a copy's last render may also give a `png`, for a screen."""
    with render_result.spared():
        bpy.ops.render.render(scene=view.scene.name, layer="" if all_layers else view.view_layer.name)
        # Blender's own writing would read braces and # in the path as a template.
        try:
            render_result.find().save_render(str(path), scene=view.scene)
            if png:
                scene: Any = view.scene
                set_format(scene, "PNG", with_alpha=True)
                output = scene.render.image_settings
                output.color_management, output.color_depth = "FOLLOW_SCENE", "8"
                render_result.find().save_render(str(png), scene=scene)
        except RuntimeError as error:
            raise ToolError(cannot_write("the picture", error, "set TMPDIR to another folder")) from None


@contextmanager
def reporting(prefix: str = "") -> Iterator[None]:
    """In the background Blender: tell of each sample of the renders in this block."""

    def tell(statistics: str, *_: object) -> None:
        count = _SAMPLE.search(statistics.strip())
        background.report(f"{prefix}sample {count[1]} of {count[2]}" if count else "")

    listeners: Any = bpy.app.handlers.render_stats
    listeners.append(tell)
    try:
        yield
    finally:
        listeners.remove(tell)


@contextmanager
def without_camera_markers(scene: Any) -> Iterator[None]:
    """A render switches to the camera of the current marker, whichever one the scene was given."""
    bound = [(marker, marker.camera) for marker in scene.timeline_markers if marker.camera]
    for marker, _ in bound:
        marker.camera = None
    try:
        yield
    finally:
        for marker, camera in bound:
            marker.camera = camera
