"""Records our edits, so that they can be taken back while the user's own edits stay."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import bpy
from bpy.types import ID, bpy_struct

from ...agent.steps import Steps, filter_in_steps, uninterrupted
from ...tools import main_thread
from . import purge
from .new_blocks import NewBlocks, counter
from .refs import Ref

B = TypeVar("B", bound=ID)
_UNDOING = "Taking back the changes"
_CONDEMNED = re.compile(r"^\.~\d+ ")


@dataclass(frozen=True, slots=True)
class _Assignment:
    owner: Ref[ID]
    path: str
    attribute: str
    old: Any
    new: Any

    def __call__(self) -> None:
        owner: Any = self.owner.get()
        if owner is None:
            return
        try:
            struct = owner.path_resolve(self.path) if self.path else owner
        except ValueError:
            return  # The user has removed it.
        if struct is None:
            return
        now = _frozen(getattr(struct, self.attribute))
        if now == self.new or (self.new is ... and now != self.old):
            setattr(struct, self.attribute, _thawed(self.old))
        elif isinstance(self.new, tuple) and self.attribute in ("location", "rotation_euler", "scale"):
            channels = zip(self.old, self.new, now, strict=True)
            setattr(struct, self.attribute, [old if mine == is_ else is_ for old, mine, is_ in channels])


class Savepoint(NamedTuple):
    entries: int = 0
    # Where Blender's count of data-blocks stood.
    uid: int = 0


_START = Savepoint()


class Journal:
    """Every change to something that existed before the call goes through here.

    What the call itself made may be changed directly: it is found, and removed, in a rollback.
    """

    def __init__(self) -> None:
        self._entries: list[_Together | Callable[[], object]] = []
        self._new = NewBlocks()
        self._savepoint = _START

    def now(self) -> Savepoint:
        return Savepoint(len(self._entries), counter())

    def changed_since(self, savepoint: Savepoint = _START) -> bool:
        return len(self._entries) > savepoint.entries or any(self._new.find(savepoint.uid))

    @contextmanager
    def recording(self) -> Iterator[None]:
        """For the length of a call. What the user makes between its slices is theirs."""
        self._new.start()
        try:
            with main_thread.noticing_pauses(self._new.stop, self._new.start):
                yield
        finally:
            self._new.stop()

    @contextmanager
    def not_tracking(self) -> Iterator[None]:
        """What is made in this block is left to an `on_undo` to remove."""
        self._new.stop()
        try:
            yield
        finally:
            self._new.start()

    @property
    def has_garbage(self) -> bool:
        return any(isinstance(entry, _Retired) for entry in self._entries)

    def is_fresh(self, block: ID) -> bool:
        """Whether any rollback that is still possible would remove `block`."""
        return block.session_uid > self._savepoint.uid and block in self._new

    def made_or_moved(self) -> set[int]:
        """The session_uid of each data-block that we made, and of each object that we transformed."""
        changes = (entry for entry in self._entries if isinstance(entry, _Assignment) and not entry.path)
        moves = ("location", "rotation_", "scale", "parent")
        moved = (entry.owner.uid for entry in changes if entry.attribute.startswith(moves))
        return {*(block.session_uid for block in self._new.find()), *moved}

    def set(self, struct: bpy_struct, attribute: str, value: Any, owner: ID | None = None) -> None:
        """Assign an RNA property. For a node or a socket, `owner` is its material, light or world."""
        block = owner or struct.id_data
        if block.is_embedded_data:
            raise TypeError("Name the owner of an embedded data-block.")
        if self.is_fresh(block):
            setattr(struct, attribute, value)
            return
        path = _path(struct, block)
        old = _frozen(getattr(struct, attribute))
        setattr(struct, attribute, value)
        new = _frozen(getattr(struct, attribute))
        self._entries.append(_Assignment(Ref(block), path, attribute, old, new))

    def keep(self, struct: bpy_struct, attribute: str) -> None:
        """Restore a property in a rollback whatever it has become: for one that Blender changes by itself."""
        block, old = struct.id_data, _frozen(getattr(struct, attribute))
        path = _path(struct, block)
        self._entries.append(_Assignment(Ref(block), path, attribute, old, ...))

    def set_custom(self, block: Any, key: str, value: Any) -> None:
        """Assign a custom property, or with None remove it."""
        old = _frozen(block.get(key))
        _store(block, key, value)
        self.on_undo(block, lambda found: _store(found, key, _thawed(old)))

    def link(self, collection: bpy.types.Collection, obj: bpy.types.Object, scene: bpy.types.Scene) -> None:
        collection.objects.link(obj)
        self._on_undo_membership(collection, obj, scene, "unlink")

    def unlink(self, collection: bpy.types.Collection, obj: bpy.types.Object, scene: bpy.types.Scene) -> None:
        collection.objects.unlink(obj)
        self._on_undo_membership(collection, obj, scene, "link")

    def on_undo(self, block: B, undo: Callable[[B], object]) -> None:
        """Call `undo` with `block` in a rollback, if it is still there.

        `undo` must close over plain data and Refs only, as Blender's own undo may come in between.
        """
        if not self.is_fresh(block):
            ref = Ref(block)
            self._entries.append(lambda: (found := ref.get()) is not None and undo(found))

    def on_undo_together(self, block: B, undo: Callable[[list[B]], object]) -> None:
        """Like `on_undo`, for what is slow by the call: `undo` is called once, last, with all its blocks."""
        if not self.is_fresh(block):
            self._entries.append(_Together(Ref(block), undo))

    def remove_if_unused_on_commit(self, block: ID) -> None:
        """Remove `block` when the edits become final, unless something still uses it then."""
        self._entries.append(_Retired(Ref(block), if_unused=True))

    def free_name(self, block: ID) -> None:
        """Free the name of `block`. The dot hides it from Blender's menus."""
        if not has_freed_name(block):
            self.set(block, "name", f".~{block.session_uid} {block.name}")

    def remove_on_commit(self, block: ID) -> None:
        """Remove `block` when the edits become final. Its name is free at once."""
        self.free_name(block)
        self._entries.append(_Retired(Ref(block), if_unused=False))

    @contextmanager
    def savepoint(self) -> Iterator[Savepoint]:
        """A stretch of edits that `roll_back` can take back by itself."""
        outer, self._savepoint = self._savepoint, self.now()
        try:
            yield self._savepoint
        finally:
            self._savepoint = outer

    def roll_back(self, to: Savepoint = _START) -> Steps[None]:
        return uninterrupted(self._roll_back(to))

    def _roll_back(self, to: Savepoint) -> Steps[None]:
        entries = self._entries[to.entries :]
        del self._entries[to.entries :]
        made, renames = [Ref(block) for block in self._new.find(to.uid)], []
        groups: defaultdict[Callable[..., object], dict[Ref[ID], None]] = defaultdict(dict)
        for done, entry in enumerate(reversed(entries)):
            if isinstance(entry, _Assignment) and entry.attribute == "name" and not entry.path:
                renames.append(entry)
            elif isinstance(entry, _Together):
                groups[entry.undo][entry.block] = None
            else:
                entry()
            if done % 50 == 49:
                yield f"{_UNDOING}: {done + 1:,} of {len(entries):,}"
        for undo, members in groups.items():
            undo([block for ref in members if (block := ref.get())])
            yield None
        objects = yield from filter_in_steps(made, lambda ref: isinstance(ref.get(), purge.CONTAINERS))
        yield from purge.remove(objects, unused=made, progress=_UNDOING, deep=False)
        yield from purge.remove(purge.unused_by_others(made), unused=(), progress=_UNDOING, deep=False)
        # Last, since what we made may have held these names.
        for done, rename in enumerate(renames):
            rename()
            if done % 10 == 9:
                yield None

    def commit(self) -> Steps[None]:
        """Make the edits final."""
        retired = [entry for entry in self._entries if isinstance(entry, _Retired)]
        self.clear()
        condemned = (entry.block for entry in retired if not entry.if_unused)
        yield from purge.remove(
            # The user's undo may have brought one back to life, under its own name.
            [ref for ref in condemned if (block := ref.get()) and has_freed_name(block)],
            unused=[entry.block for entry in retired if entry.if_unused],
            progress="Tidying up",
            deep=True,
        )

    def clear(self) -> None:
        self._entries, self._new, self._savepoint = [], NewBlocks(), _START

    def _on_undo_membership(
        self, collection: bpy.types.Collection, obj: bpy.types.Object, scene: bpy.types.Scene, undo: str
    ) -> None:
        if self.is_fresh(obj):
            return
        # A scene's own collection is embedded in it, and cannot be referred to by itself.
        holder: Ref[Any] = Ref(scene if collection.is_embedded_data else collection)

        def restore(found: bpy.types.Object) -> None:
            if block := holder.get():
                with suppress(RuntimeError):  # The user has done the same.
                    getattr(getattr(block, "collection", block).objects, undo)(found)

        self.on_undo(obj, restore)


