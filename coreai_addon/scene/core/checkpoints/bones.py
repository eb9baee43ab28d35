"""An armature's bones, which can be added, removed and moved in Edit Mode only."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from mathutils import Matrix

from .. import modes
from .lists import Kind, object_of
from .state import State, differences

REST = "rest"
_SELECTS = ("select", "select_head", "select_tail")


@dataclass(frozen=True)
class _Selection:
    """Any two are equal, since selecting is no edit. It is for a bone that has to be made anew."""

    flags: dict[str, bool] = field(compare=False, repr=False)


class Rest:
    """A bone's place in the armature. It is written along with the list of bones."""

    def read(self, bone: Any) -> State:
        return {
            "parent": bone.parent and bone.parent.name,
            "selection": _Selection({name: getattr(bone, name, False) for name in _SELECTS}),
            "connected": bone.use_connect,
            "ends": (bone.head_local[:], bone.tail_local[:]),
            "axes": tuple(row[:] for row in bone.matrix_local.to_3x3()),
            "collections": tuple(sorted(collection.name for collection in bone.collections)),
        }

    def write(self, bone: Any, wanted: State, now: State) -> None:
        for collection in bone.id_data.collections_all:
            (collection.assign if collection.name in wanted["collections"] else collection.unassign)(bone)


class ActiveCollection:
    """The bone collections themselves are read from `collections_all`."""

    def read(self, armature: Any) -> str:
        return str(armature.collections.active_name)

    def write(self, armature: Any, wanted: str, now: str) -> None:
        armature.collections.active = armature.collections_all.get(wanted)


class _Bones(Kind):
    def is_renamed(self, old: State, new: State) -> bool:
        return bool(old[REST]["ends"] == new[REST]["ends"])

    def fit(self, owner: Any, name: str, wanted: State, now: State) -> None:
        self.rename(owner.bones, wanted, now)
        rests = {key[1]: state[REST] | {"collections": ()} for key, state in wanted.items()}
        present = {bone.name: Rest().read(bone) | {"collections": ()} for bone in owner.bones}
        if changed := {path[0] for path in differences(rests, present)}:
            with object_of(owner) as obj, modes.editing(obj):
                _rebuild(owner.edit_bones, {name: rests.get(name) for name in sorted(changed)})


def _rebuild(bones: Any, rests: dict[str, State | None]) -> None:
    for name, rest in rests.items():
        if rest is None:
            bones.remove(bones[name])
            continue
        if (bone := bones.get(name)) is None:
            bone = bones.new(name)
            for flag, value in rest["selection"].flags.items():
                setattr(bone, flag, value)
        bone.use_connect = False
        bone.head, bone.tail = rest["ends"]
        bone.roll = bpy.types.Bone.AxisRollFromMatrix(Matrix(rest["axes"]))[1]  # type: ignore[index]
    for name, rest in rests.items():
        if rest is not None:
            bones[name].parent = rest["parent"] and bones[rest["parent"]]
            bones[name].use_connect = rest["connected"]


BONES = _Bones(lambda bone: (None, bone.name))
