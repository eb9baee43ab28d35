"""Values that the user changed on animated properties without a keyframe. Opening a file resets them."""

import math
from collections.abc import Iterator
from typing import Any

import bpy

from ..animation import fcurves
from ..core import refs
from .protocol import BlockName, UnkeyedValue


def has_unkeyed_values(scene: Any) -> bool:
    return bool(find(scene))


def find(scene: Any) -> list[UnkeyedValue]:
    if not bpy.data.actions:
        return []
    frame = scene.frame_current_final
    return [
        UnkeyedValue(
            block=BlockName(kind=kind, name=block.name),
            in_node_tree=owner != block,
            path=curve.data_path,
            index=curve.array_index,
            value=value,
        )
        for kind, block, owner in _animated()
        for curve in _curves(owner)
        if (value := _read(owner, curve)) is not None
        # Under the NLA a curve alone does not tell the value, so all are sent.
        and (_uses_nla(owner) or not _close(value, curve.evaluate(frame)))
    ]


def apply(values: list[UnkeyedValue], hold: bool) -> None:
    """With `hold`, their curves are muted, or a render would evaluate those again."""
    changed: dict[Any, set[tuple[str, int]]] = {}
    for each in values:
        block = getattr(bpy.data, each.block.kind).get((each.block.name, None))
        owner = block and (block.node_tree if each.in_node_tree else block)
        if owner and _write(owner, each):
            changed.setdefault(owner, set()).add((each.path, each.index))
    for owner, channels in changed.items() if hold else ():
        for player in _players(owner):
            # Others may play the same action.
            player.action = player.action.copy()
        for curve in _curves(owner):
            curve.mute = (curve.data_path, curve.array_index) in channels


def _animated() -> Iterator[tuple[str, Any, Any]]:
    for kind in refs.kinds():
        for block in getattr(bpy.data, kind):
            for owner in (block, getattr(block, "node_tree", None)):
                if getattr(owner, "animation_data", None) and block.library is None:
                    yield kind, block, owner


def _uses_nla(owner: Any) -> bool:
    return any(not track.mute for track in owner.animation_data.nla_tracks)


def _players(owner: Any) -> list[Any]:
    animation = owner.animation_data
    strips = (strip for track in animation.nla_tracks if not track.mute for strip in track.strips)
    return [player for player in (animation, *strips) if player.action]


def _curves(owner: Any) -> Iterator[Any]:
    for player in _players(owner):
        found = fcurves.curves(player.action, getattr(player, "action_slot", None))
        yield from (curve for curve in found if not curve.mute)


def _read(owner: Any, curve: Any) -> float | None:
    try:
        value = owner.path_resolve(curve.data_path)
        return float(value if isinstance(value, int | float | str) else value[curve.array_index])
    except (ValueError, TypeError, IndexError):
        return None  # The curve leads nowhere, or to a choice among names.


def _write(owner: Any, wanted: UnkeyedValue) -> bool:
    """Whether the value had to be changed."""
    try:
        held = owner.path_resolve(wanted.path)
    except ValueError:
        return False
    is_array = not isinstance(held, int | float)
    now = held[wanted.index] if is_array else held
    if _close(now, wanted.value):
        return False
    value = type(now)(wanted.value)
    if is_array:
        held[wanted.index] = value
    elif wanted.path.endswith('"]'):
        path, _, key = wanted.path[:-2].rpartition('["')
        (owner.path_resolve(path) if path else owner)[bpy.utils.unescape_identifier(key)] = value
    else:
        path, _, attribute = wanted.path.rpartition(".")
        setattr(owner.path_resolve(path) if path else owner, attribute, value)
    owner.update_tag()
    return True


def _close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-5)
