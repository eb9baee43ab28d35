"""The user's work is safe, whatever happens during a turn."""

import threading
from pathlib import Path

import bpy
import pytest

from support.scenes import reopen, state
from support.server import Stall, call
from support.sidebar import NAME, destroy, lua, names, spawn, users_cube

MANY = "for i = 1, 3000 do coreai_world_spawn({prefab='empty', name='E' .. i}) end"


def move(name, **fields):
    return call("world_command", action="change", targetName=name, **fields)


def test_one_undo_takes_back_a_whole_turn_and_redo_restores_it(sidebar, server):
    users_cube()
    server.add(spawn("A"), [spawn("B"), move("Mine", x=2)], "Done.")
    sidebar.ask()
    bpy.ops.ed.undo()
    assert names() == ["Mine"]
    assert bpy.data.objects["Mine"].location.x == 0
    bpy.ops.ed.redo()
    assert names() == ["A", "B", "Mine"]
    assert bpy.data.objects["Mine"].location.x == 2


def test_stop_ends_a_spinning_script_before_the_window_is_drawn_again(sidebar, server, monkeypatch):
    for limit in ("_WIND_UP_SECONDS", "_WIND_UP_WORK_SECONDS"):
        monkeypatch.setattr(sidebar.module("operators.work"), limit, 60)
    server.add(lua("while true do end"))
    sidebar.send()
    sidebar.until(lambda: sidebar.session.work.status == "Running Lua")
    bpy.ops.coreai.stop()
    sidebar.module("operators.clock").tick()
    assert sidebar.session.work is None


def test_a_turn_that_only_talks_makes_no_undo_step(sidebar, server):
    users_cube()
    server.add("Hello.")
    sidebar.ask()
    assert not sidebar.draw().offers("coreai.revert_turn")
    bpy.ops.ed.undo()
    assert names() == []


def test_revert_turn_leaves_what_the_user_did_meanwhile_and_can_be_undone(sidebar, server):
    users_cube()
    server.add([spawn("A"), move("Mine", x=2)], Stall())
    sidebar.send()
    sidebar.until(server.stalled.is_set)
    bpy.data.objects["Mine"].location.z = 5
    users_cube("Later")
    bpy.ops.coreai.stop()
    sidebar.finish()
    sidebar.draw().press("coreai.revert_turn")
    sidebar.finish()
    assert names() == ["Later", "Mine"]
    assert bpy.data.objects["Mine"].location[:] == (0, 0, 5)
    assert "Reverted" in sidebar.draw().text
    bpy.ops.ed.undo()
    assert names() == ["A", "Later", "Mine"]


@pytest.mark.parametrize(
    ("answers", "left"),
    [(["Allow", "Deny"], ["Two"]), (["Deny", "Allow"], ["One"]), (["Allow All in This Turn"], [])],
)
def test_deleting_what_the_user_made_asks_first(sidebar, server, answers, left):
    users_cube("One")
    users_cube("Two")
    server.add([destroy("One"), destroy("Two")], "Done.")
    sidebar.send()
    for answer, name in zip(answers, ("One", "Two"), strict=False):
        sidebar.until_asked()
        assert name in names()
        drawing = sidebar.draw()
        assert f'Delete "{name}"?' in drawing.lines
        drawing.press(answer)
    sidebar.finish()
    assert names() == left


def test_allow_all_ends_with_its_turn_and_stop_answers_no(sidebar, server):
    users_cube("One")
    users_cube("Two")
    server.add(destroy("One"), "Done.", destroy("Two"))
    sidebar.send()
    sidebar.until_asked()
    bpy.ops.coreai.answer(answer="ALLOW_ALL")
    sidebar.finish()
    sidebar.send()
    sidebar.until_asked()
    bpy.ops.coreai.stop()
    sidebar.finish()
    assert names() == ["Two"]


def test_with_asking_turned_off_only_a_reload_still_asks(sidebar, server):
    users_cube()
    sidebar.preferences.ask_first = False
    server.add([destroy("Mine"), call("world_command", action="reload_scene")], "Done.")
    sidebar.send()
    sidebar.until_asked()
    assert names() == []
    assert sidebar.session.work.approvals.question.text.startswith("Reload")


def test_a_saved_file_has_no_leftovers_of_what_was_deleted(sidebar, server, tmp_path):
    users_cube()
    sidebar.preferences.ask_first = False
    server.add(destroy("Mine"), "Done.")
    sidebar.ask()
    reopen(tmp_path)
    assert (list(bpy.data.objects), list(bpy.data.meshes)) == ([], [])


def test_what_undo_brought_back_survives_the_next_turn(sidebar, server):
    users_cube()
    sidebar.preferences.ask_first = False
    server.add(destroy("Mine"), "Done.", "Hello.")
    sidebar.ask()
    bpy.ops.ed.undo()
    sidebar.ask()
    assert names() == ["Mine"]
    assert len(bpy.data.objects["Mine"].data.vertices) == 8


