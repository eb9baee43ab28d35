"""Playing actions, and making them with keyframes."""

import math

import bpy
import pytest
from mathutils import Vector

from support.components import components, give, path, reverted
from support.scenes import Tools, near, refused, reopen


def record(owner, name, data_path, start, end, index=0, struct=None):
    """An action of 11 frames, left unassigned."""
    struct = struct or owner
    for frame, value in ((1, start), (11, end)):
        getattr(struct, data_path)[index] = value
        struct.keyframe_insert(data_path, index=index, frame=frame)
    getattr(struct, data_path)[index] = start
    action = owner.animation_data.action
    action.name = name
    owner.animation_data.action = None
    return action


@pytest.fixture
def boss(tools):
    """It plays "walk", and has "jump" in a muted track."""
    boss = tools.spawn("Boss")
    jump, walk = record(boss, "jump", "location", 0, 3, 2), record(boss, "walk", "location", 0, 10)
    track = boss.animation_data.nla_tracks.new()
    track.strips.new("jump", 1, jump)
    track.mute = True
    boss.animation_data.action = walk
    if hasattr(walk, "slots"):
        boss.animation_data.action_slot = walk.slots[0]
    return boss


def listed(tools, name):
    return {row["name"]: row["playing"] for row in tools.world("list_animations", name)["animations"]}


def test_playing_one_animation_keeps_the_other_also_after_reopening(tools, boss, tmp_path):
    assert listed(tools, "Boss") == {"walk": True, "jump": False}
    tools.world("play_animation", "Boss", animationName="JUMP")
    reopen(tmp_path)
    assert listed(tools, "Boss") == {"walk": False, "jump": True}
    assert path("Boss", 11)[11][:] == near(0, 0, 3)
    bpy.context.scene.frame_set(1)
    tools.world("play_animation", "Boss", animationName="walk")
    assert path("Boss", 11)[11][:] == near(10, 0, 0)


def test_an_animation_plays_from_the_current_frame_and_can_loop(tools, scene, boss):
    scene.frame_set(30)
    tools.world("play_animation", "Boss", animationName="jump", loop=True)
    places = path("Boss", 55)
    assert [places[frame].z for frame in (20, 30, 35, 45, 55)] == pytest.approx(
        [0, 0, 1.5, 1.5, 1.5], abs=1e-4
    )
    scene.frame_set(5)
    tools.world("play_animation", "Boss", animationName="jump")
    places = path("Boss", 30)
    assert (places[10].z, places[30].z) == near(1.5, 3)


def test_an_animation_plays_at_a_speed_or_fills_the_timeline(tools, scene, boss):
    scene.frame_end = 60
    tools.world("play_animation", "Boss", animationName="jump", speed=0.5)
    assert path("Boss", 11)[11].z == pytest.approx(1.5)
    tools.world("play_animation", "Boss", animationName="jump", cycles=2)
    places = path("Boss", 60)
    assert (places[16].z, places[46].z, places[60].z) == near(1.5, 1.5, places[30].z)
    refused(
        "one or the other", tools.world, "play_animation", "Boss", animationName="jump", cycles=2, speed=2
    )


def test_going_to_the_present_frame_shows_its_keys_again(tools, scene, boss):
    scene.frame_set(6)
    assert "Nothing changed" in tools.world("set_frame", frame=6)
    boss.location.x = 99
    tools.world("set_frame", frame=6)
    assert boss.location.x == 5


def test_stop_holds_the_pose(tools, scene, boss):
    scene.frame_set(6)
    tools.world("stop_animation", "Boss")
    assert {place.x for place in path("Boss", 11).values()} == {5}
    assert listed(tools, "Boss") == {"walk": False, "jump": False}
    assert "playing nothing" in tools.world("stop_animation", "Boss")


@pytest.mark.parametrize("frame", [1, 6])
def test_play_and_stop_are_reverted(tools, scene, boss, frame):
    tools.spawn("Other")
    scene.frame_set(frame)
    with reverted(tools) as turn:
        for name in ("Boss", "Other"):
            turn.world("play_animation", name, animationName="jump")
        path("Boss", 9)
        turn.world("stop_animation", "Boss")
        scene.frame_set(frame)
    assert path("Boss", 11)[11][:] == near(10, 0, 0)


