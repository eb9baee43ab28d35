"""Renaming a bone. Blender renames its vertex groups and keyframes with it, and all that points at it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core import modes
from ..core.edit import Edit

_LONGEST_NAME = 63


def rename_bone(edit: Edit, rig: Any, old: str, new: str) -> None:
    """Outside Edit Mode."""
    if new == old:
        return
    _require_free(rig, new)
    # No checkpoint holds all that follows the name, so a rollback renames it back, at just this point.
    edit.journal.seal()
    edit.journal.on_undo(rig.data, partial(_rename, new, old))
    _rename(old, new, rig.data)
    edit.journal.seal()


def _require_free(rig: Any, name: str) -> None:
    if rig.data.library or rig.data.override_library:
        raise ToolError(
            f"The bones of {quote(rig.name)} are linked from a library file, and keep their names."
        )
    if not 0 < len(name.encode()) <= _LONGEST_NAME:
        raise ToolError(f"A bone's name takes 1 to {_LONGEST_NAME} bytes.")
    if name in rig.data.bones:
        raise ToolError(f"{quote(rig.name)} has a bone {quote(name)} already. Choose another name.")
    for obj in bpy.data.objects:
        if name in obj.vertex_groups and (other := obj.find_armature()) and other.data == rig.data:
            raise ToolError(
                f"{quote(obj.name)} has a vertex group {quote(name)}, which the bone would take over in "
                "place of its own. Choose another name, or remove that group."
            )


def _rename(old: str, new: str, armature: Any) -> None:
    if armature.is_editmode:
        modes.leave_edit_mode(bpy.data.objects)
    if bone := armature.bones.get(old):
        bone.name = new
    renamed = [armature, *(obj for obj in bpy.data.objects if obj.data == armature)]
    users: Any = bpy.data.user_map(subset=renamed)  # type: ignore[call-arg]
    before, after = (f'bones["{bpy.utils.escape_identifier(name)}"]' for name in (old, new))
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
