"""Where a camera stands in a place, and through which lens it looks."""

from dataclasses import dataclass

from mathutils import Matrix, Quaternion, Vector


@dataclass(frozen=True)
class Viewpoint:
    # The room or the landscape.
    place: str
    eye: Vector
    rotation: Quaternion
    # Millimetres, for a sensor whose longer side is 36.
    lens: float
    # How far it must see, in Blender's units.
    reach: float
    # Moves the picture up without tilting the camera, as a share of its longer side.
    rise: float = 0

    @property
    def matrix(self) -> Matrix:
        return Matrix.LocRotScale(self.eye, self.rotation, None)
