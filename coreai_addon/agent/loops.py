"""Noticing that a reply has fallen into a loop.

Only exact repeats count, so forty spawns that differ in a name or a number are no loop. How long a repeat
may run depends on what repeats: a sentence is cut soon, and a row of a table very late.
"""

import re
from collections.abc import Callable, Hashable, Sequence

from .markup.tokens import CALL_BOUNDARY

LOOPED = (
    "Not run: you were repeating the same calls, so each ran once. To repeat an edit, give it other values."
)

# Calls that may repeat earlier ones in a row. Asking for the same step ten times can be meant.
MAX_REPEATED_CALLS = 20
# Characters that may repeat.
_PROSE_CHARS = 2_000
_CODE_CHARS = 8_000
_DATA_CHARS = 32_000
_MIN_CYCLES = 4
_LONGEST_CALL_CYCLE = 64
# A loop shows within this many calls.
CALLS_WATCHED = _LONGEST_CALL_CYCLE * _MIN_CYCLES
_CHECK_EVERY_CHARS = 250
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n。]")


def loop_start(calls: Sequence[Hashable], *, cut_off: bool = False) -> int | None:
    """Where the repeats begin, if `calls` fall into a loop. Fewer show it where the reply was `cut_off`."""
    repeated = len(calls) - len(set(calls))
    for cycle in range(1, min(_LONGEST_CALL_CYCLE, repeated // (_MIN_CYCLES - 1)) + 1):
        repeats = 0
        for index in range(cycle, len(calls)):
            repeats = repeats + 1 if calls[index] == calls[index - cycle] else 0
            # The very last call of such a reply may be only half of one.
            at_cut = cut_off and index >= len(calls) - 2
            if repeats >= cycle * (_MIN_CYCLES - 1) and (at_cut or repeats >= MAX_REPEATED_CALLS):
                return index + 1 - repeats
    return None


class TextLoop:
    """Watches one stream of text. `count_calls` tells how many calls a piece of text holds."""

    def __init__(self, count_calls: Callable[[str], int] = lambda _: 0, *, all_code: bool = False) -> None:
        self._all_code = all_code
        self._count_calls = count_calls
        self._tail = ""
        self._new = ""

    def feed(self, chunk: str) -> bool:
        """True once the text has become a loop. It is checked at fixed places, whatever the chunks are."""
        text = self._new + chunk
        whole = len(text) - len(text) % _CHECK_EVERY_CHARS
        self._new = text[whole:]
        for start in range(0, whole, _CHECK_EVERY_CHARS):
            self._tail = (self._tail + text[start : start + _CHECK_EVERY_CHARS])[-_DATA_CHARS:]
            if self._repeats() or (self._rambles() and not self._in_code()):
                return True
        return False

    def _repeats(self) -> bool:
        for size in (_PROSE_CHARS, _CODE_CHARS, _DATA_CHARS):
            if len(self._tail) >= size and (period := _period(self._tail[-size:])):
                allowed = min(self._allowed(self._tail[-period:]), _DATA_CHARS)
                run = self._tail[-max(allowed, size) :]
                if len(run) >= allowed and run[period:] == run[:-period]:
                    return True
        return False

    def _allowed(self, unit: str) -> int:
        if unit.isspace():
            return _PROSE_CHARS
        # The unit starts anywhere in the cycle, so a call may lie across its end.
        if (calls := self._count_calls(unit * 3) - self._count_calls(unit * 2)) > 0:
            return len(unit) * (MAX_REPEATED_CALLS // calls + _MIN_CYCLES)
        if _is_data(unit):
            return _DATA_CHARS
        return _CODE_CHARS if self._in_code() else _PROSE_CHARS

    def _in_code(self) -> bool:
        """The text ends inside a fence, braces or a call's tags."""
        if self._all_code:
            return True
        tail = self._tail
        tags = [tag["closing"] for tag in CALL_BOUNDARY.finditer(tail)]
        in_tags = bool(tags) and not tags[-1]
        return in_tags or tail.count("```") % 2 == 1 or tail.count("{") > tail.count("}")

    def _rambles(self) -> bool:
        """The same few sentences, in any order."""
        if len(self._tail) < 2 * _PROSE_CHARS:
            return False
        sentences = _SENTENCE_END.split(self._tail[-2 * _PROSE_CHARS :])[1:-1]
        distinct = " ".join(set(sentences))
        return sum(map(len, sentences)) > max(_PROSE_CHARS, 10 * len(distinct)) and not _is_data(distinct)


def _period(text: str) -> int | None:
    """The length of the piece that `text` repeats, at least `_MIN_CYCLES` times."""
    period = text.find(text[: len(text) - len(text) // _MIN_CYCLES], 1)
    return period if period > 0 and text[period:] == text[:-period] else None


def _is_data(text: str) -> bool:
    """A list or a table, rather than sentences."""
    visible = "".join(text.split())
    has_separators = any(mark in visible for mark in ",|;") or any(map(str.isdigit, visible))
    return has_separators and sum(map(str.isalpha, visible)) < 0.7 * len(visible)
