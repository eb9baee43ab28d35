"""`furnish` fills rooms soundly, as judged by measures that are shown here to see each fault."""

import bpy
import pytest

from coreai_addon.scene.rooms import kinds
from support.oracle import assert_unchanged, state
from support.rooms import at, faces, front, measured, model_room
from support.scenes import near, refused


def furnish(tools, name="Room", **fields):
    return tools.world("furnish", name, detail="low", **fields)


def test_the_measures_see_each_fault(tools):
    tools.world("room", "Room", width=5, depth=4, doors=[{"wall": "front", "offset": 1.5}], windows=0)
    places = {"Fine": (0, 1, 0.2), "A": (-1, 0, 0.2), "B": (-1.2, 0.1, 0.2), "Afloat": (1, 1, 1)}
    for name, (x, y, z) in (places | {"Outside": (2.9, 1, 0.2), "Doorstop": (1.5, -1.5, 0.2)}).items():
        tools.spawn(name, x=x, y=y, z=z, scale=0.4)
    found = measured()
    assert (found.colliding, found.out_of_bounds, found.blocking_doors) == (
        ["A", "B"],
        ["Outside"],
        ["Doorstop"],
    )
    assert sorted(found.unsupported) == ["Afloat", "Outside"]
    assert found.navigability == 1
    tools.spawn("Barrier", x=0.5, z=0.5, scaleX=0.1, scaleY=3.9)
    assert 0.55 < measured().navigability < 0.68


@pytest.mark.any_bpy
@pytest.mark.parametrize("kind", kinds.KINDS, ids=lambda kind: kind.name)
def test_a_usual_room_is_full_and_sound(tools, kind):
    seed = kinds.KINDS.index(kind)
    tools.world("room", "Room", kind=kind.name, x=3, fz=seed * 25)
    result = furnish(tools, kind=kind.name, seed=seed)
    found = measured()
    assert (result["left_out"], found.is_sound, found.doors) == ([], True, 1), found
    assert sorted(found.things) == sorted(result["placed"])
    assert len(found.things) >= 25


def test_a_living_room_is_set_as_a_designer_would(tools):
    tools.world("room", "Lounge")
    furnish(tools, "Lounge")
    assert faces("Sofa", "TV")
    assert faces("TV", "Sofa")
    assert faces("Sofa", "Coffee Table")
    assert tools.examine("check")["findings"] == []


def test_the_same_seed_gives_the_same_room_at_any_unit_scale(tools):
    layouts = []
    for metre in (1, 100):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.context.scene.unit_settings.scale_length = 1 / metre
        tools.world("room", "Room", width=3, depth=3)
        layouts.append([part / metre for name in furnish(tools, kind="study")["placed"] for part in at(name)])
    assert layouts[1] == near(*layouts[0], within=0.002)


def test_a_room_that_is_too_small_gets_what_fits(tools):
    tools.world("room", "Room", width=1.6, depth=1.8)
    result = furnish(tools, kind="bedroom", items=[{"prefabKey": "chair", "count": 9}])
    left_out = [each["item"] for each in result["left_out"]]
    chairs = sum(name.startswith("Chair") for name in result["placed"])
    assert "bed" in left_out
    assert 0 < chairs == 9 - left_out.count("chair") < 9
    assert all("no free place" in each["reason"] for each in result["left_out"])
    assert measured().is_sound


def test_listed_items_keep_their_relations(tools):
    tools.world("room", "Room", width=7, depth=5)
    items = [
        {"prefabKey": "picture", "relation": "hung_above", "reference": "Couch"},
        {"prefabKey": "chairs", "count": 4, "relation": "around", "reference": "table"},
        {"prefabKey": "sofa", "targetName": "Couch", "relation": "against wall", "wall": "back"},
        {"prefabKey": "armchair", "relation": "facing", "reference": "Couch", "gap": 1},
        {"prefabKey": "plant", "relation": "in_corner"},
        {"prefabKey": "vase", "reference": "table"},
        {"prefabKey": "mug", "reference": "Unicorn"},
        "table",
    ]
    result = furnish(tools, items=items)
    assert [(each["item"], "Unicorn" in each["reason"]) for each in result["left_out"]] == [("mug", True)]
    assert (at("Couch").y, front("Couch").y, at("Picture").x) == near(2.015, -1, at("Couch").x, within=0.01)
    assert all(
        faces(name, "Dining Table") or abs(front(name).dot(front("Dining Table"))) > 0.99
        for name in result["placed"]
        if name.startswith("Chair")
    )
    assert faces("Armchair", "Couch")
    assert (abs(at("Potted Plant").x), abs(at("Potted Plant").y), at("Vase").z) == near(
        3.125, 2.125, 0.75, within=0.02
    )
    assert measured().is_sound


