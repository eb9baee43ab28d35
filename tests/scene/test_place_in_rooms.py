"""The relations of `place` and `build` that also turn a thing."""

import pytest

from support.rooms import at, faces, front, measured, model_room
from support.scenes import near, refused


def item(tools, name, key, **fields):
    tools.spawn(name, key, detail="low", **fields)


def place(tools, name, relation, reference=None, **fields):
    return tools.world("place", name, relation=relation, reference=reference, **fields)


@pytest.fixture
def room(tools):
    tools.world("room", "Room", width=5, depth=4, windows=0)


def test_a_desk_goes_to_the_nearest_wall_with_what_is_on_it(tools, room):
    item(tools, "Desk", "desk", x=1.5, y=0.5)
    item(tools, "Mug", "mug", x=1.8, y=0.5, z=0.75)
    place(tools, "Desk", "against_wall")
    assert (at("Desk").x, front("Desk").x) == near(2.125, -1)
    assert (at("Mug") - at("Desk"))[:] == near(0, -0.3, 0.75)
    place(tools, "Desk", "against_wall", "Room Wall Left")
    assert (at("Desk").x, front("Desk").x) == near(-2.125, 1)
    assert measured().is_sound


def test_build_takes_the_relations(tools, room):
    tools.world("build", "Sofa", shape="sofa", relation="against_wall", reference="Room Wall Back")
    tools.world("build", "Art", shape="picture", relation="hung_above", reference="Sofa")
    tools.world("build", "Plant", shape="cube", width=0.5, relation="in_corner")
    tools.world("build", "Stand", shape="tv_stand", relation="facing", reference="Sofa")
    tools.world("build", "Lamp", shape="pendant_lamp", relation="hung_above", reference="Sofa")
    tools.world("build", "Box", shape="cube", width=0.5, relation="inside", reference="Room")
    assert (at("Art").x, at("Art").y, at("Lamp").z, at("Box").z) == near(
        at("Sofa").x, 1.98, 1.8, 0.25, within=0.01
    )
    assert (abs(at("Plant").x), abs(at("Plant").y)) == near(2.225, 1.725)
    assert faces("Stand", "Sofa")
    assert measured().is_sound


@pytest.mark.parametrize("at_once", [True, False])
def test_chairs_go_around_a_table_in_the_open(tools, at_once):
    item(tools, "Table", "dining_table", style="round", x=4, fz=30)
    names = [f"Chair {number}" for number in range(4)]
    for number, name in enumerate(names):
        item(tools, name, "chair", x=-9, y=number)
    for name in ["Chair*"] if at_once else names:
        place(tools, name, "around", "Table")
    assert all(faces(name, "Table") for name in names)
    assert [(at(name) - at("Table")).length for name in names] == near(*[0.88] * 4)
    assert sum((at(name) for name in names[1:]), at(names[0]))[:] == near(16, 0, 0)


def test_the_walls_of_the_users_own_room_are_found(tools):
    model_room(tools)
    item(tools, "Sofa", "sofa", y=1)
    item(tools, "Art", "picture")
    item(tools, "Bin", "waste_bin", x=-2, y=-1)
    place(tools, "Sofa", "against_wall")
    place(tools, "Art", "hung_above", "Sofa")
    place(tools, "Bin", "in_corner")
    assert (at("Sofa").y, at("Art").y, *at("Bin").xy) == near(1.515, 1.98, -2.335, -1.835, within=0.01)


def test_one_wall_will_do(tools):
    tools.spawn("Ground", "plane", scale=30)
    tools.spawn("Wall", x=3, z=1.5, scaleX=0.2, scaleY=4, scaleZ=3)
    item(tools, "Bench", "bench", x=6)
    item(tools, "Clock", "wall_clock")
    place(tools, "Bench", "against_wall", "Wall")
    place(tools, "Clock", "hung_above", "Bench")
    assert (at("Bench").x, front("Bench").x, at("Clock").x) == near(3.315, 1, 3.123, within=0.005)


def test_what_cannot_be_done_is_refused(tools):
    item(tools, "Sofa", "sofa", x=9)
    refused("needs a wall", place, tools, "Sofa", "against_wall")
    refused("needs a reference", place, tools, "Sofa", "facing")
    refused("Choose another", place, tools, "Sofa", "facing", "Sofa")
    tools.world("room", "Closet", width=1.5, depth=1.5, windows=0)
    refused("no free place", place, tools, "Sofa", "against_wall", "Closet")
