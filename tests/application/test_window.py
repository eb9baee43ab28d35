"""The built zip in the real application, worked with the mouse and the keyboard. The model is scripted."""

import base64
import io
import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import PIL.Image
import pytest

from support.blender import PATIENCE, Window
from support.mcp_client import converse_with
from support.server import ModelServer, Stall, call

pytestmark = pytest.mark.real_part

MANY = "for i = 1, 20000 do coreai_world_spawn({prefab='empty', name='E' .. i}) end"
ASKED = "session().work and session().work.approvals.question"
MAKING = "len(bpy.data.objects) > 20"
LINES = "A room with these:\n- a bed\n- a lamp"
CLOSE_THE_SECOND_WINDOW = """
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[1]):
        bpy.ops.wm.window_close()
"""
IMPORT = "from bl_ext.user_default import coreai"


def spawn(name, **fields):
    return call("world_command", action="spawn", prefabKey="cube", targetName=name, **fields)


@pytest.fixture(scope="module")
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="module")
def launched(blender, server):
    # Nothing is configured: the add-on finds the server as it would find LM Studio.
    with Window(blender, COREAI_LOCAL_SERVERS=f"lmstudio={server.url}") as window:
        window("add_on('preferences').current().auto_check = False")
        window.open_tab()
        window(
            "with inside(): bpy.ops.wm.save_as_mainfile(filepath=bpy.app.tempdir + 'start.blend', copy=True)"
        )
        yield window
        assert "Traceback" not in window.log


@pytest.fixture
def window(launched, server):
    """The default scene, with a Cube that counts as the user's, and an empty chat."""
    launched("bpy.ops.wm.open_mainfile(filepath=bpy.app.tempdir + 'start.blend', load_ui=False)")
    launched("bpy.ops.coreai.new_chat(); bpy.ops.coreai.clear_draft()")
    # Or each turn would draw a before and an after, which is slow without a graphics card.
    launched("add_on('preferences').current().restore_megabytes = 0")
    launched.until(
        "add_on('operators.connection').diagnosis and not add_on('operators.connection').testing()"
    )
    server.replies.clear()
    server.stalled.clear()
    return launched


def added(window):
    return sorted(set(window("names()")) - {"Camera", "Cube", "Light"})


def test_enter_sends_a_typed_prompt_and_one_ctrl_z_takes_the_turn_back(window, server):
    window("with inside(): bpy.ops.mesh.primitive_cone_add('EXEC_DEFAULT', True)")
    script = "for i = 1, 2 do coreai_world_spawn({prefab='sphere', name='Ball' .. i, y=i}) end"
    server.add(spawn("Box", x=3), call("execute_lua", code=script), "Done.")
    window.type("A box and two spheres")
    window.until("'Ball2' in names() and session().work is None")
    assert server.requests[-1]["messages"][1]["content"].endswith("A box and two spheres")
    assert added(window) == ["Ball1", "Ball2", "Box", "Cone"]
    # Or Adjust Last Operation would still be the cone's, and would drop the turn.
    assert window("bpy.context.window_manager.operators[-1].name") == "CoreAI: A box and two spheres"
    # With the pointer where it was, and so with the focus still kept for the next prompt.
    window.xdotool("key", "ctrl+z")
    window.until("'Box' not in names()")
    assert added(window) == ["Cone"]
    window.press("ctrl+shift+z")
    window.until("'Box' in names()")
    window.click("item=0)", near=215)
    assert window("[obj.name for obj in bpy.context.view_layer.objects.selected]") == ["Box"]
    window.click("coreai.copy(", across=0.83, near=345)
    assert window("copied()") == "Done."
    window.click("revert_turn", near=370)
    window.until("'Box' not in names() and session().work is None")
    assert added(window) == ["Cone"]


def test_a_click_elsewhere_does_not_send_and_stop_ends_a_silent_turn(window, server):
    server.add(Stall())
    window.type("Wait", then=None)
    window.point_at("WINDOW")
    window.xdotool("click", 1)
    window.until("bpy.context.window_manager.coreai.prompt == 'Wait'")
    assert window("session().work is None")
    window.click("coreai.send", across=0.7, near=130)
    assert server.stalled.wait(PATIENCE)
    window.leave()
    window.click("coreai.stop", across=0.8, near=180)
    window.until_idle()
    assert window("session().chat('Designer').cards[-1].ending.error") == "Stopped by the user."


