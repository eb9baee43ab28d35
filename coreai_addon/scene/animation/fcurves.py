"""The curves that animate a data-block."""

from collections.abc import Iterator
from typing import Any

import bpy


def curves(action: Any, slot: Any) -> Iterator[bpy.types.FCurve]:
    """The curves of an action: a legacy one, or `slot` of a slotted one (Blender 4.4 and later)."""
    if not getattr(action, "layers", None):
        yield from getattr(action, "fcurves", ())
        return
    for layer in action.layers:
        for strip in layer.strips:
            if slot and (bag := strip.channelbag(slot)):
                yield from bag.fcurves


def animated_paths(block: Any) -> dict[str, str]:
    """Each animated RNA path of `block`, with what animates it."""
    animation = block.animation_data
    if animation is None:
        return {}
    players = [
        animation,
        *(strip for track in animation.nla_tracks if not track.mute for strip in track.strips),
    ]
    keyed = (
        curve for player in players for curve in curves(player.action, getattr(player, "action_slot", None))
    )
    paths = {curve.data_path: "keyframes" for curve in keyed if not curve.mute}
    return paths | {curve.data_path: "drivers" for curve in animation.drivers if not curve.mute}
