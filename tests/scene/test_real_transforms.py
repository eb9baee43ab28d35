"""Transforms of objects as artists leave them: with deltas, mirrored, on bones, vertices and constraints."""

import math

import bpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Euler, Matrix

from support.scenes import Tools, near, position, refused

MODES = ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"]


def add(name, data=None, at=(0, 0, 0), turn=(0, 0, 0), scale=(1, 1, 1)):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.location, obj.rotation_euler, obj.scale = at, turn, scale
    return obj


def world(obj):
    bpy.context.view_layer.update()
    return tuple(number for row in obj.matrix_world for number in row)


def on_bone(obj, relative=False):
    rig = add("Rig", bpy.data.armatures.new("Rig"), (1, 2, 0), (0, 0, 0.4), (2, 2, 2))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bone = rig.data.edit_bones.new("Hand")
    bone.head, bone.tail, bone.use_relative_parent = (0, 0, 1), (1, 0, 1.5), relative
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["Hand"].rotation_quaternion = Euler((0.3, 0.5, 0)).to_quaternion()
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", "Hand"


def on_vertices(obj, kind):
    mesh = bpy.data.meshes.new("Sail")
    mesh.from_pydata([(1, 0, 0), (0, 2, 0), (0, 0, 3)], [], [(0, 1, 2)])
    obj.parent, obj.parent_type = add("Sail", mesh, (0, 1, 1), (0.2, 0, 0)), kind
    obj.parent_vertices = (0, 1, 2)


def on_path(obj):
    bpy.ops.curve.primitive_nurbs_path_add(location=(0, 3, 0))
    obj.parent = bpy.context.object


def under(obj, scale):
    obj.parent = add("Holder", None, (3, 0, 1), (0.1, 0.2, 2), scale)


def child_of(obj):
    constraint = obj.constraints.new("CHILD_OF")
    constraint.target = add("Carrier", None, (3, 0, 1), (0.1, 0.2, 2), (2, 2, 2))
    constraint.inverse_matrix, constraint.set_inverse_pending = Matrix.Identity(4), False


MOUNTS = {
    "free": lambda obj: None,
    "parent": lambda obj: under(obj, (2, 2, 2)),
    "mirrored parent": lambda obj: under(obj, (1, -1, 1)),
    "bone": on_bone,
    "relative bone": lambda obj: on_bone(obj, relative=True),
    "vertex": lambda obj: on_vertices(obj, "VERTEX"),
    "three vertices": lambda obj: on_vertices(obj, "VERTEX_3"),
    "path": on_path,
    "child of": child_of,
}


def prop(mount, mode="XYZ", mirror=1):
    obj = add("Prop", None, (0.5, 0, 1), (0.3, 0.1, 0.7), (mirror, 1, 1))
    obj.rotation_mode = mode
    obj.delta_location, obj.delta_scale = (4, 0, 1), (2, 2, 2)
    obj.delta_rotation_euler = (0.2, 0, 0.7)
    obj.delta_rotation_quaternion = Euler((0, 0.5, 0.1)).to_quaternion()
    MOUNTS[mount](obj)
    return obj


@pytest.mark.parametrize("mount", MOUNTS)
@settings(max_examples=6)
@given(st.sampled_from(MODES), st.sampled_from([1, -1]), st.tuples(*[st.integers(-80, 80)] * 3))
def test_a_world_pose_is_set_read_back_and_kept_under_a_new_parent(mount, mode, mirror, degrees):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    obj, tools = prop(mount, mode, mirror), Tools()
    read = tools.examine("set_transform", "Prop", position=[1, 2, 3], rotation=list(degrees))
    assert position(obj) == near(1, 2, 3)
    flips = Matrix.Diagonal((mirror, -1 if mount == "mirrored parent" else 1, 1))
    wanted = Euler([math.radians(angle) for angle in degrees]).to_matrix() @ flips
    assert sum(map(tuple, obj.matrix_world.to_3x3().normalized()), ()) == near(*sum(map(tuple, wanted), ()))
    assert (*read["position"].values(), *read["rotation"].values()) == near(1, 2, 3, *degrees, within=0.01)
    assert obj.delta_location[:] == (4, 0, 1)

    before = world(obj)
    add("Shelf", None, (0, 5, 0), (0, 0, 1), (3, 3, 3))
    add("Mirror", None, (1, 0, 0), (0, 1, 0), (-1, 1, 1))
    for parent in ("Shelf", "Mirror", "none"):
        tools.world("change", "Prop", stringValue=parent)
        assert world(obj) == near(*before, within=1e-3)