def test_typing_goes_on_after_enter_and_a_prompt_of_several_lines_is_queued(window, server):
    go = threading.Event()
    server.add(lambda _: go.wait(PATIENCE) and "One.", "Two.")
    window.type("Hi")
    # In the 3D view these keys would move the cube.
    window.xdotool("type", "--delay", 20, "gx2")
    window.xdotool("keydown", "shift", "key", "Return")
    window.xdotool("keyup", "shift")
    window(f"bpy.context.window_manager.clipboard = {LINES!r}")
    window.xdotool("key", "ctrl+v")
    window.xdotool("key", "Return")
    window.until("session().queue")
    go.set()
    assert window.until("not session().work and prompts()") == ["Hi", f"gx2\n{LINES}"]
    assert window("bpy.data.objects['Cube'].location.x") == 0
    window.leave()


def test_the_composers_buttons_and_menus_and_the_list_of_chats(window, server):
    server.add("Seen.")
    row = window.find("coreai.paste", across=0.38, near=130)
    window(f"bpy.context.window_manager.clipboard = {LINES!r}")
    window.xdotool("click", 1)
    window.click("coreai.mention", across=0.255, near=row)
    window.xdotool("type", "Lig")
    window.xdotool("key", "Return")
    window.click_at(35, row)
    window.xdotool("key", "v")
    window.until("session().attachments")
    window.click("coreai.send", across=0.7, near=row)
    window.until("prompts() and not session().work")
    words, picture = server.requests[-1]["messages"][-1]["content"]
    assert words["text"].endswith(f'{LINES} "Light"')
    assert picture["type"] == "image_url"
    window.leave()
    window.click_at(150, row)
    window.xdotool("key", "1")
    window.until("fields().prompt == prompts()[0]")
    window.click("coreai.new_chat", across=0.84, near=50)
    window.until("not prompts()")
    window.click_at(100, 50)
    window.xdotool("key", "1")
    window.until("prompts()")


def test_a_turn_is_shown_and_restored_and_the_question_marks_what_would_go(window, server, tmp_path):
    window("add_on('preferences').current().restore_megabytes = 100")
    window("eye = area_of().spaces.active.region_3d; view = eye.view_location.copy(), eye.view_distance")
    server.add(spawn("Far", x=60), "Done.", "Hello.")
    window(f"{IMPORT}; coreai.ask_in_background('Far away')")
    window.until_idle()
    assert window("eye.view_location.x") == 60
    pictures = window(
        "[str(add_on('operators.showing').picture(*session().marks, when)) for when in ('before', 'after')]"
    )
    assert len({Path(path).read_bytes() for path in pictures}) == 2
    window("eye.view_location.x = 0")
    window.click("coreai.show_turn", near=280)
    assert window("eye.view_location.x, bpy.context.view_layer.objects.selected.keys()") == [60, ["Far"]]
    window.click_at(-52, 188)
    window.xdotool("key", "r")
    window.until(ASKED)
    window.until("add_on('operators.highlight')._handle")
    window.screenshot(tmp_path / "view.png", "WINDOW")
    colors = PIL.Image.open(tmp_path / "view.png").convert("RGB").getcolors(10**6)
    assert sum(count for count, (red, green, _) in colors if red > 240 and green < 60) > 500
    window.click("'ALLOW')", near=300)
    window.until("'Far' not in names() and not session().work")
    window.press("ctrl+z")
    window.until("'Far' in names()")
    window("eye.view_location, eye.view_distance = view")


def test_a_question_and_stop_are_in_the_status_bar_with_no_3d_view(window, server):
    server.add(call("world_command", action="destroy", targetName="Cube"), Stall())
    window(f"{IMPORT}; area = area_of(); area.type = 'TEXT_EDITOR'; coreai.ask_in_background('Delete it')")
    window.until(ASKED)
    bottom = window("main().height") - 12
    # Along the bar, past the question's words, to Allow.
    for x in range(190, 400, 30):
        if window(ASKED):
            window.xdotool("mousemove", x, bottom)
            window.xdotool("click", 1)
    assert server.stalled.wait(PATIENCE)
    window.xdotool("mousemove", 30, bottom)
    window.xdotool("click", 1)
    window.until_idle()
    assert "Cube" not in window("names()")
    window("area.type = 'VIEW_3D'")
    window.open_tab()


def test_the_gear_opens_the_preferences(window):
    window.click_at(-59, 18)
    window.until("len(bpy.context.window_manager.windows) == 2")
    shown = (
        "bpy.context.window_manager.addon_search, bpy.context.window_manager.windows[1].screen.areas[0].type"
    )
    assert window(shown) == ["CoreAI", "PREFERENCES"]
    window(CLOSE_THE_SECOND_WINDOW)


