"""Runs a job in the background Blender, and waits for it in steps."""

import atexit
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.settings import Endpoint
from ...agent.steps import Steps, Waiting
from ...processes.memory import resident_mb
from ...processes.parent import Worker, WorkerEnded
from ...tools import main_thread, progress
from ..core.edit import Edit
from ..core.view import SceneView
from . import devices, saved_copy
from .launch import BackgroundBlender
from .protocol import Report, Task

R = TypeVar("R", bound=BaseModel)

# A job that gives no sign of life for this long has hung.
SILENCE_SECONDS = 900.0
# With no window to serve, this is how late a Stop may be seen.
_LISTEN_SECONDS = 0.04
_MEMORY_CHECK_SECONDS = 0.05
_SCENE_PACKAGE = __name__.rsplit(".", 2)[0]

_warm: BackgroundBlender | None = None


@dataclass(frozen=True)
class _Caps:
    seconds: float | None
    memory_mb: float | None
    silence: float


def run(
    view: SceneView,
    job: Callable[[R, Edit], Any],
    request: R,
    *,
    doing: str,
    seconds: float | None = None,
    memory_mb: float | None = None,
    silence: float = 0,
    still: bool = False,
) -> Steps[Json]:
    """The value of `job(request, edit)`, run in the background Blender on a copy of the file as it is now.

    `job` is a function of a module under `scene`. It may do as it likes to the copy, and yield lines of
    progress. Its notes go to `view`. `doing` ("Rendering") starts each line of progress and each failure.
    `seconds` and `memory_mb` cap what it takes once the copy is open. `silence` is how much longer than
    usual it may give no sign of life. With `still`, unkeyed values outlast a change of frame or a render.
    """
    global _warm
    yield Waiting(doing)
    blender, _warm = _warm, None
    if blender and not (blender.worker.alive and blender.folder.is_dir()):
        blender.end()
        blender = None
    blender = blender or BackgroundBlender()
    try:
        folder = Path(tempfile.mkdtemp(dir=blender.folder))
        task = Task(
            job=_name(job),
            request_type=_name(type(request)),
            request=request.model_dump(mode="json", by_alias=True, exclude_unset=True),
            settings=view.settings.model_dump(mode="json", exclude={*Endpoint.model_fields, "role_models"}),
            file=saved_copy.save(view, folder),
            devices=devices.chosen(),
            still=still,
            seconds=seconds,
        )
        blender.worker.send(task.model_dump(mode="json"))
        ending = yield from _wait(blender.worker, doing, _Caps(seconds, memory_mb, SILENCE_SECONDS + silence))
    except BaseException:
        blender.end()
        raise
    finally:
        progress.announce("")
    shutil.rmtree(folder, ignore_errors=True)
    shut_down()
    _warm = blender
    if ending.error:
        raise ToolError(ending.error)
    for note in ending.notes:
        view.note(note)
    return ending.value


@atexit.register
def shut_down() -> None:
    """End the warm process, if there is one. The next job starts another."""
    global _warm
    if _warm:
        _warm.end()
    _warm = None


def _wait(worker: Worker, doing: str, caps: _Caps) -> Steps[Report]:
    line, heard, measured, paused = doing, time.monotonic(), 0.0, 0.0
    opened: float | None = None
    memory_at_start = 0.0
    progress.announce(line)
    while True:
        try:
            message = worker.receive(0 if main_thread.sliced() else _LISTEN_SECONDS)
        except WorkerEnded:
            raise ToolError(
                f"{doing} failed: the background Blender crashed {worker.post_mortem()}\n"
                "The open file is as it was."
            ) from None
        now = time.monotonic()
        if message is not None:
            report, heard = Report.model_validate(message), now
            if report.done:
                return report
            if report.opened:
                opened, memory_at_start = now, resident_mb(worker.pid) if caps.memory_mb else 0
            if report.progress and line != (line := f"{doing}: {report.progress}"):
                progress.announce(line)
            # However much a job has to say, Stop and the caps get their turn.
            if now - paused < _LISTEN_SECONDS:
                continue
        if now - heard > caps.silence:
            raise ToolError(f"{doing} was stopped: the background Blender hung for {caps.silence:g} s.")
        if opened and caps.seconds and now - opened > caps.seconds:
            raise ToolError(f"{doing} was stopped after {caps.seconds:g} s. Ask for less.")
        if opened and caps.memory_mb and now - measured > _MEMORY_CHECK_SECONDS:
            measured = now
            if resident_mb(worker.pid) - memory_at_start > caps.memory_mb:
                raise ToolError(f"{doing} was stopped at {caps.memory_mb:g} MB of memory. Ask for less.")
        yield Waiting(line)
        paused = time.monotonic()


def _name(thing: Any) -> str:
    return f"{thing.__module__.removeprefix(_SCENE_PACKAGE)}:{thing.__name__}"