def test_a_group_plays_the_actions_that_fit_its_armature(tools):
    root = tools.spawn("Hero", "empty")
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    rig.parent = root
    record(rig, "wave", "location", 0, 2, struct=rig.pose.bones[0]).use_fake_user = True
    tools.spawn("Rock")
    assert listed(tools, "Rock") == {}
    refused("Make one with keyframe", tools.world, "play_animation", "Rock", animationName="wave")
    refused('Nearest: "wave"', tools.world, "play_animation", "Hero", animationName="waev")
    tools.world("play_animation", "Hero", animationName="wave")
    path("Hero", 11)
    assert rig.pose.bones[0].location.x == 2


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="Actions have slots from Blender 4.4 on.")
def test_each_object_plays_its_own_slot_of_a_shared_action(tools):
    action = bpy.data.actions.new("dance")
    for name, x in (("Left", -4), ("Right", 4)):
        obj = tools.spawn(name)
        obj.animation_data_create().action = action
        obj.animation_data.action_slot = action.slots.new("OBJECT", name)
        for frame, obj.location.x in ((11, x), (1, 0)):
            obj.keyframe_insert("location", frame=frame)
        obj.animation_data_clear()
    for name in ("Left", "Right"):
        tools.world("play_animation", name, animationName="dance")
    assert [path(name, 11)[11].x for name in ("Left", "Right")] == [-4, 4]


def test_one_keyframe_makes_a_motion_from_where_the_object_is(tools, scene):
    box = tools.spawn("Box", y=2)
    tools.world("keyframe", "Box", frame=11, x=10, interpolation="linear")
    assert box.location[:] == (0, 2, 0)
    tools.world("keyframe", "Box", frame=300, z=1, scale=2)
    places = path("Box", 11)
    assert (places[3][:], scene.frame_end) == (near(2, 2, 0), 300)
    scene.frame_set(300)
    assert (box.location[:], box.scale[:]) == ((10, 2, 1), (2, 2, 2))


@pytest.mark.parametrize(("axes", "field", "facing"), [("blender", "fz", 1), ("unity", "fy", -1)])
def test_a_whole_turn_is_not_lost(scene, axes, field, facing):
    tools = Tools(axes=axes)
    box = tools.spawn("Box")
    box.rotation_mode = "QUATERNION"
    tools.world("keyframe", "Box", frame=41, interpolation="linear", **{field: 360})
    scene.frame_set(11)
    assert box.matrix_world.col[0].xyz[:] == near(0, facing, 0)


def test_component_properties_and_visibility_are_keyed_on_that_object_alone(tools, scene):
    lamp = tools.spawn("Lamp", color="red")
    tools.spawn("Twin", color="red")
    give(tools, "Lamp", "light", intensity=2)
    key = {"frame": 11, "interpolation": "linear"}
    tools.world("keyframe", "Lamp", componentType="light", properties={"intensity": 0}, **key)
    tools.world("keyframe", "Lamp", componentType="meshrenderer", properties='{"color": "blue"}', **key)
    tools.world("keyframe", "Lamp", frame=20, active=False)
    scene.frame_set(6)
    found = components(tools, "Lamp")
    assert (found["light"]["intensity"], found["meshrenderer"]["color"]) == (1, "#bc00bc")
    assert components(tools, "Twin")["meshrenderer"]["color"] == "#ff0000"
    assert "has keyframes on intensity" in give(tools, "Lamp", "light", intensity=5)
    assert not lamp.hide_render
    scene.frame_set(20)
    assert [obj.hide_render for obj in (lamp, *lamp.children)] == [True, True]
    refused(
        "These can: spotAngle",
        tools.world,
        "keyframe",
        "Lamp",
        frame=2,
        componentType="light",
        properties={"type": "spot"},
    )


