"""The fields by which chosen points are moved and scaled, for shape keys, curves and lattices."""

from typing import Any

import numpy as np
from pydantic import Field

from ...tools.arguments import Arguments
from ..core.space import Point, Space
from ..objects.transforms import NOTHING


class Displaced(Arguments):
    move: Point | None = Field(default=None, description="Move them by [x, y, z] metres, in the world.")
    stretch: Point | None = Field(default=None, description="Scale them by [x, y, z] about their middle.")
    about: Point | None = Field(default=None, description="Or about this point in the world.")

    def offsets(self, space: Space, points: Any, chosen: Any) -> Any:
        """How far each of `points` goes. They and `chosen`, which give the middle, are in the world."""
        middle = (chosen.min(axis=0) + chosen.max(axis=0)) / 2
        pivot = np.array(space.point_in(self.about.parts if self.about else NOTHING, middle.tolist()))
        factors = np.array(space.scale_in(self.stretch.parts if self.stretch else NOTHING))
        return (points - pivot) * (factors - 1) + np.array(
            space.point_in(self.move.parts if self.move else NOTHING)
        )
