"""Work on the bones that the user has selected, in Pose Mode and in Edit Mode. They stay in that mode."""

import math
from contextlib import contextmanager

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Euler, Quaternion, Vector

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.rigging import bones, posing
from coreai_addon.scene.transaction import Transaction
from support import rigs
from support.oracle import assert_unchanged, state
from support.scenes import near, position, refused

MODES = pytest.mark.parametrize("mode", ["POSE", "EDIT"])


def arms(left="Arm.L", right="Arm.R"):
    return [
        {"name": "Spine", "head": [0, 0, 0], "tail": [0, 0, 1]},
        {"name": left, "parent": "Spine", "head": [0.2, 0, 1], "tail": [0.8, 0.1, 0.7], "roll": 20},
        {"name": right, "parent": "Spine", "head": [-0.2, 0, 1], "tail": [-0.8, 0.1, 0.7], "roll": 75},
    ]


@pytest.fixture
def arm(tools):
    rig = rigs.rig(tools)
    rigs.limb(tools)
    tools.world("bind", "Limb", reference="Rig")
    return rig


@contextmanager
def reverted(tools, rig, code):
    """Runs a script, gives its report, and then checks that Revert brings back the file and the selection."""
    mode, selected = rig.mode, bones.selected(rig)
    rig.update_from_editmode()
    before = state()
    with Transaction(tools.settings) as transaction:
        yield transaction.tools()["execute_lua"].run({"code": code}, Cancel()).value
        assert rig.mode == mode
        assert transaction.revert() == []
    assert (rig.mode, bones.selected(rig)) == (mode, selected)
    assert_unchanged(before)


@MODES
def test_a_script_finds_the_selected_and_the_active_bone(tools, arm, mode):
    rigs.enter(arm, mode, ["Lower"])
    listed = arm.data.edit_bones if mode == "EDIT" else arm.data.bones
    listed.active = listed["Lower"]
    report = tools.lua("""
        local context = bpy.context
        context.active_bone.use_deform = false
        local chosen = context.selected_pose_bones
        report(#chosen, chosen[0].name, context.active_pose_bone.name)
        report(context.mode, context.active_bone.select, context.object.pose.bones.Upper.select)
    """)
    assert report.split() == [
        "1",
        "Lower",
        "Lower",
        {"EDIT": "EDIT_ARMATURE"}.get(mode, mode),
        "true",
        "false",
    ]
    assert (arm.mode, arm.data.bones["Lower"].use_deform) == (mode, False)


def test_edit_bones_lead_to_what_is_open(tools, arm):
    rigs.enter(arm, "EDIT", ["Lower"])
    for path in ("bpy.context.object.data.edit_bones", "bpy.context.selected_editable_bones"):
        refused("selected_pose_bones.*coreai_world_armature", tools.lua, f"report({path})")


@MODES
@pytest.mark.parametrize(
    "code",
    [
        "coreai_world_select({}, {bone = 'Upper'})",
        "bpy.context.object.pose.bones.Lower.select = false\n"
        "bpy.data.armatures.Rig.bones.Upper.select = true",
    ],
)
def test_bones_are_selected_for_the_user(tools, arm, mode, code):
    rigs.enter(arm, mode, ["Lower"])
    with reverted(tools, arm, code) as report:
        assert (bones.selected(arm), "Nothing changed" in report) == (["Upper"], False)


@MODES
def test_selected_bones_get_a_collection_and_a_colour(tools, arm, mode):
    arm.data.collections.new("Old").assign(arm.data.bones["Lower"])
    rigs.enter(arm, mode, ["Lower"])
    with reverted(
        tools,
        arm,
        """
        local groups = bpy.context.object.data.collections
        local tail = groups.new('Tail')
        for _, bone in ipairs(bpy.context.selected_pose_bones) do
            tail.assign(bone)
            groups.Old.unassign(bone.bone)
            bone.bone.color.palette = 'THEME01'
            bone.color.palette = 'CUSTOM'
            bone.color.custom.normal = {1, 0, 0}
        end
        groups.Old.name, groups.active = 'Older', tail
        groups.Older.is_visible = false
        """,
    ):
        lower = arm.data.bones["Lower"]
        assert (lower.collections.keys(), lower.color.palette) == (["Tail"], "THEME01")
        assert arm.pose.bones["Lower"].color.custom.normal[:] == (1, 0, 0)


