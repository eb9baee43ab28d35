"""Inverse kinematics: a control bone that a chain's tip follows, and a pole that its joint points at."""

import math
from dataclasses import dataclass
from typing import Any

from mathutils import Vector

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.view import SceneView
from . import bones, constraints
from .skeleton import Bone, Builder

# Of the chain's length. The solver cannot tell which way to bend a chain that is straighter.
_LEAST_BEND = 0.01


@dataclass(frozen=True)
class Chain:
    tip: str
    length: int
    control: str
    pole: str
    pole_angle: float


def add_controls(view: SceneView, builder: Builder, given: Bone) -> Chain:
    """In Edit Mode."""
    assert given.ik is not None
    tip = builder.bones[given.name]
    line = bones.chain(tip, given.ik)
    if len(line) < given.ik:
        raise ToolError(
            f"ik is {given.ik}, but {quote(tip.name)} and its parents are only {len(line)} bones."
        )
    length = sum(bone.length for bone in line)
    pole_at = builder.point(given.pole) if given.pole else None
    if len(line) > 1:
        _bend(view, builder, line, pole_at, builder.hinge(given) if given.hinge else None)
    # They stay put when the body moves, but go along with a root that deforms nothing.
    root = bones.chain(tip, 0)[0]
    carrier = None if root.use_deform or root in line else root
    # Turned like the hand or the foot, which can then copy its rotation.
    like = tip.children[0] if len(tip.children) == 1 else tip
    control = _control(builder, f"IK_{tip.name}", tip.tail, like.vector.normalized() * length / 4, carrier)
    control.roll = like.roll
    if pole_at is None:
        return Chain(tip.name, given.ik, control.name, "", 0)
    pole = _control(builder, f"Pole_{tip.name}", pole_at, Vector((0, 0, length / 8)), carrier)
    top = line[0]
    # Blender turns this direction, across the top bone, towards the pole. At rest it is there already.
    towards = (tip.tail - top.head).cross(pole_at - top.head).cross(top.y_axis)
    angle = math.atan2(towards.dot(top.z_axis), towards.dot(top.x_axis))
    return Chain(tip.name, given.ik, control.name, pole.name, angle)


def constrain(view: SceneView, rig: Any, chain: Chain) -> None:
    tip = rig.pose.bones[chain.tip]
    solver = constraints.find(tip, "IK", None) or constraints.add(view, tip, "IK")
    solver.target, solver.subtarget, solver.chain_count = rig, chain.control, chain.length
    if chain.pole:
        solver.pole_target, solver.pole_subtarget, solver.pole_angle = rig, chain.pole, chain.pole_angle
    constraints.require_sound(tip, solver)


def lock(bone: Any, hinge: Vector) -> None:
    """Leave a pose bone one axis to turn about, for IK and for the user's hand."""
    along = [abs(part) for part in (hinge @ bone.bone.matrix_local.to_3x3())[:]]
    bone.lock_rotation = locks = [part < max(along) for part in along]
    bone.lock_ik_x, bone.lock_ik_y, bone.lock_ik_z = locks


def solvers(rig: Any) -> dict[str, Any]:
    """For each bone that IK turns, the constraint that does."""
    return {
        member.name: solver
        for bone in rig.pose.bones
        for solver in bone.constraints
        if solver.type == "IK" and solver.enabled and solver.influence and solver.target
        for member in bones.chain(bone, solver.chain_count and solver.chain_count + (not solver.use_tail))
        if solver.use_tail or member != bone
    }


def _control(builder: Builder, name: str, at: Vector, along: Vector, parent: Any) -> Any:
    bone = builder.bones.get(name) or builder.new(name)
    bone.use_connect = bone.use_deform = False
    bone.head, bone.tail, bone.parent = at, at + along, parent
    return bone


def _bend(
    view: SceneView, builder: Builder, line: list[Any], pole: Vector | None, hinge: Vector | None
) -> None:
    start, span = line[0].head.copy(), line[-1].tail - line[0].head

    def across(point: Vector) -> Vector:
        along: Vector = (point - start).project(span)
        offset: Vector = point - start - along
        return offset

    least = _LEAST_BEND * span.length
    if pole is not None and across(pole).length < least:
        raise ToolError(
            f"The pole of {quote(line[-1].name)} is in line with the limb. Put it off to one side."
        )
    if max(across(bone.head).length for bone in line[1:]) >= least * 0.99:
        return
    front, down = (
        builder.direction(Vector(way)) for way in ((0, 1 if view.space.unity else -1, 0), (0, 0, -1))
    )
    is_forwards = abs(front.normalized().dot(span.normalized())) > 0.9
    way = across(pole if pole is not None else start + (down if is_forwards else front)).normalized()
    if is_hinged := hinge is not None and abs(hinge.dot(way)) > 0.5:
        way = span.cross(way).normalized()
    # Only the last joint, so that a machine's turret stays upright.
    upper, lower = line[-2:]
    sides = upper.z_axis.copy(), lower.z_axis.copy()
    lower.head += way * least
    if not lower.use_connect:
        upper.tail += way * least
    # Moving an end also twists a bone.
    upper.align_roll(sides[0])
    lower.align_roll(sides[1])
    if pole is None and not is_hinged:
        view.note(
            f"A straight limb cannot tell which way to bend, so that of {quote(line[-1].name)} now bends "
            f"slightly {'down' if is_forwards else 'to the front'}. A pole says where its joint should point."
        )
