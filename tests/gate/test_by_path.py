"""`get_property`, `set_property` and `describe`."""

import bpy
import pytest

import coreai_addon as coreai
from support.scenes import Tools, near, refused
from support.server import ModelServer, call

BOX, LAMP = 'bpy.data.objects["Box"]', 'bpy.data.objects["Lamp"]'


@pytest.fixture
def box(tools):
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Lamp", bpy.data.lights.new("L", "SPOT")))
    box = tools.spawn("Box", color="red")
    box.modifiers.new("Bevel", "BEVEL")
    return box


def get(path, **settings):
    return Tools(**settings).examine("get_property", path=path)["value"]


def put(path, value, **settings):
    return Tools(**settings).world("set_property", path=path, value=value)


def describe(topic):
    return Tools().examine("describe", topic=topic)


def test_a_value_a_struct_and_a_list_are_read(box):
    box.location, box["health"] = (1, 2, 3), 7
    assert [get(f"{BOX}.location{end}") for end in ("", "[1]", ".z")] == [[1, 2, 3], 2, 3]
    assert get(f'{BOX}["health"]') == get(BOX)["health"] == 7
    assert get(f"{BOX}.modifiers[0]")["segments"] == 1
    assert get("bpy.data.objects") == {"count": 2, "names": ["Box", "Lamp"]}


def test_each_kind_of_value_is_written_and_may_come_as_text(box):
    bevel, lamp = box.modifiers[0], bpy.data.objects["Lamp"]
    assert put("bpy.context.scene.render.fps", "30") == "bpy.context.scene.render.fps is 30."
    put(f"{BOX}.location", "[1, 2, 3]"), put(f"{BOX}.location.z", 5), put(f"{BOX}.hide_render", "true")
    put(f'{BOX}.modifiers["Bevel"].affect', "VERTICES"), put(f"{BOX}.modifiers[0].name", "12")
    put(f'{BOX}["health"]', 2.5), put(f"{LAMP}.parent", "Box"), put(f"{LAMP}.data.color", [1, 0, 0, 1])
    assert (bpy.context.scene.render.fps, box.location[:], box.hide_render) == (30, (1, 2, 5), True)
    assert (bevel.affect, bevel.name, box["health"]) == ("VERTICES", "12", 2.5)
    assert (lamp.parent, lamp.data.color[:]) == (box, (1, 0, 0))
    put(f"{LAMP}.parent", "none")
    assert lamp.parent is None


def test_blenders_own_path_to_a_socket_is_taken(box):
    socket = box.active_material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    put(f"{socket!r}.default_value", [0, 0.5, 1])
    assert socket.default_value[:] == near(0, 0.5, 1, 1)


def test_paths_keep_blenders_axes(box):
    put(f"{BOX}.location.z", 2, axes="unity")
    assert box.location[:] == (0, 0, 2)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ('bpy.data.objects["Boxx"].location', 1, 'Nearest: "Box"'),
        ("bpy.data.object[0].location", 1, 'Nearest: "objects"'),
        (f"{LAMP}.data.enrgy", 1, r"Nearest: energy \(number"),
        (f"{BOX}.modifiers[3].width", 1, "has 1 items, counted from 0"),
        (f"{BOX}.modifiers[0].segments", 0, "integer from 1 up to 1000"),
        (f"{BOX}.modifiers[0].segments", 1.5, "integer"),
        (f"{BOX}.modifiers[0].affect", "VERTEX", "VERTICES"),
        (f"{BOX}.location", [1, 2], "3 numbers"),
        (f"{BOX}.location[3]", 1, 'has no "3"'),
        (f"{BOX}.parent", "Lampe", 'Nearest: "Lamp"'),
        (f"{BOX}.parent", "Box", "loop"),
        (f"{BOX}.name", "Lamp", "in use"),
        (f"{BOX}.type", "EMPTY", "read-only"),
        (f"{BOX}.copy.name", "A", "is a method"),
        ("scene.render.fps", 1, "starts with bpy.data or bpy.context"),
    ],
)
def test_a_mistake_gets_its_mend_and_changes_nothing(box, path, value, message):
    refused(message, put, path, value)


def test_describe_takes_a_type_a_path_or_words(box):
    assert describe("bevel modifier")["properties"]["segments"] == "integer from 1 up to 1000"
    assert describe(f"{BOX}.modifiers[0]")["type"] == "BevelModifier"
    assert describe("bpy.context.scene.render.fps")["value"] == 24
    assert describe("focus distance")["matches"][0].startswith("CameraDOFSettings.focus_distance: number")
    refused("Try fewer words", describe, "qqq zzz")


def test_paths_work_with_lua_off(box):
    refused("allow_lua", Tools(allow_lua=False).lua, f"{BOX}.location.z = 9")
    put(f"{BOX}.location.z", 2, allow_lua=False)
    assert get(f"{BOX}.location.z", allow_lua=False) == 2


def test_analyzer_reads_and_does_not_write(box):
    box.modifiers[0].width = 731
    path = f"{BOX}.modifiers[0].width"
    writes = [
        call("scene_tool", action="set_property", path=path, value=2),
        call("set_property", path=path, value=2),
        call("world_command", action="set_property", path=path, value=2),
        call("execute_lua", code=f"{path} = 2"),
    ]
    with ModelServer([call("scene_tool", action="get_property", path=path), *writes], "Done.") as server:
        reply = coreai.ask("Look", role="Analyzer", base_url=server.url, model="scripted")
    results = [message["content"] for message in server.requests[1]["messages"] if message["role"] == "tool"]
    assert ["731" in result for result in results] == [True, False, False, False, False]
    assert (box.modifiers[0].width, reply.changed) == (731, False)


def test_a_driven_value_is_read_as_the_last_edit_leaves_it(tools):
    tools.spawn("Lead"), tools.spawn("Follower")
    tools.lua("""local driver = bpy.data.objects.Follower.driver_add('location', 2).driver
        local target = driver.variables.new().targets[0]
        target.id, target.data_path, driver.type = bpy.data.objects.Lead, 'location.x', 'SUM'
        bpy.data.objects.Lead.location.x = 4""")
    assert tools.examine("get_property", path='bpy.data.objects["Follower"].location.z') == {"value": 4}


def test_a_write_that_changes_nothing_or_that_keys_override_says_so(start_up):
    def put(path, value):
        return Tools().world("set_property", path=f'bpy.data.objects["Light"].{path}', value=value)

    assert "Nothing changed" not in put("data.energy", 5)
    assert "Nothing changed" in put("data.energy", 5)
    bpy.data.objects["Light"].keyframe_insert("location")
    assert "has keyframes on location" in put("location.z", 2)


@pytest.mark.parametrize(
    ("blocks", "made_with", "name"),
    [
        ("collections", (), "hide_render"),
        ("images", (4, 4), "use_fake_user"),
        ("worlds", (), "use_fake_user"),
    ],
)
def test_a_write_to_a_block_whether_or_not_its_kind_can_be_animated(tools, blocks, made_with, name):
    block = getattr(bpy.data, blocks).new("Own", *made_with)
    put(f'bpy.data.{blocks}["Own"].{name}', True)
    assert getattr(block, name) is True
