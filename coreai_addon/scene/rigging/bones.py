"""Finding the armature and the bones that a call means."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import partial
from itertools import product
from typing import Any

import bpy
from bpy.types import Object

from ...agent.errors import ToolError
from ...tools.names import choose, quote, quote_all
from ..core import modes
from ..core.edit import Edit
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


def at_rest(rig: Any) -> Any:
    """Its list of bones. In Edit Mode only the edit bones are up to date."""
    return rig.data.edit_bones if rig.mode == "EDIT" else rig.data.bones


def matching(rig: Any, name: str) -> list[Any]:
    """The pose bones that `name` means, parents first."""
    return [rig.pose.bones[found] for found in names(rig, name)]


def names(rig: Any, name: str) -> list[str]:
    present = at_rest(rig)
    if name in present:
        return [name]
    known = present.keys()
    if name.casefold() == SELECTED:
        found = selected(rig)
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


def opposite(rig: Any, name: str) -> str:
    """By its name, or else by its place across the armature's X. One in the middle is its own."""
    known = rig.data.bones
    if (flipped := bpy.utils.flip_name(name)) != name and flipped in known:
        return flipped
    bone = known[name]
    ends = [end.reflect((1, 0, 0)) for end in (bone.head_local, bone.tail_local)]
    gaps = {
        each.name: (each.head_local - ends[0]).length + (each.tail_local - ends[1]).length for each in known
    }
    if gaps[nearest := min(gaps, key=gaps.__getitem__)] > bone.length / 4:
        raise ToolError(f"The bone {quote(name)} has no opposite, by its name or by its place across X.")
    return str(nearest)


def selected(rig: Any) -> list[str]:
    """Those that the user sees selected."""
    return [bone.name for bone in at_rest(rig) if _is_selected(rig, bone)]


def selection(rig: Any, some: Iterable[str] | None = None) -> Selection:
    """Outside Edit Mode."""
    posed = rig.pose.bones if some is None else map(rig.pose.bones.get, some)
    return {bone.name: [getattr(*flag) for flag in _selection_flags(bone)] for bone in posed}


def select(rig: Any, kept: Selection) -> None:
    if rig.mode == "EDIT":
        modes.leave_edit_mode([rig])
    for bone in filter(None, map(rig.pose.bones.get, kept)):
        for flag, value in zip(_selection_flags(bone), kept[bone.name], strict=True):
            setattr(*flag, value)


def set_selected(edit: Edit, rig: Any, some: Iterable[str], is_selected: bool) -> None:
    """Outside Edit Mode. No checkpoint holds a selection."""
    before = {name: flags for name, flags in selection(rig, some).items() if flags[0] != is_selected}
    if before:
        edit.journal.on_undo(rig, partial(select, kept=before))
        select(rig, {name: [is_selected] * len(flags) for name, flags in before.items()})


def _selection_flags(bone: Any) -> list[tuple[Any, str]]:
    flags = product((bone, bone.bone), ("select", "select_head", "select_tail"))
    return [flag for flag in flags if hasattr(*flag)]


def can_be_selected(rig: Any, name: str) -> bool:
    bone = at_rest(rig)[name]
    return _is_shown(rig, bone) and not bone.hide_select


def _is_selected(rig: Any, bone: Any) -> bool:
    return bool(_holder(rig, bone).select and _is_shown(rig, bone))


def _is_shown(rig: Any, bone: Any) -> bool:
    is_listed = not bone.collections or any(each.is_visible_effectively for each in bone.collections)
    return is_listed and not _holder(rig, bone).hide


def _holder(rig: Any, bone: Any) -> Any:
    """Outside Edit Mode, Blender 5 keeps what is selected and hidden with the pose."""
    return bone if hasattr(bone, "select") else rig.pose.bones[bone.name]
