"""A worker process, seen from the one that started it. They exchange JSON objects, one on each line."""

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ..agent.jsondata import JsonObject, dumps
from .child import MARK

START_SECONDS = 300
_LAST_WORDS_BYTES = 1500


class WorkerEnded(Exception):
    """The process is gone, and all that it sent has been received."""


class Worker:
    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str] | None = None, low_priority: bool = False
    ) -> None:
        windows_priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) if low_priority else 0
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - it lives until `close`
        # In a session of its own, or Ctrl+C would reach it and pass for a crash.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | windows_priority,
        )
        self.pid = self._process.pid
        if low_priority and sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.pid, os.getpriority(os.PRIO_PROCESS, 0) + 10)
        self._killed = False
        self._inbox: queue.SimpleQueue[JsonObject | None] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        # Threads, since a pipe blocks, and Windows cannot wait on one with a time limit.
        for pump in (self._read, self._write):
            threading.Thread(target=pump, name="coreai-worker", daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._killed and self._process.poll() is None

    def send(self, message: JsonObject) -> None:
        """Start a job. What the worker printed before it is forgotten."""
        if self.alive:
            self._log.seek(0)  # The worker shares this position.
            self._log.truncate()
        self._outbox.put(dumps(message).encode() + b"\n")

    def receive(self, seconds: float) -> JsonObject | None:
        """The next message, or None if there is none in that time. Raises WorkerEnded."""
        try:
            message = self._inbox.get(timeout=max(seconds, 0))
        except queue.Empty:
            return None
        if message is None:
            self._inbox.put(None)
            raise WorkerEnded
        return message

    def kill(self) -> None:
        self._killed = True
        self._process.kill()

    def close(self, patience: float = 5) -> None:
        """End the worker's input, at which it leaves, and kill it if it has not in that many seconds."""
        self._outbox.put(None)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self.kill()
        with suppress(subprocess.TimeoutExpired):
            # Windows does not let go of a killed process's files at once.
            self._process.wait(max(patience, 0.1 if sys.platform == "win32" else 0))
        self._log.close()

    def post_mortem(self) -> str:
        """How it ended, in brackets, and the last that it printed."""
        code = self._process.wait()
        how = f"exit code {code}"
        if code < 0:
            with suppress(ValueError):
                how += f", {signal.Signals(-code).name}"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
        words = self._log.read().decode(errors="replace").strip()
        return f"({how}).{words and f' Its last words: {words}'}"

    def _read(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as output:
            for line in output:
                if line.startswith(MARK.encode()) and line.endswith(b"\n"):
                    self._inbox.put(json.loads(line[len(MARK) :]))
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._process.kill()
        self._process.wait()
        self._inbox.put(None)

    def _write(self) -> None:
        assert self._process.stdin is not None
        with suppress(OSError), self._process.stdin as pipe:
            while (line := self._outbox.get()) is not None:
                pipe.write(line)
                pipe.flush()
