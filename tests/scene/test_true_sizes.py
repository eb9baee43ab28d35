"""Making and changing things in metres, with the tools doing the arithmetic."""

import itertools
import math

import bpy
import numpy as np
import pytest

from support.scenes import Tools, near, refused


def box(name):
    """The low and the high corner of an object with its parts."""
    bpy.context.view_layer.update()
    root = bpy.data.objects[name]
    parts = [part for part in (root, *root.children_recursive) if part.type == "MESH"]
    points = np.array([part.matrix_world @ vertex.co for part in parts for vertex in part.data.vertices])
    return points.min(axis=0), points.max(axis=0)


def extent(name):
    low, high = box(name)
    return tuple(high - low)


def foot(name):
    low, high = box(name)
    return (*((low + high) / 2)[:2], low[2])


def build(tools, name, width, depth, height, shape="cube", **fields):
    return tools.world("build", name, shape=shape, width=width, depth=depth, height=height, **fields)


@pytest.fixture
def room(tools):
    """A floor whose top is at 1, a desk on it, and a mug on the desk."""
    build(tools, "Floor", 20, 20, 1)
    tools.world("blockout", "Desk", form="platform", width=2, depth=1, height=0.8)
    build(tools, "Mug", 0.1, 0.1, 0.1, "cylinder", reference="Desk")
    tools.world("move_by", "Mug", x=0.5)
    return tools


@pytest.mark.parametrize("axes", ["blender", "unity"])
@pytest.mark.parametrize("shape", ["cube", "cylinder", "capsule", "torus", "wedge"])
def test_a_thing_has_its_size_and_stands_on_the_ground(scene, axes, shape):
    scene.unit_settings.scale_length = 0.5
    build(Tools(axes=axes), "It", 1, 2, 3, shape)
    assert (extent("It"), foot("It")) == (near(2, 4, 6), near(0, 0, 0))


def test_sides_that_are_left_out_stay_in_proportion(tools):
    tools.world("build", "Pill", shape="capsule", height=1)
    assert extent("Pill") == near(0.5, 0.5, 1, within=0.01)


def test_new_things_keep_clear_of_each_other_on_the_floor(room):
    for name in "ABC":
        build(room, name, 1, 1, 1)
    assert [foot(name)[2] for name in ("Desk", *"ABC")] == near(1, 1, 1, 1)
    assert foot("Mug") == near(0.5, 0, 1.8)
    for one, other in itertools.combinations(map(box, ("Desk", *"ABC")), 2):
        assert np.maximum(one[0] - other[1], other[0] - one[1]).max() >= -1e-4


def test_a_position_without_a_height_is_on_the_floor(room):
    build(room, "Low", 1, 1, 1, x=5)
    build(room, "High", 1, 1, 1, x=5, z=4)
    assert (foot("Low"), foot("High")) == (near(5, 0, 1), near(5, 0, 3.5))
    refused("position or a reference", build, room, "Both", 1, 1, 1, x=1, reference="Desk")


def test_grids_make_centred_layers_in_alternating_colours(tools):
    piece = {"shape": "cube", "width": 0.5, "layout": "grid"}
    tools.world("build_many", "Base", count=12, columns=4, colors=["red", "blue"], **piece)
    tools.world("build_many", "Top", count=4, reference="Base", **piece)
    assert (extent("Base"), extent("Top"), foot("Top")) == (
        near(2, 1.5, 0.5),
        near(1, 1, 0.5),
        near(0, 0, 0.5),
    )
    for one, other in itertools.combinations(bpy.data.objects["Base"].children, 2):
        if (one.location - other.location).length < 0.6:
            assert one.active_material.diffuse_color[:] != other.active_material.diffuse_color[:]


def test_rows_and_rings_keep_their_spacing(tools):
    tools.world("build_many", "Row", shape="cone", width=0.2, layout="row", count=5, spacing=2)
    tools.world("build_many", "Ring", shape="cube", width=0.2, layout="ring", count=7, radius=3)
    assert extent("Row")[0] == pytest.approx(8.2, abs=1e-4)
    assert [piece.location.xy.length for piece in bpy.data.objects["Ring"].children] == near(*[3] * 7)


@pytest.mark.parametrize(
    ("fields", "outside", "parts"),
    [
        ({"form": "platform", "legs": 2, "backHeight": 0.5}, (3, 2, 1.5), 4),
        ({"form": "platform", "legs": 1}, (3, 2, 1), 3),
        ({"form": "walls", "thickness": 0.1}, (3.2, 2.2, 1), 4),
        ({"form": "arch", "thickness": 0.25}, (3.5, 2, 1.25), 3),
        ({"form": "stairs", "steps": 5}, (3, 2, 1), 5),
    ],
)
def test_a_blockout_is_one_sound_thing(tools, fields, outside, parts):
    tools.world("blockout", "It", width=3, depth=2, height=1, **fields)
    assert (extent("It"), foot("It")) == (near(*outside), near(0, 0, 0))
    assert len(bpy.data.objects["It"].children) == parts
    assert not tools.examine("check")["findings"]


def test_what_rests_on_a_thing_goes_along(room):
    room.world("slide", "Desk", direction="forward", distance=2)
    room.world("turn", "Desk", degrees=90)
    assert (foot("Desk"), extent("Desk"), foot("Mug")) == (
        near(0, -2, 1),
        near(1, 2, 0.8),
        near(0, -1.5, 1.8),
    )
    room.world("resize", "Desk", factor=1.5)
    assert (foot("Desk"), extent("Desk"), foot("Mug")[2:]) == (near(0, -2, 1), near(1.5, 3, 1.2), near(2.2))
    room.world("slide", "Desk", direction="left", distance=5, alone=True)
    assert (foot("Mug")[0], foot("Floor")) == (pytest.approx(0, abs=1e-4), near(0, 0, 0))


