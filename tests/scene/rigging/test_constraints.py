import math

import bpy
import pytest
from mathutils import Vector

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.transaction import Transaction
from support import rigs
from support.approvals import answering
from support.scenes import Tools, near, position, refused


def pointing(obj, axis):
    bpy.context.view_layer.update()
    return (obj.matrix_world.to_quaternion() @ Vector(axis))[:]


@pytest.mark.parametrize("kind", ["track_to", "Damped Track", "LOCKED_TRACK"])
def test_tracking_turns_a_front_or_a_lens_and_keeps_doing_so(tools, scene, kind):
    ball, turret = tools.spawn("Ball", x=3), tools.spawn("Turret")
    scene.collection.objects.link(camera := bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera")))
    camera.rotation_euler.x = math.pi / 2
    for name in ("Turret", "Camera"):
        tools.world("constraint", name, kind=kind, reference="Ball")
    ball.location = (-3, 4, 0)
    assert pointing(turret, (0, -1, 0)) == near(-0.6, 0.8, 0, within=1e-3)
    assert pointing(camera, (0, 0, -1)) == near(-0.6, 0.8, 0, within=1e-3)
    assert (*pointing(camera, (0, 1, 0)), *pointing(turret, (0, 0, 1))) == near(0, 0, 1, 0, 0, 1, within=1e-3)


def test_every_type_of_constraint_can_be_put_on_a_bone(tools):
    rig, _ = rigs.rig(tools), rigs.rig(tools, name="Other")
    tools.spawn("Box", x=1), tools.spawn("Car")
    tools.world("follow_path", "Car", points=[[0, 0, 0], [1, 0, 0]])
    references = [{}, {"reference": "Box"}, {"reference": "Car Path"}]
    references.append({"reference": "Other", "referenceBone": "Lower"})
    kinds = [item.identifier for item in bpy.types.Constraint.bl_rna.properties["type"].enum_items]
    for kind in kinds:
        for reference in references:
            try:
                tools.world("constraint", "Rig", bone="Lower", kind=kind, **reference)
                break
            except ToolError as error:
                assert "needs" in str(error)  # noqa: PT017
    assert [each.type for each in rig.pose.bones["Lower"].constraints] == kinds


def test_a_limit_is_in_metres_and_degrees_and_is_switched_on(tools, scene):
    scene.unit_settings.scale_length = 0.01
    door = tools.spawn("Door", fz=120, x=5)
    tools.world("constraint", "Door", kind="limit_rotation", properties={"max_z": 90})
    tools.world("constraint", "Door", kind="limit_location", properties='{"maxX": 2}')
    assert pointing(door, (1, 0, 0)) == near(0, 1, 0)
    assert position(door) == near(200, 0, 0)


def test_child_of_leaves_the_object_where_it_is_and_then_carries_it(tools):
    cup, tray = tools.spawn("Cup", x=1), tools.spawn("Tray", y=2, fz=40, scale=3)
    tools.spawn("Cart", z=4)
    assert "Nothing has moved" in tools.world("constraint", "Cup", kind="child_of", reference="Tray")
    assert position(cup) == near(1, 0, 0)
    rigs.taken_back(tools, "constraint", "Cup", kind="child_of", reference="Cart")
    tray.location.z = 1
    assert position(cup) == near(1, 0, 1)


def test_a_second_call_changes_it_and_a_name_adds_another(tools):
    box = tools.spawn("Box")
    tools.spawn("A", x=4), tools.spawn("B", y=4)
    follow = {"kind": "copy_location", "reference": "A"}
    tools.world("constraint", "Box", **follow)
    assert "Nothing changed" in tools.world("constraint", "Box", **follow)
    tools.world("constraint", "Box", kind="copy_location", properties={"influence": 0.5})
    assert position(box) == near(2, 0, 0)
    second = {"kind": "copy_location", "constraintName": "Sideways"}
    tools.world("constraint", "Box", reference="B", properties={"use_x": False}, **second)
    assert position(box) == near(2, 4, 0)
    assert "COPY_LOCATION constraint" in rigs.question_for(tools, "constraint", "Box", remove=True, **second)
    tools.world("constraint", "Box", remove=True, **second)
    assert position(box) == near(2, 0, 0)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "trak_to"}, 'Nearest: "TRACK_TO"'),
        ({"kind": "track_to"}, "needs something to follow"),
        ({"kind": "track_to", "reference": "Box"}, "would follow itself"),
        ({"kind": "track_to", "reference": "Lid"}, 'loop: "Lid" follows "Box"'),
        ({"kind": "follow_path", "reference": "Rig"}, "of type CURVE"),
        ({"kind": "ik", "reference": "Rig"}, "chain of bones"),
        ({"kind": "limit_scale", "reference": "Rig"}, "takes no reference"),
        ({"kind": "floor", "reference": "Rig", "referenceBone": "Lowr"}, 'Nearest: "Lower"'),
        ({"kind": "floor", "reference": "Rig", "properties": {"subtarget": "Lowr"}}, 'Nearest: "Lower"'),
        ({"kind": "floor", "reference": "Rig", "properties": {"influence": 3}}, "up to 1"),
        ({"kind": "floor", "remove": True}, "It has none"),
    ],
)
def test_a_wrong_constraint_gets_its_cause(tools, fields, message):
    tools.spawn("Box"), tools.spawn("Lid", stringValue="Box"), rigs.rig(tools)
    refused(message, tools.world, "constraint", "Box", **fields)


