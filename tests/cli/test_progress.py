import sys
from contextlib import closing

import pytest

from coreai_addon.api.bridge import Bridge
from coreai_addon.cli import progress_line
from support.mcp_client import as_open_blender, converse, converse_with, relay


async def watch_a_snapshot(client):
    heard = []

    async def hear(step, total, message):
        heard.append((step, message))

    answer = await client.call_tool(
        "camera_snapshot", {"width": 64, "shading": "lit"}, progress_callback=hear
    )
    assert not answer.is_error
    assert [step for step, _ in heard] == list(range(1, len(heard) + 1))
    return [message for _, message in heard]


@pytest.mark.any_bpy
def test_an_mcp_client_hears_of_progress():
    assert "Taking a snapshot: sample 12 of 12" in converse([], watch_a_snapshot)


@pytest.mark.any_bpy
def test_progress_crosses_from_an_open_blender(scene):
    with closing(Bridge()) as bridge:
        heard = as_open_blender(bridge, converse_with, relay(), watch_a_snapshot)
    assert any(line.startswith("Taking a snapshot") for line in heard)


def test_a_terminal_shows_one_line_and_ends_clean(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    show, screen, cursor, seen = progress_line.ProgressLine(), [" "] * 80, 0, []
    for line in ("Rendering: sample 10 of 64", "Rendering", ""):
        show(line)
        for character in capsys.readouterr().err:
            if character != "\b":
                screen[cursor] = character
            cursor += -1 if character == "\b" else 1
        seen.append(("".join(screen).strip(), cursor))
    assert seen == [("Rendering: sample 10 of 64", 0), ("Rendering", 0), ("", 0)]


def test_a_log_gets_a_line_now_and_then(capsys, monkeypatch):
    show = progress_line.ProgressLine()
    for second in range(25):
        monkeypatch.setattr(progress_line.time, "monotonic", lambda second=second: second)
        show(f"frame {second}")
    assert capsys.readouterr().err == "frame 10\nframe 20\n"
