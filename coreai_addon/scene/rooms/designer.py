"""Chooses things in one scheme, and puts each in the first of its places that fits."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...agent.steps import Steps
from ..core.edit import Edit
from ..kit import catalog
from ..kit.blueprint import Top, draw
from ..kit.recipe import Recipe
from ..kit.values import SIDES, Detail, Values
from . import places
from .outline import Point, Wall
from .plan import Plan
from .schemes import SCHEMES
from .things import Spot, Thing

# Each of these comes in a few looks within one room. Of other items, all match.
_VARIED = {"picture": 5, "books": 3, "bookcase": 2, "shop_shelf": 3, "clothes_rack": 2, "toiletries": 2}
_SHELVES = ("bookcase", "shop_shelf")
_TRIES_BETWEEN_PAUSES = 8


class Designer:
    def __init__(self, edit: Edit, plan: Plan, seed: int = 0, detail: Detail | None = None) -> None:
        self.plan, self.room, self.seed = plan, plan.room, abs(seed)
        self.scheme, self.dice = SCHEMES[seed % len(SCHEMES)], random.Random(seed)
        # What is hung, and then what is set on surfaces, waits until all that stands has its place.
        self.to_hang: list[Steps[object]] = []
        self.to_dress: list[Steps[object]] = []
        self._edit, self._detail = edit, detail
        self._made: defaultdict[str, int] = defaultdict(int)
        self._present: defaultdict[str, list[Spot]] = defaultdict(list)
        self.take_stock()

    def take_stock(self) -> None:
        """From here on, what is in the room takes the place of a usual thing like it."""
        self._present.clear()
        for spot in sorted(self.plan.spots, key=lambda spot: (spot.box.x, spot.box.y)):
            self._present[spot.thing.key].append(spot)

    def item(self, key: str, *size: float | None, clearance: float | None = None, **given: Any) -> Thing:
        """A usual thing, as near to this width, depth and height as its recipe goes."""
        recipe = catalog.of(self._edit).find(key)
        assert recipe is not None
        header = recipe.header
        # The user's own recipe may have taken the place of ours.
        style = next(
            (each for each in (given.get("style"), self.scheme.style(key)) if each in header.styles), None
        )
        fields = {name: value for name, value in given.get("fields", {}).items() if name in header.own_fields}
        limits = zip(SIDES, size, *header.limits(style or next(iter(header.styles), None)), strict=False)
        sides = {name: min(max(round(side, 3), low), high) for name, side, low, high in limits if side}
        thing = self.styled(recipe, Values(**given | sides | {"style": style, "fields": fields}))
        return replace(thing, is_usual=True, clearance=thing.clearance if clearance is None else clearance)

    def styled(self, recipe: Recipe, values: Values) -> Thing:
        """With the scheme's choice for what `values` leaves open."""
        self._made[recipe.key] += 1
        style, seed = (
            self.scheme.style(recipe.key),
            self.seed + self._made[recipe.key] % _VARIED.get(recipe.key, 1),
        )
        usual = {
            "style": style if style in recipe.header.styles else None,
            "seed": seed,
            "detail": self._detail,
        }
        if recipe.key in _SHELVES and not (values.material or values.color):
            # The seed, which varies what is on them, would also vary their finish.
            usual |= {"material": "wood", "color": self.scheme.wood}
        return Thing.from_kit(recipe, values.model_copy(update=usual | values.model_dump(exclude_none=True)))

    def put(self, spots: Iterable[Spot]) -> Steps[Spot | None]:
        for number, spot in enumerate(spots):
            if spot.thing.is_usual and self._present[spot.thing.key]:
                return self._claim(spot)
            if number % _TRIES_BETWEEN_PAUSES == 0:
                yield None
            if self.plan.fits(spot):
                return self.plan.add(spot)
        return None

    def present(self, key: str) -> Spot | None:
        """One that was in the room, which is not given out again."""
        return self._present[key].pop() if self._present[key] else None

    def _claim(self, wanted: Spot) -> Spot:
        alike = self._present[wanted.thing.key]
        nearest = min(alike, key=lambda spot: math.dist(spot.box.center, wanted.box.center))
        alike.remove(nearest)
        return nearest

    def against_wall(
        self,
        *choices: Thing,
        liking: places.Liking | None = None,
        walls: Sequence[Wall] | None = None,
        at_end: bool = False,
    ) -> Steps[Spot | None]:
        """The first of the choices for which there is room."""
        for thing in choices:
            if thing.is_usual and (spot := self.present(thing.key)):
                return spot
            spots = places.against_wall(self.plan, thing, self._with_chance(liking), walls, at_end)
            if spot := (yield from self.put(spots)):
                return spot
        return None

    def in_corner(
        self, thing: Thing, angled: bool = False, liking: places.Liking | None = None
    ) -> Steps[Spot | None]:
        return self.put(places.in_corner(self.plan, thing, self._with_chance(liking), angled))

    def on(self, other: Spot, thing: Thing, where: Point = (0, 0), turn: float = 0) -> Steps[Spot | None]:
        if other not in self.plan.spots:
            return None
        return (yield from self.put(places.on(other, (yield from self.tops(other)), thing, where, turn)))

    def tops(self, spot: Spot) -> Steps[Sequence[Top]]:
        thing = spot.thing
        return (yield from draw(self._edit, thing.recipe, thing.values)).tops if thing.recipe else thing.tops

    def dress(self, other: Spot | None, *things: tuple[Thing, float, float]) -> None:
        """Each thing with where it goes, from -1 to 1 across the top and from front to back."""
        if other:
            self.to_dress += [self.on(other, thing, (x, y)) for thing, x, y in things]

    def finish(self, waiting: list[Steps[object]]) -> Steps[None]:
        # A step may add others.
        for steps in waiting:
            yield from steps
        waiting.clear()

    @cached_property
    def middle(self) -> Point:
        """The point of the floor that is farthest from the walls."""
        (left, front), (right, back) = self.room.low, self.room.high
        shares = [0.5, *(step / 20 for step in range(1, 20))]
        points = [(left + (right - left) * x, front + (back - front) * y) for x in shares for y in shares]

        def openness(point: Point) -> float:
            distances = [wall.distance(point) for wall in self.room.walls]
            central = math.dist(point, ((left + right) / 2, (front + back) / 2))
            return min(distances) - 0.05 * central if self.room.contains(*point) else -math.inf

        return max(points, key=openness)

    def far_from_door(self, spot: Spot) -> float:
        """Best of all is the wall that one sees on coming in."""
        doors = self.room.doors
        facing = any(spot.wall and math.cos(door.wall.turn - spot.wall.turn) < -0.7 for door in doors)
        return facing + 0.3 * min(
            (min(math.dist(door.center, spot.box.center), 4) for door in doors), default=0
        )

    def by_window(self, spot: Spot) -> float:
        return -2 * min(
            (math.dist(window.center, spot.box.center) for window in self.room.windows), default=0
        )

    def _with_chance(self, liking: places.Liking | None) -> places.Liking:
        luck = {wall: self.dice.uniform(0, 0.5) for wall in self.room.walls}
        return lambda spot: (luck[spot.wall] if spot.wall else 0) + (liking(spot) if liking else 0)
