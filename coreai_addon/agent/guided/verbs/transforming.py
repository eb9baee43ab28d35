"""Moving, turning and sizing."""

from ..verb import DIRECTION, NUMBER, THING, THINGS, Calls, Step, Topic, one_of, pick, world

topic = Topic()
AXIS = one_of("vertical", "x", "y", "z")


def axis_of(step: Step) -> str | None:
    """An action turns about the vertical unless it is given an axis."""
    return None if step["axis"] == "vertical" else step["axis"]


@topic.verb(
    {"things": THINGS, "direction": DIRECTION, "metres": NUMBER},
    note="What is on them goes along.",
    kin=("place", "move_to"),
)
def move(step: Step) -> Calls:
    """Shift, raise or lower things by a distance, or to coordinates."""
    yield world("slide", targetNames=step["things"], direction=step["direction"], distance=step["metres"])


@topic.verb({"thing": THING, "x?": NUMBER, "y?": NUMBER, "z?": NUMBER}, listed=False)
def move_to(step: Step) -> Calls:
    """Move a thing to x, y, z coordinates."""
    yield world("change", targetName=step["thing"], **pick(step, "x", "y", "z"), worldPositionStays=True)


@topic.verb({"things": THINGS, "degrees": NUMBER, "axis?": AXIS}, kin=("face",))
def rotate(step: Step) -> Calls:
    """Turn things by an angle."""
    yield world("turn", targetNames=step["things"], degrees=step["degrees"], axis=axis_of(step))


@topic.verb({"things": THINGS, "towards": THING})
def face(step: Step) -> Calls:
    """Turn things towards another."""
    for name in step["things"]:
        yield world("look_at", targetName=name, reference=step["towards"])


@topic.verb(
    {"things": THINGS, "factor": NUMBER, "sides": one_of("all", "width", "depth", "height")},
    note="They stay put.",
    kin=("set_size",),
)
def scale(step: Step) -> Calls:
    """Make things bigger, smaller, taller or wider."""
    only = None if step["sides"] == "all" else step["sides"]
    yield world("resize", targetNames=step["things"], factor=step["factor"], only=only)


@topic.verb({"things": THINGS, "width?": NUMBER, "depth?": NUMBER, "height?": NUMBER}, listed=False)
def set_size(step: Step) -> Calls:
    """Give things a size in metres."""
    yield world("resize", targetNames=step["things"], **pick(step, "width", "depth", "height"))


topic.example(
    "Push the trolley and its load 80 cm to the left",
    {"do": "move", "things": ["Trolley"], "direction": "left", "metres": 0.8},
)
topic.example("Take the drone to x 4, z 2", {"do": "move_to", "thing": "Drone", "x": 4, "z": 2})
topic.example("Give the bed a quarter turn", {"do": "rotate", "things": ["Bed"], "degrees": 90})
topic.example("The cannon should point at the ship", {"do": "face", "things": ["Cannon"], "towards": "Ship"})
topic.example(
    "Halve the piano, right where it is", {"do": "scale", "things": ["Piano"], "factor": 0.5, "sides": "all"}
)
topic.example(
    "Make the mast 30% taller", {"do": "scale", "things": ["Mast"], "factor": 1.3, "sides": "height"}
)
topic.example("The fridge must be 180 cm tall", {"do": "set_size", "things": ["Fridge"], "height": 1.8})
topic.example(
    "Enlarge the signs threefold", {"do": "scale", "things": ["Sign.*"], "factor": 3, "sides": "all"}
)
topic.example(
    "Pull the tray back 20 cm, and the glasses on it too",
    {"do": "move", "things": ["Tray"], "direction": "back", "metres": 0.2},
)
