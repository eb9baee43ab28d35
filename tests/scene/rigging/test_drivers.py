import math

import bpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coreai_addon.agent.errors import ToolError
from support import rigs
from support.scenes import Tools, near, position, refused, reopen


def reading(name, path, **more):
    return [{"name": "a", "object": name, "path": path, **more}]


def test_gears_turn_in_degrees_through_whole_turns_with_scripts_off(tools, tmp_path):
    tools.spawn("Big"), tools.spawn("Small")
    bpy.data.objects["Small"].rotation_mode = "QUATERNION"
    assert "it is 10 degrees" in tools.world("driver", "Big", path="fz", expression="frame * 10")
    tools.world("driver", "Small", path="fz", expression="-a / 2", variables=reading("Big", "fz"))
    reopen(tmp_path)
    bpy.context.scene.frame_set(50)
    assert math.degrees(bpy.data.objects["Small"].rotation_euler.z) == pytest.approx(-250)
    assert bpy.data.objects["Small"].rotation_mode == "XYZ"
    assert not bpy.app.autoexec_fail


@pytest.mark.parametrize("axes", ["blender", "unity"])
def test_a_driver_means_what_change_means_under_any_units_and_axes(scene, axes):
    scene.unit_settings.scale_length = 0.01
    tools = Tools(axes=axes)
    tools.spawn("Cart", y=1, fy=20)
    driven, placed = tools.spawn("Driven"), tools.spawn("Placed", y=2.5, fy=60)
    tools.world("driver", "Driven", path="y", expression="a + 0.5", variables=reading("Cart", "y"))
    tools.world("driver", "Driven", path="y", expression="a + 1.5", variables=reading("Cart", "y"))
    tools.world("driver", "Driven", path="fy", expression="a + 40", variables=reading("Cart", "fy"))
    assert position(driven) == near(*position(placed), within=1e-2)
    assert driven.rotation_euler[:] == near(*placed.rotation_euler)


def test_a_bone_drives_a_shape_key_and_a_distance_drives_a_size(tools):
    rigs.rig(tools)
    muscle, ball = tools.spawn("Muscle"), tools.spawn("Ball", y=3)
    tools.world("shape_key", "Muscle", shapeKey="Bulge", stretch=[2, 2, 1])
    flex = {"path": 'data.shape_keys.key_blocks["Bulge"].value', "expression": "a / 90"}
    flex["variables"] = reading("Rig", "fx", bone="Lower")
    tools.world("pose", "Rig", bone="Lower", fx=45, local=True)
    rigs.taken_back(tools, "driver", "Muscle", **flex)
    tools.world("driver", "Muscle", **flex)
    assert muscle.data.shape_keys.key_blocks["Bulge"].value == pytest.approx(0.5)
    far = [{"name": "d", "object": "Ball", "distanceTo": "Rig"}]
    tools.world("driver", "Muscle", path="scale", expression="d", variables=far)
    ball.location.y = 4
    bpy.context.view_layer.update()
    assert muscle.scale[:] == near(4, 4, 4)


