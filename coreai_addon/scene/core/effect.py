"""Tells whether a run of edits has left the file any different, as a user would judge it.

A value that was written over with itself is no change, nor is a data-block that was replaced by its equal.
"""

from collections.abc import Callable, Iterable
from typing import Any

from bpy.types import ID

from . import refs
from .checkpoints import checkpoint
from .checkpoints.state import Keyframes, differences
from .layer_state import LayerReader
from .refs import Ref
from .rollback import Stretch, earliest

# Past so many replaced data-blocks, reading them all would hold up the window. They count as changed.
_MOST_REPLACED = 64
# These come from matrices, whose rounding differs from one call to the next.
_ROUNDED = frozenset(
    (
        "location",
        "rotation_euler",
        "rotation_quaternion",
        "rotation_axis_angle",
        "scale",
        "matrix_parent_inverse",
    )
)


def has_effect(stretches: list[Stretch], made: Iterable[ID]) -> bool:
    new: dict[Ref[ID], ID] = {}
    for block in made:
        new[Ref(block)] = block
        if len(new) > _MOST_REPLACED:
            return True
    return not _Comparison(stretches, new).finds_all_equal()


class _Comparison:
    def __init__(self, stretches: list[Stretch], new: dict[Ref[ID], ID]) -> None:
        self._stretches, self._new = stretches, new
        self._deleted = {
            ref
            for stretch in stretches
            for ref, if_unused in stretch.garbage
            if not (if_unused and (block := ref.get()) and block.users)
        }
        self._before: dict[tuple[Ref[ID], str], Any] = {}
        self._after: dict[tuple[Ref[ID], str], Any] = {}
        for point in (point for stretch in stretches for point in stretch.checkpoints):
            self._before.setdefault((point.owner, point.part), point.before)
            self._after[point.owner, point.part] = point.after
        # What has taken the place of each data-block that was replaced.
        self._successors: dict[Ref[ID], Ref[ID]] = {}

    def finds_all_equal(self) -> bool:
        gone = self._deleted - self._new.keys()
        return (
            all(self._has_equal_namesake(ref) for ref in gone if ref.uid in refs.freed_names)
            and self._has_only_known_undos()
            and self._has_same_values()
            and self._has_same_names()
            and self._has_same_places()
            and gone <= self._successors.keys()
            and self._new.keys() - self._deleted <= {*self._successors.values()}
        )

    def _stays(self, ref: Ref[ID]) -> bool:
        return ref not in self._new and ref not in self._deleted

    def _has_equal_namesake(self, old: Ref[ID]) -> bool:
        block, name = old.get(), refs.freed_names.get(old.uid)
        return any(
            block and (other.id_type, other.name) == (block.id_type, name) and self._is_replaced_by(old, ref)
            for ref, other in self._new.items()
        )

    def _has_only_known_undos(self) -> bool:
        """What an undo takes back is not known, but those of a deleted data-block link it in again."""
        return not any(
            self._stays(ref) and undo not in stretch.tidying
            for stretch in self._stretches
            for ref, undo in (*stretch.undos, *stretch.last, *stretch.on_commit)
        )

    def _has_same_values(self) -> bool:
        return all(
            self._is_equal(before, self._after[key], self._deleted.__contains__)
            for key, before in self._before.items()
            if self._stays(key[0])
        )

    def _has_same_names(self) -> bool:
        names = earliest(stretch.names for stretch in self._stretches)
        return all(
            (block := ref.get()) and block.name == old for ref, (old, _) in names.items() if self._stays(ref)
        )

    def _has_same_places(self) -> bool:
        """In collections, and in view layers."""
        reader = LayerReader()
        for ref, state in earliest(stretch.layers for stretch in self._stretches).items():
            obj: Any = self._successors.get(ref, ref).get()
            if ref not in self._new and not (obj and reader.read(obj) == state):
                return False
        successors = {old.uid: new.uid for old, new in self._successors.items()}
        return all(
            {successors.get(uid, uid) for uid in order} == holder.order().keys()
            for holder, order in earliest(stretch.orders for stretch in self._stretches).items()
        )

    def _is_replaced_by(self, old: Ref[ID], new: Ref[ID]) -> bool:
        if old in self._successors or new not in self._new:
            return self._successors.get(old) == new
        earlier, later = old.get(), self._new[new]
        if earlier is None or earlier.id_type != later.id_type:
            return False
        self._successors[old] = new
        return all(
            self._is_equal(self._as_it_was(old, part), checkpoint.read(later, part), _has_one_user)
            for part in checkpoint.parts_of(later)
        )

    def _as_it_was(self, ref: Ref[Any], part: str) -> Any:
        block: Any = ref.get()
        if (ref, part) in self._before:
            return self._before[ref, part]
        return checkpoint.read(block, part) if part in checkpoint.parts_of(block) else None

    def _is_equal(self, before: Any, after: Any, is_gone: Callable[[Ref[ID]], bool], key: Any = None) -> bool:
        """A copy stands for a data-block only if that `is_gone`. Otherwise there are now two."""
        if before == after:
            return True
        if isinstance(before, Ref) and isinstance(after, Ref):
            return is_gone(before) and self._is_replaced_by(before, after)
        if key in _ROUNDED or isinstance(before, Keyframes):
            return not any(True for _ in differences(before, after))
        if isinstance(before, dict) and isinstance(after, dict):
            return before.keys() == after.keys() and all(
                self._is_equal(value, after[key], is_gone, key) for key, value in before.items()
            )
        if isinstance(before, tuple | list) and isinstance(after, tuple | list):
            return len(before) == len(after) and all(
                self._is_equal(*pair, is_gone) for pair in zip(before, after, strict=True)
            )
        return False


def _has_one_user(ref: Ref[ID]) -> bool:
    """It then goes with that user, which was replaced."""
    return (block := ref.get()) is not None and block.users <= 1