@contextmanager
def temporarily() -> Iterator[Journal]:
    """A journal whose edits, and all that is made meanwhile, are taken back at the end of the block."""
    journal = Journal()
    try:
        with journal.recording():
            yield journal
    finally:
        main_thread.run(journal.roll_back())


@dataclass(frozen=True, slots=True)
class _Together:
    block: Ref[ID]
    undo: Callable[..., object]


@dataclass(frozen=True, slots=True)
class _Retired:
    block: Ref[ID]
    if_unused: bool

    def __call__(self) -> None:
        """Dropping the entry is all that it takes to keep the block."""


def has_freed_name(block: ID) -> bool:
    return _CONDEMNED.match(block.name) is not None


def original_name(block: ID) -> str:
    """The name that `block` had before it was condemned."""
    return _CONDEMNED.sub("", block.name)


def _path(struct: bpy_struct, owner: ID) -> str:
    if struct == owner:
        return ""
    if struct.id_data != owner:
        return "node_tree" if struct == struct.id_data else f"node_tree.{struct.path_from_id()}"
    try:
        return struct.path_from_id()
    except ValueError:
        # Blender knows no path to a few structs, such as a scene's display settings.
        return next(path for path, found in _nested(owner, "", 3) if found == struct)


def _nested(struct: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    for prop in struct.bl_rna.properties if depth else ():
        if prop.type == "POINTER" and prop.is_readonly and prop.identifier != "rna_type":
            found = getattr(struct, prop.identifier)
            if found is not None and not isinstance(found, ID):
                yield path + prop.identifier, found
                yield from _nested(found, f"{path}{prop.identifier}.", depth - 1)


def _frozen(value: Any) -> Any:
    """`value` without any reference into Blender's memory."""
    if value is None or isinstance(value, str | int | float | set):
        return value
    if isinstance(value, ID):
        return Ref(value)
    if isinstance(value, bpy_struct):
        return _Inside(Ref(value.id_data), value.path_from_id())
    if hasattr(value, "items"):
        return {key: _frozen(item) for key, item in value.items()}
    # RNA reads a nested sequence column by column.
    return tuple(_frozen(item) for item in getattr(value, "col", value))


@dataclass(frozen=True)
class _Inside:
    """A struct within a data-block, such as an action's slot."""

    block: Ref[Any]
    path: str


def _thawed(value: Any) -> Any:
    if isinstance(value, Ref):
        return value.get()
    if isinstance(value, _Inside):
        return (block := value.block.get()) and block.path_resolve(value.path)
    if isinstance(value, dict):
        return {key: _thawed(item) for key, item in value.items()}
    return value


def _store(block: Any, key: str, value: Any) -> None:
    if value is not None:
        block[key] = value
    elif key in block:
        del block[key]
