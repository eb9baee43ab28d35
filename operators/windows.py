"""What the add-on asks of Blender's windows. A timer has no window of its own, so each is looked up."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

import bpy
from bpy.types import Area, Region, SpaceView3D, Window

TAB = "CoreAI"
UNDO_STEP = "CoreAI Turn"


def every() -> list[Window]:
    manager = bpy.context.window_manager
    return list(manager.windows) if manager else []


def redraw() -> None:
    for area, region in _regions():
        if (area.type, region.type) in (("VIEW_3D", "UI"), ("PREFERENCES", "WINDOW")):
            region.tag_redraw()


def show_sidebar() -> None:
    """Bring the tab into sight, for a question that would otherwise wait unseen."""
    sidebars = [
        (area, region) for area, region in _regions() if (area.type, region.type) == ("VIEW_3D", "UI")
    ]
    if not sidebars or any(
        region.width > 1 and region.active_panel_category == TAB for _, region in sidebars
    ):
        return
    area, region = max(sidebars, key=lambda found: found[0].width * found[0].height)
    if isinstance(space := area.spaces.active, SpaceView3D) and not bpy.app.background:
        with bpy.context.temp_override(
            window=next(w for w in every() if w.screen == area.id_data), area=area
        ):
            space.show_region_ui = True
    # A sidebar has no tabs until it has been drawn once.
    with suppress(TypeError, AttributeError):
        region.active_panel_category = cast(Any, TAB)


def blocking_job() -> str:
    """What Blender is in the middle of, if that holds data which an edit could pull away from under it."""
    is_running: Any = bpy.app.is_job_running
    if is_running("RENDER") or is_running("OBJECT_BAKE"):
        return "the render"
    running = (operator for window in every() for operator in window.modal_operators)
    return next((item.name for item in running if item.bl_options & {"BLOCKING", "MACRO"}), "")


def push_undo(*, within_undo: bool = False) -> None:
    """Make an undo step of all that has changed since the last one."""
    operators: Any = bpy.ops
    with bpy.context.temp_override(window=bpy.context.window or next(iter(every()), None)):
        if within_undo:
            # Blender makes no step for an operator while it is undoing.
            operators.ed.undo_push(message=UNDO_STEP)
        else:
            operators.coreai.undo_step("EXEC_DEFAULT", True)


def _regions() -> Iterator[tuple[Area, Region]]:
    for window in every():
        for area in window.screen.areas:
            yield from ((area, region) for region in area.regions)
