"""Spawning the kit's items, and finding them."""

import bpy
import numpy as np
import pytest

from coreai_addon.scene.kit import blueprint
from support import trials
from support.kit import extent, parts, top_at
from support.scenes import Tools, near, position, refused, reopen, size, state


def test_an_item_is_one_unscaled_mesh_on_its_base_that_faces_the_front(tools):
    sofa = tools.spawn("Sofa", "sofa", width=2.6, x=4)
    assert (bpy.data.objects.keys(), sofa.scale[:], position(sofa)) == (["Sofa"], (1, 1, 1), near(4, 0, 0))
    assert np.ravel(extent(sofa)) == near(-1.3, -0.46, 0, 1.3, 0.46, 0.84)
    assert top_at(sofa, 0, -0.3) < 0.5 < 0.7 < top_at(sofa, 0, 0.3)
    assert np.ptp([corner.uv[:] for corner in sofa.data.uv_layers.active.data], axis=0).min() > 0.5
    assert not sofa.data.copy().validate()


def test_parts_keep_their_thickness_at_any_size(tools):
    small = tools.spawn("Small", "dining_table", width=0.9, depth=0.6, height=0.6, style="farmhouse")
    large = tools.spawn("Large", "dining_table", width=4, depth=1.5, height=1, style="farmhouse")
    for table in (small, large):
        legs = [high - low for low, high in parts(table) if low[2] < 1e-4]
        boards = [high - low for low, high in parts(table) if high[2] > size(table)[2] - 1e-4]
        assert [leg[0] for leg in legs] == near(*[0.084] * 4, within=0.002)
        assert {round(float(board[2]), 3) for board in boards} == {0.035}


def test_sides_that_are_left_out_are_usual_or_follow(tools):
    assert size(tools.spawn("Desk", "desk", width=2)) == near(2, 0.7, 0.75)
    assert size(tools.spawn("Round", "dining_table", style="Round", width=1.5)) == near(1.5, 1.5, 0.75)
    assert size(tools.spawn("Tree", "tree", height=14, detail="low")) == near(11, 11, 14)


def test_equal_items_share_a_mesh_and_unequal_ones_their_materials(tools, tmp_path):
    tools.spawn("A", "chair")
    reopen(tmp_path)
    tools.lua("coreai_world_spawn('chair', 'B') coreai_world_spawn('Dining Chair', 'C', {height = 0.9})")
    a, b, c = bpy.data.objects
    assert (a.data == b.data, a.data == c.data, bpy.data.materials.keys()) == (True, False, ["Oak"])


def test_a_mesh_that_was_edited_or_recoloured_is_not_handed_out_again(tools):
    edited = tools.spawn("A", "stool")
    edited.data.vertices[0].co.z += 0.01
    painted = tools.spawn("B", "stool")
    tools.world("set_color", "B", stringValue="red")
    fresh = tools.spawn("C", "stool")
    assert len({edited.data, painted.data, fresh.data}) == 3
    assert fresh.material_slots[0].material.diffuse_color[:3] != (1, 0, 0)


def test_a_seed_varies_an_item_and_repeats(tools):
    def rock(seed):
        obj = tools.spawn("Rock", "rock", seed=seed)
        points = [vertex.co[:] for vertex in obj.data.vertices]
        bpy.data.meshes.remove(obj.data)
        return points

    assert rock(1) == rock(1) != rock(2)


def test_colour_and_material_go_on_the_main_surface_only(tools):
    red, hide = tools.spawn("Red", "sofa", color="red"), tools.spawn("Hide", "sofa", material="leather")
    assert red.material_slots[0].material.diffuse_color[:3] == (1, 0, 0)
    assert hide.material_slots[0].material.name == "Leather"
    assert "only the main surface" in tools.world("set_material", "Hide", material="gold")
    tools.world("set_color", "Red", stringValue="blue")
    assert red.material_slots[0].material.diffuse_color[:3] == (0, 0, 1)
    assert red.data.materials[1:] == hide.data.materials[1:]
    assert "Walnut" in red.data.materials


def test_a_lamp_lights_the_floor_and_can_be_off(tools):
    tools.spawn("Floor", "plane", scale=8)
    lamp = tools.spawn("Lamp", "floor_lamp")
    (light,) = lamp.children
    assert 1.3 < position(light)[2] < 1.6
    camera = bpy.context.scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.location = (0.8, 0, 0.3)

    def brightness():
        scene = bpy.context.scene
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
        scene.render.resolution_x = scene.render.resolution_y = 8
        scene.render.filepath = f"{bpy.app.tempdir}/floor.png"
        bpy.ops.render.render(write_still=True)
        return np.mean(bpy.data.images.load(scene.render.filepath).pixels[:][::4])

    on = brightness()
    tools.world("rebuild", "Lamp", fields={"brightness": 0})
    assert brightness() < 0.02 < 0.2 < on


def test_it_is_in_metres_and_upright_under_other_units_and_axes(tools, scene):
    scene.unit_settings.scale_length = 0.01
    lamp = Tools(axes="unity").spawn("Lamp", "floor_lamp", height=2, y=1)
    assert (size(lamp), position(lamp)) == (near(46, 46, 200), near(0, 0, 100))
    assert 270 < position(lamp.children[0])[2] < 300


