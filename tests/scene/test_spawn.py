import math

import bmesh
import bpy
import pytest

from support.scenes import Tools, near, position, refused, size


@pytest.mark.parametrize(
    ("shape", "metres", "round_"),
    [
        ("cube", (1, 1, 1), False),
        ("sphere", (1, 1, 1), True),
        ("cylinder", (1, 1, 1), True),
        ("capsule", (1, 1, 2), True),
        ("plane", (1, 1, 0), False),
    ],
)
def test_primitives_are_centred_and_ready_to_edit(tools, shape, metres, round_):
    obj = tools.spawn("Thing", shape)
    assert size(obj) == near(*metres)
    assert [sum(axis) for axis in zip(*obj.bound_box, strict=True)] == pytest.approx([0, 0, 0], abs=1e-4)
    assert len({corner.uv[:] for corner in obj.data.uv_layers.active.data}) >= 4
    assert all(face.use_smooth == round_ for face in obj.data.polygons)
    assert (obj.data.name, obj.data.users) == ("Thing", 1)
    geometry = bmesh.new()
    geometry.from_mesh(obj.data)
    assert shape == "plane" or all(edge.is_manifold for edge in geometry.edges)


def test_a_cylinders_rims_stay_sharp(tools):
    assert sum(edge.use_edge_sharp for edge in tools.spawn("Post", "cylinder").data.edges) == 64


def test_spawn_takes_a_whole_transform(tools):
    obj = tools.spawn("Box", x=1, y=2, z=3, fz=90, scale=2, scaleZ=5)
    assert (*obj.location, *obj.rotation_euler, *obj.scale) == near(1, 2, 3, 0, 0, math.pi / 2, 2, 2, 5)


def test_numbers_are_local_under_a_parent_unless_told(tools):
    tools.spawn("Root", "empty", x=10, fz=90, scale=2)
    assert position(tools.spawn("Local", x=1, stringValue="Root")) == near(10, 2, 0)
    kept = tools.spawn("World", x=1, stringValue="Root", worldPositionStays=True)
    assert (*position(kept), *size(kept)) == near(1, 0, 0, 1, 1, 1)
    assert kept.parent.name == "Root"


def test_spawn_goes_into_the_active_collection(tools, scene):
    props = bpy.data.collections.new("Props")
    scene.collection.children.link(props)
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Props"]
    assert tools.spawn("Box").users_collection == (props,)
    props.hide_viewport = True
    assert tools.spawn("Seen").visible_get()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"targetName": "Box"}, "in use"),
        ({"targetName": "ж" * 200}, "too long"),
        ({"targetName": "a\0b"}, "null character"),
        ({"stringValue": "Bax"}, 'no parent "Bax". Nearest: "Box"'),
        ({"prefabKey": "cubes"}, 'Nearest: "cube"'),
        ({"color": "reddish"}, "no colour"),
        ({"x": math.nan}, "finite"),
        ({"x": "inf"}, "finite"),
        ({"z": 1e7}, "1000000"),
        ({"x": True}, "must be a number"),
        ({"scal": 2}, 'no field "scal". Nearest: "scale"'),
    ],
)
def test_a_wrong_spawn_says_why_and_leaves_nothing(tools, fields, message):
    tools.spawn("Box")
    call = {"action": "spawn", "prefabKey": "cube", "targetName": "New", "color": "blue", **fields}
    refused(message, tools.call, "world_command", **call)


def test_what_has_one_meaning_is_forgiven(tools):
    call = {"Action": "SPAWN", "prefabkey": "Cube", "target_name": 7, "X": "1.5", "y": None, "active": False}
    tools.call("world_command", **call)
    assert bpy.data.objects["7"].location[:] == (1.5, 0, 0)


def test_a_unit_scale_keeps_the_numbers_in_metres(tools, scene):
    scene.unit_settings.scale_length = 0.01
    obj = tools.spawn("Box", x=2)
    assert (*position(obj), *size(obj)) == near(200, 0, 0, 100, 100, 100, within=1e-2)
    assert tools.examine("get_transform", "Box")["position"] == {"x": 2, "y": 0, "z": 0}


def test_unity_axes_and_sizes(scene):
    unity = Tools(axes="unity")
    box = unity.spawn("Box", x=1, y=2, z=3, scaleY=4)
    assert (*position(box), *size(box)) == near(1, 3, 2, 1, 1, 4)
    assert size(unity.spawn("Post", "cylinder")) == near(1, 1, 2)
    assert size(unity.spawn("Ground", "plane")) == near(10, 10, 0)


def test_primitives_can_be_turned_off(scene):
    refused("turned off", Tools(allow_primitives=False).spawn, "Box")


@pytest.mark.parametrize(
    "action", ["move", "rotate", "set_scale", "parent", "set_transform", "update_score", "spawn_particles"]
)
def test_a_removed_action_says_what_to_use(tools, action):
    refused(f'no longer has the action "{action}". Use ', tools.world, action, "Box")
