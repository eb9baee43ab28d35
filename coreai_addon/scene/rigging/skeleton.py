"""Adding, changing and removing an armature's bones, from a list in world coordinates."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal

import bpy
from mathutils import Matrix, Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...tools.arguments import Arguments, Coordinate, Name
from ...tools.names import choose, nearest, quote, quote_all
from ..core import modes
from ..core.checkpoints.lists import object_of
from ..core.space import Point, Space

# Blender drops a bone that is shorter, without a word.
_SHORTEST = 1e-5
# The cosine of about 2 degrees.
_PARALLEL = 0.9994
FLIP = Matrix.Diagonal((-1, 1, 1))


class Bone(Arguments):
    name: Name
    head: Point | None = None
    tail: Point | None = None
    parent: Name | None = None
    roll: Coordinate | None = None
    deform: bool | None = None
    ik: Annotated[int, Field(ge=1, le=255)] | None = None
    pole: Point | None = None
    hinge: Literal["x", "y", "z"] | None = None


@contextmanager
def editing(data: Any) -> Iterator[Any]:
    """The armature's edit bones. With X-Mirror on, Blender would also move the bones opposite."""
    mirrored, data.use_mirror_x = data.use_mirror_x, False
    try:
        with object_of(data) as obj, modes.editing(obj):
            yield data.edit_bones
    finally:
        data.use_mirror_x = mirrored


