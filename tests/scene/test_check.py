import bpy
import pytest

import coreai_addon as coreai
from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.objects import bounds
from coreai_addon.scene.transaction import Transaction
from support.furniture import add, block, chair, foot, ground, hills, table
from support.scenes import Tools, near, position, refused, state
from support.server import ModelServer, call


def findings(tools, *names):
    return tools.examine("check", targetNames=list(names))["findings"]


def mend(tools, found):
    for finding in found:
        tools.call(finding["mend"]["name"], **finding["mend"]["arguments"])


def wall():
    return block("Wall", (8, 0.2, 3), (0, 3.1, 1.5))


def camera():
    bpy.context.scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (0, -9, 1))
    bpy.context.scene.camera.rotation_euler.x = 1.5708


def loose_table(z):
    block("Top", (1.6, 1, 0.05), (0, 0, z + 0.725))
    return [block("Leg", (0.06, 0.06, 0.7), (x, 0, z + 0.35)) for x in (-0.7, 0.7)]


FAULTS = {
    "a cup over a table": (lambda: [table(), block("Cup", (0.1,) * 3, (0, 0, 1))], "Cup", "floats", 0.2),
    "a group in the air": (lambda: table(at=(0, 0, 0.5)), "Table", "floats", 0.5),
    "loose parts in the air": (lambda: loose_table(1), "Leg", "floats", 1),
    "a part adrift": (lambda: block("Knob", (0.1,) * 3, (0, 0, 1), table()), "Knob", "floats", 0.2),
    "off the floor's edge": (lambda: block("Box", at=(30, 0, 2)), "Box", "floats", 1.5),
    "a picture off the wall": (
        lambda: [wall(), block("Art", (1, 0.04, 1), (0, 2.88, 2))],
        "Art",
        "floats",
        0.1,
    ),
    "half in the floor": (lambda: block("Box", at=(0, 0, 0)), "Box", "sinks", 0.5),
    "under the floor": (lambda: block("Box", at=(0, 0, -2)), "Box", "sinks", 2.5),
    "loose parts sunk": (lambda: loose_table(-0.3), "Leg", "sinks", 0.3),
    "lost in a block": (lambda: [block("Desk"), block("Cup", (0.1,) * 3, (0, 0, 0.85))], "Cup", "sinks", 0.2),
    "two crates": (
        lambda: [block("Crate"), block("Crate", at=(0.6, 0, 0.5))],
        "Crate.001",
        "intersects",
        0.4,
    ),
    "a chair in a table": (lambda: [table(), chair(at=(0, 0.15, 0))], "Chair", "intersects", 0.2),
    "a sofa in a wall": (
        lambda: [wall(), block("Sofa", (2, 1, 1), (0, 2.8, 0.5))],
        "Sofa",
        "intersects",
        0.3,
    ),
    "twin groups": (lambda: [table(), table("Desk")], "Desk", "coincides", 0),
    "twin parts": (lambda: block("Extra", (1.6, 1, 0.05), (0, 0, 0.725), table()), "Extra", "coincides", 0),
    "a rug in the floor": (lambda: ground("Rug", 2), "Rug", "coincides", 0),
    "behind the camera": (lambda: [camera(), table(), chair(at=(0, -9.6, 0))], "Chair", "out_of_frame", None),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_is_named_measured_and_mended_by_its_call(tools, case):
    build, name, problem, metres = FAULTS[case]
    ground()
    build()
    found = findings(tools)
    assert [(row["object"], row["problem"], row.get("metres")) for row in found] == [(name, problem, metres)]
    mend(tools, found)
    assert findings(tools) == []


def pendant():
    wall()
    block("Ceiling", (8, 8, 0.1), (0, 0, 3.05))
    block("Cord", (0.01, 0.01, 1), (0, 0, 2.53))
    block("Shade", (0.4, 0.4, 0.2), (0, 0, 1.95))


def forest():
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    ground("Terrain", height=hills, cuts=30)
    for x in range(-8, 9, 2):
        block("Tree", (0.4, 0.4, 3), (x, x / 2, hills(x, x / 2) + 1))


def falling():
    with bpy.context.temp_override(object=block("Ball", at=(0, 0, 5))):
        bpy.ops.rigidbody.object_add()


def cutter():
    block("Cutter", at=(0, 0, 0.9), parent=block("Stone")).hide_render = True
    block("Ghost", at=(0, 0, 5)).hide_set(True)
    block("Helper", at=(3, 0, 5))["coreai_helper"] = True


MEANT = {
    "furniture": lambda: [table(), chair(at=(0, 0.4, 0.0)), block("Cup", (0.1,) * 3, (0, 0, 0.8))],
    "feet in a rug": lambda: [table(), block("Rug", (1.5, 0.9, 0.02), (0, 0, 0.01))],
    "a picture on a wall": lambda: [wall(), block("Art", (1, 0.04, 1), (0, 2.975, 2))],
    "a shelf let into a wall": lambda: [wall(), block("Shelf", (1, 0.4, 0.05), (0, 2.9, 2))],
    "a door in a wall": lambda: [wall(), block("Door", (1, 0.24, 2), (0, 3.1, 1))],
    "walls at a corner": lambda: [wall(), block("Side", (0.2, 6, 3), (3.9, 0.2, 1.5))],
    "a lamp on a cord": pendant,
    "trees rooted in hills": forest,
    "shapes joined into one": lambda: [block("SnowmanBody"), block("Snowman_Head", (0.6,) * 3, (0, 0, 1.1))],
    "crossed planks": lambda: [
        block("A", (4, 0.2, 0.2), (0, 0, 0.1)),
        block("B", (0.2, 4, 0.2), (0, 0, 0.3)),
    ],
    "things in a room of one box": lambda: [block("Room", (6, 6, 3), (0, 0, 1.5)), table()],
    "a body about to fall": falling,
    "a keyframed bird": lambda: block("Bird", at=(0, 0, 5)).keyframe_insert("location"),
    "cutters, helpers and what is hidden": cutter,
}


@pytest.mark.parametrize("case", MEANT)
def test_what_is_meant_is_no_fault(tools, case):
    ground()
    MEANT[case]()
    assert findings(tools) == []


@pytest.mark.parametrize("height", [-3, 0, 3])
def test_a_lone_object_is_no_fault(tools, height):
    block("Box", at=(0, 0, height))
    assert findings(tools) == []


def test_what_was_placed_above_may_hover_until_it_is_dropped(tools):
    table()
    lamp = block("Lamp", (0.3,) * 3)
    tools.world("place", "Lamp", relation="above", reference="Table")
    assert findings(tools) == []
    tools.world("drop", "Lamp")
    lamp.location.z += 1
    assert len(findings(tools)) == 1


def test_a_picture_is_mended_towards_its_wall_in_the_calls_axes(scene):
    ground()
    wall()
    art = block("Art", (1, 0.04, 1), (0, 2.88, 2))
    tools = Tools(axes="unity")
    mend(tools, findings(tools))
    assert position(art) == near(0, 2.98, 2)


def test_a_check_of_targets_names_only_them_and_notices_a_cropped_one(tools):
    ground()
    camera()
    block("Other", at=(0, 0, 2))
    block("Box", at=(3.2, 0, 0.5))
    before = state()
    found = findings(tools, "Box")
    assert state() == before
    assert [(row["object"], row["problem"], row["percent"]) for row in found] == [("Box", "out_of_frame", 50)]
    mend(tools, found)
    assert findings(tools, "Box") == []


def test_a_heap_is_cut_short(tools):
    for _ in range(150):
        block("Box")
    result = tools.examine("check")
    assert (result["total"], result["checked"]) == (100, 150)
    assert "There may be more" in result["notes"][0]


def reviewed(*calls):
    with Transaction(Settings()) as transaction:
        for arguments in calls:
            transaction.tools()["world_command"].run(arguments, Cancel())
        return transaction.review()


def spawn(name, **fields):
    return {"action": "spawn", "prefabKey": "cube", "targetName": name, **fields}


def test_the_automatic_check_offers_no_mend_that_keys_would_undo(scene):
    table()
    assert reviewed(spawn("Cup", scale=0.1, z=0.75))
    assert not reviewed(
        spawn("Mug", scale=0.1, x=0.3, z=0.75),
        {"action": "keyframe", "targetName": "Mug", "frame": 9, "z": 2},
    )


def test_the_automatic_check_gives_the_call_that_mends(scene):
    table()
    text = reviewed(spawn("Cup", scale=0.1, z=1))
    assert (
        text == '- "Cup" floats 0.2 m from "Table". Mend: world_command {"action":"drop","targetName":"Cup"}'
    )


@pytest.mark.parametrize(
    "calls",
    [
        [spawn("Box", z=0.5), {"action": "move_by", "targetName": "Box", "z": 2}],
        [spawn("Box", z=0.5), {"action": "move_by", "targetName": "Box", "z": -0.5}],
        [spawn("Box"), {"action": "place", "targetName": "Box", "relation": "above", "reference": "Floor"}],
        [{"action": "set_color", "targetName": "Theirs", "color": "red"}],
        [spawn("A", z=1, scaleZ=2, scaleX=0.3, scaleY=0.3), spawn("B", z=2, scale=1.5)],
        [spawn("A", z=0.5, prefabKey="sphere"), spawn("B", z=1.1, scale=0.6, prefabKey="sphere")],
    ],
)
def test_the_automatic_check_leaves_what_was_asked_for_and_what_was_there(scene, calls):
    ground()
    theirs = block("Theirs", at=(7, 7, 4))
    assert reviewed(*calls) is None
    assert foot(theirs) == 3.5


def test_inspect_gives_a_groups_evaluated_bounds_and_its_materials(tools):
    table(at=(2, 0, 0))
    bpy.data.objects["Table top"].modifiers.new("Twice", "ARRAY")
    tools.world("set_color", "Table", color="#336699")
    described = tools.examine("inspect", "Table")
    assert described["bounds"] == {"min": [1.2, -0.5, 0], "max": [4.4, 0.5, 0.75]}
    assert described["size"] == [3.2, 1, 0.75]
    assert {material["color"].lower() for material in described["materials"]} == {"#336699"}
    assert tools.examine("inspect", "Table top")["modifiers"] == [{"name": "Twice", "type": "array"}]


def test_inspect_lists_components_and_a_trigger_may_overlap(tools):
    ground()
    block("Zone", (2, 2, 2), (0, 0, 0.2))
    block("Box", at=(1, 0, 0.5))
    assert findings(tools)
    tools.component("set", "Zone", componentType="boxcollider", propertyName="isTrigger", boolValue=True)
    assert findings(tools) == []
    assert tools.examine("inspect", "Zone")["components"]["boxcollider"]["isTrigger"] is True


@pytest.mark.parametrize("prompt", ["A bedroom", "A bedroom with an air conditioner 2 m above"])
def test_the_wording_of_a_prompt_does_not_change_the_automatic_check(scene, prompt):
    ground()
    with ModelServer(call("world_command", **spawn("Bed", z=2)), "Built.", "Done.") as server:
        coreai.ask(prompt, base_url=server.url, model="scripted")
    assert '"Bed" floats 1.5 m' in server.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "names", [("RedTable", "RedChair"), ("YellowTable", "YellowChair"), ("Lake", "Pond")]
)
def test_names_do_not_change_what_is_found(tools, names):
    ground()
    table(names[0]), chair(names[1], at=(0, 0.15, 0))
    assert [(row["object"], row["problem"]) for row in findings(tools)] == [(names[1], "intersects")]


