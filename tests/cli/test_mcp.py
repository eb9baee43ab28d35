import asyncio
import base64
import io
import json
import os
import stat
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import bpy
import PIL.Image
import pytest

from coreai_addon import __version__
from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import UsageError
from coreai_addon.agent.roles import DESIGNER, ROLES
from coreai_addon.agent.settings import Settings
from coreai_addon.api import attach, remote
from coreai_addon.api.bridge import Bridge
from coreai_addon.api.mcp_clients import CLIENTS, configuration
from coreai_addon.cli.main import main
from support.mcp_client import as_open_blender, converse, converse_with, relay, text_of


def spawn(name):
    return "world_command", {"action": "spawn", "prefabKey": "cube", "targetName": name, "color": "red"}


def saved_objects(path):
    with bpy.data.libraries.load(str(path)) as (source, _):
        return sorted(source.objects)


async def build_and_look(client):
    names = {tool.name for tool in (await client.list_tools()).tools}
    assert {"world_command", "execute_lua", "camera_snapshot"} <= names
    assert not (await client.call_tool(*spawn("Ящик"))).is_error
    again = await client.call_tool(*spawn("Ящик"))
    assert (again.is_error, "in use" in again.content[0].text) == (True, True)
    _, image = (await client.call_tool("camera_snapshot", {"width": 160})).content
    red, green, _ = PIL.Image.open(io.BytesIO(base64.b64decode(image.data))).getpixel((80, 45))
    assert (image.mime_type, red > 2 * green) == ("image/jpeg", True)


def test_headless_saves_after_each_edit_and_resumes(scene, tmp_path):
    out = tmp_path / "out.blend"

    async def first(client):
        await build_and_look(client)
        assert saved_objects(out) == ["Ящик"]

    async def second(client):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.call_tool("execute_lua", {"code": "while true do end"}), 0.5)
        await client.call_tool(*spawn("Later"))

    converse(["--out", out], first)
    converse(["--out", out, "--set", "lua_seconds=500"], second)
    assert saved_objects(out) == ["Later", "Ящик"]


def test_earlier_work_is_not_overwritten_when_the_input_has_changed(tmp_path, capfd):
    out, blend = tmp_path / "out.blend", tmp_path / "in.blend"
    out.write_text("work"), blend.write_text("newer")
    os.utime(out, (0, 0))
    assert main(["mcp", "--blend", str(blend), "--out", str(out)]) == 2
    assert ("holds earlier work" in capfd.readouterr().err, out.read_text()) == (True, "work")


@pytest.mark.any_bpy
def test_a_role_offers_its_own_tools_only():
    async def conversation(client):
        return (await client.list_tools()).tools, await client.call_tool(*spawn("Box"))

    listed, refused = converse(["--role", "merchant"], conversation)
    assert refused.is_error
    assert {tool.name for tool in listed} - {"get_context", "wait_for_job", "stop_job"} == {
        "get_inventory",
        "memory",
    }


@pytest.mark.any_bpy
def test_a_closed_blender_gives_a_clear_error():
    async def conversation(client):
        assert (await client.list_tools()).tools
        return await client.call_tool(*spawn("Box"))

    answer = converse(["--attach"], conversation)
    assert (answer.is_error, answer.content[0].text.startswith("No open Blender")) == (True, True)


@pytest.fixture
def bridge(scene):
    bridge = Bridge()
    yield bridge
    bridge.close()


def test_attached_calls_reach_the_open_scene(bridge, scene):
    as_open_blender(bridge, converse, ["--attach"], build_and_look)
    assert scene.objects.keys() == ["Ящик"]


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28", "auto"])
def test_the_relay_brings_the_instructions_the_scene_and_the_memory(bridge, mode):
    async def conversation(client):
        if mode != "2026-07-28":
            assert DESIGNER.system_prompt("blender") in client.instructions
            assert client.server_info.version == __version__
            assert client.protocol_version == {"legacy": "2025-11-25", "auto": "2026-07-28"}[mode]
        assert "Z is up" in (await client.list_tools()).tools[0].description
        await client.call_tool(*spawn("Ящик"))
        await client.call_tool("memory", {"content": "Likes oak. " * 700})
        assert await text_of(client.call_tool("memory", {"action": "read"})) == "Likes oak. " * 700
        return await text_of(client.call_tool("get_context"))

    context = as_open_blender(bridge, converse_with, relay(), conversation, mode=mode)
    assert DESIGNER.system_prompt("blender") in context
    assert ('"name":"Ящик"' in context, context.count("Likes oak")) == (True, 700)


def test_the_axes_are_those_in_force_and_the_instructions_fit_what_clients_keep(scene):
    for role in ROLES.values():
        described = remote.describe(role, Settings(axes="unity"))
        assert ("Y is up" in described["instructions"]) == role.sees_scene
        assert len(described["instructions"]) < 2000


def test_only_tools_that_cannot_edit_are_marked_read_only(scene):
    def marked(role):
        tools = remote.describe(ROLES[role], Settings())["tools"]
        return {tool["name"] for tool in tools if tool["annotations"]["readOnlyHint"]}

    assert marked("Designer") == {"get_context", "camera_snapshot"}
    assert marked("Analyzer") == {"get_context", "camera_snapshot", "scene_tool", "game_config"}


