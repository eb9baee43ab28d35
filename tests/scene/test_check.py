import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction
from support.furniture import add, block, chair, foot, ground, hills, table
from support.scenes import Tools, near, position, state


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
    "parts named as one": lambda: [block("SnowmanBody"), block("Snowman_Head", (0.6,) * 3, (0, 0, 1.1))],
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


def reviewed(request, *calls):
    with Transaction(Settings()) as transaction:
        for call in calls:
            transaction.tools()["world_command"].run(call, Cancel())
        return transaction.review(request=request)


def spawn(name, **fields):
    return {"action": "spawn", "prefabKey": "cube", "targetName": name, **fields}


def test_the_automatic_check_gives_the_call_that_mends(scene):
    table()
    text = reviewed("Put a cup on the table", spawn("Cup", scale=0.1, z=1))
    assert (
        text == '- "Cup" floats 0.2 m from "Table". Mend: world_command {"action":"drop","targetName":"Cup"}'
    )


@pytest.mark.parametrize(
    ("request_", "calls"),
    [
        ("Add a cube at (1, -2, 3)", [spawn("Box", x=1, y=-2, z=3)]),
        ("Ein Würfel bei z=2.5", [spawn("Box", z=2.5)]),
        ("Put a cube at the origin", [spawn("Box")]),
        ("A cube at x 3", [spawn("Box", x=3)]),
        ("A cube at z=2 and nothing else", [spawn("Box", z=2)]),
        ("A cube at 1 2 3 please", [spawn("Box", x=1, y=2, z=3)]),
        ("A cube, centred 150 cm off the floor", [spawn("Box", z=1.5)]),
        ("Add a cube and move it up", [spawn("Box", z=2)]),
        ("A hovering cube", [spawn("Box", z=2)]),
        ("Make it red", [{"action": "set_color", "targetName": "Theirs", "color": "red"}]),
        ("A tree", [spawn("Trunk", z=1, scaleZ=2, scaleX=0.3, scaleY=0.3), spawn("Crown", z=2, scale=1.5)]),
        (
            "A snowman",
            [spawn("Body", z=0.5, prefabKey="sphere"), spawn("Head", z=1.1, scale=0.6, prefabKey="sphere")],
        ),
    ],
)
def test_the_automatic_check_leaves_what_was_asked_for_and_what_was_there(scene, request_, calls):
    ground()
    theirs = block("Theirs", at=(7, 7, 4))
    assert reviewed(request_, *calls) is None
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


@pytest.mark.parametrize(
    ("request_", "height", "fault"),
    [
        ("Set up a dining room", 2, "floats"),
        ("A dining room with 2 chairs", 2, "floats"),
        ("A hangar with 2 cars lined up", 2, "floats"),
        ("A kitchen with a sink, and a place to sit down", 0.2, "sinks"),
    ],
)
def test_ordinary_wording_leaves_the_automatic_check_on(scene, request_, height, fault):
    ground()
    assert fault in reviewed(request_, spawn("Box", z=height))
