"""Renaming a bone. Blender renames its vertex groups and most that names it. The rest is done here."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import quote, quote_all
from ..core import animated, modes
from ..core.edit import Edit
from ..core.refs import Ref
from . import skin

_LONGEST_NAME = 63


def rename_bone(edit: Edit, rig: Any, old: str, new: str) -> None:
    """Outside Edit Mode."""
    if new == old:
        return
    _require_free(rig, new)
    skinned = _skinned(rig, old)
    _require_local(rig, skinned)
    actions = _actions_to_follow(edit, rig, old, new)
    skin.note_one_sided(edit, skinned, [old])
    # No checkpoint holds all that follows the name, so a rollback renames it back.
    edit.journal.on_undo_in_order(rig.data, partial(_rename, new, old, actions))
    _rename(old, new, actions, rig.data)


def _skinned(rig: Any, group: str) -> list[Any]:
    users = (obj for obj in bpy.data.objects if group in obj.vertex_groups)
    return [obj for obj in users if (other := obj.find_armature()) and other.data == rig.data]


def _require_free(rig: Any, name: str) -> None:
    if not 0 < len(name.encode()) <= _LONGEST_NAME:
        raise ToolError(f"A bone's name takes 1 to {_LONGEST_NAME} bytes.")
    if name in rig.data.bones:
        raise ToolError(f"{quote(rig.name)} has a bone {quote(name)} already. Choose another name.")
    if holders := _skinned(rig, name):
        raise ToolError(
            f"{quote(holders[0].name)} has a vertex group {quote(name)}, which the bone would take over in "
            "place of its own. Choose another name, or remove that group."
        )


def _require_local(rig: Any, skinned: list[Any]) -> None:
    for obj in (rig, *skinned):
        if obj.data.library or obj.data.override_library:
            raise ToolError(
                f"The data of {quote(obj.name)} is linked from a library file, and would keep the old name. "
                "The user can make it local."
            )


def _actions_to_follow(edit: Edit, rig: Any, old: str, new: str) -> list[Ref[Any]]:
    """Those that key the bone. One that nothing plays counts if no other armature has such a bone."""
    objects: Any = bpy.data.objects
    rigs = [obj for obj in objects if obj.type == "ARMATURE" and old in obj.data.bones]
    own = {action for obj in rigs if obj.data == rig.data for action in _played(obj)}
    others = {action for obj in rigs if obj.data != rig.data for action in _played(obj)}
    keying = [action for action in bpy.data.actions if _keys(action, old)]
    if stuck := [each for each in keying if each in own and (each in others or each.library)]:
        raise ToolError(
            f"The clip {quote(stuck[0].name)} keys that bone, and is linked or played by another "
            "armature too. Give this one a copy of it first."
        )
    loose = [each for each in keying if each not in own | others and not each.library]
    if loose and any(obj.data != rig.data for obj in rigs):
        names = quote_all([each.name for each in loose])
        edit.note(f"These clips still key the old name, as they may be another armature's: {names}.")
        loose = []
    if taken := [each for each in (*own, *loose) if _keys(each, new)]:
        raise ToolError(
            f"The clip {quote(taken[0].name)} has keys of a bone {quote(new)} already, which would be mixed "
            "with this one's. Choose another name, or remove those keys."
        )
    return [Ref(each) for each in keying if each in own or each in loose]


def _played(obj: Any) -> Iterator[Any]:
    if animation := obj.animation_data:
        yield from (each.action for each in animated.players(animation) if each.action)


def _step(bone: str) -> str:
    return f'bones["{bpy.utils.escape_identifier(bone)}"]'


def _curves(action: Any) -> Iterator[Any]:
    for slot in getattr(action, "slots", None) or [None]:
        yield from animated.curves(action, slot)


def _keys(action: Any, bone: str) -> bool:
    step = _step(bone)
    return any(step in curve.data_path for curve in _curves(action))


def _rename(old: str, new: str, actions: list[Ref[Any]], armature: Any) -> None:
    if armature.is_editmode:
        modes.leave_edit_mode(bpy.data.objects)
    if (bone := armature.bones.get(old)) is None:
        return
    bone.name = new
    before, after = _step(old), _step(new)
    for curve in (curve for ref in actions if (action := ref.get()) for curve in _curves(action)):
        if before in curve.data_path:
            curve.data_path = curve.data_path.replace(before, after)
            if curve.group and curve.group.name == old:
                curve.group.name = new
    renamed = [armature, *(obj for obj in bpy.data.objects if obj.data == armature)]
    users: Any = bpy.data.user_map(subset=renamed)  # type: ignore[call-arg]
    for user in {block for blocks in users.values() for block in blocks if not block.library}:
        # Blender 4.2 overlooks some drivers, and Blender 5 would go on evaluating their old paths.
        for target in _driver_targets(user):
            if target.id in renamed and before in target.data_path:
                target.data_path = target.data_path.replace(before, after)
        user.update_tag()


def _driver_targets(block: Any) -> Iterator[Any]:
    for holder in (block, getattr(block, "node_tree", None)):
        for curve in getattr(getattr(holder, "animation_data", None), "drivers", ()):
            for variable in curve.driver.variables:
                yield from variable.targets
