"""The conversation, as the panel shows it."""

import base64
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import bpy
import PIL.Image
import pytest

from support.scenes import reopen
from support.server import Say, call
from support.sidebar import lua, names, spawn, users_cube


def test_a_prompt_builds_the_scene_and_the_card_tells_of_it(sidebar, server):
    server.add(spawn("Box"), "I added a **box**.")
    sidebar.ask("Add a box")
    text = sidebar.draw().text
    assert names() == ["Box"]
    assert "Add a box Spawn: Box I added a box." in text
    assert "30 tokens" in text
    assert sidebar.fields.prompt == ""


def test_a_turn_runs_off_the_main_thread_and_streams(sidebar, server):
    server.add(Say("The first words of a reply. ", end="stall"))
    sidebar.send()
    sidebar.until(lambda: "first words" in sidebar.session.work.card.words)
    assert "CoreAI turn" in [thread.name for thread in threading.enumerate()]
    drawing = sidebar.draw()
    assert "Writing…" in drawing.text
    drawing.press("Stop")
    sidebar.finish()
    assert "The first words" in sidebar.draw().text
    assert "Stopped" in sidebar.draw().lines


def test_an_empty_chat_offers_prompts_and_one_leaves_the_draft_alone(sidebar, server):
    server.add("Fine.")
    sidebar.fields.prompt = "half a thought"
    sidebar.draw().press("Lay a dining table")
    sidebar.finish()
    assert "dining table" in server.requests[0]["messages"][-1]["content"]
    assert sidebar.fields.prompt == "half a thought"
    assert not sidebar.draw().offers("Lay a dining table")


def test_every_role_is_in_the_menu_and_has_a_chat_of_its_own(sidebar, server):
    server.add("For the designer.")
    sidebar.ask()
    for role in sidebar.module("coreai_addon.agent.roles").ROLES:
        menu = sidebar.draw("COREAI_MT_roles")
        (menu if menu.offers(role) else sidebar.draw("COREAI_MT_game_roles")).press(role)
        drawing = sidebar.draw()
        assert ("For the designer." in drawing.text) == (role == "Designer")
        assert role == "Designer" or any(hasattr(button.values, "prompt") for button in drawing.buttons)


def test_the_menu_starts_with_the_artists_roles(sidebar):
    menu = sidebar.draw("COREAI_MT_roles")
    assert menu.lines[:2] == ["Designer", "Analyzer"]
    assert not menu.offers("Merchant")


def test_an_empty_prompt_is_refused(sidebar):
    with pytest.raises(RuntimeError, match="prompt is empty"):
        sidebar.send("  ")


def test_a_failed_call_shows_why_and_details_open_on_demand(sidebar, server):
    server.add([lua("report(6 * 7)"), call("world_command", action="destroy", targetName="Ghost")], "Done.")
    sidebar.ask()
    drawing = sidebar.draw()
    assert 'There is no object "Ghost"' in drawing.text
    assert "report(6 * 7)" not in drawing.text
    drawing.press("Lua script")
    drawing.press("Destroy: Ghost")
    text = sidebar.draw().text
    assert "report(6 * 7) 42" in text
    assert 'targetName: "Ghost" There is no object "Ghost"' in text


def test_a_click_on_a_call_selects_what_it_touched(sidebar, server):
    users_cube()
    server.add([spawn("A"), spawn("B")], "Done.")
    sidebar.ask()
    sidebar.draw().press("Spawn: B")
    assert [obj.name for obj in bpy.context.selected_objects] == ["B"]
    assert bpy.context.object.name == "B"
    bpy.data.objects.remove(bpy.data.objects["A"])
    with pytest.raises(RuntimeError, match="gone, renamed or hidden"):
        sidebar.draw().press("Spawn: A")


def test_a_long_turn_folds_its_earlier_calls(sidebar, server):
    server.add([spawn(f"Box{number}") for number in range(30)], "Done.")
    sidebar.ask()
    drawing = sidebar.draw()
    assert drawing.offers("Spawn: Box29")
    assert not drawing.offers("Spawn: Box0")
    drawing.press("22 earlier calls")
    assert sidebar.draw().offers("Spawn: Box0")


def test_reasoning_is_folded_and_a_long_reply_is_cut_until_asked_for(sidebar, server):
    server.add(Say("\n".join(f"Line {n}" for n in range(60)), reasoning="Let me think", chunk_size=99))
    sidebar.ask()
    assert "Let me think" not in sidebar.draw().text
    assert "Line 59" not in sidebar.draw().lines
    sidebar.draw().press("Reasoning")
    sidebar.draw().press("More")
    assert {"Let me think", "Line 59"} <= set(sidebar.draw().lines)


