"""Recipes of the user's own: reading them, broken ones, and saving a build as one."""

from concurrent.futures import Future

import bmesh
import bpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.kit.recipe import read_header
from coreai_addon.scene.transaction import Transaction
from support.kit import parts, write_recipe
from support.scenes import Tools, near, position, refused, size

HEADER = '--[[\nabout = "A café plinth."\nsize = [1, 0.5, 0.25]\n]]\n'
PLINTH = HEADER + "-- Solid.\nbox({ W, D, H }, { 0, 0, 0 }, main(oak)) -- no line end"


@pytest.mark.parametrize(
    "data",
    [PLINTH.encode(), PLINTH.replace("\n", "\r\n").encode("utf-8-sig"), PLINTH.encode("utf-16")],
    ids=["plain", "bom and crlf", "utf-16"],
)
def test_a_recipe_is_read_however_it_was_saved(tools, data):
    write_recipe("shop/Sockel für Café", data)
    assert size(tools.spawn("A", "sockel für café", width=2)) == near(2, 0.5, 0.25)
    (row, *_) = tools.world("list_prefabs", stringValue="plinth")["prefabs"]
    assert (row["source"], row["about"]) == ("recipe", "A café plinth.")


def test_a_users_recipe_wins_over_ours_and_an_edit_to_it_counts_at_once(tools, tmp_path):
    path = write_recipe("sofa", PLINTH)
    assert len(parts(tools.spawn("A", "sofa"))) == 1
    path.write_text(PLINTH + "\nball(0.1, { 0, 0, 0.2 }, brass)", encoding="utf-8")
    assert len(parts(tools.spawn("B", "sofa"))) == 2
    assert size(Tools(allow_lua=False).spawn("C", "sofa"))[0] == pytest.approx(2.2)


def test_recipes_come_from_an_allowed_folder_too_and_not_with_lua_off(tools, tmp_path):
    write_recipe("plinth", PLINTH, tmp_path / "studio")
    refused("no prefab", tools.spawn, "A", "plinth")
    refused(
        "allow_lua is off", Tools(allowed_folders=[tmp_path / "studio"], allow_lua=False).spawn, "A", "plinth"
    )
    assert Tools(allowed_folders=[tmp_path / "studio"]).spawn("A", "plinth")
    refused('needs the recipe "plinth"', tools.world, "rebuild", "A", width=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("box()", "must begin with a header"),
        ("--[[\nabout = 'x'\nsize = [1, 1\n]]", "not valid TOML"),
        ("--[[\nabout = 'x'\nsize = [1, 0, 1]\n]]", "size.1: should be greater than 0"),
        ("--[[\nversion = 2\nshape = 1\n]]", "newer CoreAI"),
        (HEADER.encode("cp1252"), "line 2: this is not UTF-8"),
        (HEADER, "made no shape"),
        (HEADER + "\nif true then", "line 6: 'end' expected"),
        (PLINTH + "\nbox({ 1, -1, 1 }, { 0, 0, 0 }, oak)", "line 7: box: size.1"),
        (HEADER + "box({ 1, 1, 0 / 0 }, { 0, 0, 0 }, oak)", "line 5: box: size.2"),
        (HEADER + "box({ 1, 1, 1 }, { 0, 0, 0 }, oka)", "finish is required"),
        (HEADER + "box({ 1, 1, 1 }, { 0, 0, 0 }, finish('wod'))", 'Nearest: "wood"'),
        (HEADER + "legs(1, 1)", "in a helper"),
        (HEADER + "mesh({ { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 1 } }, { { 1, 2, 4 } }, oak)", "has point 4"),
        (HEADER + "coreai_world_destroy('A')", "line 5: .*coreai_world_destroy"),
        (HEADER + "io.open('x')", "line 5: .*'io'"),
        (HEADER + "while true do ball(1, { 0, 0, 0 }, oak) end", "more than 20,000 commands"),
        (HEADER + "for _ = 1, 99 do leaves({ 1, 1, 1 }, nil, oak, { count = 20000 }) end", "200,000 faces"),
    ],
)
def test_a_broken_recipe_gets_its_cause_and_harms_nothing_else(tools, text, message):
    write_recipe("broken", text)
    refused(f"broken.lua.*{message}", tools.spawn, "A", "broken")
    assert tools.world("list_prefabs")["total"] > 80


def test_a_recipe_that_never_ends_is_stopped(scene):
    write_recipe("endless", HEADER + "while true do end")
    refused("endless.lua failed: the script was stopped", Tools(lua_seconds=0.05).spawn, "A", "endless")


