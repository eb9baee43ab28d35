"""The built zip in the real application, worked with the mouse and the keyboard. The model is scripted."""

import base64
import io
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import PIL.Image
import pytest

from support.blender import ASKED, IMPORT, PATIENCE
from support.mcp_client import converse_with
from support.server import call
from support.wires import spawn

pytestmark = pytest.mark.real_part

MANY = "for i = 1, 20000 do coreai_world_spawn({prefab='empty', name='E' .. i}) end"
MAKING = "len(bpy.data.objects) > 20"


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


def test_a_click_elsewhere_does_not_send(window):
    window.type("Wait", then=None)
    window.point_at("WINDOW")
    window.xdotool("click", 1)
    window.until("bpy.context.window_manager.coreai.prompt == 'Wait'")
    assert window("session().work is None")


def test_a_question_opens_a_closed_sidebar_and_allow_lets_the_deletion_through(window, server):
    server.add(call("world_command", action="destroy", targetName="Cube"), "Done.")
    window("with inside(): area_of().spaces.active.show_region_ui = False")
    window(f"{IMPORT}; heard = []; coreai.ask_in_background('Delete the cube', heard.append)")
    window.until(ASKED)
    window.until("region().width > 1")
    assert "Cube" in window("names()")
    window.click("fill/Allow")
    assert window.until("[reply.text for reply in heard]") == ["Done."]
    assert "Cube" not in window("names()")


def test_a_question_ends_the_full_screen_that_hides_every_bar(window, server):
    server.add(call("world_command", action="destroy", targetName="Cube"), "Done.")
    window.press("ctrl+alt+space")
    window.until("main().screen.show_fullscreen")
    window(f"{IMPORT}; coreai.ask_in_background('Delete the cube')")
    window.until("not main().screen.show_fullscreen")
    assert window("area_of().spaces.active.show_region_header, main().screen.show_statusbar") == [True, True]
    window.click("fill/Allow")
    window.until("'Cube' not in names() and not session().work")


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


def test_a_turn_in_pose_mode_works_on_the_selected_bone_and_is_reverted(window, server):
    code = """
        coreai_world_armature{name = 'Armature', split = 'selected'}
        bpy.context.selected_pose_bones[1].name = 'Tip'
        coreai_world_pose('Armature', {fx = 45, add = true})
        report(bpy.context.mode)
    """
    server.add(call("execute_lua", code=code), "Done.")
    window("""
        with inside():
            bpy.ops.object.armature_add(location=(0, 0, 1), radius=3)
            bpy.ops.object.mode_set(mode='POSE')
            bpy.ops.pose.select_all(action='SELECT')
    """)
    posed = """
        with inside():
            chosen = [(bone.name, round(bone.tail.y, 2)) for bone in bpy.context.selected_pose_bones]
        bpy.context.mode, chosen
    """
    window(f"{IMPORT}; heard = []; coreai.ask_in_background('Curl it', heard.append)")
    window.click("Allow All in This Turn")
    assert window.until("[[call.ok for call in reply.calls] for reply in heard]") == [[True]]
    window.until_idle()
    assert window(posed) == ["POSE", [["Bone", -1.06], ["Tip", -2.56]]]
    window.click("revert_turn")
    window.until("not session().work and len(bpy.data.armatures[0].bones) == 1")
    assert window(posed) == ["POSE", [["Bone", 0]]]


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
        window.click("fill/Deny")
        assert client.result() == (True, "image", True)
    window.until_idle()
    assert window("names()") == ["Box", "Camera", "Cube", "Light"]
    window.press("ctrl+z")
    window.until("names() == ['Camera', 'Cube', 'Light']")
    window("bpy.context.window_manager.coreai.mcp = False")


def test_quitting_in_the_middle_of_a_script_ends_cleanly(window, server):
    """Last, as it ends the shared window."""
    server.add(call("execute_lua", code=MANY))
    window(f"{IMPORT}; coreai.ask_in_background('Many')")
    window.until(MAKING)
    window("with inside(): bpy.ops.wm.quit_blender()")
    assert window.process.wait(PATIENCE) == 0
