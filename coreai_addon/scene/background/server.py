"""The inside of the background Blender: opens each copy that it is sent, and runs the job on it."""

import faulthandler
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

import bpy

from ...agent.settings import Settings
from ...agent.steps import Steps, Waiting
from ...processes.child import Channel
from ...tools import main_thread
from ..core import refs
from ..core.edit import Edit, as_tool_error, outcome
from ..core.journal import Journal
from . import devices, saved_copy
from .protocol import Report, Task

_SCENE_PACKAGE = __name__.rsplit(".", 2)[0]
_GRACE_SECONDS = 30

_channel: Channel | None = None


def serve() -> NoReturn:
    global _channel
    # What Blender prints joins the log, where it tells the cause of a crash.
    stdout = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    clean_up = partial(shutil.rmtree, os.environ["COREAI_WORKER_FOLDER"], ignore_errors=True)
    _channel = Channel(stdout, clean_up)
    refs.watch()
    try:
        for message in _channel:
            _channel.send(_work(Task.model_validate(message)).model_dump(mode="json"))
            # An idle worker does not hold on to a large scene's memory.
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    except BrokenPipeError:
        pass
    clean_up()
    os._exit(0)


def report(progress: str = "") -> None:
    """For a job that cannot yield, as within a render: a line of progress, or only a sign of life."""
    _send(Report(progress=progress))


def _send(message: Report) -> None:
    if _channel:
        _channel.send(message.model_dump(mode="json"))


def _work(task: Task) -> Report:
    try:
        job, request = _find(task.job), _find(task.request_type).model_validate(task.request)
        devices.use(task.devices)
        with saved_copy.opened(task.file) as scene:
            edit = Edit(scene, Settings.model_validate(task.settings), Journal(), None)
            _send(Report(opened=True))
            with _deadline(task.seconds):
                main_thread.run(_reporting(saved_copy.restore(task.file, edit, task.still)))
                value = main_thread.run(_reporting(outcome(job(request, edit))))
            saved_copy.note_blocked_scripts(edit)
        return Report(done=True, value=value, notes=list(edit.notes))
    except Exception as error:  # noqa: BLE001 - the parent raises it
        return Report(done=True, error=str(as_tool_error(error)))


def _find(name: str) -> Any:
    module, _, member = name.partition(":")
    return getattr(import_module(module, _SCENE_PACKAGE), member)


def _reporting(steps: Steps[Any]) -> Steps[Any]:
    said = None
    while True:
        try:
            line = next(steps)
        except StopIteration as end:
            return end.value
        if line and line != said:
            said = line
            report(line.progress if isinstance(line, Waiting) else line)
        yield line


@contextmanager
def _deadline(seconds: float | None) -> Iterator[None]:
    """The parent enforces the cap. This ends an orphan that is stuck outside Python."""
    if seconds:
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True, file=sys.stderr)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
