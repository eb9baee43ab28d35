"""Keeps a model that sends the same edit again in one turn from doubling it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from .messages import ToolCall
from .roles import MEMORY
from .tool import Result

ALREADY_DONE = Result(
    "Not run again: this same call already succeeded in this turn. Go on to the next step, or answer.",
    read_only=True,
)


@dataclass(frozen=True)
class _Edit:
    is_memory: bool
    touched: frozenset[str]
    measured: bool

    def may_undo(self, earlier: "_Edit") -> bool:
        if self.is_memory or earlier.is_memory:
            return self.is_memory and earlier.is_memory
        # An edit that names no object, such as a reload, may have changed anything.
        return earlier.measured or not self.touched or not self.touched.isdisjoint(earlier.touched)


class RepeatGuard:
    """Equal calls within one round all run. So does a repeat after a related edit, as in red, blue, red."""

    def __init__(self) -> None:
        self._standing: dict[str, _Edit] = {}
        self._this_round: set[str] = set()
        self._last_round: list[str] = []
        self._echo: set[str] = set()

    def start_round(self, calls: Sequence[ToolCall]) -> None:
        keys = [signature(call) for call in calls]
        # A whole round that comes again is a repeat, even though its edits are related.
        self._echo = self._echo | self._this_round if keys == self._last_round else set()
        self._last_round, self._this_round = keys, set()

    def is_repeat(self, call: ToolCall) -> bool:
        key = signature(call)
        return key not in self._this_round and (key in self._standing or key in self._echo)

    def record(self, call: ToolCall, result: Result | None) -> None:
        if result is None or result.read_only:
            return
        edit = _Edit(call.name.casefold() == MEMORY, frozenset(result.touched), result.measured)
        self._standing = {key: old for key, old in self._standing.items() if not edit.may_undo(old)}
        self._standing[signature(call)] = edit
        self._this_round.add(signature(call))


def signature(call: ToolCall) -> str:
    """Equal for calls that differ only in order, in the case of names, in nulls or in 1 and 1.0."""
    arguments = {
        key.casefold(): int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in call.arguments.items()
        if value is not None
    }
    return json.dumps([call.name.casefold(), arguments], sort_keys=True)
