"""A camera within a room, light for a room, and Blender's own HDRIs."""

import itertools

import bpy
import numpy as np
import PIL.Image
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from support.scenes import position, refused, reopen

HDRIS = ("city", "courtyard", "forest", "interior", "night", "studio", "sunrise", "sunset")


def sees(obj):
    """Whether the middle of `obj` is in the picture, with nothing else in front of it."""
    bpy.context.view_layer.update()
    scene = bpy.context.scene
    eye, middle = (
        scene.camera.matrix_world.translation,
        obj.matrix_world @ Vector(np.mean(obj.bound_box, axis=0)),
    )
    x, y, depth = world_to_camera_view(scene, scene.camera, middle)
    hit = scene.ray_cast(
        bpy.context.evaluated_depsgraph_get(), eye, middle - eye, distance=(middle - eye).length
    )[4]
    return 0 < x < 1 and 0 < y < 1 and depth > 0 and hit in (obj, None)


def is_level(camera):
    return camera.matrix_world.to_3x3().col[1][:] == pytest.approx((0, 0, 1), abs=1e-4)


def modelled_room(tools, ceiling=True):
    """Of loose boxes, 6 by 4 m about x = 10, with names that tell nothing."""
    tools.spawn("A", x=10, z=-0.05, scaleX=6.2, scaleY=4.2, scaleZ=0.1)
    for side in (-1, 1):
        tools.spawn(f"B{side}", x=10 + side * 3.05, z=1.3, scaleX=0.1, scaleY=4.2, scaleZ=2.6)
        tools.spawn(f"C{side}", x=10, y=side * 2.05, z=1.3, scaleX=6, scaleY=0.1, scaleZ=2.6)
    if ceiling:
        tools.spawn("D", x=10, z=2.65, scaleX=6.2, scaleY=4.2, scaleZ=0.1)


def brightness(tmp_path):
    """The median of a tiny render, from 0 to 255."""
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 24, 14
    scene.cycles.samples, scene.cycles.use_denoising, scene.render.threads_mode = 24, False, "FIXED"
    scene.render.threads, scene.render.filepath = 1, str(tmp_path / "room.png")
    bpy.ops.render.render(write_still=True)
    return np.median(PIL.Image.open(scene.render.filepath).convert("L"))


def test_frame_stands_in_a_turned_room_and_looks_level_at_the_furniture(tools, scene):
    metre = 100
    scene.unit_settings.scale_length = 1 / metre
    tools.world("room", "Den", width=5, depth=4, x=20, fz=30, windows=0, doors=0)
    things = [
        tools.spawn(name, name, parent="Den", detail="low", **at)
        for name, at in (
            ("sofa", {"x": -1, "y": -1.5, "fz": 180}),
            ("wardrobe", {"x": -2.1, "y": 0.3, "fz": 90}),
        )
    ]
    tools.world("frame")
    x, y, z = bpy.data.objects["Den"].matrix_world.inverted() @ Vector(position(scene.camera)) / metre
    assert (abs(x) < 2.3, abs(y) < 1.8, 1 < z < 1.7) == (True, True, True)
    assert is_level(scene.camera)
    assert all(map(sees, things))


def test_the_camera_finds_its_way_in_a_modelled_room_whose_corners_are_taken(tools, scene):
    modelled_room(tools)
    for number, (x, y) in enumerate(itertools.product((-2.5, 2.5), (-1.5, 1.5))):
        tools.spawn(f"Box{number}", x=10 + x, y=y, z=1, scaleZ=2)
    piano = tools.spawn("Piano", "piano", x=7.4, fz=90, detail="low")
    tools.world("shoot", view="inside")
    x, y, _ = position(scene.camera)
    assert (abs(x - 10) < 3, abs(y) < 2, abs(x - 10) > 1.8 and abs(y) > 0.8) == (True, True, False)
    assert (is_level(scene.camera), sees(piano)) == (True, True)


def test_a_thing_in_a_room_is_framed_from_within_and_a_direction_still_counts(tools, scene):
    tools.world("room", "Den", width=3, depth=3, windows=0, doors=0)
    sofa = tools.spawn("Sofa", "sofa", y=1, detail="low")
    tools.world("frame", "Sofa")
    assert (np.abs(position(scene.camera)[:2]).max() < 1.5, sees(sofa)) == (True, True)
    tools.world("frame", "Den", direction="top")
    assert position(scene.camera)[2] > 4


def test_with_no_room_or_no_space_the_cause_is_named(tools):
    tools.spawn("Ball", "sphere")
    refused("no room or landscape", tools.world, "shoot", view="inside")
    tools.world("room", "Cupboard", width=1, depth=1, x=5, windows=0, doors=0)
    tools.spawn("Block", x=5, z=1, scaleX=0.9, scaleY=0.9, scaleZ=2)
    refused("too full", tools.world, "frame", "Cupboard")


@pytest.mark.parametrize(("width", "color", "metre"), [(3, "white", 1), (11, "#8a9a8a", 100)])
def test_a_room_of_any_size_is_exposed_well_and_darker_as_the_day_goes(
    tools, scene, tmp_path, width, color, metre
):
    scene.unit_settings.scale_length = 1 / metre
    tools.world("room", "Den", width=width, depth=width, color=color)
    tools.spawn("Lamp", "floor_lamp", detail="low")
    tools.world("frame")
    levels = []
    for rig in ("day", "evening", "night"):
        tools.world("set_lighting", rig=rig)
        levels.append(brightness(tmp_path))
    assert 215 > levels[0] > levels[1] > levels[2] > 40
    assert (levels[0] > 110, scene.view_settings.exposure) == (True, 0)


def test_a_modelled_room_with_no_window_is_lit_once_the_camera_is_in_it(tools, tmp_path):
    modelled_room(tools)
    tools.world("shoot", "A", view="inside")
    tools.world("set_lighting", rig="daylight")
    assert "Fill Light" not in bpy.data.objects
    tools.world("set_lighting", rig="daylight", inside=True)
    assert 110 < brightness(tmp_path) < 200


def test_a_later_rig_gives_a_lamp_back_the_power_that_the_user_gave_it(tools):
    tools.world("room", "Den", windows=1, doors=0)
    light = tools.spawn("Lamp", "floor_lamp", detail="low").children[0]
    light.data.energy = 77
    tools.world("set_lighting", rig="day")
    assert light.data.energy < 20
    tools.world("set_lighting", rig="studio")
    assert light.data.energy == pytest.approx(77)
    assert "Window Light" not in bpy.data.objects


def test_blenders_own_hdris_are_packed_and_name_no_folder_of_this_computer(tools, tmp_path):
    for name in (*HDRIS, "Forest", "forest"):
        tools.world("set_sky", image=name)
    reopen(tmp_path)
    (image,) = [node.image for node in bpy.context.scene.world.node_tree.nodes if hasattr(node, "image")]
    assert (image.name, image.size[:], image.packed_file.size > 100_000) == ("forest.exr", (1024, 512), True)
    assert {image.filepath, image.packed_files[0].filepath} <= {
        "//textures/forest.exr",
        "//textures\\forest.exr",
    }
    assert tools.examine("audit")["counts"].keys() <= {"no_camera", "empty_scene"}
