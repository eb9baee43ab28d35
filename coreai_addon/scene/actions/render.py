"""The final picture, an image sequence or a video."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.messages import Image
from ...agent.steps import Steps
from ...agent.tool import Result
from ...tools import folders
from ...tools.arguments import Name
from ...tools.names import quote, quote_all
from .. import background
from ..checking.inspecting.parts import some
from ..core import timeline
from ..core.edit import Edit
from ..core.timeline import Frame
from ..core.view import SceneView
from ..io import staging
from ..physics import ranges
from ..render import file_outputs, graphics, omissions, sequence, solid, video, wires
from ..render import frames as job
from ..render import render as rendering
from ..render.render import MULTILAYER
from .toolset import world_command

_SUFFIXES = (*job.FORMATS, *video.FORMATS)
_MOST_FRAMES = 10_000
_PREVIEW_SIDE = 640


class Render(staging.Written):
    width: int | None = Field(default=None, ge=16, description="In pixels. Without it, the file's own.")
    height: int | None = Field(default=None, ge=16)
    samples: int = Field(default=64, ge=1, le=4096)
    seconds: float = Field(
        default=120, gt=0, le=1800, description="A frame's sampling stops after this long."
    )
    camera: Name | None = Field(default=None, description="Without it, the active camera.")
    transparent: bool = Field(default=False, description="Leave the sky out of a .png, .exr or .webm.")
    quality: job.Quality = Field(
        default="final",
        description="`preview` is small and rough. `solid` is quickest, and ignores lights. "
        "`file` uses the file's own engine, settings, compositor and sequencer.",
    )
    frame: Frame | None = Field(default=None, description="Of a still. Without it, the current one.")
    animation: bool = Field(default=False, description="Write numbered pictures of the scene's range.")
    start_frame: Frame | None = Field(default=None, description="In place of the scene's own.")
    end_frame: Frame | None = None
    frames: list[Frame] = Field(default=[], max_length=_MOST_FRAMES, description="In place of a range.")

    @property
    def suffix(self) -> str:
        return Path(self.file).suffix.lower()

    @property
    def has_range(self) -> bool:
        return self.start_frame is not None or self.end_frame is not None

    @property
    def is_still(self) -> bool:
        return not (self.animation or self.has_range or self.frames or self.suffix in video.FORMATS)


@world_command.action(
    "render",
    group="shot",
    measures=True,
    returns=True,
    sample={"file": "shot.png", "width": 16, "samples": 1},
)
def render(arguments: Render, edit: Edit) -> Steps[Result]:
    """Render a picture (.jpg, .png, .exr), numbered pictures, or a video with sound (.mp4, .webm).

    It uses Cycles, denoised. The file's render settings stay as they are. Outside a script, a sequence that
    was cut short resumes when it is asked for again, and a still with quality `file` is also shown to you.
    An .exr is multilayer if the file's output is. With `file`, the compositor's File Output nodes write too.
    """
    frames, recipe = _frames(arguments, edit.scene), _recipe(arguments, edit)
    if arguments.quality in ("solid", "file"):
        recipe.has_graphics = yield from graphics.is_available(edit)
    _note_surprises(arguments, edit)
    ranges.note_early_end(edit, max(frames))
    shown: list[Image] = []
    result: JsonObject = {"width": recipe.width, "height": recipe.height}

    def produce(paths: list[Path], is_sequence: bool = False) -> Steps[None]:
        is_shown = arguments.quality == "file" and arguments.is_still and not edit.in_script
        order = job.Order(
            recipe=recipe,
            frames=frames,
            paths=paths,
            is_sequence=is_sequence,
            is_shown=is_shown,
            file_outputs=file_outputs.allowed(edit) if arguments.quality == "file" else [],
        )
        if not (into := [each.folder for each in order.file_outputs]):
            yield from run(order, [])
        elif made := (yield from staging.send_found(edit, into, arguments.overwrite, partial(run, order))):
            result.update(some("fileOutputs", [str(path) for path in made]))

    def run(order: job.Order, drafts: list[Path]) -> Steps[None]:
        for output, draft in zip(order.file_outputs, drafts, strict=True):
            output.draft = str(draft)
        is_now = frames == [edit.scene.frame_current]
        if small := (yield from background.run(edit, job.render, order, doing="Rendering", still=is_now)):
            shown.append(Image(str(small)))

    if arguments.is_still or arguments.suffix in video.FORMATS:
        paths = yield from staging.send(edit, arguments, _SUFFIXES, lambda draft: produce([draft]))
        if not arguments.is_still:
            result |= {"frames": len(frames), "seconds": round(len(frames) / timeline.fps(edit.scene), 3)}
    else:
        paths = yield from _sequence_paths(arguments, edit, frames)
        yield from _write_sequence(edit, paths, arguments.overwrite, partial(produce, is_sequence=True))
        result |= {"frames": len(frames), "lastFile": str(paths[-1])}
    if job.format_for(edit.scene, arguments.suffix) == MULTILAYER:
        result["passes"] = {layer.name: _passes(layer) for layer in edit.scene.view_layers if layer.use}
    return Result({"file": str(paths[0]), **result}, images=tuple(shown))


def _passes(layer: Any) -> list[str]:
    switches = (prop for prop in layer.bl_rna.properties if prop.identifier.startswith("use_pass_"))
    names = [prop.identifier for prop in switches if getattr(layer, prop.identifier)]
    return [name.removeprefix("use_pass_") for name in names if not name.endswith("_accurate")]


def _frames(arguments: Render, scene: Any) -> list[int]:
    if arguments.is_still:
        return [scene.frame_current if arguments.frame is None else arguments.frame]
    if arguments.frame is not None or (arguments.frames and arguments.has_range):
        raise ToolError("Give frame for one picture, or else either frames or startFrame and endFrame.")
    if arguments.frames:
        frames = list(dict.fromkeys(arguments.frames))
        return frames if arguments.suffix in video.FORMATS else sorted(frames)
    start = scene.frame_start if arguments.start_frame is None else arguments.start_frame
    end = scene.frame_end if arguments.end_frame is None else arguments.end_frame
    if not 0 <= end - start < _MOST_FRAMES:
        raise ToolError(f"Frames {start} to {end} must be 1 to {_MOST_FRAMES:,} frames. Change endFrame.")
    return list(range(start, end + 1, scene.frame_step if arguments.quality == "file" else 1))


def _sequence_paths(arguments: Render, edit: Edit, frames: list[int]) -> Steps[list[Path]]:
    allowed = edit.settings.allowed_folders
    pattern = folders.writable(arguments.file, allowed, _SUFFIXES)
    paths = []
    for frame in frames:
        paths.append(folders.inside(sequence.frame_path(pattern, frame), allowed))
        yield None
    return paths


def _write_sequence(
    edit: Edit, paths: list[Path], overwrite: bool, produce: Callable[[list[Path]], Steps[None]]
) -> Steps[None]:
    """A script's files are written all or none. A call's own frames stay, so that it can resume."""
    if edit.in_script:
        yield from staging.send_all(edit, paths, overwrite, produce)
        return
    ours = sequence.unfinished_work(paths)
    yield from staging.require_free(edit, [path for path in paths if path not in ours], overwrite)
    try:
        yield from produce(paths)
    except ToolError as error:
        if written := sorted(path.name for path in sequence.unfinished_work(paths)):
            raise ToolError(
                f"{error} These frames were written, and stay: {quote_all(written, 3)}."
            ) from None
        raise


def _recipe(arguments: Render, view: SceneView) -> job.Recipe:
    camera = _camera(arguments, view)
    width, height = _size(arguments, view.scene.render)
    if max(width, height) > view.settings.max_snapshot_side:
        raise ToolError(
            f"A picture's side is at most {view.settings.max_snapshot_side} px. Give a smaller width."
        )
    if arguments.transparent and arguments.suffix in (".jpg", ".jpeg"):
        raise ToolError("A JPEG cannot be transparent. Write a .png.")
    if arguments.transparent and arguments.suffix == ".mp4":
        raise ToolError("An .mp4 cannot be transparent. Write a .webm, or a .png with animation set.")
    if arguments.suffix in video.FORMATS:
        video.require_encoder()
        # Video codecs store colour for blocks of two by two pixels.
        width, height = width + width % 2, height + height % 2
    given = {"samples", "seconds"} if arguments.quality == "final" else arguments.model_fields_set
    return job.Recipe(
        width=width,
        height=height,
        quality=arguments.quality,
        engine=view.scene.render.engine,
        samples=arguments.samples if "samples" in given else None,
        seconds=arguments.seconds if "seconds" in given else None,
        camera=camera.name if camera else None,
        transparent=arguments.transparent,
    )


def _camera(arguments: Render, view: SceneView) -> Object | None:
    """None where the timeline's markers choose, as they do at any frame but the current one."""
    if arguments.camera:
        return _named_camera(view, arguments.camera)
    scene: Any = view.scene
    is_now = arguments.is_still and arguments.frame is None
    cuts = sorted((marker for marker in scene.timeline_markers if marker.camera), key=lambda each: each.frame)
    if scene.camera is None and not cuts and not (arguments.quality == "file" and _uses_sequencer(scene)):
        raise ToolError("The scene has no camera. Use frame to make one that shows the subject.")
    if is_now and scene.camera and cuts:
        cut = next((marker for marker in reversed(cuts) if marker.frame <= scene.frame_current), cuts[0])
        if cut.camera != scene.camera:
            view.note(f"In an animation, the marker {quote(cut.name)} cuts to {quote(cut.camera.name)} here.")
    return scene.camera if is_now else None


