"""From turns in a character's own axes, and from points to reach, to the values of pose bones."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from mathutils import Euler, Matrix, Quaternion, Vector

from ..animation.keyframes import Channel
from ..core.view import SceneView
from ..objects import transforms
from . import tips
from .skeleton import FLIP

_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_PASSES = 200


class Basis(NamedTuple):
    """A bone's pose, on its own axes."""

    location: Vector
    turn: Quaternion
    scale: Vector


REST = Basis(Vector().freeze(), Quaternion().freeze(), Vector((1, 1, 1)).freeze())


def channels(bone: Any) -> tuple[Channel, Channel, Channel]:
    return Channel(bone, "location"), rotation_channel(bone), Channel(bone, "scale")


def basis(bone: Any, frame: int | None) -> Basis:
    """As its keyframes have it at `frame`, or without one as it is now."""
    location, turn, scale = (each.value if frame is None else each.value_at(frame) for each in channels(bone))
    if bone.rotation_mode == "QUATERNION":
        turn = Quaternion(turn).normalized()
    elif bone.rotation_mode == "AXIS_ANGLE":
        turn = Quaternion(turn[1:], turn[0])
    else:
        turn = Euler(turn, bone.rotation_mode).to_quaternion()
    return Basis(Vector(location), turn, Vector(scale))


def mirrored(bone: Any, twin: Any, pose: Basis) -> Basis:
    """What makes `twin` the mirror image of `bone` in that pose, whatever the roll of each."""
    across = twin.bone.matrix_local.to_3x3().inverted() @ FLIP @ bone.bone.matrix_local.to_3x3()
    back = across.inverted()
    sizes = across @ Matrix.Diagonal(pose.scale) @ back
    turn = (across @ pose.turn.to_matrix() @ back).to_quaternion()
    return Basis(across @ pose.location, turn, Vector([sizes[axis][axis] for axis in range(3)]))


def rotation_channel(bone: Any) -> Channel:
    return Channel(bone, _ROTATIONS.get(bone.rotation_mode, "rotation_euler"))


def rotation_value(bone: Any, turn: Quaternion, near: Sequence[float]) -> list[float]:
    """`turn` as the bone holds it, by the shortest way from `near`: keys are blended number by number."""
    if bone.rotation_mode == "QUATERNION":
        sign = 1 if turn.dot(Quaternion(near)) >= 0 else -1
        return [sign * part for part in turn[:]]
    if bone.rotation_mode == "AXIS_ANGLE":
        axis, angle = turn.to_axis_angle()
        return [angle, *axis[:]]
    return list(turn.to_euler(bone.rotation_mode, Euler(near, bone.rotation_mode))[:])


def own_turn(view: SceneView, bone: Any, turn: Quaternion) -> Quaternion:
    """A turn about the character's axes, as one about the bone's."""
    axes = _axes(view, bone)
    return (axes.inverted_safe() @ turn.to_matrix() @ axes).to_quaternion()


def own_offset(view: SceneView, bone: Any, offset: Vector) -> Vector:
    like = bone.bone if bone.bone.use_local_location else bone.bone.parent
    axes = like.matrix_local.to_3x3() if like else Matrix.Identity(3)
    return (_upright(view, bone.id_data) @ axes).inverted_safe() @ offset


def location_at(view: SceneView, bone: Any, point: Vector) -> Vector:
    """What brings its head to a point of the world."""
    matrix = bone.matrix.copy()
    matrix.translation = _inward(view, bone) @ point
    return _convert(bone, matrix, bone.parent and bone.parent.matrix, invert=True).translation


def aiming(view: SceneView, bone: Any, point: Vector) -> Quaternion:
    """The least turn from rest that points it at a point of the world."""
    above = bone.parent and bone.parent.matrix
    rest = _convert(bone, Matrix.Translation(bone.location), above)
    way = rest.inverted_safe() @ (_inward(view, bone) @ point)
    return tips.of(bone).rotation_difference(way)


