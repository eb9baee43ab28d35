"""CoreAI for Blender: the add-on.

In Blender's Python console, `from bl_ext.user_default import coreai` gives the package's whole interface.
"""

import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .coreai_addon import Reply

# The imports are inside the functions, so that tools can read this folder without Blender.


def register() -> None:
    import bpy

    from . import preferences, properties
    from .operators import keyboard, mcp, runtime
    from .panels.sidebar import add_to_bars, draw_preferences

    preferences.Preferences.draw = draw_preferences  # type: ignore[attr-defined]
    for cls in _classes():
        bpy.utils.register_class(cls)
    properties.attach()
    mcp.attach()
    add_to_bars()
    keyboard.add_shortcut()
    runtime.start()


def unregister() -> None:
    # The bpy module disables add-ons only as Python ends, when all has been shut down already.
    scene = sys.modules.get(f"{__name__}.coreai_addon.scene")
    if sys.is_finalizing() or (scene and scene.is_released):
        return
    import bpy

    from . import properties
    from .operators import keyboard, runtime
    from .panels import sidebar, thumbnails

    runtime.shut_down()
    sidebar.remove_from_bars()
    keyboard.remove_shortcut()
    thumbnails.clear()
    properties.detach()
    for cls in reversed(_classes()):
        bpy.utils.unregister_class(cls)


def ask_in_background(
    prompt: str,
    callback: Callable[["Reply"], object] | None = None,
    *,
    role: str | None = None,
    images: Iterable[str | os.PathLike[str]] = (),
) -> None:
    """Send a prompt as the sidebar does, and return at once. `callback` gets the Reply on the main thread.

    Without a window nothing can run in the background, so the call then returns after `callback`.
    """
    from .operators import runtime

    runtime.ask(prompt, callback, role, [images] if isinstance(images, str | os.PathLike) else images)


def _classes() -> tuple[type, ...]:
    from . import operators, panels, preferences, properties

    return (*preferences.CLASSES, *properties.CLASSES, *operators.classes(), *panels.classes())


def __getattr__(name: str) -> object:
    if name not in __dir__():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import coreai_addon, preferences

    preferences.take_effect()
    return getattr(coreai_addon, name)


def __dir__() -> list[str]:
    if not __package__:
        return []
    from .coreai_addon import __all__ as names

    return [*names, "__version__", "ask_in_background"]
