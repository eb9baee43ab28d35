"""A client's calls, carried out in order. One that outlasts the client's patience is handed back as a job."""

import queue
import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from ...agent.cancel import Cancel, next_in
from ...agent.errors import CoreAIError, ToolError
from ...agent.jsondata import JsonObject, dumps
from ...api.attach import failure, tool_entry
from ...tools import progress

# Most clients give up on a call after 60 s, whatever progress they hear.
WAIT_SECONDS = 45.0
_HEARTBEAT_SECONDS = 5
_MOST_KEPT = 100
_WAIT, STOP = "wait_for_job", "stop_job"
_NAMES_A_JOB = {"type": "object", "properties": {"job": {"type": "string"}}, "required": ["job"]}
JOB_TOOLS = (
    tool_entry(
        _WAIT,
        "A long call, such as a render, answers with a job that is still running. This waits for its result.",
        _NAMES_A_JOB,
        read_only=True,
    ),
    tool_entry(STOP, "Stop a running job, and take back its edits.", _NAMES_A_JOB, read_only=False),
)


@dataclass(eq=False)
class Job:
    tool: str
    arguments: JsonObject
    name: str = field(default_factory=lambda: secrets.token_hex(4))
    cancel: Cancel = field(default_factory=Cancel)
    answer: Future[JsonObject] = field(default_factory=Future)
    progress: str = "Waiting for an earlier call"
    listeners: list[Callable[[str], None]] = field(default_factory=list)

    def hear(self, line: str) -> None:
        self.progress = line or "Working"
        for listener in tuple(self.listeners) if line else ():
            listener(line)


class Jobs:
    def __init__(self, call: Callable[[str, JsonObject, Cancel], JsonObject], wait_seconds: float) -> None:
        self._call = call
        self._wait_seconds = wait_seconds
        self._queue: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._unfinished: set[Job] = set()
        self._handed_back: dict[str, Job] = {}

    def run(self) -> None:
        """Carry out calls on this thread until `close`."""
        while job := next_in(self._queue):
            job.hear("")
            try:
                job.cancel.check()
                with progress.watching(job.hear):
                    job.answer.set_result(self._call(job.tool, job.arguments, job.cancel))
            except CoreAIError as error:
                job.answer.set_result(failure(str(error)))
            except Exception as error:  # noqa: BLE001 - raised again in the request that waits
                job.answer.set_exception(error)
            self._unfinished.discard(job)

    def take(self, tool: str, arguments: JsonObject) -> Job:
        """The job that a call has to wait for: a new one, or the one that it names."""
        if tool not in (_WAIT, STOP):
            job = Job(tool, arguments)
            self._unfinished.add(job)
            self._queue.put(job)
            return job
        if not (named := self._handed_back.get(str(arguments.get("job")))):
            running = ", ".join(job.name for job in [*self._handed_back.values()] if not job.answer.done())
            raise ToolError(f"There is no such job. The jobs that are running: {running or 'none'}.")
        if tool == STOP:
            named.cancel.stop()
        return named

    def wait(self, job: Job, tell: Callable[[str], None]) -> JsonObject:
        """The job's result, or word that it is still running. Until then `tell` hears of its progress."""
        deadline = time.monotonic() + self._wait_seconds
        job.listeners.append(tell)
        try:
            while not wait([job.answer], min(_HEARTBEAT_SECONDS, deadline - time.monotonic())).done:
                if time.monotonic() >= deadline:
                    return self._hand_back(job)
                tell(job.progress)
        finally:
            job.listeners.remove(tell)
        return job.answer.result()

    def stop_all(self) -> None:
        for job in tuple(self._unfinished):
            job.cancel.stop()

    def close(self) -> None:
        self._queue.put(None)

    def _hand_back(self, job: Job) -> JsonObject:
        self._handed_back[job.name] = job
        for old in [*self._handed_back.values()][:-_MOST_KEPT]:
            if old.answer.done():
                self._handed_back.pop(old.name, None)
        status = {
            "status": "running",
            "job": job.name,
            "progress": job.progress,
            "next": f"This {job.tool} call has not finished. Do not send it again. Call {_WAIT} for its "
            f"result, or {STOP}. Other calls wait behind it.",
        }
        return {"content": [{"type": "text", "text": dumps(status)}], "isError": False}
