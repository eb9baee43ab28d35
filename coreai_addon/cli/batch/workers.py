"""Worker processes, seen from outside. One that crashes or hangs costs its job, and is replaced."""

import sys
import threading
import time
from pathlib import Path

from ...agent.errors import Cancelled
from ...processes.parent import START_SECONDS, Worker, WorkerEnded
from .orders import Assignment, JobResult, Progress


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
        self.process = Worker(worker_command())
        self._ready = False

    def run(self, assignment: Assignment) -> JobResult:
        heard, timeout = JobResult(), assignment.order.timeout
        started = time.perf_counter()
        try:
            if not self._ready:
                self._listen(heard, START_SECONDS)
                self._ready, started = True, time.perf_counter()
            self.process.send(assignment.model_dump(mode="json"))
            ending = self._listen(heard, timeout)
        except (TimeoutError, WorkerEnded) as error:
            self.process.kill()
            if self._ready and isinstance(error, TimeoutError):
                cause = f"The job was stopped after {timeout:g} s. Raise --timeout, or make the job smaller."
            else:
                cause = (
                    f"The worker {'crashed' if self._ready else 'did not start'} {self.process.post_mortem()}"
                )
            ending = JobResult(error=cause)
        seconds = round(time.perf_counter() - started, 3)
        return ending.model_copy(update={"calls": heard.calls, "notices": heard.notices, "seconds": seconds})

    def _listen(self, heard: JobResult, seconds: float) -> JobResult:
        """Gather progress until the worker is ready or has done the job."""
        deadline = time.monotonic() + seconds
        while (message := self.process.receive(deadline - time.monotonic())) is not None:
            progress = Progress.model_validate(message)
            if progress.call:
                heard.calls.append(progress.call)
            elif progress.notice:
                heard.notices.append(progress.notice)
            else:
                return progress.outcome or heard
        raise TimeoutError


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
        worker.process.close()
        raise Cancelled

    def close(self) -> None:
        """End every worker. A job that is running raises Cancelled."""
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.process.kill()
        while self._idle:
            self._idle.pop().process.close()

    def _take(self) -> BatchWorker:
        with self._lock:
            if self._closed:
                raise Cancelled
            while self._idle and not self._idle[-1].process.alive:
                self._idle.pop().process.close()
            worker = self._idle.pop() if self._idle else BatchWorker()
            self._busy.add(worker)
            return worker
