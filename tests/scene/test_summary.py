"""What a model is told of the scene with each prompt."""

import json

import bpy
import pytest

from coreai_addon.agent.guided import scene_text
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction


def summary():
    return Transaction(Settings()).summary()


def rows():
    return {row["name"]: row for row in map(json.loads, summary().splitlines()[3:])}


def activate(obj):
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)


def test_it_names_the_selection_the_frames_and_the_camera_and_quotes_names(tools, scene):
    activate(obj := tools.spawn('Say "hi"\nnow', scaleX=2, z=0.5, color="red"))
    tools.world("frame")
    scene.frame_end = 90
    lines = summary().splitlines()
    assert lines[0] == 'Scene "Scene", frame 1 of 1 to 90: 2 objects (1 mesh, 1 camera). Camera: "Camera".'
    assert lines[1] == r'Active: "Say \"hi\"\nnow". Selected: "Say \"hi\"\nnow". Object Mode.'
    assert rows()[obj.name] == {
        "name": obj.name,
        "type": "mesh",
        "position": [0, 0, 0.5],
        "size": [2, 1, 1],
        "color": "#ff0000",
        "on": "height 0",
    }


def test_whole_things_come_from_left_to_right_with_what_holds_them(tools):
    tools.spawn("Floor", scale=20, scaleZ=1, z=-0.5)
    tools.world("blockout", "Stairs", form="stairs", width=1, height=2, steps=30)
    tools.spawn("Wall", x=5, scaleX=0.2, scaleY=4, scaleZ=3, z=1.5)
    tools.spawn("Clock", x=4.85, z=2, scale=0.1)
    tools.spawn("Kite", x=-3, z=2)
    tools.spawn("Stump", x=3, z=0.2)
    tools.world("build", "Pot", shape="cylinder", width=0.2, reference="Kite")
    found = rows()
    assert list(found) == ["Floor", "Kite", "Pot", "Stairs", "Stump", "Clock", "Wall"]
    assert (found["Stairs"]["size"], found["Stairs"]["on"]) == ([1, 3.2, 2], "Floor")
    assert (found["Kite"]["above"], found["Kite"]["by"], found["Pot"]["on"]) == ("Floor", 1.5, "Kite")
    assert (found["Stump"]["sunk in"], found["Stump"]["by"], found["Clock"]["against"]) == (
        "Floor",
        0.3,
        "Wall",
    )


def test_a_selected_part_gets_a_row_of_its_own(tools):
    tools.world("blockout", "Desk", form="platform", width=1, height=1)
    activate(bpy.data.objects["Desk top"])
    assert {name: row.get("parent") for name, row in rows().items()} == {"Desk": None, "Desk top": "Desk"}


def test_it_tells_the_selected_faces(tools):
    activate(cube := tools.spawn("Cube"))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    assert "Edit Mode, with 6 faces, 12 edges, 8 vertices selected." in summary()
    assert cube.mode == "EDIT"


@pytest.mark.parametrize("mode", ["EDIT", "POSE"])
def test_it_tells_the_selected_bones(scene, mode):
    bpy.ops.object.armature_add()
    bpy.ops.object.mode_set(mode=mode)
    (bpy.ops.pose if mode == "POSE" else bpy.ops.armature).select_all(action="SELECT")
    assert f'{mode.title()} Mode, with the bones "Bone" selected.' in summary()


def test_it_is_bounded_among_10000_objects_and_a_request_finds_a_far_one(scene):
    for number in range(10_000):
        name = f"Tree.{number}" if number % 2 else f"{number} Lane"
        obj = bpy.data.objects.new(name, None)
        obj.location.x = number
        scene.collection.objects.link(obj)
    activate(bpy.data.objects["5000 Lane"])
    text = summary()
    assert len(text) < 1500
    assert all(part in text for part in ("10,000 objects", "5002 Lane", "5,000 named Tree.*"))
    assert "9998 Lane" in scene_text.names(Transaction(Settings()).overview("Paint 9998 lane"))


def test_a_small_model_is_told_which_of_like_things_is_which(tools):
    for name, x, scale in (("Urn", 0, 1), ("Urn.001", 4, 2), ("Urn.002", 2, 0.5)):
        tools.spawn(name, x=x, scale=scale, z=scale / 2, color="navy")
    assert scene_text.describe(Transaction(Settings()).overview(), sizes=False).splitlines()[1:] == [
        '"Urn": the left one, blue, on the ground',
        '"Urn.002": the middle one, the smallest, blue, on the ground',
        '"Urn.001": the right one, the largest, blue, on the ground',
    ]


def test_a_colour_is_the_one_that_renders_and_a_textured_thing_has_none(tools):
    material = tools.spawn("Urn", color="white").active_material
    nodes = material.node_tree.nodes
    base = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs["Base Color"]
    base.default_value = 0, 0, 1, 1
    assert rows()["Urn"]["color"] == "#0000ff"
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("Glaze", 2, 2)
    material.node_tree.links.new(texture.outputs[0], base)
    assert "color" not in rows()["Urn"]


def test_it_tells_the_group_that_is_being_painted(scene):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.vertex_groups.new(name="Jaw")
    bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
    assert 'Weight Paint Mode, on the vertex group "Jaw".' in summary()
