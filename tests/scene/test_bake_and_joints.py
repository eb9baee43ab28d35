import bpy
import numpy as np
import pytest

from support import rigs
from support.scenes import near, refused


def played(scene, names):
    poses = []
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        poses.append([np.array(bpy.data.objects[name].matrix_world) for name in names])
    scene.frame_set(1)
    return np.array(poses)


def test_baked_bodies_and_groups_move_as_they_were_simulated(tools, scene):
    scene.frame_end = 24
    tools.spawn("Floor", z=-0.5, scaleX=20, scaleY=20)
    tools.spawn("Brick", z=2, fx=30, scaleX=2).rotation_mode = "QUATERNION"
    tools.spawn("Group", "empty", x=4, z=2, fy=20)
    tools.spawn("Part", stringValue="Group")
    tools.world("add_physics", targetNames=["Brick", "Group"])
    tools.world("set_velocity", "Brick", fy=2)
    simulated = played(scene, ["Brick", "Part"])
    rigs.taken_back(tools, "bake_keyframes", None)
    assert "Baked 2 objects" in tools.lua("report(coreai_world_bake_keyframes())")
    assert [obj.name for obj in scene.objects if obj.rigid_body or obj.constraints] == ["Floor"]
    assert simulated[-1, :, 2, 3].max() < 1.5
    assert played(scene, ["Brick", "Part"]) == pytest.approx(simulated, abs=1e-3)


def test_constraints_and_drivers_are_baked_under_a_parent_after_a_question(tools, scene):
    scene.frame_end = 12
    tools.spawn("Base", fz=30, scale=2), tools.spawn("Lead", y=3)
    wheel = tools.spawn("Wheel", x=1, stringValue="Base")
    tools.world("driver", "Wheel", path="fz", expression="frame * 50")
    tools.world("keyframe", "Lead", frame=12, y=8)
    tools.world("constraint", "Wheel", kind="copy_location", reference="Lead")
    before = played(scene, ["Wheel"])
    refused("nothing to bake", tools.world, "bake_keyframes", "Base")
    refused("must be after", tools.world, "bake_keyframes", "Wheel", endFrame=1)
    assert rigs.question_for(tools, "bake_keyframes", "Wheel").startswith("Bake to keyframes")
    tools.world("bake_keyframes", "Wheel")
    assert (len(wheel.constraints), len(wheel.animation_data.drivers)) == (0, 0)
    assert played(scene, ["Wheel"]) == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize("kind", ["hinge", "point"])
def test_a_ball_on_a_joint_swings_at_its_distance(tools, scene, kind):
    scene.frame_end = 20
    tools.spawn("Hook", z=5, scale=0.2), tools.spawn("Ball", "sphere", x=3, z=5)
    rigs.taken_back(tools, "joint", "Ball", reference="Hook", kind=kind)
    tools.world("joint", "Ball", reference="Hook", kind=kind)
    path = played(scene, ["Ball"])[:, 0, :3, 3]
    assert np.linalg.norm(path - (0, 0, 5), axis=1) == pytest.approx(3, abs=0.05)
    assert path[-1, 2] < 3
    tools.world("bake_keyframes")
    assert played(scene, ["Ball"])[-1, 0, :3, 3].tolist() == near(*path[-1], within=1e-3)


@pytest.mark.parametrize(
    ("topic", "action"),
    [("bake physics to keyframes", "bake_keyframes"), ("rigid body joint hinge pendulum", "joint")],
)
def test_help_finds_them(tools, topic, action):
    assert next(iter(tools.world("help", topic=topic)["actions"]["world_command"])).startswith(action)
