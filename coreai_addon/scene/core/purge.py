"""Removes data-blocks for good, with whatever only they used."""

import math
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID

from ...agent.steps import Steps, filter_in_steps
from ...tools import main_thread
from . import bullet, layer_state, modes, refs
from .refs import Ref

# What is in a scene by being linked, so that having users says nothing about whose it is.
CONTAINERS = (bpy.types.Object, bpy.types.Collection, bpy.types.Scene)
_SLICE_SECONDS = 0.008
_SMALLEST_BATCH = 8


def remove(blocks: Sequence[Ref[ID]], unused: Sequence[Ref[ID]], progress: str, deep: bool) -> Steps[None]:
    """Remove `blocks`, then those of `unused` that have no users left.

    With `deep`, also whatever the removed ones were the last to use.
    """
    candidates = dict.fromkeys(unused)
    doomed = {ref.uid: ref for ref in blocks}
    if blocks:
        yield None
        yield from _spare_the_rest(doomed)
        yield None
        bullet.before_removal([block for ref in blocks if (block := ref.get())])
        yield None
        if main_thread.sliced():
            yield from _take_out_of_sight(doomed)
    while blocks := blocks or (yield from filter_in_steps(candidates, lambda ref: _is_orphan(ref.get()))):
        # Each batch walks the whole file, so one is the quickest. With a window, each must fit a slice.
        done, size = 0, _SMALLEST_BATCH if main_thread.sliced() else len(blocks)
        quickest = math.inf
        while some := blocks[done : done + size]:
            started = time.perf_counter()
            # The user may have put one to use since it was found unused.
            batch = [
                block for ref in some if (block := ref.get()) and (ref.uid in doomed or _is_orphan(block))
            ]
            if deep:
                candidates.update((Ref(used), None) for block in batch for used in _used_by(block) if used)
            modes.leave_edit_mode(block for block in batch if isinstance(block, bpy.types.Object))
            bpy.data.batch_remove(batch)
            for ref in some:
                candidates.pop(ref, None)
                refs.ours.discard(ref.uid)
            done += len(some)
            # In a large file the walk alone outlasts a slice, and small batches would only repeat it.
            quickest = min(quickest, seconds := time.perf_counter() - started)
            growth = min(max(_SLICE_SECONDS, 1.5 * quickest) / seconds, 2)
            size = max(_SMALLEST_BATCH, int(size * growth))
            yield f"{progress}: removed {done:,} of {len(blocks):,}"
        layer_state.refresh()
        blocks = []


def unused_by_others(blocks: Sequence[Ref[ID]]) -> list[Ref[ID]]:
    """Those of `blocks` that only a fake user, or each other, keep in the file."""
    left = {block for ref in blocks if (block := ref.get())}
    users: Any = bpy.data.user_map(subset=left) if left else {}  # type: ignore[call-arg]
    for library in (block for block in left if isinstance(block, bpy.types.Library)):
        users[library] = set(library.users_id)
    while wanted := {block for block in left if not users[block] <= left}:
        left -= wanted
    # Shape keys go with their owner.
    return [Ref(block) for block in left if not isinstance(block, bpy.types.Key)]


def _spare_the_rest(doomed: Container[int]) -> Steps[None]:
    """Keep in place, and in the scene, what the user has put under something that goes."""
    for obj in bpy.data.objects:
        if obj.session_uid not in doomed and (parent := obj.parent) and parent.session_uid in doomed:
            world = obj.matrix_world.copy()
            obj.parent = None
            obj.matrix_world = world
    yield None
    for collection in bpy.data.collections:
        if collection.session_uid in doomed and bpy.context.scene:
            for obj in collection.objects:
                if obj.session_uid not in doomed and obj.users == 1:
                    bpy.context.scene.collection.objects.link(obj)


def _take_out_of_sight(doomed: Mapping[int, Ref[ID]]) -> Steps[None]:
    """After each slice Blender goes over all that is in the scene, so that is made little first."""
    holders: list[Any] = [*bpy.data.scenes, *bpy.data.collections]
    for holder in [Ref(holder) for holder in holders if not (holder.library or holder.override_library)]:
        yield None
        found: Any = holder.get()
        members = getattr(found, "collection", found).objects if found else ()
        going = [
            doomed[uid] for obj in members if (uid := obj.session_uid) in doomed and obj.mode == "OBJECT"
        ]
        for start in range(0, len(going), 500):
            yield None
            found = holder.get()
            for ref in going[start : start + 500] if found else ():
                with suppress(RuntimeError, TypeError):  # The user has moved or deleted it.
                    getattr(found, "collection", found).objects.unlink(ref.get())


def _is_orphan(block: ID | None) -> bool:
    return block is not None and block.users == 0 and block.asset_data is None


def _used_by(block: Any) -> Iterator[ID | None]:
    yield from getattr(block, "materials", ())
    for attribute in ("data", "sound", "image", "world", "font"):
        yield getattr(block, attribute, None)
    if animation := getattr(block, "animation_data", None):
        yield animation.action
        yield from (strip.action for track in animation.nla_tracks for strip in track.strips)
    tree = block if isinstance(block, bpy.types.NodeTree) else getattr(block, "node_tree", None)
    for node in tree.nodes if tree else ():
        yield getattr(node, "image", None) or getattr(node, "node_tree", None)
    if isinstance(block, bpy.types.Object):
        yield from (slot.material for slot in block.material_slots)
        yield from (system.settings for system in block.particle_systems)
        for modifier in block.modifiers:
            yield getattr(modifier, "texture", None) or getattr(modifier, "node_group", None)
            if "coreai_backdrop" in block:  # type: ignore[operator]
                # Ground cover names each modifier after the object, in no scene, that it instances.
                yield bpy.data.objects.get(modifier.name)
