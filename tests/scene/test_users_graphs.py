"""A patch keeps what the user's graph has beside its nodes, or says what it has lost."""

import math
from itertools import pairwise

import bpy
import pytest

from support.approvals import questions_of
from support.graphs import feeds, node
from support.oracle import assert_unchanged, state
from support.scenes import refused


@pytest.fixture
def tree(tools):
    """On a cube, with a reroute, a zone, a panel, and keys on a node."""
    bpy.ops.mesh.primitive_cube_add()
    tree = bpy.data.node_groups.new("Lift", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    panel = tree.interface.new_panel("Shape")
    tree.interface.new_socket("Size", socket_type="NodeSocketFloat", parent=panel).default_value = 2
    tree.interface.new_socket("Turn", socket_type="NodeSocketVector").subtype = "EULER"
    tree.interface.items_tree["Turn"].default_value = (0, 0, math.pi / 2)
    kinds = ("NodeGroupInput", "NodeReroute", "GeometryNodeRepeatInput", "GeometryNodeTransform")
    kinds += ("GeometryNodeRepeatOutput", "NodeGroupOutput")
    chain = [tree.nodes.new(kind) for kind in kinds]
    for each, name in zip(chain, ("in", "bend", "start", "move", "finish", "out"), strict=True):
        each.name = name
    chain[2].pair_with_output(chain[4])
    for source, target in pairwise(chain):
        tree.links.new(
            source.outputs.get("Geometry") or source.outputs[0],
            target.inputs.get("Geometry") or target.inputs[0],
        )
    other = tree.nodes.new("NodeGroupInput")
    tree.links.new(other.outputs["Size"], chain[3].inputs["Scale"])
    tree.links.new(other.outputs["Turn"], chain[3].inputs["Rotation"])
    chain[3].inputs["Translation"].keyframe_insert("default_value")
    bpy.context.object.modifiers.new("Lift", "NODES").node_group = tree
    return tree


def patch(tools, **fields):
    return tools.world("nodes", "Cube", kind="geometry", **fields)


def graph(tools):
    read = tools.examine("read_nodes", "Cube")
    return {key: read[key] for key in ("nodes", "inputs", "outputs")}


def test_writing_back_what_was_read_keeps_reroutes_and_the_users_values(tools, tree):
    patch(tools, values={"Size": 5})
    before = state()
    assert patch(tools, **graph(tools)).startswith("Nothing changed")
    assert_unchanged(before)
    assert "Size = 3" in patch(tools, inputs=[{"name": "Size", "type": "float", "default": 3}])


def test_a_copy_has_its_angles_in_the_same_unit(tools, tree):
    tools.world("nodes", group="Copy", kind="geometry", **graph(tools))
    turn = bpy.data.node_groups["Copy"].interface.items_tree["Turn"]
    assert (turn.subtype, turn.default_value[2]) == ("EULER", pytest.approx(math.pi / 2))


@pytest.mark.parametrize("kind", ["distance", "int"])
def test_an_input_of_another_type_keeps_its_links_panel_and_value(tools, tree, kind):
    links = feeds(tree)
    patch(tools, values={"Size": 5})
    assert "Size = 5" in patch(tools, inputs=[{"name": "Size", "type": kind}])
    tree = bpy.data.node_groups["Lift"]
    size = tree.interface.items_tree["Size"]
    assert (feeds(tree), size.parent.name, size.default_value) == (links, "Shape", 2)


def test_a_type_that_its_links_cannot_carry_is_refused(tools, tree):
    refused("cannot feed", patch, tools, inputs=[{"name": "Size", "type": "object"}])


def test_items_keep_their_links_in_another_order(tools, tree):
    links = feeds(tree)
    items = [{"name": "Count", "type": "INT"}, {"name": "Geometry", "type": "GEOMETRY"}]
    patch(tools, nodes=[{"name": "finish", "items": items}])
    tree = bpy.data.node_groups["Lift"]
    assert (feeds(tree), tree.nodes["finish"].repeat_items.keys()) == (links, ["Count", "Geometry"])
    tree.nodes["start"].inputs["Count"].keyframe_insert("default_value")
    refused("is animated", patch, tools, nodes=[{"name": "finish", "items": items[::-1]}])


@pytest.mark.parametrize(("half", "other"), [("start", "finish"), ("finish", "start")])
def test_half_a_zone_is_not_removed(tools, tree, half, other):
    refused(f'"{other}" would be half', patch, tools, remove=half)


def test_keys_are_named_before_and_after_they_are_dropped(tools, tree):
    assert '"move"' in tools.examine("read_nodes", "Cube")["notes"][0]
    assert 'went with them: "move"' in patch(tools, replace=True, **graph(tools))


def test_a_value_that_keys_on_the_modifier_set_back_is_named(tools, tree):
    modifier, key = bpy.context.object.modifiers[0], tree.interface.items_tree["Size"].identifier
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, key).keyframe_insert("value")
    else:
        modifier.keyframe_insert(f'["{key}"]')
    assert "has keyframes" in patch(tools, values={"Size": 5})


def test_giving_the_users_modifier_another_group_asks(tools, tree):
    tree.copy().name = "Other"
    assert not questions_of("modifier", "Cube", kind="nodes", properties={"node_group": "Lift"})
    assert questions_of("modifier", "Cube", kind="nodes", properties={"node_group": "Other"})


def test_a_name_wins_over_another_sockets_identifier(tools):
    items = [{"name": "Normal", "type": "VECTOR"}, {"name": "Value", "type": "FLOAT"}]
    rows = [node("keep", "Capture Attribute", {"Normal": [0, 0, 1], "Value": 3}, items=items)]
    tools.world("nodes", group="Keep", kind="geometry", nodes=rows)
    inputs = bpy.data.node_groups["Keep"].nodes["keep"].inputs
    assert [each.default_value for each in inputs if each.name == "Value"] == [3]


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Only there can a switch carry a menu")
def test_a_menu_takes_a_choice_that_comes_from_a_later_node(tools):
    rows = [
        node("pick", "Index Switch", {"1": "Soft"}, data_type="MENU"),
        node("menu", "Menu Switch", {"Menu": "pick.Output"}, items=["Hard", "Soft"]),
    ]
    tools.world("nodes", group="Pick", kind="geometry", nodes=rows)
    assert bpy.data.node_groups["Pick"].nodes["pick"].inputs["1"].default_value == "Soft"
