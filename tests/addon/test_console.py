"""`from bl_ext.user_default import coreai`."""

import threading

import bpy
import pytest

from support.server import Fail, Stall
from support.sidebar import destroy, lua, names, spawn, users_cube


def test_a_blocking_call_uses_the_add_ons_preferences(sidebar, server):
    from bl_ext.user_default import coreai

    server.add(spawn("Box"), "Done.")
    assert coreai.ask("Add a box").text == "Done."
    assert names() == ["Box"]
    assert {"ask", "call", "AgentBuilder", "ask_in_background"} <= set(dir(coreai))


def test_without_a_window_the_background_call_runs_to_its_end_and_asks_nobody(sidebar, server):
    users_cube()
    server.add(destroy("Mine"), "Done.")
    heard = []
    sidebar.coreai.ask_in_background(
        "Go", lambda reply: heard.append((reply.text, threading.current_thread()))
    )
    assert heard == [("Done.", threading.main_thread())]
    assert names() == []


def test_a_callback_hears_of_a_failure_and_may_send_the_next_prompt(sidebar, server):
    server.add(Fail(401, "bad key"), "Second.")
    heard = []

    def again(reply):
        heard.append(reply)
        sidebar.coreai.ask_in_background("Again", heard.append, role="plainchat")

    sidebar.coreai.ask_in_background("Go", again)
    assert [(reply.ok, reply.text) for reply in heard] == [(False, ""), (True, "Second.")]
    assert sidebar.fields.role == "PlainChat"


def test_a_callback_that_raises_is_logged_and_the_sidebar_goes_on(sidebar, server, caplog):
    server.add("One.", "Two.")
    sidebar.coreai.ask_in_background("Go", lambda reply: 1 / 0)
    assert "ZeroDivisionError" in caplog.text
    sidebar.ask()
    assert "Two." in sidebar.draw().lines


def test_blocking_calls_work_while_the_sidebar_waits_for_its_model(sidebar, server):
    server.add(Stall(), spawn("Console"), "Done.")
    sidebar.send()
    sidebar.until(server.stalled.is_set)
    assert sidebar.coreai.ask("Add a box").ok
    assert sidebar.session.work
    bpy.ops.coreai.stop()
    sidebar.finish()
    assert names() == ["Console"]


def test_a_blocking_call_is_refused_while_the_sidebar_is_inside_a_call(sidebar, server):
    server.add(lua("for i = 1, 500 do coreai_world_spawn({prefab='empty', name='E' .. i}) end"), "Done.")
    sidebar.send()
    sidebar.until_making()
    with pytest.raises(sidebar.coreai.UsageError, match="middle of a call"):
        sidebar.coreai.call("execute_lua", code="report(1)")
    with pytest.raises(sidebar.coreai.UsageError, match="middle of a turn"):
        sidebar.coreai.ask_in_background("Go")
    sidebar.finish()
    assert len(names()) == 500
