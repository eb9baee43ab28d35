"""Keyframes that can be taken back, in legacy and in slotted actions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import bpy
import numpy as np

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core.edit import Edit, outcome
from . import fcurves

Interpolation = Literal["smooth", "linear", "constant"]
INTERPOLATIONS = {"smooth": "BEZIER", "linear": "LINEAR", "constant": "CONSTANT"}


@dataclass(frozen=True)
class Channel:
    """An RNA property that can have keyframes."""

    struct: Any
    attribute: str
    # The material, where `struct` is one of its sockets.
    owner: Any = None

    @property
    def value(self) -> Any:
        return _plain(getattr(self.struct, self.attribute))

    @property
    def curves(self) -> list[Any]:
        animation = self.struct.id_data.animation_data
        return self.curves_in(animation.action, slot_of(animation)) if animation else []

    def curves_in(self, action: Any, slot: Any) -> list[Any]:
        parts = len(value) if isinstance(value := self.value, list) else 1
        return fcurves.at_path(action, slot, self.struct.path_from_id(self.attribute), parts)

    def set(self, edit: Edit, value: Any) -> None:
        edit.journal.set(self.struct, self.attribute, value, self.owner)

    def show(self, edit: Edit, frame: float) -> None:
        """Give it the value that its keyframes have at `frame`."""
        self.set(edit, self.value_at(frame))

    def holds(self, value: Any, frame: int | None, interpolation: Interpolation) -> bool:
        """Whether it has such a key at `frame`, or with no frame has that value now."""
        if frame is not None:
            keys = [key_at(curve, frame) for curve in self.curves]
            if not (keys and all(key and key.interpolation == INTERPOLATIONS[interpolation] for key in keys)):
                return False
        return np.allclose(self.value if frame is None else self.value_at(frame), value, atol=1e-6)

    def value_at(self, frame: float) -> Any:
        value = self.value
        for curve in self.curves:
            if isinstance(value, list):
                value[curve.array_index] = curve.evaluate(frame)
            else:
                value = type(value)(curve.evaluate(frame))
        return value


def record(
    edit: Edit,
    channels: Callable[[], list[Channel]],
    change: Callable[[], object],
    frame: int,
    interpolation: Interpolation,
) -> Steps[None]:
    """Key what `change` does. It may put other structs in the channels' place, by copying shared data."""
    present = [channel.value for channel in channels()]
    yield from outcome(change())
    for channel, old in zip(channels(), present, strict=True):
        _insert_after(edit, channel, old, frame, interpolation)


def put(edit: Edit, channel: Channel, value: Any, frame: int | None, interpolation: Interpolation) -> None:
    """Key `value` at `frame`, or with no frame only set it."""
    old = channel.value
    channel.set(edit, value)
    if frame is not None:
        _insert_after(edit, channel, old, frame, interpolation)


def _insert_after(edit: Edit, channel: Channel, old: Any, frame: int, interpolation: Interpolation) -> None:
    """A channel's first key also keys `old` at the scene's first frame, so that one call makes a motion."""
    is_first, first = not channel.curves, edit.scene.frame_start
    insert(edit, channel, frame, INTERPOLATIONS[interpolation])
    if is_first and frame > first:
        channel.set(edit, old)
        insert(edit, channel, first, INTERPOLATIONS[interpolation])
    channel.show(edit, edit.scene.frame_current)
    block, path = channel.struct.id_data, channel.struct.path_from_id(channel.attribute)
    if any(curve.data_path == path and not curve.mute for curve in block.animation_data.drivers):
        edit.note(f"A driver on {path} of {quote((channel.owner or block).name)} overrides these keys.")


def clear(edit: Edit, channel: Channel) -> None:
    """Remove its keyframes."""
    if channel.curves:
        block = channel.struct.id_data
        edit.journal.checkpoint(own_action(edit, block, channel.owner or block))
        for curve in channel.curves:
            curve.keyframe_points.clear()


def insert(edit: Edit, channel: Channel, frame: int, interpolation: str) -> None:
    """Key the channel's present value."""
    block, path = channel.struct.id_data, channel.struct.path_from_id(channel.attribute)
    owner = channel.owner or block
    edit.journal.checkpoint(own_action(edit, block, owner))
    edit.journal.keep(owner, path if block == owner else f"node_tree.{path}")
    if not channel.struct.keyframe_insert(channel.attribute, frame=frame):
        raise ToolError(
            f"The keyframes on {path} of {quote(owner.name)} are locked. The user can unlock them."
        )
    for curve in channel.curves if not isinstance(channel.value, bool) else ():
        # An update goes over all the curve's keys.
        if (key := key_at(curve, frame)) and key.interpolation != interpolation:
            key.interpolation = interpolation
            curve.update()


def slot_of(player: Any) -> Any:
    return getattr(player, "action_slot", None)


def resolves(block: Any, path: str) -> bool:
    try:
        block.path_resolve(path)
    except ValueError:
        return False
    return True


def require_editable(block: Any) -> None:
    if block.animation_data and block.animation_data.use_tweak_mode:
        raise ToolError(
            f"The user is tweaking an NLA strip of {quote(block.name)}. Ask them to finish first."
        )


def animation_of(edit: Edit, block: Any, owner: Any = None) -> Any:
    """Its animation data, which may then be changed directly."""
    require_editable(block)
    edit.journal.checkpoint(owner or block, "node_tree" if block.is_embedded_data else "animation_data")
    return block.animation_data or block.animation_data_create()


def assign(animation: Any, action: Any, slot: Any) -> None:
    animation.action = action
    if slot is not None:
        animation.action_slot = slot


def own_action(edit: Edit, block: Any, owner: Any) -> Any:
    animation = animation_of(edit, block, owner)
    action, slot = animation.action, slot_of(animation)
    if action is None:
        assign(animation, bpy.data.actions.new(f"{owner.name}Action"), None)
    elif action.library or _is_shared(animation, action, slot):
        copy = action.copy()
        copy.use_fake_user = False
        assign(animation, copy, slot and copy.slots[slot.identifier])
    return animation.action


def _is_shared(animation: Any, action: Any, slot: Any) -> bool:
    if slot:
        return len(set(slot.users())) > 1
    own_strips = sum(strip.action == action for track in animation.nla_tracks for strip in track.strips)
    return bool(action.users - action.use_fake_user - own_strips > 1)


def key_at(curve: Any, frame: int) -> Any:
    # From the end, where a script adds its keys.
    points = curve.keyframe_points
    for place in reversed(range(len(points))):
        if points[place].co.x < frame + 0.01:
            return points[place] if points[place].co.x > frame - 0.01 else None
    return None


def _plain(value: Any) -> Any:
    return value if isinstance(value, str | int | float) else list(value)
