"""`inspect` of the scene, collections, materials and the parts of objects."""

import bpy
import pytest

from coreai_addon.agent import jsondata
from support import production
from support.oracle import assert_unchanged, state
from support.scenes import Tools, near, refused


@pytest.fixture
def rig(scene):
    """A chain of 60 bones of 1 m, straight up from x = 2."""
    bpy.ops.object.armature_add(location=(2, 0, 0), enter_editmode=True)
    rig = bpy.context.object
    rig.name, (last,) = "Rig", rig.data.edit_bones
    for number in range(1, 60):
        bone = rig.data.edit_bones.new(f"Bone {number}")
        bone.head, bone.tail, bone.parent, last = (0, 0, number), (0, 0, number + 1), last, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def test_the_scene_gives_back_what_set_render_was_given(tools, scene):
    tools.spawn("Box")
    tools.world("frame")
    given = {"engine": "cycles", "samples": 7, "width": 640, "height": 480, "fps": 29.97, "startFrame": 5}
    given |= {"endFrame": 50, "exposure": 1.5, "viewTransform": "Standard", "transparent": True}
    tools.world("set_render", **given, motionBlur=True)
    tools.world("set_frame", frame=9)
    described = tools.examine("inspect")
    assert described["render"] == given | {"motionBlur": True}
    assert (described["objects"], described["frame"]) == ({"mesh": 1, "camera": 1}, 9)
    assert described == tools.examine("inspect", scene.name)


def test_a_collection_and_a_material_go_by_name_even_where_an_object_shares_it(tools):
    box = tools.spawn("Glass", material="glass")
    box.active_material.name = "Glass"
    tools.world("move_to_collection", "Glass", collection="Props")
    bpy.context.view_layer.layer_collection.children["Props"].holdout = True
    props = tools.examine("inspect", "Props")
    assert (props["type"], props["members"], props["holdout"]) == ("collection", ["Glass"], True)
    assert tools.examine("inspect")["collections"] == [{"name": "Props", "objects": 1, "holdout": True}]
    glass = tools.examine("inspect", material="glass")
    assert (glass["objects"], glass["inputs"]["Transmission Weight"]) == (["Glass"], 1)
    assert tools.examine("inspect", "Glass")["type"] == "mesh"


def test_settings_are_in_metres_and_degrees(tools, scene):
    box, scene.unit_settings.scale_length = tools.spawn("Box"), 0.01
    bevel = box.modifiers.new("Edges", "BEVEL")
    bevel.width, bevel.angle_limit, bevel.show_render = 5, 0.7853982, False
    box.constraints.new("TRACK_TO").target = tools.spawn("Goal")
    described = tools.examine("inspect", "Box")
    edges = described["modifierSettings"]["Edges"]
    assert (edges["width"], edges["angle_limit"], edges["show_render"]) == (0.05, 45, False)
    assert "segments" not in edges
    assert described["constraintSettings"]["Track To"]["target"] == "Goal"
    assert tools.examine("inspect", "Box", modifier="edges")["properties"]["segments"] == 1
    assert tools.examine("inspect", "Box", constraint="Track To")["properties"]["influence"] == 1


def test_a_curve_has_its_points_in_the_world_also_while_it_is_edited(tools):
    bpy.ops.curve.primitive_bezier_circle_add(location=(0, 0, 3), enter_editmode=True)
    bpy.ops.transform.translate(value=(1, 0, 0))
    (spline,) = tools.examine("inspect", bpy.context.object.name)["splines"]
    assert (spline["type"], spline["closed"], spline["points"][0]) == ("bezier", True, [0, 0, 3])


def test_bones_come_in_pages_that_fit_a_result(rig):
    tools, names, offset = Tools(max_result_chars=2000), [], 0
    while offset is not None:
        described = tools.examine("inspect", "Rig", offset=offset)
        assert len(jsondata.dumps(described)) <= 2000
        names, offset = names + [bone["name"] for bone in described["bones"]], described.get("nextOffset")
    assert names == rig.data.bones.keys()
    assert tools.lua("report(#coreai_scene_inspect('Rig').bones)") == "60"


def test_a_bone_is_where_it_is_posed_or_edited(tools, rig):
    posed = rig.pose.bones["Bone 1"]
    posed.rotation_quaternion = (0.7071068, 0.7071068, 0, 0)
    posed.keyframe_insert("rotation_quaternion")
    posed.constraints.new("LIMIT_SCALE").use_max_x = True
    posed.constraints[0].max_x = 3
    bone = tools.examine("inspect", "Rig", bone="Bone 1")
    assert (bone["tail"], bone["pose"]["rotation"]) == (near(2, -1, 1), near(90, 0, 0))
    assert (bone["parent"], bone["children"], bone["animated"]) == (
        "Bone",
        ["Bone 2"],
        ["rotation_quaternion"],
    )
    assert (
        tools.examine("inspect", "Rig", bone="Bone 1", constraint="Limit Scale")["properties"]["max_x"] == 3
    )
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Tail").tail = (0, 1, 0)
    assert (tools.examine("inspect", "Rig", bone="Tail")["tail"], rig.mode) == ([2, 1, 0], "EDIT")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"target": "Rig", "bone": "Bone 77"}, 'no bone of "Rig" named "Bone 77". Nearest: "Bone 7"'),
        ({"target": "Rig", "modifier": "Bevel"}, "no modifier.*There are none"),
        ({"target": "Box", "bone": "Hips"}, "no armature"),
        ({"bone": "Hips"}, "as targetName"),
        ({"material": "Steel"}, "no material"),
        ({"target": "Box", "collection": "Props"}, "only one"),
        ({"target": "Bx"}, 'Nearest: "Box"'),
    ],
)
def test_bad_input_is_refused(tools, rig, fields, message):
    tools.spawn("Box")
    refused(message, tools.examine, "inspect", **fields)


def test_all_of_a_production_file_is_described_and_stays_as_it_is(tools, tmp_path):
    production.build(tmp_path)
    before, calls = state(), [{}]
    calls += [{"material": each.name} for each in bpy.data.materials]
    calls += [{"collection": each.name} for each in bpy.data.collections]
    for obj in bpy.context.scene.objects:
        calls += [
            {"target": obj.name},
            *({"target": obj.name, "modifier": each.name} for each in obj.modifiers),
        ]
    for fields in calls:
        assert jsondata.loads(jsondata.dumps(tools.examine("inspect", **fields)))["type"]
    assert_unchanged(before)


def test_an_object_has_its_uv_maps_slots_and_glow(tools):
    sign = tools.spawn("Sign", material="glow", color="red")
    sign.data.materials.append(None)
    described = tools.examine("inspect", "Sign")
    (neon,) = described["materials"]
    assert (described["uvMaps"], described["materialSlots"]) == (["UVMap"], [neon["name"], None])
    assert (neon["emissionColor"], neon["emission"] > 0) == ("#ff0000", True)
    sign.data.uv_layers.remove(sign.data.uv_layers[0])
    assert tools.examine("inspect", "Sign")["uvMaps"] == []
