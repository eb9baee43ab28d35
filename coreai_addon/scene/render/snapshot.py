"""A snapshot that is rendered: one view, four views, or one view at several frames."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Quaternion
from pydantic import BaseModel

from ...agent.steps import at_once
from .. import background
from ..core.edit import Edit
from ..core.journal import Journal, temporarily
from ..core.view import SceneView
from ..spatial import framing
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array
from . import cutaway, labels, omissions, skeletons, solid, stand_ins, wires
from . import image as images
from . import render as rendering
from .viewport import Viewpoint

# Each view with the world's axes that run right and up in it.
_FOUR: dict[framing.Direction, tuple[int, int] | None] = {
    "corner": None,
    "top": (0, 1),
    "front": (0, 2),
    "right": (1, 2),
}


class Shot(BaseModel):
    path: Path
    # The whole picture's.
    width: int
    height: int
    target: str | None
    direction: Literal[framing.Direction, "four"] | None
    labels: bool
    frames: list[int]
    viewpoint: Viewpoint | None = None
    look: Literal["workbench", "stand_ins", "lit"] = "workbench"
    wires: list[str] = []


def grid(tiles: int) -> tuple[int, int]:
    """Columns and rows for so many frames."""
    rows = 2 if tiles == 4 else math.ceil(tiles / 4)
    return math.ceil(tiles / rows), rows


def through_camera(view: SceneView, target: Object | None, direction: str | None) -> Object | None:
    """The scene's camera that the picture is taken with, unless one is to be made for it."""
    camera = None if direction else target or view.scene.camera
    return camera if camera and camera.type == "CAMERA" else None


def leaves_no_trace(shot: Shot, scene: Any) -> bool:
    """Whether a Workbench `shot` can be taken in the open file itself."""
    # Any render puts animated properties back to their keys.
    disturbs = shot.frames or shot.wires or background.has_unkeyed_values(scene)
    return not disturbs and rendering.has_plain_format(scene)


def take(shot: Shot, edit: Edit) -> str:
    """Write the JPEG, and say what it shows."""
    with temporarily() as journal, ExitStack() as stack:
        return _Shoot(shot, edit, journal, stack).run()


