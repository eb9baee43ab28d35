"""`camera_snapshot`: a picture of the scene for the model."""

import base64
import tempfile
from pathlib import Path
from typing import Any, Literal

import bpy
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.messages import Image
from ...agent.settings import Settings
from ...agent.steps import Steps
from ...agent.tool import Result
from ...tools import main_thread
from ...tools.arguments import Arguments, Name
from ...tools.single import SingleTool
from .. import background
from ..core.edit import Edit
from ..core.journal import Journal
from ..core.timeline import AnyFrame
from ..physics import ranges
from ..render import graphics, omissions, snapshot, solid, wires
from ..render.snapshot import Shot
from ..render.viewport import Viewport
from ..spatial import framing

_MOST_FRAMES = 12
# Without a GPU, Workbench took 15 times as long as Cycles for 5,000 objects, and it cannot be stopped.
_MOST_FOR_WORKBENCH = 2000


class Snapshot(Arguments):
    name: Name | None = Field(default=None, alias="targetName")
    direction: Literal[framing.Direction, "four"] | None = None
    labels: bool = False
    shading: Literal["solid", "lit"] | None = None
    width: int = Field(default=768, ge=16, description="Of all frames together.")
    height: int | None = Field(default=None, ge=16)
    frame: AnyFrame | None = None
    frames: list[AnyFrame] = Field(default=[], max_length=_MOST_FRAMES)


def take(arguments: Snapshot, edit: Edit) -> Steps[Result]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        shot = _plan(arguments, edit, Path(folder, "snapshot.jpg"))
        text = yield from _shoot(shot, arguments, edit)
        encoded = base64.b64encode(shot.path.read_bytes()).decode()
    text = " ".join(["The snapshot is attached.", text, *edit.notes])
    return Result(encoded, images=(Image(encoded),), text=text)


TOOL = SingleTool(
    "camera_snapshot",
    "See the scene as a picture. All fields are optional. labels shows names, and a rig's bones.",
    Snapshot,
    take,
    reads=True,
)


def picture(settings: Settings, arguments: Snapshot | None = None) -> bytes:
    """A JPEG of the current scene."""
    assert bpy.context.scene is not None
    edit = Edit(bpy.context.scene, settings, Journal(), None)
    return base64.b64decode(main_thread.run(take(arguments or Snapshot(), edit)).value)


def _plan(asked: Snapshot, edit: Edit, path: Path) -> Shot:
    frames = list(dict.fromkeys([*([] if asked.frame is None else [asked.frame]), *asked.frames]))
    if len(frames) > 1 and asked.direction == "four":
        raise ToolError("Four views go with one frame. Choose one direction, or give frame for frames.")
    width, height = _size(asked, edit, len(frames) or 1)
    if max(frames, default=edit.scene.frame_end) > edit.scene.frame_end:
        edit.note(f"The timeline, and any simulation, ends at frame {edit.scene.frame_end}.")
    ranges.note_early_end(edit, min(max(frames, default=edit.scene.frame_current), edit.scene.frame_end))
    if max(width, height) > edit.settings.max_snapshot_side:
        raise ToolError(
            f"A snapshot's side is at most {edit.settings.max_snapshot_side} px. Ask for a smaller one."
        )
    return Shot(
        path=path,
        width=width,
        height=height,
        target=edit.find(asked.name).name if asked.name else None,
        direction=asked.direction,
        labels=asked.labels,
        frames=frames,
    )


def _size(asked: Snapshot, edit: Edit, tiles: int) -> tuple[int, int]:
    """Without a height, a camera's view has the proportions of its render, so that it shows the same."""
    if asked.height:
        return asked.width, asked.height
    aspect = 4 / 3 if asked.direction == "four" or tiles > 1 else 16 / 9
    target = edit.find(asked.name) if asked.name else None
    if snapshot.through_camera(edit, target, asked.direction) and not _viewport(asked, edit):
        own: Any = edit.scene.render
        aspect = own.resolution_x * own.pixel_aspect_x / (own.resolution_y * own.pixel_aspect_y)
    columns, rows = snapshot.grid(tiles)
    aspect *= columns / rows
    width = asked.width
    if "width" not in asked.model_fields_set:
        width = max(round(width * min(aspect, 1)), 384 * columns if tiles > 1 else 16)
    return width, max(int(width / aspect + 1e-6), 16)


def _viewport(asked: Snapshot, edit: Edit) -> Viewport | None:
    """The user's own view, which a call gets unless it asks for another."""
    other = asked.name or asked.direction or asked.labels or asked.shading or asked.frames
    return None if other or asked.frame is not None else Viewport.of(edit.scene)


def _shoot(shot: Shot, asked: Snapshot, edit: Edit) -> Steps[str]:
    looks, bare, viewport = solid.looks_in(edit), wires.find(edit), _viewport(asked, edit)
    omissions.note_left_out(edit, bare, looks)
    is_simple = solid.can_show(looks)
    if viewport and (is_simple or not viewport.is_solid):
        with solid.base_colors(looks if viewport.is_solid else {}):
            viewport.capture(shot.path, shot.width, shot.height)
        text, is_workbench = "It is the user's own view.", viewport.is_solid
    else:
        shot.viewpoint = viewport.viewpoint(shot.width, shot.height) if viewport else None
        shot.wires = [] if asked.shading == "lit" else [obj.name for obj in bare]
        text = yield from _render(shot, edit, asked.shading == "lit", is_simple)
        is_workbench = shot.look == "workbench"
    if is_workbench and any(look.patterned for look in looks.values()):
        edit.note('Patterns such as wood are drawn as one colour. shading "lit" shows them.')
    return text


def _render(shot: Shot, edit: Edit, is_lit: bool, is_simple: bool) -> Steps[str]:
    is_simple = is_simple and len(edit.scene.objects) <= _MOST_FOR_WORKBENCH and solid.is_light(edit)
    is_simple = is_simple and not solid.draws_too_much(edit.scene)
    is_harmless = snapshot.leaves_no_trace(shot, edit.scene)
    if is_lit:
        shot.look = "lit"
    elif is_simple and ((is_harmless and not bpy.app.background) or (yield from graphics.is_available(edit))):
        if is_harmless:
            return snapshot.take(shot, edit)
    else:
        shot.look = "stand_ins"
    doing = "Taking a snapshot"
    return str((yield from background.run(edit, snapshot.take, shot, doing=doing, still=not shot.frames)))
