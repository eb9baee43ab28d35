"""Making new things."""

from ...jsondata import Json
from ..verb import COLOR, NEW_NAME, NUMBER, THING, WHOLE, Calls, Step, Topic, one_of, pick, world
from .looks import MATERIAL
from .placing import RELATIONS

shapes, multiples, structures = TOPICS = Topic(shows_sizes=True), Topic(), Topic()

_SHAPE = one_of("cube", "sphere", "cylinder", "cone", "plane", "capsule", "torus", "wedge")
_SIZE = {"width": NUMBER, "depth": NUMBER, "height": NUMBER}
_LOOK = {"color?": COLOR, "material?": MATERIAL}
_WHERE = {"where?": one_of(*RELATIONS), "of?": THING}


def _common(step: Step) -> Step:
    """What every action that builds takes."""
    reference = None if step.get("where") == "ground" else step.get("of")
    relation = (step.get("where") or "on") if reference else None
    fields = {name: step.get(name) for name in ("width", "depth", "height", "color", "material")}
    return {"targetName": step["name"], **fields, "relation": relation, "reference": reference}


_ONE = {"name": NEW_NAME, "shape": _SHAPE, "color?": COLOR, **_SIZE, "material?": MATERIAL}


@shapes.verb({**_ONE, "where": one_of("ground", *RELATIONS), "of?": THING}, note="One step for each part.")
def add(step: Step) -> Calls:
    """Create a shape, or build a new object or figure from a few shapes."""
    yield world("build", shape=step["shape"], **_common(step))


@shapes.verb({**_ONE, "x?": NUMBER, "y?": NUMBER, "z?": NUMBER})
def add_at(step: Step) -> Calls:
    """Create a shape at given x, y, z coordinates."""
    yield world("build", shape=step["shape"], **_common(step), **pick(step, "x", "y", "z"))


def _piece(verb: str, name: str, shape: str, size: tuple[float, ...], color: str = "", **more: Json) -> Step:
    colored = {"color": color} if color else {}
    return {
        "do": verb,
        "name": name,
        "shape": shape,
        **colored,
        **dict(zip(_SIZE, size, strict=True)),
        **more,
    }


shapes.example(
    "Make a green sphere called Pea", _piece("add", "Pea", "sphere", (1, 1, 1), "green", where="ground")
)
shapes.example("Put a cone named Tip at x 3, z 7", _piece("add_at", "Tip", "cone", (1, 1, 1), x=3, z=7))
shapes.example(
    "A 40 cm purple cube to the right of the oven",
    _piece("add", "Cube", "cube", (0.4, 0.4, 0.4), "purple", where="right_of", of="Oven"),
)
shapes.example(
    "Build a lighthouse",
    _piece("add", "Base", "cylinder", (4, 4, 1), "grey", where="ground"),
    _piece("add", "Shaft", "cylinder", (3, 3, 9), "white", where="on", of="Base"),
    _piece("add", "Cap", "cone", (2, 2, 1.5), "red", where="on", of="Shaft"),
)

_PIECE = {"name": NEW_NAME, "shape": _SHAPE, **_SIZE}
_COLORS = {"colors?": {"type": "array", "items": COLOR, "minItems": 1, "maxItems": 6}}


def _many(step: Step, layout: str, **more: object) -> Calls:
    fields = pick(step, "shape", "colors") | _common(step) | more
    yield world("build_many", layout=layout, **fields)


@multiples.verb(
    {**_PIECE, "count": WHOLE, "spacing?": NUMBER, **_COLORS, "of?": THING},
    note="The size is that of one piece. spacing is from centre to centre.",
)
def add_row(step: Step) -> Calls:
    """Create a number of new pieces in one straight line."""
    return _many(step, "row", **pick(step, "count", "spacing"))


@multiples.verb(
    {**_PIECE, "rows": WHOLE, "columns": WHOLE, "spacing?": NUMBER, **_COLORS, "of?": THING},
    note="colors alternate. of is what it lies on.",
)
def add_grid(step: Step) -> Calls:
    """Create many new pieces in rows and columns, or in layers of those."""
    count = int(step["rows"]) * int(step["columns"])
    return _many(step, "grid", count=count, **pick(step, "columns", "spacing"))


