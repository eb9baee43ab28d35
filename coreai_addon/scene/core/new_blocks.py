"""Tells which data-blocks were made during a stretch of work, without anyone reporting them.

Blender numbers data-blocks in the order of their making, in `session_uid`. So those of a stretch are the
ones whose numbers lie between the counter's values at its two ends.
"""

from bisect import bisect
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import ID

from ...agent.steps import Steps
from . import refs
from .scratch import scratch_data


def counter() -> int:
    """A number above that of each data-block so far, and below that of each to come."""
    with scratch_data() as scratch:
        return int(scratch.palettes.new("").session_uid)


class NewBlocks:
    """What is made between `start` and `stop`, which may alternate any number of times."""

    def __init__(self) -> None:
        # Starts and stops in turn.
        self._ends: list[int] = []

    def __contains__(self, block: ID) -> bool:
        return bisect(self._ends, block.session_uid) % 2 == 1

    def start(self) -> None:
        self._ends.append(counter())

    def stop(self) -> None:
        if len(self._ends) % 2 == 0:
            return
        end = counter()
        if end == self._ends[-1] + 1:
            self._ends.pop()
        else:
            self._ends.append(end)

    def find(self, after: int = 0) -> Iterator[ID]:
        """Those that still exist, and were made after the counter stood at `after`."""
        for blocks, _, made in self._lists(after):
            listed = blocks[:]
            yield from (listed[place] for place in np.flatnonzero(made).tolist())

    def find_in_steps(self, after: int = 0) -> Steps[list[refs.Ref[ID]]]:
        found: list[refs.Ref[ID]] = []
        epoch = refs.epoch
        for block in filter(refs.alive, self.find(after)):
            found.append(refs.Ref(block))
            # These come in thousands, and a reference to one knows when the user has removed it.
            if len(found) % 500 == 0 and block.id_type in ("OBJECT", "MESH"):
                yield None
                if refs.epoch != epoch:
                    return (yield from self.find_in_steps(after))
        return found

    def numbers(self) -> list[int]:
        """The session_uid of each that still exists, which is far quicker than to `find` them."""
        return [number for _, numbers, made in self._lists(0) for number in numbers[made].tolist()]

    def _lists(self, after: int) -> Iterator[tuple[Any, Any, Any]]:
        """Each list of `bpy.data` that has some, with its blocks' numbers, and which of them are new."""
        if not self._ends or (len(self._ends) % 2 == 0 and self._ends[-1] <= after):
            return
        for kind in refs.kinds():
            if len(blocks := getattr(bpy.data, kind)):
                numbers = np.empty(len(blocks), np.int32)
                blocks.foreach_get("session_uid", numbers)
                made = (numbers > after) & (np.searchsorted(self._ends, numbers) % 2 == 1)
                if made.any():
                    yield blocks, numbers, made
