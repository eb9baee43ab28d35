"""References to data-blocks that stay right across renames, undo and removal."""

import atexit
from collections.abc import Iterator
from typing import Any, Generic, TypeVar, cast

import bpy
from bpy.app.handlers import persistent

T = TypeVar("T", bound=bpy.types.ID, covariant=True)

# Moves on whenever Blender may have replaced data-blocks in memory, by undo, redo or a file load.
# Whatever holds bpy references compares it before it uses them.
epoch = 0
# Moves on at each file load.
loads = 0
# The objects that agents have made since the file was opened. Anything else counts as the user's.
ours: set[int] = set()
# For what they made: a hash of how they left it, and then, once the user has worked on it, only its number.
fingerprints: dict[int, int] = {}
reworked: set[int] = set()
# The names that data-blocks had before they were deleted.
freed_names: dict[int, str] = {}
_by_uid: dict[int, bpy.types.ID] = {}
# These get another class with their `type`. A Python object of the old one is not told when they are freed.
_RECAST = {"LIGHT": "lights", "LIGHT_PROBE": "lightprobes", "TEXTURE": "textures"}


class Ref(Generic[T]):
    __slots__ = ("_block", "_epoch", "_listed", "uid")

    def __init__(self, block: T) -> None:
        self.uid = block.session_uid
        self._block: T | None = block
        self._epoch = epoch
        self._listed = (kind, block.name) if (kind := _RECAST.get(block.id_type)) else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ref) and other.uid == self.uid

    def __hash__(self) -> int:
        return self.uid

    def __repr__(self) -> str:
        return f"Ref({self.uid})"

    def get(self) -> T | None:
        """The data-block, or None if it is gone."""
        if self._listed:
            return self._look_up(*self._listed)
        if self._epoch != epoch:
            if not _by_uid:
                _by_uid.update((block.session_uid, block) for block in all_blocks())
            self._block, self._epoch = cast(T | None, _by_uid.get(self.uid)), epoch
        return self._block if self._block is not None and alive(self._block) else None

    def _look_up(self, kind: str, name: str) -> T | None:
        blocks = getattr(bpy.data, kind)
        found = blocks.get(name)
        if found is None or found.session_uid != self.uid:
            found = next((block for block in blocks if block.session_uid == self.uid), None)
            self._listed = kind, found.name if found else name
        return cast(T | None, found)


def alive(block: bpy.types.ID) -> bool:
    try:
        return block.session_uid != 0
    except ReferenceError:
        return False


def is_shared(block: bpy.types.ID) -> bool:
    """Whether it belongs to a library, or has more than one real user."""
    return block.library is not None or block.users - block.use_fake_user > 1


def kinds() -> list[str]:
    """The lists of `bpy.data`, which differ between versions."""
    lists = (prop.identifier for prop in bpy.data.bl_rna.properties if prop.type == "COLLECTION")
    return [kind for kind in lists if kind != "all_ids"]


def all_blocks() -> Iterator[bpy.types.ID]:
    for kind in kinds():
        yield from getattr(bpy.data, kind)


@persistent  # type: ignore[untyped-decorator]
def _on_undo(*_: Any) -> None:
    global epoch
    epoch += 1
    _by_uid.clear()


@persistent  # type: ignore[untyped-decorator]
def _on_load(*_: Any) -> None:
    global loads
    loads += 1
    for record in (ours, fingerprints, reworked, freed_names):
        record.clear()
    _on_undo()


def _subscriptions() -> list[tuple[list[Any], Any]]:
    handlers = bpy.app.handlers
    undo = (handlers.undo_pre, handlers.undo_post, handlers.redo_pre, handlers.redo_post, handlers.load_post)
    return [(handlers.load_pre, _on_load), *((event, _on_undo) for event in undo)]


def watch() -> None:
    """Start to notice undo and file loads. Call it before any reference is kept."""
    for event, handler in _subscriptions():
        if handler not in event:
            event.append(handler)
            # The bpy 4.2 module crashes at exit if a persistent handler is left.
            atexit.unregister(unwatch)
            atexit.register(unwatch)


def unwatch() -> None:
    atexit.unregister(unwatch)
    for event, handler in _subscriptions():
        if handler in event:
            event.remove(handler)
    _on_load()
