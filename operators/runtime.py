"""The add-on's life: the session of the open file, made on first use, and ended by a load or by disabling."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from importlib import import_module
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent

from .. import preferences, properties

if TYPE_CHECKING:
    from ..coreai_addon import Reply
    from .session import Session
    from .work import Work

_session: "Session | None" = None
_loading = False
_command: Any = None
# Why the add-on's libraries could not be loaded.
fault = ""


def start() -> None:
    global _command
    for event, handler in _subscriptions():
        event.append(handler)
    _command = bpy.utils.register_cli_command("coreai", _run_command)  # type: ignore[func-returns-value]


def shut_down() -> None:
    global fault
    for event, handler in _subscriptions():
        event.remove(handler)
    bpy.utils.unregister_cli_command(_command)
    _call_if_loaded("operators.mcp", "turn_off")
    if _session:
        _session.close()
    _end_session()
    _call_if_loaded("coreai_addon.api.clients", "close_all")
    _call_if_loaded("coreai_addon.lua.sandbox", "shut_down")
    _call_if_loaded("coreai_addon.scene.background", "shut_down")
    _call_if_loaded("coreai_addon.scene.core.refs", "unwatch")
    fault = ""


def session() -> "Session":
    """The open file's session, made now if need be."""
    global _session
    if _session is None:
        from .session import Session

        preferences.take_effect()
        _session = Session()
    return _session


def work() -> "Work | None":
    return _session.work if _session else None


def ready() -> "Session | None":
    """The session if there is one. Otherwise it is prepared without holding up the window."""
    global _loading
    if _session is None and not _loading and not fault:
        from .clock import BackgroundTask

        _loading = True
        BackgroundTask(_import_libraries, _libraries_imported)
    return _session


def ask(
    prompt: str,
    callback: Callable[["Reply"], object] | None,
    role: str | None,
    images: Iterable[str | os.PathLike[str]],
) -> None:
    from ..coreai_addon.api.images import load_image
    from . import agents, clock
    from .session import Prompt

    chosen = agents.find(role or properties.current().role)
    pictures = tuple(load_image(path) for path in images)
    turn = session().send(
        Prompt(chosen, prompt, pictures), callback or (lambda _: None), not bpy.app.background
    )
    properties.current().role = chosen.name
    if bpy.app.background:
        clock.wait_for(turn)


def _import_libraries() -> None:
    import_module(".session", __package__)
    import_module("..coreai_addon.models.diagnose", __package__)
    # NumPy would import these at their first use, in the middle of a slice.
    for lazy in ("numpy.ma", "numpy.random"):
        import_module(lazy)
    import_module("..coreai_addon.scene.kit.catalog", __package__).shipped()


def _libraries_imported(outcome: Future[None]) -> None:
    global _loading, fault
    if error := outcome.exception():
        fault = (
            f"CoreAI could not load its libraries ({error}). "
            "Install the zip that is made for this computer, and restart Blender."
        )
    elif _loading:
        session()
    _loading = False


def _end_session() -> None:
    global _session, _loading
    _loading = False
    if _session:
        _session.end()
    _call_if_loaded("operators.clock", "stop_all")
    _call_if_loaded("operators.highlight", "clear")
    _call_if_loaded("operators.connection", "forget")
    _session = None


def _call_if_loaded(module: str, function: str) -> None:
    """What was never imported has nothing to end, and importing it would take time."""
    if loaded := sys.modules.get(f"{preferences.__package__}.{module}"):
        getattr(loaded, function)()


def _run_command(words: list[str]) -> int:
    from ..coreai_addon.cli.main import main

    preferences.take_effect()
    return main(words)


@persistent  # type: ignore[untyped-decorator]
def _before_load(*_: object) -> None:
    _end_session()


@persistent  # type: ignore[untyped-decorator]
def _before_save(path: str, *_: object) -> None:
    # Without a session, a copy is forked when its sidebar is first opened.
    if _session:
        _session.before_save(path)


@persistent  # type: ignore[untyped-decorator]
def _after_save(path: str, *_: object) -> None:
    if _session:
        _session.after_save(path)


@persistent  # type: ignore[untyped-decorator]
def _after_failed_save(*_: object) -> None:
    if _session:
        _session.after_save(None)


@persistent  # type: ignore[untyped-decorator]
def _after_undo(*_: object) -> None:
    if _session:
        _session.after_undo()


@persistent  # type: ignore[untyped-decorator]
def _before_undo(*_: object) -> None:
    if _session and _session.work:
        _session.work.interrupt(keep_step=True)


@persistent  # type: ignore[untyped-decorator]
def _before_redo(*_: object) -> None:
    if _session and _session.work:
        _session.work.interrupt(keep_step=False)


def _subscriptions() -> list[tuple[list[Any], Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.load_pre, _before_load),
        (handlers.save_pre, _before_save),
        (handlers.save_post, _after_save),
        (handlers.save_post_fail, _after_failed_save),
        (handlers.undo_post, _after_undo),
        (handlers.redo_post, _after_undo),
        (handlers.undo_pre, _before_undo),
        (handlers.redo_pre, _before_redo),
    ]
