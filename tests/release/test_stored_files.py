"""What a release stored opens whole. The files were written by that release, with pin.py."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import bpy
import pytest

import coreai_addon as coreai
from coreai_addon.cli.main import main
from coreai_addon.scene.io import blend_file
from coreai_addon.store import preferences
from coreai_addon.store.history import History
from coreai_addon.store.memory import Memory
from support.history import assert_valid
from support.scenes import near
from support.server import ModelServer
from support.sidebar import Sidebar


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*/scene.blend")), ids=lambda path: path.parent.name)
def stored(request, tmp_path):
    """A copy of a release's files. Its `home` is the data folder."""
    return shutil.copytree(request.param.parent, tmp_path, dirs_exist_ok=True)


def test_our_data_in_a_blend(stored, tools):
    blend_file.open_blend(stored / "scene.blend")
    assert blend_file.project_id() == "5f0c"
    assert tools.call("game_config", action="read") == {"spawn_rate": 2, "title": "Café"}
    assert tools.call("get_inventory") == [{"name": "Rope", "type": "tool", "quantity": 3, "price": 5}]
    with Sidebar() as sidebar:
        smith = sidebar.module("operators.agents").find("Smith")
    assert (smith.prompt, smith.tools) == ("You forge.", ("memory",))
    tools.spawn("Second", prefab="street lamp")
    assert tools.component("list_components", "Second")["components"]["light"]["intensity"] == 3


def test_components_still_work_and_come_off(stored, tools):
    blend_file.open_blend(stored / "scene.blend")
    body = tools.component("list_components", "Ball")["components"]["rigidbody"]
    assert (body["mass"], body["useGravity"]) == (2, False)
    flight = tools.examine("simulate", seconds=2)
    assert (flight["bodies"][0]["x"], flight["bodies"][0]["z"]) == near(4, 3, within=0.1)
    assert [(entry["trigger"], entry["body"]) for entry in flight["entered"]] == [("Gate", "Ball")]
    tools.world("destroy", "Ball")
    assert [obj.name for obj in bpy.data.objects if obj.name.startswith("Ball")] == []


def test_markers_are_still_recognised(stored, tools):
    blend_file.open_blend(stored / "scene.blend")
    counts = [len(blocks) for blocks in (bpy.data.materials, bpy.data.worlds, bpy.data.objects)]
    tools.world("set_material", "Floor", material="stone")
    tools.world("set_lighting", rig="sunset")
    tools.world("turntable", "Gate", orbit=True)
    assert [len(blocks) for blocks in (bpy.data.materials, bpy.data.worlds, bpy.data.objects)] == counts
    assert "Lamp.Light" not in [row["name"] for row in tools.world("list_objects")["objects"]]
    assert [row for row in tools.examine("check", "Lamp")["findings"] if row["problem"] == "floats"] == []


def test_preferences(stored):
    saved = preferences.load()
    assert (saved.provider, saved.model, saved.max_rounds, saved.axes) == ("ollama", "qwen3", 7, "unity")
    assert saved.api_key.get_secret_value() == "not-a-key"
    assert (saved.role_models["Analyzer"].model, saved.allowed_folders) == ("small", (Path("art"),))


def test_memory_and_chat(stored):
    assert Memory("5f0c", "Designer").read() == "Likes oak, não pine."
    first, second = History("5f0c", "Designer").load().exchanges
    assert (first.prompt.text, first.prompt.images[0].media_type) == ("Eine Kiste wie diese", "image/png")
    words, spawn, _, picture, destroy, answer = first.items()
    assert (words, answer) == ("On it.", "Die Kiste steht.")
    assert (spawn.ok, spawn.touched, spawn.arguments["prefabKey"]) == (True, ("Kiste",), "cube")
    assert (len(picture.images), destroy.ok, first.ending.usage.input_tokens) == (1, False, 40)
    assert first.messages[0].replay.data["signed"][0]["block"]["signature"] == "signed1"
    assert second.messages[0].calls[0].source == "text"
    assert "Out of credit" in second.ending.error
    assert_valid([message for turn in (first, second) for message in (turn.prompt, *turn.messages)])


def test_each_roles_conversation_becomes_a_chat_with_a_title_and_new_chat_keeps_it(stored):
    blend_file.open_blend(stored / "scene.blend")
    (stored / "home" / "preferences.json").unlink()
    with Sidebar() as sidebar:
        drawing = sidebar.draw()
        assert "Eine Kiste wie diese" in drawing.menus
        assert {"Die Kiste steht.", "Where is it?"} <= set(drawing.lines)
        drawing.press("coreai.new_chat")
        assert "Die Kiste steht." not in sidebar.draw().lines
        sidebar.draw("COREAI_MT_chats").press("Eine Kiste wie diese")
        assert "Die Kiste steht." in sidebar.draw().lines


def rows(home, project):
    turns = "FROM turn WHERE project = ?"
    query = f"SELECT prompt {turns} UNION ALL SELECT ending {turns} UNION ALL "
    query += f"SELECT body FROM message WHERE turn IN (SELECT id {turns})"
    with closing(sqlite3.connect(home / "coreai.sqlite3")) as connection:
        return [json.loads(text) for (text,) in connection.execute(query, [project] * 3)]


def holds(new, old):
    """Whether `new` has all that `old` has."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_chat_that_is_read_and_written_again_has_lost_nothing(stored):
    copy = History("copy", "Designer")
    for turn in History("5f0c", "Designer").load().exchanges:
        key = copy.begin(turn.prompt)
        for message in turn.messages:
            if not getattr(message, "automatic", False):
                copy.append(key, message)
        copy.end(key, turn.ending)
    assert holds(rows(stored / "home", "copy"), rows(stored / "home", "5f0c"))


def test_the_chat_goes_on(stored, scene):
    with ModelServer("Still here.") as server:
        builder = coreai.AgentBuilder.from_role("Designer").with_history().with_project("5f0c")
        builder.with_model("scripted", provider="openai-compatible", base_url=server.url).build().ask(
            "And now?"
        )
    sent = json.dumps(server.requests[0], ensure_ascii=False)
    assert "Die Kiste steht." in sent
    assert "Likes oak" in sent


def test_a_batch_resumes_and_leaves_its_finished_job_alone(stored, monkeypatch):
    monkeypatch.setenv("COREAI_HOME", str(stored / "no preferences"))
    batch = stored / "batch"
    made = {path: path.read_bytes() for path in (batch / "out").glob("box.*")}
    (batch / "broken.lua").write_text("report('mended')")
    assert main(["batch", str(batch / "jobs.csv"), "--out-dir", str(batch / "out"), "--jobs", "1"]) == 0
    assert len(made) == 3
    assert {path: path.read_bytes() for path in made} == made
    assert (batch / "out" / "broken.blend").exists()
