"""Armatures from a list of bones."""

from functools import partial
from typing import Any

import bpy
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Name
from ...tools.names import quote, quote_all
from ..core import name_index, refs
from ..core.checkpoints import checkpoint
from ..core.edit import Edit
from ..modelling.editing import access
from ..objects import transforms
from ..rigging import bones, ik, skeleton, splitting
from ..rigging.bones import MEANING
from ..rigging.skeleton import Bone, Builder
from .arguments import Names
from .toolset import world_command

_MOST_BONES = 1000


class Armature(Arguments):
    name: Name = Field(alias="targetName", description="A new name, or an armature to change.")
    bones: list[Bone] = Field(
        default=[],
        max_length=_MOST_BONES,
        description="head and tail: [x, y, z] in the world. Without a head, it starts at its parent's tail. "
        "deform: false for one that only carries others. ik: on a limb's last bone, how many bones bend to "
        "follow a new control bone. pole: [x, y, z] that the knee or elbow points at. "
        "hinge: x, y or z, the one axis that a machine's joint turns about under IK. roll: degrees.",
    )
    mirror: bool = Field(default=False, description="Also make the .R of each .L bone, across X.")
    remove: Names = Field(default=[], description=f"Bones to delete. {MEANING}")
    split: Names = Field(default=[], description="Bones to cut into a chain, which shares out their weights.")
    pieces: int = Field(default=2, ge=2, le=32, description="How many split makes of each.")


@world_command.action(
    "armature",
    group="rig",
    hint="targetName, bones",
    lua={"armature": ("name", "bones")},
    sample={
        "targetName": "Skeleton",
        "bones": [
            {"name": "Hips", "head": [0, 0, 1], "tail": [0, 0, 1.5]},
            {"name": "Thigh.L", "parent": "Hips", "head": [0.1, 0, 1], "tail": [0.1, -0.05, 0.5]},
            {"name": "Shin.L", "parent": "Thigh.L", "tail": [0.1, 0, 0], "ik": 2},
        ],
        "mirror": True,
    },
)
def armature(arguments: Armature, edit: Edit) -> Steps[str]:
    """Make a skeleton to rig a character or a machine, or add, change, split and remove an armature's bones.

    Then bind meshes to it, and pose it. Of a bone that exists, only the given fields change.
    """
    if not (arguments.bones or arguments.remove or arguments.split):
        raise ToolError('Give bones, like [{"name": "Spine", "head": [0, 0, 1], "tail": [0, 0, 1.5]}].')
    if stray := next((bone for bone in arguments.bones if bone.pole and not bone.ik), None):
        raise ToolError(f"The bone {quote(stray.name)} has a pole, which needs ik too.")
    is_new = not (arguments.remove or arguments.split or name_index.find(edit.scene, arguments.name))
    rig = _new(arguments.name, edit) if is_new else _existing(arguments.name, edit)
    removed = list(dict.fromkeys(name for given in arguments.remove for name in bones.names(rig, given)))
    cut = list(dict.fromkeys(name for given in arguments.split for name in bones.names(rig, given)))
    if len(cut) * arguments.pieces > _MOST_BONES or set(cut) & set(removed):
        raise ToolError(f"split makes at most {_MOST_BONES:,} bones, and none of one that is removed.")
    if removed or cut or _changed(arguments, rig):
        verb = f"Remove the bones {quote_all(removed, 3)} of" if removed else "Change bones of"
        yield from edit.approve(verb, [rig])
    with access.object_mode(edit, [rig] if rig.mode == "EDIT" else []):
        if removed or cut:
            # A checkpoint brings a bone back without its selection.
            edit.journal.on_undo_in_order(rig, partial(bones.select, kept=bones.selection(rig)))
        edit.touch(rig)
        before, earlier = _state(rig), set(rig.data.bones.keys())
        chains = _build(arguments, edit, rig, removed, is_new)
        if cut:
            splitting.split(edit, rig, cut, arguments.pieces)
        if _state(rig) == before:
            return f"Nothing changed: the bones of {quote(rig.name)} were like that already."
        _note_stranded(edit, rig, removed)
    added = [name for name in rig.data.bones.keys() if name not in earlier]  # noqa: SIM118
    listed = (
        f": {quote_all(added, 24)}" if is_new else f", of which {quote_all(added, 24)} are new" * bool(added)
    )
    advice = " rename, with bone, gives the pieces other names." * bool(cut)
    return f"{quote(rig.name)} has {len(rig.data.bones)} bones{listed}.{_how_to_pose(rig, chains)}{advice}"


