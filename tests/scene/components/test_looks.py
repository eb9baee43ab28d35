"""What components put into a render."""

import math

import bpy
import numpy
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from support.components import components, give, path, render, reverted
from support.scenes import Tools, near, refused, reopen, size


@pytest.fixture
def stage(tools):
    """A camera that sees x and z from -4 to 4, at four pixels a metre, and a sun behind it."""
    tools.spawn("Eye", "empty", y=-10, fx=90)
    give(tools, "Eye", "camera", orthographic=True)
    bpy.context.scene.render.resolution_x = bpy.context.scene.render.resolution_y = 32
    give(tools, "Eye", "camera", orthographicSize=4)
    give(tools, "Eye", "light", type="directional")
    return tools


@pytest.fixture
def wall(stage):
    """In the dark, at y = 0."""
    stage.component("remove", "Eye", componentType="light")
    stage.spawn("Wall", "plane", fx=90, scale=10, color="white")
    give(stage, "Wall", "meshrenderer", roughness=1)
    return stage


def at(picture, x, z):
    return picture[int(16 - 4 * z), int(16 + 4 * x)]


def is_red(picture):
    return picture[..., 0] > picture[..., 1] + 0.2


@pytest.mark.parametrize("kind", ["point", "spot", "directional", "area"])
def test_a_light_of_intensity_one_lights_a_wall_well(wall, tmp_path, kind):
    wall.spawn("Lamp", "empty", y=-2.5, fx=90)
    give(wall, "Lamp", "light", type=kind, color="#ff4040")
    red, green, _ = at(render(tmp_path), 0, 0)
    assert 0.55 < red <= 1
    assert green < 0.4
    wall.world("set_active", "Lamp", active=False)
    assert render(tmp_path).max() < 0.02


def test_light_gets_out_of_a_bulb_and_ends_at_its_range(wall, tmp_path):
    wall.spawn("Bulb", "sphere", y=-2, scale=0.5)
    give(wall, "Bulb", "light", intensity=2)
    assert at(render(tmp_path), 3, 0).min() > 0.3
    give(wall, "Bulb", "light", range=3)
    picture = render(tmp_path)
    assert (at(picture, 1, 0).min() > 0.5, at(picture, 3, 0).max() < 0.05) == (True, True)
    give(wall, "Bulb", "light", range=0)
    assert at(render(tmp_path), 3, 0).min() > 0.3


def test_a_spot_angle_is_the_whole_cone(wall, tmp_path):
    wall.spawn("Lamp", "empty", y=-2, fx=90)
    assert "spot now" in give(wall, "Lamp", "light", spotAngle=90, size=0)
    picture = render(tmp_path)
    assert (at(picture, 1.5, 0).min() > 0.2, at(picture, 2.25, 0).max() < 0.02) == (True, True)


def test_the_users_own_light_is_changed_and_its_twin_is_not(tools, scene):
    data = bpy.data.lights.new("Shared", "POINT")
    for name in ("Key", "Fill"):
        scene.collection.objects.link(bpy.data.objects.new(name, data))
    with reverted(tools) as turn:
        give(turn, "Key", "light", type="spot", intensity=3, range=5)
        assert (scene.objects["Key"].data.energy, data.energy, len(scene.objects)) == (300, 10, 2)
        give(turn, "Fill", "light", range=2, color="red")
    refused("is itself the light", tools.component, "remove", "Key", componentType="light")
    assert "light" in components(tools, "Key")


def test_a_range_leaves_the_users_light_its_name_and_its_drivers(tools, scene):
    scene.collection.objects.link(bpy.data.objects.new("Key", bpy.data.lights.new("Bulb", "POINT")))
    target = tools.spawn("Dial").driver_add("location", 0).driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "LIGHT", bpy.data.lights["Bulb"], "energy"
    give(tools, "Key", "light", range=2)
    assert (bpy.data.lights.keys(), target.id) == (["Bulb"], scene.objects["Key"].data)


@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL"])
@pytest.mark.parametrize("resolution", [(160, 90), (90, 160)])
def test_a_camera_is_measured_vertically(tools, scene, fit, resolution):
    scene.render.resolution_x, scene.render.resolution_y = resolution
    bpy.ops.object.camera_add(rotation=(0, 0, 0))
    camera = bpy.context.object
    camera.data.sensor_fit = fit
    give(tools, "Camera", "camera", fieldOfView=50, active=True)
    assert scene.camera == camera
    top = Vector((0, 10 * math.tan(math.radians(25)), -10))
    assert world_to_camera_view(scene, camera, top).y == pytest.approx(1, abs=1e-4)
    give(tools, "Camera", "camera", orthographic=True, orthographicSize=3)
    assert world_to_camera_view(scene, camera, Vector((0, 3, -10))).y == pytest.approx(1, abs=1e-4)


