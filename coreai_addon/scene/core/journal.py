"""Records our edits, so that they can be taken back while the user's own edits stay."""

import re
from collections.abc import Callable, Iterator, MutableSet
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import bpy
from bpy.types import ID, Collection, Object, Scene, bpy_struct

from ...agent.steps import Steps, uninterrupted
from ...tools import main_thread
from ...tools.names import quote
from . import animated, authorship, effect, purge, refs, rollback
from .checkpoints.checkpoint import VALUES, Checkpoint, parts_of
from .checkpoints.fields import COMPOSITOR, UNREAD, plan_of
from .layer_state import LayerReader
from .membership import Holder
from .new_blocks import NewBlocks, counter
from .overrides import Override
from .refs import Ref
from .rollback import Stretch

B = TypeVar("B", bound=ID)
_FREED_NAME = re.compile(r"^\.Deleted #\d+ ")
_PLACE = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale", "parent")


class Savepoint(NamedTuple):
    stretches: int = 0
    # Where Blender's count of data-blocks stood.
    uid: int = 0


_START = Savepoint()


class Journal:
    """A change to something that existed before the call is a `set`, or follows a `checkpoint`.

    What the call itself made may be changed directly: it is found, and removed, in a rollback.
    """

    def __init__(self) -> None:
        self._stretches: list[Stretch] = []
        self._new = NewBlocks()
        self._savepoint = _START
        # A call may end an animation, and a later one change what it governed.
        self._once_animated: animated.Values = {}
        # What agents made earlier and this call has edited, for `authorship`.
        self.edited_again: list[Ref[ID]] = []
        # Moves on whenever the open checkpoints end.
        self.generation = 0
        self._begin_stretch()

    def _begin_stretch(self) -> None:
        self.generation += 1
        self._stretch = Stretch()
        self._open: dict[tuple[Ref[ID], str], Checkpoint] = {}
        self._names: dict[Ref[ID], str] = {}
        # These walk a whole scene, and so serve all the stretches after a savepoint.
        self._layer_reader = LayerReader()
        self._ordered: MutableSet[Holder] = set()

    def set(self, struct: bpy_struct, attribute: str, value: Any, owner: ID | None = None) -> None:
        """Assign an RNA property. For a node or a socket, `owner` is its material, light or world."""
        block = owner or struct.id_data
        if not self.is_fresh(block):
            self.checkpoint(block, *(parts := _part_of(struct, block)))
            if attribute in UNREAD or not (parts or isinstance(block, bpy.types.Key)):
                with suppress(ValueError):
                    old = animated.read({(Ref(block), struct.path_from_id(attribute)): None})
                    self.on_undo(block, lambda _: animated.write(old))
            if attribute == "compositing_node_group" and COMPOSITOR in parts_of(block):
                self.checkpoint(block, COMPOSITOR)
            if attribute in ("hide_viewport", "hide_select") and isinstance(struct, Object):
                self.keep_layer_state(struct)
        setattr(struct, attribute, value)
        if attribute == "link":
            # A slot has a material for the object and one for its data, and only now shows the other.
            self.seal()

    def set_custom(self, block: Any, key: str, value: Any) -> None:
        """Assign a custom property, or with None remove it."""
        self.checkpoint(block, VALUES)
        if value is not None:
            block[key] = value
        elif key in block:
            del block[key]

    def checkpoint(self, block: Any, *parts: str) -> None:
        """Keep what `block` holds, so that it may be changed directly until the next `yield`.

        That includes its node tree, shape keys and action, and not an object's data. Naming `parts`, such as
        "modifiers", is quicker.
        """
        if block.is_embedded_data:
            raise TypeError("Name the owner of an embedded data-block.")
        if isinstance(block, bpy.types.Key):
            block, parts = block.user, ("shape_keys",)
        if self.is_fresh(block):
            return
        ref = Ref(block)
        if ref not in self._names:
            self._names[ref] = block.name
            if authorship.before_edit(block):
                self.edited_again.append(ref)
            if block.override_library:
                self._stretch.overrides[ref] = Override.of(block)
        for part in parts or parts_of(block):
            if (ref, part) not in self._open:
                self._open[ref, part] = Checkpoint(block, ref, part)
        for action in () if parts else _actions_of(block):
            self.checkpoint(action)

    def keep(self, block: ID, path: str) -> None:
        """Restore a value whatever it has become by then: for one that an animation or a driver will set."""
        if not self.is_fresh(block):
            part = _first_step(path)
            self.checkpoint(block, part if part in parts_of(block) else VALUES)
            self._stretch.kept[Ref(block), path] = None

    def keep_layer_state(self, obj: Object, changing: bool = False) -> None:
        """Restore whether `obj` is hidden, selected and active. `changing` them counts as an edit."""
        if not self.is_fresh(obj) and (ref := Ref(obj)) not in self._stretch.layers:
            self._stretch.layers[ref] = self._layer_reader.read(obj)
        self._stretch.changes_layers |= changing

    def keep_mode(self, active: Object | None) -> None:
        if active and not self._stretch.mode:
            self._stretch.mode = Ref(active), active.mode

    @contextmanager
    def keeping_unkeyed_values(self, scene: Scene) -> Iterator[None]:
        """Around a call, whose evaluations may overwrite a pose that the user has not keyed yet."""
        values = self._stretch.unkeyed = animated.UnkeyedValues(scene)
        self._once_animated |= values.before
        yield
        values.after = animated.read(self._once_animated)

    def link(self, collection: Collection, obj: Object, scene: Scene) -> None:
        if not self.is_fresh(obj):
            self.on_undo(obj, partial(Holder.of(collection, scene).set_member, False))
        collection.objects.link(obj)

    def unlink(self, collection: Collection, obj: Object, scene: Scene) -> None:
        if not self.is_fresh(obj):
            self.keep_layer_state(obj)
            self.keep_order(collection, scene)
            self.on_undo(obj, partial(Holder.of(collection, scene).set_member, True))
        collection.objects.unlink(obj)

    def keep_order(self, collection: Collection, scene: Scene) -> None:
        if (holder := Holder.of(collection, scene)) not in self._ordered:
            self._ordered.add(holder)
            self._stretch.orders[holder] = holder.order()

    def on_undo(self, block: B, undo: Callable[[B], object]) -> None:
        """For what is no property, such as a window's scene: call `undo` with `block` in a rollback.

        `undo` must close over plain data and Refs only, as Blender's own undo may come in between.
        """
        if not self.is_fresh(block):
            self._stretch.undos.append((Ref(block), undo))

    def on_undo_in_order(self, block: B, undo: Callable[[B], object]) -> None:
        """Like `on_undo`, at just this point: after all later edits are taken back, and before earlier ones.

        It ends the open checkpoints.
        """
        self.seal()
        self.on_undo(block, undo)
        self.seal()

    def on_undo_together(self, block: B, undo: Callable[[list[B]], object]) -> None:
        """Like `on_undo`, for what is slow by the call: `undo` is called once, last, with all its blocks.

        It only tidies up after the others, and is no sign that the call had an effect.
        """
        if not self.is_fresh(block):
            self._stretch.together.append((Ref(block), undo))

    def on_undo_last(self, block: B, undo: Callable[[B], Steps[list[str]]], tidies: bool = False) -> None:
        """Like `on_undo`, once all else is as it was. `undo` gives what it could not put back.

        One that only `tidies` up after other undos is no sign that the call had an effect.
        """
        self._stretch.last.append((Ref(block), undo))
        if tidies:
            self._stretch.tidying.add(undo)

    def on_commit(self, block: B, finish: Callable[[B], object]) -> None:
        """For what could not be taken back: call `finish` with `block` when the edits become final."""
        self._stretch.on_commit.append((Ref(block), finish))

    def remove_if_unused_on_commit(self, block: ID) -> None:
        self._stretch.garbage.append((Ref(block), True))

    def remove_on_commit(self, block: ID) -> None:
        """Its name is free at once."""
        self.free_name(block)
        self._stretch.garbage.append((Ref(block), False))

    def free_name(self, block: ID) -> None:
        """The dot hides it from Blender's menus."""
        if not has_freed_name(block):
            if not self.is_fresh(block):
                self._names.setdefault(Ref(block), block.name)
            refs.freed_names[block.session_uid] = block.name
            block.name = f".Deleted #{block.session_uid} {block.name}"

    def is_fresh(self, block: ID) -> bool:
        """Whether any rollback that is still possible would remove `block`."""
        return block.session_uid > self._savepoint.uid and block in self._new

    def made_since(self, savepoint: Savepoint = _START) -> Iterator[ID]:
        return self._new.find(savepoint.uid)

    def made_in_steps(self, savepoint: Savepoint = _START) -> Steps[list[Ref[ID]]]:
        return self._new.find_in_steps(savepoint.uid)

    def made_or_moved(self) -> frozenset[int]:
        """The session_uid of each data-block that we made, and of each object that we transformed."""
        self.seal()
        points = (
            point for stretch in self._stretches for point in stretch.checkpoints if point.part == VALUES
        )
        moved = (
            p.owner.uid for p in points if any(p.before.get(name) != p.after.get(name) for name in _PLACE)
        )
        return frozenset((*self._new.numbers(), *moved))

    def changed_since(self, savepoint: Savepoint = _START) -> bool:
        self.seal()
        stretches = self._stretches[savepoint.stretches :]
        return any(stretch.has_changes for stretch in stretches) or any(self.made_since(savepoint))

    def had_effect_since(self, savepoint: Savepoint) -> bool:
        """Whether a user could tell. There may be something to take back all the same."""
        self.seal()
        return effect.has_effect(self._stretches[savepoint.stretches :], self.made_since(savepoint))

    def recorded_since(self, savepoint: Savepoint) -> bool:
        """Whether a rollback has anything to do, if only to return to a mode or forget some garbage."""
        changed = self.changed_since(savepoint)
        return changed or any(
            replace(stretch, unkeyed=None) != _EMPTY for stretch in self._stretches[savepoint.stretches :]
        )

    @property
    def has_garbage(self) -> bool:
        return any(stretch.garbage or stretch.on_commit for stretch in self._stretches)

    @contextmanager
    def recording(self) -> Iterator[None]:
        """For the length of a call. What the user does between its slices is theirs."""
        self._new.start()
        try:
            with main_thread.noticing_pauses(self._pause, self._new.start):
                yield
        finally:
            self._pause()

    @contextmanager
    def not_tracking(self) -> Iterator[None]:
        """What is made in this block is left to an `on_undo` to remove."""
        self._new.stop()
        try:
            yield
        finally:
            self._new.start()

    def seal(self) -> None:
        """Record how we have left all that has a checkpoint. A later change needs a new one."""
        stretch = self._stretch
        stretch.checkpoints = [point for point in self._open.values() if point.seal()]
        stretch.kept = animated.read(stretch.kept)
        for ref, name in self._names.items():
            if (block := ref.get()) and block.name != name:
                stretch.names[ref] = name, block.name
        if stretch != _EMPTY:
            self._stretches.append(stretch)
        self._stretch, self._open, self._names = Stretch(), {}, {}
        self.generation += 1

    def now(self) -> Savepoint:
        self.seal()
        return Savepoint(len(self._stretches), counter())

    @contextmanager
    def savepoint(self) -> Iterator[Savepoint]:
        """A run of edits that `roll_back` can take back by itself."""
        outer, self._savepoint = self._savepoint, self.now()
        self._begin_stretch()
        try:
            yield self._savepoint
        finally:
            self._savepoint = outer

    def users_losses(self) -> Steps[list[str]]:
        """The user's own work that a rollback of everything would lose."""
        self.seal()
        losses = yield from rollback.users_losses(self._stretches)
        for ref in (yield from self.made_in_steps()):
            if (block := ref.get()) and authorship.is_reworked(block):
                losses.append(quote(block.name))
            yield None
        return list(dict.fromkeys(losses))

    def roll_back(self, to: Savepoint = _START) -> Steps[list[str]]:
        """Gives what could not be put back."""
        self.seal()
        stretches = self._stretches[to.stretches :]
        del self._stretches[to.stretches :]
        self._begin_stretch()

        def steps() -> Steps[list[str]]:
            return (yield from rollback.roll_back(stretches, (yield from self.made_in_steps(to))))

        return uninterrupted(steps())

    def commit(self) -> Steps[None]:
        """Make the edits final."""
        stretches = self._stretches
        self.clear()
        for ref, finish in (entry for stretch in stretches for entry in stretch.on_commit):
            if block := ref.get():
                finish(block)
        garbage = [entry for stretch in stretches for entry in stretch.garbage]
        yield from purge.remove(
            # The user's undo may have brought one back to life, under its own name.
            [
                ref
                for ref, if_unused in garbage
                if not if_unused and (block := ref.get()) and has_freed_name(block)
            ],
            unused=[ref for ref, if_unused in garbage if if_unused],
            progress="Tidying up",
            deep=True,
        )

    def clear(self) -> None:
        self._stretches, self._new, self._once_animated = [], NewBlocks(), {}
        self._begin_stretch()

    def _pause(self) -> None:
        self._new.stop()
        self.seal()


