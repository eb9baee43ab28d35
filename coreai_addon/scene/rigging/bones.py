"""Finding the armature and the bones that a call means."""

from fnmatch import fnmatchcase
from itertools import product
from typing import Any

from bpy.types import Object

from ...agent.errors import ToolError
from ...tools.names import choose, quote, quote_all
from ..core.view import SceneView

# In place of a bone's name, unless a bone is called so.
SELECTED = "selected"
MEANING = 'A bone, a glob such as `Finger*`, or "selected" for those that the user has selected.'
# The flags that Blender keeps of each bone's selection, by its name.
Selection = dict[str, list[bool]]


def armature_of(view: SceneView, obj: Object) -> Any:
    """A character goes by the name of its armature, of a mesh that this moves, or of a parent above it."""
    if obj.type == "ARMATURE":
        return obj
    if rig := obj.find_armature():
        return rig
    rigs = [member for member in view.relations.family(obj) if member.type == "ARMATURE"]
    if len(rigs) == 1:
        return rigs[0]
    names = [rig.name for rig in rigs or view.scene.objects if rig.type == "ARMATURE"]
    advice = f"Name one of {quote_all(names)}." if names else "The armature action makes one."
    raise ToolError(f"{quote(obj.name)} is no armature. {advice}")


def matching(rig: Any, name: str) -> list[Any]:
    """The pose bones that `name` means, parents first."""
    return [rig.pose.bones[found] for found in names(rig, name)]


def names(rig: Any, name: str) -> list[str]:
    present = rig.data.edit_bones if rig.mode == "EDIT" else rig.data.bones
    if name in present:
        return [name]
    known = present.keys()
    if name.casefold() == SELECTED:
        found = [each for each in known if _is_selected(rig, each)]
        nothing = f"The user has no bone of {quote(rig.name)} selected. Ask them to, or name one."
    elif set(name) & {"*", "?"}:
        found = [each for each in known if fnmatchcase(each.casefold(), name.casefold())]
        nothing = f"No bone of {quote(rig.name)} fits {quote(name)}. It has {quote_all(known, 16)}."
    else:
        return [choose(f"bone in {quote(rig.name)} named", name, known, "inspect lists the bones.")]
    if not found:
        raise ToolError(nothing)
    return found


def one(rig: Any, name: str) -> Any:
    first, *more = found = names(rig, name)
    if more:
        raise ToolError(f"That is {len(found)} bones ({quote_all(found, 4)}). Name one.")
    return rig.pose.bones[first]


def chain(bone: Any, length: int) -> list[Any]:
    """`bone` and those above it, from the top. A length of 0 reaches the root, as in Blender's IK."""
    line = [bone, *bone.parent_recursive]
    return line[: length or None][::-1]


def limb(bone: Any) -> list[Any]:
    """`bone` and those above it, from where they branch off the body."""
    line = [bone]
    while (above := line[-1].parent) and len(above.bone.children) == 1 and above.bone.use_deform:
        line.append(above)
    return line[::-1]


def selection(rig: Any) -> Selection:
    """Outside Edit Mode."""
    return {bone.name: [getattr(*flag) for flag in _selection_flags(bone)] for bone in rig.pose.bones}


def select(rig: Any, kept: Selection) -> None:
    for bone in (bone for bone in rig.pose.bones if bone.name in kept):
        for flag, value in zip(_selection_flags(bone), kept[bone.name], strict=True):
            setattr(*flag, value)


def _selection_flags(bone: Any) -> list[tuple[Any, str]]:
    flags = product((bone, bone.bone), ("select", "select_head", "select_tail"))
    return [flag for flag in flags if hasattr(*flag)]


def _is_selected(rig: Any, name: str) -> bool:
    if rig.mode == "EDIT":
        bone = rig.data.edit_bones[name]
        return bool(bone.select and not bone.hide)
    bone, posed = rig.data.bones[name], rig.pose.bones[name]
    # Blender 5 keeps these with the pose.
    holder = posed if hasattr(posed, "select") else bone
    is_shown = not bone.collections or any(each.is_visible_effectively for each in bone.collections)
    return bool(holder.select and is_shown and not holder.hide)
