"""Constraints of any of Blender's types, on objects and on bones."""

import functools
from typing import Any

import bpy
from mathutils import Vector

from ...agent.errors import ToolError
from ...tools.names import choose, fold, quote
from ..core import rna
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import helper_objects
from . import bones, dependencies, posing, tips
from .dependencies import Node

# The type of object that these take as their target.
_TARGET_TYPES = {
    **dict.fromkeys(("FOLLOW_PATH", "CLAMP_TO", "SPLINE_IK"), "CURVE"),
    "SHRINKWRAP": "MESH",
    "ARMATURE": "ARMATURE",
}
_TARGET_OPTIONAL = ("IK", "PIVOT", "ACTION")
_CHAINS = ("IK", "SPLINE_IK")
_TRACKING = ("TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK")
_AIMED = ("CAMERA", "LIGHT", "SPEAKER")


@functools.cache
def _types() -> dict[str, str]:
    """Blender's label for each type."""
    described: Any = bpy.types.Constraint.bl_rna
    return {item.identifier: item.name for item in described.properties["type"].enum_items}


def type_named(name: str) -> str:
    by_label = {fold(label): kind for kind, label in _types().items()}
    listed = ", ".join(_types()).lower()
    return by_label.get(fold(name)) or choose("constraint type", name, _types(), f"There are: {listed}.")


def find(owner: Any, kind: str, name: str | None) -> Any:
    """The one of that name, or without a name the last of that type."""
    if name and (named := owner.constraints.get(name)) and named.type != kind:
        raise ToolError(f"The constraint {quote(name)} is of type {named.type}. Give that, or another name.")
    alike = [each for each in owner.constraints if each.type == kind and not is_internal(each)]
    return next((each for each in reversed(alike) if name in (None, each.name)), None)


def is_internal(constraint: Any) -> bool:
    return bool(constraint.name == helper_objects.FOLLOW_CONSTRAINT)


def add(view: SceneView, owner: Any, kind: str, name: str | None = None) -> Any:
    """With the settings that make it do what its name says. The caller takes the checkpoint."""
    is_object = isinstance(owner, bpy.types.Object)
    if is_object and kind in _CHAINS:
        raise ToolError(f"{kind} works on a chain of bones. Name an armature, and the chain's last bone.")
    constraint = owner.constraints.new(kind)
    if name:
        constraint.name = name
    if kind == "IK":
        # Blender's own 0 swings the whole character.
        constraint.chain_count = 2
    elif kind in _TRACKING:
        choose_axes(view, owner, constraint, looks=False)
    return constraint


def choose_axes(view: SceneView, owner: Any, constraint: Any, looks: bool) -> None:
    """Of a constraint that tracks. A bone points its tip, or if it `looks` the side that is in front."""
    if constraint.type not in _TRACKING:
        raise ToolError(f"look goes with {', '.join(_TRACKING).lower()}.")
    if isinstance(owner, bpy.types.Object):
        ahead, above = front(view, owner), up(view, owner)[-1]
    else:
        forwards = posing.own_direction(view, owner, Vector((0, 1 if view.space.unity else -1, 0)))
        ahead = _nearest_axis(forwards if looks else tips.of(owner))
        upwards = posing.own_direction(view, owner, Vector((0, 0, 1)))
        # Blender has no negative up axes.
        above = max((axis for axis in "ZYX" if axis != ahead[-1]), key=lambda a: getattr(upwards, a.lower()))
    constraint.track_axis = f"TRACK_{ahead}"
    if constraint.type == "TRACK_TO":
        constraint.up_axis = f"UP_{above}"
    elif constraint.type == "LOCKED_TRACK":
        constraint.lock_axis = f"LOCK_{above}"


def _nearest_axis(direction: Vector) -> str:
    place = max(range(3), key=lambda each: abs(direction[each]))
    return "NEGATIVE_" * (direction[place] < 0) + "XYZ"[place]


def front(view: SceneView, obj: Any) -> str:
    """The axis that looks ahead, as look_at takes it."""
    return "NEGATIVE_Z" if _looks_down(view, obj) else "Y" if view.space.unity else "NEGATIVE_Y"


