"""Putting things somewhere, by other things."""

from ..verb import NUMBER, THING, THINGS, Calls, Step, Topic, one_of, world

topic = Topic()
RELATIONS = ("on", "inside", "above", "beside", "left_of", "right_of", "in_front_of", "behind")


@topic.verb(
    {"things": THINGS, "where": one_of(*RELATIONS, "under"), "of": THING, "gap?": NUMBER}, kin=("hang",)
)
def place(step: Step) -> Calls:
    """Put existing things on, in, under, beside, or left or right of another."""
    for name in step["things"]:
        if name == step["of"] and len(step["things"]) > 1:
            continue
        if step["where"] == "under":
            yield world("fit", targetName=name, relation="under", reference=step["of"], shrink=False)
        else:
            gap = None if step["where"] in ("on", "inside") else step["gap"]
            yield world("place", targetName=name, relation=step["where"], reference=step["of"], gap=gap)


@topic.verb({"things": THINGS, "order": one_of("largest_first", "smallest_first", "as_listed")}, least=2)
def stack(step: Step) -> Calls:
    """Pile existing things on each other."""
    yield world("stack", targetNames=step["things"], order=step["order"])


@topic.verb({"thing": THING, "with": THING})
def swap(step: Step) -> Calls:
    """Make two things change places."""
    yield world("swap", targetName=step["thing"], reference=step["with"])


@topic.verb({"thing": THING, "on": THING, "over?": THING, "height?": NUMBER}, kin=("place",))
def hang(step: Step) -> Calls:
    """Fix a thing to a wall."""
    yield world(
        "hang", targetName=step["thing"], reference=step["on"], over=step["over"], height=step["height"]
    )


@topic.verb({"thing": THING, "where": one_of("under", "inside", "on"), "of": THING})
def fit(step: Step) -> Calls:
    """Shrink a thing to fit under or inside another."""
    yield world("fit", targetName=step["thing"], relation=step["where"], reference=step["of"])


@topic.verb({"things": THINGS}, everything="loose")
def ground(step: Step) -> Calls:
    """Set what hovers or is sunk onto the surface."""
    yield world("drop", targetNames=step["things"])


@topic.verb({"thing": THING}, kin=("move",))
def stand_up(step: Step) -> Calls:
    """Set upright what has tipped over."""
    yield world("stand_up", targetName=step["thing"])


topic.example(
    "Set the kettle and the pan on the stove",
    {"do": "place", "things": ["Kettle", "Pan"], "where": "on", "of": "Stove"},
)
topic.example(
    "Park the bike 50 cm behind the van",
    {"do": "place", "things": ["Bike"], "where": "behind", "of": "Van", "gap": 0.5},
)
topic.example("Make a heap of the tyres", {"do": "stack", "things": ["Tyre.*"], "order": "largest_first"})
topic.example("Exchange the bed and the piano", {"do": "swap", "thing": "Bed", "with": "Piano"})
topic.example(
    "The mirror goes on the partition, above the sink, at 140 cm",
    {"do": "hang", "thing": "Mirror", "on": "Partition", "over": "Sink", "height": 1.4},
)
topic.example(
    "The cake is too big for the tin. Make it go in",
    {"do": "fit", "thing": "Cake", "where": "inside", "of": "Tin"},
)
topic.example("The candle lies on its side on the piano. Right it", {"do": "stand_up", "thing": "Candle"})
topic.example("Bring the drone down to earth", {"do": "ground", "things": ["Drone"]})
topic.example(
    "Pack all the socks into the drawer",
    {"do": "place", "things": ["Sock *"], "where": "inside", "of": "Drawer"},
)
topic.example(
    "The tin first, then the cake on that, then the cherry",
    {"do": "stack", "things": ["Tin", "Cake", "Cherry"], "order": "as_listed"},
)
topic.example(
    "Several things are in mid-air or half buried. Sort that out", {"do": "ground", "things": ["everything"]}
)
