"""The file's own render settings, and its timeline."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Name
from ...tools.names import fold, quote_all
from .. import background
from ..background import simulations
from ..components import sync
from ..core import bake, rna, timeline
from ..core.edit import Edit
from ..core.timeline import AnyFrame, Frame
from ..physics import ranges
from ..render import output
from ..render.output import ENGINES
from ..render.render import MULTILAYER, use_format
from .toolset import world_command

# The parts of a scene that `properties` may reach.
_PARTS = ("render", "cycles", "eevee", "view_settings", "display_settings")


class SetRender(Arguments):
    engine: Name | None = Field(default=None, description="cycles, eevee or workbench.")
    samples: int | None = Field(default=None, ge=1, le=65_536)
    denoise: bool | None = Field(default=None, description="For Cycles.")
    width: int | None = Field(default=None, ge=4, le=16_384, description="Pixels. Alone, it keeps the shape.")
    height: int | None = Field(default=None, ge=4, le=16_384)
    fps: float | None = Field(default=None, ge=0.1, le=1000, description="Such as 24, 29.97 or 60.")
    start_frame: Frame | None = None
    end_frame: Frame | None = None
    output: Name | None = Field(
        default=None, description="In an allowed folder. Its suffix is the format: png, jpg, exr, mp4, webm."
    )
    multilayer: bool | None = Field(default=None, description="An .exr holds all view layers and passes.")
    exposure: float | None = Field(default=None, ge=-32, le=32, description="In stops: 1 is twice as bright.")
    view_transform: Name | None = Field(default=None, description="Such as AgX, Filmic or Standard.")
    transparent: bool | None = Field(default=None, description="Leave the sky out.")
    motion_blur: bool | None = None
    properties: rna.Properties = Field(
        default={}, description=f'Any others of {", ".join(_PARTS)}, as {{"cycles.max_bounces": 4}}.'
    )


@world_command.action(
    "set_render",
    group="shot",
    hint="engine?, width?, height?, fps?, endFrame?, exposure?",
    lua={"set_render": ()},
    sample={"engine": "cycles", "width": 1280, "height": 720, "fps": 30, "output": "shot.mp4"},
)
def set_render(arguments: SetRender, edit: Edit) -> str:
    """Change the file's render settings: engine, samples, resolution, frame rate, range, output, exposure.

    It renders nothing. `render` with quality "file" shows the result.
    """
    scene: Any = edit.scene
    if not arguments.model_fields_set:
        raise ToolError(f"Give the settings to change. The scene has {_described(scene)}.")
    start, rate = edit.journal.now(), timeline.fps(scene)
    edit.journal.checkpoint(scene, "", *_PARTS)
    if arguments.engine:
        scene.render.engine = _engine(arguments.engine)
    if arguments.output:
        output.direct_to(edit, arguments.output)
    given = _picture(arguments, edit) | _time(arguments, scene) | _others(arguments, scene)
    if arguments.multilayer is not None:
        _use_layers(scene.render.image_settings, arguments)
    rna.assign(edit, scene, given, "the scene")
    if scene.render.film_transparent and (arguments.transparent or arguments.output):
        output.keep_alpha(edit)
    if arguments.end_frame is not None:
        ranges.reach_scene_end(edit)
    timed = ["keyframes"] * bool(bpy.data.actions) + ["baked physics"] * bake.is_baked(scene)
    if (speed := timeline.fps(scene) / rate) != 1 and timed:
        edit.note(f"The {' and '.join(timed)} keep their frames, and play {speed:.3g} times as fast.")
    changed = edit.journal.changed_since(start) or edit.journal.is_fresh(scene)
    said = f"{'The scene has' if changed else 'Nothing changed: the scene already had'} {_described(scene)}"
    return f"{said}, and {quote_all(arguments.properties)} as given." if arguments.properties else f"{said}."


def _engine(name: str) -> str:
    """Any other engine is an add-on's code."""
    if engine := ENGINES.get(fold(name).removeprefix("blender").removesuffix("next")):
        return engine
    raise ToolError(f"engine is one of: {', '.join(ENGINES)}.")


def _use_layers(settings: Any, arguments: SetRender) -> None:
    if arguments.multilayer and arguments.output and not settings.file_format.startswith("OPEN_EXR"):
        raise ToolError("Only an .exr can be multilayer. Give an output that ends so.")
    if arguments.multilayer or settings.file_format == MULTILAYER:
        use_format(settings, MULTILAYER if arguments.multilayer else "OPEN_EXR")