def _how_to_pose(rig: Any, chains: list[ik.Chain]) -> str:
    if not chains:
        return ""
    said = f" Pose a limb by moving its IK control: {quote_all([chain.control for chain in chains])}."
    if any(rig.data.bones[chain.tip].children for chain in chains):
        said += " A hand or a foot swings with its limb, unless it has a copy_rotation of that control."
    return said


def _new(name: str, edit: Edit) -> Any:
    rig = edit.new_object(name, bpy.data.armatures.new(name))
    rig.show_in_front = True
    return rig


def _existing(name: str, edit: Edit) -> Any:
    obj: Any = edit.find(name)
    if obj.type != "ARMATURE":
        raise ToolError(
            f"{quote(name)} is no armature. Give the armature a name of its own, then bind this to it."
        )
    if obj.data.override_library:
        raise ToolError(f"The bones of {quote(name)} come from a library file. The user can make them local.")
    return obj


def _changed(arguments: Armature, rig: Any) -> bool:
    """Whether a bone that exists may be moved, or lose its IK. Giving one IK loses nothing."""
    solved = ik.solvers(rig) if rig.pose else {}
    known = bones.at_rest(rig)
    return any(
        (bone.name in known and bone.model_fields_set - {"name", "ik", "pole"})
        or (bone.ik and bone.name in solved)
        or (arguments.mirror and bone.name != (twin := bpy.utils.flip_name(bone.name)) and twin in known)
        for bone in arguments.bones
    )


def _state(rig: Any) -> Any:
    return checkpoint.read(rig.data, "bones"), checkpoint.read(rig, "pose")


def _build(arguments: Armature, edit: Edit, rig: Any, removed: list[str], is_new: bool) -> list[ik.Chain]:
    if is_new and (first := next((bone.head for bone in arguments.bones if bone.head), None)):
        # It turns about the point under its first bone.
        rig.location = (*edit.space.point_in(first.parts).to_tuple()[:2], 0)
    if refs.is_shared(rig.data):
        edit.journal.set(rig, "data", rig.data.copy())
    edit.journal.checkpoint(rig.data)
    world = transforms.world_matrix(edit, rig)
    with skeleton.editing(rig.data) as edit_bones:
        for name in removed:
            edit_bones.remove(edit_bones[name])
        builder = Builder(edit_bones, world, edit.space)
        builder.build(arguments.bones)
        listed = [*arguments.bones, *(builder.mirror(arguments.bones) if arguments.mirror else ())]
        chains = [ik.add_controls(edit, builder, bone) for bone in listed if bone.ik]
    for bone in (bone for bone in listed if bone.hinge):
        ik.lock(rig.pose.bones[bone.name], builder.hinge(bone))
    for chain in chains:
        ik.constrain(edit, rig, chain)
    return chains


def _note_stranded(edit: Edit, rig: Any, removed: list[str]) -> None:
    if not removed:
        return
    members = edit.relations.family(rig)[1:]
    names = [
        obj.name
        for obj in members
        if (obj.parent_type == "BONE" and obj.parent_bone in removed)
        or any(name in obj.vertex_groups for name in removed)
    ]
    names += [
        bone.name
        for bone in rig.pose.bones
        for each in bone.constraints
        if {getattr(each, "subtarget", ""), getattr(each, "pole_subtarget", "")} & set(removed)
    ]
    if names:
        edit.note(f"These followed a removed bone. Bind, attach or constrain them again: {quote_all(names)}.")
