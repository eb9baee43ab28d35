"""Graphs as models write them from memory."""

import bpy
import pytest

from support.graphs import feeds, node
from support.scenes import Tools, refused


def group(*nodes, kind="geometry", **fields):
    said = Tools().world("nodes", kind=kind, group="Test", nodes=list(nodes), **fields)
    return bpy.data.node_groups["Test"], said


@pytest.mark.parametrize(
    "inputs",
    [
        {"A": "noise", "B": 2},
        {"Value 1": "noise.Fac", "Value 2": "2"},
        {"Value[0]": ["noise", "Fac"], "Value[1]": 2},
        {"Value": {"node": "noise", "socket": "Fac"}, "Value.001": 2},
        {"Value": ["noise.outputs[0]", 2]},
    ],
)
def test_the_operands_of_a_sum(scene, inputs):
    tree, _ = group(node("noise", "Noise"), node("sum", "Multiply", inputs), kind="shader")
    assert feeds(tree)["sum", "Value"] == ("noise", "Fac")
    assert (tree.nodes["sum"].operation, tree.nodes["sum"].inputs[1].default_value) == ("MULTIPLY", 2)


def test_two_links_to_inputs_of_one_name(scene):
    links = [
        {"from_node": "a", "from_socket": "BSDF", "to_node": "mix", "to_socket": "Shader"},
        "b -> mix.Shader",
    ]
    nodes = [node("a", "Diffuse"), node("b", "ShaderNodeBsdfGlossy"), node("mix", "Mix Shader")]
    tree, _ = group(*nodes, kind="shader", links=links)
    assert feeds(tree) == {("mix", "Shader"): ("a", "BSDF"), ("mix", "Shader_001"): ("b", "BSDF")}


def test_a_node_takes_the_type_of_what_it_is_given(scene):
    tree, _ = group(
        node("store", "Store Named Attribute", {"Geometry": "pick", "Name": "tint"}),
        node("mix", "Mix", {"A": "#ff0000", "B": "random"}),
        node("fade", "Mix", {"Factor": "random", "B": 2}),
        node("random", "Random Value", {"Max": [1, 2, 3]}),
        node("pick", "Switch", {"True": "input"}),
        links=["mix -> store.Value"],
    )
    types = [tree.nodes[name].data_type for name in ("store", "mix", "fade", "random")]
    assert (types, tree.nodes["pick"].input_type) == (
        ["FLOAT_COLOR", "RGBA", "FLOAT", "FLOAT_VECTOR"],
        "GEOMETRY",
    )


def test_a_zone_a_capture_and_a_switch_get_the_sockets_that_are_named(scene):
    zone = [node("start", "Repeat Input", {"Iteratons": 2}), node("end", "Repeat Output")]
    refused('no input "Iteratons"', group, *zone)
    refused('two nodes, of types "Repeat Input"', group, node("zone", "Repeat Zone"))
    tree, _ = group(
        node("place", "Position"),
        node("keep", "Capture Attribute", {"Geometry": "input", "Rest": "place"}),
        node("start", "Repeat Input", {"Geometry": "keep", "Step": "keep.Rest"}),
        node("end", "Repeat Output", {"Geometry": "start", "Step": "start.Step"}),
        node("pick", "Index Switch", {"0": "input", "2": "end"}),
    )
    assert [(each.name, each.socket_type) for each in tree.nodes["end"].repeat_items][1:] == [
        ("Step", "VECTOR")
    ]
    assert [each.name for each in tree.nodes["pick"].inputs if each.is_linked] == ["0", "2"]


def test_a_union_takes_both_meshes(scene):
    union = node("union", "Mesh Boolean", {"Mesh 1": "cube", "Mesh 2": "ball"}, operation="UNION")
    tree, _ = group(node("cube", "Cube"), node("ball", "UV Sphere"), union)
    assert sorted(link.from_node.name for link in tree.nodes["union"].inputs[1].links) == ["ball", "cube"]


def test_values_as_blenders_python_has_them(scene):
    inputs = [{"name": "Wear", "socket_type": "NodeSocketFloat", "subtype": "FACTOR", "default_value": 0.5}]
    ramp = {"interpolation": "CONSTANT", "elements": [{"pos": 0.25, "color": [0, 0, 0, 1]}]}
    tree, _ = group(
        node("ramp", "ColorRamp", ["input.Wear"], color_ramp=ramp, location=[-900, 70], width=300),
        node("vivid", "Hue/Saturation", {"Color": "ramp", "Fac": 1.25}),
        kind="shader",
        inputs=inputs,
    )
    wear, made = tree.interface.items_tree["Wear"], tree.nodes["ramp"]
    assert (wear.subtype, wear.default_value, made.location[:]) == ("FACTOR", 0.5, (-900, 70))
    assert (made.color_ramp.interpolation, made.color_ramp.elements[0].position) == ("CONSTANT", 0.25)
    assert tree.nodes["vivid"].inputs[3].default_value == 1.25


def test_degrees_sent_over_a_link_get_a_note(scene):
    turn = node("turn", "Transform", {"Geometry": "input", "Rotation": "angles"})
    assert "carries radians" not in group(node("angles", "Combine XYZ", {"Z": 3.14}), turn)[1]
    assert "carries radians, so 90" in group({"name": "angles", "inputs": {"Z": 90}})[1]
