import math

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix, Quaternion, Vector

from coreai_addon.scene.core.space import Space
from support.scenes import Tools, near, position, refused

angles = st.tuples(*[st.floats(-360, 360)] * 3)


def world(obj):
    bpy.context.view_layer.update()
    return tuple(number for row in obj.matrix_world for number in row)


def test_change_alters_only_the_given_fields(tools):
    obj = tools.spawn("Box", x=1, y=2, z=3, fx=720, scale=2)
    tools.world("change", "Box", y=5, fz=90, scaleY=3)
    assert (*obj.location, *obj.rotation_euler, *obj.scale) == near(
        1, 5, 3, 4 * math.pi, 0, math.pi / 2, 2, 3, 2
    )


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "ZXY"])
def test_every_rotation_mode_turns_alike(tools, mode):
    plain, other = tools.spawn("Plain", fx=20, fy=30), tools.spawn("Other", fx=20, fy=30)
    other.rotation_mode = mode
    for name in ("Plain", "Other"):
        tools.world("change", name, fz=140)
    assert other.rotation_mode == mode
    assert world(other) == near(*world(plain))


def test_a_new_parent_leaves_the_object_where_it_is(tools):
    tools.spawn("Even", x=5, fz=30, scale=2)
    tools.spawn("Uneven", y=3, fx=40, scaleX=3, scaleZ=0.2)
    obj = tools.spawn("Box", x=1, z=2, fy=25)
    before = world(obj)
    for parent in ("Even", "Uneven", "Even", "none"):
        tools.world("change", "Box", stringValue=parent)
        assert world(obj) == near(*before)
    assert obj.parent is None


def test_positions_count_from_the_parent_despite_a_parent_inverse(tools):
    table, cup = tools.spawn("Table", x=5), tools.spawn("Cup", x=5, y=1, z=1)
    cup.parent, cup.matrix_parent_inverse = table, Matrix.Translation((-5, 0, 0))
    assert tools.examine("get_transform", "Cup")["localPosition"] == {"x": 0, "y": 1, "z": 1}
    tools.world("change", "Cup", x=0.5)
    assert position(cup) == near(5.5, 1, 1)
    tools.world("change", "Cup", x=0.5, worldPositionStays=True)
    assert position(cup) == near(0.5, 1, 1)


def test_set_transform_works_in_world_space(tools):
    tools.spawn("Root", x=5, fz=90, scale=2)
    obj = tools.spawn("Box", x=1, stringValue="Root")
    tools.examine("set_transform", "Box", position={"x": 1, "z": 3}, rotation=[0, 0, 10])
    assert position(obj) == near(1, 2, 3)
    assert math.degrees(obj.matrix_world.to_euler().z) == pytest.approx(10, abs=1e-3)


def test_a_cycle_is_refused_whole(tools):
    tools.spawn("A")
    tools.spawn("B", stringValue="A")
    refused("under itself", tools.world, "change", "A", x=3, stringValue="B")


def test_unity_reparenting_keeps_the_local_numbers(scene):
    unity = Tools(axes="unity")
    unity.spawn("Root", y=10)
    obj = unity.spawn("Box", x=1)
    unity.world("change", "Box", stringValue="Root")
    assert position(obj) == near(1, 0, 10)
    unity.world("change", "Box", stringValue="none", worldPositionStays=True)
    assert position(obj) == near(1, 0, 10)


def test_unity_turns_left_handed(scene):
    unity = Tools(axes="unity")
    unity.spawn("Ship", "empty", fy=90)
    nose = unity.spawn("Nose", z=1, stringValue="Ship")
    assert position(nose) == near(1, 0, 0)
    unity.world("change", "Ship", fx=90)
    assert position(nose) == near(0, 0, -1)


@given(angles)
def test_unity_rotations_are_applied_z_x_y(degrees):
    x, y, z = (
        Quaternion(axis, math.radians(angle)) for axis, angle in zip(Matrix.Identity(3), degrees, strict=True)
    )
    space, point = Space(unity=True, metre=1), Vector((1, 2, 3))
    turned = space.rotation_in(degrees).to_matrix() @ space.point_in(point)
    assert tuple(space.point_out(turned)) == near(*(y @ x @ z @ point), within=2e-3)


@given(angles, st.booleans())
def test_a_rotation_that_is_read_can_be_written_back(degrees, unity):
    space = Space(unity, metre=1)
    rotation = space.rotation_in(degrees).to_quaternion()
    again = space.rotation_in(space.rotation_out(rotation)).to_quaternion()
    assert abs(again.dot(rotation)) == pytest.approx(1, abs=1e-4)


def test_the_model_is_told_what_overrides_its_edit(tools):
    obj = tools.spawn("Box")
    obj.keyframe_insert("location", frame=1)
    assert "keyframes on location" in tools.world("change", "Box", x=1)
    assert "Note" not in tools.world("change", "Box", fz=1)
    obj.constraints.new("LIMIT_ROTATION")
    assert "constraints" in tools.world("change", "Box", fz=2)


def test_names_follow_the_users_renames_deletions_and_undo(tools):
    tools.spawn("A"), tools.spawn("B")
    bpy.ops.ed.undo_push(message="Before")
    bpy.data.objects["A"].name = "Стол"
    bpy.data.objects["B"].name = "A"
    tools.world("change", "A", x=1)
    tools.world("change", "Стол", x=2)
    assert {obj.name: obj.location.x for obj in bpy.data.objects} == {"A": 1, "Стол": 2}
    bpy.data.objects.remove(bpy.data.objects["A"])
    refused("no object", tools.world, "change", "A", x=1)
    bpy.ops.ed.undo_push(message="After")
    bpy.ops.ed.undo()
    tools.world("change", "A", x=3)
    assert {obj.name: obj.location.x for obj in bpy.data.objects} == {"A": 3, "B": 0}
