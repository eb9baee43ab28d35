import json
import threading
import time

import bpy
import pytest
from mathutils import Vector

import coreai_addon as coreai
from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.roles import DESIGNER, ROLES, Role
from coreai_addon.api.background import BackgroundTurn
from coreai_addon.api.host_tools import action_tool
from coreai_addon.api.turns import run_turn
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import main_thread
from support.server import Stall, call

pytestmark = pytest.mark.usefixtures("scene")

SPAWN = call("world_command", action="spawn", prefabKey="cube", targetName="Box", z=2)
SEEING = {"scene_tool", "camera_snapshot", "memory"}
MATRIX = {
    "Designer": {*SEEING, "world_command", "component_command", "execute_lua", "game_config"},
    "Creator": {*SEEING, "world_command", "game_config"},
    "Programmer": {*SEEING, "execute_lua"},
    "Analyzer": {*SEEING, "game_config"},
    "CoreMechanicAI": {"memory", "game_config"},
    "AINpc": set(),
    "PlainChat": set(),
    "SmartChat": {"memory"},
    "Merchant": {"memory", "get_inventory"},
}


def test_ask_builds_and_the_next_prompt_sees_the_scene(server):
    server.add(SPAWN, "Made.", "It is there.")
    assert coreai.ask("A box", auto_check=False).text == "Made."
    assert bpy.data.objects["Box"].location.z == 2
    coreai.ask("What is there?")
    assert "Box" in server.requests[-1]["messages"][-1]["content"]


def test_call_takes_blender_values_and_is_false_when_it_fails():
    assert coreai.call("world_command", action="spawn", prefabKey="cube", targetName="Box")
    box = bpy.data.objects["Box"]
    assert coreai.call("world_command", action="change", targetName=box, x=Vector((1, 2, 3)).y)
    assert box.location.x == 2
    assert not coreai.call("world_command", action="change", targetName="Box", x=float("nan"))
    assert "world_command" in coreai.call("world_comand").result
    assert box.location.x == 2


def test_a_registered_prefab_can_be_spawned():
    assert all(getattr(coreai, name) for name in coreai.__all__)
    coreai.call("world_command", action="spawn", prefabKey="empty", targetName="Original")
    coreai.register_prefab("Marker", bpy.data.objects["Original"])
    assert coreai.call("world_command", action="spawn", prefabKey="Marker", targetName="Copy")
    assert bpy.data.objects["Copy"].type == "EMPTY"


@pytest.mark.parametrize("role", ROLES)
def test_each_role_has_the_tools_of_the_matrix_and_no_other(server, role):
    server.add([SPAWN, call("game_config", action="update", content='{"a": 1}')], "Tried.")
    spawn, update = coreai.ask("Go", role=role, auto_check=False).calls
    assert {tool["function"]["name"] for tool in server.requests[0].get("tools", [])} == MATRIX[role]
    assert spawn.ok == update.ok == ("Box" in bpy.data.objects) == (role in ("Designer", "Creator"))


def test_a_role_can_be_given_an_optional_tool(server):
    server.add(SPAWN, "Made.")
    builder = coreai.AgentBuilder.from_role("Analyzer").with_tools("world_command").without_tools("memory")
    builder.build().ask("A box")
    assert "Box" in bpy.data.objects
    assert "memory" not in [tool["function"]["name"] for tool in server.requests[0]["tools"]]


@pytest.mark.parametrize(("axes", "up"), [("blender", "Z is up"), ("unity", "Y is up")])
def test_the_first_request_is_small_and_names_the_axes(server, axes, up):
    server.add("Hi.")
    coreai.ask("Hi", axes=axes)
    system = server.requests[0]["messages"][0]["content"]
    assert up in system
    assert len(system) <= 1400
    assert len(system) + len(json.dumps(server.requests[0]["tools"], separators=(",", ":"))) <= 10_000


def serve_until_done(turn, meanwhile=lambda: None):
    main_thread.start_serving()
    try:
        while not turn.join(0):
            main_thread.serve(0.01)
            meanwhile()
            time.sleep(0.001)
    finally:
        main_thread.stop_serving()
    return turn.drain()


def test_a_background_turn_acts_on_the_main_thread_and_can_be_reverted(server):
    where = action_tool("where", "", lambda: threading.current_thread().name, repeatable=True)
    role = Role("R", tools=("world_command",), actions=(where,))
    server.add([SPAWN, call("where")], "Made.")
    settings, cancel = server.settings(auto_check=False), Cancel()
    with Transaction(settings) as transaction:
        main_thread.start_serving()
        turn = BackgroundTurn(run_turn(role, "Go", settings, transaction=transaction, cancel=cancel), cancel)
        assert serve_until_done(turn)[-1].reply.calls[1].result == "MainThread"
        assert "Box" in bpy.data.objects
        transaction.revert()
    assert "Box" not in bpy.data.objects


def test_stop_ends_a_background_turn_whose_server_is_silent(server):
    server.add(Stall())
    cancel = Cancel()
    main_thread.start_serving()
    turn = BackgroundTurn(run_turn(DESIGNER, "Go", server.settings(), cancel=cancel), cancel)
    (done,) = serve_until_done(turn, lambda: server.stalled.is_set() and turn.stop())
    assert done.reply.error == "Stopped by the user."
