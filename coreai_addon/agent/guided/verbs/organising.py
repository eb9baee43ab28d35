"""Removing, hiding, naming and grouping."""

from ..verb import TEXT, THING, THINGS, Calls, Step, Topic, world

topic = Topic()


@topic.verb({"things": THINGS}, everything="objects")
def delete(step: Step) -> Calls:
    """Remove things."""
    for name in step["things"]:
        yield world("destroy", targetName=name)


@topic.verb({"things": THINGS}, everything="objects", kin=("unhide",))
def hide(step: Step) -> Calls:
    """Hide things, or show them again."""
    for name in step["things"]:
        yield world("set_active", targetName=name, active=False)


@topic.verb({"things": THINGS}, everything="objects", listed=False)
def unhide(step: Step) -> Calls:
    """Show hidden things again."""
    for name in step["things"]:
        yield world("set_active", targetName=name, active=True)


@topic.verb({"thing": THING, "to": TEXT})
def rename(step: Step) -> Calls:
    """Rename a thing."""
    yield world("rename", targetName=step["thing"], newName=step["to"])


@topic.verb({"things": THINGS, "collection": TEXT}, everything="objects")
def put_in_collection(step: Step) -> Calls:
    """Put things in a collection."""
    yield world("move_to_collection", targetNames=step["things"], collection=step["collection"])


@topic.verb({"things": THINGS, "to": THING}, kin=("put_in_collection",))
def parent(step: Step) -> Calls:
    """Parent things to another."""
    for name in step["things"]:
        yield world("change", targetName=name, stringValue=step["to"], worldPositionStays=True)


@topic.verb({"things": THINGS}, everything="objects")
def set_selection(step: Step) -> Calls:
    """Change the editor's selection."""
    yield world("select", targetNames=step["things"])


topic.example("I don't want any of the tyres", {"do": "delete", "things": ["Tyre.*"]})
topic.example("Make the roof invisible", {"do": "hide", "things": ["Roof"]})
topic.example("Call the van Ambulance", {"do": "rename", "thing": "Van", "to": "Ambulance"})
topic.example(
    "File the kettle and the pan under Kitchen",
    {"do": "put_in_collection", "things": ["Kettle", "Pan"], "collection": "Kitchen"},
)
topic.example("Attach the flag to the mast", {"do": "parent", "things": ["Flag"], "to": "Mast"})
topic.example("Bring the roof back", {"do": "unhide", "things": ["Roof"]})
topic.example("Take away the van and the bike", {"do": "delete", "things": ["Van", "Bike"]})
topic.example("Pick all the signs", {"do": "set_selection", "things": ["Sign.*"]})