def looking(view: SceneView, bone: Any, point: Vector) -> Quaternion:
    """The turn that brings the side which is in front at rest to face a point of the world, with no roll."""
    rest = _convert(bone, Matrix.Translation(bone.location), bone.parent and bone.parent.matrix)
    way = _axes(view, bone) @ (rest.inverted_safe() @ (_inward(view, bone) @ point))
    return own_turn(view, bone, way.to_track_quat("Y" if view.space.unity else "-Y", "Z"))


def own_direction(view: SceneView, bone: Any, direction: Vector) -> Vector:
    """A direction in the character's axes, in those of the bone at rest."""
    return _axes(view, bone).inverted_safe() @ direction


def reaching(view: SceneView, line: Sequence[Any], point: Vector) -> list[Quaternion]:
    """The turns that bring a chain's tail as near as can be to a point of the world."""
    joints = [*(bone.head.copy() for bone in line), line[-1].matrix @ tips.of(line[-1])]
    goal = _inward(view, line[0]) @ point
    # Swung as a whole first, so that its joints go on bending the way that they do.
    swing = (joints[-1] - joints[0]).rotation_difference(goal - joints[0])
    sag = _inward(view, line[0]).to_3x3() @ Vector((0, 0.3, -1))
    solved = _solve([joints[0] + swing @ (joint - joints[0]) for joint in joints], goal, sag)
    turns, above = [], line[0].parent and line[0].parent.matrix
    for bone, (old, old_next), (new, new_next) in zip(line, pairwise(joints), pairwise(solved), strict=True):
        turn = (swing @ (old_next - old)).rotation_difference(new_next - new) @ swing
        matrix = Matrix.Translation(new) @ (turn.to_matrix() @ bone.matrix.to_3x3()).to_4x4()
        turns.append(_convert(bone, matrix, above, invert=True).to_quaternion())
        above = matrix
    return turns


def _solve(joints: list[Vector], goal: Vector, sag: Vector) -> list[Vector]:
    """FABRIK: pull the chain to the goal and back to its start, in turns."""
    lengths, start = [(b - a).length for a, b in pairwise(joints)], joints[0]
    if sum(lengths) - (joints[-1] - start).length < 1e-4 * sum(lengths):
        # A straight one would stay straight.
        way = (sag - sag.project(goal - start)).normalized() * sum(lengths) / 20
        joints = [start, *(joint + way for joint in joints[1:-1]), joints[-1]]
    for _ in range(_PASSES):
        for end, spans in ((goal, lengths[::-1]), (start, lengths)):
            joints = [end, *joints[-2::-1]]
            for place, length in enumerate(spans, 1):
                joints[place] = joints[place - 1] + (joints[place] - joints[place - 1]).normalized() * length
        if (joints[-1] - goal).length < 1e-5 * sum(lengths):
            break
    return joints


def _convert(bone: Any, matrix: Matrix, above: Matrix | None, invert: bool = False) -> Matrix:
    """From the bone's own values to the armature's space, under a parent that is at `above`."""
    rest = bone.bone
    parent = {"parent_matrix": above, "parent_matrix_local": rest.parent.matrix_local} if rest.parent else {}
    converted: Matrix = rest.convert_local_to_pose(matrix, rest.matrix_local, invert=invert, **parent)
    return converted


def _inward(view: SceneView, bone: Any) -> Matrix:
    return transforms.world_matrix(view, bone.id_data).inverted_safe()


def _axes(view: SceneView, bone: Any) -> Matrix:
    """From the bone's axes at rest to the character's."""
    axes: Matrix = (_upright(view, bone.id_data) @ bone.bone.matrix_local.to_3x3()).normalized()
    return axes


def _upright(view: SceneView, rig: Any) -> Matrix:
    """From the armature's space to the character's: the world's, but for the way that it has turned."""
    world = transforms.world_matrix(view, rig)
    return transforms.heading(world).inverted().to_matrix() @ world.to_3x3()