def test_it_works_around_what_is_in_a_room_of_the_users(tools):
    model_room(tools, floor="Floor")
    tools.spawn("Old Bed", x=0, y=0.95, z=0.25, scaleX=1.6, scaleY=2, scaleZ=0.5)
    tools.spawn("Pillar", x=-1.5, y=-0.5, z=1.3, scaleX=0.3, scaleY=0.3, scaleZ=2.6)
    placed = furnish(tools, "Flat", kind="bedroom")["placed"]
    assert "Bed" not in placed
    assert sorted(at(name).x for name in placed if name.startswith("Nightstand")) == near(-1.08, 1.08)
    assert at("Old Bed")[:] == near(0, 0.95, 0.25)
    assert [name for name in placed if 0 < at(name).x < 1 and at(name).y < -1] == []
    assert measured("Flat").is_sound


def test_furnishing_again_makes_no_second_bed(tools):
    tools.world("room", "Bedroom")
    furnish(tools, "Bedroom")
    again = furnish(tools, "Bedroom")
    assert [name for name in again["placed"] if name.startswith(("Bed", "Nightstand", "Wardrobe"))] == []
    assert measured().is_sound


def test_the_users_assets_and_objects_are_placed(tools):
    tools.world("room", "Room")
    tools.spawn("Trophy", "cylinder", x=20, scale=0.2).asset_mark()
    tools.spawn("Monolith", x=30, scaleZ=9).asset_mark()
    tools.spawn("Chest", x=10, fz=40, scaleX=1.2, scaleY=0.5, scaleZ=0.6)
    items = ["Chest", "Monolith", {"prefabKey": "Trophy", "count": 2, "reference": "Chest"}]
    result = furnish(tools, items=items)
    assert result["placed"] == ["Chest", "Trophy.001", "Trophy.002"]
    assert "9.00 m high" in result["left_out"][0]["reason"]
    assert "Monolith.001" not in bpy.data.objects
    assert (at("Chest").z, at("Trophy.002").z) == near(0.3, 0.7)
    found = measured()
    assert (found.colliding, sorted(found.out_of_bounds)) == ([], ["Monolith", "Trophy"])


def test_finishes_that_were_chosen_stay(tools):
    tools.world("room", "Room", width=2, depth=2, color="#ff0000")
    walls = bpy.data.objects["Room Wall Back"].active_material
    furnish(tools, kind="toilet")
    assert bpy.data.objects["Room Wall Back"].active_material == walls
    nodes = bpy.data.objects["Room Floor"].active_material.node_tree.nodes
    assert any("Tiles" in node.node_tree.name for node in nodes if node.type == "GROUP")


def test_a_script_that_fails_after_furnishing_leaves_no_trace(tools):
    tools.world("room", "Room", width=2, depth=2)
    before = state()
    refused("boom", tools.lua, "coreai_world_furnish('Room', 'bathroom', {detail = 'low'}) error('boom')")
    assert_unchanged(before)


@pytest.mark.parametrize(
    ("match", "name", "fields"),
    [
        ("Give items, or a kind", "Room", {}),
        ("kinds are", "Room", {"kind": "dungeon"}),
        (r"items\.1.*no prefab", "Room", {"items": ["cube", "unicorn"]}),
        ("needs a reference", "Room", {"items": [{"prefabKey": "chair", "relation": "facing"}]}),
        ("width of the item sofa", "Room", {"items": [{"prefabKey": "sofa", "width": 40}]}),
        ("is no room", "Mug", {"kind": "office"}),
        ("is no room", "Crate", {"kind": "office"}),
    ],
)
def test_bad_input_is_refused(tools, match, name, fields):
    tools.world("room", "Room", doors=0, windows=0)
    tools.spawn("Mug", "mug", detail="low")
    tools.spawn("Crate", x=9, z=0.5)
    refused(match, tools.world, "furnish", name, **fields)


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("Kids' Bedroom", "kids_room"),
        ("MasterBedroom", "bedroom"),
        ("coffee shop", "cafe"),
        ("Café", "cafe"),
        ("home office", "office"),
        ("LIVING_ROOM", "living_room"),
        ("dining hall", "dining_room"),
    ],
)
def test_everyday_words_name_a_kind(words, kind):
    assert kinds.choose(words).name == kind
