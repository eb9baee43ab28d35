"""Physics, measured by stepping frames."""

import math

import bpy
import pytest

from support.components import components, floor, give, path, reverted, velocity
from support.scenes import Tools, near, refused, reopen

G = 9.81


def weightless(tools, name="Ball", prefab="sphere", **fields):
    obj = tools.spawn(name, prefab, **fields)
    give(tools, name, "rigidbody", useGravity=False)
    return obj


def resting_height(name, frames=72):
    places = path(name, frames)
    assert velocity(places, frames) == near(0, 0, 0, within=0.02)
    return pytest.approx(places[frames].z, abs=0.02)


def test_a_velocity_is_kept_also_after_reopening(tools, tmp_path):
    tools.spawn("Ball", "sphere", z=100)
    tools.world("set_velocity", "Ball", fx=10)
    for _ in range(2):
        places = path("Ball", 26)
        assert velocity(places, 2) == near(10, 0, 0, within=0.01)
        assert velocity(places, 26) == near(10, 0, -G * 23.5 / 24, within=0.05)
        reopen(tmp_path)


def test_an_impulse_gives_impulse_over_mass_and_follows_a_later_mass(tools):
    ball = weightless(tools, x=3, y=-2, z=7, fx=40)
    give(tools, "Ball", "rigidbody", mass=4)
    assert "[0, 25, 12.5] m/s" in tools.world("apply_force", "Ball", fx=0, fy=100, fz=50)
    assert velocity(path("Ball", 10), 10) == near(0, 25, 12.5, within=0.05)
    assert ball.matrix_world.to_euler()[:] == near(math.radians(40), 0, 0, within=1e-3)
    give(tools, "Ball", "rigidbody", mass=10)
    assert velocity(path("Ball", 10), 10) == near(0, 10, 5, within=0.05)


def test_pushes_at_one_frame_compose_in_order(tools):
    weightless(tools)
    tools.world("apply_force", "Ball", fx=1)
    tools.world("apply_force", "Ball", fx=1, fy=3)
    assert velocity(path("Ball", 5), 5) == near(2, 3, 0, within=0.01)
    bpy.context.scene.frame_set(1)
    tools.world("set_velocity", "Ball", fz=5)
    assert velocity(path("Ball", 5), 5) == near(0, 0, 5, within=0.01)
    tools.world("apply_force", "Ball", fx=2, frame=1)
    assert velocity(path("Ball", 5), 5) == near(2, 0, 5, within=0.01)


def test_a_push_in_flight_acts_from_where_the_body_is(tools, scene):
    ball = weightless(tools)
    tools.world("set_velocity", "Ball", fx=6)
    path("Ball", 13)
    tools.world("apply_force", "Ball", fy=2)
    assert (scene.frame_current, ball.matrix_world.translation[:]) == (13, near(3, 0, 0, within=0.01))
    tools.world("set_velocity", "Ball", fz=-1, frame=20)
    places = path("Ball", 25)
    assert [velocity(places, frame) for frame in (13, 15, 22)] == [
        near(*expected, within=0.02) for expected in ((6, 0, 0), (6, 2, 0), (0, 0, -1))
    ]


@pytest.mark.parametrize("baked", [False, True])
def test_a_change_never_replays_the_old_cache(tools, scene, baked):
    ball = weightless(tools)
    tools.world("set_velocity", "Ball", fx=24)
    path("Ball", 30)
    if baked:
        bpy.ops.ptcache.bake_all()
    scene.frame_set(1)
    assert ("discarded" in tools.world("change", "Ball", y=5)) == baked
    scene.frame_set(20)
    assert ball.matrix_world.translation.y == pytest.approx(5, abs=1e-3)
    assert path("Ball", 11)[11][:] == near(10, 5, 0, within=0.01)
    assert ball.matrix_world.to_euler()[:] == near(0, 0, 0, within=1e-3)


def test_a_bake_outlives_a_new_colour_but_not_a_new_mass(tools, scene):
    weightless(tools)
    scene.rigidbody_world.point_cache.frame_end = 10
    bpy.ops.ptcache.bake_all()
    tools.world("set_color", "Ball", stringValue="red")
    give(tools, "Ball", "light")
    give(tools, "Ball", "rigidbody")
    assert scene.rigidbody_world.point_cache.is_baked
    assert "discarded" in give(tools, "Ball", "rigidbody", mass=2)
    assert not scene.rigidbody_world.point_cache.is_baked


