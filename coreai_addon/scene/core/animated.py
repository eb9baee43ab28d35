"""The values that keyframes govern. An evaluation overwrites one that is changed and not keyed."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

import bpy
from bpy.types import ID, Scene

from .checkpoints.values import frozen, thawed
from .refs import Ref

# The present values, by data-block and RNA path.
Values = dict[tuple[Ref[ID], str], Any]


def curves(action: Any, slot: Any) -> Iterator[bpy.types.FCurve]:
    """The curves of an action: a legacy one, or `slot` of a slotted one (Blender 4.4 and later)."""
    if not getattr(action, "layers", None):
        yield from getattr(action, "fcurves", ())
        return
    for layer in action.layers:
        for strip in layer.strips:
            if slot and (bag := strip.channelbag(slot)):
                yield from bag.fcurves


def players(animation: Any, muted_too: bool = True) -> list[Any]:
    """What may hold an action: the animation data itself, and then its NLA strips."""
    tracks = (track for track in animation.nla_tracks if muted_too or not track.mute)
    return [animation, *(strip for track in tracks for strip in track.strips)]


def playing_curves(animation: Any, muted_too: bool = False) -> Iterator[bpy.types.FCurve]:
    """Those of the active action, and of the NLA tracks that are not muted."""
    for player in players(animation, muted_too):
        yield from curves(player.action, getattr(player, "action_slot", None))


def present_values() -> Values:
    users: Any = bpy.data.user_map(subset=bpy.data.actions) if bpy.data.actions else {}  # type: ignore[call-arg]
    channels: Values = {}
    for user in {block for blocks in users.values() for block in blocks if not block.library}:
        # Shape keys are found through their owner, which outlasts them.
        block = user.user if isinstance(user, bpy.types.Key) else user
        for prefix in ("", "node_tree.", "shape_keys."):
            holder = getattr(block, prefix[:-1], None) if prefix else block
            if animation := getattr(holder, "animation_data", None):
                # A call may switch a track on.
                paths = (curve.data_path for curve in playing_curves(animation, muted_too=True))
                channels |= {(Ref(block), prefix + path): None for path in paths}
    return read(channels)


def read(channels: Values) -> Values:
    """What the same channels hold now."""
    found = {}
    for ref, path in channels:
        with suppress(ValueError):  # What it animates is gone.
            if block := cast(Any, ref.get()):
                found[ref, path] = frozen(block.path_resolve(path), block)
    return found


def write(wanted: Values) -> None:
    for (ref, path), now in read(wanted).items():
        if now != wanted[ref, path]:
            with suppress(AttributeError, TypeError, ValueError):
                _assign(ref.get(), path, wanted[ref, path])


def _assign(block: Any, path: str, value: Any) -> None:
    is_custom = path.endswith('"]')
    inner, _, name = path.rpartition('["' if is_custom else ".")
    struct = block.path_resolve(inner) if inner else block
    if is_custom:
        struct[bpy.utils.unescape_identifier(name[:-2])] = thawed(value, struct)
        block.update_tag()
    else:
        setattr(struct, name, thawed(value, struct))


class UnkeyedValues:
    """The animated values at the start of a call, and at its end."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.frame, self.before = Ref(scene), scene.frame_current, present_values()
        # None until the call has succeeded.
        self.after: Values | None = None


def restore(first: UnkeyedValues, last: UnkeyedValues, before_rollback: Values) -> None:
    """Put back, at the end of a rollback, what evaluations during the calls and the rollback overwrote."""
    if not first.before or (scene := first.scene.get()) is None:
        return
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    keyed, left = read(first.before), before_rollback if last.after is None else last.after
    same_frame = scene.frame_current == first.frame
    users = {
        key: value for key, value in before_rollback.items() if _is_new(value, left.get(key), keyed.get(key))
    }
    write(first.before | users if same_frame else before_rollback)


def _is_new(value: Any, *known: Any) -> bool:
    """Number by number, since a driver may govern one number of a vector and keyframes the others."""
    if isinstance(value, tuple) and all(
        isinstance(each, tuple) and len(each) == len(value) for each in known
    ):
        return any(map(_is_new, value, *known))
    # As text, since a curve may have given a NaN, which equals nothing.
    return value not in known and repr(value) not in map(repr, known)
