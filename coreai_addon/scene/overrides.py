"""Tells the model when keyframes, drivers or constraints will undo what it has just set."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..tools.names import quote, quote_all
from .core.edit import Edit
from .objects import helper_objects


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


def note_animated(edit: Edit, obj: bpy.types.Object, *properties: str) -> None:
    for path, cause in animated_paths(obj).items():
        if path.startswith(properties):
            edit.note(
                f"{quote(obj.name)} has {cause} on {path}, which override this edit when they next play."
            )


def note_keyed(edit: Edit, obj: bpy.types.Object, what: str, struct: Any, attribute: str) -> None:
    """For a property of one of the object's components."""
    if struct.id_data.animation_data and (
        cause := animated_paths(struct.id_data).get(struct.path_from_id(attribute))
    ):
        edit.note(f"{quote(obj.name)} has {cause} on {what}, which override this edit when they next play.")


def note_constrained(edit: Edit, obj: bpy.types.Object) -> None:
    active = [item.name for item in obj.constraints if item.enabled and item.influence > 0]
    if names := [name for name in active if name != helper_objects.TIE]:
        edit.note(f"{quote(obj.name)} has constraints ({quote_all(names)}), which may override this edit.")
