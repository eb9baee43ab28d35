"""Keyframes that can be taken back, in legacy and in slotted actions."""

from dataclasses import dataclass
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.edit import Edit
from . import fcurves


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
        return _curves(self.struct.id_data, self.struct.path_from_id(self.attribute))

    def set(self, edit: Edit, value: Any) -> None:
        edit.journal.set(self.struct, self.attribute, value, self.owner)

    def show(self, edit: Edit, frame: float) -> None:
        """Give it the value that its keyframes have at `frame`."""
        value = self.value
        for curve in self.curves:
            if isinstance(value, list):
                value[curve.array_index] = curve.evaluate(frame)
            else:
                value = type(value)(curve.evaluate(frame))
        self.set(edit, value)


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
        if key := _key_at(curve, frame):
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
    elif action.library or _is_shared(action, slot):
        copy = action.copy()
        copy.use_fake_user = False
        assign(animation, copy, slot and copy.slots[slot.identifier])
    return animation.action


def _is_shared(action: Any, slot: Any) -> bool:
    return bool(len(slot.users()) > 1 if slot else action.users - action.use_fake_user > 1)


def _curves(block: Any, path: str) -> list[Any]:
    animation = block.animation_data
    found = fcurves.curves(animation.action, slot_of(animation)) if animation else ()
    return [curve for curve in found if curve.data_path == path]


def _key_at(curve: Any, frame: int) -> Any:
    # From the end, where a script adds its keys.
    points = curve.keyframe_points
    for place in reversed(range(len(points))):
        if points[place].co.x < frame + 0.01:
            return points[place] if points[place].co.x > frame - 0.01 else None
    return None


def _plain(value: Any) -> Any:
    return value if isinstance(value, str | int | float) else list(value)
