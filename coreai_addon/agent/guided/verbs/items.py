"""Finished things: the kit's items, and the user's prefabs."""

from ..verb import NEW_NAME, NUMBER, TEXT, THING, Calls, Step, Topic, colors, one_of, world
from .building import new_thing
from .looks import FINISHES
from .placing import RELATIONS

topic = Topic()

_USUAL = "usual"
_WHAT = {"item": TEXT, "name": NEW_NAME, "color": colors(_USUAL, *FINISHES)}
_WHERE = {"where": one_of("ground", *RELATIONS), "of?": THING}
_NOTE = "item is a plain noun, or a prefab's name. One step for each."


@topic.verb(
    {**_WHAT, "width?": NUMBER, "depth?": NUMBER, "height?": NUMBER, **_WHERE},
    note=_NOTE,
    without_numbers="add_furniture",
)
def create_furniture(step: Step) -> Calls:
    """One desk, seat, bed, lamp, tree, house or prefab."""
    look = {"color": None}
    if step["color"] != _USUAL:
        look["material" if step["color"] in FINISHES else "color"] = step["color"]
    yield world("build", shape=step["item"], **new_thing(step) | look)


@topic.verb({**_WHAT, **_WHERE}, note=_NOTE, listed=False)
def add_furniture(step: Step) -> Calls:
    """One desk, seat, bed, lamp, tree, house or prefab."""
    return create_furniture(step)


def _item(
    verb: str, item: str, color: str = _USUAL, of: str = "", where: str = "ground", **size: float
) -> Step:
    name = item.removeprefix("SM_").capitalize()
    return {"do": verb, "item": item, "name": name, "color": color, **size, "where": where} | (
        {"of": of} if of else {}
    )


topic.example(
    "A wooden desk, 120 by 60 cm, 0.7 m tall",
    _item("create_furniture", "desk", "wood", width=1.2, depth=0.6, height=0.7),
)
topic.example(
    "Add 2 big ferns behind the piano",
    *[_item("create_furniture", "potted plant", where="behind", of="Piano")] * 2,
)
topic.example("A pink fridge that is 150 cm high", _item("create_furniture", "fridge", "pink", height=1.5))
topic.example("Plant a birch", _item("add_furniture", "birch tree"))
topic.example("Use the prefab SM_Well", _item("add_furniture", "SM_Well"))
topic.example("Put a nice old teapot on the stove", _item("add_furniture", "teapot", where="on", of="Stove"))
topic.example(
    "A green leather armchair with a footstool in front",
    _item("add_furniture", "armchair", "green"),
    _item("add_furniture", "footstool", where="in_front_of", of="Armchair"),
)
