"""What is to be placed in a room, and what has been."""

from dataclasses import dataclass, field
from typing import Literal

from ..core.space import Triple
from ..kit.blueprint import Top
from ..kit.recipe import Recipe
from ..kit.values import Values, settle
from .boxes import Box
from .outline import Wall

# In metres. What is no higher is walked on.
FLAT = 0.04
# The height of the body of items that have something thin on top, which may stand before a window.
_BODIES = {"kitchen_sink": 0.9}


@dataclass(frozen=True)
class Thing:
    key: str
    size: Triple
    mount: Literal["floor", "wall", "ceiling", "surface"] = "floor"
    # The usual height of its base on a wall, and the free floor that it needs in front.
    elevation: float = 0
    clearance: float = 0
    # Of a kit item.
    recipe: Recipe | None = None
    values: Values = field(default_factory=Values)
    # Of anything else: where things may stand on it.
    tops: tuple[Top, ...] = ()
    # What its object is called, or is to be.
    name: str | None = None
    # The object exists, and is only moved.
    exists: bool = False
    # The names of what stands on it, and goes along.
    load: tuple[str, ...] = ()
    # One like it that is in the room already will do instead.
    is_usual: bool = False

    @classmethod
    def from_kit(cls, recipe: Recipe, values: Values) -> "Thing":
        header, size = recipe.header, settle(recipe, values).size
        return cls(recipe.key, size, header.mount, header.elevation, header.clearance, recipe, values)

    @property
    def is_flat(self) -> bool:
        return self.mount == "floor" and self.size[2] <= FLAT

    @property
    def body(self) -> float:
        return min(_BODIES.get(self.key, self.size[2]), self.size[2])


@dataclass(frozen=True, eq=False)
class Spot:
    """A thing in its place."""

    thing: Thing
    box: Box
    # The wall that it has its back to, and what it stands on or belongs with.
    wall: Wall | None = None
    support: "Spot | None" = None
    partner: "Spot | None" = None
    # It was there before, and stays as it is.
    is_fixed: bool = False

    @property
    def group(self) -> "Spot":
        """The first of those that belong together, and may stand in each other's free floor."""
        return self.partner.group if self.partner else self