def test_a_scene_whose_physics_has_played_can_be_reloaded(tools, tmp_path):
    weightless(tools)
    tools.world("set_velocity", "Ball", fx=24)
    reopen(tmp_path)
    for _ in range(3):
        tools.world("apply_force", "Ball", fy=5)
        path("Ball", 5)
        tools.world("reload_scene")
        assert tools.examine("simulate", seconds=0.5)["bodies"][0]["x"] == pytest.approx(12, abs=0.01)
        assert path("Ball", 5)[5][:] == near(4, 0, 0, within=0.01)


def test_a_pushed_body_can_be_moved_by_hand(tools, tmp_path):
    weightless(tools)
    tools.world("set_velocity", "Ball", fx=24)
    reopen(tmp_path)
    ball = bpy.data.objects["Ball"]
    ball.location = (0, 5, 3)
    assert path("Ball", 11)[11][:] == near(10, 5, 3, within=0.01)
    assert ball.matrix_world.to_euler()[:] == near(0, 0, 0, within=1e-3)


def test_playing_may_begin_with_the_second_frame(tools, scene):
    ball = weightless(tools, y=5)
    tools.world("set_velocity", "Ball", fx=24)
    for frame in (2, 3):
        scene.frame_set(frame)
    assert ball.matrix_world.translation[:] == near(2, 5, 0, within=0.01)


def test_a_weightless_body_hangs_still_and_responds_to_a_hit(tools):
    weightless(tools, "Target", z=5)
    assert path("Target", 120)[120][:] == near(0, 0, 5, within=0.005)
    weightless(tools, "Shot", x=-3, z=5)
    tools.world("set_velocity", "Shot", fx=8, frame=1)
    assert velocity(path("Target", 24), 24) == near(4, 0, 0, within=0.3)


def test_gravity_scale_drag_and_kinematic(tools):
    for name, x, values in (
        ("Half", 0, {"gravityScale": 0.5}),
        ("Balloon", 3, {"gravityScale": -1}),
        ("Held", 6, {"isKinematic": True}),
        ("Slowed", 9, {"useGravity": False, "drag": 1}),
    ):
        tools.spawn(name, y=x)
        give(tools, name, "rigidbody", **values)
    tools.world("set_velocity", "Slowed", fx=10)
    assert velocity(path("Half", 25), 25)[2] == pytest.approx(-G / 2, rel=0.03)
    assert velocity(path("Balloon", 25), 25)[2] == pytest.approx(G, rel=0.03)
    assert path("Held", 25)[25].z == 0
    assert velocity(path("Slowed", 26), 26)[0] == pytest.approx(10 / math.e, rel=0.03)
    refused("Set isKinematic to 0", tools.world, "apply_force", "Held", fx=1)


def test_a_2d_body_stays_in_its_plane_and_rolls_in_it(tools):
    tools.spawn("Slope", fx=20, fy=25, scaleX=30, scaleY=30)
    give(tools, "Slope", "boxcollider")
    wheel = tools.spawn("Wheel", "sphere", y=1, z=3)
    give(tools, "Wheel", "rigidbody2d")
    give(tools, "Wheel", "spherecollider")
    assert "dropped" in tools.world("apply_force", "Wheel", fy=5)
    places = path("Wheel", 60)
    assert max(abs(place.y - 1) for place in places.values()) < 0.01
    assert places[60].x > 3
    assert wheel.matrix_world.col[1].xyz[:] == near(0, 1, 0, within=0.02)


def test_a_body_passes_through_a_trigger_and_rests_on_a_collider(tools):
    floor(tools)
    tools.spawn("Gate", z=2, scale=2)
    give(tools, "Gate", "boxcollider", isTrigger=True)
    tools.spawn("Crate", z=5)
    give(tools, "Crate", "rigidbody")
    assert resting_height("Crate") == 0.5
    give(tools, "Gate", "boxcollider", isTrigger=False)
    assert resting_height("Crate") == 3.5
    tools.world("set_active", "Gate", active=False)
    assert resting_height("Crate") == 0.5
    tools.world("set_active", "Gate")
    assert resting_height("Crate") == 3.5
    tools.world("destroy", "Gate")
    assert resting_height("Crate") == 0.5


