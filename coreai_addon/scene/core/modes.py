"""Objects in Edit Mode, whose geometry lives outside their data-block until the mode ends."""

from collections.abc import Iterable

import bpy


def leave_edit_mode(objects: Iterable[bpy.types.Object]) -> bool:
    """Return to Object Mode, keeping the user's edits, if one of `objects` is in another mode."""
    busy = next((obj for obj in objects if obj.mode != "OBJECT"), None)
    if busy is None:
        return False
    manager = bpy.context.window_manager
    window = bpy.context.window or (manager.windows[0] if manager and manager.windows else None)
    with bpy.context.temp_override(window=window):
        if bpy.ops.object.mode_set.poll():  # type: ignore[call-arg]
            bpy.ops.object.mode_set(mode="OBJECT")
    return True