def _picture(arguments: SetRender, edit: Edit) -> dict[str, Any]:
    settings: Any = edit.scene.render
    samples = {"CYCLES": "cycles.samples", ENGINES["eevee"]: "eevee.taa_render_samples"}.get(settings.engine)
    if arguments.samples and not samples:
        raise ToolError("Samples are for Cycles and EEVEE. Give one of those as engine.")
    if arguments.denoise is not None and settings.engine != "CYCLES":
        edit.note("denoise has no effect until the engine is Cycles.")
    given: dict[str, Any] = {
        str(samples): arguments.samples,
        "cycles.use_denoising": arguments.denoise,
        "view_settings.exposure": arguments.exposure,
        "view_settings.view_transform": arguments.view_transform,
        "render.film_transparent": arguments.transparent,
        "render.use_motion_blur": arguments.motion_blur,
    }
    if arguments.width or arguments.height:
        aspect = settings.resolution_x / settings.resolution_y
        width = arguments.width or max(round((arguments.height or 0) * aspect), 4)
        height = arguments.height or max(round(width / aspect), 4)
        given["render"] = {"resolution_x": width, "resolution_y": height, "resolution_percentage": 100}
    return {key: value for key, value in given.items() if value is not None}


def _time(arguments: SetRender, scene: Any) -> dict[str, Any]:
    start = scene.frame_start if arguments.start_frame is None else arguments.start_frame
    end = scene.frame_end if arguments.end_frame is None else arguments.end_frame
    if start > end:
        raise ToolError(f"The range would run from frame {start} to {end}. Give a later endFrame.")
    given: dict[str, Any] = {"frame_start": start, "frame_end": end}
    if arguments.fps:
        whole = math.ceil(arguments.fps)
        # 23.98, 29.97 and 59.94 are short for the rates of NTSC, which are slower by exactly 1.001.
        is_ntsc = abs(whole / arguments.fps - 1.001) < 0.0002
        given |= {"render.fps": whole, "render.fps_base": 1.001 if is_ntsc else whole / arguments.fps}
    return given


def _others(arguments: SetRender, scene: Any) -> dict[str, Any]:
    """`properties` by their paths from the scene. A bare name goes to the first part that has it."""
    given: dict[str, Any] = {}
    for key, value in arguments.properties.items():
        name = key.removeprefix("scene.")
        if (first := name.partition(".")[0]) not in _PARTS:
            parts = (part for part in _PARTS if first in getattr(scene, part).bl_rna.properties)
            name = f"{next(parts, 'render')}.{name}"
        if name in _PARTS and isinstance(value, dict):
            given |= {f"{name}.{inner}": each for inner, each in value.items()}
        else:
            given[name] = value
    if "render.engine" in map(fold, given):
        raise ToolError("Give engine as a field of its own, outside properties.")
    return given


def _described(scene: Any) -> str:
    settings = scene.render
    engine = output.engine_name(scene)
    samples = {"cycles": scene.cycles.samples, "eevee": scene.eevee.taa_render_samples}.get(engine)
    share = settings.resolution_percentage
    parts = [
        f"{engine} at {samples} samples" if samples else engine,
        f"{settings.resolution_x * share // 100} x {settings.resolution_y * share // 100} px",
        f"frames {scene.frame_start} to {scene.frame_end} at {timeline.fps(scene):.5g} fps",
        f"{scene.view_settings.view_transform} at exposure {scene.view_settings.exposure:.3g}",
        *(["a transparent sky"] if settings.film_transparent else []),
        f"output to {Path(settings.frame_path(frame=scene.frame_start)).name}",
        *(["multilayer"] if settings.image_settings.file_format == MULTILAYER else []),
    ]
    return ", ".join(parts)


class SetFrame(Arguments):
    frame: AnyFrame


@world_command.action("set_frame", group="shot", sample={"frame": 24})
def set_frame(arguments: SetFrame, edit: Edit) -> Steps[str]:
    """Go to a frame of the timeline. To only look at one, give `frame` to camera_snapshot."""
    scene: Any = edit.scene
    is_unkeyed = background.has_unkeyed_values(scene)
    if (arguments.frame, 0) == (scene.frame_current, scene.frame_subframe) and not is_unkeyed:
        return f"Nothing changed: the scene was already at frame {arguments.frame}."
    if is_unkeyed:
        yield from edit.ask("Go to another frame, and lose the changes that have no keyframe yet?")
        edit.note("Animated values that were changed and not keyed now follow their keyframes again.")
    yield from sync.before_frame_change(edit)
    edit.journal.on_undo_last(scene, partial(_evaluate_frame, scene.frame_current))
    edit.journal.checkpoint(scene, "")
    timeline.go_to(scene, arguments.frame)
    if simulations.is_unplayed(scene, arguments.frame):
        edit.note(
            "A simulation has not been played that far, so it shows an earlier frame. "
            "scene_tool's simulate plays rigid bodies. A snapshot plays everything, for its own picture."
        )
    if not scene.frame_start <= arguments.frame <= scene.frame_end:
        edit.note(f"That is outside the range, {scene.frame_start} to {scene.frame_end}.")
    return f"The scene is at frame {scene.frame_current}."


def _evaluate_frame(before: int, scene: Any) -> Steps[list[str]]:
    """Blender moves nothing when only the number is put back, and takes 0 for a negative one."""
    timeline.go_to(scene, scene.frame_current or min(before, 0), scene.frame_subframe)
    yield None
    return []
