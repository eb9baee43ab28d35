"""Runs Blender's importers and exporters, which exist only as operators."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...agent.errors import ToolError
from ..core.edit import Edit
from ..core.refs import alive
from .blend_file import reason

# The glTF importer moves these, and FBX sets the frame rate.
_SCENE_SETTINGS = ("frame_start", "frame_end")
_RENDER_SETTINGS = ("fps", "fps_base", "engine")


def run(operator: str, failure: str, **options: Any) -> None:
    """Call it with those of `options` that this version of Blender has. `failure` opens an error."""
    group, name = operator.split(".")
    function = getattr(getattr(bpy.ops, group), name)
    try:
        known = function.get_rna_type().properties
    except KeyError:
        raise ToolError(f"{failure}: this Blender lacks the format, or its add-on is turned off.") from None
    try:
        outcome = function(**{key: value for key, value in options.items() if key in known})
    except RuntimeError as error:
        last_line = str(error).strip().split("\nLocation:")[0].splitlines()[-1]
        raise ToolError(f"{failure} ({reason(RuntimeError(last_line))[:300]}).") from None
    if "FINISHED" not in outcome:
        raise ToolError(f"{failure}.")


@contextmanager
def undisturbed(edit: Edit) -> Iterator[None]:
    """For operators in the open file: they work on the call's scene, and the user's settings come back."""
    with _shown(edit), _settings_kept(edit):
        yield


@contextmanager
def _shown(edit: Edit) -> Iterator[None]:
    """Put the scene into the window: Blender crashes if the context names another than that shows."""
    window = bpy.context.window or bpy.data.window_managers[0].windows[0]
    scene, layer = window.scene, window.view_layer
    with bpy.context.temp_override(window=window):
        if scene != edit.scene:
            window.scene = edit.scene
        try:
            edit.leave_edit_mode(edit.view_layer.objects)
            yield
        finally:
            if window.scene != scene:
                window.scene, window.view_layer = scene, layer


@contextmanager
def _settings_kept(edit: Edit) -> Iterator[None]:
    layer = edit.view_layer
    layer.update()
    selected, active, collection = (
        set(layer.objects.selected),
        layer.objects.active,
        layer.active_layer_collection,
    )
    settings: list[tuple[Any, str]] = [(edit.scene, name) for name in _SCENE_SETTINGS]
    settings += [(edit.scene.render, name) for name in _RENDER_SETTINGS]
    values, frame = [getattr(*setting) for setting in settings], edit.scene.frame_current
    try:
        yield
    finally:
        for setting, value in zip(settings, values, strict=True):
            if getattr(*setting) != value:
                setattr(*setting, value)
        if edit.scene.frame_current != frame:
            edit.scene.frame_current = frame
            if frame < 0:  # The property takes 0 for it.
                edit.scene.frame_set(frame)
        for obj in selected.symmetric_difference(layer.objects.selected):
            if alive(obj):
                obj.select_set(obj in selected, view_layer=layer)
        layer.objects.active, layer.active_layer_collection = active, collection
