"""`camera_snapshot`: a picture of the scene for the model."""

import base64
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Quaternion
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.messages import Image
from ...agent.settings import Settings
from ...agent.tool import Result
from ...tools.arguments import Arguments, Name
from ...tools.single import SingleTool
from ..core.edit import Edit
from ..core.journal import Journal, temporarily
from ..render import image as images
from ..render import labels, viewport
from ..render import render as rendering
from ..spatial import framing
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array

# Each view with the world's axes that run right and up in it.
_FOUR: dict[framing.Direction, tuple[int, int] | None] = {
    "corner": None,
    "top": (0, 1),
    "front": (0, 2),
    "right": (1, 2),
}


class Snapshot(Arguments):
    name: Name | None = Field(default=None, alias="targetName")
    direction: Literal[framing.Direction, "four"] | None = None
    labels: bool = False
    shading: Literal["solid", "lit"] | None = None
    width: int = Field(default=768, ge=16)
    height: int | None = Field(default=None, ge=16)


def take(arguments: Snapshot, edit: Edit) -> Result:
    width = arguments.width
    height = arguments.height or max(width * 3 // 4 if arguments.direction == "four" else width * 9 // 16, 16)
    if max(width, height) > edit.settings.max_snapshot_side:
        raise ToolError(
            f"A snapshot's side is at most {edit.settings.max_snapshot_side} px. Ask for a smaller one."
        )
    text = "The snapshot is attached."
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "snapshot.jpg")
        is_plain = not (arguments.name or arguments.direction or arguments.labels or arguments.shading)
        if not (is_plain and viewport.capture(edit, path, width, height)):
            text = f"{text} {_Shoot(edit, arguments, path).run(width, height)}"
        encoded = base64.b64encode(path.read_bytes()).decode()
    return Result(encoded, images=(Image(encoded),), text=text)


TOOL = SingleTool(
    "camera_snapshot",
    "See the scene as a picture. All fields are optional. labels shows names.",
    Snapshot,
    take,
    reads=True,
)


def picture(settings: Settings, arguments: Snapshot | None = None) -> bytes:
    """A JPEG of the current scene."""
    assert bpy.context.scene is not None
    edit = Edit(bpy.context.scene, settings, Journal(), None)
    return base64.b64decode(take(arguments or Snapshot(), edit).value)


class _Shoot:
    """One snapshot that is rendered, in one view or four."""

    def __init__(self, edit: Edit, asked: Snapshot, path: Path) -> None:
        self._edit, self._asked, self._path = edit, asked, path
        self._target = edit.find(asked.name) if asked.name else None

    def run(self, width: int, height: int) -> str:
        """Write the picture, and say what it shows."""
        scene, asked = self._edit.scene, self._asked
        across = 2 if asked.direction == "four" else 1
        with temporarily() as journal, _without_camera_markers(scene):
            rendering.output_jpeg(journal, scene, self._path, -(-width // across), -(-height // across))
            (rendering.use_quick_lighting if asked.shading == "lit" else rendering.use_solid_shading)(
                journal, scene
            )
            if asked.direction == "four":
                images.save_jpeg(self._tiles(journal, width, height), self._path)
                return "It has four views. All but the corner view are without perspective."
            if asked.direction is None and self._target and self._target.type == "CAMERA":
                journal.set(scene, "camera", self._target)
            elif asked.direction or self._target or scene.camera is None or scene.camera.type != "CAMERA":
                self._aim(journal, asked.direction or "corner", flat=False)
                self._render()
                return f"It is the {asked.direction or 'corner'} view."
            self._render()
            return "It is the camera's view."

    @cached_property
    def _index(self) -> SceneIndex:
        return SceneIndex(self._edit)

    @cached_property
    def _points(self) -> Array:
        points = framing.subject_points(self._index, [self._target] if self._target else [], with_ground=True)
        return framing.with_room(points, self._edit.space.metre)

    def _render(self, has_room: bool = True) -> None:
        rendering.render(self._edit)
        if self._asked.labels and has_room:
            pixels = images.load(self._path)
            self._edit.view_layer.update()
            labels.draw(self._edit, self._index, self._edit.scene.camera, self._target, pixels)
            images.save_jpeg(pixels, self._path)

    def _tiles(self, journal: Journal, width: int, height: int) -> Array:
        tiles, names = [], self._edit.space.swap("X", "Y", "Z")
        for direction, axes in _FOUR.items():
            self._aim(journal, direction, flat=axes is not None)
            self._render(has_room=direction in ("corner", "top"))
            tile, size = images.load(self._path), max(16, width // 48)
            caption = f"{direction}: {names[axes[0]]} right, {names[axes[1]]} up" if axes else direction
            images.paste(tile, images.text_image(caption, size), 0, max(len(tile) - size, 0))
            tile[0, :, :3] = tile[:, 0, :3] = 0
            tiles.append(tile)
        return np.vstack((np.hstack(tiles[2:]), np.hstack(tiles[:2])))[:height, :width]

    def _aim(self, journal: Journal, direction: framing.Direction, flat: bool) -> None:
        scene, points, rotation = self._edit.scene, self._points, framing.seen_from(direction)
        if direction not in ("top", "corner"):
            # From a little above, or the ground would be edge on and unseen.
            rotation @= Quaternion((1, 0, 0), -0.03 if flat else -0.15)
        lens: Any = bpy.data.cameras.new("Snapshot")
        lens.type = "ORTHO" if flat else "PERSP"
        camera = bpy.data.objects.new("Snapshot", lens)
        assert scene.collection is not None
        scene.collection.objects.link(camera)
        journal.set(scene, "camera", camera)
        position, zoom = framing.View.of(lens, scene).fit(rotation, points, 0.14 if self._target else 0.08)
        depths = (position - points) @ np.array(rotation.to_matrix())[:, 2]
        camera.location, camera.rotation_euler = position.tolist(), rotation.to_euler()
        lens.ortho_scale *= zoom
        lens.clip_start, lens.clip_end = depths.min() / 10, depths.max() * 50
        if self._is_hidden(camera, float(depths.min())):
            lens.clip_start = depths.min() * 0.99

    def _is_hidden(self, camera: Object, nearest: float) -> bool:
        """Whether a wall or a roof is in the way, which is then cut off."""
        layer, middle = self._edit.view_layer, (self._points.min(axis=0) + self._points.max(axis=0)) / 2
        layer.update()
        return labels.first_seen(self._edit, camera, middle, nearest * 0.89) is not None


@contextmanager
def _without_camera_markers(scene: Scene) -> Iterator[None]:
    """A render switches to the camera of the current marker, whichever one the scene was given."""
    bound = [(marker, marker.camera) for marker in scene.timeline_markers if marker.camera]
    for marker, _ in bound:
        marker.camera = None
    try:
        yield
    finally:
        for marker, camera in bound:
            marker.camera = camera
