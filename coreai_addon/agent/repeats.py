"""Keeps a model that sends the same edit again in one turn from doubling it."""

import json
from collections import defaultdict
from collections.abc import Sequence

from .messages import ToolCall
from .roles import MEMORY
from .tool import Result

ALREADY_DONE = Result(
    "Not run again: this same call already succeeded in this turn. Go on to the next step, or answer.",
    read_only=True,
)


class RepeatGuard:
    """Equal calls within one round all run. So does a repeat after a related edit, as in red, blue, red."""

    def __init__(self) -> None:
        # The signatures of the edits that nothing since may have undone. Each is filed under the objects
        # that it touched, and under None if it measured the scene, so that any other edit frees it.
        self._standing: dict[str, set[str | None]] = {}
        self._by_object: defaultdict[str | None, set[str]] = defaultdict(set)
        self._memory_edit: str | None = None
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
        return key not in self._this_round and (
            key in self._standing or key in self._echo or key == self._memory_edit
        )

    def record(self, call: ToolCall, result: Result | None) -> None:
        if result is None or result.read_only:
            return
        key = signature(call)
        self._this_round.add(key)
        if call.name.casefold() == MEMORY:
            self._memory_edit = key
            return
        # An edit that names no object, such as a reload, may have changed anything.
        related = [other for name in (None, *result.touched) for other in self._by_object.get(name, ())]
        for earlier in related if result.touched else list(self._standing):
            for name in self._standing.pop(earlier, ()):
                self._by_object[name].discard(earlier)
        names = self._standing.setdefault(key, set())
        names.update(result.touched, [None] if result.measured else [])
        for name in names:
            self._by_object[name].add(key)


def signature(call: ToolCall) -> str:
    """Equal for calls that differ only in order, in the case of names, in nulls or in 1 and 1.0."""
    arguments = {
        key.casefold(): int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in call.arguments.items()
        if value is not None
    }
    return json.dumps([call.name.casefold(), arguments], sort_keys=True)
