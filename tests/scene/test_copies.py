import itertools
import math

import bpy
import pytest
from mathutils import Vector

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction
from support.furniture import block, chair, extent, foot, ground, hills, table
from support.scenes import near, position, refused, state


def positions(result):
    return [position(bpy.data.objects[name]) for name in result["objects"]]


def test_a_duplicate_has_its_own_parts_in_its_sources_collection(tools):
    table()
    tools.world("move_to_collection", "Table", collection="Furniture")
    tools.world("duplicate", "Table", newName="Desk", x=3)
    assert extent(bpy.data.objects["Desk"])[1] == near(3.8, 0.5, 0.75)
    assert len(bpy.data.collections["Furniture"].objects) == 12
    assert not bpy.context.scene.collection.objects
    refused("in use", tools.world, "duplicate", "Table", newName="Desk")


def test_rows_and_grids_count_the_original(tools):
    block("Step")
    block("Tile", at=(0, 10, 0))
    stairs = tools.world("arrange", "Step", layout="row", count=3, step={"y": 1, "z": 0.2})
    assert positions(stairs) == [near(0, 0, 0.5), near(0, 1, 0.7), near(0, 2, 0.9)]
    tiles = tools.world("arrange", "Tile", layout="grid", count=6, columns=3, gap=1)
    assert positions(tiles) == [near(x, y, 0) for y in (10, 12) for x in (0, 2, 4)]


def test_a_row_of_different_objects_has_even_gaps(tools):
    boxes = [block(f"Box{width}", (width, 1, width), (width, width, 0)) for width in (1, 3, 2)]
    tools.world("arrange", targetNames=[box.name for box in boxes], layout="row", gap=0.5)
    assert [extent(b)[0][0] - extent(a)[1][0] for a, b in itertools.pairwise(boxes)] == pytest.approx(
        [0.5, 0.5]
    )
    assert [foot(box) for box in boxes] == pytest.approx([-0.5] * 3)


def test_chairs_in_a_ring_face_the_table(tools):
    table(at=(5, 5, 0))
    chair()
    for name in tools.world("arrange", "Chair", layout="ring", count=5, reference="Table", radius=2)[
        "objects"
    ]:
        seat = bpy.data.objects[name]
        assert (Vector(position(seat)) + seat.rotation_euler.to_matrix() @ Vector((0, -2, 0)))[:] == near(
            5, 5, 0
        )


def test_scatter_is_rooted_apart_and_clear_of_what_is_there(tools):
    ground(height=hills, cuts=40)
    block("House", (6, 6, 9), (0, 0, 1))
    block("Tree", (0.5, 0.5, 2), (50, 0, 0))
    tools.world("scatter", "Tree", reference="Floor", count=60, gap=0.3, variation=0.2)
    trees = [obj for obj in bpy.data.objects if obj.name.startswith("Tree")]
    spots = [position(tree)[:2] for tree in trees]
    assert len(trees) == 60
    assert min(itertools.starmap(math.dist, itertools.combinations(spots, 2))) > 0.85
    for tree, (x, y) in zip(trees, spots, strict=True):
        assert 3 < max(abs(x), abs(y)) < 10
        assert -0.25 < foot(tree) - hills(x, y) < 0.01


def test_the_seed_decides_a_scatter(tools):
    ground()
    block("Rock")
    layouts = []
    for seed in (1, 1, 2):
        transaction = Transaction(Settings())
        call = {"action": "scatter", "targetName": "Rock", "reference": "Floor", "count": 5, "seed": seed}
        layouts.append(positions(transaction.tools()["world_command"].run(call, Cancel()).value))
        transaction.revert()
    assert layouts[0] == layouts[1] != layouts[2]


def test_too_many_are_refused(tools):
    ground(width=4)
    block("Rock")
    refused(r"Only \d of 50 fit", tools.world, "scatter", "Rock", reference="Floor", count=50)
    refused("at most 100,000", tools.world, "arrange", "Rock", layout="grid", count=10**9)


def test_rename_never_takes_a_name_in_use(tools):
    box = block("Box")
    block("Other")
    refused("in use", tools.world, "rename", "Box", newName="Other")
    refused("too long", tools.world, "rename", "Box", newName="x" * 300)
    tools.world("rename", "Box", newName="Box")
    tools.world("rename", "Box", newName="Chest")
    assert box.name == "Chest"


def test_select_replaces_the_selection(tools):
    block("Old").select_set(True)
    new = [block("New"), block("New")]
    tools.world("select", targetNames=["new*"])
    assert (set(bpy.context.selected_objects), bpy.context.active_object) == (set(new), new[0])
    new[1].hide_set(True)
    refused("hidden", tools.world, "select", "New.001")


@pytest.mark.parametrize(
    "call",
    [
        {"action": "place", "relation": "above", "reference": "Floor"},
        {"action": "drop"},
        {"action": "look_at", "x": 4, "y": 4},
        {"action": "frame"},
        {"action": "duplicate"},
        {"action": "arrange", "layout": "ring", "count": 3},
        {"action": "scatter", "reference": "Floor", "count": 3, "variation": 0.2},
        {"action": "rename", "newName": "Desk"},
        {"action": "move_to_collection", "collection": "Furniture"},
        {"action": "select"},
    ],
    ids=lambda call: call["action"],
)
def test_revert_takes_it_back(scene, call):
    ground().select_set(True)
    table(at=(0, 0, 2))

    def everything():
        return state(), [obj.name for obj in bpy.context.selected_objects]

    before, transaction = everything(), Transaction(Settings())
    transaction.tools()["world_command"].run({"targetName": "Table", **call}, Cancel())
    assert everything() != before
    transaction.revert()
    assert everything() == before


def test_a_script_gets_the_names(tools):
    block("Post")
    code = """local posts = coreai_world_arrange("Post", "row", 20)
    coreai_world_move_by(posts, {z = 1})
    coreai_world_drop(coreai_world_duplicate(posts[20], "Gate", {y = 4}))"""
    tools.lua(code)
    assert position(bpy.data.objects["Post.019"]) == near(28.5, 0, 1.5)
    assert position(bpy.data.objects["Gate"]) == near(28.5, 4, 0.5)


def test_a_duplicate_tells_when_its_keyframes_will_move_it_back(tools):
    block("Ball").keyframe_insert("location")
    assert "keyframes on location" in tools.world("duplicate", "Ball", x=2)


def test_copies_of_copies_do_not_pile_up_prefixes(tools):
    block("Leg", parent=block("T1"))
    for number in (1, 2, 3):
        tools.world("duplicate", f"T{number}", newName=f"T{number + 1}")
    assert bpy.data.objects["T4"].children[0].name == "T4.Leg"


def test_a_script_goes_on_after_an_arrange_that_failed_with_its_copies_made(tools):
    block("Box").parent = flat = block("Flat")
    flat.scale = (0, 0, 0)
    script = """
        report(pcall(coreai_world_arrange, {targetName = "Box", layout = "ring", count = 3, radius = 2}))
        coreai_world_spawn{prefab = "cube", name = "After"}
    """
    assert tools.lua(script).startswith("false")
    assert sorted(bpy.context.scene.objects.keys()) == ["After", "Box", "Flat"]
