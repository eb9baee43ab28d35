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


@pytest.fixture(scope="module")
def markdown():
    with Sidebar() as sidebar:
        return sidebar.module("panels.markdown")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("#1\n- a **bold** `name`\n> quoted", "#1\n• a bold name\nquoted"),
        ("*one*, _two_, ***three***, ~~four~~ and **a `b` c**", "one, two, three, four and a b c"),
        ("2 * 3 * 4, my_cube_01, 2*3*4 and `**kept**`", "2 * 3 * 4, my_cube_01, 2*3*4 and **kept**"),
        (r"[Manual](https://example.org) and \*this\*", "Manual (https://example.org) and *this*"),
        ("[Oak](https://example.org/Oak_(tree))", "Oak (https://example.org/Oak_(tree))"),
        ("- [x] walls<br>&amp; roof\n- [ ] `&lt;br>` R&D", "• ☑ walls & roof\n• ☐ &lt;br> R&D"),
    ],
)
def test_markdown_marks_go_and_what_only_looks_like_them_stays(markdown, written, shown):
    assert markdown.blocks(written) == (shown,)


def test_a_heading_is_set_apart(markdown):
    assert markdown.blocks("So:\n## What **is** done\nAll") == (
        "So:",
        markdown.Heading("What is done"),
        "All",
    )


def test_code_and_tables_are_blocks_of_their_own(markdown):
    written = "Here:\n```lua\n- x ** y ** z\n```\n| A | B |\n|:--|--:|\n| **1** | a\\|b |\n| 2 |\n\nSo a | b"
    words, code, table, rest = markdown.blocks(written)
    assert (words, code.text, rest) == ("Here:", "- x ** y ** z", "So a | b")
    assert table.rows == (("A", "B"), ("1", "a|b"), ("2", ""))
    assert table.as_list() == "• 1\n    B: a|b\n• 2"


@given(
    st.lists(
        st.sampled_from(["x", "|", "-", "*", "_", "`", "```", "\n", " ", "#", "|-|\n", "[", "]("]),
        max_size=40,
    )
)
def test_no_letter_of_any_reply_is_lost(markdown, pieces):
    # A fence's own line names the language, which is not shown.
    written = "".join(pieces).replace("```", "```\n")
    shown = "".join(map(repr, markdown.blocks(written))).replace("text=", "")
    kept = [line for line in written.splitlines() if not line.lstrip().startswith("```")]
    assert shown.count("x") >= "".join(kept).replace("[x](x)", "x").count("x")
