"""Which turns' edits the open file holds. The list is in the file, so it follows undo, redo and saving."""

import json
from contextlib import suppress
from typing import NamedTuple

from . import file_data

_KEY = "turns"


class Mark(NamedTuple):
    scene: str
    # False in a state from the middle of the turn.
    is_whole: bool


def read() -> dict[str, Mark]:
    holder = file_data.holder()
    with suppress(ValueError, TypeError, AttributeError):
        return {name: Mark(*values) for name, values in json.loads(holder.get(_KEY, "{}")).items()}
    return {}


def write(marks: dict[str, Mark]) -> None:
    if (holder := file_data.holder()) is None:
        return
    if marks:
        holder[_KEY] = json.dumps(marks)
    else:
        holder.pop(_KEY, None)


def put(name: str, mark: Mark) -> None:
    write(read() | {name: mark})


def remove(name: str) -> None:
    write({other: mark for other, mark in read().items() if other != name})
