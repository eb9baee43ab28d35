"""What a stretch of edits has recorded, and the order in which it is taken back."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from bpy.types import ID, Object

from ...agent.steps import Steps, filter_in_steps
from ...tools.names import quote
from . import animated, layer_state, modes, purge
from .checkpoints.checkpoint import Checkpoint, describe
from .checkpoints.merge import Path
from .membership import Holder
from .overrides import Override
from .refs import Ref

PROGRESS = "Taking back the changes"
# What Blender would not take at first, and may once the rest is back.
Unfinished = dict[tuple[Ref[ID], str], tuple[Checkpoint, Any]]


@dataclass
class Stretch:
    """Edits with no savepoint between them, and no time for the user to make any."""

    checkpoints: list[Checkpoint] = field(default_factory=list)
    # Each data-block's name before, and as we left it.
    names: dict[Ref[ID], tuple[str, str]] = field(default_factory=dict)
    # For what a checkpoint does not hold. Those that are slow by the call get all their blocks at once.
    undos: list[tuple[Ref[Any], Callable[[Any], object]]] = field(default_factory=list)
    together: list[tuple[Ref[Any], Callable[[list[Any]], object]]] = field(default_factory=list)
    last: list[tuple[Ref[Any], Callable[[Any], Steps[list[str]]]]] = field(default_factory=list)
    # Those of `last` that take back no edit, and only bring Blender up to date.
    tidying: set[Callable[..., object]] = field(default_factory=set)
    # How we left what Blender goes on to change by itself. A change to these is not taken for the user's.
    kept: animated.Values = field(default_factory=dict)
    overrides: dict[Ref[ID], Override] = field(default_factory=dict)
    layers: dict[Ref[Object], layer_state.ObjectState] = field(default_factory=dict)
    orders: dict[Holder, dict[int, str]] = field(default_factory=dict)
    unkeyed: animated.UnkeyedValues | None = None
    mode: tuple[Ref[Object], str] | None = None
    # What is to go when the edits become final, each with whether that is only if it is unused then.
    garbage: list[tuple[Ref[ID], bool]] = field(default_factory=list)
    on_commit: list[tuple[Ref[Any], Callable[[Any], object]]] = field(default_factory=list)
    # The selection, or something else that only `layers` holds, was changed on purpose.
    changes_layers: bool = False

    @property
    def has_changes(self) -> bool:
        return bool(
            self.checkpoints or self.names or self.undos or self.together or self.last or self.changes_layers
        )


def users_losses(stretches: list[Stretch]) -> Steps[list[str]]:
    """The user's later work that cannot be kept if `stretches` are taken back. Nothing is changed."""
    states: dict[tuple[Ref[ID], str], Any] = {}
    losses: dict[str, None] = {}
    for point in (point for stretch in reversed(stretches) for point in stretch.checkpoints):
        if block := point.owner.get():
            key, lost = (point.owner, point.part), list[Path]()
            states[key] = point.target(states[key] if key in states else point.read(), lost)
            losses |= dict.fromkeys(_named(block, path) for path in lost)
            yield None
    return list(losses)


