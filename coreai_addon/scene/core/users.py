"""What uses a data-block, by Blender's own list: nodes, particles, drivers and all."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import bpy
from bpy.types import ID

from .journal import has_freed_name


class Users:
    """Asking Blender walks the whole file, so ask once for all `blocks`. Keep it for one command only."""

    def __init__(self, blocks: Iterable[ID] = ()) -> None:
        self._blocks = list(blocks)

    def of(self, block: ID) -> list[Any]:
        users = self._near[block] if block in self._near else self._all.get(block, ())
        return sorted((user for user in users if not has_freed_name(user)), key=lambda user: user.name)

    def nearest(self, block: ID, kinds: Any) -> Iterator[Any]:
        """The users that are of `kinds`, found through those that are not: an image's through a material."""
        found, seen = [block], {block}
        for each in found:
            for user in self.of(each):
                if user not in seen:
                    seen.add(user)
                    if isinstance(user, kinds):
                        yield user
                    else:
                        found.append(user)

    @cached_property
    def _near(self) -> dict[ID, set[ID]]:
        data: Any = bpy.data
        return dict(data.user_map(subset=[*self._blocks, *data.collections])) if self._blocks else {}

    @cached_property
    def _all(self) -> dict[ID, set[ID]]:
        data: Any = bpy.data
        return dict(data.user_map())
