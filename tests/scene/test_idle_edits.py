"""An edit that changes nothing, does not show or will not last says so."""

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.transaction import Transaction
from support import trials
from support.oracle import assert_unchanged, state


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("unwrap", {"method": "box"}),
        ("set_color", {"color": "red"}),
        ("change", {"x": 2}),
        ("move_to_collection", {"collection": "Props"}),
        ("smooth", {}),
        ("keyframe", {"frame": 10, "z": 2, "fz": 30}),
        ("drop", {}),
        ("add_physics", {}),
        ("look_at", {"reference": "Wall"}),
        ("stack", {"targetNames": ["Wall"]}),
        ("hang", {"reference": "Wall"}),
        ("follow_path", {"points": [[0, 0, 0], [2, 1, 0], [4, 0, 0]]}),
        ("set_lighting", {"rig": "studio"}),
        ("play_sound", {"stringValue": "bell.wav"}),
    ],
)
def test_a_repeated_edit_says_once_that_nothing_changed(tools, tmp_path, action, fields):
    tools.settings = trials.settings_for(tmp_path)
    tools.spawn("Wall", y=4, z=2, scaleX=6, scaleY=0.2, scaleZ=4)
    tools.spawn("Box", x=0.3, z=3.7, fz=17)
    assert [tools.world(action, "Box", **fields).count("Nothing changed") for _ in range(2)] == [0, 1]


@pytest.mark.parametrize(
    ("call", "first", "second"),
    [
        ("world_set_sky{{color = '{}'}}", "navy", "teal"),
        ("world_set_sky{{sky = 'sunset', strength = {}}}", 1, 1.001),
        ("world_set_lighting{{rig = 'studio', angle = {}}}", 30, 31),
        ("world_follow_path('Box', {{points = {{{{0, 0, 0}}, {{4, {}, 0}}}}}})", 1, 1.001),
        ("world_change('Box', {{x = {}}})", 2, 2.001),
        ("world_modifier('Box', 'weld', {{properties = {{merge_threshold = {}}}}})", 1e-6, 2e-6),
        ("component_add('Box', 'boxcollider', {{properties = {{friction = {}}}}})", 0.2, 0.3),
    ],
)
def test_a_script_says_so_only_if_it_left_all_as_it_was(tools, call, first, second):
    tools.spawn("Box")
    reports = [tools.lua(f"coreai_{call.format(value)}") for value in (first, first, second)]
    assert ["Nothing changed" in report for report in reports] == [False, True, False]


@pytest.mark.parametrize(
    ("code", "is_idle"),
    [
        ("box.location.x = 5; box.location.x = 0", True),
        ("bpy.data.objects.remove(bpy.data.objects.new('Brief', nil))", True),
        ("box.select_set(box.select_get())", True),
        ("box.select_set(not box.select_get())", False),
        ("box.name = 'Crate'", False),
        ("box.data = box.data.copy()", False),
        ("bpy.context.scene.collection.objects.unlink(box)", False),
    ],
)
def test_a_write_through_the_gate_is_judged_by_what_it_leaves(tools, code, is_idle):
    tools.spawn("Box")
    assert ("Nothing changed" in tools.lua(f"local box = bpy.data.objects.Box; {code}")) == is_idle


def test_a_script_that_only_reads_does_not_say_it(tools):
    assert tools.lua("report(#bpy.data.objects)") == "0"


def test_what_was_replaced_by_its_equal_comes_back_in_a_revert(tools, scene):
    tools.world("set_sky", color="navy")
    before, sky = state(), scene.world
    with Transaction(tools.settings) as transaction:
        transaction.tools()["world_command"].run({"action": "set_sky", "color": "navy"}, Cancel())
        assert transaction.revert() == []
    assert_unchanged(before)
    assert scene.world == sky


def test_new_points_replace_the_curve_that_follow_path_made_unless_another_follows_it(tools):
    def curves():
        return sorted(obj.name for obj in bpy.data.objects if obj.type == "CURVE")

    tools.spawn("Car"), tools.spawn("Van")
    for y in (1, 2):
        assert "Note" not in tools.world("follow_path", "Car", points=[[0, 0, 0], [4, y, 0]])
    assert curves() == ["Car Path"]
    tools.world("follow_path", "Van", reference="Car Path")
    tools.world("follow_path", "Car", points=[[0, 0, 0], [4, 3, 0]])
    assert curves() == ["Car Path", "Car Path.001"]


def test_a_cutter_that_misses_is_named(tools):
    tools.spawn("Wall")
    tools.spawn("Far", x=9)
    tools.spawn("Near", x=0.5, scale=0.5)
    assert '"Far" must reach' in tools.world("modifier", "Wall", kind="boolean", reference="Far")
    assert "as it did" not in tools.world("modifier", "Wall", kind="boolean", reference="Near")


def test_a_bevel_with_no_edge_to_round_says_so(tools):
    tools.spawn("Floor", "plane")
    tools.spawn("Box")
    assert "as it did" in tools.world("modifier", "Floor", kind="bevel")
    assert "as it did" not in tools.world("modifier", "Box", kind="bevel")


def test_a_modifier_that_is_switched_off_says_so(tools):
    array = tools.spawn("Post").modifiers.new("Array", "ARRAY")
    array.show_viewport = array.show_render = False
    assert "switched off" in tools.world("modifier", "Post", kind="array", count=5)


def test_only_the_keyed_values_that_were_set_are_named(tools, scene):
    tools.spawn("Box").modifiers.new("Bevel", "BEVEL").keyframe_insert("width")
    assert "keyframes" not in tools.world("modifier", "Box", kind="bevel", count=3)
    assert "keyframes" in tools.world("modifier", "Box", kind="bevel", amount=0.3)
    tools.world("curve", "Pipe", points=[[0, 0, 0], [1, 0, 0]])
    scene.objects["Pipe"].data.keyframe_insert("bevel_depth")
    assert "keyframes on bevel_depth" in tools.world("curve", "Pipe", radius=0.3)
