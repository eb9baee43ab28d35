"""Copies of a scene in the data folder, to which the sidebar can go back after later turns and saves."""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...store.disk import cannot_write
from ...store.files import write_atomically
from ...store.home import home
from ...tools.names import quote
from ..core import marks, refs
from ..core.edit import Edit
from ..core.marks import Mark
from . import append as appending
from . import backups, reload

VERSION = 1
MOST_KEPT = 200
# Blender's window stands still while one is written.
MOST_SECONDS = 1.0
# Of the room for all, the most that one may take.
_SHARE = 4
_BYTES_PER_CORNER = 30
_BYTES_PER_OBJECT = 2500
# For each file load, the estimated size of a scene that has proved too large or too slow.
_too_large: dict[int, int] = {}


@dataclass(frozen=True)
class RestorePoint:
    path: Path
    scene: str
    # Those of the turns that were in the scene.
    marks: dict[str, Mark]
    written: float

    def object_names(self) -> set[str]:
        try:
            return set(appending.contents(self.path, ["objects"])["objects"])
        except OSError:
            raise ToolError(f"The restore point {self.path} is damaged. Use Edit > Undo History.") from None

    def target(self) -> Scene:
        """The open scene that it is a copy of."""
        if found := bpy.data.scenes.get(self.scene) or (len(bpy.data.scenes) == 1 and bpy.data.scenes[0]):
            return found
        raise ToolError(
            f"There is no scene {quote(self.scene)} any more. Give that name to the one to restore."
        )


def write(name: str, scene: Scene, room: int) -> None:
    """Keep `scene` as it is now. `room` is the bytes for all points. Raises ToolError with why it cannot."""
    size = _estimate()
    if size > room / _SHARE or size > _too_large.get(refs.loads, room) / 2:
        raise ToolError(
            "This file is too large for restore points: one may take "
            f"{room / _SHARE / 1e6:,.0f} MB and {MOST_SECONDS:g} s. Revert Turn and Ctrl+Z still work."
        )
    path, started = _path(name), time.thread_time()
    own = {key: mark for key, mark in marks.read().items() if mark.scene == scene.name}
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        bpy.ops.ed.flush_edits()
        backups.write(path, {scene}, path_remap="RELATIVE")
        if path.stat().st_size > room / _SHARE or time.thread_time() - started > MOST_SECONDS:
            _too_large[refs.loads] = size
    except (OSError, RuntimeError) as error:
        raise ToolError(cannot_write("a restore point", error, "set COREAI_HOME to another folder")) from None
    facts = {"version": VERSION, "scene": scene.name, "marks": own, "written": time.time()}
    write_atomically(path.with_suffix(".json"), json.dumps(facts).encode())


def find(name: str) -> RestorePoint | None:
    path = _path(name)
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        facts = json.loads(path.with_suffix(".json").read_bytes())
        if facts["version"] <= VERSION and path.exists():
            own = {key: Mark(*values) for key, values in facts["marks"].items()}
            return RestorePoint(path, facts["scene"], own, facts["written"])
    return None


def discard(name: str) -> None:
    for suffix in ("json", "before.jpg", "after.jpg", "blend"):
        with suppress(OSError):
            beside(name, suffix).unlink()


def beside(name: str, suffix: str) -> Path:
    """A file that belongs to the point, and goes with it."""
    return _path(name).with_suffix(f".{suffix}")


def prune(room: int) -> None:
    """Remove the oldest points beyond `room` bytes or `MOST_KEPT`. Any thread may call it."""
    # Another Blender may be pruning too, and the next turn tries again.
    with suppress(OSError), os.scandir(home() / "restore") as entries:
        found = [(entry.stat(), Path(entry.name).stem) for entry in entries if entry.name.endswith(".blend")]
        for number, (status, name) in enumerate(sorted(found, key=lambda pair: -pair[0].st_mtime_ns)):
            room -= status.st_size
            if room < 0 or number >= MOST_KEPT:
                discard(name)


def restore(point: RestorePoint, edit: Edit) -> Steps[str]:
    """Put the point in the place of the scene that `edit` works in."""
    yield "Restoring the scene"
    before, name = edit.scene, edit.scene.name
    backups.write_recovery_copy()
    images = {image.name: image for image in bpy.data.images if not image.library}
    scene = reload.restore(edit, point.path, point.scene)
    backups.hand_over(before, scene)
    _keep_open_images(images)
    scene.name = name
    others = {key: mark for key, mark in marks.read().items() if mark.scene not in (name, point.scene)}
    marks.write(others | {key: mark._replace(scene=name) for key, mark in point.marks.items()})
    return ""


def _keep_open_images(images: dict[str, Any]) -> None:
    """A point knows a picture's file only where it was at the time."""
    for name, image in images.items():
        restored: Any = bpy.data.images.get((name, None))
        if restored is None or restored == image:
            continue
        is_lost = restored.source == "FILE" and not restored.packed_file
        if is_lost and not Path(bpy.path.abspath(restored.filepath)).exists():
            restored.user_remap(image)
            bpy.data.images.remove(restored)
            image.name = name


def _estimate() -> int:
    data: Any = bpy.data
    corners = sum(len(mesh.loops) for mesh in data.meshes if not mesh.library)
    packed: int = sum(image.packed_file.size for image in data.images if image.packed_file)
    return corners * _BYTES_PER_CORNER + len(bpy.data.objects) * _BYTES_PER_OBJECT + packed


def _path(name: str) -> Path:
    return home() / "restore" / f"{name}.blend"
