"""The job that renders final pictures in the background Blender: a still, a sequence or a video."""

import base64
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, TypeAlias

import bpy
from pydantic import BaseModel

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from .. import background
from ..core.edit import Edit
from . import image, sequence, solid, stand_ins, video
from . import render as rendering
from .file_outputs import Redirection, redirect

FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".exr": "OPEN_EXR"}
Quality: TypeAlias = Literal["final", "preview", "solid", "file"]
_SHOWN_SIDE = 768
# The grey behind what is transparent, on which a caught shadow shows.
_BEHIND = 0.6
_LONGEST_RESOLUTION = 65_536
# What a burnt-in stamp may go on showing.
_STAMPS = ("camera", "date", "frame", "frame_range", "labels", "lens", "marker", "note", "scene", "time")


class Recipe(BaseModel):
    """How each picture is rendered."""

    width: int
    height: int
    quality: Quality
    engine: str
    # None leaves these to the quality.
    samples: int | None
    seconds: float | None
    # None leaves it to the scene and its markers.
    camera: str | None
    transparent: bool
    has_graphics: bool = False


class Order(BaseModel):
    recipe: Recipe
    frames: list[int]
    # A picture, a video, or for a sequence one picture for each frame.
    paths: list[Path]
    is_sequence: bool
    # Give back a still as a small JPEG, in base64.
    is_shown: bool = False
    file_outputs: list[Redirection] = []


def format_for(scene: Any, suffix: str) -> str:
    """An .exr keeps all its layers and passes where the file's own output does."""
    is_layered = suffix == ".exr" and scene.render.image_settings.file_format == rendering.MULTILAYER
    return rendering.MULTILAYER if is_layered else FORMATS.get(suffix, "PNG")


def render(order: Order, edit: Edit) -> Steps[str | None]:
    suffix = order.paths[0].suffix.lower()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        studio = _Studio(order, edit, format_for(edit.scene, suffix), stack)
        if order.is_sequence:
            places = dict(zip(order.frames, order.paths, strict=True))
            # A run that is cut short loses the files of File Output nodes, so it is not resumed.
            recipe = order.recipe.model_dump_json() + "".join(each.draft for each in order.file_outputs)
            yield from sequence.render(edit, places, recipe, studio.shoot)
        elif suffix in video.FORMATS:
            pictures = [folder / f"{number:06}.png" for number in range(len(order.frames))]
            for frame, picture in zip(order.frames, pictures, strict=True):
                yield from studio.shoot(frame, picture)
            yield "encoding"
            video.encode(edit, pictures, order.frames, order.paths[0], order.recipe.transparent)
        else:
            shown = folder / "shown.png" if order.is_shown else None
            yield from studio.shoot(order.frames[0], order.paths[0], shown)
            return _small_copy(shown) if shown else None
    return None


def _small_copy(path: Path) -> str:
    picture: Any = bpy.data.images.load(str(path))
    share = min(_SHOWN_SIDE / max(picture.size), 1)
    picture.scale(*(max(round(side * share), 1) for side in picture.size))
    pixels = image.pixels_of(picture)
    pixels[..., :3] += (1 - pixels[..., 3:]) * (_BEHIND - pixels[..., :3])
    pixels[..., 3] = 1
    image.save_jpeg(pixels, jpeg := path.with_suffix(".jpg"))
    return base64.b64encode(jpeg.read_bytes()).decode()