def roll_back(stretches: list[Stretch], made: list[Ref[ID]]) -> Steps[list[str]]:
    """Take back `stretches`, and remove what was `made` during them. Gives what could not be put back."""
    unkeyed = [stretch.unkeyed for stretch in stretches if stretch.unkeyed]
    posed = animated.read(unkeyed[0].before) if unkeyed else {}
    faults = _purged(stretches, set(made))
    unfinished: Unfinished = {}
    for done, stretch in enumerate(reversed(stretches)):
        yield f"{PROGRESS}: {done:,} of {len(stretches):,}" if len(stretches) > 1 else PROGRESS
        yield from _undo(stretch, unfinished)
    for holder, order in earliest(stretch.orders for stretch in stretches).items():
        holder.restore_order(order)
        yield None
    groups: defaultdict[Callable[..., object], dict[Ref[ID], None]] = defaultdict(dict)
    for ref, undo in (entry for stretch in reversed(stretches) for entry in reversed(stretch.together)):
        groups[undo][ref] = None
    for undo, members in groups.items():
        undo([block for ref in members if (block := ref.get())])
        yield None
    containers = yield from filter_in_steps(made, lambda ref: isinstance(ref.get(), purge.CONTAINERS))
    yield from purge.remove(containers, unused=made, progress=PROGRESS, deep=False)
    yield from purge.remove(purge.unused_by_others(made), unused=(), progress=PROGRESS, deep=False)
    # After the removal, since what we made may have held these names.
    faults += yield from _restore_names(stretches)
    for point, target in unfinished.values():
        point.restore(target)
    layer_state.restore(earliest(stretch.layers for stretch in stretches))
    for ref, finish in dict.fromkeys(entry for stretch in reversed(stretches) for entry in stretch.last):
        if block := ref.get():
            faults += yield from finish(block)
    faults += [
        _named(point.owner.get(), path)
        for point, target in unfinished.values()
        for path in point.restore(target)
    ]
    _restore_overrides(stretches)
    if unkeyed:
        animated.restore(unkeyed[0], unkeyed[-1], posed)
    if mode := next((stretch.mode for stretch in stretches if stretch.mode), None):
        modes.return_to(mode[0].get(), mode[1])
    return list(dict.fromkeys(faults))


def _undo(stretch: Stretch, unfinished: Unfinished) -> Steps[None]:
    animated.write(stretch.kept)
    # All are worked out first: two checkpoints may hold one value, as an object and its mesh hold a material.
    targets = []
    for point in reversed(stretch.checkpoints):
        if point.owner.get():
            targets.append((point, point.target(point.read(), [])))
            yield None
    for done, (ref, undo) in enumerate(reversed(stretch.undos)):
        if (block := ref.get()) is not None:
            undo(block)
        if done % 20 == 19:
            yield None
    refused = []
    for point, target in [*(pair for pair in targets if pair[0].swaps_data), *targets]:
        unfinished.pop((point.owner, point.part), None)
        if point.restore(target):
            refused.append((point, target))
        yield None
    # Links need their nodes, say. An earlier stretch would take what is missing for the user's doing.
    for point, target in refused:
        if point.restore(target):
            unfinished[point.owner, point.part] = point, target
        yield None


def _restore_overrides(stretches: list[Stretch]) -> None:
    for ref, override in earliest(stretch.overrides for stretch in stretches).items():
        if block := ref.get():
            override.restore(block)


def _restore_names(stretches: list[Stretch]) -> Steps[list[str]]:
    wanted: dict[Ref[ID], str] = {}
    for ref, (old, new) in (entry for stretch in reversed(stretches) for entry in stretch.names.items()):
        if (block := ref.get()) and wanted.get(ref, block.name) == new:
            wanted[ref] = old
    blocks = {block: name for ref, name in wanted.items() if (block := ref.get())}
    # Two may have swapped names, and some versions of Blender rename the one that is in the way.
    for _ in range(3):
        for done, (block, name) in enumerate(blocks.items()):
            if block.name != name:
                block.name = name
            if done % 10 == 9:
                yield None
    return [f"the name {quote(name)}" for block, name in blocks.items() if block.name != name]


def _purged(stretches: list[Stretch], made: set[Ref[ID]]) -> list[str]:
    """What we deleted, and the user has since purged as unused."""
    deleted = {ref for stretch in stretches for ref, if_unused in stretch.garbage if not if_unused} - made
    names = earliest(stretch.names for stretch in stretches)
    return [
        f"{quote(old)}, which was purged"
        for ref, (old, _) in names.items()
        if ref in deleted and not ref.get()
    ]


def earliest(records: Iterator[dict[Any, Any]]) -> dict[Any, Any]:
    earliest: dict[Any, Any] = {}
    for record in reversed(list(records)):
        earliest |= record
    return earliest


def _named(block: Any, path: Path) -> str:
    return f"{describe(path) or 'values'} of {quote(block.name)}"
