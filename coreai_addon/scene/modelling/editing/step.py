"""One step of `edit_mesh`, as a call gives it."""

from typing import Any, Literal

from pydantic import Field, model_validator

from ....tools.arguments import Arguments, Coordinate, Name
from ....tools.colors import Color
from ....tools.names import fold
from .description import Axis, Selection

Operation = Literal[
    "inset", "extrude", "bevel", "cut", "loop_cut", "subdivide", "bridge", "spin", "fill", "duplicate",
    "move", "rotate", "scale", "relax", "delete", "dissolve", "merge", "triangulate", "quads",
    "flip", "material", "vertex_group", "seam", "sharp", "crease", "shade_smooth", "select",
]  # fmt: skip
# What Blender's own operators call these.
_OPERATIONS = {"translate": "move", "resize": "scale", "bisect": "cut"}
_FIELDS = {
    **dict.fromkeys(("angle", "distance", "factor", "offset", "thickness", "weight", "width"), "amount"),
    **dict.fromkeys(("cuts", "numbercuts", "segments", "steps"), "count"),
}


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

    @model_validator(mode="before")
    @classmethod
    def _from_blenders_words(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        clean: dict[str, Any] = {}
        for key, value in given.items():
            name = _FIELDS.get(fold(str(key))) or key
            if key == "op" and isinstance(value, str):
                clean[key] = _OPERATIONS.get(fold(value), value)
            elif name == "amount" and isinstance(value, list) and len(value) == 3:
                clean |= dict(zip("xyz", value, strict=True))
            else:
                # Given under two names, the second stays as it is, and so is refused.
                clean[key if name in given or name in clean else name] = value
        return clean

    @property
    def has_offset(self) -> bool:
        return (self.x, self.y, self.z) != (None, None, None)
