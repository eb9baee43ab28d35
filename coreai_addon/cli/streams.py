"""Keeps standard output for ourselves, and lets Ctrl+C stop work cleanly."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

from ..agent.cancel import Cancel


@contextmanager
def own_stdout(*, for_good: bool) -> Iterator[TextIO]:
    """The real standard output. Whatever else writes to it, as Blender does from C, reaches standard error.

    Blender also prints as the process ends, so a program that ends here keeps it so `for_good`.
    """
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace") as real:
        os.dup2(2, 1)
        try:
            with redirect_stdout(sys.stderr):
                yield real
        finally:
            if not for_good:
                ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
                os.dup2(real.fileno(), 1)


@contextmanager
def stop_on_interrupt() -> Iterator[Cancel]:
    """The first Ctrl+C is Stop, which lets a call roll back. A second one does not wait."""
    cancel = Cancel()
    if threading.current_thread() is not threading.main_thread():
        yield cancel
        return

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cancel.stop()

    # In the Blender application the handler is C's, which Python cannot name, and so cannot put back.
    previous = signal.signal(signal.SIGINT, stop) or signal.default_int_handler
    try:
        yield cancel
    finally:
        signal.signal(signal.SIGINT, previous)
