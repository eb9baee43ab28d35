import itertools

import bpy
import numpy as np
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.transaction import Transaction
from support import rigs
from support.oracle import assert_unchanged, state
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


@pytest.mark.parametrize("kind", ["hinge", "point", "generic"])
def test_a_ball_on_a_joint_swings_at_its_distance(tools, scene, kind):
    scene.frame_end = 20
    tools.spawn("Hook", z=5, scale=0.2), tools.spawn("Ball", "sphere", x=3, z=5)
    rigs.taken_back(tools, "joint", "Ball", reference="Hook", kind=kind)
    tools.world("joint", "Ball", reference="Hook", kind=kind)
    path = played(scene, ["Ball"])[:, 0, :3, 3]
    assert np.linalg.norm(path - (0, 0, 5), axis=1) == pytest.approx(3, abs=0.05)
    assert path[-1, 2] < 3
    tools.world("bake_keyframes")
    assert scene.objects.keys() == ["Hook", "Ball"]
    assert played(scene, ["Ball"])[-1, 0, :3, 3].tolist() == near(*path[-1], within=1e-3)


@pytest.mark.parametrize(
    ("kind", "axis", "falls"),
    [("fixed", "z", 0), ("slider", "x", 0), ("slider", "z", 3.3), ("piston", "z", 3.3)],
)
def test_a_fixed_joint_holds_and_a_slider_lets_go_along_its_axis(tools, scene, kind, axis, falls):
    scene.frame_end = 21
    tools.spawn("Post", z=5, scale=0.2), tools.spawn("Load", x=1, z=5)
    tools.world("joint", "Load", reference="Post", kind=kind, axis=axis)
    assert played(scene, ["Load"])[-1, 0, :3, 3].tolist() == near(1, 0, 5 - falls, within=0.15)


def test_a_spring_bounces_and_a_motor_turns_a_hinged_wheel(tools, scene):
    scene.frame_end = 48
    tools.spawn("Post", z=5, scale=0.2), tools.spawn("Load", z=3), tools.spawn("Wheel", y=3, z=5)
    tools.world("joint", "Load", reference="Post", kind="spring")
    for kind in ("hinge", "motor"):
        tools.world("joint", "Wheel", reference="Post", kind=kind, newName=kind)
    load, wheel = played(scene, ["Load", "Wheel"]).swapaxes(0, 1)
    assert 0.5 < load[:, 2, 3].min() < load[-1, 2, 3] - 0.5
    assert wheel[-1, :3, 3].tolist() == near(0, 3, 5, within=0.02)
    assert wheel[-1, 0, 0] < 0.5 < 0.99 < wheel[-1, 1, 1]


def test_links_that_overlap_hang_still_once_they_are_not_solid(tools, scene):
    scene.frame_end = 20
    names = ["Hook", "Upper", "Lower", "Ball"]
    for number, name in enumerate(names):
        tools.spawn(name, z=5 - 0.7 * number)
    assert "solid: false" in tools.world("joint", "Upper", reference="Hook")
    tools.world("destroy", "Upper to Hook")
    for above, name in itertools.pairwise(names):
        assert "overlap" not in tools.world("joint", name, reference=above, solid=name == "Ball")
    poses = played(scene, names)
    assert poses[-1] == pytest.approx(poses[0], abs=0.01)


def test_a_light_chain_holds_a_heavy_ball_and_bakes(tools, scene):
    """Each link is simulated by a stand-in, whose constraint the bake removes before the stand-in goes."""
    scene.frame_end, names = 30, ["Hook", *(f"Link {number}" for number in range(8))]
    tools.spawn("Hook", z=5, scale=0.2)
    for number, (above, name) in enumerate(itertools.pairwise(names)):
        tools.spawn(name, x=0.3 * number + 0.15, z=5, scale=0.3, bevel=0.01)
        tools.world("joint", name, reference=above, solid=False, at=[0.3 * number, 0, 5])
    load = {"componentType": "rigidbody", "propertyName": "mass"}
    assert "will stretch" in tools.component("set", names[-1], floatValue=90_000, **load)
    assert "Note" not in tools.component("set", names[-1], floatValue=800, **load)
    tools.world("bake_keyframes")
    reach = np.linalg.norm(played(scene, names[-1:])[:, 0, :3, 3] - (0, 0, 5), axis=1)
    assert reach.max() < 2.25 * 1.02
    assert sorted(scene.objects.keys()) == names


