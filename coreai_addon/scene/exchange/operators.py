"""Runs Blender's importers and exporters, which exist only as operators."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...agent.errors import ToolError
from .. import rendering
from ..edit import Edit
from ..files import reason
from ..refs import alive

# The glTF importer and exporter move these, and FBX sets the frame rate.
_SCENE_SETTINGS = ("frame_start", "frame_end", "frame_current")
_RENDER_SETTINGS = ("fps", "fps_base", "engine")


def run(edit: Edit, operator: str, failure: str, **options: Any) -> None:
    """Call it with those of `options` that this version of Blender has. `failure` opens an error."""
    group, name = operator.split(".")
    function = getattr(getattr(bpy.ops, group), name)
    try:
        known = function.get_rna_type().properties
    except KeyError:
        raise ToolError(f"{failure}: this Blender lacks the format, or its add-on is turned off.") from None
    manager = bpy.context.window_manager
    window = bpy.context.window or (manager.windows[0] if manager and manager.windows else None)
    edit.leave_edit_mode(edit.view_layer.objects)
    with (
        _undisturbed(edit),
        bpy.context.temp_override(window=window, scene=edit.scene, view_layer=edit.view_layer),
    ):
        try:
            outcome = function(**{key: value for key, value in options.items() if key in known})
        except RuntimeError as error:
            last_line = str(error).strip().split("\nLocation:")[0].splitlines()[-1]
            raise ToolError(f"{failure} ({reason(RuntimeError(last_line))[:300]}).") from None
    if "FINISHED" not in outcome:
        raise ToolError(f"{failure}.")


@contextmanager
def _undisturbed(edit: Edit) -> Iterator[None]:
    layer = edit.view_layer
    layer.update()
    selected, active, collection = (
        set(layer.objects.selected),
        layer.objects.active,
        layer.active_layer_collection,
    )
    with rendering.temporarily() as journal:
        for attribute in _SCENE_SETTINGS:
            journal.keep(edit.scene, attribute)
        for attribute in _RENDER_SETTINGS:
            journal.keep(edit.scene.render, attribute)
        try:
            yield
        finally:
            for obj in selected.symmetric_difference(layer.objects.selected):
                if alive(obj):
                    obj.select_set(obj in selected, view_layer=layer)
            layer.objects.active, layer.active_layer_collection = active, collection