@pytest.mark.parametrize("owner", ["cube", "empty"])
@pytest.mark.parametrize(
    ("kind", "values", "top"),
    [
        ("boxcollider", {"size": [4, 4, 2], "center": [0, 0, 0.5]}, 3),
        ("spherecollider", {"radius": 1}, 2),
        ("capsulecollider", {"radius": 0.5, "height": 2.5}, 2.5),
    ],
)
def test_a_collider_has_its_size_times_the_scale(tools, owner, kind, values, top):
    tools.spawn("Post", owner, scale=2)
    give(tools, "Post", kind, **values)
    tools.spawn("Ball", "sphere", z=top + 1)
    give(tools, "Ball", "spherecollider")
    give(tools, "Ball", "rigidbody")
    assert resting_height("Ball", 20) == top + 0.5


def test_a_moving_body_collides_by_its_own_collider_or_by_none(tools):
    floor(tools)
    tools.spawn("Crate", z=3)
    give(tools, "Crate", "rigidbody")
    give(tools, "Crate", "boxcollider", size=[2, 2, 3])
    assert resting_height("Crate") == 1.5
    tools.component("remove", "Crate", componentType="boxcollider")
    assert path("Crate", 48)[48].z < -5


def test_a_mesh_collider_keeps_its_hollows_unless_it_is_convex(tools):
    tools.spawn("Trough", "empty")
    for name, x, height in (("Left", -2, 4), ("Bed", 0, 1), ("Right", 2, 4)):
        tools.spawn(name, stringValue="Trough", x=x, z=height / 2, scaleX=2, scaleY=3, scaleZ=height)
    give(tools, "Trough", "meshcollider")
    tools.spawn("Crate", z=5)
    give(tools, "Crate", "rigidbody")
    assert resting_height("Crate") == 1.5
    give(tools, "Trough", "meshcollider", convex=True)
    assert resting_height("Crate") == 4.5


def test_a_spawned_plane_can_be_the_ground(tools):
    tools.spawn("Ground", "plane", scale=20)
    tools.spawn("Crate", z=8)
    give(tools, "Crate", "rigidbody")
    for kind in ("boxcollider", "meshcollider"):
        give(tools, "Ground", kind)
        assert resting_height("Crate") == 0.5


@pytest.mark.parametrize("rise", [0, 1])
def test_a_thin_floor_holds_a_stack_also_while_it_rises(tools, rise):
    tools.spawn("Lift", z=-0.05, scaleX=3, scaleY=3, scaleZ=0.1)
    give(tools, "Lift", "boxcollider")
    if rise:
        tools.world("keyframe", "Lift", frame=36, z=0.95)
    for level in range(3):
        tools.spawn(f"Block{level}", z=0.25 + level / 2, scale=0.3, scaleZ=0.5)
        give(tools, f"Block{level}", "rigidbody")
    heights = [place.z for place in path("Block2", 48).values()]
    assert (max(heights), heights[-1]) == near(1.25 + rise, 1.25 + rise, within=0.02)


def test_bounciness_and_friction(tools):
    floor(tools)
    for name, y, values in (
        ("Rubber", 0, {"bounciness": 0.8}),
        ("Ice", 3, {"friction": 0}),
        ("Brick", 6, {}),
    ):
        tools.spawn(name, "sphere" if name == "Rubber" else "cube", y=y, z=5.5 if name == "Rubber" else 0.5)
        give(tools, name, "rigidbody", **values)
    give(tools, "Rubber", "spherecollider")
    for name in ("Ice", "Brick"):
        tools.world("set_velocity", name, fx=3)
    places = path("Rubber", 60)
    assert max(places[frame].z for frame in range(30, 61)) - 0.5 == pytest.approx(5 * 0.8**2, rel=0.12)
    assert velocity(path("Ice", 48), 48)[0] == pytest.approx(3, rel=0.02)
    assert velocity(path("Brick", 48), 48)[0] == pytest.approx(0, abs=0.02)


def test_a_group_falls_as_one_body_and_can_be_moved_and_copied(tools, scene, tmp_path):
    floor(tools)
    tools.spawn("Table", "empty", z=3)
    give(tools, "Table", "rigidbody")
    tools.spawn("Top", stringValue="Table", z=1, scaleX=2, scaleY=2)
    give(tools, "Top", "boxcollider")
    assert resting_height("Table") == -0.5
    scene.frame_set(1)
    tools.world("change", "Table", x=4)
    tools.world("duplicate", "Table", newName="Twin", x=-4)
    reopen(tmp_path)
    assert path("Top", 72)[72][:] == near(4, 0, 0.5, within=0.03)
    assert path("Twin", 72)[72][:] == near(-4, 0, -0.5, within=0.03)


