import math

import bpy
import pytest
from bpy_extras.object_utils import world_to_camera_view
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Vector

from support.furniture import add, block, chair, crate, extent, foot, ground, hills, table
from support.scenes import Tools, near, position, refused


def cup(name="Cup", at=(5, 5, 5)):
    return block(name, (0.1, 0.1, 0.1), at)


def place(tools, name, relation, reference, **fields):
    return tools.world("place", name, relation=relation, reference=reference, **fields)


def test_a_cup_goes_on_the_middle_of_a_tables_top(tools):
    table(at=(2, 1, 0))
    mug = cup()
    place(tools, "Cup", "on", "Table")
    assert position(mug) == near(2, 1, 0.8)


def test_a_cup_over_the_table_already_comes_straight_down(tools):
    table()
    mug = cup(at=(0.5, 0.2, 3))
    place(tools, "Cup", "on", "Table", gap=0.1)
    assert position(mug) == near(0.5, 0.2, 0.9)


@pytest.mark.parametrize("start", [(5, 5, 5), (0, 0.1, 2)])
def test_a_cup_goes_on_a_chairs_seat_and_not_its_back(tools, start):
    chair()
    mug = block("Cup", (0.2, 0.2, 0.1), start)
    place(tools, "Cup", "on", "Chair")
    assert foot(mug) == pytest.approx(0.45, abs=1e-4)
    assert extent(mug)[1][1] <= 0.1501


def test_a_box_rests_on_a_slope_by_its_uphill_edge(tools):
    ground("Slope", 10, lambda x, y: x / 2)
    box = block("Box", at=(2, 0, 9))
    place(tools, "Box", "on", "Slope")
    assert position(box) == near(2, 0, 1.75, within=1e-3)


def test_crossed_planks_meet_edge_to_edge(tools):
    block("Lower", (4, 0.2, 0.2), (0, 0, 1)).rotation_euler.z = 0.3
    upper = block("Upper", (0.2, 4, 0.2), (1, 0, 3))
    tools.world("drop", "Upper")
    assert foot(upper) == pytest.approx(1.1, abs=1e-4)


def test_a_second_cup_finds_a_free_spot(tools):
    table()
    first, second = cup(), cup("Mug")
    for name in ("Cup", "Mug"):
        place(tools, name, "on", "Table")
    assert foot(second) == pytest.approx(0.75, abs=1e-4)
    assert max(abs(a - b) for a, b in zip(position(first), position(second), strict=True)) >= 0.0999


def test_modifiers_and_collection_instances_count(tools):
    stack = block("Stack")
    stack.modifiers.new("Array", "ARRAY").relative_offset_displace = (0, 0, 1)
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(stack)
    instance = add("Instance", at=(10, 0, 1))
    instance.instance_type, instance.instance_collection = "COLLECTION", kit
    first, second = cup(), cup("Mug", (10, 0, 9))
    place(tools, "Cup", "on", "Stack")
    tools.world("drop", "Mug")
    assert (foot(first), foot(second)) == near(2, 3)


@pytest.mark.parametrize(
    ("relation", "wanted"),
    [
        ("left_of", (-1.5, 0, 0.5)),
        ("right_of", (1.5, 0, 0.5)),
        ("in_front_of", (0, -1.2, 0.5)),
        ("behind", (0, 1.2, 0.5)),
        ("beside", (0, 1.2, 0.5)),
        ("above", (0, 0, 1.45)),
    ],
)
def test_each_side_keeps_the_gap(tools, relation, wanted):
    ground()
    table()
    box = block("Box", at=(1, 7, 3))
    place(tools, "Box", relation, "Table", gap=0.2)
    assert position(box) == near(*wanted)


def test_beside_takes_a_free_side_and_follows_the_ground(tools):
    ground("Slope", 20, lambda x, y: y / 4)
    block("House", at=(0, 0, 0.5))
    block("Shed", (1, 6, 3), (1.1, 0, 1))
    box = block("Box", at=(9, 0, 9))
    place(tools, "Box", "beside", "House", gap=0)
    assert position(box) == near(0, -1, 0.375, within=1e-3)


def test_inside_rests_on_the_inner_floor_or_says_that_there_is_no_room(tools):
    crate(at=(3, 0, 1))
    mug = cup()
    place(tools, "Cup", "inside", "Crate")
    assert position(mug) == near(3, 0, 1.15)
    block("Trunk", (2, 2, 2), (9, 9, 9))
    refused("no room for", place, tools, "Trunk", "inside", "Crate")


def test_inside_passes_a_lid(tools):
    block("Lid", (1, 1, 0.05), (0, 0, 0.625), crate())
    mug = cup()
    place(tools, "Cup", "inside", "Crate")
    assert foot(mug) == pytest.approx(0.1, abs=1e-4)


def test_units_and_an_uneven_parent_make_no_difference(tools, scene):
    scene.unit_settings.scale_length = 0.01
    block("Base", (100, 100, 100), (0, 0, 50))
    parent = add("Parent", at=(300, 0, 0))
    parent.scale, parent.rotation_euler = (1, 2, 3), (0.3, 0.2, 1)
    box = block("Box", (10, 10, 10), (0, 0, 0), parent)
    place(tools, "Box", "above", "Base", gap=0.25)
    assert foot(box) == pytest.approx(125, abs=1e-2)