def test_local_numbers_include_the_deltas(tools):
    obj = add("Prop")
    obj.delta_location, obj.delta_rotation_euler.z, obj.delta_scale = (4, 0, 1), math.radians(40), (2, 2, 2)
    tools.world("change", "Prop", x=1, fz=760, scaleY=3)
    assert position(obj) == near(1, 0, 1)
    assert (obj.rotation_euler.z, *obj.matrix_world.to_scale()) == near(4 * math.pi, 2, 3, 2)
    assert tools.examine("get_transform", "Prop")["scale"] == {"x": 2, "y": 3, "z": 2}


@pytest.mark.parametrize("mount", ["bone", "three vertices", "child of"])
def test_a_constraint_that_aims_does_not_upset_a_world_position(tools, mount):
    obj = prop(mount)
    aim = obj.constraints.new("TRACK_TO")
    aim.target = add("Mark", None, (9, 9, 9))
    tools.examine("set_transform", "Prop", position=[1, 2, 3])
    assert position(obj) == near(1, 2, 3)
    assert aim.enabled


@pytest.mark.parametrize("mount", ["bone", "vertex"])
def test_an_object_scaled_to_nothing_can_be_moved(tools, mount):
    obj = prop(mount)
    obj.scale = (0, 0, 0)
    tools.examine("set_transform", "Prop", position=[1, 2, 3])
    assert (*position(obj), *obj.scale) == near(1, 2, 3, 0, 0, 0)


def test_a_disabled_object_on_a_bone_is_where_it_would_be_shown(tools):
    obj = prop("bone")
    obj.hide_viewport = True
    read = tools.examine("get_transform", "Prop")["position"]
    obj.hide_viewport = False
    assert tuple(read.values()) == near(*position(obj))


def test_a_mirrored_object_keeps_its_axis_when_detached(tools):
    obj = add("Glove", scale=(1, -1, 1))
    under(obj, (2, 2, 2))
    tools.world("change", "Glove", stringValue="none")
    assert obj.scale[:] == near(2, -2, 2)


def test_a_failed_script_puts_a_prop_back_on_its_bone(tools):
    prop("bone")
    script = "coreai_world_change('Prop', {parent='none'}) coreai_world_list_objects() error('boom')"
    refused("boom", tools.lua, script)


def test_a_long_chain_follows_each_move_within_a_script(tools):
    found = tools.lua("""
        for i = 1, 60 do
            coreai_world_spawn{prefab='empty', name='C'..i, x=1, parent=i > 1 and 'C'..(i-1) or nil}
        end
        local function tip() return coreai_scene_get_transform('C60').position.x end
        local first = tip()
        coreai_world_change('C20', {x=11})
        local second = tip()
        coreai_world_change('C5', {parent='none'})
        coreai_world_change('C1', {x=500})
        report(first .. ' ' .. second .. ' ' .. tip())
    """)
    assert "60 70 70" in str(found)
    refused("under itself", tools.world, "change", "C5", stringValue="C60")


def test_a_turntable_spins_on_top_of_a_rotation_whatever_the_frame(tools, scene):
    obj = tools.spawn("Vase")
    tools.world("turntable", "Vase")
    scene.frame_set(60)
    tools.world("change", "Vase", fz=30)
    assert obj.rotation_euler[:] == near(0, 0, math.radians(30))
