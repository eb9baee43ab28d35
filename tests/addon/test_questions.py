"""When the user is asked, and how a question, its answer and a failure are worded."""

import bpy
import pytest

from support.server import Fail, call
from support.sidebar import destroy, lua, names, spawn, users_cube


def pull_a_vertex(obj):
    obj.data.vertices[0].co.z += 1


def edit(obj):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()


def stretch(obj):
    obj.scale.z = 3


@pytest.mark.parametrize("reshape", [pull_a_vertex, edit, stretch])
@pytest.mark.parametrize("way", ["delete", "revert"])
def test_what_a_model_made_and_the_user_reshaped_is_not_lost_unasked(sidebar, server, reshape, way):
    server.add(spawn("Box"), "Done.", destroy("Box"), "Done.")
    sidebar.ask()
    reshape(bpy.data.objects["Box"])
    sidebar.send() if way == "delete" else bpy.ops.coreai.revert_turn()
    sidebar.answer("Deny" if way == "delete" else "Cancel")
    assert names() == ["Box"]


@pytest.mark.parametrize("maker", ["the console", "a turn whose last call failed on it"])
def test_a_reshaping_is_noticed_however_the_object_was_left(sidebar, server, maker):
    if maker == "the console":
        assert sidebar.coreai.call("world_command", **spawn("Box").arguments)
    else:
        server.add(spawn("Box"), lua("coreai_world_change('Box', {x=1}); error('no')"), "Done.")
        sidebar.ask()
    bpy.data.objects["Box"].modifiers.new("Mine", "BEVEL")
    server.add(destroy("Box"), "Done.")
    sidebar.send()
    assert sidebar.answer("Deny") == 'Delete "Box"?'


def test_what_a_model_made_and_the_user_only_moved_is_deleted_unasked(sidebar, server):
    failing = lua("coreai_world_change('Box', {scale=3}); error('no')")
    server.add(spawn("Box", scale=2), failing, "Done.", destroy("Box"), "Done.")
    sidebar.ask()
    bpy.data.objects["Box"].location.x = 4
    sidebar.ask()
    assert names() == []


@pytest.mark.parametrize("deleting", [destroy("Mine"), lua("coreai_world_destroy('Mine')")])
def test_a_denial_is_shown_as_the_users_answer_and_not_as_an_error(sidebar, server, deleting):
    users_cube()
    server.add(deleting, "I left it.")
    sidebar.send()
    sidebar.answer("Deny")
    drawing = sidebar.draw()
    assert 'You said no to: Delete "Mine"?' in drawing.text
    assert "Do not try" not in drawing.text
    assert "ERROR" not in drawing.icons
    assert "Do not try it again" in server.requests[-1]["messages"][-1]["content"]


def test_why_a_call_or_a_turn_failed_is_in_the_themes_plain_text_colour(sidebar, server):
    server.add(destroy("Ghost"), Fail(400, "Broke"))
    sidebar.ask()
    drawing = sidebar.draw()
    faint = " ".join(drawing.faint)
    assert all(words in drawing.text and words not in faint for words in ("no object", "Broke"))
    assert "tokens" in faint


@pytest.mark.filterwarnings("ignore:.*relative")
@pytest.mark.parametrize("in_lua", [False, True])
def test_a_folder_is_allowed_when_a_call_needs_it_and_the_call_goes_on(sidebar, server, tmp_path, in_lua):
    (tmp_path / "tri.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    script = "coreai_world_spawn({prefab='cube', name='Once'}); coreai_world_import({file='tri.obj'})"
    server.add(lua(script) if in_lua else call("world_command", action="import", file="tri.obj"), "Done.")
    sidebar.send()
    sidebar.until_asked()
    drawing = sidebar.draw()
    assert ("tri.obj" in drawing.text, "allowed_folders" in drawing.text) == (True, False)
    with pytest.raises(RuntimeError, match="no folder"):
        drawing.press("Choose a Folder…", directory=str(tmp_path / "missing"))
    drawing.press("Choose a Folder…", directory=str(tmp_path))
    sidebar.finish()
    assert [step.call.ok for step in sidebar.cards[-1].steps] == [True]
    assert ("tri" in names(), sum(name.startswith("Once") for name in names())) == (True, in_lua)
    assert [folder.path for folder in sidebar.preferences.folders] == [str(tmp_path)]


def test_a_folder_that_is_denied_is_not_asked_for_again_in_that_turn(sidebar, server):
    server.add([call("world_command", action="import", file=name) for name in ("a.obj", "b.obj")], "Sorry.")
    sidebar.send()
    sidebar.answer("Deny")
    assert [step.call.ok for step in sidebar.cards[-1].steps] == [False, False]
    assert list(sidebar.preferences.folders) == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Raise max_output_tokens for more.", "Raise “Reply Tokens” in the preferences for more."),
        ("Or raise the `timeout` setting.", "Or raise “Server Timeout” in the preferences."),
        ("The setting `guided` turns it off.", "“Guided Mode” in the preferences turns it off."),
        ("Set `--base-url` or COREAI_BASE_URL.", "Set the Address field."),
        ("Name a model with `--model` or in the preferences.", "Name a model with the Model field."),
        ("Check the API key, in the preferences or in A.", "Check the API key, under the link icon or in A."),
        ("Use `--provider openai`.", "Use openai in the Provider menu."),
        ("Set `max_output_tokens`, or else raise `max_reply_mb`.", "Set “Reply Tokens” in the preferences."),
        ("The limit is 5,000,000 (max_faces).", "The limit is 5,000,000."),
        ("Turn it on, or start Blender with --online-mode.", "Turn it on."),
        ("Give it a `name`, or use `model`.", "Give it a `name`, or use `model`."),
        ('The timeout of "my_cube" and the `size`.', 'The timeout of "my_cube" and the `size`.'),
    ],
)
def test_messages_name_the_sidebars_controls(sidebar, message, shown):
    assert sidebar.module("panels.wording").for_user(message) == shown
