"""The parser of data paths."""

from contextlib import suppress

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.gate.paths import Step, parse

NAMES = st.sampled_from(["bpy", "_", "Socket_2", "__class__", "x"])
KEYS = st.text(st.sampled_from("\"'\\].[ \n\t\r\a\b\f\x7fntaé椅🪑0"))
STEPS = st.builds(Step, NAMES, st.just(True)) | st.builds(Step, KEYS | st.integers(-999, 999), st.just(False))
PIECES = st.sampled_from([*"[]\"'\\.()-, \n", "bpy", "x", "0", "é", "\0", "9" * 12, "__class__"])


def written(steps):
    """With Blender's own quoting."""
    parts = [
        f".{key}" if dotted else f'["{bpy.utils.escape_identifier(key)}"]' if type(key) is str else f"[{key}]"
        for key, dotted in steps
    ]
    return "".join(parts).removeprefix(".")


@given(st.lists(STEPS, min_size=1, max_size=6))
def test_what_blender_writes_is_read_back(steps):
    assert parse(written(steps)) == steps


@given(st.lists(PIECES, max_size=12).map("".join))
def test_any_text_gives_steps_that_mean_the_same_or_a_tool_error(text):
    with suppress(ToolError):
        steps = parse(text)
        assert steps
        assert "\0" in text or parse(written(steps)) == steps


@pytest.mark.parametrize(
    ("path", "rest"),
    [
        ("bpy.data.objects.get('A')", "('A')"),
        ("bpy.data.objects[0+1]", "[0+1]"),
        ("bpy.data.objects[Cube]", "[Cube]"),
        ("bpy.context.scene; x = 1", "; x = 1"),
        ("bpy.data.objects[0:2]", "[0:2]"),
    ],
)
def test_an_expression_is_refused_from_where_it_starts(path, rest):
    with pytest.raises(ToolError) as caught:
        parse(path)
    assert f'from "{rest}" on' in str(caught.value)


def test_a_very_long_path_is_refused():
    with pytest.raises(ToolError, match="at most 2,000"):
        parse("a." * 10**6)
