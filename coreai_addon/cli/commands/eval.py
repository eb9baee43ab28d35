"""Score a model on scene tasks that are graded by their result."""

import json
import threading
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from ...agent.errors import ModelError, UsageError
from .. import flags
from ..output import DONE, note, say

if TYPE_CHECKING:
    from ..evaluation.report import Run
    from ..evaluation.running import Attempt, Solver
    from ..evaluation.task import Task

_SERVER_FAILURES_IN_A_ROW = 3


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="names of tasks or categories (all)")
    parser.add_argument(
        "--suite", type=int, metavar="VERSION", help="an earlier version's tasks (the newest)"
    )
    parser.add_argument("--list", action="store_true", help="show the tasks, and run none")
    parser.add_argument(
        "--prompts", type=flags.path, metavar="FILE", help="a JSON object of task names and other wordings"
    )
    parser.add_argument(
        "--out-dir", type=flags.path, metavar="DIR", help="where the report goes (a new folder here)"
    )
    parser.add_argument("--timeout", type=float, default=600, metavar="SECONDS", help="for one task (600)")
    parser.add_argument("--no-pictures", action="store_true", help="render no pictures for the page")
    parser.add_argument(
        "--scripted",
        choices=("reference", "wrong", "nothing"),
        help="try the graders on scripts, with no model",
    )
    flags.add_model(parser)
    flags.add_settings(parser)
    flags.add_json(parser)


def run(options: Namespace) -> int:
    from ..evaluation import prompts, report, running
    from ..evaluation.tasks import VERSION

    version = VERSION if options.suite is None else options.suite
    if not 1 <= version <= VERSION:
        raise UsageError(f"There is no suite {version}. Give --suite a version from 1 to {VERSION}.")
    tasks = _chosen(options.tasks, version)
    if options.prompts:
        tasks = prompts.reworded(tasks, options.prompts)
    if options.list:
        return _list(options, tasks)
    about, solve = _solver(options)
    about = replace(about, suite_version=version)
    folder = options.out_dir or flags.path(f"eval-{datetime.now():%Y%m%d-%H%M%S}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make {folder}: {error.strerror}. Choose another --out-dir.") from None
    if any((folder / name).exists() for name in (report.RESULTS, report.PAGE)):
        raise UsageError(f"{folder} holds the report of another run. Choose another --out-dir.")
    outcomes: list[Attempt] = []
    for task in tasks:
        outcomes.append(outcome := running.attempt(task, solve, not options.no_pictures))
        # After each task, so that an interrupted run keeps what it has paid for.
        report.write(folder, about, outcomes)
        note(f"[{len(outcomes)}/{len(tasks)}] {task.name}: {_verdict(outcome)}")
        if all(last.server_failed for last in outcomes[-_SERVER_FAILURES_IN_A_ROW:]) and (
            len(outcomes) >= min(_SERVER_FAILURES_IN_A_ROW, len(tasks))
        ):
            raise ModelError(f"{outcome.reply.error} The results so far are in {folder}.")
    data = report.results(about, outcomes)
    say(options, f"{about.title}: {report.headline(data)}. See {folder / report.PAGE}")
    if options.json:
        print(json.dumps({"ok": True, **data, "error": None}), file=options.stdout)
    return DONE


def _chosen(names: list[str], version: int) -> list["Task"]:
    from ...tools.names import unknown
    from ..evaluation.tasks import suite

    tasks = suite(version)
    valid = dict.fromkeys(name for task in tasks for name in (task.category, task.name))
    wanted = {name.lower().replace("_", "-") for name in names}
    for name in wanted - valid.keys():
        raise UsageError(unknown("task or category", name, valid, "--list shows them."))
    return [task for task in tasks if not wanted or wanted & {task.name, task.category}]


def _list(options: Namespace, tasks: list["Task"]) -> int:
    for task in tasks:
        say(options, f"{task.category:20} {task.name:20} {task.prompt}")
    if options.json:
        rows = [{"name": task.name, "category": task.category, "prompt": task.prompt} for task in tasks]
        print(json.dumps({"ok": True, "tasks": rows, "error": None}), file=options.stdout)
    return DONE


def _solver(options: Namespace) -> tuple["Run", "Solver"]:
    from ...agent.cancel import Cancel
    from ...agent.roles import DESIGNER
    from ...api.clients import client_for
    from ...scene.checking.eval_capture import BLENDER
    from ..evaluation import report, running

    if not 0 < options.timeout <= threading.TIMEOUT_MAX:
        raise UsageError("--timeout must be an ordinary number above 0.")
    started = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    if options.scripted:
        return report.Run(None, None, options.scripted, started, BLENDER, False), running.scripted(
            options.scripted
        )
    settings = flags.settings_from(options, DESIGNER.name)
    client = client_for(settings, Cancel())
    about = report.Run(client.model, client.provider, None, started, BLENDER, settings.auto_check)
    about = replace(about, guided=settings.guided, prompts=options.prompts and options.prompts.name)
    return about, running.by_model(settings, options.timeout)


def _verdict(outcome: "Attempt") -> str:
    unmet = "; ".join(criterion.text for criterion in outcome.criteria if not criterion.met)
    error = f" ({outcome.reply.error})" if outcome.reply.error else ""
    return f"{'passed' if outcome.passed else f'failed. Not so: {unmet}'}{error}"