def lump(name, at, scale, detail=2):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=detail, location=at)
    obj = bpy.context.object
    obj.name = name
    obj.scale = scale
    return obj


def creature():
    body = block("Body", (0.5, 0.5, 1))
    return [block("Hand", (0.2,) * 3, (x, 0, 0.3), body) for x in (-0.9, 0.9)]


POSSIBLE = {
    "a gem": lambda: lump("Gem", (0, 0, 2), (0.2, 0.2, 0.4), detail=1),
    "a hill": lambda: lump("Hill", (0, 0, 0), (4, 3, 1)),
    "rocks": lambda: [lump("Rock", (x, 0, 0.1), (0.6, 0.5, 0.4)) for x in (0, 0.7)],
    "loose hands": creature,
    "a logo": lambda: [block("Letter", (0.4, 0.05, 0.6), (x / 2, 0, 2)) for x in range(4)],
}


@pytest.mark.parametrize("case", POSSIBLE)
def test_what_may_be_meant_is_listed_apart_with_no_mend(tools, case):
    ground()
    POSSIBLE[case]()
    result = tools.examine("check")
    assert result["findings"] == []
    assert result["possible"]
    assert all(row["why"] and "mend" not in row for row in result["possible"])


@pytest.mark.parametrize(("height", "problem"), [(2, "floats"), (0, "sinks")])
def test_a_ball_is_neither_a_gem_nor_a_rock(tools, height, problem):
    ground()
    tools.spawn("Ball", "sphere", z=height)
    assert [row["problem"] for row in findings(tools)] == [problem]


def test_instances_on_vertices_are_measured_and_their_pattern_is_not(tools):
    holder = block("Holder", (2, 2, 2), (0, 0, 5))
    holder.instance_type = "VERTS"
    block("Stud", at=(0, 0, 0), parent=holder)
    assert tools.examine("inspect", "Holder")["size"] == [3, 3, 3]
    assert tuple(bounds.box([holder, *holder.children]).size) == (3, 3, 3)
    tools.world("drop", "Holder")
    assert position(holder) == near(0, 0, 1.5)


def test_a_part_that_no_picture_shows_is_not_measured(tools):
    block("Widget", (9, 9, 9), parent=table()).hide_set(True)
    assert tools.examine("inspect", "Table")["size"] == [1.6, 1, 0.75]


def test_a_dip_in_a_lid_is_not_inside(tools):
    chest = block("Chest")
    for x in (-0.45, 0.45):
        block("Band", (0.1, 1, 0.15), (x, 0, 0.575), chest)
    block("Loot", (0.3, 0.3, 1.2), (4, 0, 0.6))
    refused("no room", tools.world, "place", "Loot", relation="inside", reference="Chest")
