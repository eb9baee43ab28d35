"""Work that can be paused, so that Blender's window stays alive while it runs."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import TypeAlias, TypeVar, cast

T = TypeVar("T")


@dataclass(frozen=True)
class Waiting:
    """Yielded by work that waits for the user or another process, so that it is not asked again at once."""

    progress: str


# Each `yield` is a chance to pause, and may carry a line of progress. Stop arrives there as a
# Cancelled exception, and the generator may go on yielding while it cleans up.
Steps: TypeAlias = Generator[str | Waiting | None, None, T]


def filter_in_steps(items: Iterable[T], keep: Callable[[T], object]) -> Steps[list[T]]:
    """The items that `keep` is true of, in steps."""
    kept = []
    for number, item in enumerate(items, 1):
        if keep(item):
            kept.append(item)
        if number % 500 == 0:
            yield None
    return kept


def uninterrupted(steps: Steps[T]) -> Steps[T]:
    """Run `steps` to their end. A Stop or a Ctrl+C that arrives meanwhile is raised after that."""
    held: BaseException | None = None
    while True:
        try:
            progress = next(steps)
        except StopIteration as end:
            if held:
                raise held from None
            return cast(T, end.value)
        try:
            yield progress
        except GeneratorExit:
            steps.close()
            raise
        except BaseException as interruption:  # noqa: BLE001 - raised above
            held = held or interruption
