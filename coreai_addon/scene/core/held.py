"""Keeps Purge Unused Data from taking what a turn has deleted or replaced, while it can still be reverted."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import ID

from ...agent.steps import Steps
from . import file_data, purge, refs
from .journal import has_freed_name
from .refs import Ref

# A custom property of our text block. What it points at has a user, and it is taken out before each save.
_KEY = "held"


def unused() -> Iterator[ID]:
    """The data-blocks that nothing uses."""
    for kind in refs.kinds():
        if len(blocks := getattr(bpy.data, kind)):
            users = np.empty(len(blocks), np.int32)
            blocks.foreach_get("users", users)
            if not users.all():
                listed = blocks[:]
                yield from (listed[place] for place in np.flatnonzero(users == 0).tolist())


def hold(blocks: list[ID]) -> None:
    if blocks and (holder := file_data.holder()):
        holder[_KEY] = blocks


def release() -> list[Ref[ID]]:
    """Let go of all that is held, and give it."""
    holder: Any = file_data.holder()
    if holder is None or _KEY not in holder:
        return []
    blocks = [Ref(block) for block in holder[_KEY] if isinstance(block, ID)]
    del holder[_KEY]
    return blocks


def remove_deleted(blocks: list[Ref[ID]]) -> Steps[None]:
    """An undo, or a recovered file, can bring back what an earlier turn had deleted for good."""
    deleted = [ref for ref in blocks if (block := ref.get()) and has_freed_name(block) and not block.users]
    yield from purge.remove(deleted, unused=(), progress="Tidying up", deep=True)
