"""Scales what is sculpted on a Multires, which `Mesh.transform` leaves as it is."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...core import modes, references
from ...core.edit import Edit
from ...core.users import Users


def scaled(edit: Edit, sharers: Sequence[Any], scale: float) -> Any:
    """The mesh of `sharers`, scaled with its sculpt. No checkpoint reads a sculpt, so a copy takes over."""
    old = sharers[0].data
    mesh = old.copy()
    holder = bpy.data.objects.new("Sculpt", mesh)
    try:
        holder.modifiers.new("Multires", "MULTIRES")
        holder.scale = (scale, scale, scale)
        with modes.alone(holder):
            bpy.ops.object.transform_apply(location=False, rotation=False, scale=True)
    finally:
        bpy.data.objects.remove(holder)
    for obj in sharers:
        edit.journal.set(obj, "data", mesh)
    _take_over(edit, old, mesh)
    return mesh


def _take_over(edit: Edit, old: Any, mesh: Any) -> None:
    """The copy gets the name, and the drivers that read the mesh or its shape keys."""
    successors = {old: mesh} | ({old.shape_keys: mesh.shape_keys} if old.shape_keys else {})
    users = Users(successors)
    for user in {user for block in successors for user in users.of(block)} - successors.keys():
        if not user.library and user != mesh:
            edit.journal.checkpoint(user)
            references.retarget(user, successors)
    name, mesh.use_fake_user = old.name, old.use_fake_user
    edit.journal.remove_on_commit(old)
    mesh.name = name
