import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy
import PIL.Image

from support.furniture import add
from support.scenes import refused, state


def is_red(pixel):
    return pixel[0] > 2 * max(pixel[1:])


def test_a_camera_is_framed_on_the_scene_and_nothing_stays(tools):
    tools.spawn("Box", color="red", x=50, scale=3)
    before = state()
    picture = tools.snapshot()
    assert (picture.format, picture.size) == ("JPEG", (160, 90))
    assert is_red(picture.getpixel((80, 45)))
    assert not is_red(picture.getpixel((80, 1)))
    assert state() == before


def test_the_files_own_output_settings_neither_matter_nor_change(tools):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    tools.world("set_color", "Cube", color="red")
    scene = bpy.context.scene
    output = scene.render.image_settings
    output.file_format, output.color_mode, output.color_depth = "OPEN_EXR", "RGBA", "32"
    scene.render.use_border, scene.render.border_max_x = True, 0.1
    scene.view_settings.look = "AgX - Punchy"
    before = state()
    assert is_red(tools.snapshot().getpixel((80, 45)))
    assert state() == before


def test_a_huge_snapshot_is_refused(tools):
    refused("at most 4096 px", tools.snapshot, width=5000)


def test_there_is_a_picture_without_a_graphics_driver(tmp_path):
    script = (
        "import bpy; from support.scenes import Tools; bpy.ops.wm.read_homefile(use_empty=True); t = Tools();"
        "t.spawn('Box', color='red'); r, g, b = t.snapshot().getpixel((80, 45)); assert r > 2 * g"
    )
    tests = Path(__file__).parent.parent
    no_driver = {
        "__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json"),
        "PYTHONPATH": os.pathsep.join([str(tests), str(tests.parent)]),
    }
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | no_driver, capture_output=True)
    assert done.returncode == 0, done.stderr


def share(picture, test):
    pixels = numpy.array(picture).reshape(-1, 3).astype(int).tolist()
    return sum(map(test, pixels)) / len(pixels)


def test_a_target_behind_a_wall_is_seen_from_the_side_asked_for(tools):
    tools.spawn("Box", color="red")
    tools.spawn("Wall", color="blue", x=-1.5, scale=20, scaleX=0.1)
    tools.world("frame", "Wall")
    bpy.context.scene.timeline_markers.new("Cut", frame=1).camera = bpy.context.scene.camera
    before = state()
    assert is_red(tools.snapshot(targetName="Box", direction="left").getpixel((80, 45)))
    assert not is_red(tools.snapshot(targetName="Wall", direction="left").getpixel((80, 45)))
    assert state() == before


def test_four_views_show_each_side(tools):
    tools.spawn("Box", color="red")
    tools.spawn("Lid", color="blue", z=0.55, scaleZ=0.1)
    before = state()
    picture = tools.snapshot(direction="four", width=321)
    assert picture.size == (321, 240)
    assert [is_red(picture.getpixel(spot)) for spot in ((240, 60), (80, 180), (240, 180))] == [
        False,
        True,
        True,
    ]
    assert state() == before


def test_only_what_is_seen_gets_a_label(tools):
    def lettering():
        return share(tools.snapshot(direction="front", labels=True, width=320), lambda pixel: max(pixel) < 25)

    tools.spawn("Box", color="red")
    one = lettering()
    tools.spawn("Hidden in the box", scale=0.5)
    assert (
        lettering()
        == one
        > share(tools.snapshot(direction="front", width=320), lambda p: max(p) < 25) + 0.003
    )


def test_lit_shading_uses_the_scenes_lights(tools):
    tools.spawn("Box")
    sun = add("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.color, sun.data.energy = (1, 0, 0), 1
    before = state()
    assert is_red(tools.snapshot(shading="lit", direction="top", width=64).getpixel((32, 18)))
    assert state() == before


def test_the_users_render_result_is_kept(tools, scene, tmp_path):
    tools.spawn("Box", color="red")
    tools.world("frame")
    scene.render.engine, scene.render.resolution_percentage = "BLENDER_WORKBENCH", 2
    bpy.ops.render.render()
    result = bpy.data.images["Render Result"]
    result.save_render(str(tmp_path / "before.png"))
    before = state()
    for _ in range(2):
        tools.snapshot(direction="top")
    result.save_render(str(tmp_path / "after.png"))
    assert (
        PIL.Image.open(tmp_path / "after.png").tobytes() == PIL.Image.open(tmp_path / "before.png").tobytes()
    )
    assert state() == before
