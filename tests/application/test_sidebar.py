"""Every button of the sidebar, with real clicks and keys. The model is scripted."""

import ast
import threading
import time
from pathlib import Path

import pytest

from support.blender import ASKED, IMPORT, PATIENCE, ROOT
from support.server import Fail, Stall, call
from support.wires import spawn

pytestmark = pytest.mark.real_part

LINES = "A room with these:\n- a bed\n- a lamp"
WINDOWS = "len(bpy.context.window_manager.windows)"
CLOSE_THE_SECOND_WINDOW = """
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[1]):
        bpy.ops.wm.window_close()
"""
ATTACHED = "[attachment.label for attachment in session().attachments]"
SELECTED = "bpy.context.view_layer.objects.selected.keys()"
DRAWERS = ("button", "operator", "menu", "popover", "prop")
# The page in the preferences is no part of the sidebar, `button` draws for its callers, the popup's
# field has the focus already, and no test lets Blender go online.
NOT_PRESSED = ("draw_preferences", "button", "line", "use_online_access")


def destroy(name):
    return call("world_command", action="destroy", targetName=name)


def start(window, prompt="Go"):
    window(f"{IMPORT}; coreai.ask_in_background({prompt!r})")


def ask(window, prompt="Go"):
    start(window, prompt)
    window.until_idle()


def copy(window, text):
    window(f"bpy.context.window_manager.clipboard = {text!r}")


def enter(window, text):
    """Into the field that has the focus."""
    window.xdotool("key", "ctrl+a", "type", "--delay", 5, text)
    window.xdotool("key", "Return")


def fill_in(window, text):
    """The first field of a dialog, and then its Save."""
    enter(window, text)
    window.xdotool("key", "Return")


def let_panels_settle(window):
    """When the chat's height changes, the panels under it slide to their places for 0.3 s."""
    window("region().tag_redraw()")
    window.settle()
    time.sleep(0.4)
    window.settle()


def confirm_file_browser(window, name=""):
    window.until(f"{WINDOWS} == 2")
    window("browser = bpy.context.window_manager.windows[1].screen.areas[0].spaces.active")
    window.until("browser.params is not None")
    if name:
        window(f"browser.params.directory = bpy.app.tempdir.encode(); browser.params.filename = {name!r}")
    window.xdotool("mousemove", 495, 345, "mousemove", 500, 350)
    window.xdotool("key", "Return")
    window.until(f"{WINDOWS} == 1")


def test_typing_goes_on_after_enter_and_a_prompt_of_several_lines_is_queued(window, server):
    go = threading.Event()
    server.add(lambda _: go.wait(PATIENCE) and "One.", "Two.")
    window.type("Hi")
    # In the 3D view these keys would move the cube.
    window.xdotool("type", "--delay", 5, "gx2")
    window.xdotool("keydown", "shift", "key", "Return")
    window.xdotool("keyup", "shift")
    copy(window, LINES)
    window.xdotool("key", "ctrl+v")
    window.xdotool("key", "Return")
    window.until("session().queue")
    go.set()
    assert window.until("not session().work and prompts()") == ["Hi", f"gx2\n{LINES}"]
    assert window("bpy.data.objects['Cube'].location.x") == 0
    window.leave()


def test_a_prompt_is_pasted_added_to_sent_recalled_and_cleared(window, server):
    server.add("Seen.")
    copy(window, LINES)
    window.click("paste")
    window.click("mention")
    enter(window, "Lig")
    window.click("send/Send")
    assert window.until("not session().work and prompts()") == [f'{LINES} "Light"']
    window.leave()
    window.click("COREAI_MT_prompts", "recall")
    assert window("fields().prompt") == f'{LINES} "Light"'
    window.click("clear_draft")
    assert window("fields().prompt") == ""


def test_each_kind_of_attachment_goes_with_the_prompt(window, server):
    path = window("""
        photo = bpy.data.images.new("Photo", 8, 8)
        photo.save(filepath=bpy.app.tempdir + "file.png")
        bpy.data.texts.new("Notes").write("Oak")
        bpy.app.tempdir + "file.png"
    """)
    copy(window, path)
    for way in ("attach_viewport", "paste_image", "Text from the Clipboard", "Notes"):
        window.click("COREAI_MT_attach", way)
    window.click("COREAI_MT_attach", "COREAI_MT_images", "Photo")
    window.click("COREAI_MT_attach", "attach_image")
    confirm_file_browser(window, "file.png")
    labels = [label.split()[0] for label in window.until(f"len({ATTACHED}) == 6 and {ATTACHED}")]
    assert labels == ["Viewport", "file.png", "Clipboard", "Notes", "Photo", "file.png"]
    window.click("detach", nth=1)
    server.add("Seen.")
    window("bpy.ops.coreai.send()")
    window.until_idle()
    words, *pictures = server.requests[-1]["messages"][-1]["content"]
    assert ("Oak" in words["text"], len(pictures)) == (True, 3)
    window.click("_picture/path_open")
    window.opened(".jpeg")


