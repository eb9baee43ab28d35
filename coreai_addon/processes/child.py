"""A worker process, seen from inside."""

import ctypes
import json
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from typing import BinaryIO, NoReturn, TextIO

from ..agent.jsondata import JsonObject, dumps

# Starts each line from a worker, as Blender and its add-ons print to the same stream.
MARK = "\x1ecoreai "
# SEM_FAILCRITICALERRORS and SEM_NOGPFAULTERRORBOX
_NO_ERROR_DIALOGS = 0x3


def own_stdin() -> BinaryIO:
    """Standard input, moved off descriptor 0: on Windows, a read of that holds up loading a library."""
    moved = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return moved


class Channel:
    """The line to the parent. When the parent closes it, or is killed, the worker ends."""

    def __init__(self, stdout: TextIO, clean_up: Callable[[], object] = lambda: None) -> None:
        if sys.platform == "win32":
            # The parent reports a crash. A dialog would keep the worker alive until someone clicks it.
            ctypes.windll.kernel32.SetErrorMode(_NO_ERROR_DIALOGS)
        self._stdout = stdout
        self._clean_up = clean_up
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def __iter__(self) -> Iterator[JsonObject]:
        while (line := self._lines.get()) is not None:
            yield json.loads(line)

    def send(self, message: JsonObject) -> None:
        """From any thread."""
        with self._lock:
            print(f"\n{MARK}{dumps(message)}", file=self._stdout, flush=True)

    def _listen(self) -> NoReturn:
        with own_stdin() as orders:
            for line in orders:
                self._lines.put(line)
        self._lines.put(None)
        # An idle worker has ended by then, and tidily. This is for one that is in the middle of a job.
        threading.Event().wait(2)
        self._clean_up()
        os._exit(1)