def test_what_is_shared_is_copied_before_it_is_driven(tools, scene):
    one, other = (tools.spawn(name, color="red") for name in ("One", "Other"))
    shader = next(node for node in one.active_material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    path = f'active_material.node_tree.nodes["{shader.name}"].inputs["Roughness"].default_value'
    rigs.taken_back(tools, "driver", "One", path=path, expression="frame / 100")
    tools.world("driver", "One", path=path, expression="frame / 100")
    rigs.taken_back(tools, "driver", "One", path=path, expression="frame / 200")
    tools.world("driver", "Other", path="z", expression="a", variables=reading("One", path))
    scene.frame_set(30)
    assert position(other) == near(0, 0, 0.3)
    assert other.active_material.node_tree.animation_data is None


def test_a_driven_count_cannot_hang_blender(tools, scene):
    fence = tools.spawn("Fence")
    fence["posts"] = 3
    levels = fence.modifiers.new("Round", "SUBSURF")
    fence.modifiers.new("Array", "ARRAY")
    count = {
        "path": 'modifiers["Array"].count',
        "expression": "a",
        "variables": reading("Fence", '["posts"]'),
    }
    assert "it is 3" in tools.world("driver", "Fence", **count)
    assert "at most 3" in tools.world("driver", "Fence", path="modifiers[0].levels", expression="frame")
    scene.frame_set(200)
    assert levels.levels == 3
    fence.modifiers.new("Remesh", "REMESH").show_viewport = False
    refused(
        "could hang", tools.world, "driver", "Fence", path="modifiers[2].voxel_size", expression="1/frame"
    )


def test_replacing_and_removing_ask_and_the_same_again_says_so(tools, scene):
    box, rise = tools.spawn("Box"), {"path": "location.z", "expression": "frame"}
    tools.world("driver", "Box", **rise)
    assert "Nothing changed" in tools.world("driver", "Box", **rise)
    assert "Replace the driver" in rigs.question_for(tools, "driver", "Box", path="z", expression="2")
    assert "Remove the driver" in rigs.question_for(tools, "driver", "Box", path="z", remove=True)
    rigs.taken_back(tools, "driver", "Box", path="z", remove=True)
    tools.world("driver", "Box", path="z", remove=True)
    scene.frame_set(9)
    assert position(box) == near(0, 0, 1)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"expression": "frame ** 2"}, "pow"),
        ({"expression": "[frame][0]"}, "no simple expression"),
        ({"expression": "len('a')"}, 'no variable or function "len"'),
        ({"expression": "fram"}, 'Nearest: "frame"'),
        ({"expression": "1 / (frame - 1)"}, "division by zero"),
        ({"expression": "1+" * 125 + "1", "path": "fx"}, "too long"),
        ({"path": "locaton.x"}, 'Nearest: "location"'),
        ({"path": "location.w"}, "has the parts x, y, z"),
        ({"path": "name"}, "no property"),
        ({"path": "parent.location"}, "leads away"),
        ({"path": "data.vertices[0].co"}, "shape key"),
        ({"path": '["speed"]'}, "no custom property"),
        ({"variables": reading("Box", "location.z")}, "very number"),
        ({"variables": reading("Lid", "z")}, "loop"),
        ({"variables": reading("Lid", "scale")}, "needs one number"),
        ({"variables": [{"name": "2 a", "object": "Cart", "path": "x"}]}, "cannot be a variable's name"),
        ({"expression": None, "remove": True}, "no driver"),
    ],
)
def test_a_wrong_driver_gets_its_cause(tools, fields, message):
    tools.spawn("Cart"), tools.spawn("Box", stringValue="Cart"), tools.spawn("Lid", stringValue="Box")
    refused(message, tools.world, "driver", "Box", **{"path": "z", "expression": "1", **fields})


def test_no_expression_that_needs_python_is_ever_stored(tools):
    box = tools.spawn("Box")
    pieces = [
        *"a1.()[],+-*/%<>=' \n#é",
        "frame",
        "sin",
        "max",
        " if ",
        " else ",
        "1e3",
        "**",
        "self",
        "lambda",
    ]

    @settings(max_examples=150)
    @given(st.lists(st.sampled_from(pieces), min_size=1, max_size=6).map("".join))
    def check(expression):
        try:
            tools.world("driver", "Box", path="fx", expression=expression, variables=reading("Box", "fy"))
        except ToolError as error:
            assert "Blender could not" not in str(error)  # noqa: PT017
        assert all(curve.driver.is_simple_expression for curve in box.animation_data.drivers)

    tools.world("driver", "Box", path="fx", expression="0")
    check()
    assert not bpy.app.autoexec_fail


@pytest.mark.parametrize(("path", "last"), [("fy", "fy"), ("fy", "x"), ("energy", "data.energy")])
def test_a_ring_of_drivers_is_refused(tools, path, last):
    for name in "ABC":
        tools.world("add_light", name)
    tools.world("driver", "B", path=path, expression="a", variables=reading("A", path))
    tools.world("driver", "C", path=path, expression="a", variables=reading("B", path))
    refused("loop", tools.world, "driver", "A", path=last, expression="a", variables=reading("C", path))
    tools.world("driver", "A", path="data.shadow_soft_size", expression="a", variables=reading("C", path))


def test_keys_under_a_driver_say_that_they_do_nothing(tools):
    tools.spawn("Gear")
    tools.world("driver", "Gear", path="fz", expression="frame")
    assert "overrides" not in tools.world("keyframe", "Gear", frame=5, z=1)
    assert "driver on rotation_euler" in tools.world("keyframe", "Gear", frame=5, fz=30)
