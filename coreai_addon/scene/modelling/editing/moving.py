"""The steps of `edit_mesh` that only move vertices."""

import math
from typing import Any

from mathutils import Matrix, Vector

from ....agent.errors import ToolError
from .operands import ops
from .selection import Chosen, axis_vector
from .step import Step
from .working import WorkingMesh


def move(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if step.amount is None and not step.has_offset:
        raise ToolError("It needs an offset in x, y and z, or amount, in metres along the normal.")
    space, vertices = mesh.view.space, chosen.to("vertices")
    if step.amount:
        own = set(chosen.items) if chosen.kind == "faces" else None
        for face in own or ():
            face.normal_update()
        for vertex, way in [(vertex, _outwards(vertex, own)) for vertex in vertices]:
            vertex.co += way * (step.amount * space.metre)
    if step.has_offset:
        offset = mesh.direction(space.point_in((step.x, step.y, step.z)))
        # An operator would go over the whole mesh.
        for vertex in vertices:
            vertex.co += offset
    return chosen


def _outwards(vertex: Any, faces: set[Any] | None) -> Any:
    """The move that shifts each of `faces` around the vertex by one unit."""
    corners = [each for each in vertex.link_loops if faces is None or each.face in faces]
    if len(corners) == 1:
        return corners[0].face.normal.copy()
    way = sum((each.face.normal * each.calc_angle() for each in corners), Vector()).normalized()
    return way / max(sum(way.dot(each.face.normal) for each in corners) / max(len(corners), 1), 0.2)


def rotate(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if step.has_offset == (step.amount is not None or step.axis is not None):
        raise ToolError("It needs degrees in x, y or z, or else an amount and an axis.")
    if step.has_offset:
        turn = mesh.view.space.rotation_in((step.x, step.y, step.z)).to_matrix()
    else:
        axis, angle = turning(mesh, step)
        turn = Matrix.Rotation(angle, 3, axis)
    return _about_centre(mesh, chosen, step, turn)


def turning(mesh: WorkingMesh, step: Step) -> tuple[Vector, float]:
    """The world axis and the radians of a step's `axis` and `amount`. Unity's axes turn the other way."""
    if step.axis is None or not step.amount:
        raise ToolError("It needs an axis, and degrees in amount.")
    return axis_vector(mesh, step.axis), math.radians(-step.amount if mesh.view.space.unity else step.amount)


def scale(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if step.amount is None and not step.has_offset:
        raise ToolError("It needs a factor in amount, or one for each of x, y and z.")
    even = 1 if step.amount is None else step.amount
    factors = mesh.view.space.scale_in((step.x, step.y, step.z), (even, even, even))
    return _about_centre(mesh, chosen, step, Matrix.Diagonal(factors))


def _about_centre(mesh: WorkingMesh, chosen: Chosen, step: Step, world: Matrix) -> Chosen:
    change = mesh.from_world.to_3x3() @ world @ mesh.to_world.to_3x3()
    parts = [Chosen(chosen.kind, [item]) for item in chosen.items] if step.individual else [chosen]
    for part in parts:
        vertices = part.to("vertices")
        pivot = middle(vertices)
        for vertex in vertices:
            vertex.co = pivot + change @ (vertex.co - pivot)
    return chosen


def middle(vertices: list[Any]) -> Vector:
    return sum((vertex.co for vertex in vertices), Vector()) / len(vertices)


def relax(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    vertices, axes = chosen.to("vertices"), {f"use_axis_{axis}": True for axis in "xyz"}
    if (step.count or 1) > 100:
        raise ToolError("It takes a count of at most 100 rounds.")
    for _ in range(step.count or 1):
        ops.smooth_vert(mesh.bm, verts=vertices, factor=0.5, **axes)
    return chosen