@pytest.mark.parametrize("mode", ["POSE", "EDIT"])
def test_the_selected_bones_are_constrained_and_the_mode_stays(tools, mode):
    rig = rigs.rig(tools)
    tools.spawn("Ball", x=1, z=1)
    rigs.enter(rig, mode, ["Lower"])
    tools.world("constraint", "Rig", bone="selected", kind="damped_track", reference="Ball")
    assert rig.mode == mode
    bpy.ops.object.mode_set(mode="OBJECT")
    assert rigs.tail(rig, "Lower") == near(1, 0, 1)
    refused("loop", tools.world, "constraint", "Rig", bone="Upper", kind="track_to", referenceBone="Lower")


def test_a_car_drives_along_points_facing_forwards_and_stays_upright(tools, scene):
    car = tools.spawn("Car", "cylinder", x=7, fx=90, fz=30, scale=2)
    tools.world("follow_path", "Car", points=[[0, 0, 1], [4, 0, 1]], startFrame=10, seconds=20)
    assert scene.frame_end == 490
    for frame, x in ((1, 0), (130, 1), (490, 4)):
        scene.frame_set(frame)
        assert position(car) == near(x, 0, 1, within=0.01)
    # Stood up by fx 90, its front is its own Z and its top is its Y.
    assert (*pointing(car, (0, 0, 1)), *pointing(car, (0, 1, 0))) == near(1, 0, 0, 0, 0, 1, within=1e-3)
    assert car.matrix_world.to_scale()[:] == near(2, 2, 2)


def test_a_camera_circles_what_it_tracks_and_can_be_retimed(tools, scene):
    tools.spawn("Statue")
    tools.world("frame", "Statue")
    camera = scene.camera
    tools.world("constraint", camera.name, kind="track_to", reference="Statue")
    circuit = [[5, 0, 0], [0, 5, 0], [-5, 0, 0], [0, -5, 0], [5, 0, 0]]
    tools.world("follow_path", camera.name, points=circuit, endFrame=200)
    again = {"reference": f"{camera.name} Path", "endFrame": 41}
    rigs.taken_back(tools, "follow_path", camera.name, **again)
    rigs.taken_back(tools, "constraint", camera.name, kind="follow_path", remove=True)
    tools.world("follow_path", camera.name, **again)
    scene.frame_set(11)
    assert position(camera) == near(0, 5, 0, within=0.01)
    assert pointing(camera, (0, 0, -1)) == near(0, -1, 0, within=0.01)


def test_with_unity_s_axes_the_front_is_plus_z(scene):
    tools = Tools(axes="unity")
    car = tools.spawn("Car")
    tools.world("follow_path", "Car", points=[[0, 1, 0], [4, 1, 0]])
    assert (*position(car), *pointing(car, (0, 1, 0))) == near(0, 0, 1, 1, 0, 0, within=1e-3)


def test_a_wrong_path_gets_its_cause(tools):
    tools.spawn("Car"), tools.spawn("Road")
    refused("either", tools.world, "follow_path", "Car")
    refused("of type CURVE", tools.world, "follow_path", "Car", reference="Road")
    refused("no length", tools.world, "follow_path", "Car", points=[[1, 1, 1], [1, 1, 1]])
    refused("later endFrame", tools.world, "follow_path", "Car", points=[[0, 0, 0], [1, 1, 1]], endFrame=1)


def test_changing_the_user_s_constraint_asks_and_adding_one_does_not(tools):
    rigs.rig(tools, rigs.LEGS), tools.spawn("Ball")
    other = {"bone": "Shin.L", "kind": "ik", "reference": "Ball"}
    question = rigs.question_for(tools, "constraint", "Rig", **other)
    assert question == 'Change the IK constraint of the bone "Shin.L" in "Rig"?'
    assert "Change bones" in rigs.question_for(tools, "armature", "Rig", bones=[{"name": "Shin.L", "ik": 1}])
    with Transaction(tools.settings, answering(False, asked := [])) as transaction:
        call = {"action": "constraint", "targetName": "Rig", **other, "kind": "damped_track"}
        transaction.tools()["world_command"].run(call, Cancel())
    assert asked == []
