"""Starts, talks to and kills the worker process."""

import importlib.util
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..agent import jsondata
from ..agent.errors import ToolError
from ..agent.jsondata import Json


class WorkerMessage(NamedTuple):
    kind: str
    payload: bytes
    arrived: float


def unavailable(reason: object) -> ToolError:
    return ToolError(f"Lua cannot start on this computer ({reason}). Reinstall CoreAI. The other tools work.")


class LuaWorker:
    def __init__(self) -> None:
        # Blender's wheels are on its own path only, so the worker is told where lupa is.
        lupa = importlib.util.find_spec("lupa")
        if lupa is None or lupa.origin is None:
            raise unavailable("the lupa package is missing")
        script = Path(__file__).with_name("worker.py")
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-B", str(script), str(Path(lupa.origin).parent.parent)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise unavailable(error) from None
        self._lines: queue.SimpleQueue[WorkerMessage] = queue.SimpleQueue()
        # Windows cannot wait on a pipe with a time limit.
        self._reader = threading.Thread(target=self._read, name="coreai-lua", daemon=True)
        self._reader.start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: Json) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # It has died, and its last line says so.
            self._process.stdin.write(jsondata.dumps(message).encode(errors="replace") + b"\n")
            self._process.stdin.flush()

    def receive(self, seconds: float) -> WorkerMessage | None:
        try:
            return self._lines.get(timeout=seconds)
        except queue.Empty:
            return None

    def kill(self, wait: bool = False) -> None:
        self._process.kill()
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()
        if wait:
            self._reader.join()

    def _read(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as output:
            for line in output:
                # A process that is killed as it writes leaves a part of a line.
                if line.endswith(b"\n"):
                    kind, _, payload = line.partition(b" ")
                    self._lines.put(
                        WorkerMessage(kind.decode(errors="replace"), payload, time.perf_counter())
                    )
        self._lines.put(WorkerMessage("died", b"%d" % self._process.wait(), time.perf_counter()))
