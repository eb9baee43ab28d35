"""The camera."""

from ..verb import NUMBER, SWITCH, THINGS, Calls, Step, Topic, one_of, pick, world

topic = Topic()
TOPICS = (topic,)
_VIEW = one_of("corner", "front", "back", "left", "right", "top", "low", "high")


@topic.verb({"things": THINGS, "view": _VIEW, "height?": NUMBER, "orthographic?": SWITCH})
def camera(step: Step) -> Calls:
    """Set up or move the camera to show things, from any side or angle."""
    yield world("shoot", targetNames=step["things"], **pick(step, "view", "height", "orthographic"))


@topic.verb({"things": THINGS})
def zoom(step: Step) -> Calls:
    """Fit things into the shot by the lens alone, without moving the camera."""
    yield world("zoom", targetNames=step["things"])


topic.example(
    "Get the van and the bike into view", {"do": "camera", "things": ["Van", "Bike"], "view": "corner"}
)
topic.example(
    "A flat side elevation of the ship, free of perspective",
    {"do": "camera", "things": ["Ship"], "view": "left", "orthographic": True},
)
topic.example("Show the mast as a frog sees it", {"do": "camera", "things": ["Mast"], "view": "low"})
topic.example("Leave the camera in its place, but show all of the piano", {"do": "zoom", "things": ["Piano"]})