def test_a_reference_that_cannot_serve_is_refused(tools):
    table()
    add("Marker")
    refused("moves with", place, tools, "Table", "on", "Table top")
    refused("no surface", place, tools, "Table", "on", "Marker")
    refused("no reference", place, tools, "Table", "on", "Flor")


@settings(max_examples=15)
@given(st.tuples(*[st.floats(-3, 3)] * 3), st.floats(-0.4, 5))
def test_a_turned_box_drops_or_rises_until_its_lowest_corner_touches(rotation, height):
    bpy.ops.wm.read_homefile(use_empty=True)
    ground()
    box = block("Box", at=(1, 2, height))
    box.rotation_euler = rotation
    Tools().world("drop", "Box")
    assert foot(box) == pytest.approx(0, abs=1e-3)


def test_dropped_boxes_stack_and_pass_what_is_hidden_or_overhead(tools):
    ground()
    table(at=(5, 0, 0))
    block("Ghost", at=(0, 0, 1)).hide_set(True)
    boxes = [block("Box", at=(0, 0, height)) for height in (7, 3)]
    under = cup("Box under", (5, 0, 0.4))
    tools.world("drop", targetNames=["Box*"])
    assert [foot(obj) for obj in (*boxes, under)] == pytest.approx([1, 0, 0], abs=1e-4)


def test_a_ball_drops_onto_hills(tools):
    ground(height=hills, cuts=60)
    ball = tools.spawn("Ball", "sphere", x=3 * math.pi / 2, z=9)
    tools.world("drop", "Ball")
    assert foot(ball) == pytest.approx(2, abs=0.01)


def test_align_levels_edges_along_the_calls_axis(scene):
    small, large = block("Small", at=(0, 0, 3)), block("Large", (2, 2, 2), (4, 1, 0))
    Tools(axes="unity").world("align", targetNames=["Small", "Large"], axis="y", edge="max")
    assert (position(small), position(large)) == (near(0, 0, 3), near(4, 1, 2.5))


def test_move_by_moves_a_child_once(tools):
    table()
    tools.world("move_by", targetNames=["Table*"], x=2)
    assert position(bpy.data.objects["Table top"]) == near(2, 0, 0.725)


def test_a_light_aims_and_a_chair_turns_upright(tools):
    table()
    seat, lamp = chair(at=(3, 0, 0)), add("Lamp", bpy.data.lights.new("Lamp", "SPOT"), (0, 3, 3.375))
    for name in ("Chair", "Lamp"):
        tools.world("look_at", name, reference="Table")
    assert (seat.rotation_euler.to_matrix() @ Vector((0, -1, 0)))[:] == near(-1, 0, 0)
    assert (lamp.rotation_euler.to_matrix() @ Vector((0, 0, -(2**0.5))))[:] == near(0, -1, -1)
    refused("very spot", tools.world, "look_at", "Lamp", reference="Lamp")


@pytest.mark.parametrize("lens", [None, {"type": "ORTHO"}, {"lens": 200, "shift_x": 0.2, "clip_end": 5}])
def test_frame_fills_the_picture_with_all_but_the_ground(tools, scene, lens):
    ground(width=500)
    boxes = [block("Box", at=(x, 40, 0.5)) for x in (-3, 6)]
    if lens:
        camera = add("Mine", bpy.data.cameras.new("Mine"))
        camera.rotation_euler.x = 1.2
        for key, value in lens.items():
            setattr(camera.data, key, value)
    tools.world("frame")
    bpy.context.view_layer.update()
    points = [box.matrix_world @ vertex.co for box in boxes for vertex in box.data.vertices]
    x, y, depth = zip(*(world_to_camera_view(scene, scene.camera, point) for point in points), strict=True)
    assert (min(*x, *y), max(*x, *y)) == near(0.08, 0.92, within=1e-3)
    assert scene.camera.data.clip_start < min(depth) < max(depth) < scene.camera.data.clip_end
    assert scene.camera.name == ("Mine" if lens else "Camera")


def test_a_script_places_by_what_it_has_changed_meanwhile(tools):
    ground()
    tools.lua(
        """for i = 1, 4 do coreai_world_spawn{prefab = "cube", name = "B" .. i, z = 10 * i} end
        coreai_world_drop("B1")
        coreai_world_change("B1", {scaleZ = 3})
        coreai_world_drop("B2")
        coreai_world_drop("B3")
        coreai_world_destroy("B3")
        coreai_world_drop("B4")"""
    )
    assert [foot(bpy.data.objects[name]) for name in ("B2", "B4")] == pytest.approx([2, 3], abs=1e-4)


def test_a_spot_past_the_edge_of_the_table_is_told_of(tools):
    ground()
    table()
    block("Lamp", (0.2, 0.2, 0.4), (-0.4, 0, 0.95))
    cup()
    assert "Nothing holds" not in place(tools, "Cup", "left_of", "Lamp", gap=0.1)
    assert "Nothing holds" in place(tools, "Cup", "left_of", "Lamp", gap=0.6)


def test_with_no_gap_a_picture_is_hung_where_it_is(tools):
    ground()
    block("Wall", (5, 0.1, 2.6), (0, 2, 1.3))
    picture = block("Picture", (0.6, 0.04, 0.4), (1, 0, 1.6))
    assert "Note" not in place(tools, "Picture", "in_front_of", "Wall", gap=0)
    assert position(picture) == near(1, 1.93, 1.6)
    place(tools, "Picture", "in_front_of", "Wall", gap=0.5)
    assert position(picture) == near(0, 1.43, 0.2)