def test_with_unity_axes_a_camera_looks_forward_and_out_of_its_mesh(scene, tmp_path):
    tools = Tools(axes="unity")
    tools.spawn("Player")
    give(tools, "Player", "camera")
    tools.spawn("Goal", z=5, color="red")
    give(tools, "Goal", "meshrenderer", emission=1)
    assert is_red(render(tmp_path))[16, 16]


def test_show_text_writes_on_the_front_of_a_panel_until_it_is_hidden(stage, tmp_path):
    panel = stage.spawn("Panel", scaleX=6, scaleY=0.1, scaleZ=2, color="navy")
    blank = render(tmp_path)
    stage.world("hide_panel", "Panel")
    for text in ("A rather long line of text", "WWW WOW WWW WOW"):
        stage.world("show_text", "Panel", textToDisplay=text)
        assert 5 < size(panel.children[0])[0] < 5.5
    stage.world("show_text", "Panel", textToDisplay="WIN")
    reopen(tmp_path)
    assert (render(tmp_path) - blank > 0.3).all(axis=2).sum() > 4
    stage.world("hide_panel", "Panel")
    assert render(tmp_path).max() < 0.02


def test_show_text_uses_a_text_that_is_there(tools):
    panel = tools.spawn("Panel", "empty")
    bpy.ops.object.text_add()
    label = bpy.context.object
    label.parent = panel
    tools.world("show_text", "Panel", textToDisplay="one\r\ntwo")
    assert (label.data.body, label.data.size, len(panel.children)) == ("one\ntwo", 1, 1)


def test_a_line_tapers_between_its_points(stage, tmp_path):
    stage.spawn("Rope", "empty", z=1, fz=40, scale=3)
    give(
        stage, "Rope", "linerenderer", points=[[-4, 0, 2], [4, 0, 2]], startWidth=2, endWidth=0.5, color="red"
    )
    red = is_red(render(tmp_path))
    assert (red[:, 1].sum(), red[:, 30].sum(), red[16:].sum()) == near(8, 2, 0, within=1)
    give(stage, "Rope", "linerenderer", points=[[-3, 0, 3], [3, 0, 3], [3, 0, -3]], startWidth=0.5)
    assert not is_red(render(tmp_path))[16, 16]
    give(stage, "Rope", "linerenderer", loop=True)
    assert is_red(render(tmp_path))[16, 16]


@pytest.mark.parametrize("mover", ["keyframes", "physics"])
def test_a_trail_covers_the_last_seconds_of_motion(stage, tmp_path, mover):
    stage.spawn("Comet", "sphere", x=-3, scale=0.2)
    give(stage, "Comet", "trailrenderer", time=0.5, startWidth=1, endWidth=0.5, color="red")
    if mover == "physics":
        give(stage, "Comet", "rigidbody", useGravity=False)
        stage.world("set_velocity", "Comet", fx=6)
    else:
        stage.world("keyframe", "Comet", frame=25, x=3, interpolation="linear")
    reopen(tmp_path)
    path("Comet", 25)
    red = is_red(render(tmp_path))
    columns = numpy.flatnonzero(red.any(axis=0))
    assert (columns[0], columns[-1]) == near(16, 27, within=1)
    assert red[:, 26].sum() > red[:, 17].sum()


@pytest.mark.parametrize("owner", ["sphere", "empty"])
def test_particles_spread_at_their_speed(stage, tmp_path, owner):
    stage.spawn("Sparks", owner, scale=0.1)
    give(stage, "Sparks", "particlesystem", count=3000, lifetime=1, speed=2, size=0.4, color="red")
    assert is_red(render(tmp_path)).sum() > 50
    path("Sparks", 30)
    rows, columns = numpy.nonzero(is_red(render(tmp_path)))
    assert 1.6 < numpy.hypot(rows - 15.5, columns - 15.5).max() / 4 < 2.5
    stage.world("set_active", "Sparks", active=False)
    assert render(tmp_path).max() < 0.02


def test_a_renderer_glows_fades_and_stays_off(wall, tmp_path):
    wall.spawn("Box", y=-1, scale=2, color="red")
    give(wall, "Box", "meshrenderer", emission=1)
    full = at(render(tmp_path), 0, 0)[0]
    give(wall, "Box", "meshrenderer", alpha=0.1)
    assert 0 < at(render(tmp_path, samples=32), 0, 0)[0] < 0.7 * full
    give(wall, "Box", "meshrenderer", enabled=False)
    wall.world("set_active", "Box")
    assert render(tmp_path).max() < 0.02
    give(wall, "Box", "meshrenderer", enabled=True, alpha=1)
    assert at(render(tmp_path), 0, 0)[0] == full


def test_the_helpers_of_physics_show_in_no_render(stage, tmp_path):
    stage.spawn("Group", "empty")
    stage.spawn("Part", stringValue="Group")
    before = render(tmp_path)
    give(stage, "Part", "boxcollider", size=[5, 5, 5])
    give(stage, "Group", "meshcollider")
    give(stage, "Group", "rigidbody", useGravity=False)
    stage.world("set_active", "Group")
    assert numpy.abs(render(tmp_path) - before).max() < 0.02
