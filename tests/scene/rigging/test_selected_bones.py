"""The bones that the user has selected, in Pose Mode and in Edit Mode. The user stays in that mode."""

import pytest

from coreai_addon.scene.rigging import bones
from support import rigs
from support.rigs import MODES, reverted
from support.scenes import refused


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


def test_a_bones_matrix_takes_no_keyframes(tools, arm):
    refused("Animate location", tools.lua, "bpy.data.objects.Rig.pose.bones.Lower.keyframe_insert('matrix')")


@pytest.mark.parametrize("change", ["split", "remove"])
def test_the_users_selection_comes_back_after_a_select_and_a_change(tools, arm, change):
    rigs.enter(arm, "POSE", ["Lower"])
    code = "coreai_world_select({}, {bone = 'Upper'})\n"
    code += f"coreai_world_armature{{name = 'Rig', {change} = 'Upper'}}"
    with reverted(tools, arm, code):
        assert "Lower" not in bones.selected(arm)


def test_bone_collections_that_trade_names_come_back_and_list_their_bones_in_edit_mode(tools, arm):
    arm.data.collections.new("A").assign(arm.data.bones["Lower"])
    arm.data.collections.new("Z")
    rigs.enter(arm, "EDIT", ["Lower"])
    code = "local all = bpy.context.object.data.collections; report(all.A.bones[0].name); "
    with reverted(tools, arm, code + "all.A.name = 'Q'; all.Z.name = 'A'") as report:
        assert (report, arm.data.collections.keys()) == ("Lower", ["Q", "A"])


def test_a_locked_bone_is_not_selected(tools, arm):
    arm.data.bones["Upper"].hide_select = True
    refused("hidden or locked", tools.world, "select", "Rig", bone="Upper")
