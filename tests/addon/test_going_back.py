"""Restore points, Retry and Continue, and what the cards and the model learn of an undo."""

import os
from pathlib import Path

import bpy
import PIL.Image
import pytest

from support.scenes import reopen
from support.server import Fail, call
from support.sidebar import destroy, names, spawn, users_cube

RESTORE = "coreai.restore"


def build(sidebar, server, *made):
    for name in made:
        server.add(spawn(name), "Done.")
        sidebar.ask(f"Add {name}")


def last_prompt(server):
    return server.requests[-1]["messages"][-1]["content"]


def points():
    return list(Path(os.environ["COREAI_HOME"], "restore").glob("*.blend"))


def test_a_turn_is_restored_after_later_turns_and_a_reopening_with_a_warning(sidebar, server, tmp_path):
    users_cube("Early")
    build(sidebar, server, "A", "B", "C")
    reopen(tmp_path)
    users_cube("Late")
    bpy.data.objects["Early"].location.x = 5
    sidebar.turn_menu(1).press(RESTORE)
    warning = sidebar.answer("Cancel")
    assert all(
        part in warning for part in ("before “Add B”", "2 turns", "all that you have changed", '"Late"')
    )
    assert len(names()) == 5
    sidebar.turn_menu(1).press(RESTORE)
    sidebar.answer("Restore")
    assert sorted(bpy.data.objects.keys()) == names() == ["A", "Early"]
    assert (bpy.data.objects["Early"].location.x, bpy.data.scenes.keys()) == (0, ["Scene"])
    assert bpy.data.filepath == str(tmp_path / "saved.blend")
    assert sidebar.draw().lines.count("Undone") == 2
    bpy.ops.ed.undo()
    assert names() == ["A", "B", "C", "Early", "Late"]
    assert "Undone" not in sidebar.draw().lines


def test_a_restore_leaves_other_scenes_and_their_turns_alone(sidebar, server):
    first = bpy.context.scene.name
    build(sidebar, server, "A")
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    build(sidebar, server, "B")
    sidebar.turn_menu(0).press(RESTORE)
    assert "1 turn," in sidebar.answer("Restore")
    assert {scene.name: scene.objects.keys() for scene in bpy.data.scenes} == {first: [], "Other": ["B"]}
    assert sidebar.draw().lines.count("Undone") == 1


def test_a_restore_keeps_relative_paths_unsaved_painting_and_edit_mode_work(sidebar, server, tmp_path):
    PIL.Image.new("RGB", (2, 2)).save(tmp_path / "wood.png")
    reopen(tmp_path)
    users_cube()
    mine = bpy.context.object
    mine["file"], mine["painted"] = bpy.data.images.load("//wood.png"), bpy.data.images.new("Paint", 1, 1)
    mine["painted"].pixels = (1, 0, 0, 1)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    build(sidebar, server, "A", "B")
    sidebar.turn_menu(0).press(RESTORE)
    sidebar.answer("Restore")
    mine = bpy.data.objects["Mine"]
    assert (names(), len(mine.data.vertices)) == (["Mine"], 26)
    assert (mine["file"].filepath, mine["painted"].pixels[:]) == ("//wood.png", (1, 0, 0, 1))
    assert bpy.data.images.keys() == ["Paint", "wood.png"]


def test_restore_points_keep_within_their_room_and_a_file_too_large_is_told_so(sidebar, server):
    sidebar.preferences.restore_megabytes = 2
    build(sidebar, server, "A")
    old = points()[0].with_name("old.blend")
    old.write_bytes(bytes(1_990_000))
    os.utime(old, (0, 0))
    build(sidebar, server, "B")
    assert (len(points()), old.exists()) == (2, False)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100)
    build(sidebar, server, "C", "D")
    assert sidebar.draw().text.count("too large for restore points") == 1
    assert (len(points()), sidebar.draw().offers("coreai.revert_turn")) == (2, True)
    with pytest.raises(RuntimeError, match="no restore point"):
        sidebar.turn_menu(-1).press(RESTORE)


def test_a_turn_that_changes_nothing_leaves_no_restore_point(sidebar, server):
    server.add(destroy("Ghost"), "Sorry.")
    sidebar.ask()
    assert points() == []


def test_a_damaged_restore_point_is_named_and_the_scene_stays(sidebar, server):
    build(sidebar, server, "A")
    points()[0].write_bytes(b"junk")
    sidebar.turn_menu(0).press(RESTORE)
    sidebar.finish()
    assert ("is damaged" in sidebar.draw().text, names()) == (True, ["A"])


def test_the_card_and_the_model_learn_of_an_undo_and_of_a_redo(sidebar, server):
    build(sidebar, server, "A", "B")
    server.then = "Yes."
    bpy.ops.ed.undo()
    drawing = sidebar.draw()
    assert (drawing.lines.count("Undone"), drawing.offers("coreai.revert_turn")) == (1, False)
    sidebar.ask()
    assert 'the scene lacks them: "Add B".' in last_prompt(server)
    bpy.ops.ed.redo()
    assert "Undone" not in sidebar.draw().lines
    sidebar.ask()
    assert "in the scene again" in last_prompt(server)


