"""Poses that start from the present one: added to it, mirrored, or keyed as it is."""

import math

import bpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Euler, Quaternion, Vector

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.render import skeletons
from coreai_addon.scene.rigging import posing
from coreai_addon.scene.transaction import Transaction
from support import rigs
from support.scenes import near, refused


def arms(left="Arm.L", right="Arm.R"):
    return [
        {"name": "Spine", "head": [0, 0, 0], "tail": [0, 0, 1]},
        {"name": left, "parent": "Spine", "head": [0.2, 0, 1], "tail": [0.8, 0.1, 0.7], "roll": 20},
        {"name": right, "parent": "Spine", "head": [-0.2, 0, 1], "tail": [-0.8, 0.1, 0.7], "roll": 75},
    ]


@pytest.mark.parametrize("rotation_mode", ["QUATERNION", "ZXY", "AXIS_ANGLE"])
@pytest.mark.parametrize("local", [False, True])
def test_a_pose_is_added_to_the_one_that_the_user_sees(tools, arm, rotation_mode, local):
    arm.pose.bones["Lower"].rotation_mode = rotation_mode
    rigs.enter(arm, "POSE", ["Lower"])
    tools.world("pose", "Rig", fx=30, frame=1, local=local)
    tools.world("pose", "Rig", fx=70, scale=2, local=local)
    tools.world("pose", "Rig", fx=20, scale=1.5, add=True, frame=1, local=local)
    assert rigs.tail(arm, "Lower") == near(0, -3, 1)


def test_a_frame_alone_keys_the_selected_bones_as_they_are(tools, scene, arm):
    rigs.enter(arm, "POSE", ["Lower"])
    arm.pose.bones["Lower"].rotation_quaternion = Quaternion((1, 0, 0), math.pi / 2)
    assert tools.world("pose", "Rig", frame=9).startswith('Keyed "Lower" at frame 9')
    assert [
        key.co.x for key in posing.rotation_channel(arm.pose.bones["Lower"]).curves[0].keyframe_points
    ] == [9]
    arm.pose.bones["Lower"].rotation_quaternion = Quaternion()
    scene.frame_set(2)
    assert (rigs.tail(arm, "Lower"), arm.mode) == (near(0, -1, 1), "POSE")


@pytest.mark.parametrize("names", [("Arm.L", "Arm.R"), ("b_LeftArm_09", "b_RightArm_06")])
def test_a_mirrored_pose_is_the_mirror_image_whatever_the_rolls(tools, names):
    rig = rigs.rig(tools, arms(*names))
    left, right = (rig.pose.bones[name] for name in names)
    right.rotation_mode = "YZX"
    rigs.enter(rig, "POSE", names[:1])
    numbers = st.tuples(*[st.floats(-2, 2)] * 3)

    @given(numbers, numbers)
    @settings(max_examples=15)
    def check(angles, offset):
        left.rotation_quaternion, left.location = Euler(angles).to_quaternion(), offset
        tools.world("pose", "Rig", mirror=True)
        bpy.context.view_layer.update()
        for point in map(Vector, ((0.3, 0.5, 1), (1, 0, 0))):
            carried = left.matrix @ left.bone.matrix_local.inverted() @ point
            twin = right.matrix @ right.bone.matrix_local.inverted() @ point.reflect((1, 0, 0))
            assert twin[:] == near(*carried.reflect((1, 0, 0)), within=1e-3)

    check()


def test_both_sides_swap_their_poses_and_a_bone_with_no_opposite_is_named(tools):
    rig = rigs.rig(tools, [*arms(), {"name": "Fin", "head": [3, 0, 0], "tail": [3, 0, 1]}])
    tools.world("pose", "Rig", bone="Arm.L", scale=2)
    tools.world("pose", "Rig", bone="Arm.*", mirror=True)
    assert [rig.pose.bones[name].scale.y for name in ("Arm.L", "Arm.R")] == near(1, 2)
    refused('"Fin" has no opposite', tools.world, "pose", "Rig", bone="Fin", mirror=True)


def test_a_pose_in_edit_mode_says_that_it_is_not_seen(tools, arm):
    rigs.enter(arm, "EDIT", ["Lower"])
    assert "once the user leaves" in tools.world("pose", "Rig", bone="selected", fx=20)


def test_the_pose_that_is_seen_goes_into_a_new_clip(tools, scene, arm):
    tools.world("pose", "Rig", bone="Lower", fx=10, frame=1)
    tools.world("pose", "Rig", bone="Lower", fx=90)
    tools.world("pose", "Rig", bone="Lower", frame=1, animationName="Bow")
    scene.frame_set(2)
    assert rigs.tail(arm, "Lower") == near(0, -1, 1)
    assert "Nothing changed" not in tools.world("pose", "Rig", bone="Lower", frame=1, interpolation="linear")


def test_a_pose_is_added_to_what_a_strip_plays_at_that_frame(tools, scene, arm):
    tools.world("pose", "Rig", bone="Lower", fx=70, frame=10)
    arm.animation_data.nla_tracks.new().strips.new("Bend", 1, arm.animation_data.action)
    arm.animation_data.action = None
    tools.world("pose", "Rig", bone="Lower", fx=20, add=True, frame=10)
    scene.frame_set(10)
    assert rigs.tail(arm, "Lower") == near(0, -1, 1)


def test_a_limb_under_ik_is_mirrored_by_its_control(tools):
    rig = rigs.rig(tools, rigs.LEGS, mirror=True)
    tools.world("pose", "Rig", bone="Shin.L", reach=[0.3, -0.2, 0.3], mirror=True)
    assert rigs.tail(rig, "Shin.R") == near(-0.3, -0.2, 0.3, within=0.01)


@pytest.mark.parametrize(("mode", "frames"), [("POSE", [20]), ("OBJECT", [1, 20])])
def test_in_pose_mode_a_key_at_the_current_frame_comes_alone(tools, scene, arm, mode, frames):
    scene.frame_set(20)
    rigs.enter(arm, mode, ["Lower"])
    tools.world("pose", "Rig", bone="selected", fx=20, add=True, frame=20)
    assert [
        key.co.x for key in posing.rotation_channel(arm.pose.bones["Lower"]).curves[0].keyframe_points
    ] == frames


def test_a_snapshot_in_edit_mode_draws_the_bones_at_rest_and_says_why(tools, arm):
    tools.world("pose", "Rig", bone="Lower", fx=90)
    rigs.enter(arm, "EDIT")
    with Transaction(tools.settings) as transaction:
        said = transaction.tools()["camera_snapshot"].run({"targetName": "Rig", "width": 64}, Cancel()).text
    assert "In Edit Mode, and so shown with no pose" in said
    assert tuple(skeletons.ends(arm)[1, 1]) == near(0, 0, 2)
