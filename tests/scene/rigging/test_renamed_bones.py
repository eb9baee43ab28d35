"""All that names a bone follows it to its new name, and comes back in a revert."""

import bpy
import numpy as np
import pytest

from coreai_addon.scene.animation import fcurves
from coreai_addon.scene.rigging import posing
from support import rigs
from support.rigs import MODES, reverted
from support.scenes import refused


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


def test_a_renamed_bone_is_followed_by_clips_that_nothing_plays(tools, arm):
    tools.world("pose", "Rig", bone="Lower", fx=40, frame=10)
    clip, slot = arm.animation_data.action, getattr(arm.animation_data, "action_slot", None)
    clip.use_fake_user, arm.animation_data.action = True, None
    with reverted(tools, arm, "coreai_world_rename('Rig', 'Forearm', {bone = 'Lower'})"):
        assert {curve.data_path.split('"')[1] for curve in fcurves.curves(clip, slot)} == {"Forearm"}
    rigs.rig(tools, name="Other")
    assert "still key the old name" in tools.world("rename", "Rig", bone="Lower", newName="Forearm")


def test_a_bone_is_not_renamed_where_keys_would_be_lost_or_mixed(tools, arm):
    tools.world("pose", "Rig", bone="*", fx=40, frame=10)
    tools.world("armature", "Rig", remove="Lower")
    arm.children[0].vertex_groups.remove(arm.children[0].vertex_groups["Lower"])
    refused("has keys of a bone", tools.world, "rename", "Rig", bone="Upper", newName="Lower")
    rigs.rig(tools, name="Other").animation_data_create().action = arm.animation_data.action
    refused("another armature too", tools.world, "rename", "Rig", bone="Upper", newName="Arm")


def test_a_bone_is_not_renamed_under_a_linked_mesh(tools, scene, arm, tmp_path):
    limb, path = scene.objects["Limb"], str(tmp_path / "skin.blend")
    bpy.data.libraries.write(path, {limb.data})
    with bpy.data.libraries.load(path, link=True) as (source, taken):
        taken.meshes = source.meshes
    limb.data = taken.meshes[0]
    refused("would keep the old name", tools.world, "rename", "Rig", bone="Lower", newName="Forearm")
