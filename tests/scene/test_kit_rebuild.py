"""Building an item again in place."""

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.transaction import Transaction
from support import trials
from support.approvals import answering
from support.kit import parts
from support.scenes import near, position, refused, reopen, size, state

FORMAT_1 = """{"version": 1, "item": "sofa", "values": {"width": 1.5, "style": "wooden", "seed": 2,
 "color": "#ff0000", "detail": "low", "fields": {"seats": 1, "pillows": false}}}"""


def test_a_wider_sofa_is_the_same_object_and_its_twin_stays(tools, tmp_path):
    tools.spawn("Twin", "sofa", style="classic", color="red", x=9)
    tools.spawn("Sofa", "sofa", style="classic", color="red", x=2).modifiers.new("Mine", "WELD")
    tools.world("set_color", "Sofa", stringValue="blue")
    tools.world("set_material", "Sofa", material="gold", only="Walnut")
    reopen(tmp_path)
    sofa = bpy.data.objects["Sofa"]
    assert tools.world("rebuild", "Sofa", width=3) == 'Rebuilt "Sofa" as 3 x 0.92 x 0.84 m.'
    assert (size(sofa), position(sofa), sofa.scale[:]) == (near(3, 0.92, 0.84), near(2, 0, 0), (1, 1, 1))
    assert (size(bpy.data.objects["Twin"])[0], sofa.modifiers.keys()) == (pytest.approx(2.2), ["Mine"])
    worn = [slot.material for slot in sofa.material_slots]
    assert (worn[0].diffuse_color[:3], worn[1].name) == ((0, 0, 1), "Gold")
    tools.world("rebuild", "Sofa", color="lime")
    assert (sofa.material_slots[0].material.diffuse_color[:3], size(sofa)[0]) == ((0, 1, 0), 3)
    assert len(bpy.data.meshes) == 2


def test_a_rebuild_that_changes_nothing_says_so(tools):
    tools.spawn("Bench", "bench", width=2)
    assert tools.world("rebuild", "Bench", width=2).startswith("Nothing changed")
    refused("Nothing to change", tools.world, "rebuild", "Bench")
    refused("must be from", tools.world, "rebuild", "Bench", width=50)
    tools.spawn("Box")
    refused("no kit item", tools.world, "rebuild", "Box", width=2)


def test_only_the_given_side_of_a_tree_changes(tools):
    tree = tools.spawn("Tree", "tree", detail="low")
    tools.world("rebuild", "Tree", width=8)
    assert size(tree) == near(8, 5.5, 7)


def test_what_stands_on_it_stays_on_it(tools):
    tools.spawn("Table", "table")
    mug = tools.spawn("Mug", "mug", z=0.75)
    tools.world("rebuild", "Table", height=1)
    assert position(mug) == near(0, 0, 1)


def test_lights_follow_and_keep_what_the_user_set(tools):
    lamp = tools.spawn("Lamp", "floor_lamp")
    (light,) = lamp.children
    light.data.energy, was = 77, position(light)[2]
    tools.world("rebuild", "Lamp", height=2)
    assert (lamp.children, light.data.energy) == ((light,), 77)
    assert position(light)[2] == pytest.approx(was + 0.4, abs=0.01)


def test_resize_rebuilds_where_proportions_change_and_else_scales(tools):
    table = tools.spawn("Table", "table", fz=90)
    legs = [(high - low)[0] for low, high in parts(table) if low[2] < 1e-3]
    tools.world("resize", "Table", depth=3)
    assert (size(table), table.scale[:]) == (near(0.9, 3, 0.75), (1, 1, 1))
    assert [(high - low)[0] for low, high in parts(table) if low[2] < 1e-3] == near(*legs, within=0.002)
    assert "scaled, and not rebuilt" in tools.world("resize", "Table", depth=30)
    tools.world("resize", "Table", factor=2)
    assert size(table) == near(1.8, 60, 1.5)


def test_the_user_is_asked_before_their_edits_to_the_mesh_are_lost(tools):
    tools.spawn("Bench", "bench").data.vertices[0].co.x += 0.1
    asked = []
    with Transaction(tools.settings, answering(False, asked)) as transaction:
        call = {"action": "rebuild", "targetName": "Bench", "width": 2}
        refused("said no", transaction.tools()["world_command"].run, call, Cancel())
    assert asked == ['Rebuild "Bench", and lose the edits to its mesh?']
    assert "edits to the mesh" in tools.world("rebuild", "Bench", width=2)


def test_format_1_is_rebuilt_and_a_newer_one_is_left_alone(tools):
    sofa = tools.spawn("Sofa", "sofa")
    sofa["coreai_kit"] = FORMAT_1
    tools.world("rebuild", "Sofa", depth=1)
    values = {"width": 1.5, "depth": 1, "height": 0.84, "style": "wooden", "seed": 2, "detail": "low"}
    same = tools.spawn("Same", "sofa", color="red", fields={"seats": 1, "pillows": False}, **values)
    assert same.data == sofa.data
    assert tools.examine("inspect", "Sofa")["kit"].items() >= (values | {"item": "sofa"}).items()
    for text in (FORMAT_1.replace('"version": 1', '"version": 2'), "{", 5):
        sofa["coreai_kit"] = text
        refused("damaged or from a newer CoreAI", tools.world, "rebuild", "Sofa", width=2)


def test_a_rebuild_with_other_slots_is_taken_back_exactly(tools):
    tools.spawn("Twin", "floor_lamp", style="arc", x=3)
    lamp = tools.spawn("Lamp", "floor_lamp", style="arc")
    for slot in range(len(lamp.material_slots)):
        tools.world("set_color", "Lamp", stringValue="red", slot=slot)
    call = trials.Call(
        "world_command", "rebuild", {"targetName": "Lamp", "style": "classic", "fields": {"brightness": 2}}
    )
    assert trials.stop_at_each_yield(call, tools.settings, state(), most=3)
