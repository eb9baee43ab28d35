"""Lights and the sky."""

from ..verb import COLOR, NUMBER, THING, THINGS, Calls, Step, Topic, colors, one_of, world

topic = Topic()
_WHITES = {"warm": "#ffc58f", "cool": "#cfe0ff"}
_SIDE = one_of("above", "above_left", "above_right", "front", "left", "right", "behind")


@topic.verb(
    {"kind": one_of("point", "spot", "area", "sun"), "color": colors(*_WHITES)}
    | {"at?": THING, "from?": _SIDE, "distance?": NUMBER},
    kin=("lighting",),
)
def create_light(step: Step) -> Calls:
    """One light, bulb or spotlight."""
    color = _WHITES.get(step["color"], step["color"])
    aim = {"reference": step["at"], "side": step["from"], "distance": step["distance"]}
    yield world("add_light", type=step["kind"], color=color, **aim)


@topic.verb(
    {"setup": one_of("studio", "daylight", "sunset", "night"), "subject?": THING},
    note="studio makes key, fill and rim lights. The others make a sun and a sky.",
    kin=("create_light",),
)
def lighting(step: Step) -> Calls:
    """Light the scene: studio (three lights), daylight, sunset or night."""
    yield world("set_lighting", rig=step["setup"], targetName=step["subject"])


@topic.verb({"things": THINGS, "factor": NUMBER})
def brightness(step: Step) -> Calls:
    """Make lights brighter or dimmer."""
    yield world("scale_light", targetNames=step["things"], factor=step["factor"])


@topic.verb({"color": COLOR})
def background(step: Step) -> Calls:
    """Colour the background."""
    yield world("set_sky", color=step["color"])


topic.example(
    "A cool little light 40 cm over the sink",
    {"do": "create_light", "kind": "point", "color": "cool", "at": "Sink", "from": "above", "distance": 0.4},
)
topic.example(
    "Aim a green stage beam down at the piano, at an angle",
    {"do": "create_light", "kind": "spot", "color": "green", "at": "Piano", "from": "above_left"},
)
topic.example("Light the van for a product photo", {"do": "lighting", "setup": "studio", "subject": "Van"})
topic.example("It should be noon, with a bright sun", {"do": "lighting", "setup": "daylight"})
topic.example("Dim the lantern by half", {"do": "brightness", "things": ["Lantern"], "factor": 0.5})
topic.example("A pitch-black sky", {"do": "background", "color": "black"})
