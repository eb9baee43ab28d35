"""A file's chats: several of them, and what becomes of them when the file is copied or moved."""

import shutil

import bpy
import pytest

from support.server import Stall, call


@pytest.fixture(autouse=True)
def answering(server):
    server.then = "Noted."


def prompts(sidebar):
    return [card.prompt for card in sidebar.cards]


def memory(sidebar):
    return sidebar.module("operators.stored").memory_lines(sidebar.session, "Designer")


def save_as(path, **options):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)


def open_file(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))


@pytest.fixture
def original(sidebar, server, tmp_path):
    """A saved file with a chat and a memory."""
    server.add(call("memory", action="append", content="Oak"))
    sidebar.ask("Shared")
    save_as(tmp_path / "a.blend")
    return tmp_path / "a.blend"


def test_new_chat_deletes_nothing_and_each_chat_is_sent_alone(sidebar, server):
    sidebar.ask("A kitchen\nwith an island")
    sidebar.draw().press("coreai.new_chat")
    assert "New Chat" in sidebar.draw().menus
    sidebar.ask("A garden")
    assert "kitchen" not in str(server.requests[-1])
    menu = sidebar.draw("COREAI_MT_chats")
    assert menu.lines[:2] == ["A garden", "A kitchen with an island"]
    menu.press("A kitchen with an island")
    sidebar.ask("A sink")
    assert ("kitchen" in str(server.requests[-1]), "garden" in str(server.requests[-1])) == (True, False)


def test_a_chat_is_renamed_and_deleted(sidebar):
    sidebar.ask("First")
    bpy.ops.coreai.new_chat()
    sidebar.ask("Second")
    with pytest.raises(RuntimeError, match="needs a title"):
        bpy.ops.coreai.rename_chat(title=" ")
    sidebar.draw("COREAI_MT_chats").press("Rename…", title="Lighting")
    assert "Lighting" in sidebar.draw().menus
    assert sidebar.draw("COREAI_MT_chats").lines[:2] == ["Lighting", "First"]
    sidebar.draw("COREAI_MT_chats").press("Delete…")
    assert prompts(sidebar) == ["First"]
    assert not sidebar.draw("COREAI_MT_chats").offers("Lighting")


def test_a_chat_cannot_be_left_in_the_middle_of_its_turn(sidebar, server):
    server.add(Stall())
    sidebar.send()
    with pytest.raises(RuntimeError, match="middle of a turn"):
        bpy.ops.coreai.new_chat()


def save_as_and_undo(original, copy):
    bpy.ops.ed.undo_push(message="Before")
    bpy.ops.ed.undo_push(message="Later")
    save_as(copy)
    bpy.ops.ed.undo()


COPIES = {
    "Save As": lambda original, copy: save_as(copy),
    "Save As and an undo": save_as_and_undo,
    "Save Copy": lambda original, copy: (save_as(copy, copy=True), open_file(copy)),
    "a file manager": lambda original, copy: open_file(shutil.copy(original, copy)),
    "Save As with the sidebar closed": lambda original, copy: (open_file(original), save_as(copy)),
}


@pytest.mark.parametrize("how", COPIES)
def test_a_copy_starts_with_the_chats_and_the_memory_and_then_goes_its_own_way(sidebar, original, how):
    COPIES[how](original, copy := original.with_name("b.blend"))
    assert (prompts(sidebar), memory(sidebar)) == (["Shared"], ["Oak"])
    sidebar.ask("In the copy")
    bpy.ops.coreai.edit_memory(text="Pine")
    open_file(original)
    assert (prompts(sidebar), memory(sidebar)) == (["Shared"], ["Oak"])
    bpy.ops.coreai.delete_chat()
    open_file(copy)
    assert (prompts(sidebar), memory(sidebar)) == (["Shared", "In the copy"], ["Oak", "Pine"])


def test_after_save_copy_the_open_file_keeps_its_own_chat(sidebar, original):
    save_as(original.with_name("b.blend"), copy=True)
    sidebar.ask("Later")
    open_file(original)
    assert prompts(sidebar) == ["Shared", "Later"]
    open_file(original.with_name("b.blend"))
    assert prompts(sidebar) == ["Shared"]


def test_a_file_that_is_moved_or_saved_incrementally_keeps_its_chat(sidebar, original):
    project = sidebar.session.project.id
    (folder := original.with_name("elsewhere")).mkdir()
    open_file(original.rename(folder / "renamed.blend"))
    assert (sidebar.session.project.id, prompts(sidebar)) == (project, ["Shared"])
    bpy.ops.wm.save_mainfile(incremental=True)
    sidebar.ask("Later")
    open_file(folder / "renamed1.blend")
    assert (prompts(sidebar), memory(sidebar)) == (["Shared", "Later"], ["Oak"])


def test_a_save_as_that_fails_forks_nothing(sidebar, original):
    with pytest.raises(RuntimeError):
        save_as(original / "inside a file.blend")
    sidebar.ask("Later")
    bpy.ops.wm.save_mainfile()
    open_file(original)
    assert prompts(sidebar) == ["Shared", "Later"]
