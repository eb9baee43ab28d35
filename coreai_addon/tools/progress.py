"""Tells a terminal or an MCP client how long work is getting on. The sidebar asks `main_thread` instead."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_watchers: list[Callable[[str], None]] = []


@contextmanager
def watching(watcher: Callable[[str], None]) -> Iterator[None]:
    """Have `watcher` called with each new line of progress, and with "" at the end."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


def announce(line: str) -> None:
    for watcher in tuple(_watchers):
        watcher(line)
