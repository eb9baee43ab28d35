"""What a card shows of a turn's outcome."""

import base64
import io

import bpy
import PIL.Image
import pytest

from support.scenes import reopen
from support.server import Stall, call
from support.sidebar import destroy, lua, names, spawn, users_cube


def test_a_turn_lists_its_own_changes_and_show_me_selects_them_with_their_parts(sidebar, server, tmp_path):
    for name in ("Moved", "Gone", "Spared"):
        users_cube(name)
    sidebar.preferences.ask_first = False
    move = call("world_command", action="change", targetName="Moved", x=2)
    brief = [spawn("Brief"), destroy("Brief")]
    server.add([spawn("Table"), spawn("Leg", parent="Table"), move, destroy("Gone"), *brief], Stall())
    sidebar.send()
    sidebar.until(server.stalled.is_set)
    users_cube("Meanwhile")
    bpy.ops.coreai.stop()
    sidebar.finish()
    reopen(tmp_path)
    drawing = sidebar.draw()
    assert {"Added Table", "Changed Moved", "Removed Gone"} <= set(drawing.lines)
    drawing.press("Show Me")
    assert sorted(obj.name for obj in bpy.context.selected_objects) == ["Leg", "Moved", "Table"]


def test_a_long_list_of_changes_unfolds(sidebar, server):
    server.add(lua("for i = 1, 9 do coreai_world_spawn({prefab='empty', name='E' .. i}) end"), "Done.")
    sidebar.ask()
    assert "Added E1, E2, E3 and 6 more" in sidebar.draw().text
    sidebar.draw().press("List All")
    assert "E8, E9" in sidebar.draw().text


def glaze(cube):
    cube.active_material.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0.3


@pytest.mark.parametrize(
    ("prepare", "x", "is_hidden"),
    [(None, 0, True), (None, 3, False), (glaze, 0, False), (lambda cube: cube.scale.negate(), 0, False)],
)
def test_the_default_cube_is_hidden_only_if_untouched_and_over_new_work(
    sidebar, server, prepare, x, is_hidden
):
    bpy.ops.wm.read_homefile(use_factory_startup=True, load_ui=False)
    cube = bpy.data.objects["Cube"]
    cube.name = "Würfel"
    if prepare:
        prepare(cube)
    server.add(spawn("Box", x=x), "Done.")
    sidebar.ask()
    assert (cube.visible_get(), cube.hide_render) == (not is_hidden, is_hidden)
    assert ("Würfel stood in the way" in sidebar.draw().text) == is_hidden
    bpy.ops.coreai.revert_turn()
    sidebar.finish()
    assert (cube.visible_get(), cube.hide_render, "Box" in names()) == (True, False, False)


@pytest.mark.parametrize("is_alone", [True, False])
def test_in_a_saved_file_the_default_cube_is_hidden_if_nothing_else_was_modelled(
    sidebar, server, tmp_path, is_alone
):
    bpy.ops.wm.read_homefile(use_factory_startup=True, load_ui=False)
    if not is_alone:
        bpy.ops.mesh.primitive_cone_add(location=(0, 0, 2))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "new.blend"))
    server.add(spawn("Box"), "Done.")
    sidebar.ask()
    assert bpy.data.objects["Cube"].visible_get() != is_alone


@pytest.mark.parametrize("is_room", [True, False])
def test_the_default_cube_leaves_a_new_room_before_the_next_call_and_stays_on_a_floor(
    sidebar, server, is_room
):
    bpy.ops.wm.read_homefile(use_factory_startup=True, load_ui=False)
    fields = {"action": "room"} if is_room else {"action": "spawn", "prefabKey": "plane", "scale": 9}
    server.add(call("world_command", targetName="Place", **fields), Stall())
    sidebar.send()
    sidebar.until(server.stalled.is_set)
    assert "Place" in names()
    assert bpy.data.objects["Cube"].visible_get() != is_room


