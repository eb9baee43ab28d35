"""Copies of scenes on disk: the state that `reload_scene` goes back to, and what it would lose."""

import functools
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import bpy
from bpy.types import Scene

from ...agent.errors import ToolError
from ...store.disk import cannot_write
from ...store.home import home
from ...tools.names import quote
from ..core import refs
from . import append as appending

_RECOVERY_COPIES_KEPT = 20
_RECOVERY_NAME = "-".join("[0-9]" * digits for digits in (8, 6, 9)) + ".blend"
# For each scene, by (file load, scene), its copy and the name that it has there.
_copies: dict[tuple[int, int], tuple[Path, str]] = {}


def remember_if_unsaved(scene: Scene) -> None:
    if not bpy.data.filepath and _key(scene) not in _copies:
        remember(scene)


def remember(scene: Scene) -> None:
    for key in [key for key in _copies if key[0] != refs.loads]:
        _copies.pop(key)[0].unlink(missing_ok=True)
    try:
        path = Path(_folder().name, f"{scene.session_uid}-{time.time_ns()}.blend")
        write(path, {scene})
    except (OSError, RuntimeError) as error:
        what = "a copy of the unsaved scene to the temporary folder"
        raise ToolError(cannot_write(what, error, "save the file first")) from None
    _copies[_key(scene)] = (path, scene.name)


def hand_over(old: Scene, new: Scene) -> None:
    """`new` has taken the place of `old`, and reloads to the same state."""
    if _key(old) in _copies:
        _copies[_key(new)] = _copies[_key(old)]


@contextmanager
def source(scene: Scene) -> Iterator[tuple[Path, str]]:
    """A file that Blender can append the earlier `scene` from, and the scene's name in it."""
    if bpy.data.filepath:
        with _copy_of_saved_file() as path:
            if scene.name in appending.contents(path, ["scenes"])["scenes"]:
                yield path, scene.name
                return
    if _key(scene) not in _copies:
        raise ToolError(
            f"The saved file has no scene {quote(scene.name)}: it is new or renamed. Save it first."
        )
    yield _copies[_key(scene)]


def write_recovery_copy() -> Path:
    folder = home() / "recovery"
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09}.blend"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # What is done in Edit Mode or Sculpt Mode is not yet in the mesh.
        bpy.ops.ed.flush_edits()
        # The scene may have used one of these when it was saved, and then that is replaced too.
        shelved = (block for block in refs.all_blocks() if block.use_fake_user and not block.library)
        write(path, {*bpy.data.scenes, *bpy.data.texts, *(each for each in shelved if _is_work(each))})
    except (OSError, RuntimeError) as error:
        why = cannot_write(f"a recovery copy to {folder}", error, "set COREAI_HOME to another folder")
        raise ToolError(f"The scene was not reloaded. {why}") from None
    # One that the user has renamed, in order to keep it, stays.
    for old in sorted(folder.glob(_RECOVERY_NAME))[:-_RECOVERY_COPIES_KEPT]:
        old.unlink()
    return path


def _is_work(block: bpy.types.ID) -> bool:
    return not isinstance(block, bpy.types.Brush | bpy.types.Screen | bpy.types.WorkSpace)


@contextmanager
def _copy_of_saved_file() -> Iterator[Path]:
    """Blender cannot append from the open file. The copy lies beside it, so that relative paths hold."""
    saved = Path(bpy.data.filepath)
    path = saved.with_name(f".coreai-reload-{time.time_ns()}.blend")
    try:
        shutil.copyfile(saved, path)
        yield path
    except OSError as error:
        why = cannot_write(f"a copy of {saved.name} beside it", error, "use File > Revert")
        raise ToolError(f"The scene was not reloaded. {why}") from None
    finally:
        path.unlink(missing_ok=True)


def write(
    path: Path, blocks: set[bpy.types.ID], path_remap: Literal["ABSOLUTE", "RELATIVE"] = "ABSOLUTE"
) -> None:
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            layer.objects.keys()  # Brings the layer up to date, which writing takes for granted.
    bpy.data.libraries.write(str(path), blocks, path_remap=path_remap)


def _key(scene: Scene) -> tuple[int, int]:
    return refs.loads, scene.session_uid


@functools.cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="coreai-")
