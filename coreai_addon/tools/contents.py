"""The list of actions in a tool's description, cut to a fixed length however many there are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_MORE = "…"


class Entry(NamedTuple):
    name: str
    group: str
    # The name with its main fields, as `drop(targetNames)`.
    call: str
    # It is listed with its fields before any other action is named at all.
    leads: bool


def contents(entries: Sequence[Entry], groups: Iterable[str], room: int) -> str:
    """Every group that has actions, then as much as fits into `room` characters.

    First come the leading actions with their fields, then the others' names, then their fields.
    `entries` has the most used first.
    """
    shown: dict[str, str] = {}
    members = {group: [entry for entry in entries if entry.group == group] for group in groups}

    def text() -> str:
        return "; ".join(
            f"{group}: {', '.join(_listed(inside, shown))}" for group, inside in members.items() if inside
        )

    leading = [(entry.name, entry.call) for entry in entries if entry.leads]
    others = [entry for entry in entries if not entry.leads]
    names = [(entry.name, entry.name) for entry in _by_turns(others)]
    for name, form in [*leading, *names, *((entry.name, entry.call) for entry in others)]:
        before = dict(shown)
        shown[name] = form
        if len(text()) > room:
            shown = before
    return text()


def _listed(entries: Sequence[Entry], shown: dict[str, str]) -> list[str]:
    forms = [shown[entry.name] for entry in entries if entry.name in shown]
    return forms if len(forms) == len(entries) else [*forms, _MORE]


def _by_turns(entries: Sequence[Entry]) -> list[Entry]:
    """One of each group in turn, so that a large group cannot crowd out the rest."""
    seen: Counter[str] = Counter()
    turns = {}
    for entry in entries:
        seen[entry.group] += 1
        turns[entry] = seen[entry.group]
    return sorted(entries, key=turns.__getitem__)