@pytest.mark.parametrize("stored", [False, True])
def test_a_render_and_an_export_are_cards_that_open_their_files(sidebar, tmp_path, stored):
    cards, dumps = sidebar.module("operators.cards"), sidebar.module("coreai_addon.agent.jsondata").dumps
    results = {
        "render": {"file": str(tmp_path / "turn.mp4"), "frames": 2},
        "export": {"files": [str(tmp_path / "a.glb")]},
        "import": {"file": str(tmp_path / "read.obj")},
    }
    calls = [
        cards.Call("world_command", {"action": action}, True, dumps(result) if stored else result)
        for action, result in results.items()
    ]
    steps = [cards.Step(made.name, made.arguments, made) for made in calls]
    sidebar.cards.append(cards.Card("Go", items=steps, ending=cards.Ending()))
    opened = {
        button.values.filepath for button in sidebar.draw().buttons if button.operator == "wm.path_open"
    }
    assert opened == {str(path) for path in (tmp_path, tmp_path / "turn.mp4", tmp_path / "a.glb")}


def test_the_files_that_a_script_writes_are_cards_too_also_after_a_reopening(sidebar, server, tmp_path):
    users_cube()
    sidebar.preferences.folders.add().path = str(tmp_path)
    export = "coreai_world_export({file='%s.obj'})"
    server.add([lua(export % "kept"), lua(f"{export % 'failed'} error('no')")], "Done.")
    sidebar.ask()
    for _ in range(2):
        opening = (button for button in sidebar.draw().buttons if button.operator == "wm.path_open")
        assert [(button.text, button.values.filepath) for button in opening if button.text] == [
            (name, str(tmp_path / name)) for name in ("kept.obj", "kept.mtl")
        ]
        reopen(tmp_path)


@pytest.mark.parametrize("stored", [False, True])
def test_a_call_with_a_picture_shows_its_words_too(sidebar, server, tmp_path, stored):
    users_cube()
    server.add(call("camera_snapshot", width=32), "Done.")
    sidebar.ask()
    if stored:
        reopen(tmp_path)
    sidebar.draw().press("Snapshot")
    drawing = sidebar.draw()
    assert "The snapshot is attached." in drawing.text
    assert len(drawing.pictures) == 1
    assert sidebar.cards[0].steps[0].call.images[0].base64[:12] not in drawing.text


def test_a_thumbnail_holds_the_whole_picture(sidebar):
    PIL.Image.new("RGB", (400, 100), "red").save(data := io.BytesIO(), "PNG")
    thumbnails = sidebar.module("panels.thumbnails")
    _, path = thumbnails.thumbnail(
        sidebar.coreai.Image(base64.b64encode(data.getvalue()).decode(), "image/png")
    )
    width, height = thumbnails._previews[str(path)].image_size
    assert width == 4 * height > 0


def test_a_table_is_a_grid_where_it_fits_and_a_list_where_it_does_not(sidebar, server):
    table = "| Name | Size |\n|---|---|\n| Ball | {} |"
    server.add(table.format("1 m"), table.format("large " * 20))
    sidebar.ask()
    assert "Name Ball Size 1 m" in sidebar.draw().text
    sidebar.ask()
    assert "• Ball Size: large large" in sidebar.draw().text


def test_the_footnote_has_the_cached_tokens_and_how_full_the_window_is(sidebar, server):
    sidebar.preferences.context_window = 10_000
    server.then = "Yes."
    shares = []
    for prompt in ("Short", "word " * 1000):
        sidebar.ask(prompt)
        shares.append(sidebar.cards[-1].fullness)
    assert 0 < shares[0] < 0.2 < shares[1] < 1
    card = sidebar.cards[-1]
    card.ending = type(card.ending)(usage=sidebar.coreai.Usage(1200, 30, 800))
    assert f"1,230 tokens · 800 cached · window {shares[1]:.0%} full" in sidebar.draw().text


def test_a_turn_edits_the_scene_that_it_was_sent_from(sidebar, server):
    other = bpy.data.scenes.new("Other")
    server.add(spawn("Box"), "Done.")
    with bpy.context.temp_override(scene=other):
        sidebar.send()
    sidebar.finish()
    assert (names(), other.objects.keys()) == ([], ["Box"])
