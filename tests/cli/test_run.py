import io
import json
import sys
from pathlib import Path

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.errors import UsageError
from coreai_addon.cli.command_file import parse_commands


def spawn(name, **more):
    return {
        "name": "world_command",
        "arguments": {"action": "spawn", "prefabKey": "cube", "targetName": name, **more},
    }


def lines(*calls):
    return "".join(json.dumps(call, ensure_ascii=False) + "\n" for call in calls)


def saved():
    bpy.ops.wm.open_mainfile(filepath=str(Path("out.blend").absolute()))
    return sorted(bpy.data.objects.keys())


TWO = [spawn("Ä"), spawn("B")]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.json", json.dumps(TWO, indent=2), "utf-8"),
        ("a.JSONL", "\n" + lines(*TWO) + "\n\n", "utf-8-sig"),
        ("a.jsonl", lines(TWO[0], {"Tool": "World_Command", **TWO[1]["arguments"]}), "utf-16"),
        (
            "a.Lua",
            "for _, n in ipairs{'Ä', 'B'} do\ncoreai_world_spawn{prefab='cube', name=n}\nend",
            "utf-8-sig",
        ),
    ],
)
def test_every_kind_of_file_builds_the_same_scene(coreai, name, text, encoding):
    Path(name).write_text(text, encoding, newline="\r\n")
    assert coreai("run", name, "--out", "out.blend").code == 0
    assert saved() == ["B", "Ä"]


def test_calls_can_be_piped_in_with_unity_axes(coreai, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(spawn("A", y="3")).encode())))
    ran = coreai("run", "-", "--axes", "unity", "--json")
    assert ran.json["calls"][0]["arguments"] == spawn("A", y="3")["arguments"]
    assert bpy.data.objects["A"].location.z == 3


def test_a_failed_call_stops_the_run_unless_it_is_to_keep_going(coreai):
    Path("a.jsonl").write_text(lines(spawn("A"), spawn("A"), spawn("B")))
    ran = coreai("run", "a.jsonl", "--out", "out.blend", "--json")
    assert (ran.code, [call["ok"] for call in ran.json["calls"]]) == (1, [True, False])
    assert ran.json["error"].startswith("a.jsonl, line 2: ")
    assert not Path("out.blend").exists()
    assert coreai("run", "a.jsonl", "--out", "out.blend", "--keep-going").code == 1
    assert saved() == ["A", "B"]


def test_lua_reports_and_a_failure_names_the_file_and_the_line(coreai):
    Path("a.lua").write_text("report('one')")
    assert coreai("run", "a.lua").out == "one\n"
    Path("a.lua").write_text("\n\n\nerror('no good')")
    ran = coreai("run", "a.lua")
    assert ran.code == 1
    assert all(part in ran.err for part in ("a.lua", "line 4", "no good"))


GOOD = '{"name": "memory", "arguments": {"content": "ran"}}'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'{GOOD}\n\n{{"name": oops}}\n', "line 3: this is not valid JSON"),
        (f"{GOOD}\n{GOOD[:-1]}\n{GOOD}\n", "line 2: the value that starts here never ends"),
        (f'[{GOOD},\n{{"name": "NaN",\n"arguments": {{"x": NaN}}}}]', "line 3: NaN is not a finite"),
        (f'{GOOD}\n{{"name": "a", "arguments": {{"x": 1e999}}}}', "line 2: 1e999"),
        (f"[{GOOD}\n{GOOD}]", "line 2: a comma"),
        (f"[{GOOD},\n{GOOD}", "line 2: the list never ends"),
        (f"[{GOOD},\n\n 7]", "line 3: the name of a tool is missing"),
        (f'{GOOD}\n{{"name": "memory", "action": "clear"}}', 'line 2: "action" stands outside'),
        (f'{GOOD}\n{{"name": "memory", "arguments": []}}', "line 2: the arguments are not an object"),
        (f"{GOOD}\n" + '{"a":' * 100_000, "line 2: JSON is nested"),
        (f'{GOOD}\n{{"name": "é"}}', "line 2: this is not UTF-8"),
        (f"{GOOD}\n// next\n", "line 2: JSON has no comments"),
        (" \n", "is empty"),
        (GOOD + " " * 2**20, "larger than the limit of 1 MB"),
    ],
    ids=lambda value: value[-24:].strip(),
)
def test_a_broken_file_runs_nothing(coreai, text, cause):
    Path("a.json").write_text(text, "latin-1")
    ran = coreai("run", "a.json", "--json", "--set", "max_file_mb=1")
    assert (ran.code, ran.json["calls"]) == (2, [])
    assert cause in ran.json["error"]


@given(st.lists(st.sampled_from([GOOD, *'[]{},:"\n1 ', "null"])).map("".join))
def test_any_text_gives_calls_or_a_usage_error(text):
    try:
        commands = parse_commands(text, "a.json")
    except UsageError:
        return
    assert len(commands) == text.count(GOOD)