def test_a_starter_is_stopped_and_the_queue_is_edited_and_sent(window, server):
    server.add(Stall(), "Done.")
    window.click("_starters/send")
    assert server.stalled.wait(PATIENCE)
    window("bpy.ops.coreai.send(prompt='One'); bpy.ops.coreai.send(prompt='Two')")
    window.click("unqueue")
    assert window("fields().prompt") == "One"
    window.click("fill/stop")
    window.until_idle()
    assert window("newest().ending.error") == "Stopped by the user."
    window.click("send_queued")
    window.until("newest().words == 'Done.' and prompts()[1:] == ['Two']")


def test_a_calls_row_selects_unfolds_and_copies(window, server):
    server.add(
        [spawn("Box", x=3), call("world_command", action="list_objects")], "Done.\n\n" + "More\n\n" * 20
    )
    ask(window)
    window.click("select_touched")
    assert window(SELECTED) == ["Box"]
    window.click("_step/unfold/CHECKMARK")
    assert window("list(newest().unfolded)") == ["1"]
    window.click("_details/copy")
    assert "list_objects" in window("copied()")
    window.click("_step/unfold/DOWNARROW_HLT")
    window.click("_fold/More")
    assert window("list(newest().unfolded)") == ["2"]
    window.click("_ending/copy")
    assert window("copied()").startswith("Done.")


def test_a_turns_menu_sends_its_prompt_again_in_each_way(window, server):
    server.add("One.", "Two.", "Three.")
    ask(window, "Hello")
    window.click("COREAI_MT_turn", "Copy Prompt")
    assert window("copied()") == "Hello"
    window.click("COREAI_MT_turn", "Send Again")
    window.until("newest().words == 'Two.' and not session().work")
    window.click("COREAI_MT_turn", "Edit and Retry")
    window("bpy.ops.coreai.send()")
    window.until("newest().words == 'Three.' and not session().work")
    window.click("COREAI_MT_turn", "Edit as a New Prompt")
    assert window("fields().prompt, prompts(), session().rewritten('Designer')") == [
        "Hello",
        ["Hello"] * 2,
        None,
    ]


def test_a_long_chat_turns_its_pages(window):
    window("for number in range(16): session().chat('Designer').show(add_on('operators.cards').Card('Go'))")
    for button, skipped in (("TRIA_DOWN", 5), ("TRIA_DOWN", 10), ("TRIA_UP", 5), ("TRIA_UP_BAR", 0)):
        window.click(f"page/{button}")
        assert window("session().chat('Designer').skipped") == skipped


def test_chats_are_started_opened_renamed_searched_and_deleted(window, server):
    server.add("Hi.")
    ask(window, "Find me")
    window.click("new_chat")
    window.until("not prompts()")
    window.click("COREAI_MT_chats", "Find me")
    window.until("prompts()")
    window.click("COREAI_MT_chats", "rename_chat")
    fill_in(window, "Kitchen")
    window.until("session().chat('Designer').title == 'Kitchen'")
    window("bpy.ops.coreai.new_chat(); listed = add_on('panels.menus')._CHATS_LISTED")
    window("add_on('panels.menus')._CHATS_LISTED = 0")
    window.click("COREAI_MT_chats", "find_chat")
    window("add_on('panels.menus')._CHATS_LISTED = listed")
    enter(window, "Kitch")
    window.until("prompts() == ['Find me']")
    window.click("COREAI_MT_chats", "delete_chat")
    window.xdotool("key", "Return")
    window.until("'Kitchen' not in [chat.title for chat in session().chat('Designer').siblings.summaries()]")


def test_a_game_role_is_picked_and_an_agent_is_made(window):
    window.click("COREAI_MT_roles", "COREAI_MT_game_roles", "Merchant")
    assert window("fields().role") == "Merchant"
    window.click("COREAI_MT_roles", "edit_agent")
    fill_in(window, "Smith")
    window.until("fields().role == 'Smith'")