def test_tools_are_marked_as_reaching_the_world_only_with_poly_haven(scene):
    for on in (False, True):
        tools = remote.describe(ROLES["Designer"], Settings(poly_haven=on))["tools"]
        assert {tool["annotations"]["openWorldHint"] for tool in tools} == {on}


@pytest.mark.any_bpy
def test_a_client_that_starts_before_blender_has_the_tools_and_works_once_it_is_open(scene):
    Bridge().close()
    opened = []

    async def conversation(client):
        names = [tool.name for tool in (await client.list_tools()).tools]
        closed = await text_of(client.call_tool(*spawn("Box")))
        opened.append(Bridge())
        call = asyncio.ensure_future(text_of(client.call_tool(*spawn("Box"))))
        while not (request := opened[0].next_request()):
            await asyncio.sleep(0.01)
        request.refuse("It arrived.")
        return "world_command" in names, closed.startswith("No open Blender"), await call

    assert converse_with(relay(), conversation) == (True, True, "It arrived.")
    opened[0].close()


FOREVER = "execute_lua", {"code": "coreai_world_spawn({prefab='cube', name='Half'}) while true do end"}


def test_a_long_call_is_handed_back_as_a_job_that_can_be_awaited_or_stopped(bridge, scene):
    async def outcome(client, tool, job):
        while '"status":"running"' in (text := await text_of(client.call_tool(tool, {"job": job}))):
            pass
        return text

    async def conversation(client):
        endless = json.loads(await text_of(client.call_tool(*FOREVER)))
        behind = json.loads(await text_of(client.call_tool(*spawn("Box"))))
        assert (endless["status"], behind["progress"]) == ("running", "Waiting for an earlier call")
        again = json.loads(await text_of(client.call_tool("wait_for_job", {"job": endless["job"]})))
        assert again["job"] == endless["job"]
        unknown = await client.call_tool("wait_for_job", {"job": "other"})
        assert (unknown.is_error, endless["job"] in unknown.content[0].text) == (True, True)
        assert "Stopped" in await outcome(client, "stop_job", endless["job"])
        assert not (await client.call_tool("stop_job", {"job": endless["job"]})).is_error
        return await outcome(client, "wait_for_job", behind["job"])

    assert "Box" in as_open_blender(bridge, converse_with, relay("--wait", 0.2), conversation)
    assert scene.objects.keys() == ["Box"]


def test_a_cancelled_call_stops_in_blender_and_is_taken_back(bridge, scene):
    async def conversation(client):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.call_tool(*FOREVER), 0.7)
        await client.call_tool(*spawn("Box"))

    as_open_blender(bridge, converse_with, relay(), conversation)
    assert scene.objects.keys() == ["Box"]


@pytest.mark.any_bpy
def test_each_clients_configuration_names_the_same_program_and_the_real_data_folder(monkeypatch, tmp_path):
    home = tmp_path.resolve() / "O'Hara's données 🙂"
    monkeypatch.setenv("COREAI_HOME", str(home))
    claude, cursor, code, codex = map(configuration, CLIENTS)
    server = json.loads(claude)["mcpServers"]["coreai"]
    assert (server["command"], server["env"]) == (sys.executable, {"COREAI_HOME": str(home)})
    assert json.loads(cursor) == json.loads(claude)
    assert json.loads(code) == {"servers": {"coreai": {"type": "stdio", **server}}}
    assert tomllib.loads(codex) == {"mcp_servers": {"coreai": server}}


@pytest.mark.any_bpy
@pytest.mark.posix
@pytest.mark.skipif(sys.platform != "linux", reason="Flatpak is for Linux")
def test_a_flatpak_blender_is_reached_through_its_sandbox(monkeypatch, tmp_path):
    monkeypatch.delenv("COREAI_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("FLATPAK_ID", "org.blender.Blender")
    server = relay()
    inside = ["flatpak", "run", f"--command={sys.executable}", "org.blender.Blender"]
    assert [server["command"], *server["args"][:3]] == inside
    assert server["env"] == {"COREAI_HOME": str(tmp_path / "coreai")}


@pytest.mark.parametrize("token", ["wrong", "", None])
def test_an_attach_without_the_token_is_refused(bridge, token):
    path = attach.token_path()
    assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text(json.dumps(json.loads(path.read_text()) | {"token": token}))
    name, arguments = spawn("Box")
    with pytest.raises(UsageError, match="refused the token"):
        attach.request({"role": "Designer", "name": name, "arguments": arguments}, Cancel())
    assert bridge.next_request() is None


def test_closing_ends_a_waiting_call_and_removes_the_token(scene):
    bridge = Bridge()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(
            attach.request, {"role": "Designer", "name": "memory", "arguments": {}}, Cancel()
        )
        while not (request := bridge.next_request()):
            assert not waiting.done()
        bridge.close()
        with pytest.raises(UsageError, match="went away"):
            waiting.result()
    assert (request.cancel.stopped, attach.token_path().exists()) == (True, False)
