import io
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import bpy
import pytest

from support.exchange import refusing_address
from support.server import Fail, Say, Stall, call

ROOT = Path(__file__).parents[2]
ARGUMENTS = {"action": "spawn", "prefabKey": "cube", "targetName": "Box", "z": 0.5}
SPAWN = call("world_command", **ARGUMENTS)


def objects_in(path):
    bpy.ops.wm.open_mainfile(filepath=str(Path(path).absolute()))
    return sorted(bpy.data.objects.keys())


def test_a_prompt_gives_a_file_a_picture_and_nothing_but_json(server, tmp_path):
    server.add(SPAWN, "Made a box. ☺")
    words = ["ask", "a box", "--out", tmp_path / "out.blend", "--snapshot", tmp_path / "out.jpg", "--json"]
    ran = subprocess.run([sys.executable, "-m", "coreai_addon", *words], cwd=ROOT, capture_output=True)
    outcome = json.loads(ran.stdout)
    assert ran.returncode == 0
    assert list(outcome) == ["ok", "text", "calls", "usage", "error", "changed"]
    assert (outcome["text"], outcome["calls"][0]["arguments"]) == ("Made a box. ☺", ARGUMENTS)
    assert objects_in(tmp_path / "out.blend") == ["Box"]
    assert (tmp_path / "out.jpg").read_bytes().startswith(b"\xff\xd8")


@pytest.mark.parametrize("flags", [[], ["--verbose"]])
def test_reasoning_is_shown_on_request_and_is_no_part_of_the_reply(coreai, server, flags):
    server.add(Say("Oak.", reasoning="Which wood lasts?"))
    ran = coreai("ask", "wood", "--role", "PlainChat", *flags)
    assert (ran.out, "Reasoning: Which wood lasts?" in ran.err) == ("Oak.\n", bool(flags))


def test_the_reply_and_the_calls_are_shown_apart(coreai, server):
    server.add(["On it.", SPAWN], "Done.\x1b[2J")
    ran = coreai("ask", "a", "box", "--verbose")
    assert ran.out == "On it.\nDone.[2J\n"
    assert "world_command spawn cube Box ... " in ran.err
    assert "[ToolCall]" in ran.err
    assert "not saved" in ran.err


def test_the_input_is_left_alone_and_a_picture_reaches_the_model(coreai, server):
    server.add(SPAWN, "Made.", call("world_command", action="destroy", targetName="Box"), "Gone.")
    coreai("ask", "a box", "--out", "in.blend")
    before = Path("in.blend").read_bytes()
    Path("photo.jpg").write_bytes(b"\x89PNG\r\n")
    assert (
        coreai("ask", "remove it", "--blend", "in.blend", "--out", "out.blend", "--image", "photo.jpg").code
        == 0
    )
    assert Path("in.blend").read_bytes() == before
    assert objects_in("out.blend") == []
    assert "data:image/png" in json.dumps(server.requests[-1])


def test_a_failed_turn_keeps_its_work_under_another_name(coreai, server):
    Path("out.blend").write_text("earlier")
    server.add(SPAWN, "", "", "")
    ran = coreai("ask", "a box", "--out", "out.blend", "--json")
    assert (ran.code, Path("out.blend").read_text()) == (1, "earlier")
    assert "out.partial.blend" in ran.json["error"]
    assert objects_in("out.partial.blend") == ["Box"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--out", "missing/out.blend"], "Cannot write"),
        (["--out", "."], "is a folder"),
        (["--snapshot", "junk.blend"], "must end in .jpg"),
        (["--blend", "missing.blend"], "missing.blend"),
        (["--blend", "junk.blend", "--out", "junk.blend"], "junk.blend"),
        (["--image", "missing.png"], "missing.png"),
        (["--role", "Artist"], "Designer"),
        (["--provider", "olama"], "ollama"),
        (["--set", "max_rounds=many"], "max_rounds"),
        (["--allow-folder", "missing"], "not a folder"),
        (["--frobnicate"], "--help"),
    ],
)
def test_bad_input_is_found_before_the_model_is_paid_for(coreai, server, words, cause):
    Path("junk.blend").write_text("junk")
    ran = coreai("ask", "a box", "--json", *words)
    assert (ran.code, ran.json["ok"], server.requests) == (2, False, [])
    assert cause in ran.json["error"]
    assert Path("junk.blend").read_text() == "junk"


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [(Fail(401, "Bad key sk-secret-123"), "key"), (Fail(404, "model 'x' not found"), "scripted")],
)
def test_a_refusing_server_gives_3_and_no_file(coreai, server, monkeypatch, refusal, cause):
    monkeypatch.setenv("COREAI_API_KEY", "sk-secret-123")
    server.add(refusal)
    ran = coreai("ask", "a box", "--out", "out.blend", "--verbose")
    assert (ran.code, list(Path().glob("*.blend"))) == (3, [])
    assert cause in ran.err
    assert "sk-secret-123" not in ran.err


