"""How a call describes faces, edges or vertices."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, model_validator

from ....tools.arguments import Arguments, Name
from ....tools.names import fold
from ...core.space import Point

Kind = Literal["faces", "edges", "vertices"]
Axis = Literal["x", "y", "z"]
Side = Literal[
    "up", "down", "top", "bottom", "left", "right", "front", "back", "+x", "-x", "+y", "-y", "+z", "-z"
]
_KINDS = {
    **dict.fromkeys(("face", "faces"), "faces"),
    **dict.fromkeys(("edge", "edges"), "edges"),
    **dict.fromkeys(("vertex", "vertices", "vert", "verts"), "vertices"),
}


def _kind(given: Any) -> Any:
    return _KINDS.get(fold(given), given) if isinstance(given, str) else given


def _sides(given: Any) -> Any:
    """One or several. An axis without a sign is its positive way."""
    words = [fold(each) if isinstance(each, str) else each for each in given if each]
    return [f"+{word}" if word in get_args(Axis) else word for word in words]


Sides = Annotated[
    list[Side], BeforeValidator(lambda given: _sides(given if isinstance(given, list) else [given]))
]


class Selection(Arguments):
    type: Annotated[Kind | None, BeforeValidator(_kind)] = Field(
        default=None, description="Faces, unless a condition is one for edges."
    )
    facing: Sides = Field(default=[], description="Its normal points one of these ways. Front is -Y.")
    along: Axis | None = Field(default=None, description="Edges that run along this axis.")
    within: float = Field(default=30, ge=0, le=180, description="Degrees that facing and along may be off.")
    side: Sides = Field(default=[], description="Those that lie furthest one of these ways.")
    min: Point | None = Field(default=None, description="Its centre is at or above these world coordinates.")
    max: Point | None = Field(default=None, description="Its centre is at or below these.")
    near: Point | None = Field(default=None, description="The one nearest to this point.")
    angle: float | None = Field(default=None, ge=0, le=180, description="Edges that bend at least so much.")
    boundary: bool = Field(default=False, description="Edges around holes and open borders.")
    corners: int | None = Field(default=None, ge=3, le=5, description="Faces: 3, 4, or 5 for all n-gons.")
    material: Name | None = None
    vertex_group: Name | None = None
    indices: list[int] | None = Field(default=None, description="As read_mesh gives them.")
    selected: bool = Field(default=False, description="What the user has selected.")
    previous: bool = Field(default=False, description="Among what the step before left.")
    linked: bool = Field(default=False, description="With all that is connected to those.")
    invert: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_a_word(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        word = fold(given)
        if word in ("all", "selected", "previous", "boundary"):
            return {} if word == "all" else {word: True}
        return {"type" if word in _KINDS else "side": word}

    @property
    def kind(self) -> Kind | None:
        return self.type or ("edges" if self.along or self.boundary or self.angle is not None else None)
