"""Runs a Lua script within limits that always hold, because its process can be killed."""

import atexit
import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from typing import NamedTuple, Protocol

from ..agent import jsondata
from ..agent.errors import ToolError
from ..agent.jsondata import Json, JsonObject
from ..agent.steps import Steps
from .process import LuaWorker, WorkerMessage, unavailable

MEGABYTE = 1024 * 1024
_START_SECONDS = 30
# Commands do not count as a script's own time, so an endless loop of slow ones needs this bound.
_TOTAL_TIME_FACTOR = 30
# The worker counts its own processor time. This bound, on the clock, holds even if that fails.
_BUSY_FACTOR = 5
_POLL_SECONDS = 0.002
# A script that has made more calls than this has probably spent its time on them.
_MANY_CALLS = 1000


@dataclass(frozen=True)
class Binding:
    # The script gets its value, and so waits for it.
    answers: bool
    # Each call counts against `Limits.objects`.
    makes: bool


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_bytes: int
    report_bytes: int
    objects: int
    commands: int = 1_000_000
    command_bytes: int = 16 * MEGABYTE
    nesting: int = jsondata.MAX_NESTING

    def exceeded(self, limit: str, calls: int = 0) -> ToolError:
        advice = (
            f", and made {calls:,} calls to the scene. Unless a loop never ends, split the work, or ask help "
            "for an action that does it all at once"
            if calls > _MANY_CALLS
            else ". Look for a loop that never ends"
        )
        messages = {
            "time": f"it ran for more than {self.seconds:g} s{advice}",
            "total": f"its commands took more than {self.seconds * _TOTAL_TIME_FACTOR:g} s. Split the work",
            "memory": f"it used more than {self.memory_bytes / MEGABYTE:g} MB of memory. Keep less data",
            "report": f"it reported more than {self.report_bytes / MEGABYTE:g} MB of text. Report a summary",
            "objects": f"it would make more than {self.objects:,} objects. Make fewer",
            "commands": f"it gave more than {self.commands:,} commands. Look for a loop that never ends",
            "command": f"one command was larger than {self.command_bytes / MEGABYTE:g} MB. Split it",
        }
        return ToolError(f"the script was stopped, because {messages[limit]}.")


class LuaCall(NamedTuple):
    line: int
    name: str
    arguments: list[Json]


class Host(Protocol):
    def combine(self, commands: list[LuaCall]) -> list[LuaCall]:
        """Commands that do the same as these, which nothing comes between, but sooner."""

    def may_pause(self) -> bool:
        """False for a moment, while a pause would cost the host more than the window gains."""

    def perform(self, name: str, arguments: list[Json], catchable: bool) -> Steps[Json]:
        """Carry out a binding. With `catchable`, the script may go on after a ToolError."""


_warm: list[LuaWorker] = []
_job: ContextVar[JsonObject | None] = ContextVar("job", default=None)


@contextmanager
def job_values(values: JsonObject) -> Iterator[None]:
    """Scripts that run in this block find `values` in the table `job`. Its keys are in lower case."""
    token = _job.set(values)
    try:
        yield
    finally:
        _job.reset(token)


def run(
    code: str, bindings: Mapping[str, Binding], host: Host, limits: Limits, seed: int | None
) -> Steps[str | None]:
    """What the script reported, if anything. Raises ToolError, with the line where there is one."""
    worker = _warm.pop() if _warm else LuaWorker()
    if not worker.alive:
        worker.kill()
        worker = LuaWorker()
    script = _Script(worker, host, limits)
    try:
        declared = {name: vars(binding) for name, binding in bindings.items()}
        task = {"code": code, "bindings": declared, "limits": asdict(limits), "seed": seed}
        worker.send(task | {"values": _job.get()})
        return (yield from script.follow())
    finally:
        if script.ended and not _warm:
            _warm.append(worker)
            atexit.unregister(shut_down)
            atexit.register(shut_down)
        else:
            worker.kill()


