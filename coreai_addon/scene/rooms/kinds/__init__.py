"""The kinds of room, and the words that name them."""

import re
from dataclasses import dataclass

from ....agent.errors import ToolError
from ....tools.names import unknown
from ...core.space import Triple


@dataclass(frozen=True)
class Kind:
    name: str
    # The usual width, depth and height.
    size: Triple
    synonyms: str


# Where a name has words of two kinds, as "kids' bedroom" has, the earlier one wins.
KINDS = (
    Kind("kids_room", (4, 3.6, 2.6), "kid child children nursery playroom boy girl toddler baby teen"),
    Kind("bathroom", (3, 2.6, 2.5), "bath toilet washroom restroom wc lavatory shower ensuite powder"),
    Kind("kitchen", (4.6, 4, 2.7), "kitchenette galley pantry scullery"),
    Kind("library", (6, 5, 3), "reading bookshop bookstore book archive"),
    Kind("cafe", (8, 6, 3.1), "café coffee restaurant bistro diner bar pub canteen cafeteria tearoom tavern"),
    Kind("dining_room", (5, 4.2, 2.7), "dining dinner breakfast banquet"),
    Kind("meeting_room", (6, 4.4, 2.8), "meeting conference boardroom board seminar"),
    Kind("classroom", (8, 7, 3.1), "class school schoolroom lecture"),
    Kind("bedroom", (4.6, 4, 2.7), "bed guest guestroom hotel dorm dormitory sleeping suite bedchamber"),
    Kind("office", (4.6, 4, 2.7), "study work workspace workroom workplace coworking studio"),
    Kind("shop", (7, 6, 3.1), "store boutique grocery supermarket market retail pharmacy bakery"),
    Kind("living_room", (5.5, 4.5, 2.7), "living lounge sitting family den parlour parlor salon tv drawing"),
    Kind("hallway", (2.2, 5, 2.7), "hall corridor entrance entry entryway foyer lobby vestibule mudroom"),
)


def guess(text: str) -> Kind | None:
    """The kind that a name such as "Master Bedroom" speaks of."""
    words = set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()))
    words |= {word.removesuffix("room") for word in words}
    words |= {word.removesuffix("s") for word in words}
    return next((kind for kind in KINDS if words & {kind.name, *kind.synonyms.split()}), None)


def choose(text: str) -> Kind:
    if kind := guess(text):
        return kind
    names = [kind.name for kind in KINDS]
    advice = f"The kinds are: {', '.join(names)}. For another, list its things in items."
    raise ToolError(unknown("kind of room", text, names, advice))