@MODES
@pytest.mark.parametrize(
    "code",
    [
        "coreai_world_rename('Rig', 'Forearm', {bone = 'selected'})",
        "local bone = bpy.context.selected_pose_bones[0].bone; bone.name = 'Forearm'; bone.use_deform = true",
    ],
)
def test_a_renamed_bone_keeps_its_weights_keys_and_followers(tools, scene, arm, mode, code):
    tools.world("pose", "Rig", bone="Lower", fx=40, frame=10)
    tools.spawn("Ball", z=3)
    tools.world("constraint", "Ball", kind="copy_location", reference="Rig", referenceBone="Lower")
    scene.frame_set(10)
    shape = rigs.points(scene.objects["Limb"])
    rigs.enter(arm, mode, ["Lower"])
    with reverted(tools, arm, f"{code}; coreai_world_pose('Rig', {{bone = 'Upper', scale = 1, frame = 5}})"):
        assert scene.objects["Limb"].vertex_groups.keys() == ["Upper", "Forearm"]
        assert scene.objects["Ball"].constraints[0].subtarget == "Forearm"
        assert posing.rotation_channel(arm.pose.bones["Forearm"]).curves
        assert mode == "EDIT" or np.allclose(rigs.points(scene.objects["Limb"]), shape, atol=1e-5)


def test_a_bone_does_not_take_a_name_that_is_in_use(tools, scene, arm):
    scene.objects["Limb"].vertex_groups.new(name="Mask")
    refused("has a bone", tools.world, "rename", "Rig", bone="Lower", newName="Upper")
    refused("has a vertex group", tools.world, "rename", "Rig", bone="Lower", newName="Mask")
    assert "Rename bones" in rigs.question_for(tools, "rename", "Rig", bone="Lower", newName="Forearm")


@MODES
def test_a_split_bone_shares_out_its_weights_and_nothing_moves(tools, scene, arm, mode):
    limb, ball = scene.objects["Limb"], tools.spawn("Ball", x=1, z=1)
    tools.world("attach", "Ball", reference="Rig", bone="Upper")
    tools.world("pose", "Rig", bone="Upper", fx=30)
    shape, place = rigs.points(limb), position(ball)
    rigs.enter(arm, mode, ["Upper"])
    with reverted(tools, arm, "coreai_world_armature{name = 'Rig', split = 'selected', pieces = 3}"):
        assert bones.selected(arm) == ["Upper", "Upper.001", "Upper.002"]
        bpy.ops.object.mode_set(mode="POSE")
        assert [bone.name for bone in arm.data.bones["Lower"].parent_recursive] == bones.selected(arm)[::-1]
        assert arm.data.bones["Lower"].use_connect
        assert np.allclose(rigs.points(limb), shape, atol=0.005)
        assert position(ball) == near(*place)
        arm.pose.bones["Upper.002"].scale = 2, 1, 2
        moved = np.linalg.norm(rigs.points(limb) - shape, axis=1) > 0.01
        heights = np.array([(limb.matrix_world @ vertex.co).z for vertex in limb.data.vertices])
        assert (moved[np.isclose(heights, 0.75)].all(), moved[heights < 0.3].any()) == (True, False)
        arm.pose.bones["Upper.002"].scale = 1, 1, 1
        bpy.ops.object.mode_set(mode=mode)


def test_the_last_bone_of_an_imported_limb_is_split_along_all_its_skin(tools, scene):
    """Such bones point across their limb."""
    joints = [
        {"name": f"J{n}", "parent": f"J{n - 1}" if n else "none", "head": [0, 0, z], "tail": [0.1, 0, z]}
        for n, z in enumerate((0, 0.2, 0.4, 0.6, 0.8))
    ]
    rig, limb = rigs.rig(tools, joints), rigs.limb(tools)
    tools.world("bind", "Limb", reference="Rig", bone="J4")
    assert "no vertices" not in tools.world("armature", "Rig", split="J4", pieces=3)
    assert [bone.head_local.z for bone in rig.data.bones[4:]] == near(0.8, 1.2, 1.6)
    assert limb.vertex_groups.keys() == ["J4", "J4.001", "J4.002"]
    assert "got no vertices" in tools.world("armature", "Rig", split="J4.001", pieces=12)


def test_weighting_some_vertices_names_the_bones_that_they_lose(tools, arm):
    said = tools.world("bind", "Limb", reference="Rig", bone="Lower", select={"min": {"z": 0.7}})
    assert 'no longer follow "Upper"' in said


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


def test_a_driver_that_reads_a_renamed_bone_goes_on_working(tools, scene, arm):
    limb = scene.objects["Limb"]
    limb.shape_key_add()
    driver = limb.shape_key_add(name="Bulge").driver_add("value").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = arm, 'pose.bones["Lower"].scale[0]'
    scene.frame_set(2)
    tools.world("rename", "Rig", bone="Lower", newName="Forearm")
    tools.world("pose", "Rig", bone="Forearm", scale=0.25)
    scene.frame_set(3)
    assert (driver.is_valid, limb.data.shape_keys.key_blocks["Bulge"].value) == (True, pytest.approx(0.25))


def test_a_bones_matrix_takes_no_keyframes(tools, arm):
    refused("Animate location", tools.lua, "bpy.data.objects.Rig.pose.bones.Lower.keyframe_insert('matrix')")
