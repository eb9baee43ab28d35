"""The one boundary between a call's numbers and Blender's: metres, degrees and axes."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeVar

import bpy
from mathutils import Euler, Quaternion, Vector
from pydantic import model_validator

from ...tools.arguments import Arguments, Coordinate

T = TypeVar("T")
Triple = tuple[float, float, float]
# Each part that a call leaves out is None.
Partial = tuple[float | None, float | None, float | None]
Floats = Sequence[float] | Vector | Euler


class Point(Arguments):
    x: Coordinate | None = None
    y: Coordinate | None = None
    z: Coordinate | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _from_list(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        listed = isinstance(given, list) and len(given) == 3
        return validate(dict(zip("xyz", given, strict=True)) if listed else given)

    @property
    def parts(self) -> Partial:
        return self.x, self.y, self.z


@dataclass(frozen=True, slots=True)
class Space:
    unity: bool
    # Blender units in a metre. Not 1 where the scene has a unit scale.
    metre: float

    @classmethod
    def of(cls, scene: bpy.types.Scene, axes: Literal["blender", "unity"]) -> "Space":
        units = scene.unit_settings
        assert units is not None
        return cls(axes == "unity", 1.0 if units.system == "NONE" else 1 / units.scale_length)

    def swap(self, x: T, y: T, z: T) -> tuple[T, T, T]:
        """Per-axis values with no unit, in either direction: Unity's (x, y, z) is Blender's (x, z, y)."""
        return (x, z, y) if self.unity else (x, y, z)

    def point_in(self, given: Sequence[float | None], base: Floats = (0, 0, 0)) -> Vector:
        """A position, size or velocity in Blender's terms. Parts that are None come from `base`."""
        x, y, z = self.swap(*given)
        metre = self.metre
        return Vector(
            (
                base[0] if x is None else x * metre,
                base[1] if y is None else y * metre,
                base[2] if z is None else z * metre,
            )
        )

    def point_out(self, point: Floats) -> list[float]:
        return rounded(part / self.metre for part in self.swap(point[0], point[1], point[2]))

    def scale_in(self, given: Partial, base: Floats = (1, 1, 1)) -> Vector:
        return Vector(merged(self.swap(*given), base))

    def scale_out(self, scale: Floats) -> list[float]:
        return rounded(self.swap(scale[0], scale[1], scale[2]))

    def rotation_in(self, given: Partial, base: Euler | Quaternion | None = None) -> Euler:
        """An XYZ Euler rotation. Angles that are None come from `base`."""
        x, y, z = map(math.radians, merged(given, self._degrees(base) if base is not None else (0, 0, 0)))
        # Swapping two axes mirrors space, which reverses each turn. Unity turns about Z, X, then Y.
        return Euler((-x, -z, -y), "YXZ").to_matrix().to_euler("XYZ") if self.unity else Euler((x, y, z))

    def rotation_out(self, rotation: Euler | Quaternion) -> list[float]:
        return rounded(self._degrees(rotation), 3)

    def _degrees(self, rotation: Euler | Quaternion) -> Triple:
        if isinstance(rotation, Euler) and rotation.order == "XYZ" and not self.unity:
            return math.degrees(rotation.x), math.degrees(rotation.y), math.degrees(rotation.z)
        euler = rotation.to_matrix().to_euler("YXZ" if self.unity else "XYZ")
        x, y, z = math.degrees(euler.x), math.degrees(euler.y), math.degrees(euler.z)
        # Two sets of angles give each rotation. Take the one whose middle turn is within 90 degrees.
        if abs(x if self.unity else y) > 90.001:
            x, y = (180 - x, y + 180) if self.unity else (x + 180, 180 - y)
            x, y, z = (math.remainder(angle, 360) for angle in (x, y, z + 180))
        return (-x, -z, -y) if self.unity else (x, y, z)


def merged(given: Partial, base: Floats) -> Triple:
    x, y, z = given
    return base[0] if x is None else x, base[1] if y is None else y, base[2] if z is None else z


def rounded(numbers: Iterable[Any], digits: int = 4) -> list[float]:
    """Without the noise of 32-bit floats, and whole numbers without a fraction: models read these."""
    values = (round(number, digits) for number in numbers)
    return [int(value) if math.isfinite(value) and value == int(value) else value for value in values]