def test_a_script_limits_and_breaks_a_joint(tools, scene):
    scene.frame_end = 30
    tools.spawn("Hook", z=5, scale=0.2), tools.spawn("Ball", "sphere", x=3, z=5)
    tools.world("joint", "Ball", reference="Hook", kind="hinge", newName="Pin")
    pin = "local pin = bpy.data.objects.Pin.rigid_body_constraint "
    tools.lua(pin + "pin.use_limit_ang_z, pin.limit_ang_z_lower, pin.limit_ang_z_upper = true, -0.1, 0.1")
    assert played(scene, ["Ball"])[-1, 0, 2, 3] == pytest.approx(4.7, abs=0.1)
    tools.lua(pin + "pin.use_breaking, pin.breaking_threshold = true, 0")
    assert played(scene, ["Ball"])[-1, 0, 2, 3] < 0
    refused("solid = false", tools.lua, pin + "pin.disable_collisions = true")
    refused("its kind.*coreai_world_joint", tools.lua, pin + "pin.type = 'MOTOR'")


@pytest.mark.parametrize(
    "code",
    [
        "coreai_world_duplicate('Pin')",
        "coreai_world_rename('Pin', 'Other')",
        "bpy.data.objects.Pin.location.x = 1",
        "coreai_world_destroy('Pin')",
    ],
)
def test_the_simulation_starts_over_after_a_change_to_a_joint(tools, scene, code):
    """Stepping on would show the old joint, or read the record of one that has been freed."""
    tools.spawn("Hook", z=5, scale=0.2), tools.spawn("Ball", "sphere", x=3, z=5)
    tools.world("joint", "Ball", reference="Hook", newName="Pin")
    for frame in range(1, 5):
        scene.frame_set(frame)
    before, frames = state(), []
    bpy.app.handlers.frame_change_pre.append(lambda scene, *_: frames.append(scene.frame_current))
    with Transaction(tools.settings) as transaction:
        transaction.tools()["execute_lua"].run({"code": f"{code} bpy.context.scene.frame_set(5)"}, Cancel())
        assert 1 in frames[: frames.index(5)]
        frames.clear()
        transaction.revert()
    assert 1 in frames
    assert_unchanged(before)


@pytest.mark.parametrize("turn", [0, 30])
def test_a_wall_of_bevelled_bricks_stands_until_it_is_hit(tools, scene, turn):
    scene.frame_end = 24
    tools.spawn("Floor", z=-0.5, scaleX=20, scaleY=20), tools.spawn("Wall", "empty")
    tools.lua("""for row = 0, 11 do for place = 0, 2 - row % 2 do
        coreai_world_spawn{prefab = "cube", name = "Brick " .. row .. " " .. place, parent = "Wall",
          bevel = 0.01,
          y = (place + row % 2 / 2) * 0.5, z = 0.09 + row * 0.18, scaleX = 0.24, scaleY = 0.49, scaleZ = 0.18}
        end end""")
    tools.world("change", "Wall", fz=turn)
    tools.world("add_physics", targetNames=["Brick*"], mass=20)
    assert "not been played" in tools.world("set_frame", frame=20)
    top = played(scene, ["Brick 11 0"])[:, 0, :3, 3]
    assert np.abs(top - top[0]).max() < 0.02
    assert "Note" not in tools.world("set_frame", frame=20)


def test_add_physics_takes_a_mass_and_tells_of_a_stand_in(tools):
    brick, _ = tools.spawn("Brick", z=2), tools.spawn("Group", "empty", x=4, z=2)
    tools.spawn("Part", stringValue="Group")
    told = tools.world("add_physics", targetNames=["Brick", "Group"], mass=2.5)
    assert (brick.rigid_body.mass, bpy.data.objects["Group.Body"].rigid_body.mass) == (2.5, 2.5)
    assert 'stand-in is simulated for "Group"' in told
    tools.component("add", "Brick", componentType="light")
    refused("only backs", tools.world, "apply_force", "Brick.Light", fx=1)


@pytest.mark.parametrize(
    ("topic", "action"),
    [("bake physics to keyframes", "bake_keyframes"), ("rigid body joint hinge pendulum", "joint")],
)
def test_help_finds_them(tools, topic, action):
    assert next(iter(tools.world("help", topic=topic)["actions"]["world_command"])).startswith(action)