def test_the_model_learns_of_a_revert_and_of_a_turn_that_was_never_saved(sidebar, server, tmp_path):
    reopen(tmp_path)
    build(sidebar, server, "A")
    bpy.ops.coreai.revert_turn()
    sidebar.finish()
    build(sidebar, server, "B")
    assert '"Add A"' in server.requests[-2]["messages"][-1]["content"]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert sidebar.draw().lines.count("Not in this file") == 2


@pytest.mark.parametrize("deletes", [False, True])
def test_retry_after_a_save_does_not_apply_the_turn_twice(sidebar, server, tmp_path, deletes):
    users_cube()
    sidebar.preferences.ask_first = False
    server.add([spawn("First"), *[destroy("Mine")] * deletes], "Done.", spawn("Second"), "Done.")
    sidebar.ask("Add one")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    sidebar.draw().press("Retry")
    if deletes:
        sidebar.answer("Restore")
    sidebar.finish()
    assert names() == ["Mine", "Second"]
    assert "First" not in str(server.requests[-1]["messages"])
    assert sidebar.draw().lines.count("Add one") == 1


def test_retry_is_refused_where_the_turn_cannot_be_taken_back(sidebar, server, tmp_path):
    sidebar.preferences.restore_megabytes = 0
    build(sidebar, server, "A")
    sidebar.preferences.context_window = 5
    with pytest.raises(RuntimeError, match="context_window"):
        bpy.ops.coreai.retry()
    sidebar.preferences.context_window = 0
    reopen(tmp_path)
    with pytest.raises(RuntimeError, match="make them twice"):
        bpy.ops.coreai.retry()
    assert (names(), len(server.requests)) == (["A"], 2)


def test_retry_is_refused_for_a_turn_that_edited_the_file_outside_the_sidebar(sidebar, server):
    sidebar.session.project.claim()
    server.add(spawn("A"), "Done.")
    sidebar.coreai.AgentBuilder.from_role("Designer").with_history().build().ask("Add one")
    with pytest.raises(RuntimeError, match="make them twice"):
        sidebar.draw().press("Retry")


@pytest.mark.parametrize("way", ["Continue", "the operator retry", "the round limit"])
def test_a_turn_that_ended_half_way_goes_on_with_its_finished_part(sidebar, server, way):
    sidebar.preferences.max_rounds = 1 if way == "the round limit" else 25
    server.add(spawn("Table"), "Half done." if way == "the round limit" else Fail(400, "gone"))
    sidebar.ask("Table and chair")
    assert ("“Rounds” in the preferences" in sidebar.draw().text) == (way == "the round limit")
    sidebar.preferences.max_rounds = 25
    server.add(Fail(400, "still gone"), spawn("Chair"), "Done.")
    for label in ("Continue", "Retry"):
        bpy.ops.coreai.retry() if way == "the operator retry" else sidebar.draw().press(label)
        sidebar.finish()
        assert "Table" in names()
    assert names() == ["Chair", "Table"]
    assert [card.prompt for card in sidebar.cards][1:] == [
        "Continue from where this stopped: Table and chair"
    ]


def test_retry_keeps_each_attempt_with_its_scene_to_switch_back_to(sidebar, server, tmp_path):
    server.add(spawn("First"), "One.", spawn("Second"), "Two.", Fail(400, "gone"), "Fine.")
    sidebar.ask("Add one")
    for _ in range(2):
        sidebar.draw().press("Retry")
        sidebar.finish()
    reopen(tmp_path)
    assert ("Attempt 3 of 3" in sidebar.draw().lines, names()) == (True, [])
    for words, made in (("Two.", "Second"), ("One.", "First")):
        sidebar.draw().press("coreai.switch_attempt")
        sidebar.answer("Restore")
        assert (sidebar.cards[-1].words, names()) == (words, [made])
    assert not {"Undone", "Not in this file"} & set(sidebar.draw().lines)
    sidebar.ask()
    assert ("One." in str(server.requests[-1]), "Two." in str(server.requests[-1])) == (True, False)


def test_revert_turn_after_purge_unused_data_restores_what_was_deleted_or_replaced(sidebar, server):
    users_cube("Gone")
    users_cube("Painted")
    bpy.context.object.data.materials.append(bpy.data.materials.new("Own"))
    bpy.data.materials.new("Unused")
    sidebar.preferences.ask_first = False
    gold = call("world_command", action="set_material", targetName="Painted", material="gold")
    server.add([destroy("Gone"), gold], "Done.")
    sidebar.ask()
    assert [obj.name.split()[::2] for obj in bpy.data.objects] == [[".Deleted", "Gone"], ["Painted"]]
    bpy.data.orphans_purge(do_recursive=True)
    bpy.ops.coreai.revert_turn()
    sidebar.finish()
    assert names() == ["Gone", "Painted"]
    assert [(material.name, material.users) for material in bpy.data.materials] == [("Own", 1)]
    assert (len(bpy.data.objects["Gone"].data.vertices), bpy.data.objects["Gone"].users) == (8, 1)


def test_what_an_undo_brings_back_of_a_deletion_is_not_saved(sidebar, server, tmp_path):
    users_cube()
    sidebar.preferences.ask_first = False
    server.add(destroy("Mine"), "Done.")
    sidebar.ask()
    build(sidebar, server, "A")
    bpy.ops.ed.undo()
    reopen(tmp_path)
    assert (list(bpy.data.objects), list(bpy.data.meshes)) == ([], [])
