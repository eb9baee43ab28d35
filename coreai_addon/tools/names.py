"""Matching the names that models and people type against the valid ones."""

import difflib
import functools
from collections.abc import Collection, Iterable
from itertools import islice
from json.encoder import encode_basestring

from ..agent.errors import ToolError

_LISTED_IN_FULL = 16
# difflib is slow, and an error must come quickly in a scene of any size.
_COMPARED = 400


def quote(text: str) -> str:
    """`text` as data in a message: on one line, and short."""
    return encode_basestring(text if len(text) <= 300 else text[:300] + "…")


def quote_all(names: Collection[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quote(name) for name in islice(names, most)) + rest


@functools.lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """The same for `setColor`, `set_color` and `SET COLOR`."""
    return name.casefold().replace("_", "").replace(" ", "")


def nearest(name: str, valid: Iterable[str]) -> list[str]:
    wanted = name[:100].casefold()
    letters = set(wanted)
    likely = sorted(valid, key=lambda other: len(letters.symmetric_difference(other.casefold())))
    by_fold = {other.casefold(): other for other in likely[:_COMPARED]}
    close = difflib.get_close_matches(wanted, by_fold, n=4, cutoff=0.5)
    return [by_fold[other] for other in close]


def unknown(what: str, name: str, valid: Collection[str], otherwise: str = "") -> str:
    """Says that `name` is no `what`, and which ones there are."""
    message = f"There is no {what} {quote(name)}."
    if close := nearest(name, valid):
        message += f" Nearest: {quote_all(close)}."
    if 0 < len(valid) <= _LISTED_IN_FULL and len(close) < len(valid):
        message += f" There are: {quote_all(valid, _LISTED_IN_FULL)}."
    return f"{message} {otherwise}".rstrip()


def choose(what: str, name: str, valid: Collection[str], otherwise: str = "") -> str:
    """The one of `valid` that `name` means, whatever its case."""
    if name in valid:
        return name
    matches = [other for other in valid if fold(other) == fold(name)]
    if len(matches) != 1:
        raise ToolError(unknown(what, name, valid, otherwise))
    return matches[0]
