"""Long lists, a page at a time."""

import fnmatch
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import Field

from ..agent import jsondata
from ..agent.jsondata import Json, JsonObject
from .arguments import Arguments

T = TypeVar("T")
_ENVELOPE_CHARS = 200


class Paged(Arguments):
    offset: int = Field(default=0, ge=0, description="How many to skip: the `nextOffset` of the page before.")
    limit: int | None = Field(
        default=None, ge=0, description="At most this many. Default: what fits a result."
    )


def page(key: str, items: Sequence[T], row: Callable[[T], Json], asked: Paged, chars: int) -> JsonObject:
    """The rows from `asked.offset` on that fit into `chars`, with the total and the way to the rest."""
    rows: list[Json] = []
    room = chars - _ENVELOPE_CHARS
    for item in window(items, asked):
        described = row(item)
        room -= len(jsondata.dumps(described)) + 1
        if room < 0 and rows:
            break
        rows.append(described)
    end = asked.offset + len(rows)
    return {"total": len(items), key: rows} | ({"nextOffset": end} if end < len(items) else {})


def window(items: Sequence[T], asked: Paged) -> Sequence[T]:
    return items[asked.offset : asked.offset + asked.limit if asked.limit else None]


def matcher(pattern: str | None) -> Callable[[str], bool]:
    """Matches names that contain `pattern` or fit it as a glob, in any case."""
    wanted = (pattern or "").casefold()
    if "*" not in wanted and "?" not in wanted and "[" not in wanted:
        return lambda name: wanted in name.casefold()
    glob = re.compile(fnmatch.translate(wanted))
    return lambda name: wanted in name.casefold() or glob.match(name.casefold()) is not None
