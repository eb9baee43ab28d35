"""Colours, materials and surfaces."""

from ..verb import COLOR, NUMBER, THINGS, Calls, Step, Topic, colors, one_of, pick, world

topic = Topic()
MATERIAL = one_of(
    *("wood", "planks", "metal", "chrome", "gold", "copper", "glass", "water", "stone", "masonry", "brick"),
    *("marble", "concrete", "plaster", "tiles", "shingles", "fabric", "leather", "plastic", "ceramic"),
    *("rubber", "grass", "foliage", "sand", "glow"),
)
# Materials that people ask for as they do for a colour.
FINISHES = ("chrome", "copper", "metal", "glass", "wood", "marble")


@topic.verb({"things": THINGS, "color": colors(*FINISHES)}, kin=("material",))
def paint(step: Step) -> Calls:
    """Colour things."""
    for name in step["things"]:
        if step["color"] in FINISHES:
            yield world("set_material", targetName=name, material=step["color"])
        else:
            yield world("set_color", targetName=name, stringValue=step["color"])


@topic.verb({"things": THINGS, "material": MATERIAL, "color?": COLOR}, kin=("paint", "polish"))
def material(step: Step) -> Calls:
    """Give things a material: wood, metal, glow, shiny, matte."""
    for name in step["things"]:
        yield world("set_material", targetName=name, **pick(step, "material", "color"))


@topic.verb({"things": THINGS, "roughness": NUMBER}, note="0 is a mirror, 1 is matte.", listed=False)
def polish(step: Step) -> Calls:
    """Make things shiny or matte."""
    for name in step["things"]:
        yield world("set_material", targetName=name, roughness=step["roughness"])


@topic.verb({"things": THINGS}, kin=("bevel",))
def smooth(step: Step) -> Calls:
    """Shade things smoothly, or round their edges."""
    for name in step["things"]:
        yield world("smooth", targetName=name)


@topic.verb({"things": THINGS, "metres": NUMBER}, listed=False)
def bevel(step: Step) -> Calls:
    """Round the edges of things."""
    for name in step["things"]:
        yield world("modifier", targetName=name, kind="bevel", amount=step["metres"])


topic.example("The facets of the kettle should not show", {"do": "smooth", "things": ["Kettle"]})
topic.example("Soften the corners of the fridge", {"do": "bevel", "things": ["Fridge"], "metres": 0.02})
topic.example(
    "The van and the bike should be green", {"do": "paint", "things": ["Van", "Bike"], "color": "green"}
)
topic.example(
    "A copper kettle and a marble sink, please",
    {"do": "material", "things": ["Kettle"], "material": "copper"},
    {"do": "material", "things": ["Sink"], "material": "marble"},
)
topic.example(
    "Let the signs shine pink", {"do": "material", "things": ["Sign.*"], "material": "glow", "color": "pink"}
)
topic.example("Make the piano glossy", {"do": "polish", "things": ["Piano"], "roughness": 0.1})