_EMPTY = Stretch()


@contextmanager
def temporarily() -> Iterator[Journal]:
    """A journal whose edits, and all that is made meanwhile, are taken back at the end of the block."""
    journal = Journal()
    try:
        with journal.recording():
            yield journal
    finally:
        main_thread.run(journal.roll_back())


def has_freed_name(block: ID) -> bool:
    return _FREED_NAME.match(block.name) is not None


def original_name(block: ID) -> str:
    """The name that `block` had before it was freed."""
    # Its present name may have been cut short.
    return refs.freed_names.get(block.session_uid, block.name) if has_freed_name(block) else block.name


def _part_of(struct: Any, block: ID) -> list[str]:
    """Nothing, which stands for all parts, where `struct` is found in none."""
    if struct == block:
        return [VALUES]
    if struct.id_data != block:
        return ["collection" if isinstance(struct.id_data, Collection) else "node_tree"]
    try:
        return [part] if (part := _first_step(struct.path_from_id())) in parts_of(block) else []
    except ValueError:
        # Blender knows no path to a few structs, such as a scene's display settings.
        return [part for part in parts_of(block) if part and _holds(getattr(block, part, None), struct)]


def _holds(outer: Any, struct: Any) -> bool:
    if not isinstance(outer, bpy_struct):
        return False
    return outer == struct or any(
        _holds(getattr(outer, name, None), struct) for name in plan_of(outer).fields
    )


def _first_step(path: str) -> str:
    return re.split(r"[.\[]", path)[0]


def _actions_of(block: ID) -> Iterator[ID]:
    for holder in (block, getattr(block, "node_tree", None), getattr(block, "shape_keys", None)):
        if (animation := getattr(holder, "animation_data", None)) and animation.action:
            yield animation.action
