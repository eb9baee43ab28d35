"""Files that come in and go out. The handlers keep to the folders that the user allowed."""

from ..verb import TEXT, THINGS, Calls, Step, Topic, world

topic = Topic()


@topic.verb({"file": TEXT})
def import_file(step: Step) -> Calls:
    """Import a model file."""
    yield world("import", file=step["file"])


@topic.verb({"things": THINGS, "file": TEXT}, everything="objects")
def export_file(step: Step) -> Calls:
    """Export things to a file."""
    yield world("export", targetNames=step["things"], file=step["file"])


@topic.verb({"file": TEXT})
def render(step: Step) -> Calls:
    """Render a picture to a file."""
    yield world("render", file=step["file"])


topic.example("Bring in models/van.fbx", {"do": "import_file", "file": "models/van.fbx"})
topic.example("Save the ship as glTF", {"do": "export_file", "things": ["Ship"], "file": "ship.glb"})
topic.example("Render it", {"do": "render", "file": "render.png"})
