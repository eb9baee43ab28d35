"""What the add-on asks of Blender's windows. A timer has no window of its own, so each is looked up."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import bpy
from bpy.types import Area, Region, Scene, SpaceView3D, Window

if TYPE_CHECKING:
    from ..coreai_addon.scene.core.refs import Ref

TAB = "CoreAI"


@dataclass(frozen=True)
class Place:
    """Where a prompt was given."""

    # The window's address, since a reference to a window that has closed is not safe to use.
    window: int
    scene: "Ref[Scene]"

    @classmethod
    def here(cls, scene: Scene | None = None) -> "Place":
        from ..coreai_addon.scene.core.refs import Ref

        window, scene = bpy.context.window, scene or bpy.context.scene
        assert scene is not None
        return cls(window.as_pointer() if window else 0, Ref(scene))

    def find_window(self) -> Window | None:
        """Its own if that still shows the scene, or else another that does."""
        scene = self.scene.get()
        ranked = sorted(every(), key=lambda one: (one.scene != scene, one.as_pointer() != self.window))
        return next((window for window in ranked if not window.screen.is_temporary), None)

    def now(self) -> "Place":
        """Itself, or if its scene has been replaced, the scene that its window shows."""
        with at_work(self):
            return self if self.scene.get() else Place.here()


# That of the work in hand.
working_in: Place | None = None


def at_work(place: Place | None = None) -> AbstractContextManager[object]:
    """Make the work's window Blender's context, and with it that window's scene, view layer and mode."""
    place = place or working_in
    window = place.find_window() if place else None
    if window is None or window == bpy.context.window:
        return nullcontext()
    return cast(AbstractContextManager[object], bpy.context.temp_override(window=window))


def every() -> list[Window]:
    manager = bpy.context.window_manager
    return list(manager.windows) if manager else []


def redraw() -> None:
    for area, region in _regions():
        if (area.type, region.type) in (("VIEW_3D", "UI"), ("PREFERENCES", "WINDOW")):
            region.tag_redraw()


def redraw_all() -> None:
    """The status bar is in no screen's list of areas. A change to a property of ours redraws every area."""
    fields: Any = bpy.context.window_manager
    fields.coreai.show_connection = fields.coreai.show_connection


def largest_view() -> Area | None:
    """Of the window in hand."""
    areas = bpy.context.window.screen.areas if bpy.context.window else ()
    return max(
        (area for area in areas if area.type == "VIEW_3D"),
        key=lambda area: area.width * area.height,
        default=None,
    )


def scroll_to_top() -> None:
    """The sidebar in hand, whose question would otherwise be far above the turn that it is about."""
    area: Any = bpy.context.area
    if area and area.type == "VIEW_3D" and not bpy.app.background:
        sidebar = next(region for region in area.regions if region.type == "UI")
        with bpy.context.temp_override(area=area, region=sidebar), suppress(RuntimeError):
            bpy.ops.view2d.pan(deltay=10**6)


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


def show_bars() -> None:
    """Leave the full screen that hides the status bar and the top bar, and a question with them."""
    for window in every():
        screen, area = window.screen, window.screen.areas[0]
        # Only a main window has bars.
        has_bars = not (window.parent or screen.is_temporary)
        if has_bars and screen.show_fullscreen and area.height >= window.height:
            with bpy.context.temp_override(window=window, area=area), suppress(RuntimeError):
                # Back to Previous would leave the headers and the bars hidden.
                bpy.ops.screen.screen_full_area(use_hide_panels=True)


def blocking_job() -> str:
    """What Blender is in the middle of, if that holds data which an edit could pull away from under it."""
    is_running: Any = bpy.app.is_job_running
    if is_running("RENDER") or is_running("OBJECT_BAKE"):
        return "the render"
    running = (operator for window in every() for operator in window.modal_operators)
    return next((item.name for item in running if item.bl_options & {"BLOCKING", "MACRO"}), "")


def _regions() -> Iterator[tuple[Area, Region]]:
    for window in every():
        for area in window.screen.areas:
            yield from ((area, region) for region in area.regions)