def test_the_shortcut_in_a_second_window_edits_that_windows_scene(window, server):
    server.add(spawn("Box"), "Done.")
    window("with inside(): bpy.ops.wm.window_new_main()")
    window("second = bpy.context.window_manager.windows[1]; second.scene = bpy.data.scenes.new('Other')")
    window.settle()
    window.xdotool("mousemove", 300, 300)
    window.xdotool("mousemove", 305, 305)
    window.xdotool("key", "ctrl+Return")
    window.xdotool("type", "--delay", 20, "Box")
    window.xdotool("key", "Return")
    window.until("prompts() and not session().work")
    assert window("second.scene.objects.keys(), 'Box' in main().scene.objects") == [["Box"], False]
    window(CLOSE_THE_SECOND_WINDOW)


def test_a_question_opens_a_closed_sidebar_and_allow_lets_the_deletion_through(window, server):
    server.add(call("world_command", action="destroy", targetName="Cube"), "Done.")
    window("with inside(): area_of().spaces.active.show_region_ui = False")
    window(f"{IMPORT}; heard = []; coreai.ask_in_background('Delete the cube', heard.append)")
    window.until(ASKED)
    window.until("region().width > 1")
    assert "Cube" in window("names()")
    window.click("'ALLOW')", near=237)
    assert window.until("[reply.text for reply in heard]") == ["Done."]
    assert "Cube" not in window("names()")


def test_a_blocking_call_in_the_python_console_is_one_undo_step(window, server):
    server.add([spawn("A"), spawn("B", x=3)], "Done.")
    window("console = area_of('PROPERTIES'); console.type = 'CONSOLE'")
    x, y = window("console.x + console.width // 2, main().height - console.y - console.height // 2")
    window.xdotool("mousemove", x, y)
    line = f"{IMPORT}; coreai.ask('Two boxes').text"
    window(f"console.spaces.active.history[-1].body = {line!r}")
    window.xdotool("key", "Return")
    window.until("any(line.type == 'INPUT' for line in console.spaces.active.scrollback)")
    assert "'Done.'" in window("[line.body for line in console.spaces.active.scrollback]")
    assert added(window) == ["A", "B"]
    window.press("ctrl+z")
    window.until("'A' not in names()")
    assert window("names()") == ["Camera", "Cube", "Light"]


def test_a_snapshot_shows_the_users_own_view_even_when_the_window_is_hidden(window):
    window(f"{IMPORT}; coreai.call('world_command', **{spawn('Far', x=50, color='red').arguments})")
    handle = subprocess.check_output(
        ["xdotool", "getmouselocation", "--shell"], env=window.environment, text=True
    )
    handle = handle.rpartition("WINDOW=")[2].strip()
    window.xdotool("windowunmap", handle)
    encoded = window("""
        turned = area_of().spaces.active.region_3d
        before = turned.view_location.copy(), turned.view_distance
        turned.view_location, turned.view_distance = (50, 0, 0), 5
        picture = coreai.call("camera_snapshot", width=320).result
        turned.view_location, turned.view_distance = before
        picture
    """)
    window.xdotool("windowmap", "--sync", handle)
    picture = PIL.Image.open(io.BytesIO(base64.b64decode(encoded)))
    (red, green, _), corner = picture.getpixel((160, 90)), picture.getpixel((5, 5))
    assert picture.size == (320, 180)
    assert red > 2 * green
    assert max(corner) - min(corner) < 20
    assert window("[image.name for image in bpy.data.images if image.name == 'Snapshot']") == []


def test_a_turn_waits_while_the_user_drags_and_ctrl_z_stops_its_script(window, server):
    window.press("g")
    window.until("main().modal_operators")
    server.add(call("execute_lua", code=MANY))
    window(f"{IMPORT}; coreai.ask_in_background('Many')")
    window.until("session().work.status == 'Waiting for Move'")
    window.xdotool("key", "x", "2", "Return")
    window.until(MAKING)
    window.xdotool("key", "ctrl+z")
    window.until_idle()
    assert window("names(), bpy.data.objects['Cube'].location.x") == [["Camera", "Cube", "Light"], 2]


def test_a_turn_outlives_its_area_and_edit_mode(window, server):
    server.add(
        call("execute_lua", code=MANY.replace("20000", "400")), call("camera_snapshot", width=64), "Done."
    )
    window(f"{IMPORT}; heard = []; coreai.ask_in_background('Many', heard.append)")
    window("with inside(): bpy.ops.object.mode_set(mode='EDIT')")
    window("area = area_of(); area.type = 'TEXT_EDITOR'")
    assert window.until("[[call.ok for call in reply.calls] for reply in heard]") == [[True, True]]
    window("area.type = 'VIEW_3D'")
    assert len(added(window)) == 400
    window.open_tab()