def test_a_turn_is_shown_compared_and_restored_and_the_question_marks_what_would_go(window, server):
    window("add_on('preferences').current().restore_megabytes = 100")
    window("eye = area_of().spaces.active.region_3d; view = eye.view_location.copy(), eye.view_distance")
    server.add(spawn("Far", x=60), "Done.")
    ask(window, "Far away")
    assert window("eye.view_location.x") == 60
    pictures = window(
        "[str(add_on('operators.showing').picture(*session().marks, when)) for when in ('before', 'after')]"
    )
    assert len({Path(path).read_bytes() for path in pictures}) == 2
    window("eye.view_location.x = 0")
    window.click("show_turn")
    assert window(f"eye.view_location.x, {SELECTED}") == [60, ["Far"]]
    window.click("Compare")
    window.click("draw_changes/path_open")
    window.opened(pictures[0])
    window.click("COREAI_MT_turn", "restore")
    window.until(f"{ASKED} and add_on('operators.highlight')._handle")
    window.settle()
    colors = window.screen("WINDOW").getcolors(10**6)
    assert sum(count for count, (red, green, _) in colors if red > 240 and green < 60) > 500
    window.click("answer/Restore")
    window.until("'Far' not in names() and not session().work")
    window.press("ctrl+z")
    window.until("'Far' in names()")
    window.click("_ways_on/restore")
    window.click("answer/Cancel")
    window.until_idle()
    assert "Far" in window("names()")
    window("eye.view_location, eye.view_distance = view")


def test_new_work_that_the_turn_has_framed_is_seen_through_the_camera(window, server):
    server.add([spawn("Box", x=3), call("world_command", action="frame", targetName="Box")], "Done.")
    ask(window)
    assert window("eye = area_of().spaces.active.region_3d; eye.view_perspective") == "CAMERA"
    window("eye.view_perspective = 'PERSP'")


def test_continue_retry_the_way_back_to_the_first_attempt_and_revert(window, server):
    server.add(spawn("Table", x=3), Fail(400, "Gone"), "One.", "Two.", spawn("Stool", x=-3), "Done.")
    ask(window, "Table")
    window.click("continue_turn")
    window.until("len(prompts()) == 2 and not session().work")
    window.click("retry")
    window.until("newest().words == 'Two.' and not session().work")
    window.click("switch_attempt/TRIA_LEFT")
    window.until("newest().words == 'One.' and not session().work")
    ask(window, "Stool")
    window.click("revert_turn")
    window.until("not session().work and names() == ['Camera', 'Cube', 'Light', 'Table']")


def test_a_folder_is_picked_from_the_question_and_an_export_opens(window, server):
    window("open(bpy.app.tempdir + 'tri.obj', 'w').write('v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nf 1 2 3\\n')")
    server.add(call("world_command", action="import", file="tri.obj"), "Done.")
    start(window)
    window.click("allow_folder")
    # It opens in the folder of the .blend.
    confirm_file_browser(window)
    window.until("'tri' in names() and not session().work")
    server.add(call("world_command", action="export", file="out.stl"), "Done.")
    ask(window)
    window.click("out.stl")
    window.opened("out.stl")
    window.click("FILE_FOLDER")
    window.opened(window("bpy.app.tempdir").rstrip("/"))
    window("bpy.ops.coreai.remove_folder(index=0)")


def test_allow_all_lets_a_second_deletion_through(window, server):
    server.add([destroy("Cube"), destroy("Light")], "Done.")
    start(window)
    window.click("Allow All in This Turn")
    window.until("not session().work and names() == ['Camera']")


def test_questions_and_stop_are_in_the_status_bar_with_no_3d_view(window, server):
    long = "A light whose name is too long for a status bar"
    server.add([destroy("Cube"), destroy(long)], Stall())
    window(f"bpy.data.objects['Light'].name = {long!r}; area = area_of(); area.type = 'TEXT_EDITOR'")
    start(window)
    window.click("draw_bar/Allow")
    window.click("COREAI_PT_question", "draw_question/Deny")
    assert server.stalled.wait(PATIENCE)
    window.xdotool("mousemove", 700, 100)
    window.click("draw_bar/stop")
    window.until_idle()
    assert window("names()") == [long, "Camera"]
    window("area.type = 'VIEW_3D'")
    window.open_tab()


def test_the_gear_opens_the_preferences(window):
    window.click("addon_show")
    window.until(f"{WINDOWS} == 2")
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
    window.xdotool("type", "--delay", 5, "Box")
    window.xdotool("key", "Return")
    window.until("prompts() and not session().work")
    assert window("second.scene.objects.keys(), 'Box' in main().scene.objects") == [["Box"], False]
    window(CLOSE_THE_SECOND_WINDOW)


