"""A call's result as the model reads it."""

from bisect import bisect_right
from itertools import accumulate

from .jsondata import Json, dumps

_REST = "For the rest, call again with a narrower pattern, an offset, or less to report."
_NOTE_CHARS = 160


def render(value: Json, limit: int) -> str:
    """`value` as text of at most `limit` characters, cut on a whole item."""
    text = value if isinstance(value, str) else dumps(value)
    if len(text) <= limit:
        return text
    room = limit - _NOTE_CHARS
    shortened, shown, total = _fewer_items(value, room)
    if shown:
        return f"{dumps(shortened)}\n[Cut: {shown} of {total} items are shown. {_REST}]"
    end = next((end for gap in "\n, " if (end := text.rfind(gap, 0, room)) > room // 2), room)
    return f"{text[:end]}\n[Cut: {end} of {len(text)} characters are shown. {_REST}]"


def _fewer_items(value: Json, room: int) -> tuple[Json, int, int]:
    """The value with its longest collection shortened, and how many of that one's items are left."""
    if not isinstance(value, list | dict) or not value:
        return value, 0, 0
    items = list(value.items()) if isinstance(value, dict) else value
    sizes = [len(dumps(item)) + 1 for item in items]
    if isinstance(value, dict):
        key, largest = items[sizes.index(max(sizes))]
        inner, shown, total = _fewer_items(largest, room - sum(sizes) + len(dumps(largest)))
        if shown:
            return {**value, key: inner}, shown, total
    kept = items[: bisect_right(list(accumulate(sizes)), room - 2)]
    return dict(kept) if isinstance(value, dict) else kept, len(kept), len(items)
