"""The composer: pasting, recalling, the queue and attachments."""

import base64
import io
import threading

import bpy
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.server import Stall
from support.sidebar import names, spawn, users_cube

LIST = "A room with these things:\r\n- a bed\r\n- a lamp\r\n"
WHOLE = "A room with these things:\n- a bed\n- a lamp"


def prompts(sidebar):
    return [card.prompt for card in sidebar.cards]


def attached(sidebar):
    return PIL.Image.open(io.BytesIO(base64.b64decode(sidebar.session.attachments[-1].content.base64)))


def test_the_whole_of_a_long_draft_is_on_show(sidebar):
    sidebar.fields.prompt = f"{WHOLE}\n{'many words ' * 20}end"
    drawing = sidebar.draw()
    if "textbox" in bpy.types.UILayout.bl_rna.functions:
        assert drawing.text_boxes == [("prompt", "")]
    else:
        assert "- a bed - a lamp many words" in drawing.text
        assert "words end" in drawing.text


@pytest.mark.parametrize(
    ("before", "typed", "clipboard", "expected"),
    [
        ("", "A room with these things:", LIST, (WHOLE, True)),
        ("", "Do:A room with these things: now", LIST, (f"Do:{WHOLE} now", True)),
        ("", "Something else", LIST, ("Something else", True)),
        (
            "A room with these things:",
            "A room with these things: x",
            LIST,
            ("A room with these things: x", True),
        ),
        ("", "a table", "a\nsecret", ("a\nsecret table", False)),
        ("", "tables", "a\nsecret", ("tables", True)),
        ("", "{", "{\n}", ("{\n}", True)),
        ("", "A hall with these things:", LIST, (WHOLE.replace("room", "hall"), False)),
        ("", "A room with a view of the sea", LIST, ("A room with a view of the sea", True)),
        (WHOLE, "A hall with these things:", LIST, ("A hall with these things:", True)),
    ],
)
def test_the_lines_that_the_field_drops_from_a_paste_come_back(sidebar, before, typed, clipboard, expected):
    assert sidebar.module("operators.draft").with_whole_paste(before, typed, clipboard) == expected


@pytest.mark.parametrize("field", ["prompt", "line"])
def test_a_paste_that_was_edited_in_the_text_box_is_left_as_it_is(sidebar, field):
    keeps_lines = field == "prompt" and "textbox" in bpy.types.UILayout.bl_rna.functions
    edited = WHOLE.replace("bed", "cot")
    setattr(sidebar.fields, field, edited if keeps_lines else WHOLE.splitlines()[0])
    assert sidebar.module("operators.draft").take_typed(field, LIST)
    assert (sidebar.fields.prompt, sidebar.fields.line) == (edited if keeps_lines else WHOLE, "")


@given(st.text("ab \n\r.", max_size=30), st.text("ab .", max_size=20))
def test_putting_a_paste_back_loses_nothing_typed_and_happens_once(sidebar, clipboard, typed):
    put_back = sidebar.module("operators.draft").with_whole_paste
    once, _ = put_back("", typed, clipboard)
    remaining = iter(once)
    assert all(letter in remaining for letter in typed)
    assert put_back(once, once, clipboard)[0] == once


def test_prompts_sent_during_a_turn_wait_and_go_in_order(sidebar, server):
    go = threading.Event()
    server.add(lambda _: go.wait(30) and "One.", "Two.", "Three.")
    for prompt in ("First", "Second", "Never mind", "Third"):
        sidebar.send(prompt)
    drawing = sidebar.draw()
    assert ("Queued: Second" in drawing.lines, drawing.offers("Queue")) == (True, True)
    drawing.press("coreai.unqueue", nth=1)
    go.set()
    sidebar.finish()
    assert [(card.prompt, card.words) for card in sidebar.cards] == [
        ("First", "One."),
        ("Second", "Two."),
        ("Third", "Three."),
    ]
    assert sidebar.fields.prompt == "Never mind"