class _Studio:
    """The copy's scene, set up by a recipe."""

    def __init__(self, order: Order, edit: Edit, file_format: str, stack: ExitStack) -> None:
        self._edit, self._frames, self._recipe = edit, order.frames, order.recipe
        recipe, journal = order.recipe, edit.journal
        scene: Any = edit.scene
        if recipe.camera:
            stack.enter_context(rendering.without_camera_markers(scene))
            scene.camera = scene.objects.get(recipe.camera) or bpy.data.objects[recipe.camera]
        if recipe.quality == "file":
            _scale_to(scene.render, recipe.width, recipe.height)
            _follow_the_file(edit, recipe)
            redirect(order.file_outputs, order.is_sequence or len(order.frames) > 1)
        else:
            rendering.set_size(journal, scene, recipe.width, recipe.height)
            rendering.leave_out_extras(journal, scene)
            self._use_our_settings(stack)
        rendering.strip_metadata(scene, keep=_STAMPS if scene.render.use_stamp else ())
        rendering.set_format(scene, file_format, scene.render.film_transparent and file_format != "JPEG")
        scene.render.use_persistent_data |= len(order.frames) > 1 and recipe.quality != "file"
        if recipe.samples:
            scene.cycles.samples = scene.eevee.taa_render_samples = recipe.samples
        if recipe.seconds:
            scene.cycles.time_limit = recipe.seconds

    def shoot(self, frame: int, path: Path, png: Path | None = None) -> Steps[None]:
        scene, count = self._edit.scene, len(self._frames)
        if frame != scene.frame_current or count > 1:
            yield from background.go_to(scene, frame)
        where = f"frame {frame} ({self._frames.index(frame) + 1} of {count})" if count > 1 else ""
        yield where
        with rendering.reporting(where and f"{where}, "):
            is_layered = scene.render.image_settings.file_format == rendering.MULTILAYER
            rendering.render(self._edit, path, is_layered or self._recipe.quality == "file", png)

    def _use_our_settings(self, stack: ExitStack) -> None:
        recipe, journal = self._recipe, self._edit.journal
        scene: Any = self._edit.scene
        scene.render.film_transparent = recipe.transparent
        rendering.configure(journal, scene.render.image_settings, color_management="FOLLOW_SCENE", quality=90)
        if recipe.quality == "final":
            scene.render.engine, scene.cycles.use_denoising = "CYCLES", rendering.can_denoise(scene)
        elif recipe.quality == "preview":
            rendering.use_quick_lighting(journal, scene)
        elif (
            recipe.has_graphics
            and solid.is_light(self._edit)
            and not solid.draws_too_much(scene)
            and solid.can_show(looks := solid.looks_in(self._edit))
        ):
            stack.enter_context(solid.base_colors(looks))
            solid.use_workbench(journal, scene)
        else:
            stand_ins.use_cycles(journal, scene)


def _scale_to(settings: Any, width: int, height: int) -> None:
    """By the percentage, which also scales the sequencer's strips. A smaller resolution would crop them."""
    percent = min(max(round(100 * width / settings.resolution_x), 1), 100)
    percent = max(percent, -(-100 * max(width, height) // _LONGEST_RESOLUTION))
    settings.resolution_x, settings.resolution_y = (-(-100 * side // percent) for side in (width, height))
    settings.resolution_percentage = percent


def _follow_the_file(edit: Edit, recipe: Recipe) -> None:
    """All stays as the user set it, but for stereo pairs and what would run the file's Python."""
    scene: Any = edit.scene
    if scene.render.engine != recipe.engine:
        raise ToolError(
            f"The file's engine {quote(recipe.engine)} is an add-on's, and renders run without add-ons. "
            "Leave quality out to use Cycles, or let the user render it."
        )
    if not recipe.has_graphics:
        if recipe.engine != "CYCLES":
            raise ToolError(
                f"The file's engine, {recipe.engine}, needs OpenGL, and this computer has "
                "none. Leave quality out to use Cycles."
            )
        rendering.configure(edit.journal, scene.render, compositor_device="CPU")
    scene.render.use_multiview = False
    scene.render.film_transparent |= recipe.transparent
    # The sequencer and the compositor can render other scenes too.
    for each in bpy.data.scenes:
        for layer in each.view_layers:
            if (
                each.render.use_freestyle
                and layer.use_freestyle
                and layer.freestyle_settings.mode == "SCRIPT"
            ):
                layer.use_freestyle = False
                edit.note("Freestyle's Python scripts were not run, so their lines are left out.")
