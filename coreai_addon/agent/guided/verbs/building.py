"""Making new things out of plain shapes."""

from ...jsondata import Json
from ..verb import COLOR, COUNT, NEW_NAME, NUMBER, THING, Calls, Step, Topic, one_of, pick, world
from .looks import MATERIAL
from .placing import RELATIONS

topic = Topic()

_SHAPE = one_of("cube", "sphere", "cylinder", "cone", "plane", "capsule", "torus", "wedge")
_SIZE = {"width": NUMBER, "depth": NUMBER, "height": NUMBER}
_LOOK = {"color?": COLOR, "material?": MATERIAL}


def new_thing(step: Step) -> Step:
    """What every action that builds takes."""
    reference = None if step.get("where") == "ground" else step.get("of")
    relation = (step.get("where") or "on") if reference else None
    fields = {name: step.get(name) for name in ("width", "depth", "height", "color", "material")}
    return {"targetName": step["name"], **fields, "relation": relation, "reference": reference}


_UNIT = 1, 1, 1
_ONE = {"name": NEW_NAME, "shape": _SHAPE, "color": COLOR, **_SIZE, "material?": MATERIAL}


@topic.verb(
    {**_ONE, "where": one_of("ground", *RELATIONS), "of?": THING},
    note="One step for each part.",
    kin=("create_at",),
    shows_sizes=True,
)
def create_shape(step: Step) -> Calls:
    """A cube, ball, wall or other shape, or a figure."""
    yield world("build", shape=step["shape"], **new_thing(step))


@topic.verb({**_ONE, "x?": NUMBER, "y?": NUMBER, "z?": NUMBER}, without_numbers="create_shape")
def create_at(step: Step) -> Calls:
    """A shape at x, y, z coordinates."""
    yield world("build", shape=step["shape"], **new_thing(step), **pick(step, "x", "y", "z"))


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


topic.example("Put a cone named Tip at x 3, z 7", _piece("create_at", "Tip", "cone", _UNIT, "grey", x=3, z=7))
topic.example(
    "A pink torus called Hoop at (5, -1, 0)",
    _piece("create_at", "Hoop", "torus", _UNIT, "pink", x=5, y=-1, z=0),
)
topic.example(
    "Build a lighthouse",
    _piece("create_shape", "Base", "cylinder", (4, 4, 1), "grey", where="ground"),
    _piece("create_shape", "Shaft", "cylinder", (3, 3, 9), "white", where="on", of="Base"),
    _piece("create_shape", "Cap", "cone", (2, 2, 1.5), "red", where="on", of="Shaft"),
)
topic.example(
    "A 40 cm purple cube to the right of the oven",
    _piece("create_shape", "Cube", "cube", (0.4, 0.4, 0.4), "purple", where="right_of", of="Oven"),
)
topic.example(
    "Add a pink wedge, 5 m in size. Its name is Hill",
    _piece("create_shape", "Hill", "wedge", (5, 5, 5), "pink", where="ground"),
)
topic.example(
    "Make a green sphere called Pea", _piece("create_shape", "Pea", "sphere", _UNIT, "green", where="ground")
)


_PIECE = {"name": NEW_NAME, "shape": _SHAPE, **_SIZE}
_COLORS = {"colors?": {"type": "array", "items": COLOR, "minItems": 1, "maxItems": 6}}


def _many(step: Step, layout: str, **more: object) -> Calls:
    fields = pick(step, "shape", "colors") | new_thing(step) | more
    yield world("build_many", layout=layout, **fields)


@topic.verb(
    {**_PIECE, "count": COUNT, "spacing?": NUMBER, **_COLORS, "of?": THING},
    note="The size is that of one piece. spacing is from centre to centre.",
    kin=("create_grid", "copy_around"),
)
def create_row(step: Step) -> Calls:
    """Many pieces in one line."""
    return _many(step, "row", **pick(step, "count", "spacing"))