def test_a_copy_has_the_pushes_of_its_source(tools):
    weightless(tools).asset_mark()
    tools.world("set_velocity", "Ball", fx=24)
    tools.spawn("Copy", "Ball", y=5)
    tools.world("destroy", "Ball")
    assert path("Copy", 11)[11][:] == near(10, 5, 0, within=0.01)


def test_unity_axes_and_a_unit_scale(scene):
    scene.unit_settings.scale_length = 0.5
    tools = Tools(axes="unity")
    weightless(tools)
    tools.world("set_velocity", "Ball", fy=1, fz=10)
    assert velocity(path("Ball", 10), 10) == near(0, 20, 2, within=0.02)


def test_the_users_own_body_is_listed_changed_and_restored(tools, scene):
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.rigidbody.object_add()
    body = bpy.context.object.rigid_body
    body.mass, body.collision_shape = 7, "BOX"
    listed = components(tools, "Cube")
    assert (listed["rigidbody"]["mass"], listed["boxcollider"]["size"]) == (7, [2, 2, 2])
    with reverted(tools) as turn:
        turn.world("set_velocity", "Cube", fx=5)
        turn.component("remove", "Cube", componentType="rigidbody")
        assert body.type == "PASSIVE"
        turn.component("remove", "Cube", componentType="boxcollider")
        assert scene.objects["Cube"].rigid_body is None
    assert velocity(path("Cube", 5), 5)[0] == 0


def test_a_body_without_a_world_is_given_one(tools):
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.rigidbody.object_add()
    bpy.ops.rigidbody.world_remove()
    tools.world("set_velocity", "Cube", fx=5)
    assert velocity(path("Cube", 3), 3)[0] == pytest.approx(5, rel=0.02)


def test_a_failed_script_takes_its_physics_back(tools):
    tools.spawn("Crate")
    tools.spawn("Ghost").hide_viewport = True
    script = """
        coreai_component_add("Ghost", "rigidbody")
        coreai_world_set_velocity("Crate", 1, 0, 0)
        coreai_scene_simulate({seconds = 0.2})
        error("enough")
    """
    refused("enough", tools.lua, script)


def test_simulate_reports_rest_and_triggers_and_leaves_the_scene(tools, scene):
    floor(tools)
    for name, x in (("Gate", 0), ("Missed", 1.2)):
        tools.spawn(name, "empty", x=x, z=20)
        give(tools, name, "boxcollider", isTrigger=True, size=[1, 1, 0.01])
    for name, x, z in (("Pea", 0, 40), ("Lost", 50, 0)):
        tools.spawn(name, "sphere", x=x, z=z, scale=0.2)
        give(tools, name, "rigidbody")
        give(tools, name, "spherecollider")
    path("Pea", 3)
    report = tools.examine("simulate", seconds=5)
    assert (scene.frame_current, scene.objects["Pea"].matrix_world.translation.z) == (
        3,
        pytest.approx(40, abs=0.1),
    )
    assert report["entered"] == [{"trigger": "Gate", "body": "Pea", "frame": 50}]
    lost, pea = report["bodies"]
    assert (pea["z"], 68 < pea["restsFromFrame"] < 100) == (pytest.approx(0.1, abs=0.01), True)
    assert lost["velocity"][2] == pytest.approx(-5 * G, rel=0.02)
    assert report["notes"][-1] == 'Still falling: "Lost". Give the ground a collider.'


def test_simulate_needs_a_body(tools):
    floor(tools)
    refused("Nothing here has a rigidbody", tools.examine, "simulate")


def test_destroying_a_copy_made_by_hand_leaves_the_originals_body(tools, scene):
    group = tools.spawn("Crate", "empty", z=5)
    tools.spawn("Lid", stringValue="Crate")
    tools.component("add", "Crate", componentType="rigidbody")
    scene.collection.objects.link(group.copy())
    tools.world("destroy", "Crate.001")
    for frame in range(1, 25):
        scene.frame_set(frame)
    assert group.matrix_world.translation.z < 2
