"""Worker processes, seen from outside. One that crashes or hangs costs its job, and is replaced."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from ...agent.errors import Cancelled
from ...agent.jsondata import dumps
from .orders import MARK, Assignment, JobResult, Progress

_START_SECONDS = 300
_LAST_WORDS_BYTES = 1500


def worker_command() -> list[str]:
    """This same program again: the Blender application if that is what runs, and else this Python."""
    words = ["batch", "-", "--out-dir", ".", "--worker"]
    blender = sys.modules.get("bpy")
    if blender and (__package__ or "").startswith("bl_ext.") and blender.app.binary_path:
        online = "--online-mode" if blender.app.online_access else "--offline-mode"
        return [blender.app.binary_path, "--background", online, "--command", "coreai", *words]
    # -P, so that a file of the user's in the working folder is not taken for a module.
    start = "import sys; sys.path.append(sys.argv.pop(1)); from coreai_addon.cli.main import main"
    return [sys.executable, "-P", "-c", f"{start}; sys.exit(main())", str(Path(__file__).parents[3]), *words]


class BatchWorker:
    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - it lives until `close`
        # In a session of its own, or Ctrl+C would reach it and pass for a crash.
        self.process = subprocess.Popen(
            worker_command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )
        self._ready = False
        self._timed_out = False

    @property
    def usable(self) -> bool:
        return not self._timed_out and self.process.poll() is None

    def run(self, assignment: Assignment) -> JobResult:
        heard = JobResult()
        self._log.truncate(0)
        self._ready = self._ready or self._listen(heard, _START_SECONDS) is not None
        started = time.perf_counter()
        ending = None
        if self._ready and self.process.stdin:
            with suppress(OSError):
                self.process.stdin.write(dumps(assignment.model_dump(mode="json")).encode() + b"\n")
                self.process.stdin.flush()
            ending = self._listen(heard, assignment.order.timeout)
        ending = ending or JobResult(error=self._cause_of_death(assignment.order.timeout))
        seconds = round(time.perf_counter() - started, 3)
        return ending.model_copy(update={"calls": heard.calls, "notices": heard.notices, "seconds": seconds})

    def close(self) -> None:
        for stream in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                if stream:
                    stream.close()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._log.close()

    def _listen(self, heard: JobResult, seconds: float) -> JobResult | None:
        """Gather progress until the worker is ready or has done the job. None if it died first."""
        timer = threading.Timer(seconds, self._give_up)
        timer.daemon = True
        timer.start()
        try:
            for line in self.process.stdout or ():
                if line.startswith(MARK.encode()) and line.endswith(b"\n"):
                    progress = Progress.model_validate(json.loads(line[len(MARK) :]))
                    if progress.call:
                        heard.calls.append(progress.call)
                    elif progress.notice:
                        heard.notices.append(progress.notice)
                    else:
                        return progress.outcome or heard
        finally:
            timer.cancel()
        return None

    def _give_up(self) -> None:
        self._timed_out = True
        self.process.kill()

    def _cause_of_death(self, timeout: float) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.process.kill()
        code = self.process.wait()
        if self._timed_out and self._ready:
            return f"The job was stopped after {timeout:g} s. Raise --timeout, or make the job smaller."
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
        words = self._log.read().decode(errors="replace").strip()
        what = "crashed" if self._ready else "did not start"
        return f"The worker {what} (exit code {code}).{words and f' Its last words: {words}'}"


class Pool:
    """As many warm workers as there are threads that call `run` at once."""

    def __init__(self) -> None:
        self._idle: list[BatchWorker] = []
        self._busy: set[BatchWorker] = set()
        self._lock = threading.Lock()
        self._closed = False

    def run(self, assignment: Assignment) -> JobResult:
        worker = self._take()
        outcome = worker.run(assignment)
        with self._lock:
            self._busy.remove(worker)
            if not self._closed:
                self._idle.append(worker)
                return outcome
        worker.close()
        raise Cancelled

    def close(self) -> None:
        """End every worker. A job that is running raises Cancelled."""
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.process.kill()
        while self._idle:
            self._idle.pop().close()

    def _take(self) -> BatchWorker:
        with self._lock:
            if self._closed:
                raise Cancelled
            while self._idle and not self._idle[-1].usable:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else BatchWorker()
            self._busy.add(worker)
            return worker