class Builder:
    def __init__(self, edit_bones: Any, world: Matrix, space: Space) -> None:
        self.bones, self.space = edit_bones, space
        self._world, self._inward = world, world.inverted_safe()
        # Blender finds an edit bone by walking all of them.
        self._named = dict(edit_bones.items())

    def point(self, given: Point, base: Vector | None = None) -> Vector:
        """In the armature's space. What is left out comes from `base`, or else is 0."""
        return self._inward @ self.space.point_in(given.parts, self._world @ base if base else (0, 0, 0))

    def direction(self, world: Vector) -> Vector:
        return self._inward.to_3x3() @ world

    def hinge(self, given: Bone) -> Vector:
        """Its axis, in the armature's space."""
        return self.direction(Vector(self.space.swap(*(axis == given.hinge for axis in "xyz")))).normalized()

    def new(self, name: str) -> Any:
        bone = self.bones.new(name)
        if bone.name != name:
            raise ToolError(f"The bone name {quote(name)} is too long: keep it within 56 bytes.")
        bone.select_tail = False
        self._named[name] = bone
        return bone

    def build(self, listed: Sequence[Bone]) -> None:
        if twice := [name for name, count in Counter(bone.name for bone in listed).items() if count > 1]:
            raise ToolError(f"The bone {quote(twice[0])} is listed twice. Give each its own name.")
        known = {*self.bones.keys(), *(bone.name for bone in listed)}
        parents = {
            bone.name: choose("parent bone", bone.parent, known)
            for bone in listed
            if bone.parent and (bone.parent in known or bone.parent.lower() != "none")
        }
        for bone in _parents_first(listed, parents):
            self._shape(bone, self._named[parents[bone.name]] if bone.name in parents else None)

    def mirror(self, listed: Sequence[Bone]) -> list[Bone]:
        """Give each left or right bone its opposite. Gives those, for their IK."""
        sided = [bone for bone in listed if _opposite(bone.name) != bone.name]
        if not sided:
            raise ToolError('mirror needs bones whose names end in ".L" or ".R", and there is none.')
        given, made = {bone.name for bone in listed}, []
        by_name = self._named
        parents = {name: bone.parent.name for name, bone in by_name.items() if bone.parent}
        # For each bone, the one that both sides hang from: the middle is where that is.
        trunks: dict[str, Any] = {}
        depths: dict[str, int] = {}
        for name in TopologicalSorter({name: [above] for name, above in parents.items()}).static_order():
            above = parents.get(name)
            trunks[name] = above and (by_name[above] if _opposite(above) == above else trunks[above])
            depths[name] = depths[above] + 1 if above else 0
        sided.sort(key=lambda bone: depths.get(bone.name, 0))
        for bone in (bone for bone in sided if _opposite(bone.name) not in given):
            source, name, trunk = by_name[bone.name], _opposite(bone.name), trunks.get(bone.name)
            middle = Vector((trunk.head.x if trunk else 0, 0, 0))
            twin = self._named.get(name) or self.new(name)
            twin.use_connect = False
            twin.head, twin.tail = (FLIP @ (end - middle) + middle for end in (source.head, source.tail))
            twin.roll, twin.use_deform = -source.roll, source.use_deform
            twin.parent = source.parent and self._named.get(_opposite(source.parent.name), source.parent)
            twin.use_connect = source.use_connect and meet(twin.parent.tail, twin.head)
            pole = bone.pole and self._outward(FLIP @ (self.point(bone.pole) - middle) + middle)
            made.append(bone.model_copy(update={"name": name, "pole": pole}))
        return made

    def _outward(self, point: Vector) -> Point:
        return Point.model_validate(self.space.point_out(self._world @ point))

    def _shape(self, given: Bone, parent: Any) -> None:
        is_new = given.name not in self._named
        if is_new and not (given.tail and (given.head or parent)):
            advice = "a tail, and a head or a parent"
            others = f" {_nearest(given.name, self.bones.keys())}" if self.bones else ""
            raise ToolError(f"The new bone {quote(given.name)} needs {advice}.{others}".rstrip())
        bone = self.new(given.name) if is_new else self._named[given.name]
        if given.parent:
            if parent and not is_new and bone in [parent, *parent.parent_recursive]:
                raise ToolError(f"The bone {quote(bone.name)} cannot go under itself or its own child.")
            bone.use_connect = bone.use_connect and parent == bone.parent
            bone.parent = parent
        if given.head or is_new:
            bone.head = self.point(given.head, None if is_new else bone.head) if given.head else parent.tail
        if given.tail:
            bone.tail = self.point(given.tail, bone.head if is_new else bone.tail)
        if bone.length < _SHORTEST or (bone.parent and bone.parent.length < _SHORTEST):
            short = bone if bone.length < _SHORTEST else bone.parent
            raise ToolError(f"The bone {quote(short.name)} would end where it starts. Give it a length.")
        if given.deform is not None:
            bone.use_deform = given.deform
        if is_new:
            # The child of a root that only carries the rig must be free to move.
            bone.use_connect = bool(parent and parent.use_deform and meet(parent.tail, bone.head))
        if given.roll is not None:
            bone.roll = math.radians(given.roll)
        if given.hinge:
            _roll_to_hinge(bone, self.hinge(given))


def _roll_to_hinge(bone: Any, axis: Vector) -> None:
    """Blender locks only a bone's own axes, so one of them must be the hinge."""
    if max(abs(own.dot(axis)) for own in (bone.x_axis, bone.y_axis, bone.z_axis)) > _PARALLEL:
        return
    if bone.y_axis.cross(axis).length < _PARALLEL:
        raise ToolError(f"The hinge of {quote(bone.name)} must run along the bone, or straight across it.")
    bone.align_roll(axis.cross(bone.y_axis))


def _nearest(name: str, known: list[str]) -> str:
    close = nearest(name, known)
    return f"To change a bone, give its exact name. Nearest: {quote_all(close)}." if close else ""


def _parents_first(listed: Sequence[Bone], parents: dict[str, str]) -> list[Bone]:
    by_name = {bone.name: bone for bone in listed}
    try:
        order = list(TopologicalSorter({name: [parents.get(name)] for name in by_name}).static_order())
    except CycleError as error:
        raise ToolError(f"These bones are each other's parents: {quote_all(error.args[1][1:])}.") from None
    return [by_name[name] for name in order if name in by_name]


def _opposite(name: str) -> str:
    return bpy.utils.flip_name(name)


def meet(a: Vector, b: Vector) -> bool:
    return (a - b).length <= 1e-5 * (1 + a.length)
