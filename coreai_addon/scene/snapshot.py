"""`camera_snapshot`: a picture of the scene for the model."""

import base64
import math
import tempfile
from pathlib import Path

import bpy
from mathutils import Vector
from pydantic import Field

from ..agent.errors import ToolError
from ..agent.messages import Image
from ..agent.settings import Settings
from ..agent.tool import Result
from ..tools.arguments import Arguments
from ..tools.single import SingleTool
from . import bounds, rendering, viewport
from .edit import Edit
from .journal import Journal


class Snapshot(Arguments):
    width: int = Field(default=768, ge=16)
    height: int | None = Field(default=None, ge=16)


def take(arguments: Snapshot, edit: Edit) -> Result:
    width, height = arguments.width, arguments.height or max(arguments.width * 9 // 16, 16)
    if max(width, height) > edit.settings.max_snapshot_side:
        raise ToolError(
            f"A snapshot's side is at most {edit.settings.max_snapshot_side} px. Ask for a smaller one."
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "snapshot.jpg")
        if not viewport.capture(edit, path, width, height):
            _render(edit, path, width, height)
        encoded = base64.b64encode(path.read_bytes()).decode()
    return Result(encoded, images=(Image(encoded),), text="The snapshot is attached.")


TOOL = SingleTool("camera_snapshot", "See the scene as a picture.", Snapshot, take, reads=True)


def picture(settings: Settings) -> bytes:
    """A JPEG of the current scene."""
    assert bpy.context.scene is not None
    edit = Edit(bpy.context.scene, settings, Journal(), None)
    return base64.b64decode(take(Snapshot(), edit).value)


def _render(edit: Edit, path: Path, width: int, height: int) -> None:
    with rendering.temporarily() as journal:
        rendering.output_jpeg(journal, edit.scene, path, width, height)
        rendering.use_solid_shading(journal, edit.scene)
        if edit.scene.camera is None:
            journal.set(edit.scene, "camera", _framing_camera(edit, journal, width / height))
        rendering.render(edit)


def _framing_camera(edit: Edit, journal: Journal, aspect: float) -> bpy.types.Object:
    edit.view_layer.update()
    box = bounds.box(obj for obj in edit.view_layer.objects if not obj.hide_render)
    centre, radius = (box.center, max(box.size.length / 2, 1e-3)) if box else (Vector(), edit.space.metre)
    lens = journal.made(bpy.data.cameras.new("Snapshot"))
    camera = journal.made(bpy.data.objects.new("Snapshot", lens))
    assert edit.scene.collection is not None
    edit.scene.collection.objects.link(camera)
    distance = 1.05 * radius / math.sin(math.atan(math.tan(lens.angle / 2) / max(aspect, 1 / aspect)))
    direction = Vector((0.55, -0.8, 0.5)).normalized()
    camera.location = centre + direction * distance
    camera.rotation_euler = direction.to_track_quat("Z", "Y").to_euler()
    lens.clip_start, lens.clip_end = distance / 100, distance * 3
    return camera
