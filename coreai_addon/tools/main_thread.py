"""Runs work on the main thread, the only one that may touch Blender."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from ..agent.cancel import Cancel
from ..agent.errors import Cancelled, UsageError
from ..agent.steps import Steps

T = TypeVar("T")


class Waiting(str):
    """Progress that says the work waits for the user, so that it is not asked again at once."""


class _Job(Generic[T]):
    def __init__(self, steps: Steps[T], cancel: Cancel | None) -> None:
        self.steps = steps
        self.cancel = cancel
        self.outcome: Future[T] = Future()
        self.progress = ""

    def advance(self) -> bool:
        """Take one step. False when the job has ended."""
        try:
            if self.cancel is not None and self.cancel.stopped:
                self.cancel = None
                note = self.steps.throw(Cancelled())
            else:
                note = next(self.steps)
        except StopIteration as end:
            self.outcome.set_result(end.value)
            return False
        except Exception as error:  # noqa: BLE001 - raised again in the thread that waits
            self.outcome.set_exception(error)
            return False
        if note or isinstance(self.progress, Waiting):
            self.progress = note or ""
        return True


_jobs: deque[_Job[Any]] = deque()
_lock = threading.Lock()
_serving = False


def run(steps: Steps[T], cancel: Cancel | None = None) -> T:
    """Carry out `steps` on the main thread and wait for the value."""
    job = _Job(steps, cancel)
    if threading.current_thread() is threading.main_thread():
        if _jobs and not _jobs[0].steps.gi_running:  # type: ignore[attr-defined]
            raise UsageError("CoreAI's sidebar is in the middle of a call. Wait for it, or press Stop.")
        while job.advance():
            pass
    else:
        with _lock:
            if not _serving:
                if cancel is not None:
                    cancel.check()
                raise UsageError(
                    "Blender's data can be used from the main thread only. Call CoreAI from there."
                )
            _jobs.append(job)
    return job.outcome.result()


def call(function: Callable[[], T], cancel: Cancel | None = None) -> T:
    """Call `function` on the main thread and wait for the value."""

    def steps() -> Steps[T]:
        yield None
        return function()

    return run(steps(), cancel)


def start_serving() -> None:
    """Promise that the main thread will call `serve` regularly."""
    global _serving
    _serving = True


def stop_serving() -> None:
    """Refuse further work, and drop what is waiting without letting it touch Blender again."""
    global _serving
    with _lock:
        _serving = False
    while _jobs:
        job = _jobs.popleft()
        job.steps.close()
        job.outcome.set_exception(Cancelled())


def serve(seconds: float) -> bool:
    """Work for other threads for about `seconds`. True while there is more to do."""
    deadline = time.perf_counter() + seconds
    while _jobs and time.perf_counter() < deadline:
        if not _jobs[0].advance():
            _jobs.popleft()
        elif isinstance(_jobs[0].progress, Waiting):
            return False
    return bool(_jobs)


def sliced() -> bool:
    """Whether work is being done between the redraws of a window, where each step must be short."""
    return bool(_jobs)


def progress() -> str:
    """What the job in hand last said of itself."""
    return _jobs[0].progress if _jobs else ""