@multiples.verb({**_PIECE, "count": WHOLE, "radius?": NUMBER, **_COLORS})
def add_ring(step: Step) -> Calls:
    """Create many new pieces in a circle."""
    return _many(step, "ring", **pick(step, "count", "radius"))


@multiples.verb({**_PIECE, "count": WHOLE, "color?": COLOR, "of": THING})
def add_scattered(step: Step) -> Calls:
    """Create many new pieces spread about an area, clear of what is there."""
    yield world("build", shape=step["shape"], **_common(step))
    gap = min(float(step["width"]) / 4, 0.3)
    yield world("scatter", targetName=step["name"], reference=step["of"], count=step["count"], gap=gap)


multiples.example(
    "Six flagpoles, 4 m high, one every 250 cm",
    _piece("add_row", "Flagpole", "cylinder", (0.1, 0.1, 4), count=6, spacing=2.5),
)
multiples.example(
    "A patio of 36 pink and grey slabs, 40 cm each",
    _piece("add_grid", "Slab", "cube", (0.4, 0.4, 0.05), rows=6, columns=6, colors=["pink", "grey"]),
)
multiples.example(
    "5 by 4 hay bales of 60 cm, with 4 by 3 more on top",
    _piece("add_grid", "Bale", "cube", (0.6, 0.6, 0.6), rows=5, columns=4),
    _piece("add_grid", "Upper bale", "cube", (0.6, 0.6, 0.6), rows=4, columns=3, of="Bale"),
)
multiples.example(
    "Strew 30 pumpkins over the field, not on the road",
    _piece("add_scattered", "Pumpkin", "sphere", (0.4, 0.4, 0.3), count=30, of="Field"),
)


@structures.verb(
    {"name": NEW_NAME, **_SIZE, "legs": WHOLE, "back_height?": NUMBER, **_LOOK, **_WHERE},
    note="height is that of the top or seat. legs is 1, 2 or 4.",
)
def add_furniture(step: Step) -> Calls:
    """Create furniture: a flat top or seat on legs."""
    yield world(
        "blockout", form="platform", legs=step["legs"], backHeight=step["back_height"], **_common(step)
    )


@structures.verb({"name": NEW_NAME, **_SIZE, **_LOOK}, note="Sizes are inside. One step makes all sides.")
def add_walls(step: Step) -> Calls:
    """Create walls that enclose a space."""
    yield world("blockout", form="walls", **_common(step))


@structures.verb({"name": NEW_NAME, "width": NUMBER, "height": NUMBER, **_LOOK}, note="Sizes of the opening.")
def add_arch(step: Step) -> Calls:
    """Create an arch, gate or doorway: two uprights with a beam on top."""
    yield world("blockout", form="arch", **_common(step))


@structures.verb(
    {"name": NEW_NAME, "count": WHOLE, "step_height": NUMBER, "step_depth": NUMBER, "width": NUMBER, **_LOOK}
)
def add_stairs(step: Step) -> Calls:
    """Create stairs."""
    count = int(step["count"])
    size = {"height": round(count * step["step_height"], 6), "depth": round(count * step["step_depth"], 6)}
    yield world("blockout", form="stairs", steps=count, **_common(step) | size)


structures.example(
    "A wooden desk, 120 by 60 cm, 0.7 m tall",
    {"do": "add_furniture", "name": "Desk", "width": 1.2, "depth": 0.6, "height": 0.7, "legs": 4}
    | {"material": "wood"},
)
structures.example(
    "Make a church pew",
    {"do": "add_furniture", "name": "Pew", "width": 2.4, "depth": 0.5, "height": 0.5, "legs": 2}
    | {"back_height": 0.5},
)
structures.example(
    "Wall in a yard of 9 x 7 m with brick, 180 cm tall",
    {"do": "add_walls", "name": "Yard", "width": 9, "depth": 7, "height": 1.8, "material": "brick"},
)
structures.example(
    "A red torii that a 4 m tall, 3.5 m wide truck fits through",
    {"do": "add_arch", "name": "Torii", "width": 3.5, "height": 4, "color": "red"},
)
structures.example(
    "Five porch steps, 2 m across, treads of 25 cm, risers of 15 cm",
    {
        "do": "add_stairs",
        "name": "Porch steps",
        "count": 5,
        "step_height": 0.15,
        "step_depth": 0.25,
        "width": 2,
    },
)
