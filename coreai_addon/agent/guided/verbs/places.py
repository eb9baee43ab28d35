"""Whole rooms and landscapes, which come lit and framed."""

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
_RIGS = {"day": "daylight", "evening": "sunset", "night": "night"}
_TIME = one_of(*_RIGS)
_FURNITURE = {"kind": one_of(*ROOMS), "style": one_of("modern", "classic")}
_ROOM = {**_FURNITURE, "time": _TIME, "name": NEW_NAME}
_ROOM_NOTE = "One step makes it all, with the furniture, the light and the camera."


@topic.verb(
    {**_ROOM, "width?": NUMBER, "depth?": NUMBER},
    note=_ROOM_NOTE,
    kin=("furnish",),
    without_numbers="add_interior",
)
def create_interior(step: Step) -> Calls:
    """A furnished room: bedroom, kitchen, office, classroom, café or shop."""
    size = {side: step.get(side) for side in ("width", "depth")}
    yield world("room", targetName=step["name"], kind=step["kind"], **size)
    yield from furnish({**step, "room": step["name"]})
    yield from _presented(step)


@topic.verb(_ROOM, note=_ROOM_NOTE, kin=("furnish",), listed=False)
def add_interior(step: Step) -> Calls:
    """A furnished room: bedroom, kitchen, office, classroom, café or shop."""
    return create_interior(step)


@topic.verb({"room": THING, **_FURNITURE}, listed=False)
def furnish(step: Step) -> Calls:
    """Fill an empty room that the scene has already."""
    # Even seeds are modern and odd ones classic. Each kind gets colours of its own.
    seed = 2 * (ROOMS.index(step["kind"]) if step["kind"] in ROOMS else 0) + (step["style"] == "classic")
    yield world("furnish", targetName=step["room"], kind=step["kind"], seed=seed)


@topic.verb(
    {"kind": one_of(*LANDSCAPES), "season": one_of("summer", "spring", "autumn", "winter")}
    | {"time": _TIME, "name": NEW_NAME},
    note="One step makes it all, with the plants, the buildings, the light and the camera.",
)
def create_landscape(step: Step) -> Calls:
    """An outdoor place: forest, lake, beach, park, village or street."""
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
    _room("create_interior", "hallway", "classic", "evening", "Hall", width=3, depth=6),
)
topic.example(
    "A nursery for 2, with cots and toys", _room("create_interior", "kids_room", "modern", "day", "Nursery")
)
topic.example(
    "An old entrance hall with a bench, at dusk",
    _room("add_interior", "hallway", "classic", "evening", "Hall"),
)
topic.example(
    "A bright new boutique with racks and a till", _room("add_interior", "shop", "modern", "day", "Boutique")
)
topic.example("Snowy peaks under the moon", _outdoors("mountains", "winter", "night", "Peaks"))
topic.example("A field of flowers with a fence and a track", _outdoors("meadow", "summer", "day", "Meadow"))
