"""The fields that several actions share."""

from pydantic import Field

from ..tools.arguments import Arguments, Coordinate, Name, Storable
from .objects.transforms import Pose


class Targeted(Arguments):
    name: Name = Field(alias="targetName", description="The object's name.")


class Transformed(Arguments):
    x: Coordinate | None = Field(default=None, description="Position in metres, measured from the parent.")
    y: Coordinate | None = None
    z: Coordinate | None = None
    rx: Coordinate | None = Field(default=None, alias="fx", description="Rotation in degrees.")
    ry: Coordinate | None = Field(default=None, alias="fy")
    rz: Coordinate | None = Field(default=None, alias="fz")
    scale: Coordinate | None = Field(default=None, description="For each axis that has no scale of its own.")
    scale_x: Coordinate | None = None
    scale_y: Coordinate | None = None
    scale_z: Coordinate | None = None

    @property
    def pose(self) -> Pose:
        even = self.scale
        x, y, z = self.scale_x, self.scale_y, self.scale_z
        scale = (even if x is None else x, even if y is None else y, even if z is None else z)
        return Pose((self.x, self.y, self.z), (self.rx, self.ry, self.rz), scale)


class Posed(Transformed):
    parent: Storable | None = Field(
        default=None, alias="stringValue", description='The parent\'s name, or "none".'
    )
    world_position_stays: bool = Field(default=False, description="The numbers are in world space.")

    @property
    def detaches(self) -> bool:
        return self.parent is not None and self.parent.lower() == "none"
