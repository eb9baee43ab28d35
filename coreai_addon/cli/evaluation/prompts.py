"""Other wordings of the tasks, from a user's file."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...agent.errors import UsageError
from ...store.files import read_text
from ...tools.names import quote, unknown
from .task import Task
from .tasks import TASKS

_MAX_MB = 1
_FORM = 'Write one JSON object of task names and prompts, like {"swap": "..."}.'


class _Pairs(list[tuple[str, object]]):
    """A JSON object with all its entries, since a dict would drop a repeated name in silence."""


def reworded(tasks: Sequence[Task], path: Path) -> list[Task]:
    """Those of `tasks` that the file has a wording for, so that a score never mixes the two kinds."""
    wordings = _read(path)
    if not (chosen := [replace(task, prompt=wordings[task.name]) for task in tasks if task.name in wordings]):
        raise UsageError(f"{path} has a wording for none of the chosen tasks. {_FORM}")
    return chosen


def _read(path: Path) -> dict[str, str]:
    try:
        entries = json.loads(read_text(path, _MAX_MB), object_pairs_hook=_Pairs)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON ({error}). {_FORM}") from None
    if not isinstance(entries, _Pairs):
        raise UsageError(f"{path} holds no JSON object. {_FORM}")
    valid = [task.name for task in TASKS]
    wordings: dict[str, str] = {}
    for key, prompt in entries:
        name = "-".join(key.lower().replace("_", " ").split())
        if name not in valid:
            raise UsageError(f"{path}: {unknown('task', key, valid, '--list shows them.')}")
        if name in wordings:
            raise UsageError(f"{path} has two wordings for {quote(name)}. Keep one, or use two files.")
        if not (isinstance(prompt, str) and prompt.strip()):
            raise UsageError(f"{path}: the wording for {quote(name)} must be a text, and not empty.")
        wordings[name] = prompt.strip()
    return wordings
