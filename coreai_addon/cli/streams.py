"""Keeps standard output for ourselves, and lets Ctrl+C stop work cleanly."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TextIO

from ..agent.cancel import Cancel


@contextmanager
def own_stdout(*, for_good: bool, quiet: bool = False) -> Iterator[TextIO]:
    """The real standard output. Whatever else writes to it, as Blender does from C, reaches standard error.

    If `quiet`, all that Blender writes to either is dropped, and only `sys.stderr` reaches standard error.
    Blender also prints as the process ends, so a program that ends here keeps standard output `for_good`.
    """
    sys.stdout.flush()
    with ExitStack() as stack:
        real = stack.enter_context(os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace"))
        if not for_good:
            stack.callback(_point, 1, real)
        # First, or the application's banner, which C still holds, would be flushed to the real one.
        os.dup2(2, 1)
        elsewhere = stack.enter_context(_silence()) if quiet else sys.stderr
        os.dup2(2, 1)
        stack.enter_context(redirect_stdout(elsewhere))
        yield real


@contextmanager
def _silence() -> Iterator[TextIO]:
    """Point descriptor 2 at nothing, which is given, and keep `sys.stderr` working."""
    sys.stderr.flush()
    with (
        os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace") as errors,
        Path(os.devnull).open("w", encoding="utf-8", errors="ignore") as nothing,
        redirect_stderr(errors),
    ):
        _point(2, nothing)
        try:
            yield nothing
        finally:
            _point(2, errors)


def _point(descriptor: int, file: TextIO) -> None:
    """What C has buffered goes where the descriptor pointed until now."""
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
    os.dup2(file.fileno(), descriptor)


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
