"""More of what is there, and laying it out."""

from ..verb import COUNT, NUMBER, THING, THINGS, Calls, Step, Topic, one_of, pick, world

topic = Topic()


@topic.verb(
    {"thing": THING, "total": COUNT, "layout": one_of("row", "grid"), "gap?": NUMBER},
    kin=("copy_around", "scatter"),
)
def copy(step: Step) -> Calls:
    """Duplicate: make one or several more of an existing thing."""
    count = max(int(step["total"]), 2)
    yield world("arrange", targetName=step["thing"], count=count, **pick(step, "layout", "gap"))


@topic.verb(
    {"thing": THING, "total": COUNT, "around": THING}, note="They face the middle.", instead="create_ring"
)
def copy_around(step: Step) -> Calls:
    """Put copies of an existing thing around another."""
    yield world(
        "arrange", targetName=step["thing"], layout="ring", count=step["total"], reference=step["around"]
    )


@topic.verb(
    {"thing": THING, "total": COUNT, "on": THING},
    note="They keep clear of everything.",
    kin=("create_scattered",),
    instead="create_scattered",
)
def scatter(step: Step) -> Calls:
    """Scatter copies of an existing thing over a surface."""
    yield world("scatter", targetName=step["thing"], reference=step["on"], count=step["total"], gap=0.1)


@topic.verb(
    {"things": THINGS, "layout": one_of("row", "grid", "ring"), "gap?": NUMBER},
    kin=("copy_around", "copy"),
    least=2,
)
def line_up(step: Step) -> Calls:
    """Arrange existing things in a row or grid."""
    yield world("arrange", targetNames=step["things"], **pick(step, "layout", "gap"))


topic.example("Duplicate the kettle", {"do": "copy", "thing": "Kettle", "total": 2, "layout": "row"})
topic.example(
    "Nine of these beds in a square, 70 cm between them",
    {"do": "copy", "thing": "Bed", "total": 9, "layout": "grid", "gap": 0.7},
)
topic.example(
    "Surround the campfire with six such tents, opening inwards",
    {"do": "copy_around", "thing": "Tent", "total": 6, "around": "Campfire"},
)
topic.example(
    "Fill the meadow with this sheep, 35 of them",
    {"do": "scatter", "thing": "Sheep", "total": 35, "on": "Meadow"},
)
topic.example(
    "Put the van and the bike in a line", {"do": "line_up", "things": ["Van", "Bike"], "layout": "row"}
)