def test_keyframes_spare_a_shared_action_and_are_reverted(tools, scene, boss):
    twin = boss.copy()
    scene.collection.objects.link(twin)
    tools.world("set_color", "Boss", stringValue="red")
    give(tools, "Boss", "meshrenderer", metallic=1)
    tools.world("keyframe", "Boss", frame=11, x=4)
    assert (path("Boss", 11)[11].x, twin.location.x) == (4, 10)
    before = path("Boss", 20)
    scene.frame_set(1)
    with reverted(tools) as turn:
        turn.world("keyframe", "Boss", frame=11, x=-1, fz=90)
        turn.world("keyframe", "Boss", frame=400, y=3, active=False)
        turn.world("keyframe", "Boss", frame=5, componentType="meshrenderer", properties={"alpha": 0})
        turn.world("turntable", "Boss")
    assert path("Boss", 20) == before


def test_a_keyed_collider_pushes_bodies(tools):
    tools.spawn("Paddle", x=-2)
    give(tools, "Paddle", "boxcollider")
    tools.spawn("Puck")
    give(tools, "Puck", "rigidbody", useGravity=False)
    tools.world("keyframe", "Paddle", frame=24, x=2)
    assert path("Puck", 24)[24].x > 2.9
    assert "isKinematic" in tools.world("keyframe", "Puck", frame=5, z=1)


def test_a_turntable_turns_once_about_the_vertical_and_loops(tools, scene):
    scene.frame_end = 40
    vase = tools.spawn("Vase", fx=90)
    tools.world("turntable", "Vase", seconds=1)
    tools.world("turntable", "Vase")
    for frame, heading in ((11, (0, 1, 0)), (31, (0, -1, 0)), (41, (1, 0, 0))):
        scene.frame_set(frame)
        assert vase.matrix_world.col[0].xyz[:] == near(*heading)
        assert vase.matrix_world.col[1].xyz[:] == near(0, 0, 1)


def test_an_orbit_keeps_the_subject_in_the_middle(tools, scene):
    scene.frame_end = 40
    tools.spawn("Vase", x=3)
    refused("no camera", tools.world, "turntable", "Vase", orbit=True)
    tools.spawn("Eye", "empty", x=3, y=-5, fx=90)
    give(tools, "Eye", "camera")
    with reverted(tools) as turn:
        for _ in range(2):
            turn.world("turntable", "Vase", orbit=True)
        assert path("Eye", 11)[11][:] == near(8, 0, 0)
        ahead = scene.camera.matrix_world @ Vector((0, 0, -5))
        assert math.dist(ahead, (3, 0, 0)) < 1e-4
        scene.frame_set(1)


@pytest.mark.parametrize("first_is_a_strip", [False, True])
def test_a_later_clip_blends_in_and_keeps_what_came_before(tools, scene, boss, first_is_a_strip):
    scene.frame_end = 12
    if first_is_a_strip:
        tools.world("play_animation", "Boss", animationName="walk", loop=True)
    walked = path("Boss", 6)[6].x
    scene.frame_set(1)
    with reverted(tools) as turn:
        turn.world("play_animation", "Boss", animationName="jump", startFrame=8, blendFrames=10)
        places = path("Boss", 18)
        assert (places[6].x, places[6].z, places[13].z, places[18].z) == near(walked, 0, 0.75, 3)
        assert scene.frame_end == 18
        scene.frame_set(1)
    refused(
        "whole timeline", tools.world, "play_animation", "Boss", animationName="jump", cycles=2, startFrame=3
    )


def test_a_strip_that_keeps_another_actions_name_does_not_stand_for_it(tools, boss):
    tools.world("stop_animation", "Boss")
    tracks = boss.animation_data.nla_tracks
    tracks.remove(tracks[1])
    tracks[0].strips[0].name = "walk"
    tools.world("play_animation", "Boss", animationName="walk")
    assert path("Boss", 11)[11][:] == near(10, 0, 0)


def test_a_value_for_an_absolute_shape_key_is_refused_with_what_to_set(tools):
    blob = tools.spawn("Blob")
    tools.world("shape_key", "Blob", shapeKey="Up", move=[0, 0, 1])
    blob.data.shape_keys.use_relative = False
    refused("eval_time", tools.world, "shape_key", "Blob", shapeKey="Up", value=1)


def test_a_path_is_named_after_the_whole_of_its_object(tools):
    tools.spawn("RobotArmature")
    tools.world("follow_path", "RobotArmature", points=[[0, 0, 0], [1, 0, 0]])
    assert "RobotArmature Path" in bpy.data.objects
