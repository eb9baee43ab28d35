"""The Stop signal that one thread sets and the working threads watch."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from .errors import Cancelled

T = TypeVar("T")

# On Windows, Ctrl+C does not end a wait on a lock, so the main thread waits in steps.
POLL_SECONDS = 0.05


def next_in(queue: SimpleQueue[T]) -> T:
    """`queue.get()`, which Ctrl+C can end."""
    while True:
        with suppress(Empty):
            return queue.get(timeout=POLL_SECONDS)


class Cancel:
    """Stops a turn or a call. `stop` may be called from any thread."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._interrupts: list[Callable[[], object]] = []

    @property
    def stopped(self) -> bool:
        return self._event.is_set()

    def stop(self) -> None:
        self._event.set()
        for interrupt in tuple(self._interrupts):
            interrupt()

    def check(self) -> None:
        if self.stopped:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self.stopped and (left := end - time.monotonic()) > 0:
            self._event.wait(min(left, POLL_SECONDS))
        self.check()

    @contextmanager
    def interrupting(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Have `stop` call `interrupt`, to wake a thread that is blocked inside this block."""
        self._interrupts.append(interrupt)
        try:
            self.check()
            yield
        finally:
            self._interrupts.remove(interrupt)