@topic.verb(
    {**_PIECE, "rows": COUNT, "columns": COUNT, "spacing?": NUMBER, **_COLORS, "of?": THING},
    note="colors alternate. of is what it lies on.",
    kin=("create_row", "create_scattered"),
)
def create_grid(step: Step) -> Calls:
    """Many pieces in rows and columns, or in layers."""
    count = int(step["rows"]) * int(step["columns"])
    return _many(step, "grid", count=count, **pick(step, "columns", "spacing"))


@topic.verb({**_PIECE, "count": COUNT, "radius?": NUMBER, **_COLORS}, kin=("copy_around",))
def create_ring(step: Step) -> Calls:
    """Many pieces in a circle."""
    return _many(step, "ring", **pick(step, "count", "radius"))


@topic.verb(
    {**_PIECE, "count": COUNT, "color?": COLOR, "of": THING},
    note="Only for what the scene does not have yet.",
    kin=("scatter",),
)
def create_scattered(step: Step) -> Calls:
    """Many pieces spread over an area."""
    yield world("build", shape=step["shape"], **new_thing(step))
    gap = min(float(step["width"]) / 4, 0.3)
    yield world("scatter", targetName=step["name"], reference=step["of"], count=step["count"], gap=gap)


topic.example(
    "Six flagpoles, 4 m high, one every 250 cm",
    _piece("create_row", "Flagpole", "cylinder", (0.1, 0.1, 4), count=6, spacing=2.5),
)
topic.example(
    "A patio of 36 pink and grey slabs, 40 cm each",
    _piece("create_grid", "Slab", "cube", (0.4, 0.4, 0.05), rows=6, columns=6, colors=["pink", "grey"]),
)
topic.example(
    "5 by 4 hay bales of 60 cm, with 4 by 3 more on top",
    _piece("create_grid", "Bale", "cube", (0.6, 0.6, 0.6), rows=5, columns=4),
    _piece("create_grid", "Upper bale", "cube", (0.6, 0.6, 0.6), rows=4, columns=3, of="Bale"),
)
topic.example(
    "Add 30 pumpkins all over the farm, not on the road",
    _piece("create_scattered", "Pumpkin", "sphere", (0.4, 0.4, 0.3), count=30, of="Farm"),
)


@topic.verb(
    {"name": NEW_NAME, **_SIZE, **_LOOK},
    note="Sizes are inside. One step makes all sides.",
    kin=("create_archway",),
)
def create_walls(step: Step) -> Calls:
    """Four bare walls."""
    yield world("blockout", form="walls", **new_thing(step))


@topic.verb({"name": NEW_NAME, "width": NUMBER, "height": NUMBER, **_LOOK}, note="Sizes of the opening.")
def create_archway(step: Step) -> Calls:
    """An arch, gate or doorway, of two uprights and a beam."""
    yield world("blockout", form="arch", **new_thing(step))


@topic.verb(
    {"name": NEW_NAME, "count": COUNT, "step_height": NUMBER, "step_depth": NUMBER, "width": NUMBER, **_LOOK}
)
def create_stairs(step: Step) -> Calls:
    """A flight of steps."""
    count = int(step["count"])
    size = {"height": round(count * step["step_height"], 6), "depth": round(count * step["step_depth"], 6)}
    yield world("blockout", form="stairs", steps=count, **new_thing(step) | size)


topic.example(
    "Wall in a yard of 9 x 7 m with brick, 180 cm tall",
    {"do": "create_walls", "name": "Yard", "width": 9, "depth": 7, "height": 1.8, "material": "brick"},
)
topic.example(
    "A red torii that a 4 m tall, 3.5 m wide truck fits through",
    {"do": "create_archway", "name": "Torii", "width": 3.5, "height": 4, "color": "red"},
)
topic.example(
    "Five porch steps, 2 m across, treads of 25 cm, risers of 15 cm",
    {
        "do": "create_stairs",
        "name": "Porch steps",
        "count": 5,
        "step_height": 0.15,
        "step_depth": 0.25,
        "width": 2,
    },
)
topic.example(
    "Eleven 2 m menhirs in a circle 12 m across",
    _piece("create_ring", "Menhir", "cube", (0.8, 0.4, 2), count=11, radius=6),
)
