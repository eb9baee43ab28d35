"""A rigid body bake comes back frame for frame, though simulating the scene would no longer give it."""

import bpy
import numpy as np
import pytest

from coreai_addon.agent.settings import Settings
from coreai_addon.scene.core import timeline
from support import trials
from support.oracle import state
from support.trials import Call

BODIES = ("Brick", "Ball", "Dropped")


def played(scene):
    poses = []
    for frame in range(1, scene.frame_end + 1):
        timeline.go_to(scene, frame)
        poses.append([np.array(scene.objects[name].matrix_world) for name in BODIES])
    timeline.go_to(scene, 5)
    return np.array(poses)


@pytest.fixture
def baked(tools, scene):
    scene.frame_end = 16
    tools.spawn("Floor", z=-0.5, scaleX=20, scaleY=20), tools.spawn("Lamp", "empty", x=9)
    tools.spawn("Brick", z=1.5, fx=30, scaleX=2), tools.spawn("Ball", "sphere", x=0.3, z=3)
    dropped = tools.spawn("Dropped", x=4, z=2)
    tools.world("add_physics", targetNames=list(BODIES))
    for frame, is_held in ((1, True), (6, False)):
        dropped.rigid_body.kinematic = is_held
        dropped.keyframe_insert("rigid_body.kinematic", frame=frame)
    scene.frame_set(1)
    bpy.ops.ptcache.bake_all(bake=True)
    return played(scene)


@pytest.mark.parametrize(
    "call",
    [
        Call("world_command", "move_by", {"targetName": "Brick", "x": 3}),
        Call("world_command", "destroy", {"targetName": "Brick"}),
        Call("world_command", "destroy", {"targetName": "Floor"}),
        Call("world_command", "duplicate", {"targetName": "Ball"}),
        Call("world_command", "apply_force", {"targetName": "Lamp", "fx": 3}),
        Call("world_command", "joint", {"targetName": "Ball", "reference": "Brick"}),
        Call("world_command", "bake_keyframes", {}),
        Call("component_command", "remove", {"targetName": "Brick", "componentType": "rigidbody"}),
    ],
    ids=lambda call: call.action,
)
def test_a_bake_from_before_the_user_changed_gravity_and_the_rate(scene, baked, call):
    scene.gravity, scene.render.fps = (3, 0, -20), 50
    assert played(scene) == pytest.approx(baked, abs=1e-6)
    assert trials.revert_after([call], Settings(), state()) == 1
    assert scene.rigidbody_world.point_cache.is_baked
    assert played(scene) == pytest.approx(baked, abs=1e-5)


def test_a_new_frame_rate_says_what_it_does_to_a_bake(tools, scene, baked):
    assert "baked physics" in tools.world("set_render", fps=48)
    assert played(scene) == pytest.approx(baked, abs=1e-6)
