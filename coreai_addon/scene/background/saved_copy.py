"""The copy of the open file that the background Blender works on: saving it here, and opening it there."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...store.disk import cannot_write
from ...tools.names import quote, quote_all
from ..core import modes
from ..core.view import SceneView
from . import simulations, unkeyed
from .launch import ELSEWHERE
from .protocol import SavedCopy

_FILE = "copy.blend"


def save(view: SceneView, folder: Path) -> SavedCopy:
    """Write the copy into `folder`, and leave the open file exactly as it is."""
    layer, own = view.view_layer, Path(bpy.data.filepath)
    # Blender finds the disk caches by the name of the file.
    disk_cache = own.with_name(f"blendcache_{own.stem}") if bpy.data.filepath else None
    try:
        with _unnoticed():
            bpy.ops.wm.save_as_mainfile(
                filepath=str(folder / _FILE), copy=True, compress=False, check_existing=False
            )
        painted = _save_painted(view, folder)
    except (OSError, RuntimeError) as error:
        raise ToolError(cannot_write(f"a working copy in {folder.parents[1]}", error, ELSEWHERE)) from None
    return SavedCopy(
        path=folder / _FILE,
        scene=view.scene.name,
        view_layer=layer.name,
        trusted=_is_trusted(),
        painted=painted,
        unkeyed=unkeyed.find(view.scene),
        disk_cache=disk_cache if disk_cache and disk_cache.is_dir() else None,
    )


@contextmanager
def opened(copy: SavedCopy) -> Iterator[Scene]:
    """In the worker. The scene and its view layer are the context's within the block."""
    if copy.disk_cache:
        # Copies, as Blender deletes and rewrites the frames of a cache that it finds outdated.
        cache = copy.path.with_name(f"blendcache_{copy.path.stem}")
        cache.mkdir()
        for frame in copy.disk_cache.glob("*.bphys"):
            shutil.copy(frame, cache)
    bpy.ops.wm.open_mainfile(filepath=str(copy.path), load_ui=False, use_scripts=copy.trusted)
    context: Any = bpy.context
    scene = bpy.data.scenes[copy.scene]
    layer = scene.view_layers[copy.view_layer]
    windows = context.window_manager.windows
    for window in windows:
        window.scene, window.view_layer = scene, layer
    with context.temp_override(**({"window": windows[0]} if windows else {})):
        modes.leave_edit_mode(layer.objects)
        yield scene


def restore(copy: SavedCopy, view: SceneView, still: bool) -> Steps[None]:
    """In the worker: bring back what the .blend did not hold."""
    for name, path in copy.painted.items():
        if image := bpy.data.images.get((name, None)):
            _repaint(image, np.load(path))
    if fluids := simulations.replayed_fluids(view.scene):
        view.note(
            f"The fluid in {quote_all(fluids)} is not baked, so frames that were never played may lack it."
        )
    start = simulations.first_frame(view.scene)
    if start is not None and start <= view.scene.frame_current:
        yield from simulations.go_to(view.scene, view.scene.frame_current, from_start=True)
    view.view_layer.update()
    unkeyed.apply(copy.unkeyed, hold=still)
    view.view_layer.update()


def note_blocked_scripts(view: SceneView) -> None:
    if bpy.app.autoexec_fail:
        view.note(
            f"The file's Python was not run ({bpy.app.autoexec_fail_message}), so drivers may be wrong. "
            "The user can turn on Preferences > Save & Load > Auto Run Python Scripts."
        )


@contextmanager
def _unnoticed() -> Iterator[None]:
    """This save is not the user's: no add-on hears of it, nothing is packed, and no preview is drawn."""
    handlers: Any = bpy.app.handlers
    preferences: Any = bpy.context.preferences
    with ExitStack() as stack:
        for listeners in (handlers.save_pre, handlers.save_post, handlers.save_post_fail):
            stack.callback(listeners.extend, listeners[:])
            listeners.clear()
        for struct, attribute, value in (
            (preferences, "is_dirty", preferences.is_dirty),
            (preferences.filepaths, "file_preview_type", "NONE"),
            (bpy.data, "use_autopack", False),
        ):
            stack.callback(setattr, struct, attribute, getattr(struct, attribute))
            setattr(struct, attribute, value)
        yield


def _is_trusted() -> bool:
    """Whether the user lets this file's Python run. Older Blenders tell only of the preference."""
    if hasattr(bpy.app, "autoexec"):
        return bool(bpy.app.autoexec)
    preferences: Any = bpy.context.preferences
    excluded = any(
        fnmatch(bpy.data.filepath, rule.path if rule.use_glob else f"{rule.path}*")
        for rule in preferences.autoexec_paths
        if rule.path
    )
    return preferences.filepaths.use_scripts_auto_execute and not (excluded or bpy.app.autoexec_fail)


def _save_painted(view: SceneView, folder: Path) -> dict[str, Path]:
    painted: dict[str, Path] = {}
    image: Any
    for image in bpy.data.images:
        if not (image.is_dirty and image.users):
            continue
        if image.source not in ("FILE", "GENERATED") or image.library:
            view.note(
                f"The unsaved painting on {quote(image.name)} is left out. The user can save the image."
            )
            continue
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        painted[image.name] = folder / f"{len(painted)}.npy"
        np.save(painted[image.name], pixels.reshape(image.size[1], image.size[0], -1))
    return painted


def _repaint(image: Any, pixels: Any) -> None:
    rows, columns = pixels.shape[:2]
    if not image.size[0]:  # Its file has gone since it was loaded.
        image.source = "GENERATED"
    if tuple(image.size) != (columns, rows):
        image.scale(columns, rows)
    image.pixels.foreach_set(pixels.ravel())
    # Cycles and the exporters would read the file on disk otherwise.
    image.pack()
