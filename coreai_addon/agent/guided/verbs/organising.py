"""Removing, hiding, naming and grouping."""

from ..verb import TEXT, THING, THINGS, Calls, Step, Topic, world

topic = Topic()
TOPICS = (topic,)


@topic.verb({"things": THINGS}, everything="objects")
def delete(step: Step) -> Calls:
    """Remove things."""
    for name in step["things"]:
        yield world("destroy", targetName=name)


@topic.verb({"things": THINGS}, everything="objects")
def hide(step: Step) -> Calls:
    """Hide things."""
    for name in step["things"]:
        yield world("set_active", targetName=name, active=False)


@topic.verb({"things": THINGS}, everything="objects")
def unhide(step: Step) -> Calls:
    """Show hidden things again."""
    for name in step["things"]:
        yield world("set_active", targetName=name, active=True)


@topic.verb({"thing": THING, "to": TEXT})
def rename(step: Step) -> Calls:
    """Give a thing another name."""
    yield world("rename", targetName=step["thing"], newName=step["to"])


@topic.verb({"things": THINGS, "collection": TEXT}, everything="objects")
def collect(step: Step) -> Calls:
    """Move things into a named collection."""
    yield world("move_to_collection", targetNames=step["things"], collection=step["collection"])


@topic.verb({"things": THINGS, "to": THING})
def parent(step: Step) -> Calls:
    """Make things children of another."""
    for name in step["things"]:
        yield world("change", targetName=name, stringValue=step["to"], worldPositionStays=True)


@topic.verb({"things": THINGS}, everything="objects")
def select(step: Step) -> Calls:
    """Select things."""
    yield world("select", targetNames=step["things"])


topic.example("I don't want any of the tyres", {"do": "delete", "things": ["Tyre.*"]})
topic.example("Make the roof invisible", {"do": "hide", "things": ["Roof"]})
topic.example("Call the van Ambulance", {"do": "rename", "thing": "Van", "to": "Ambulance"})
topic.example(
    "File the kettle and the pan under Kitchen",
    {"do": "collect", "things": ["Kettle", "Pan"], "collection": "Kitchen"},
)
topic.example("Attach the flag to the mast", {"do": "parent", "things": ["Flag"], "to": "Mast"})
