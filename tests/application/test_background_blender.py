"""Renders and snapshots from a real window, where the background Blender is the application too."""

import base64
import io

import PIL.Image
import psutil
import pytest

from support.blender import Window
from support.server import ModelServer, call

pytestmark = pytest.mark.real_part

IMPORT = "from bl_ext.user_default import coreai"
STATUS = "(session().work.status if session().work else '')"


@pytest.fixture(scope="module")
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="module")
def window(blender, server):
    with Window(blender, **server.environment()) as window:
        window(f"""
            {IMPORT}
            import time
            add_on('preferences').current().auto_check = False
            add_on('preferences').current().folders.add().path = {str(blender.folder)!r}
        """)
        window.open_tab()
        yield window
        assert "Traceback" not in window.log


def workers(window):
    children = psutil.Process(window.process.pid).children()
    return [child for child in children if child.status() != "zombie" and "--background" in child.cmdline()]


def test_the_viewport_turns_during_a_render_and_stop_ends_it(window, server, record_property):
    server.add(call("world_command", action="render", file="long.png", samples=4096, width=1000))
    window("coreai.ask_in_background('Render')")
    window.until(f"'Rendering: sample' in {STATUS}")
    (worker,) = workers(window)
    rotation = "area_of().spaces.active.region_3d.view_rotation[:]"
    before = window(rotation)
    window.point_at("WINDOW")
    for event in ("mousedown 2", "mousemove_relative 40 0", "mousemove_relative 40 0", "mouseup 2"):
        window.xdotool(*event.split())
    assert window(rotation) != before
    assert "Rendering" in window(STATUS)
    window("""
        def watch():
            global ended
            if session().work:
                return 0.001
            ended = time.perf_counter()
        ended, pressed = None, time.perf_counter()
        with inside('UI'): bpy.ops.coreai.stop()
        bpy.app.timers.register(watch)
    """)
    record_property("stop_seconds", window.until("ended and ended - pressed"))
    assert window("session().chat('Designer').cards[-1].ending.error") == "Stopped by the user."
    assert psutil.wait_procs([worker], timeout=5)[1] == []
    assert not (window.folder / "long.png").exists()


def test_a_render_leaves_the_turn_revertible_and_the_file_unsaved(window, server):
    spawn = call("world_command", action="spawn", prefabKey="cube", targetName="Box", x=3)
    server.add(spawn, "Done.")
    window("coreai.ask_in_background('A box')")
    window.until("'Box' in names() and session().work is None")
    window("with inside(): bpy.ops.mesh.primitive_cone_add('EXEC_DEFAULT', True)")
    untouched = "bpy.data.is_dirty, bpy.data.filepath, bpy.context.preferences.is_dirty"
    before = window(untouched)
    assert before[0]
    ask = "coreai.call('world_command', action='render', file='clip.mp4', endFrame=2, width=32, samples=1)"
    assert window(f"{ask}.result")["frames"] == 2
    window.settle()
    assert window(untouched) == before
    window("with inside(): bpy.ops.coreai.revert_turn()")
    window.until("'Box' not in names() and session().work is None")


@pytest.mark.parametrize("tint", [None, "red"])
def test_the_users_own_view_shows_textures(window, tint):
    window(f"""
        tree = bpy.data.objects['Cube'].active_material.node_tree
        if 'Yellow' not in bpy.data.images:
            node = tree.nodes.new('ShaderNodeTexImage')
            node.image = bpy.data.images.new('Yellow', 2, 2)
            node.image.generated_color = (1, 1, 0, 1)
            tree.links.new(node.outputs[0], tree.nodes['Principled BSDF'].inputs[0])
        if {tint!r}:
            assert coreai.call('world_command', action='set_color', targetName='Cube', color='red', tint=True)
    """)
    taken = window("coreai.call('camera_snapshot', width=320).result")
    picture = PIL.Image.open(io.BytesIO(base64.b64decode(taken)))
    red, green, blue = picture.getpixel((166, 84))
    assert (red > 1.5 * blue, green > 1.5 * blue + 10) == (True, tint is None)
    assert window("area_of().spaces.active.shading.color_type") == "MATERIAL"


def test_the_worker_ends_with_blender(window):
    assert window("bool(coreai.call('camera_snapshot', width=32, shading='lit'))")
    (worker,) = workers(window)
    window.process.kill()
    assert all(each.status() == "zombie" for each in psutil.wait_procs([worker], timeout=10)[1])
