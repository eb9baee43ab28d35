"""The add-on's one timer. It runs while there are tasks, and lends them the main thread in short slices."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, Protocol, TypeVar

import bpy

from ..coreai_addon.tools import main_thread
from . import windows

T = TypeVar("T")

# A step cannot be cut short, so this leaves room under a frame's 16 ms for one that runs long.
_SLICE_SECONDS = 0.006
_PAUSE_SECONDS = 0.01
_THREAD_END_SECONDS = 2


class Tickable(Protocol):
    def advance(self) -> bool:
        """Called on the main thread at each tick. False when the task has ended."""

    def stop(self) -> None: ...


class BackgroundTask(Generic[T]):
    """Runs `work` on a thread, and then gives its outcome to `then` on the main one."""

    def __init__(
        self,
        work: Callable[[], T],
        then: Callable[[Future[T]], object],
        stop: Callable[[], None] = lambda: None,
    ) -> None:
        self.stop = stop
        self._then = then
        self._outcome: Future[T] = Future()
        self._thread = threading.Thread(target=self._run, args=(work,), name="CoreAI task", daemon=True)
        add(self)
        self._thread.start()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._outcome.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again where the outcome is read
            self._outcome.set_exception(error)

    def advance(self) -> bool:
        if self._thread.is_alive():
            return True
        self._then(self._outcome)
        windows.redraw()
        return False


_tasks: list[Tickable] = []


def add(task: Tickable) -> None:
    _tasks.append(task)
    main_thread.start_serving()
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick, persistent=True)


def tick() -> float | None:
    more = not windows.blocking_job() and serve_slice()
    for task in tuple(_tasks):
        _advance(task)
    if not _tasks:
        main_thread.stop_serving()
        return None
    return 0 if more else _PAUSE_SECONDS


def serve_slice() -> bool:
    """True while there is more to do."""
    with windows.at_work():
        return main_thread.serve(_SLICE_SECONDS)


def wait_for(task: Tickable) -> None:
    """Block until `task` has ended, doing the timer's work meanwhile."""
    while task in _tasks:
        if not serve_slice():
            time.sleep(0.001)
        _advance(task)


def stop_all() -> None:
    """End every task without letting it touch Blender again."""
    for task in _tasks:
        task.stop()
    main_thread.stop_serving()
    deadline = time.monotonic() + _THREAD_END_SECONDS
    while _tasks and time.monotonic() < deadline:
        _advance(_tasks[0])
        time.sleep(0.001)
    _tasks.clear()
    windows.working_in = None
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)


def _advance(task: Tickable) -> None:
    if task not in _tasks:
        return
    # Off the list meanwhile, as a task's last act may be to wait for another.
    _tasks.remove(task)
    try:
        if task.advance():
            _tasks.append(task)
    except Exception:  # Blender drops a timer that raises, and the other tasks would wait for ever.
        logging.getLogger("coreai").exception("A background task failed.")