def shut_down() -> None:
    """End the warm worker. The next script starts another."""
    atexit.unregister(shut_down)
    while _warm:
        _warm.pop().kill(wait=True)


class _Script:
    def __init__(self, worker: LuaWorker, host: Host, limits: Limits) -> None:
        self._worker = worker
        self._host = host
        self._limits = limits
        self._seconds_left = limits.seconds * _BUSY_FACTOR
        # In this thread's working time, so that waiting for the user's approval does not count.
        self._deadline = time.thread_time() + limits.seconds * _TOTAL_TIME_FACTOR
        self._done = 0
        self.ended = False

    def follow(self) -> Steps[str | None]:
        first = yield from self._wait(time.perf_counter() + _START_SECONDS)
        if first is None or first.kind != "started":
            raise unavailable(
                _decode(first) if first and first.kind == "unavailable" else "its process failed"
            )
        resumed = first.arrived
        while True:
            queued, last = yield from self._run_lua(resumed)
            if last.kind not in ("ask", "try", "done"):
                raise _failure(last, self._limits, self._done)
            yield from self._drain(queued)
            if last.kind == "done":
                report: str | None = _decode(last)
                return report
            self._worker.send(
                (yield from self._command(LuaCall(*_decode(last)), catchable=last.kind == "try"))
            )
            resumed = time.perf_counter()

    def _run_lua(self, resumed: float) -> Steps[tuple[list[WorkerMessage], WorkerMessage]]:
        """Let Lua run until it needs us: the commands that it has queued, and the line that it stops on."""
        queued = []
        while (line := (yield from self._wait(resumed + self._seconds_left))) and line.kind == "commands":
            queued.append(line)
        if line is None or line.arrived > resumed + self._seconds_left:
            raise self._limits.exceeded("time", self._done)
        self._seconds_left -= max(line.arrived - resumed, 0)
        self.ended = line.kind in ("done", "error")
        return queued, line

    def _drain(self, queued: list[WorkerMessage]) -> Steps[None]:
        for line in queued:
            for command in self._host.combine([LuaCall(*command) for command in _decode(line)]):
                yield from self._command(command, catchable=False)

    def _wait(self, until: float) -> Steps[WorkerMessage | None]:
        while (line := self._worker.receive(_POLL_SECONDS)) is None and time.perf_counter() < until:
            if self._host.may_pause():
                yield f"Running Lua: {self._done:,} commands done" if self._done else "Running Lua"
        return line

    def _command(self, command: LuaCall, catchable: bool) -> Steps[Json]:
        line, name, arguments = command
        if self._done % 8 == 0 and time.thread_time() > self._deadline:
            raise self._limits.exceeded("total")
        self._done += 1
        if self._host.may_pause():
            yield f"Running Lua: {self._done:,} commands done" if self._done % 50 == 0 else None
        try:
            return {"value": (yield from self._host.perform(name, arguments, catchable))}
        except ToolError as error:
            if catchable:
                return {"error": f"{name}: {error}"}
            raise ToolError(_with_line(f"script:{line}: {name}: {error}")) from None


def _decode(line: WorkerMessage) -> Json:
    return json.loads(line.payload.decode(errors="replace"))


def _failure(line: WorkerMessage, limits: Limits, calls: int) -> ToolError:
    if line.kind == "limit":
        return limits.exceeded(_decode(line), calls)
    if line.kind == "died":
        return ToolError(f"the Lua process ended unexpectedly (code {_decode(line)}). Try a simpler script.")
    if line.kind == "error":
        return ToolError(_with_line(_decode(line)))
    return ToolError(f"the Lua process sent an unknown message ({line.kind[:40]!r}). Run the script again.")


def _with_line(message: str) -> str:
    return re.sub(r"\bscript:(\d+):", r"line \1:", message.removeprefix("script:0: "))
