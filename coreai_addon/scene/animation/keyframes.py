"""Keyframes that can be taken back, in legacy and in slotted actions."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.edit import Edit
from ..core.refs import Ref
from . import fcurves

_KEY_PARTS = ("co", "interpolation", "handle_left_type", "handle_right_type", "handle_left", "handle_right")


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
    _own_action(edit, block, owner)
    before = {curve.array_index: _describe(_key_at(curve, frame)) for curve in channel.curves}
    edit.journal.on_undo(owner, _within(block != owner, lambda found: _take_back(found, path, frame, before)))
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


def keep(edit: Edit, block: Any, path: str) -> None:
    """Restore in a rollback the value that an animation is about to overwrite."""
    inner, _, attribute = path.rpartition(".")
    if attribute.isidentifier() and resolves(block, path):
        struct = block.path_resolve(inner) if inner else block
        if not struct.id_data.is_embedded_data:
            edit.journal.keep(struct, attribute)


def require_editable(block: Any) -> None:
    if block.animation_data and block.animation_data.use_tweak_mode:
        raise ToolError(
            f"The user is tweaking an NLA strip of {quote(block.name)}. Ask them to finish first."
        )


def animation_of(edit: Edit, block: Any, owner: Any = None) -> Any:
    require_editable(block)
    if block.animation_data is None:
        block.animation_data_create()
        edit.journal.on_undo(owner or block, _within(block.is_embedded_data, _clear_if_bare))
    return block.animation_data


def assign(edit: Edit, animation: Any, action: Any, slot: Any, owner: Any = None) -> None:
    old, new = (Ref(found) if found else None for found in (animation.action, action))
    handle, block = getattr(animation, "action_slot_handle", None), animation.id_data

    def undo(found: Any) -> None:
        now = found.animation_data
        if now and now.action == (new and new.get()):
            now.action = old and old.get()
            if now.action and handle:
                now.action_slot_handle = handle

    edit.journal.on_undo(owner or block, _within(block.is_embedded_data, undo))
    animation.action = action
    if slot is not None:
        animation.action_slot = slot


def _own_action(edit: Edit, block: Any, owner: Any) -> None:
    animation = animation_of(edit, block, owner)
    action, slot = animation.action, slot_of(animation)
    if action is None:
        assign(edit, animation, bpy.data.actions.new(f"{owner.name}Action"), None, owner)
    elif action.library or _is_shared(action, slot):
        copy = action.copy()
        copy.use_fake_user = False
        assign(edit, animation, copy, slot and copy.slots[slot.identifier], owner)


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


def _describe(key: Any) -> Sequence[Any] | None:
    return key and [_plain(getattr(key, part)) for part in _KEY_PARTS]


def _take_back(block: Any, path: str, frame: int, before: dict[int, Sequence[Any] | None]) -> None:
    curves = _curves(block, path)
    for index, key in [(curve.array_index, _key_at(curve, frame)) for curve in curves]:
        if key and (old := before.get(index)):
            for part, value in zip(_KEY_PARTS, old, strict=True):
                setattr(key, part, value)
        elif key:
            with suppress(TypeError, RuntimeError):  # The user has removed what it animates.
                block.keyframe_delete(path, index=index if len(curves) > 1 else -1, frame=frame)


def _clear_if_bare(block: Any) -> None:
    animation = block.animation_data
    if animation and not (animation.action or animation.nla_tracks or animation.drivers):
        block.animation_data_clear()


def _within(embedded: bool, undo: Callable[[Any], None]) -> Callable[[Any], None]:
    """A material's nodes are a data-block that can only be found through the material."""
    return (lambda owner: undo(owner.node_tree)) if embedded else undo
