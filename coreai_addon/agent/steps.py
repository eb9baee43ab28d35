"""Work that can be paused, so that Blender's window stays alive while it runs."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeAlias, TypeVar

T = TypeVar("T")

# Each `yield` is a chance to pause, and may carry a line of progress. Stop arrives there as a
# Cancelled exception, and the generator may go on yielding while it cleans up.
Steps: TypeAlias = Generator[str | None, None, T]


def filter_in_steps(items: Iterable[T], keep: Callable[[T], object]) -> Steps[list[T]]:
    """The items that `keep` is true of, in steps."""
    kept = []
    for number, item in enumerate(items, 1):
        if keep(item):
            kept.append(item)
        if number % 500 == 0:
            yield None
    return kept