def test_stop_takes_back_a_running_script_and_shows_its_progress(sidebar, server):
    users_cube()
    sidebar.session.project.claim()
    before = state()
    server.add(lua(MANY))
    sidebar.send()
    sidebar.until(lambda: len(bpy.data.objects) > 1000)
    assert "Running Lua" in sidebar.session.work.status
    bpy.ops.coreai.stop()
    sidebar.until(lambda: "Taking back" in sidebar.session.work.status)
    sidebar.finish()
    assert state() == before


def test_undo_in_the_middle_of_a_script_stops_the_turn_and_spares_the_users_last_step(sidebar, server):
    users_cube()
    server.add([spawn("A"), lua(MANY)])
    sidebar.send()
    sidebar.until_making()
    bpy.ops.ed.undo()
    sidebar.finish()
    assert names() == ["Mine"]
    assert len(server.requests) == 1


def test_undo_before_the_turn_has_changed_anything_is_the_users_own(sidebar, server):
    users_cube()
    go = threading.Event()
    server.add(lambda _: go.wait(30) and spawn("A"), "Done.")
    sidebar.send()
    sidebar.until(lambda: server.requests)
    bpy.ops.ed.undo()
    go.set()
    sidebar.finish()
    assert names() == ["A"]


@pytest.mark.parametrize("moment", ["silent server", "script", "question"])
def test_opening_another_file_ends_the_turn_and_that_file_is_untouched(sidebar, server, tmp_path, moment):
    users_cube()
    reopen(tmp_path)
    reply, wait = {
        "silent server": (Stall(), lambda: sidebar.until(server.stalled.is_set)),
        "script": ([lua(MANY), spawn("After")], sidebar.until_making),
        "question": ([destroy("Mine"), spawn("After")], sidebar.until_asked),
    }[moment]
    server.add(reply, "Hello.")
    sidebar.send()
    wait()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert not [thread for thread in threading.enumerate() if thread.name == "CoreAI turn"]
    sidebar.ask()
    assert bpy.data.objects.keys() == ["Mine"]
    assert {"Hello.", "Stopped"} <= set(sidebar.draw().lines)


def test_a_target_that_the_user_deletes_while_asked_about_it_fails_only_that_call(sidebar, server):
    users_cube()
    server.add(destroy("Mine"), spawn("A"), "Done.")
    sidebar.send()
    sidebar.until_asked()
    bpy.data.objects.remove(bpy.data.objects["Mine"])
    bpy.ops.coreai.answer(answer="ALLOW")
    sidebar.finish()
    assert names() == ["A"]
    assert [step.call.ok for step in sidebar.cards[-1].steps] == [False, True]


def test_edits_that_the_user_makes_in_edit_mode_during_a_turn_are_kept(sidebar, server):
    users_cube()
    server.add([lua(MANY.replace("3000", "300")), move("Mine", x=2)], "Done.")
    sidebar.send()
    sidebar.until_making()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    sidebar.finish()
    assert len(names()) == 301
    bpy.ops.coreai.revert_turn()
    sidebar.finish()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert names() == ["Mine"]
    assert len(bpy.data.objects["Mine"].data.vertices) == 26


def ours():
    """Every handler, timer, thread and process that is the add-on's."""
    events = [
        event for name in dir(bpy.app.handlers) if isinstance(event := getattr(bpy.app.handlers, name), list)
    ]
    handlers = [handler for event in events for handler in event if handler.__module__.startswith(NAME)]
    threads = [thread.name for thread in threading.enumerate() if thread.name.startswith("CoreAI")]
    children = [
        pid for path in Path("/proc/self/task").glob("*/children") for pid in path.read_text().split()
    ]
    return {*handlers, *threads, *children}


@pytest.mark.parametrize("moment", ["silent server", "script"])
def test_disabling_in_the_middle_of_a_turn_leaves_nothing_behind(sidebar, server, moment):
    sidebar.disable()
    before = ours()
    sidebar.enable()
    sidebar.preferences.provider = "openai-compatible"
    sidebar.preferences.server.base_url = server.url
    server.add([spawn("A"), lua("report(1)")], Stall() if moment == "silent server" else lua(MANY))
    sidebar.send()
    sidebar.until(lambda: server.stalled.is_set() or len(bpy.data.objects) > 20)
    tick = sidebar.module("operators.clock").tick
    assert bpy.app.timers.is_registered(tick)
    sidebar.disable()
    assert names() == ["A"]
    assert not bpy.app.timers.is_registered(tick)
    assert not hasattr(bpy.types.WindowManager, "coreai")
    assert ours() <= before
