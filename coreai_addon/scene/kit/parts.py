"""What a recipe's calls have in common: a place, and a finish."""

import math
from typing import Annotated, ClassVar, TypeAlias

import numpy as np
from mathutils import Euler, Matrix
from pydantic import BaseModel, ConfigDict, Field, field_validator

from ...agent.steps import PlainSteps
from ...tools.colors import Color
from ...tools.names import unknown
from ..shading import presets
from .pieces import Array, Piece

Dice: TypeAlias = np.random.Generator
Number = Annotated[float, Field(ge=-100_000, le=100_000)]
Positive = Annotated[float, Field(gt=0, le=100_000)]
Radius = Annotated[float, Field(ge=0, le=100_000)]
Point = tuple[Number, Number, Number]
Extent = tuple[Positive, Positive, Positive]
Sides = Annotated[int, Field(ge=3, le=128)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Finish(Record):
    material: str
    color: Color | None = None
    roughness: float | None = Field(default=None, ge=0, le=1)
    glow: float | None = Field(default=None, ge=0, le=1000)
    # Of its pattern, as a factor.
    size: Positive | None = None
    # For the material, if this makes it.
    name: str | None = Field(default=None, max_length=50)
    # The call's colour and material take its place.
    main: bool = False

    @field_validator("material")
    @classmethod
    def _is_a_preset(cls, name: str) -> str:
        if name not in presets.PRESETS and name not in presets.FOR_RECIPES:
            raise ValueError(unknown("material preset", name, [*presets.PRESETS, *presets.FOR_RECIPES]))
        return name


class Placed(Record):
    """It is scaled, turned about x, y and z in degrees, and moved to `at`."""

    # The fields that a recipe gives in order, before a table of the rest.
    ORDER: ClassVar[tuple[str, ...]] = ("at",)

    at: Point = (0, 0, 0)
    rx: Number = 0
    ry: Number = 0
    rz: Number = 0
    scale: Point | Number = 1

    def matrix(self) -> Array:
        turn = Euler((math.radians(self.rx), math.radians(self.ry), math.radians(self.rz)))
        scale = self.scale if isinstance(self.scale, tuple) else (self.scale,) * 3
        return np.array(Matrix.LocRotScale(self.at, turn, scale))


class Shape(Placed):
    finish: Finish

    def piece(self, low: bool, dice: Dice) -> Piece:
        raise NotImplementedError

    def piece_in_steps(self, low: bool, dice: Dice) -> PlainSteps[Piece]:
        """A shape that may take long overrides this."""
        yield from ()
        return self.piece(low, dice)


class Light(Placed):
    """A point light, or with `cone` in degrees a spot that shines down."""

    ORDER = ("at", "watts")

    watts: float = Field(ge=0, le=1e6)
    color: Color | None = None
    radius: Radius = 0.03
    cone: float | None = Field(default=None, ge=1, le=180)


class Surface(Placed):
    """A level rectangle on which things may stand, about `at`."""

    ORDER = ("size", "at")

    size: tuple[Positive, Positive]
    # The free height over it, if there is a limit.
    headroom: Positive | None = None