@pytest.mark.parametrize(
    ("enter", "work"),
    [
        # Debian's Blender has no brushes. A mask makes the same kind of undo step as a stroke.
        ("sculpt.sculptmode_toggle", "paint.mask_flood_fill('EXEC_DEFAULT', True, value=1)"),
        ("object.editmode_toggle", "mesh.subdivide('EXEC_DEFAULT', True)"),
    ],
    ids=["Sculpt", "Edit"],
)
def test_ctrl_z_in_another_mode_takes_back_the_turn_and_leaves_the_artists_work(window, server, enter, work):
    shape = """
        bpy.data.objects["Cube"].update_from_editmode()
        mesh = bpy.data.meshes["Cube"]
        len(mesh.vertices), [at.value for at in getattr(mesh.attributes.get(".sculpt_mask"), "data", ())]
    """
    plain = window(shape)
    window(f"with inside(): bpy.ops.ed.undo_push(); bpy.ops.{enter}('EXEC_DEFAULT', True)")
    window.settle()
    window(f"with inside(): bpy.ops.{work}")
    worked, mode = window(shape), window("bpy.context.mode")
    server.add(call("world_command", action="change", targetName="Light", x=9), "Done.")
    window(f"{IMPORT}; coreai.ask_in_background('Move the light')")
    window.until_idle()
    window.press("ctrl+z")
    window.until("bpy.data.objects['Light'].location.x != 9")
    assert (window(shape), window("bpy.context.mode")) == (worked, mode)
    assert worked != plain


def test_the_mcp_sdks_client_works_in_the_window_with_approvals(window, blender):
    window("bpy.context.window_manager.coreai.mcp = True; bpy.ops.coreai.copy_client_configuration()")
    configured = json.loads(window("bpy.context.window_manager.clipboard"))["mcpServers"]["coreai"]
    command, *arguments = blender.beside(configured["command"], *configured["args"])

    async def conversation(client):
        tools = [tool.name for tool in (await client.list_tools()).tools]
        await client.call_tool("world_command", spawn("Box", x=3).arguments)
        picture = (await client.call_tool("camera_snapshot", {"width": 160})).content[-1]
        denied = await client.call_tool("world_command", {"action": "destroy", "targetName": "Cube"})
        return "execute_lua" in tools, picture.type, denied.is_error

    with ThreadPoolExecutor() as pool:
        client = pool.submit(
            converse_with, configured | {"command": command, "args": arguments}, conversation
        )
        window.until(ASKED)
        window.click("'DENY'", across=0.7, near=235)
        assert client.result() == (True, "image", True)
    window.until_idle()
    assert window("names()") == ["Box", "Camera", "Cube", "Light"]
    window.press("ctrl+z")
    window.until("names() == ['Camera', 'Cube', 'Light']")
    window("bpy.context.window_manager.coreai.mcp = False")


def test_every_panel_menu_and_dialog_draws(window):
    window("""
        def everything(self, context):
            page = add_on("panels.text").Page.of(self.layout, context)
            for _, _, fill in add_on("panels.file_data").SECTIONS:
                fill(page, session())
            add_on("panels.settings").draw_mcp(page)
            add_on("panels.settings").draw_preferences(self.layout, context)
            for menu in add_on("panels.sidebar")._Menu.__subclasses__():
                self.layout.menu_contents(menu.__name__)
            drawn.append(True)

        drawn = []
        bpy.ops.coreai.edit_item(name="Rope")
        bpy.ops.coreai.edit_config(key="rate", value="2")
        bpy.types.COREAI_PT_chat.append(everything)
        region().tag_redraw()
    """)
    window.until("drawn")
    window("bpy.types.COREAI_PT_chat.remove(everything)")
    window.point_at("WINDOW")
    window("with inside(): bpy.ops.coreai.edit_agent('INVOKE_DEFAULT')")
    window.settle()
    window.xdotool("type", "--delay", 20, "Smith")
    window.xdotool("key", "Return")
    window.xdotool("key", "Return")
    window.until("bpy.context.window_manager.coreai.role == 'Smith'")
    window("bpy.context.window_manager.coreai.role = 'Designer'")
    assert "Traceback" not in window.log


def test_quitting_in_the_middle_of_a_script_ends_cleanly(window, server):
    """Last, as it ends the shared window."""
    server.add(call("execute_lua", code=MANY))
    window(f"{IMPORT}; coreai.ask_in_background('Many')")
    window.until(MAKING)
    window("with inside(): bpy.ops.wm.quit_blender()")
    assert window.process.wait(PATIENCE) == 0
