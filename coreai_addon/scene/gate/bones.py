"""Selecting, naming and grouping bones, which no plain write can do in a way that can be taken back."""

from typing import Any

from bpy.types import Bone, PoseBone

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ..rigging import bones, renaming
from .guard import Gate
from .handles import Handle
from .values import require, text

WRITTEN_HERE = ("name", "select")
EDIT_BONES = ("edit_bones", "selected_bones", "selected_editable_bones")
IN_EDIT_MODE = (
    "Edit bones are closed. Read bpy.context.selected_pose_bones, in Edit Mode too, and their "
    "bone.head_local and bone.tail_local. coreai_world_armature adds, moves, splits and removes bones."
)


def selected(gate: Gate, of_active: bool = False) -> list[Any]:
    """The pose bones of the armatures that are in Pose or Edit Mode, the active one first."""
    gate.show_edits()
    objects = gate.edit.view_layer.objects
    rigs = [objects.active, *(() if of_active else (obj for obj in objects if gate.is_in_a_mode(obj)))]
    return [
        rig.pose.bones[name]
        for rig in dict.fromkeys(rigs)
        if rig and rig.pose
        for name in bones.selected(rig)
    ]


def active(gate: Gate, posed: bool) -> Any:
    gate.show_edits()
    rig: Any = gate.edit.view_layer.objects.active
    bone = rig and rig.pose and rig.data.bones.active
    return rig.pose.bones[bone.name] if bone and posed else bone


def members(gate: Gate, collection: Any) -> list[Any]:
    """In Edit Mode, where Blender lists none."""
    gate.show_edits()
    armature = collection.id_data
    return [armature.bones[bone.name] for bone in armature.edit_bones if collection.name in bone.collections]


def is_selected(gate: Gate, bone: Any) -> bool:
    """Blender 4 keeps that on the bone, and Blender 5 on the pose bone."""
    return any(bones.selection(_rig(gate, bone), [bone.name])[bone.name][:1])


def write(gate: Gate, handle: Handle, name: str, value: Any) -> Steps[None]:
    if name == "select" and not isinstance(value, bool):
        raise ToolError("select takes true or false.")
    if name == "name":
        yield from gate.approve("Rename bones of", _rig(gate, handle.get()))
    if _rig(gate, handle.get()).mode == "EDIT":
        gate.leave_mode()
    rig, old = _rig(gate, handle.get()), handle.get().name
    if name == "select":
        bones.set_selected(gate.edit, rig, [old], value)
    else:
        renaming.rename_bone(gate.edit, rig, old, text(value))
        gate.handles.of_block(rig.data).rename_item("bones", old, value)


def assign(is_member: bool, gate: Gate, handle: Handle, bone: Any) -> Steps[bool]:
    yield from gate.prepare(handle)
    collection, member = handle.get(), bone.get() if isinstance(bone, Handle) else bone
    member = member.bone if isinstance(member, PoseBone) else require(bone, Bone)
    if member.id_data != collection.id_data:
        raise ToolError(f"{bone} is a bone of another armature.")
    with gate.changing(handle, whole=True):
        return bool((collection.assign if is_member else collection.unassign)(member))


def _rig(gate: Gate, bone: Any) -> Any:
    if isinstance(bone, PoseBone):
        return bone.id_data
    objects = gate.edit.view_layer.objects
    if rig := next((obj for obj in (objects.active, *objects) if obj and obj.data == bone.id_data), None):
        return rig
    raise ToolError("No object of this scene has that armature.")