def test_after_a_stop_the_queue_waits_to_be_sent(sidebar, server):
    server.add(Stall(), "Two.")
    sidebar.send("First")
    sidebar.send("Second")
    sidebar.until(server.stalled.is_set)
    bpy.ops.coreai.stop()
    sidebar.finish()
    assert prompts(sidebar) == ["First"]
    sidebar.draw().press("Send the Queue")
    sidebar.finish()
    assert (prompts(sidebar), sidebar.session.queue) == (["First", "Second"], [])


def test_an_earlier_prompt_is_recalled_under_the_draft_or_sent_again(sidebar, server):
    server.then = "Yes."
    for prompt in (WHOLE, "Other", "Other"):
        sidebar.ask(prompt)
    sidebar.fields.prompt = "Draft"
    menu = sidebar.draw("COREAI_MT_prompts")
    assert menu.lines == ["Other", " ".join(WHOLE.split())]
    menu.press("coreai.recall", nth=1)
    sidebar.turn_menu(0).press("Send Again")
    sidebar.finish()
    assert (sidebar.fields.prompt, prompts(sidebar)[3:]) == (f"Draft\n{WHOLE}", [WHOLE])


def test_an_edited_prompt_replaces_the_last_turn_and_is_kept_if_that_is_called_off(sidebar, server):
    server.add(spawn("Red"), "Done.", spawn("Blue"), "Done.")
    sidebar.ask("A red box")
    bpy.data.objects["Red"].scale.x = 2
    sidebar.turn_menu(0).press("Edit and Retry")
    assert (sidebar.fields.prompt, "Replaces the last turn" in sidebar.draw().lines) == ("A red box", True)
    sidebar.send("A blue box")
    sidebar.answer("Cancel")
    assert (sidebar.fields.prompt, names()) == ("A blue box", ["Red"])
    bpy.ops.coreai.send()
    sidebar.answer("Revert")
    assert (sidebar.fields.prompt, names(), prompts(sidebar)) == ("", ["Blue"], ["A blue box"])
    assert "Attempt 2 of 2" in sidebar.draw().lines


def test_a_chip_says_what_this_is_and_an_object_is_mentioned_by_name(sidebar):
    assert "“This”" not in sidebar.draw().text
    for name in ("A", 'B "2"', "C"):
        users_cube(name)
    assert "“This” is C" in sidebar.draw().lines
    bpy.ops.object.select_all(action="SELECT")
    assert '“This” is A, B "2" and 1 more' in sidebar.draw().text
    sidebar.fields.prompt = "Paint"
    sidebar.draw().press("coreai.mention", name='B "2"')
    assert sidebar.fields.prompt == r'Paint "B \"2\""'
    sidebar.fields.role = "PlainChat"
    assert "“This”" not in sidebar.draw().text


def test_an_image_of_the_file_is_attached_with_its_unsaved_painting_and_stays_as_it_is(sidebar):
    image = bpy.data.images.new("Sketch", 8, 4)
    image.pixels = (0, 0, 1, 1) * 32
    sidebar.draw("COREAI_MT_images").press("Sketch")
    assert attached(sidebar).size == (8, 4)
    assert attached(sidebar).getpixel((2, 2)) == pytest.approx((0, 0, 255), abs=5)
    assert (image.is_dirty, bpy.data.images.keys()) == (True, ["Sketch"])
    image = bpy.data.images.new("Lost", 1, 1)
    image.source, image.filepath = "FILE", "//missing.png"
    with pytest.raises(RuntimeError, match="no pixels"):
        bpy.ops.coreai.attach_file_image(name="Lost")


@pytest.mark.parametrize(
    ("label", "cause"), [("Viewport", "no 3D view"), ("Copied Picture", "holds no picture")]
)
def test_what_cannot_be_attached_says_why(sidebar, label, cause):
    with pytest.raises(RuntimeError, match=cause):
        sidebar.draw("COREAI_MT_attach").press(label)


def test_the_shortcut_is_in_the_keymap_only_while_the_add_on_is_enabled(sidebar):
    def shortcuts():
        keymaps = bpy.context.window_manager.keyconfigs.addon.keymaps
        return [
            (item.type, item.ctrl)
            for keymap in keymaps
            for item in keymap.keymap_items
            if "coreai" in item.idname.lower()
        ]

    assert shortcuts() == [("RET", True)]
    sidebar.disable()
    assert shortcuts() == []