@settings(max_examples=30)
@given(st.integers(0, len(HEADER)), st.integers(0, 3), st.text("[]=\"'\n-.019e ", max_size=4))
def test_a_damaged_header_is_read_or_refused_by_name(place, cut, text):
    try:
        outcome = min(read_header(HEADER[:place] + text + HEADER[place + cut :], "x.lua").size) > 0
    except ToolError as error:
        outcome = "x.lua" in str(error)
    assert outcome


@pytest.mark.parametrize("detail", ["full", "low"])
@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        ("box({ 1, 1, 1 }, nil, oak, { scale = { -1, 1, 1 } })", 1),
        ("cushion({ 1, 1, 1 }, nil, oak)", 0.97),
        ("cylinder(1, 1, nil, oak)", 0.79),
        ("cylinder(1, 1, nil, oak, { top = 0 })", 0.26),
        ("lathe({ { 0, 1 }, { 1, 1 }, { 1, 0 }, { 0, 0 } }, nil, oak)", 0.79),
        ("lathe({ { 1, 0 }, { 1, 1 } }, nil, oak, { wall = 0.5 })", 0.6),
        ("lathe({ { 1, 0 }, { 2, 0 }, { 2, 1 }, { 1, 0 } }, nil, oak)", 0.33),
        ("loft({ { 1, 1, 1 }, { 1, 1, 0 } }, nil, oak)", 1),
        ("tube({ { 0, 0, 0 }, { 0, 3, 0 } }, 1, oak)", 0.82),
        ("extrude({ { 0, 0 }, { 0, 1 }, { 1, 0 } }, 1, nil, oak, { plane = 'front' })", 0.5),
        ("extrude({ { 0, 0 }, { 1, 0 }, { 0, 1 } }, 1, nil, oak, { plane = 'side' })", 0.5),
        ("blob({ 1, 1, 1 }, nil, oak)", 0.55),
    ],
)
def test_solid_shapes_are_closed_and_face_outwards(tools, shape, volume, detail):
    write_recipe("shape", HEADER + shape)
    (mesh := bmesh.new()).from_mesh(
        tools.spawn("A", "shape", width=1, depth=1, height=0.5, detail=detail).data
    )
    assert all(edge.is_contiguous for edge in mesh.edges)
    assert mesh.calc_volume(signed=True) * 2 == pytest.approx(volume, abs=0.07)


def test_a_saved_build_spawns_in_another_file_as_it_was(tools):
    tools.lua("""
        coreai_world_spawn{prefab = 'empty', name = 'Post', x = 5, rz = 90}
        coreai_world_spawn{prefab = 'cube', name = 'A', parent = 'Post', scaleX = 2, z = 0.5}
        coreai_world_set_material('A', 'brick')
        coreai_world_spawn{prefab = 'sphere', name = 'B', parent = 'Post', x = 0.5, z = 1.5, color = 'red'}
        coreai_component_add('B', 'light')""")
    tools.world("save_recipe", "Post", prefabKey="gate post", about='A "gate" ]==] post \\ é.')
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    post = tools.spawn("Again", "gate_post")
    assert (size(post), position(post.children[0])) == (near(2, 1, 2), near(0.5, 0, 1.5))
    assert (post.data.materials[0].name, post.data.materials[1].diffuse_color[:3]) == ("Brick", (1, 0, 0))
    assert size(tools.spawn("Half", "gate post", height=1)) == near(1, 0.5, 1)
    assert tools.world("help", topic="gate post")["kitItem"]["about"] == 'A "gate" ]==] post \\ é.'


def test_nothing_is_saved_unless_it_builds_and_the_user_agrees(tools, tmp_path):
    def say_no(question):
        assert question.always_ask
        (answer := Future()).set_result(False)
        return answer

    call = {"action": "save_recipe", "prefabKey": "plinth", "code": PLINTH}
    with Transaction(tools.settings, say_no) as transaction:
        refused("said no", transaction.tools()["world_command"].run, call, Cancel())
    refused("made no shape", tools.call, "world_command", **call | {"code": HEADER})
    refused("prefabKey", tools.call, "world_command", **call | {"prefabKey": "../plinth"})
    refused("primitive", tools.call, "world_command", **call | {"prefabKey": "Cube"})
    refused("turned off", Tools(allow_lua=False).call, "world_command", **call)
    assert list(tmp_path.rglob("*.lua")) == []
    tools.call("world_command", **call)
    refused("set overwrite", tools.call, "world_command", **call | {"prefabKey": "Plinth"})
    tools.call("world_command", **call | {"prefabKey": "Plinth", "code": PLINTH + " here", "overwrite": True})
    assert [path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.lua")] == [PLINTH + " here"]
