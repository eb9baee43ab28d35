"""Work that can be paused, so that Blender's window stays alive while it runs."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

T = TypeVar("T")

# Each `yield` is a chance to pause, and may carry a line of progress. Stop arrives there as a
# Cancelled exception, and the generator may go on yielding while it cleans up.
Steps: TypeAlias = Generator[str | None, None, T]
