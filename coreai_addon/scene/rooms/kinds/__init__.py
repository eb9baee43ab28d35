"""The kinds of room, and the words that name them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ....agent.errors import ToolError
from ....agent.steps import Steps
from ....tools.names import unknown
from ...core.space import Triple
from ..designer import Designer
from . import fitted, homes, trade, work


@dataclass(frozen=True)
class Kind:
    name: str
    # The usual width, depth and height.
    size: Triple
    synonyms: str
    furnish: Callable[[Designer], Steps[None]]
    # The items that are reported if there is no room for them. Of those joined by a bar, one will do.
    essentials: str
    # A preset and a colour, where the floor is not of the scheme's planks, and the preset of the walls.
    floor: tuple[str, str] | None = None
    walls: str = "plaster"


# Where a name has words of two kinds, as "kids' bedroom" has, the earlier one wins.
KINDS = (
    Kind(
        "kids_room",
        (4, 3.6, 2.6),
        "kid child children nursery playroom boy girl toddler baby teen",
        homes.kids_room,
        "bed desk wardrobe",
    ),
    Kind(
        "bathroom",
        (3.4, 2.8, 2.5),
        "bath toilet washroom restroom wc lavatory shower ensuite powder",
        fitted.bathroom,
        "toilet washbasin bathtub|shower",
        ("tiles", "#8f9a98"),
        "tiles",
    ),
    Kind(
        "kitchen",
        (4.6, 4, 2.7),
        "kitchenette galley pantry scullery",
        fitted.kitchen,
        "fridge stove kitchen_sink kitchen_counter",
        ("tiles", "#c9c1b2"),
    ),
    Kind(
        "library",
        (7, 6, 3),
        "reading bookshop bookstore book archive",
        work.library,
        "bookcase armchair dining_table",
    ),
    Kind(
        "cafe",
        (8, 6, 3.1),
        "café coffee restaurant bistro diner bar pub canteen cafeteria tearoom tavern",
        trade.cafe,
        "shop_counter cafe_table",
    ),
    Kind(
        "dining_room",
        (5, 4.2, 2.7),
        "dining dinner breakfast banquet",
        homes.dining_room,
        "dining_table chair sideboard",
    ),
    Kind(
        "meeting_room",
        (6, 4.4, 2.8),
        "meeting conference boardroom board seminar",
        work.meeting_room,
        "dining_table office_chair blackboard",
    ),
    Kind(
        "classroom",
        (8, 7, 3.1),
        "class school schoolroom lecture",
        work.classroom,
        "blackboard desk school_desk",
    ),
    Kind(
        "bedroom",
        (4.6, 4, 2.7),
        "bed guest guestroom hotel dorm dormitory sleeping suite bedchamber",
        homes.bedroom,
        "bed nightstand wardrobe dresser",
    ),
    Kind(
        "office",
        (4.6, 4, 2.7),
        "study work workspace workroom workplace coworking studio",
        work.office,
        "desk office_chair bookcase",
    ),
    Kind(
        "shop",
        (7, 6, 3.1),
        "store boutique grocery supermarket market retail pharmacy bakery",
        trade.shop,
        "shop_counter shop_shelf|clothes_rack",
        ("concrete", "#b5b0a6"),
    ),
    Kind(
        "living_room",
        (5.5, 4.5, 2.7),
        "living lounge sitting family den parlour parlor salon tv drawing",
        homes.living_room,
        "sofa coffee_table tv_stand armchair",
    ),
    Kind(
        "hallway",
        (2.2, 5, 2.7),
        "hall corridor entrance entry entryway foyer lobby vestibule mudroom",
        homes.hallway,
        "console_table coat_rack bench",
    ),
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
