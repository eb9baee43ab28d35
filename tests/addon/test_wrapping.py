import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.sidebar import Sidebar


@pytest.fixture(scope="module")
def text():
    with Sidebar() as sidebar:
        return sidebar.module("panels.text")


@given(st.text("ab 木•1.\n\t", max_size=120), st.integers(1, 30))
def test_every_line_fits_and_no_character_is_lost(text, words, width):
    lines = list(text.wrap(words, lambda line: len(line) <= width))
    assert all(len(line) <= width for line in lines)
    assert "".join("".join(lines).split()) == "".join(words.split())


def test_lines_break_between_words_and_a_list_item_hangs(text):
    lines = text.wrap("one two three\n\n• four five six", lambda line: len(line) <= 11)
    assert list(lines) == ["one two", "three", "", "• four five", "   six"]


def test_markdown_marks_go_and_code_stays(text):
    markdown = "## Done\n- a **bold** `name`\n```lua\n- x ** y ** z\n```\n2 * 3"
    assert text.plain(markdown) == "Done\n• a bold name\n- x ** y ** z\n2 * 3"
