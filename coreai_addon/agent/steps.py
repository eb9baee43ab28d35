"""Work that can be paused, so that Blender's window stays alive while it runs."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, cast

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Waiting:
    """Yielded by work that waits for the user or another process, so that it is not asked again at once."""

    progress: str


# Each `yield` is a chance to pause, and may carry a line of progress. Stop arrives there as a
# Cancelled exception, and the generator may go on yielding while it cleans up.
Steps: TypeAlias = Generator[str | Waiting | None, None, T]
# Steps that never wait and report no progress.
PlainSteps: TypeAlias = Generator[None, None, T]


def at_once(steps: Steps[T]) -> T:
    """Run `steps`, which never wait, with no pause."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return cast(T, end.value)


def filter_in_steps(items: Iterable[T], keep: Callable[[T], object]) -> PlainSteps[list[T]]:
    """The items that `keep` is true of, in steps."""
    kept = []
    for number, item in enumerate(items, 1):
        if keep(item):
            kept.append(item)
        if number % 200 == 0:
            yield None
    return kept


def map_in_steps(items: Iterable[T], convert: Callable[[T], U]) -> PlainSteps[list[U]]:
    """What `convert` gives for each item, in steps."""
    converted = []
    for number, item in enumerate(items, 1):
        converted.append(convert(item))
        if number % 200 == 0:
            yield None
    return converted


def any_in_steps(tests: Iterable[PlainSteps[Any]]) -> PlainSteps[bool]:
    """Whether one of `tests` gives something true. Those after it are not run."""
    for test in tests:
        if (yield from test):
            return True
    return False


def each_in_steps(parts: Iterable[PlainSteps[T]]) -> PlainSteps[list[T]]:
    """What each of `parts` gives."""
    values = []
    for part in parts:
        values.append((yield from part))
    return values


def empty_in_steps(*collections: dict[Any, Any] | list[Any] | set[Any]) -> PlainSteps[None]:
    """Freeing thousands of things at once, as a function's end does, would be one long step."""
    for collection in collections:
        remove = collection.popitem if isinstance(collection, dict) else collection.pop
        while collection:
            for _ in range(min(len(collection), 200)):
                remove()
            # glibc puts off tidying small freed blocks until a large one is asked for, and then does all.
            bytearray(4096)
            yield None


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
