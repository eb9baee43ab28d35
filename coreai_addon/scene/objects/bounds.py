"""World-space boxes around objects, as they are evaluated: with modifiers, constraints and instances."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bpy.types import Object
from mathutils import Matrix, Vector

_SOLID = frozenset({"MESH", "CURVE", "SURFACE", "META", "FONT", "CURVES", "POINTCLOUD", "VOLUME"})
_DEEPEST_INSTANCE = 4


@dataclass(frozen=True, slots=True)
class Box:
    low: Vector
    high: Vector

    @classmethod
    def around(cls, points: Iterable[Vector]) -> "Box | None":
        axes = list(zip(*(point.to_tuple() for point in points), strict=True))
        return (
            cls(Vector([min(axis) for axis in axes]), Vector([max(axis) for axis in axes])) if axes else None
        )

    @property
    def size(self) -> Vector:
        return self.high - self.low

    @property
    def center(self) -> Vector:
        return (self.low + self.high) / 2


def box(objects: Iterable[Object]) -> Box | None:
    """The box around the objects' own, or None if they have no geometry. Update the view layer first."""
    return Box.around(corner for obj in objects for corner in corners(obj))


def corners(obj: Object, outer: Matrix | None = None, depth: int = 0) -> Iterator[Vector]:
    matrix = obj.matrix_world if outer is None else outer @ obj.matrix_world
    if obj.type in _SOLID:
        yield from (matrix @ Vector(corner) for corner in obj.bound_box)
    elif obj.instance_type == "COLLECTION" and obj.instance_collection and depth < _DEEPEST_INSTANCE:
        inner = matrix @ Matrix.Translation(-obj.instance_collection.instance_offset)
        for member in obj.instance_collection.all_objects:
            yield from corners(member, inner, depth + 1)
