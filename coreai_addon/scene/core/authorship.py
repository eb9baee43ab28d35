"""Tells whether the user has worked on something that an agent made. Moving or renaming it is no work."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID

from ...agent.steps import Steps
from . import refs
from .checkpoints import checkpoint

_OF_AN_OBJECT = (
    "modifiers",
    "constraints",
    "material_slots",
    "vertex_groups",
    "animation_data",
    "asset_data",
)
# What they hold is looked at by itself.
_NOT_LOOKED_AT = (bpy.types.Scene, bpy.types.Collection, bpy.types.Key, bpy.types.Library, bpy.types.Text)


def record(block: ID) -> None:
    """`block` is as an agent has left it."""
    if not isinstance(block, _NOT_LOOKED_AT) and block.session_uid not in refs.reworked:
        refs.fingerprints[block.session_uid] = _fingerprint(block)


def record_all(blocks: Iterable[refs.Ref[ID]]) -> Steps[None]:
    for ref in blocks:
        if block := ref.get():
            record(block)
        yield None


def forget_unrecorded() -> None:
    """What was made with no one to ask, as from the console, has no record. It counts as the user's."""
    refs.ours.intersection_update(refs.fingerprints)


def before_edit(block: ID) -> bool:
    """An agent is about to change `block`. True if it must be recorded again afterwards."""
    return not is_reworked(block) and refs.fingerprints.pop(block.session_uid, None) is not None


def is_reworked(block: ID) -> bool:
    uid = block.session_uid
    if uid in refs.fingerprints and refs.fingerprints[uid] != _fingerprint(block):
        del refs.fingerprints[uid]
        refs.reworked.add(uid)
    return uid in refs.reworked


def is_users_work(obj: Any) -> bool:
    """Whether the user made `obj`, or has worked on it, its data or its materials since."""
    used = (obj, obj.data, *(slot.material for slot in obj.material_slots))
    return obj.session_uid not in refs.ours or any(map(is_reworked, filter(None, used)))


def _fingerprint(block: Any) -> int:
    if isinstance(block, bpy.types.Image):
        return int(block.is_dirty)
    parts = _OF_AN_OBJECT if isinstance(block, bpy.types.Object) else checkpoint.parts_of(block)
    # What is done in Edit Mode does not show in the data until the mode ends.
    is_editing = getattr(block, "is_editmode", False)
    return hash(repr([is_editing, _shape(block), *(checkpoint.read(block, part) for part in parts)]))


def _shape(block: Any) -> list[float]:
    """Scaling an object reshapes it. Where an animation does that, its keys are looked at."""
    is_still = isinstance(block, bpy.types.Object) and not block.animation_data
    return [round(value, 4) for value in (*block.scale, *block.delta_scale)] if is_still else []
