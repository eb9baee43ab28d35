"""Runs one task in a clean scene, with a model or with one of its scripts."""

import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from ...agent.cancel import Cancel
from ...agent.errors import Cancelled, ModelError, ToolError
from ...agent.events import Done, Reply
from ...agent.roles import DESIGNER
from ...agent.settings import Settings
from ...api.turns import run_turn
from ...scene.checking import eval_capture
from ...scene.io import blend_file
from ...scene.single_tools import camera_snapshot
from ...scene.transaction import Transaction
from ...store.memory import Memory
from .measures import Scene
from .task import Criterion, Task

Solver: TypeAlias = Callable[[Task], Done]


@dataclass(frozen=True)
class Attempt:
    task: Task
    criteria: list[Criterion]
    reply: Reply
    seconds: float
    server_failed: bool
    # JPEGs, by their captions.
    pictures: dict[str, bytes] = field(repr=False)

    @property
    def passed(self) -> bool:
        return all(criterion.met for criterion in self.criteria)


def attempt(task: Task, solve: Solver, with_pictures: bool) -> Attempt:
    blend_file.start_empty()
    _run_script(task.setup)
    before = eval_capture.record([1], whole=task.whole)[1]
    pictures = {"Before": _picture(before)} if with_pictures else {}
    started = time.perf_counter()
    done = solve(task)
    seconds = time.perf_counter() - started
    after, last = eval_capture.record(task.frames, task.rendered, task.whole), max(task.frames)
    if with_pictures:
        pictures["After" if last == 1 else f"After, at frame {last}"] = _picture(after[last])
    criteria = task.grade(Scene(before, after, _next_step(task)))
    return Attempt(task, criteria, done.reply, seconds, isinstance(done.cause, ModelError), pictures)


def scripted(which: str) -> Solver:
    """Plays each task's `reference` or `wrong` script, or does `nothing`."""

    def solve(task: Task) -> Done:
        _run_script({"reference": task.reference, "wrong": task.wrong, "nothing": ""}[which])
        return Done(Reply(ok=True, text=""))

    return solve


def by_model(settings: Settings, timeout: float) -> Solver:
    """One turn of Designer, which remembers nothing from other tasks or from the user's own work."""

    def solve(task: Task) -> Done:
        cancel, project = Cancel(), f"eval-{uuid.uuid4().hex}"
        timer = threading.Timer(timeout, cancel.stop)
        timer.start()
        try:
            done = list(run_turn(DESIGNER, task.prompt, settings, cancel=cancel, project=project))[-1]
        finally:
            timer.cancel()
            Memory(project, DESIGNER.name).clear()
        assert isinstance(done, Done)
        if isinstance(done.cause, Cancelled):
            return Done(replace(done.reply, error=f"Stopped at the limit of {timeout:g} s."))
        return done

    return solve


def _next_step(task: Task) -> eval_capture.FrameCapture | None:
    if not task.then:
        return None
    try:
        _run_script(task.then)
    except ToolError:
        return None
    return eval_capture.record([1])[1]


def _run_script(code: str) -> None:
    props = (Path(__file__).with_name("props.lua")).read_text(encoding="utf-8")
    with Transaction(Settings()) as transaction:
        execute = transaction.tools()["execute_lua"].run
        assert execute is not None
        execute({"code": f"{props}\n{code}"}, Cancel())


def _picture(still: eval_capture.FrameCapture) -> bytes:
    """Through the scene's camera and in its light, where it has them."""
    asked = camera_snapshot.Snapshot(width=480, shading="lit" if still.lights else "solid")
    return camera_snapshot.picture(Settings(), asked)
