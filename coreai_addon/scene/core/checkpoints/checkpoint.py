"""One part of one data-block, as it was before our edits and as we left it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, Object

from .. import modes
from ..refs import Ref
from . import fields, meshes
from .merge import Path, merge
from .state import ACTIVE, ORDER, differences

# The part that holds a data-block's own values. Each struct or list within it is a part under its own name.
VALUES = ""
_MOST_PASSES = 6
_CARRIERS = ("data", "body")
# Edit Mode has its own copy of these, which would be written over ours when it ends.
_EDITED_APART = (meshes.GEOMETRY, "shape_keys", "bones", "splines", "points", "elements", "body_format")


def parts_of(block: ID) -> list[str]:
    return [VALUES, *fields.plan_of(block).fields]


def read(block: ID, part: str) -> Any:
    return fields.plan_of(block).fields[part].read(block) if part else fields.read_values(block)


class Checkpoint:
    __slots__ = ("after", "before", "owner", "part")

    def __init__(self, block: ID, owner: Ref[ID], part: str) -> None:
        self.owner, self.part = owner, part
        self.before = read(block, part)
        if part == meshes.GEOMETRY:
            self.before = meshes.with_copy(self.before, block)
        self.after: Any = None

    def seal(self) -> bool:
        """Record how we have left it. False if there is nothing to take back."""
        if (block := self.owner.get()) is None:
            return False
        self.after = read(block, self.part)
        return bool(self.after != self.before)

    @property
    def swaps_data(self) -> bool:
        """An object's groups and slots go with its data, as a text's styles do. That comes back first."""
        return self.part == VALUES and any(self.before.get(key) != self.after.get(key) for key in _CARRIERS)

    def read(self) -> Any:
        return (block := self.owner.get()) and read(block, self.part)

    def target(self, now: Any, lost: list[Path]) -> Any:
        """What to go back to from `now`."""
        return merge(self.before, self.after, now, lost, (self.part,))

    def restore(self, target: Any) -> list[Path]:
        """Write `target` in place. Gives what Blender would not take."""
        if (block := self.owner.get()) is None:
            return []
        if self.part in _EDITED_APART and getattr(block, "is_editmode", False):
            modes.leave_edit_mode(bpy.data.objects)
        now = read(block, self.part)
        if isinstance(block, Object) and now != target:
            # Not every setter does. A body that is made passive again would stay where it had fallen.
            block.update_tag(refresh={"OBJECT"})
        elif self.part in _EDITED_APART and now != target:
            # Nor does taking off a shape key, which would go on showing.
            block.update_tag()
        for _ in range(_MOST_PASSES):
            if now == target:
                break
            with suppress(*fields.REFUSALS):
                fields.write(block, *(({self.part: target}, {}) if self.part else (target, now)))
            previous, now = now, read(block, self.part)
            if now == previous:
                break
        if self.part:
            _revive_drivers(block)
        return list(differences(target, now, (self.part,)))


def _revive_drivers(block: ID) -> None:
    """Blender turns a driver off for good once what it drives is missing. It does so again if need be."""
    for holder in (block, getattr(block, "node_tree", None), getattr(block, "shape_keys", None)):
        for curve in getattr(getattr(holder, "animation_data", None), "drivers", ()):
            if not (curve.is_valid and curve.driver.is_valid):
                curve.is_valid = curve.driver.is_valid = True
                block.update_tag()


def describe(path: Path) -> str:
    """A path as a user would name it, such as "modifiers Bevel width"."""
    return " ".join(_words(path))


def _words(path: Path) -> Iterator[str]:
    for step in path:
        if isinstance(step, tuple):
            yield next((part for part in step[1::-1] if isinstance(part, str)), str(step[-1]))
        elif isinstance(step, str) and step:
            yield step.strip("<>") if step in (ACTIVE, ORDER) else step.strip("<>").replace("_", " ")
