"""The camera."""

from ..verb import NUMBER, THINGS, Calls, Step, Topic, one_of, pick, world

topic = Topic()
_VIEW = one_of("corner", "front", "back", "left", "right", "top", "low", "high")


@topic.verb(
    {"things": THINGS, "view": _VIEW, "lens": one_of("perspective", "orthographic"), "height?": NUMBER},
    kin=("zoom",),
)
def camera(step: Step) -> Calls:
    """Set up or move the camera, for any view."""
    is_flat = step["lens"] == "orthographic"
    yield world("shoot", targetNames=step["things"], **pick(step, "view", "height"), orthographic=is_flat)


@topic.verb({"things": THINGS}, kin=("camera",))
def zoom(step: Step) -> Calls:
    """Get things into the shot while the camera does not move."""
    yield world("zoom", targetNames=step["things"])


topic.example(
    "Get the van and the bike into view",
    {"do": "camera", "things": ["Van", "Bike"], "view": "corner", "lens": "perspective"},
)
topic.example(
    "A flat side elevation of the ship, free of perspective",
    {"do": "camera", "things": ["Ship"], "view": "left", "lens": "orthographic"},
)
topic.example(
    "Show the mast as a frog sees it",
    {"do": "camera", "things": ["Mast"], "view": "low", "lens": "perspective"},
)
topic.example("Leave the camera in its place, but show all of the piano", {"do": "zoom", "things": ["Piano"]})
