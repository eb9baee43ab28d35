"""Lights, shots, physics and motions that are asked for by what they should do."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from support.scenes import Tools, near, position, refused


@pytest.fixture
def stage(tools):
    tools.spawn("Floor", scaleX=30, scaleY=30, scaleZ=0.2, z=-0.1)
    tools.spawn("Urn", "cylinder", x=2, y=1, z=1, scaleZ=2)
    return tools


def played(name, frames):
    """The object's position at each frame up to the last of `frames`."""
    positions = {}
    for frame in range(1, max(frames) + 1):
        bpy.context.scene.frame_set(frame)
        positions[frame] = bpy.data.objects[name].matrix_world.translation[:]
    return np.array([positions[frame] for frame in frames])


def in_picture(name):
    """The lowest and the highest of the object's coordinates in the camera's picture."""
    bpy.context.view_layer.update()
    scene, obj = bpy.context.scene, bpy.data.objects[name]
    seen = [world_to_camera_view(scene, scene.camera, obj.matrix_world @ v.co)[:2] for v in obj.data.vertices]
    return np.min(seen), np.max(seen)


@pytest.mark.parametrize("kind", ["point", "spot", "area", "sun"])
def test_a_light_is_aimed_from_the_side_that_is_asked_for(stage, kind):
    stage.world("add_light", "L", type=kind, reference="Urn", side="left", distance=2, color="red")
    light = bpy.data.objects["L"]
    way = (Vector((2, 1, 1)) - Vector(position(light))).normalized()
    assert (light.data.type, light.data.color[:]) == (kind.upper(), (1, 0, 0))
    assert (-light.matrix_world.col[2].xyz)[:] == near(*way)
    assert way.x > 0.9
    before = light.data.energy
    stage.world("scale_light", factor=0.25)
    assert light.data.energy == pytest.approx(before / 4)
    assert before > 0


def test_a_distance_is_from_the_top_of_the_thing(stage):
    stage.world("add_light", reference="Urn", distance=0.5)
    assert position(bpy.data.objects["Point Light"]) == near(2, 1, 2.5)


@pytest.mark.parametrize(
    ("fields", "lowest", "highest"),
    [({"view": "low"}, 0.3, 0.5), ({"view": "high"}, 4, 20), ({"view": "left", "height": 3}, 2.9, 3.1)],
)
def test_a_shot_is_from_its_height_and_shows_the_whole_thing(stage, scene, fields, lowest, highest):
    stage.world("shoot", "Urn", **fields)
    assert lowest < position(scene.camera)[2] < highest
    assert in_picture("Urn") == near(0.08, 0.92, within=0.02)


@pytest.mark.parametrize("orthographic", [False, True])
def test_zooming_fits_a_thing_and_leaves_the_camera_where_it_is(stage, scene, orthographic):
    refused("no camera", stage.world, "zoom", "Urn")
    stage.world("shoot", "Urn", view="front", orthographic=orthographic)
    before = position(scene.camera)
    stage.world("change", "Urn", scaleZ=5)
    stage.world("zoom", "Urn")
    assert (position(scene.camera), scene.camera.data.type == "ORTHO") == (before, orthographic)
    assert in_picture("Urn") == near(0.04, 0.96, within=0.01)


def test_what_already_hangs_over_its_target_falls_from_where_it_is(stage):
    stage.spawn("Kite", scale=0.2, x=-2, z=3)
    stage.world("add_physics", "Kite", over="Floor")
    start, end = played("Kite", (1, 60))
    assert tuple(start) == near(-2, 0, 3, within=1e-4)
    assert tuple(end) == near(-2, 0, 0.1, within=0.12)
    assert end[2] == pytest.approx(0.1, abs=0.01)


def test_one_call_makes_a_thing_fall_into_a_group(stage):
    stage.world("blockout", "Pen", form="walls", width=1, height=0.5)
    stage.spawn("Tray", z=0.05, scaleZ=0.1, parent="Pen")
    stage.spawn("Pea", "sphere", scale=0.2, x=-4, z=0.1)
    stage.spawn("Kite", scale=0.2, x=-2, z=3)
    stage.world("add_physics", targetNames=["Pea", "Floor"], over="Pen")
    stage.world("add_physics", "Kite", gravity=False)
    start, end = played("Pea", (1, 60))
    assert start[2] > 0.6
    assert tuple(end) == near(0, 0, 0.2, within=0.03)
    assert (position(bpy.data.objects["Kite"])[2], position(bpy.data.objects["Floor"])[2]) == near(
        3, -0.1, within=0.05
    )


@pytest.mark.parametrize("axes", ["blender", "unity"])
def test_a_throw_brings_down_a_pile(stage, axes):
    for number in range(3):
        stage.spawn(f"Can {number}", scale=0.4, x=-3, y=2, z=0.2 + 0.4 * number)
    stage.spawn("Pea", "sphere", scale=0.3, x=0, y=-2, z=0.15)
    Tools(axes=axes).world("throw", "Pea", reference="Can 1")
    assert played("Can 2", (90,))[0, 2] < 0.4
    assert position(bpy.data.objects["Urn"]) == near(2, 1, 1)


def test_a_motion_waits_for_its_start_and_the_timeline_reaches_its_end(stage, scene):
    stage.world("animate", "Urn", start=10, end=300, direction="back", distance=2, degrees=720, factor=2)
    assert played("Urn", (1, 10, 300)).ravel().tolist() == near(2, 1, 1, 2, 1, 1, 2, 3, 2)
    urn = bpy.data.objects["Urn"]
    assert (scene.frame_end, urn.scale[:], urn.delta_rotation_euler.z) == (
        300,
        (2, 2, 4),
        pytest.approx(4 * np.pi),
    )
    refused("after the start", stage.world, "animate", "Urn", start=5, end=5, degrees=1)


@pytest.mark.parametrize("height", [0.25, 4])
def test_bounces_get_lower_and_stay_above_what_is_below(stage, height):
    stage.spawn("Pea", "sphere", scale=0.5, x=2, y=1, z=2 + height)
    stage.world("bounce", "Pea", start=1, end=80, count=3)
    heights = played("Pea", range(1, 85))[:, 2]
    tops = [
        now
        for before, now, after in zip(heights, heights[1:], heights[2:], strict=False)
        if before < now >= after
    ]
    assert len(tops) == 3
    assert tops == sorted(tops, reverse=True)
    assert (heights.min(), heights[-1]) == near(2.25, 2.25, within=1e-3)
    assert heights[0] == pytest.approx(2 + height)


def test_a_light_that_fades_in_is_dark_until_its_start(stage, scene):
    stage.world("add_light", "L")
    light = bpy.data.objects["L"].data
    full = light.energy
    stage.world("fade", "L", start=10, end=20)
    shares = []
    for frame in (1, 10, 15, 20):
        scene.frame_set(frame)
        shares.append(bpy.data.objects["L"].data.energy / full)
    assert shares == near(0, 0, 0.5, 1, within=0.02)


def test_an_orbit_makes_a_camera_and_keeps_the_thing_in_view(stage, scene):
    stage.world("orbit", "Urn", start=1, end=41)
    start, half, end = played(scene.camera.name, (1, 21, 41))
    assert tuple(end) == near(*start, within=1e-3)
    assert tuple((start + half)[:2] / 2) == near(2, 1, within=1e-3)
    scene.frame_set(13)
    low, high = in_picture("Urn")
    assert 0 < low < high < 1