@pytest.mark.parametrize("command", [["ask", "hi", "--role", "PlainChat"], ["doctor"]])
def test_no_server_gives_3_and_the_next_step(coreai, command):
    ran = coreai(*command, "--json")
    assert ran.code == 3
    assert "Install Ollama" in ran.json["error"]
    with refusing_address() as address:
        assert coreai(*command, "--base-url", address).code == 3


def test_doctor_finds_a_server_and_can_save_it(coreai, server, monkeypatch):
    for name in server.environment():
        monkeypatch.delenv(name)
    ran = coreai("doctor", "--base-url", server.url, "--save")
    assert ran.code == 0
    assert server.url in ran.out
    assert bpy.app.version_string in ran.out
    server.add("Hello.")
    assert coreai("ask", "hi", "--role", "PlainChat").out == "Hello.\n"


def test_tools_prints_the_schemas_of_a_role(coreai):
    assert [tool["name"] for tool in coreai("tools", "--role", "merchant").json] == [
        "get_inventory",
        "memory",
    ]
    world = coreai("tools").json[0]
    assert ("spawn(" in world["description"], world["parameters"]["required"]) == (True, ["action"])


def test_no_arguments_give_the_help(coreai):
    ran = coreai()
    assert ran.code == 0
    assert all(command in ran.out for command in ("ask", "batch", "chat", "doctor", "run", "tools"))


def test_chat_resumes_retries_and_starts_anew(coreai, server, monkeypatch):
    def chat(typed):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        ran = coreai("chat", "--role", "PlainChat")
        return ran.out, [message["content"] for message in server.requests[-1]["messages"][1:]]

    server.add("A1", "A2", "A3", "A4")
    assert chat("Q1\n\n/quit\nunsent\n") == ("A1\n", ["Q1"])
    assert chat("Q2\n/retry\n") == ("A2\nA3\n", ["Q1", "A1", "Q2"])
    assert chat("/new\nQ3\n") == ("A4\n", ["Q3"])


def test_chat_saves_the_scene_after_each_turn(coreai, server, monkeypatch):
    server.add(SPAWN, Fail(401))
    monkeypatch.setattr(sys, "stdin", io.StringIO("a box\n"))
    assert coreai("chat", "--out", "out.blend").code == 3
    assert objects_in("out.blend") == ["Box"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.posix
def test_ctrl_c_stops_a_turn_whose_server_is_silent(server):
    server.add(Stall())
    words = [sys.executable, "-m", "coreai_addon", "ask", "hi", "--role", "PlainChat"]
    with subprocess.Popen(words, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        assert server.stalled.wait(60)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1] == "coreai: Stopped by the user.\n"
    assert process.returncode == 130


@pytest.mark.parametrize("answer", [Stall(), Fail(503, "busy", headers={"Retry-After": "80"})])
def test_ctrl_c_on_another_thread_as_on_windows_ends_any_wait(coreai, server, answer):
    def press_ctrl_c(_):
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        return answer

    server.add(press_ctrl_c, "Too late.")
    assert (coreai("ask", "hi", "--role", "PlainChat").code, len(server.requests)) == (130, 1)