def test_shipped_recipes_run_inside_a_script_and_with_lua_off(tools):
    tools.lua("for n = 1, 3 do coreai_world_spawn{prefab = 'table_lamp', name = 'L' .. n, x = n} end")
    assert [len(bpy.data.objects[f"L{n}"].children) for n in (1, 2, 3)] == [1, 1, 1]
    assert Tools(allow_lua=False).spawn("Mug", "mug").data.polygons


def test_a_prefab_wins_and_the_kit_is_off_without_primitives(tools):
    refused('no prefab or primitive "sofa"', Tools(allow_primitives=False).spawn, "A", "sofa")
    assert Tools(allow_primitives=False).world("list_prefabs")["prefabs"] == []
    tools.spawn("Sofa").asset_mark()
    assert len(tools.spawn("Mine", "sofa").data.polygons) == 6


def test_build_makes_an_item_to_size_on_its_reference(tools):
    tools.world("build", "Table", shape="table", height=0.9)
    tools.world("build_many", "Mugs", shape="mug", layout="row", count=2, reference="Table")
    assert bpy.data.objects["Table"].scale[:] == (1, 1, 1)
    assert [position(mug)[2] for mug in bpy.data.objects["Mugs"].children] == near(0.9, 0.9, within=0.002)


def test_spawn_scales_what_has_no_recipe_to_a_size(tools):
    tools.lua("coreai_world_spawn{prefab = 'cube', name = 'A', width = 2, depth = 3, height = 4, z = 1}")
    assert (size(bpy.data.objects["A"]), position(bpy.data.objects["A"])) == (near(2, 3, 4), near(0, 0, 1))
    assert "no kit item" in tools.world("spawn", "B", prefabKey="cube", style="modern")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"width": 0.3}, "width of the item sofa must be from 1.1 to 6 m"),
        ({"height": -1}, "height"),
        ({"style": "modren"}, 'Nearest: "modern"'),
        ({"fields": {"seat": 2}}, 'Nearest: "seats"'),
        ({"fields": {"seats": 2.5}}, "whole number from 0 to 8"),
        ({"fields": {"pillows": "some"}}, "true or false"),
        ({"material": "velvet"}, "no material"),
        ({"prefab": "sofa bed"}, 'The kit has .*"sofa"'),
    ],
)
def test_what_cannot_be_built_gets_its_cause(tools, fields, message):
    refused(message, tools.spawn, "A", **{"prefab": "sofa"} | fields)


def test_own_fields_change_the_item(tools):
    def cushions(**fields):
        sofa = tools.spawn(str(len(bpy.data.objects)), "sofa", fields=fields)
        return sum(abs(low[2] - 0.275) < 0.01 for low, _ in parts(sofa))

    assert (cushions(), cushions(seats=2), cushions(Seats="4")) == (3, 2, 4)


def test_items_count_towards_the_limits_of_a_call(scene, monkeypatch):
    refused("at most 1 objects", Tools(max_objects=1).spawn, "Lamp", "floor_lamp")
    refused("max_faces", Tools(max_faces=1000).spawn, "Sofa", "sofa")
    monkeypatch.setattr(blueprint, "_TOTAL_TIME_FACTOR", 0)
    code = "coreai_world_spawn('mug', 'A') coreai_world_spawn('plate', 'B')"
    refused("recipes of this call took more than", Tools().lua, code)


def test_a_spawn_leaves_no_trace_wherever_it_is_stopped(tools):
    tools.spawn("Other", "wall_lamp")
    call = trials.Call("world_command", "spawn", {"prefabKey": "table_lamp", "targetName": "Lamp"})
    assert trials.stop_at_each_yield(call, tools.settings, state(), most=6)


@pytest.mark.parametrize(
    ("words", "key"),
    [
        ("couch", "sofa"),
        ("a tall cupboard in the bedroom", "wardrobe"),
        ("a light for the street", "street_lamp"),
        ("office chairs", "office_chair"),
        ("TV", "tv"),
        ("whiteboard", "blackboard"),
    ],
)
def test_a_few_words_find_an_item(tools, words, key):
    assert tools.world("list_prefabs", stringValue=words)["prefabs"][0]["key"] == key
    answer = tools.world("help", topic=words)
    assert key in answer.get("kitItems", [answer.get("kitItem", {}).get("key")])


def test_the_whole_kit_is_listed_on_one_page_and_help_has_the_details(tools):
    listed = tools.world("list_prefabs")
    assert sum(row["source"] == "kit" for row in listed["prefabs"]) >= 80
    assert "nextOffset" not in listed
    assert {row["key"] for row in tools.world("list_prefabs", stringValue="*_tree")["prefabs"]} == {
        "palm_tree",
        "pine_tree",
    }
    answer = tools.world("help", topic="wall cabinet")
    assert (answer["kitItem"]["mount"], answer["kitItem"]["styles"]) == ("wall", ["shaker", "modern"])
    assert "Spawned" in tools.call("world_command", **answer["example"])
