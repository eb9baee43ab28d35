import os
import subprocess
import sys
from pathlib import Path

import bpy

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
