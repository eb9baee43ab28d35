"""Whether colliders overlap. Blender's physics reports no contacts, so triggers are worked out here."""

from dataclasses import dataclass
from typing import Any

import numpy
from bpy.types import Object

from ..core.edit import Edit
from ..objects import mounting
from . import bodies

_MOST_STEPS = 200
_TOUCHING = 1e-4


@dataclass(frozen=True)
class Volume:
    """All that is within `radius` of the convex hull of `points`."""

    points: Any
    radius: float = 0

    @classmethod
    def of(cls, edit: Edit, obj: Object) -> "Volume":
        """The collider of `obj`, in its own space."""
        size, center = bodies.extent(edit, obj)
        shape = bodies.shape(edit, obj)
        if shape == "SPHERE":
            return cls(numpy.array([center]), max(size.to_tuple()) / 2)
        if shape == "CAPSULE":
            radius = max(size.x, size.y) / 2
            reach = numpy.array((0, 0, max(size.z / 2 - radius, 0)))
            return cls(numpy.array(center) + numpy.array([reach, -reach]), radius)
        points = [] if shape == "BOX" else mounting.surface(edit, obj)[0]
        return cls(numpy.array(points or [center + corner for corner in bodies.corners(size)]))

    def placed(self, *matrices: Any) -> "Volume":
        """In world space, and swept from each matrix to the next."""
        points = [self.points @ matrix[:3, :3].T + matrix[:3, 3] for matrix in matrices]
        return Volume(numpy.concatenate(points), self.radius * float(numpy.linalg.norm(matrices[-1][:3, 0])))

    def box(self) -> Any:
        return numpy.array([self.points.min(axis=0) - self.radius, self.points.max(axis=0) + self.radius])

    def overlaps(self, other: "Volume") -> bool:
        """Gilbert's walk towards the shortest line between the two hulls."""
        reach = self.radius + other.radius + _TOUCHING
        gap = self.points[0] - other.points[0]
        for _ in range(_MOST_STEPS):
            length = numpy.linalg.norm(gap)
            if length <= reach:
                return True
            nearest = self.points[(self.points @ gap).argmin()] - other.points[(other.points @ gap).argmax()]
            if nearest @ gap > reach * length:
                return False
            step = nearest - gap
            gap = gap + step * min(-(gap @ step) / (step @ step), 1)
        return True
