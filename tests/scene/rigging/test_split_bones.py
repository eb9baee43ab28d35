"""A bone that is cut into a chain leaves the skin, and what it carried, where they were."""

import bpy
import numpy as np

from coreai_addon.scene.rigging import bones
from support import rigs
from support.rigs import MODES, reverted
from support.scenes import near, position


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
    assert tools.examine("inspect", "Rig", bone="J1")["runsTo"] == near(0, 0, 0.4)
    assert "no vertices" not in tools.world("armature", "Rig", split="J4", pieces=3)
    assert [bone.head_local.z for bone in rig.data.bones[4:]] == near(0.8, 1.2, 1.6)
    assert limb.vertex_groups.keys() == ["J4", "J4.001", "J4.002"]
    assert "got no vertices" in tools.world("armature", "Rig", split="J4.001", pieces=12)


def test_weighting_some_vertices_names_the_bones_that_they_lose(tools, arm):
    said = tools.world("bind", "Limb", reference="Rig", bone="Lower", select={"min": {"z": 0.7}})
    assert 'no longer follow "Upper"' in said


def test_both_halves_of_a_mirrored_mesh_follow_their_own_pieces(tools, scene):
    rigs.rig(tools, [{"name": "Arm.L", "head": [0.2, 0, 1], "tail": [1.2, 0, 1]}], mirror=True)
    tools.world("tube", "Limb", points=[[0.2 + step / 8, 0, 1] for step in range(9)], radius=0.1)
    limb = scene.objects["Limb"]
    limb.modifiers.new("Mirror", "MIRROR").mirror_object = tools.spawn("Middle", "empty")
    tools.world("bind", "Limb", reference="Rig", bone="Arm.L")
    tools.world("pose", "Rig", bone="Arm.L", fz=60)
    shape = rigs.points(limb)
    assert "Mirror" not in tools.world("armature", "Rig", split="Arm.*")
    assert np.allclose(rigs.points(limb), shape, atol=0.005)
    assert "opposite bone needs" in tools.world("armature", "Rig", split="Arm.L")


def test_a_split_lengthens_ik_and_names_what_now_means_one_piece(tools):
    rig = rigs.rig(tools, rigs.LEGS)
    follow = tools.spawn("Patch").constraints.new("COPY_LOCATION")
    follow.target, follow.subtarget, follow.head_tail = rig, "Thigh.L", 1
    assert 'those of "Patch"' in tools.world("armature", "Rig", split="Thigh.L", pieces=3)
    assert rig.pose.bones["Shin.L"].constraints[0].chain_count == 4


def test_a_bone_is_split_while_its_skin_is_being_edited(tools, scene, arm):
    rigs.enter(limb := scene.objects["Limb"], "EDIT")
    tools.world("armature", "Rig", split="Upper")
    assert (limb.mode, limb.vertex_groups.keys()) == ("EDIT", ["Upper", "Lower", "Upper.001"])
