import asyncio
import base64
import io
import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor, wait

import bpy
import PIL.Image
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import UsageError
from coreai_addon.agent.settings import Settings
from coreai_addon.api import attach
from coreai_addon.api.bridge import Bridge
from coreai_addon.cli.main import main
from coreai_addon.scene.transaction import Transaction
from support.mcp_client import converse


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
    assert (sorted(tool.name for tool in listed), refused.is_error) == (["get_inventory", "memory"], True)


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
    with ThreadPoolExecutor() as pool:
        client = pool.submit(converse, ["--attach"], build_and_look)
        while not wait([client], 0.01).done:
            if request := bridge.next_request():
                with Transaction(Settings()) as transaction:
                    list(request.events(Settings(), transaction))
        client.result()
    assert scene.objects.keys() == ["Ящик"]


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