def _named_camera(view: SceneView, name: str) -> Object:
    # A camera component is a child of the object that has it.
    found = next(
        (obj for obj in view.relations.family(view.find(name, "camera")) if obj.type == "CAMERA"), None
    )
    if found is None:
        raise ToolError(f"{quote(name)} is no camera. Name one, or leave camera out.")
    return found


def _size(arguments: Render, own: Any) -> tuple[int, int]:
    """A side that is not given keeps the proportions of the file's own picture."""
    aspect = own.resolution_x / own.resolution_y
    own_width = own.resolution_x * own.resolution_percentage / 100
    if arguments.quality in ("preview", "solid"):
        own_width = min(own_width, _PREVIEW_SIDE * min(aspect, 1))
    width = arguments.width or round(arguments.height * aspect if arguments.height else own_width)
    return max(width, 4), arguments.height or max(round(width / aspect), 4)


def _uses_sequencer(scene: Any) -> bool:
    return bool(scene.render.use_sequencer and video.strips_in(scene))


def _note_surprises(arguments: Render, view: SceneView) -> None:
    scene = view.scene
    is_dark = scene.world is None and not any(obj.type == "LIGHT" for obj in scene.objects)
    if (
        is_dark
        and arguments.quality != "solid"
        and not (arguments.quality == "file" and _uses_sequencer(scene))
    ):
        view.note("The scene has no light and no sky, so the picture is dark. Use set_lighting.")
    if arguments.quality == "final" and not rendering.can_denoise(scene):
        view.note("This Blender has no denoiser. More samples make the picture less grainy.")
    omissions.note_left_out(view, wires.find(view), solid.materials_in(view))