def up(view: SceneView, obj: Any) -> str:
    return "UP_Y" if _looks_down(view, obj) else "UP_Z"


def _looks_down(view: SceneView, obj: Any) -> bool:
    """As a camera or a light does, and an empty that carries one as a component on Blender's axes."""
    carried = filter(helper_objects.is_helper, view.relations.children(obj) if obj.type == "EMPTY" else ())
    return obj.type in _AIMED or any(
        eye.type in _AIMED[:2] and not any(eye.rotation_euler[:]) for eye in carried
    )


def point_at(edit: Edit, constraint: Any, target: Any, bone: str | None) -> None:
    kind = constraint.type
    if not (hasattr(constraint, "target") or kind == "ARMATURE"):
        raise ToolError(f"{kind} takes no reference. Give its settings in properties.")
    if bone and kind != "ARMATURE" and not hasattr(constraint, "subtarget"):
        raise ToolError(f"{kind} follows a whole object. Leave referenceBone out.")
    if bone:
        target = bones.armature_of(edit, target)
    if target.type != _TARGET_TYPES.get(kind, target.type):
        raise ToolError(
            f"{kind} needs a reference of type {_TARGET_TYPES[kind]}, "
            f"and {quote(target.name)} is of type {target.type}."
        )
    name = bones.one(target, bone).name if bone else ""
    holder = constraint
    if kind == "ARMATURE":
        if not name:
            raise ToolError("ARMATURE needs a referenceBone. Each call adds one.")
        known = (each for each in constraint.targets if (each.target, each.subtarget) == (target, name))
        holder = next(known, None) or constraint.targets.new()
    if target == constraint.id_data and not name and constraint in constraint.id_data.constraints[:]:
        dependencies.require_no_loop([Node(target)], Node(target))
    if (holder.target, getattr(holder, "subtarget", "")) == (target, name):
        return
    if target.type == "CURVE" and kind in _TARGET_TYPES:
        make_path(edit, target)  # First, or Blender does it unseen.
    holder.target = target
    if hasattr(holder, "subtarget"):
        holder.subtarget = name
    if kind == "CHILD_OF":
        constraint.set_inverse_pending = True
    edit.relations.pointers_changed()


def make_path(edit: Edit, curve: Any) -> None:
    if not curve.data.use_path:
        edit.touch(curve)
        edit.journal.set(curve.data, "use_path", True)
    rna.offer_path(curve)


def require_sound(owner: Any, constraint: Any, edit: Edit | None = None) -> None:
    """Blender switches a constraint off in silence if its target is wrong.

    A call that changes only this constraint gives `edit`, which spares a walk along the whole chain.
    """
    kind = constraint.type
    takes_target = hasattr(constraint, "target") or kind == "ARMATURE"
    leaders = list(dependencies.targets(constraint))
    if takes_target and not leaders and kind not in _TARGET_OPTIONAL:
        raise ToolError(f"{kind} needs something to follow. Name it in reference.")
    for prefix in ("", "pole_"):
        target = getattr(constraint, f"{prefix}target", None)
        if target and (name := getattr(constraint, f"{prefix}subtarget", "")):
            is_rig = target.type == "ARMATURE"
            known = target.pose.bones if is_rig else target.vertex_groups
            what = f"{'bone' if is_rig else 'vertex group'} in {quote(target.name)} named"
            if name not in known:
                setattr(constraint, f"{prefix}subtarget", choose(what, name, known.keys()))
    moved = bones.chain(owner, constraint.chain_count) if kind in _CHAINS else [owner]
    for leader in dependencies.targets(constraint):
        followers = [Node.of(each) for each in moved]
        if edit:
            dependencies.require_no_new_loop(edit, followers, leader)
        else:
            dependencies.require_no_loop(followers, leader)


def remove(edit: Edit, owner: Any, constraint: Any) -> None:
    """Its keyframes and drivers go with it."""
    if (animation := owner.id_data.animation_data) and animation.action:
        edit.journal.checkpoint(animation.action)
    owner.constraints.remove(constraint)
    edit.relations.pointers_changed()
