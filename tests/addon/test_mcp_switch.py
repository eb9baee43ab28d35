"""Calls from `coreai mcp --attach`, in the sidebar."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.api import attach
from support.mcp_client import converse_with
from support.scenes import reopen
from support.server import Stall
from support.sidebar import destroy, names, spawn, users_cube


@pytest.fixture
def client(sidebar):
    """Sends a call, and gives the future of its answer."""
    sidebar.fields.mcp = True
    with ThreadPoolExecutor() as pool:

        def send(call, on_progress=None):
            request = {"role": "Designer", "name": call.name, "arguments": call.arguments}
            return pool.submit(attach.request, request, Cancel(), on_progress)

        yield send
        sidebar.module("operators.mcp").turn_off()


def listen(sidebar, until):
    sidebar.until(lambda: sidebar.module("operators.mcp").poll() and until())


def answered(sidebar, future):
    listen(sidebar, future.done)
    sidebar.finish()
    return json.dumps(future.result())


def test_it_is_off_until_it_is_turned_on_and_disabling_turns_it_off(sidebar):
    assert not sidebar.fields.mcp
    assert not attach.token_path().exists()
    sidebar.fields.mcp = True
    assert "can connect" in sidebar.draw("COREAI_PT_mcp").text
    assert attach.token_path().exists()
    poll = sidebar.module("operators.mcp").poll
    sidebar.disable()
    assert not attach.token_path().exists()
    assert not bpy.app.timers.is_registered(poll)
    assert "coreai-mcp" not in [thread.name for thread in threading.enumerate()]


def test_calls_share_a_card_and_each_is_an_undo_step(sidebar, client):
    for name in "AB":
        answered(sidebar, client(spawn(name)))
    assert "MCP client Spawn: A Spawn: B" in sidebar.draw().text
    bpy.ops.ed.undo()
    assert names() == ["A"]


def test_a_call_asks_before_it_deletes_the_users_work(sidebar, client):
    users_cube()
    future = client(destroy("Mine"))
    listen(sidebar, lambda: sidebar.session.work and sidebar.session.work.approvals.question)
    sidebar.draw().press("Deny")
    assert "The user said no" in answered(sidebar, future)
    assert names() == ["Mine"]


def test_a_call_waits_for_the_sidebars_own_turn(sidebar, client, server):
    server.add(Stall())
    sidebar.send()
    future = client(spawn("A"))
    listen(sidebar, server.stalled.is_set)
    assert names() == []
    bpy.ops.coreai.stop()
    answered(sidebar, future)
    assert names() == ["A"]


def test_opening_a_file_fails_the_call_in_hand_and_the_switch_stays_on(sidebar, client, tmp_path):
    users_cube()
    future = client(destroy("Mine"))
    listen(sidebar, lambda: sidebar.session.work and sidebar.session.work.approvals.question)
    reopen(tmp_path)
    assert "Stopped" in answered(sidebar, future)
    answered(sidebar, client(spawn("A")))
    assert names() == ["A", "Mine"]


def test_a_data_folder_that_cannot_be_written_is_explained(sidebar, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("COREAI_HOME", str(tmp_path / "file"))
    sidebar.fields.mcp = True
    assert not sidebar.fields.mcp
    assert "token cannot be written" in sidebar.draw("COREAI_PT_mcp").text


def test_the_client_hears_what_the_user_is_being_asked(sidebar, client):
    users_cube()
    heard = []
    future = client(destroy("Mine"), heard.append)
    listen(sidebar, lambda: heard)
    sidebar.draw().press("Deny")
    answered(sidebar, future)
    assert (heard[0].startswith("Waiting for the user"), "Mine" in heard[0]) == (True, True)


def test_the_copied_configuration_lists_the_tools_before_the_switch_is_on(sidebar):
    async def conversation(client):
        return [tool.name for tool in (await client.list_tools()).tools]

    assert "Claude Cursor VS Code Codex" in sidebar.draw("COREAI_PT_mcp").text
    server = json.loads(sidebar.module("operators.mcp").client_configuration())["mcpServers"]["coreai"]
    assert "execute_lua" in converse_with(server, conversation)


def test_a_client_is_told_the_axes_that_were_chosen_after_the_switch_was_turned_on(sidebar, client):
    sidebar.preferences.axes = "unity"
    sidebar.module("operators.mcp").poll()
    for told in (attach.request({"role": "Designer"}, Cancel()), attach.saved_description("Designer")):
        assert ("Y is up" in json.dumps(told), "Z is up" in told["instructions"]) == (True, False)
