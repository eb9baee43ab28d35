"""The names that a plan may use, and the objects that they stand for."""

import itertools

from ..errors import ToolError
from ..jsondata import dumps
from ..overview import Overview
from .verb import Everything

EVERYTHING = "everything"
# Without it, a grammar would force a real thing on a request about one that is not there.
UNKNOWN = "not found"
_MOST_CHOICES = 150


class NotInScene(ToolError):
    """The model says that the request is about a thing that the scene lacks."""


class Names:
    """Follows one plan, in which later steps may name what earlier ones make."""

    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self._taken = set(overview.taken)
        self._made: dict[str, str] = {}

    def choices(self, *, several: bool) -> list[str]:
        """What is shown comes first, since a large scene has more names than a grammar can hold."""
        overview = self._overview
        shown = [thing.name for thing in overview.things]
        labels = [label for label, members in overview.series.items() if not set(members).isdisjoint(shown)]
        parts = (part for thing in overview.things for part in thing.parts)
        known = itertools.chain(shown, labels, overview.selected, parts, overview.solid)
        return [*[EVERYTHING] * several, *itertools.islice(dict.fromkeys(known), _MOST_CHOICES), UNKNOWN]

    def make(self, wanted: str) -> str:
        """`wanted`, with a number if it is in use."""
        numbered = (f"{wanted}.{number:03}" for number in itertools.count(1))
        name = next(name for name in itertools.chain([wanted], numbered) if name not in self._taken)
        self._taken.add(name)
        self._made[wanted.casefold()] = name
        return name

    def one(self, name: str) -> str:
        """A series stands for its highest member."""
        return self.several([name], "solids")[-1]

    def several(self, names: list[str], everything: Everything) -> list[str]:
        found = list(dict.fromkeys(member for name in names for member in self._members(name, everything)))
        if not found:
            raise ToolError(f"Nothing in the scene is meant by {dumps(names)}.")
        return found

    def _members(self, name: str, everything: Everything) -> list[str]:
        overview = self._overview
        if name.casefold() in self._made:
            return [self._made[name.casefold()]]
        if name in overview.taken:
            return [name]
        if name == UNKNOWN:
            raise NotInScene("The model did not find in the scene what the request is about. Use its name.")
        if name != EVERYTHING:
            return list(overview.series.get(name, [name]))
        if everything == "objects":
            return list(overview.solid)
        left_out = {thing.name for thing in overview.things if thing.is_ground or thing.hidden}
        if everything == "loose":
            hung = (
                thing for thing in overview.things if thing.support and thing.support.relation == "against"
            )
            left_out.update(thing.name for thing in hung)
        return [name for name, is_solid in overview.solid.items() if is_solid and name not in left_out]