def test_a_picture_and_a_long_text_go_with_one_prompt(sidebar, server, tmp_path):
    PIL.Image.new("RGB", (64, 32), "red").save(tmp_path / "sketch.png")
    bpy.data.texts.new("Brief").from_string("First line\nSecond line")
    bpy.ops.coreai.attach_image(filepath=str(tmp_path / "sketch.png"))
    sidebar.draw("COREAI_MT_attach").press("Brief")
    assert "sketch.png" in sidebar.draw().lines
    server.add("Seen.")
    sidebar.ask("Build this")
    sent = str(server.requests[0]["messages"][-1])
    assert r"Build this\n\nFirst line\nSecond line" in sent
    assert base64.b64encode((tmp_path / "sketch.png").read_bytes()).decode() in sent
    drawing = sidebar.draw()
    assert len(drawing.pictures) == 1
    assert not drawing.offers("coreai.detach")


def test_a_file_that_is_no_picture_is_not_attached(sidebar, tmp_path):
    (tmp_path / "notes.png").write_text("words")
    with pytest.raises(RuntimeError, match="not a JPEG, PNG"):
        bpy.ops.coreai.attach_image(filepath=str(tmp_path / "notes.png"))
    assert sidebar.session.attachments == []


def test_the_chat_comes_back_with_its_file_and_so_does_a_new_one(sidebar, server, tmp_path):
    server.add(spawn("Box"), "A secret reply.")
    sidebar.ask("Add a box")
    bpy.ops.ed.undo()
    bpy.context.preferences.filepaths.use_file_compression = False
    reopen(tmp_path)
    assert "Add a box Spawn: Box A secret reply." in sidebar.draw().text
    assert b"secret" not in (tmp_path / "saved.blend").read_bytes()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert "secret" not in sidebar.draw().text
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    sidebar.draw().press("coreai.new_chat")
    reopen(tmp_path)
    assert "secret" not in sidebar.draw().text


def test_the_chat_comes_back_even_if_the_file_was_not_saved_again(sidebar, server, tmp_path):
    reopen(tmp_path)
    server.add("Only words.")
    sidebar.ask()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert "Only words." in sidebar.draw().text


def test_new_files_do_not_inherit_a_chat_through_the_startup_file(sidebar, server):
    server.add("Only words.")
    sidebar.ask()
    bpy.ops.wm.save_homefile()
    bpy.ops.wm.read_homefile()
    Path(bpy.utils.user_resource("CONFIG"), "startup.blend").unlink()
    assert "Only words." not in sidebar.draw().text


def test_a_file_in_which_the_chat_was_not_used_gains_nothing(sidebar, tmp_path):
    sidebar.draw()
    reopen(tmp_path)
    assert list(bpy.data.texts) == []


def test_a_long_chat_draws_one_page_and_every_turn_can_be_reached(sidebar):
    cards = sidebar.module("operators.cards")
    sidebar.draw()
    chat = sidebar.session.chat("Designer")
    chat.cards += [
        cards.Card(f"Prompt {n}", items=[cards.Text("Yes.")], ending=cards.Ending()) for n in range(12)
    ]
    seen = []
    while True:
        drawing = sidebar.draw()
        seen += [line for line in drawing.lines if line.startswith("Prompt")]
        assert drawing.lines.count("Yes.") <= 5
        if not drawing.lines[-1].endswith("older"):
            break
        drawing.press(drawing.lines[-1])
    assert seen == [f"Prompt {n}" for n in reversed(range(12))]


def test_a_store_from_a_newer_version_is_explained_in_the_panel(sidebar, server):
    server.add("Fine.")
    sidebar.ask()
    with sidebar.module("coreai_addon.store.database").transaction() as connection:
        connection.execute("PRAGMA user_version = 99")
    sidebar.fields.role = "Creator"
    assert "newer CoreAI" in sidebar.draw().text
    assert "newer CoreAI" in sidebar.draw("COREAI_PT_file").text


def test_the_time_that_a_slow_window_takes_is_not_held_against_the_kit(sidebar, server, monkeypatch):
    blueprint, clock = sidebar.module("coreai_addon.scene.kit.blueprint"), sidebar.module("operators.clock")
    ticks, tick = [], clock.tick
    hours = SimpleNamespace(perf_counter=lambda: time.perf_counter() + 3600 * len(ticks))
    monkeypatch.setattr(blueprint, "time", hours)
    monkeypatch.setattr(clock, "tick", lambda: ticks.append(None) or tick())
    server.add(
        lua("for _, key in ipairs{'vase', 'stool'} do coreai_world_spawn{prefab=key, name=key} end"), "Done."
    )
    sidebar.ask()
    assert names() == ["stool", "vase"]
