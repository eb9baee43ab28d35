"""Holds Ctrl+C back until work is at a point where it can stop cleanly."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

# Gives what a Ctrl+C since the last call would have raised.
Take = Callable[[], BaseException | None]


class _Recorder:
    def __init__(self, handler: Callable[[int, FrameType | None], object]) -> None:
        self._handler = handler
        self._pending = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self._pending = True

    def take(self) -> BaseException | None:
        if self._pending:
            self._pending = False
            try:
                self._handler(signal.SIGINT, None)
            except BaseException as raised:  # noqa: BLE001 - the caller raises it
                return raised
        return None


@contextmanager
def deferred() -> Iterator[Take]:
    """A Ctrl+C that is not taken in the block is raised at its end. An inner block leaves it to the outer."""
    handler = signal.getsignal(signal.SIGINT)
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and callable(handler)) or isinstance(handler, _Recorder):
        yield lambda: None
        return
    recorder = _Recorder(handler)
    try:
        signal.signal(signal.SIGINT, recorder)
        yield recorder.take
    finally:
        signal.signal(signal.SIGINT, handler)
        if raised := recorder.take():
            raise raised
