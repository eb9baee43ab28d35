"""One step of `edit_mesh`, as a call gives it."""

from typing import Literal

from pydantic import Field

from ....tools.arguments import Arguments, Coordinate, Name
from ....tools.colors import Color
from .selection import Axis, Selection

Operation = Literal[
    "inset", "extrude", "bevel", "cut", "loop_cut", "subdivide", "bridge", "fill", "duplicate",
    "move", "rotate", "scale", "relax", "delete", "dissolve", "merge", "triangulate", "quads",
    "flip", "material", "vertex_group", "seam", "sharp", "crease", "select",
]  # fmt: skip


class Step(Arguments):
    op: Operation
    select: Selection | None = None
    amount: Coordinate | None = None
    depth: Coordinate | None = None
    count: int | None = Field(default=None, ge=1, le=1000)
    x: Coordinate | None = None
    y: Coordinate | None = None
    z: Coordinate | None = None
    axis: Axis | None = None
    at: Coordinate | None = None
    keep: Literal["above", "below"] | None = None
    individual: bool = False
    material: Name | None = None
    color: Color | None = None
    name: Name | None = None

    @property
    def has_offset(self) -> bool:
        return (self.x, self.y, self.z) != (None, None, None)
