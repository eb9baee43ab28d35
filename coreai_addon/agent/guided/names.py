"""The names that a plan may use, and the objects that they stand for."""

import itertools
import re
from collections.abc import Callable

from ..errors import ToolError
from ..jsondata import dumps
from ..overview import Overview, Thing
from .verb import Everything

EVERYTHING = "everything"
_MOST_WORDS = 40
_WORD = re.compile(r"[^\W\d_]{3,30}")
_MOST_CHOICES = 150


class NotInScene(ToolError):
    """The model says that the request is about a thing that the scene lacks."""


class Names:
    """Follows one plan, in which later steps may name what earlier ones make."""

    def __init__(self, overview: Overview, request: str = "") -> None:
        self._request = request.casefold()
        self._overview = overview
        self._taken = set(overview.taken)
        self._made: dict[str, str] = {}
        self._latest: str | None = None

    def choices(self, *, several: bool) -> list[str]:
        """What is shown comes first, since a large scene has more names than a grammar can hold."""
        overview = self._overview
        shown = [thing.name for thing in overview.things]
        labels = [label for label, members in overview.series.items() if not set(members).isdisjoint(shown)]
        parts = (part for thing in overview.things for part in thing.parts)
        known = itertools.chain(shown, labels, overview.selected, parts, overview.solid)
        return [*[EVERYTHING] * several, *itertools.islice(dict.fromkeys(known), _MOST_CHOICES)]

    def has(self, test: Callable[[Thing], bool] | None) -> bool:
        """Whether a thing that is shown passes `test`. True where there is none to pass."""
        return test is None or any(map(test, self._overview.things))

    def absent(self) -> list[str]:
        """The request's words that are like no name in the scene, which a plan may give as its subject.

        Held to real names alone, a model that is asked to delete what is not there deletes what is.
        """
        known = {word for name in self.choices(several=True) for word in _WORD.findall(name.casefold())}
        words = list(dict.fromkeys(_WORD.findall(self._request)))[:_MOST_WORDS]
        others = [
            word for word in words if not any(word.startswith(one) or one.startswith(word) for one in known)
        ]
        return [spelling for word in others for spelling in (word, word.title())]

    def make(self, wanted: str) -> str:
        """`wanted`, with a number if it is in use."""
        # The pieces of an earlier step may have taken Blender's numbers, which the overview does not know.
        form, first = ("{} {}", 2) if wanted.casefold() in self._made else ("{}.{:03}", 1)
        numbered = (form.format(wanted, number) for number in itertools.count(first))
        name = next(name for name in itertools.chain([wanted], numbered) if name not in self._taken)
        self._taken.add(name)
        self._made[wanted.casefold()] = self._latest = name
        return name

    def base(self, name: str, own: str) -> str | None:
        """What a new thing called `own` is placed by.

        Models invent names for the ground and for the part that they have just made. A name that is neither
        in the scene nor the user's stands for the latest part, or else for the ground.
        """
        overview, folded = self._overview, name.casefold()
        is_known = folded in self._made or name in overview.taken or name in overview.series
        if is_known or (overview.solid and folded in self._request and folded != own.casefold()):
            return self.one(name)
        grounds = (thing.name for thing in overview.things if thing.is_ground)
        return self._latest or next(grounds, None)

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
        if name.strip(" ,") in overview.taken:
            return [name.strip(" ,")]
        if name not in overview.series and name in self.absent():
            raise NotInScene(f"Nothing in the scene is called {dumps(name)}. Select it, or use its name.")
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
