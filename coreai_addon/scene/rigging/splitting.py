"""Cutting a bone into a chain. Its weights are shared out, and what it carried goes to the last piece."""

from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...tools.names import quote_all
from ..core.edit import Edit
from ..modelling.editing import access, arrays
from ..objects import transforms
from . import bones, skeleton, skin, tips

_INHERITED = ("use_deform", "bbone_segments", "bbone_x", "bbone_z", "envelope_distance", "tail_radius")


def split(edit: Edit, rig: Any, names: list[str], count: int) -> None:
    """A bone's first piece keeps its name, and so its keyframes and constraints."""
    skinned = [obj for obj in edit.scene.objects if obj.type == "MESH" and obj.find_armature() == rig]
    skin.note_one_sided(edit, skinned, names)
    _note_what_stays(edit, rig, names, skinned)
    with access.object_mode(edit, [obj for obj in skinned if obj.mode == "EDIT"]):
        edit.journal.checkpoint(edit.touch(rig).data)
        _lengthen_ik(rig, names, count)
        _split(edit, rig, names, count, skinned)


def _note_what_stays(edit: Edit, rig: Any, names: list[str], skinned: list[Any]) -> None:
    owners: list[Any] = [
        *rig.pose.bones,
        *(user for user in edit.relations.users(rig) if isinstance(user, Object)),
    ]
    staying = [name for name in names if rig.pose.bones[name].constraints]
    staying += [
        owner.name
        for owner in owners
        for each in owner.constraints
        if getattr(each, "head_tail", 0) and each.target == rig and each.subtarget in names
    ]
    staying += [
        f"{obj.name}: {each.name}"
        for obj in skinned
        for each in obj.modifiers
        if getattr(each, "vertex_group", "") in names
    ]
    if staying:
        edit.note(
            "Constraints and modifiers that name a bone now mean its first piece alone. "
            f"Look at those of {quote_all(list(dict.fromkeys(staying)))}."
        )


def _lengthen_ik(rig: Any, names: list[str], count: int) -> None:
    """A chain goes on reaching as far up its limb. One that ends on a split bone is left as it is."""
    for bone in rig.pose.bones:
        for solver in (each for each in bone.constraints if each.type in ("IK", "SPLINE_IK")):
            above = bones.chain(bone, solver.chain_count)[:-1] if solver.chain_count else []
            solver.chain_count += (count - 1) * sum(each.name in names for each in above)


def _split(edit: Edit, rig: Any, names: list[str], count: int, skinned: list[Any]) -> None:
    selected, selection, runs = (
        set(bones.selected(rig)),
        bones.selection(rig),
        _runs(edit, rig, names, skinned),
    )
    ends = {name: (bone.head_local.copy(), bone.tail_local.copy()) for name, bone in rig.data.bones.items()}
    with skeleton.editing(rig.data) as edit_bones:
        chains = [_cut(edit_bones, edit_bones[name], runs[name], count) for name in names]
    bones.select(rig, selection)
    idle: list[str] = []
    for name, pieces in zip(names, chains, strict=True):
        bones.set_selected(edit, rig, pieces[1:], name in selected)
        _hand_on_children(edit, rig, name, rig.data.bones[pieces[-1]], ends[name][1])
        used: set[str] = set()
        for sharers in access.by_mesh([obj for obj in skinned if name in obj.vertex_groups]):
            access.own_mesh(edit, sharers)
            used |= _share_weights(edit, sharers[0], rig, pieces, ends[name][0], runs[name])
            skin.add_opposite_groups(sharers[0], rig)
        idle += [piece for piece in pieces if used and piece not in used]
    if idle:
        edit.note(f"These pieces got no vertices: {quote_all(idle)}. A mesh bends only where it has some.")


def _runs(edit: Edit, rig: Any, names: list[str], skinned: list[Any]) -> dict[str, Vector]:
    """From each bone's head to where its limb ends."""
    ends, is_imported = tips.at_rest(rig), tips.point_across(rig)
    runs = {name: ends[name] - rig.data.bones[name].head_local for name in names}
    # The last bone of an imported limb has no length of its own, so it reaches as far as its skin does.
    for bone in (bone for bone in map(rig.data.bones.get, names) if is_imported and not bone.children):
        reaches = (
            _along(edit, obj, rig, bone.head_local, runs[bone.name])[list(_weights(obj, bone.name))]
            for obj in skinned
        )
        runs[bone.name] *= max([1, *(float(reach.max(initial=0)) for reach in reaches)])
    return runs


def _hand_on_children(edit: Edit, rig: Any, name: str, last: Any, old_tail: Vector) -> None:
    """An object hangs from its bone's tail."""
    gap = Matrix.Translation(last.matrix_local.to_3x3().inverted() @ (old_tail - last.tail_local))
    for child in edit.relations.children(rig):
        if child.parent_type == "BONE" and child.parent_bone == name:
            inverse = gap @ child.matrix_parent_inverse
            edit.touch(child).parent_bone = last.name
            child.matrix_parent_inverse = inverse


def _cut(edit_bones: Any, bone: Any, run: Vector, count: int) -> list[str]:
    """The joints lie along `run`, which in an imported rig is not the way that the bone points."""
    children = [(child, child.use_connect) for child in bone.children]
    for child, _ in children:
        child.use_connect = False
    step, chain = (bone.tail - bone.head) / count, [bone]
    bone.tail = bone.head + step
    for number in range(1, count):
        piece = edit_bones.new(bone.name)
        piece.head = bone.head + run * number / count
        piece.tail, piece.roll, piece.parent = piece.head + step, bone.roll, chain[-1]
        piece.use_connect = skeleton.meet(chain[-1].tail, piece.head)
        for setting in _INHERITED:
            setattr(piece, setting, getattr(bone, setting))
        for collection in bone.collections:
            collection.assign(piece)
        chain.append(piece)
    for child, was_connected in children:
        child.parent = chain[-1]
        child.use_connect = was_connected and skeleton.meet(chain[-1].tail, child.head)
    return [each.name for each in chain]


def _share_weights(edit: Edit, obj: Any, rig: Any, pieces: list[str], head: Vector, run: Vector) -> set[str]:
    """Each vertex's weight goes to the two pieces whose middles are nearest. Gives those that got any."""
    places = np.clip(_along(edit, obj, rig, head, run) * len(pieces) - 0.5, 0, len(pieces) - 1)
    shared = {
        vertex: {
            name: weight * share
            for number, name in enumerate(pieces)
            if (share := 1 - abs(places[vertex] - number)) > 0
        }
        for vertex, weight in _weights(obj, pieces[0]).items()
    }
    skin.write(obj, shared, pieces)
    return {name for shares in shared.values() for name in shares}


def _weights(obj: Any, name: str) -> dict[int, float]:
    return {vertex: own[name] for vertex, own in enumerate(skin.read(obj, [name])) if own.get(name)}


def _along(edit: Edit, obj: Any, rig: Any, head: Vector, run: Vector) -> Any:
    """For each vertex, how far along `run` it lies, from 0 at the head to 1 at the end."""
    inward = np.array(transforms.world_matrix(edit, rig).inverted_safe() @ transforms.world_matrix(edit, obj))
    points = arrays.vectors(obj.data.vertices, "co") @ inward[:3, :3].T + inward[:3, 3]
    return (points - np.array(head)) @ np.array(run) / run.length_squared
