"""Runs work on the main thread, the only one that may touch Blender."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from ..agent.cancel import Cancel
from ..agent.errors import Cancelled, UsageError
from ..agent.steps import Steps, Waiting
from . import interrupts

T = TypeVar("T")


# How long work that is Waiting is left alone, where there is no window to serve meanwhile.
_WAIT_SECONDS = 0.005
_PORTION_SECONDS = 0.001


class _Job(Generic[T]):
    def __init__(self, steps: Steps[T], cancel: Cancel | None) -> None:
        self.steps = steps
        self.cancel = cancel
        self.outcome: Future[T] = Future()
        self.progress = ""
        self.waiting = False

    def advance(self, interruption: BaseException | None = None) -> bool:
        """Take one step, or raise `interruption` in the work. False when the job has ended."""
        if interruption is None and self.cancel is not None and self.cancel.stopped:
            interruption, self.cancel = Cancelled(), None
        try:
            note = self.steps.throw(interruption) if interruption else next(self.steps)
        except StopIteration as end:
            self.outcome.set_result(end.value)
            return False
        except Exception as error:  # noqa: BLE001 - raised again in the thread that waits
            self.outcome.set_exception(error)
            return False
        if note or self.waiting:
            self.progress = note.progress if isinstance(note, Waiting) else note or ""
        self.waiting = isinstance(note, Waiting)
        return True


_jobs: deque[_Job[Any]] = deque()
_lock = threading.Lock()
_serving = False
_pause_listeners: list[tuple[Callable[[], None], Callable[[], None]]] = []


def run(steps: Steps[T], cancel: Cancel | None = None) -> T:
    """Carry out `steps` on the main thread and wait for the value. Ctrl+C reaches them only at a `yield`."""
    with interrupts.deferred() as take_interrupt:
        return _run(steps, cancel, take_interrupt)


def _run(steps: Steps[T], cancel: Cancel | None, take_interrupt: interrupts.Take = lambda: None) -> T:
    job = _Job(steps, cancel)
    if threading.current_thread() is threading.main_thread():
        if _jobs and not _jobs[0].steps.gi_running:  # type: ignore[attr-defined]
            raise UsageError("CoreAI's sidebar is in the middle of a call. Wait for it, or press Stop.")
        while job.advance(take_interrupt()):
            if job.waiting:
                time.sleep(_WAIT_SECONDS)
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

    return _run(steps(), cancel)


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
    """Work for other threads while another step like the last would fit. True while there is more."""
    began = time.perf_counter()
    deadline = began + seconds
    for _, on_resume in _pause_listeners:
        on_resume()
    try:
        while _serve_until(min(began + _PORTION_SECONDS, deadline)):
            now = time.perf_counter()
            if now + (now - began) > deadline:
                return True
            began = now
        return False
    finally:
        for on_pause, _ in _pause_listeners:
            on_pause()


def _serve_until(deadline: float) -> bool:
    while _jobs:
        if not _jobs[0].advance():
            _jobs.popleft()
        elif _jobs[0].waiting:
            return False
        if time.perf_counter() >= deadline:
            break
    return bool(_jobs)


@contextmanager
def noticing_pauses(on_pause: Callable[[], None], on_resume: Callable[[], None]) -> Iterator[None]:
    """Be told when the user gets the main thread between two slices of work, and when the work goes on."""
    _pause_listeners.append((on_pause, on_resume))
    try:
        yield
    finally:
        _pause_listeners.remove((on_pause, on_resume))


def sliced() -> bool:
    """Whether work is being done between the redraws of a window, where each step must be short."""
    return bool(_jobs)


def progress() -> str:
    """What the job in hand last said of itself."""
    return _jobs[0].progress if _jobs else ""