def test_the_first_run_says_how_to_get_a_server_and_a_typed_one_gets_its_key_and_model(window, server):
    tested = "not add_on('operators.connection').testing() and add_on('operators.connection').diagnosis"
    window("servers = os.environ['COREAI_LOCAL_SERVERS']; os.environ['COREAI_LOCAL_SERVERS'] = ''")
    window.click("show_connection")
    window.click("test_connection")
    window.click("Get Ollama")
    window.opened("ollama.com/download")
    window.click("copy_command")
    assert window("copied()").startswith("ollama pull")
    # That provider has no address of its own, so nothing is asked until one is typed.
    window("saved = add_on('preferences').current(); saved.provider = 'openai-compatible'")
    window.click("base_url")
    enter(window, f"{server.url}/v1")
    window.click("api_key")
    enter(window, "secret")
    window.until(f"{tested}.ok")
    assert server.seen[-1].headers["authorization"] == "Bearer secret"
    window.click("own_model")
    window.click("model")
    enter(window, "scripted")
    assert window("saved.server.role_models['Designer'].model, saved.server.model") == ["scripted", ""]
    window("os.environ['COREAI_LOCAL_SERVERS'] = servers")
    window.click("provider")
    window.xdotool("key", "1")
    window.until("saved.provider == 'automatic'")


def test_what_belongs_to_the_file_is_added_edited_and_removed(window):
    window("stored, agents = add_on('operators.stored'), add_on('operators.agents')")
    # With a turn on show, the chat is shorter than its starters.
    window("session().chat('Designer').show(add_on('operators.cards').Card('Go'))")
    let_panels_settle(window)
    # A panel's header is Blender's own, and lies above that of the next.
    window.click("mcp", offset=(60, -26))
    for section, entries in (
        ("Memory", "stored.memory_lines(session(), 'Designer')"),
        ("Config", "stored.config()"),
        ("Inventory", "(item.name for item in stored.inventory())"),
        ("Agents", "agents.custom()"),
    ):
        window.click(f"label/{section}", offset=(30, 0))
        for button, text in (("ADD", "Oak"), ("GREASEPENCIL", "Elm")):
            window.click(f"_{section.lower()}/{button}")
            fill_in(window, text)
            assert window(f"list({entries})") == [text]
        window.click(f"_{section.lower()}/X")
        assert window(f"list({entries})") == []
    window("prefabs = add_on('coreai_addon.scene.assets.prefabs')")
    window.click("label/Prefabs", offset=(30, 0))
    for source in ("Object", "Collection"):
        window.click(f"register_prefab/{source}")
        fill_in(window, source)
    assert window("{key: it.name for key, it in prefabs.registered().items()}") == {
        "Object": "Cube",
        "Collection": "Collection",
    }
    window("for number in range(20): prefabs.register(f'Box {number}', bpy.data.objects['Cube'])")
    window.click("search")
    enter(window, "obj")
    window.click("_prefabs/X")
    assert window("len(prefabs.registered()), 'Object' in prefabs.registered()") == [21, False]


def test_mcp_is_turned_on_and_its_configuration_is_copied(window):
    let_panels_settle(window)
    window.click("mcp")
    assert window("add_on('operators.mcp').is_on()")
    window.click("mcp", offset=(60, 0))
    window.click("copy_client_configuration")
    assert "mcpServers" in window("copied()")
    window("fields().mcp = False")


def test_every_button_has_been_pressed(launched, request):
    """A new button fails this, until a test above presses it."""
    if not {name for name in globals() if name.startswith("test_")} <= {
        it.name for it in request.session.items
    }:
        pytest.skip("It needs all the tests of this file.")
    buttons = [(path, node) for path in (ROOT / "panels").glob("*.py") for node in buttons_in(path)]
    missed = [
        f"{path.name}:{node.lineno}: {ast.unparse(node)}"
        for path, node in buttons
        if not any((path.name, line) in launched.pressed for line in range(node.lineno, node.end_lineno + 1))
    ]
    assert (len(buttons) > 70, missed) == (True, [])


def buttons_in(path):
    """The calls that draw a button, a menu or a field."""
    for part in ast.parse(path.read_text()).body:
        for node in ast.walk(part) if getattr(part, "name", "") not in NOT_PRESSED else ():
            is_button = isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in DRAWERS
            if is_button and not any(getattr(given, "value", "") in NOT_PRESSED for given in node.args):
                yield node