def test_a_size_in_metres_is_along_the_world_whatever_the_turn(room):
    room.world("turn", "Desk", degrees=90)
    room.world("resize", "Desk", width=2)
    assert extent("Desk") == near(2, 2, 0.8)
    room.world("resize", "Desk", height=0.4, proportional=True)
    assert extent("Desk") == near(1, 1, 0.4)
    refused("either a factor", room.world, "resize", "Desk")


def test_a_resize_says_when_it_takes_the_origin_far_away(tools):
    tools.spawn("Fox", "empty")
    tools.spawn("Body", y=20, scale=100, stringValue="Fox")
    assert "origin is now at [0, 19.8, -49.5]" in tools.world("resize", "Fox", factor=0.01)
    assert "Note" not in tools.world("resize", "Fox", factor=0.5)


def test_what_is_tipped_over_can_be_stood_up(room):
    build(room, "Flask", 0.1, 0.1, 0.4, "cylinder", reference="Desk")
    room.world("turn", "Flask", degrees=90, axis="x")
    assert (extent("Flask"), foot("Flask")) == (near(0.1, 0.4, 0.1), near(0, 0, 1.8))
    room.world("stand_up", "Flask")
    assert (extent("Flask"), foot("Flask")) == (near(0.1, 0.1, 0.4), near(0, 0, 1.8))


def test_swapped_things_stand_where_the_other_stood(room):
    build(room, "Urn", 0.5, 0.5, 2, x=4, y=3)
    room.world("swap", "Desk", reference="Urn")
    assert (foot("Desk"), foot("Urn"), foot("Mug")) == (near(4, 3, 1), near(0, 0, 1), near(4.5, 3, 1.8))


def test_a_pile_can_be_built_turned_over_and_swapped(tools):
    for name, side in {"Mid": 2, "Small": 1, "Big": 2.5}.items():
        build(tools, name, side, side, side)
    order = ["Big", "Mid", "Small"]
    tools.world("stack", targetNames=sorted(order, reverse=True), order="largest_first")
    assert [foot(name)[2] for name in order] == near(0, 2.5, 4.5)
    tools.world("stack", targetNames=order, order="smallest_first")
    assert [foot(name)[2] for name in order] == near(3, 1, 0)
    tools.world("swap", "Big", reference="Mid")
    assert [foot(name)[2] for name in order] == near(1, 3.5, 0)
    assert foot("Big")[:2] == near(*foot("Small")[:2])


@pytest.mark.parametrize("relation", ["under", "inside", "on"])
def test_a_thing_is_shrunk_only_as_far_as_it_must(room, relation):
    room.world("blockout", "Pen", form="walls", width=1, height=1)
    build(room, "Base", 1, 1, 0.05, x=foot("Pen")[0], y=foot("Pen")[1])
    room.world("change", "Base", parent="Pen")
    build(room, "Load", 2, 2, 2.5)
    reference = "Pen" if relation == "inside" else "Desk"
    refused("no room", room.world, "fit", "Load", relation=relation, reference=reference, shrink=False)
    room.world("fit", "Load", relation=relation, reference=reference)
    width, depth, height = extent("Load")
    assert (depth, height) == near(width, 1.25 * width)
    assert width > {"under": 0.58, "inside": 0.7, "on": 0.98}[relation]
    assert foot("Load")[2] == pytest.approx({"under": 1, "inside": 1.05, "on": 1.8}[relation], abs=0.002)
    assert box("Load")[1][2] < {"under": 1.75, "inside": 2.05, "on": 3.1}[relation]


@pytest.mark.parametrize("degrees", [0, 90, 200])
@pytest.mark.parametrize("lying", [False, True])
def test_a_picture_hangs_flat_on_a_wall_at_any_angle(tools, degrees, lying):
    build(tools, "Wall", 6, 0.2, 3)
    tools.world("change", "Wall", fz=degrees)
    out = np.array((math.sin(math.radians(degrees)), -math.cos(math.radians(degrees))))
    along = np.array((-out[1], out[0]))
    build(tools, "Chest", 0.5, 0.5, 0.5, **dict(zip("xy", (out + along).tolist(), strict=True)))
    build(tools, "Map", 1, *((0.6, 0.02) if lying else (0.02, 0.6)), x=9)
    tools.world("hang", "Map", reference="Wall", over="Chest", height=2)
    assert foot("Map") == near(*(out * 0.11 + along), 1.7)
    assert extent("Map")[2] == pytest.approx(0.6, abs=1e-4)


@pytest.mark.parametrize(
    ("phrase", "key", "style"),
    [
        ("old Birch trees", "tree", "birch"),
        ("red coffee table", "coffee_table", None),
        ("benches", "bench", None),
    ],
)
def test_build_takes_a_phrase_that_ends_in_a_kit_item_and_says_so(tools, phrase, key, style):
    said = tools.world("build", "Asked", shape=phrase)
    plain = tools.spawn("Plain", key, **({"style": style} if style else {}))
    assert bpy.data.objects["Asked"].data == plain.data
    assert f'the kit\'s "{key}"' in str(said)
