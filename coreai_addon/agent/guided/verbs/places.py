"""Whole rooms and landscapes, which come lit and framed."""

from ...overview import Thing
from ..verb import NEW_NAME, NUMBER, THING, Calls, Step, Topic, one_of, pick, world

topic = Topic()

ROOMS = (
    *("living_room", "bedroom", "kitchen", "bathroom", "dining_room", "kids_room", "hallway", "office"),
    *("meeting_room", "classroom", "library", "shop", "cafe"),
)
LANDSCAPES = (
    *("forest", "meadow", "mountains", "mountain_lake", "river", "beach", "island", "desert", "oasis"),
    *("campsite", "garden", "park", "village", "street"),
)
_WIDEST_FLOOR = 20
_RIGS = {"day": "daylight", "evening": "sunset", "night": "night"}
_TIME = one_of(*_RIGS)
_FURNITURE = {"kind": one_of(*ROOMS), "style": one_of("modern", "classic")}
_ROOM = {**_FURNITURE, "time": _TIME, "name": NEW_NAME}
_ROOM_NOTE = f"One step makes it all, with the furniture and the light. kind: {', '.join(ROOMS)}."


@topic.verb(
    {**_ROOM, "width?": NUMBER, "depth?": NUMBER},
    note=_ROOM_NOTE,
    kin=("furnish", "create_walls"),
    without_numbers="add_room",
    is_complete=True,
)
def create_room(step: Step) -> Calls:
    """A furnished bedroom, kitchen, office, classroom or shop."""
    size = {side: step.get(side) for side in ("width", "depth")}
    yield world("room", targetName=step["name"], kind=step["kind"], **size)
    yield from furnish({**step, "room": step["name"]})
    yield from _presented(step)


@topic.verb(_ROOM, note=_ROOM_NOTE, kin=("furnish",), listed=False, is_complete=True)
def add_room(step: Step) -> Calls:
    """A furnished bedroom, kitchen, office, classroom or shop."""
    return create_room(step)


def _may_be_a_room(thing: Thing) -> bool:
    """It is larger than Blender's default cube, or named as a floor is and not of a field's size."""
    width, depth, height = thing.size or (0, 0, 0)
    is_floor = "floor" in thing.name.casefold() and max(width, depth) < _WIDEST_FLOOR
    return is_floor or (max(width, depth) > 2.1 and min(width, depth, height) > 1.8)


@topic.verb({"room": THING, **_FURNITURE}, listed=False, needs=_may_be_a_room)
def furnish(step: Step) -> Calls:
    """Fill an empty room that the scene has already."""
    # Even seeds are modern and odd ones classic. Each kind gets colours of its own.
    seed = 2 * (ROOMS.index(step["kind"]) if step["kind"] in ROOMS else 0) + (step["style"] == "classic")
    yield world("furnish", targetName=step["room"], kind=step["kind"], seed=seed)


@topic.verb(
    {"kind": one_of(*LANDSCAPES), "season": one_of("summer", "spring", "autumn", "winter")}
    | {"time": _TIME, "name": NEW_NAME},
    note=f"One step makes it all, with the plants, the houses and the light. kind: {', '.join(LANDSCAPES)}.",
    kin=("add_furniture",),
    is_complete=True,
)
def create_landscape(step: Step) -> Calls:
    """A whole forest, lake, beach, park, village or street."""
    yield world("landscape", targetName=step["name"], **pick(step, "kind", "season"))
    yield from _presented(step)


def _presented(step: Step) -> Calls:
    yield world("frame", targetName=step["name"])
    yield world("set_lighting", rig=_RIGS.get(step["time"], step["time"]), targetName=step["name"])


def _room(verb: str, kind: str, style: str, time: str, name: str, **size: float) -> Step:
    return {"do": verb, "kind": kind, "style": style, "time": time, "name": name, **size}


def _outdoors(kind: str, season: str, time: str, name: str) -> Step:
    return {"do": "create_landscape", "kind": kind, "season": season, "time": time, "name": name}


topic.example(
    "Use the loft as a boardroom",
    {"do": "furnish", "room": "Loft", "kind": "meeting_room", "style": "modern"},
)
topic.example(
    "An old entrance hall, 3 x 6 m, at dusk",
    _room("create_room", "hallway", "classic", "evening", "Hall", width=3, depth=6),
)
topic.example(
    "A nursery for 2, with cots and toys", _room("create_room", "kids_room", "modern", "day", "Nursery")
)
topic.example(
    "An old entrance hall with a bench, at dusk",
    _room("add_room", "hallway", "classic", "evening", "Hall"),
)
topic.example(
    "A bright new boutique with racks and a till", _room("add_room", "shop", "modern", "day", "Boutique")
)
topic.example("Snowy peaks under the moon", _outdoors("mountains", "winter", "night", "Peaks"))
topic.example("A field of flowers with a fence and a track", _outdoors("meadow", "summer", "day", "Meadow"))
