"""An edit that changes nothing, does not show or will not last says so."""

import pytest


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("unwrap", {"method": "box"}),
        ("set_color", {"color": "red"}),
        ("change", {"x": 2}),
        ("move_to_collection", {"collection": "Props"}),
        ("smooth", {}),
    ],
)
def test_a_repeated_edit_says_once_that_nothing_changed(tools, action, fields):
    tools.spawn("Box")
    assert [tools.world(action, "Box", **fields).count("Nothing changed") for _ in range(2)] == [0, 1]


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