class _Shoot:
    def __init__(self, shot: Shot, view: SceneView, journal: Journal, stack: ExitStack) -> None:
        self._shot, self._view, self._journal, self._stack = shot, view, journal, stack
        self._scene: Any = view.scene
        self._target = view.find(shot.target) if shot.target else None
        self._camera = None if shot.viewpoint else through_camera(view, self._target, shot.direction)
        self._rig = (
            self._target if self._target and self._target.type == "ARMATURE" and self._shows_bones() else None
        )
        self._is_cut_away = False
        self._columns, self._rows = (2, 2) if shot.direction == "four" else grid(len(shot.frames) or 1)

    def _shows_bones(self) -> bool:
        """On request, or where nothing else of the armature would be seen."""
        assert self._target is not None
        family = self._view.relations.family(self._target)
        return self._shot.labels or not any(obj.type in omissions.DRAWN for obj in family)

    def run(self) -> str:
        text = self._take() + " Bones are drawn as lines, with a dot at the head." * bool(self._rig)
        cut = " Rooms are cut open towards the camera. A render shows their walls and ceilings."
        return text + cut if self._is_cut_away else text

    def _take(self) -> str:
        shot = self._shot
        self._set_up()
        if shot.direction == "four":
            self._save(list(self._four_views()))
            return "It has four views. All but the corner view are without perspective."
        if shot.viewpoint:
            self._look_from(shot.viewpoint)
        elif self._camera:
            self._journal.set(self._scene, "camera", self._camera)
        else:
            self._aim(shot.direction or "corner", flat=False)
        tiles = [self._captioned(self._render(), f"frame {frame}") for frame in self._each_frame()]
        self._save(tiles or [self._render()])
        if shot.viewpoint:
            return "It is from where the user looks."
        return "It is the camera's view." if self._camera else f"It is the {shot.direction or 'corner'} view."

    def _set_up(self) -> None:
        shot, scene, journal = self._shot, self._scene, self._journal
        # At other frames, the scene's own view is that of the camera which the markers cut to.
        if not (shot.frames and self._camera and not self._target):
            self._stack.enter_context(rendering.without_camera_markers(scene))
        rendering.leave_out_extras(journal, scene)
        rendering.set_size(journal, scene, -(-shot.width // self._columns), -(-shot.height // self._rows))
        rendering.configure(journal, scene.render, pixel_aspect_x=1, pixel_aspect_y=1, film_transparent=False)
        if shot.wires:
            self._thicken([self._view.find(name) for name in shot.wires])
        if not rendering.has_plain_format(scene):
            rendering.set_format(scene, "BMP")
            scene.render.image_settings.color_management = "FOLLOW_SCENE"
        if shot.look == "workbench":
            self._stack.enter_context(solid.base_colors(solid.looks_in(self._view)))
            solid.use_workbench(journal, scene)
        else:
            (rendering.use_quick_lighting if shot.look == "lit" else stand_ins.use_cycles)(journal, scene)
            self._stack.enter_context(rendering.reporting())

    def _thicken(self, bare: list[Object]) -> None:
        """To about three pixels."""
        index = SceneIndex(self._view)
        span = self._target.dimensions.length if self._target else 0
        span = span or float(np.linalg.norm(np.ptp(self._outline(index, []), axis=0)))
        wires.thicken(self._view, bare, 2 * span / self._scene.render.resolution_x)
        self._view.forget()

    def _each_frame(self) -> Iterator[int]:
        for frame in self._shot.frames:
            for line in background.go_to(self._scene, frame):
                background.report(str(line))
            yield frame

    def _outline(self, index: SceneIndex, targets: list[Object]) -> Array:
        points = at_once(framing.subject_points(index, targets, with_ground=True))
        if self._rig and targets:
            self._view.view_layer.update()
            points = np.vstack((points, *skeletons.ends(self._rig)))
        return framing.with_room(points, self._view.space.metre)

    @cached_property
    def _points(self) -> Array:
        """Over all the frames, so that the camera stands still and the motion shows."""
        targets = [self._target] if self._target else []
        moments = self._each_frame() if self._shot.frames else [0]
        return np.concatenate([self._outline(SceneIndex(self._view), targets) for _ in moments])

    def _render(self, has_room: bool = True) -> Array:
        draft = self._shot.path.with_name("draft")
        with temporarily() as journal:
            # A lit picture through the scene's camera stands for the render.
            if not (self._camera and self._shot.look == "lit"):
                self._is_cut_away |= cutaway.open_rooms(self._view, journal, self._scene.camera)
            rendering.render(self._view, draft)
            pixels = images.load(draft)
            if self._shot.look == "lit":
                omissions.note_black(self._view, pixels)
            if self._rig:
                skeletons.draw(self._view, self._rig, self._scene.camera, pixels)
            if self._shot.labels and has_room:
                labels.draw(self._view, SceneIndex(self._view), self._scene.camera, self._target, pixels)
        return pixels

    def _four_views(self) -> Iterator[Array]:
        names = self._view.space.swap("X", "Y", "Z")
        for direction, axes in _FOUR.items():
            self._aim(direction, flat=axes is not None)
            caption = f"{direction}: {names[axes[0]]} right, {names[axes[1]]} up" if axes else direction
            yield self._captioned(self._render(has_room=direction in ("corner", "top")), caption)

    def _captioned(self, tile: Array, caption: str) -> Array:
        if self._columns > 1:
            size = max(16, self._shot.width // 48)
            images.paste(tile, images.text_image(caption, size), 0, max(len(tile) - size, 0))
            tile[0, :, :3] = tile[:, 0, :3] = 0
        return tile

    def _save(self, tiles: list[Array]) -> None:
        """From their pixels alone, so that the JPEG has no metadata."""
        tiles += [np.zeros_like(tiles[0])] * (self._columns * self._rows - len(tiles))
        rows = [
            np.hstack(tiles[start : start + self._columns]) for start in range(0, len(tiles), self._columns)
        ]
        images.save_jpeg(np.vstack(rows[::-1])[: self._shot.height, : self._shot.width], self._shot.path)

    def _new_camera(self, flat: bool) -> Any:
        camera: Any = bpy.data.objects.new("Snapshot", bpy.data.cameras.new("Snapshot"))
        camera.data.type = "ORTHO" if flat else "PERSP"
        self._scene.collection.objects.link(camera)
        self._journal.set(self._scene, "camera", camera)
        return camera

    def _look_from(self, viewpoint: Viewpoint) -> None:
        camera = self._new_camera(viewpoint.flat)
        lens, camera.matrix_world = camera.data, Matrix(viewpoint.matrix)
        lens.sensor_fit, lens.clip_start, lens.clip_end = "HORIZONTAL", *viewpoint.clip
        lens.ortho_scale, lens.lens = viewpoint.span, lens.sensor_width / viewpoint.span

    def _aim(self, direction: framing.Direction, flat: bool) -> None:
        points, rotation = self._points, framing.seen_from(direction)
        if direction not in ("top", "corner"):
            # From a little above, or the ground would be edge on and unseen.
            rotation @= Quaternion((1, 0, 0), -0.03 if flat else -0.15)
        camera = self._new_camera(flat)
        lens = camera.data
        position, zoom = framing.View.of(lens, self._scene).fit(
            rotation, points, 0.14 if self._target else 0.08
        )
        depths = (position - points) @ np.array(rotation.to_matrix())[:, 2]
        camera.location, camera.rotation_euler = position.tolist(), rotation.to_euler()
        lens.ortho_scale *= zoom
        lens.clip_start, lens.clip_end = depths.min() / 10, depths.max() * 50
        if self._is_hidden(camera, float(depths.min())):
            lens.clip_start = depths.min() * 0.99

    def _is_hidden(self, camera: Object, nearest: float) -> bool:
        """Whether a wall or a roof is in the way, which is then cut off."""
        self._view.view_layer.update()
        middle = (self._points.min(axis=0) + self._points.max(axis=0)) / 2
        return labels.first_seen(self._view, camera, middle, nearest * 0.89) is not None
