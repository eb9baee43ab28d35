"""Writing and patching shader graphs."""

import math

import bpy
import PIL.Image
import pytest

from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.components import Turn, reverted
from support.graphs import RUST, assert_apart, assert_tidy, feeds, node
from support.scenes import Tools, near, refused


@pytest.fixture
def tools(scene, tmp_path):
    tools = Tools(allowed_folders=[tmp_path])
    tools.spawn("Box")
    return tools


@pytest.fixture
def tree(tools):
    tools.world("nodes", "Box", material="Rust", nodes=RUST)
    return bpy.data.objects["Box"].active_material.node_tree


def patch(tools, *nodes, **fields):
    return tools.world("nodes", material="Rust", nodes=list(nodes), **fields)


def test_a_material_is_written_linked_to_its_output_and_laid_out(tree):
    assert feeds(tree) == {
        ("ramp", "Fac"): ("noise", "Fac"),
        ("bsdf", "Base Color"): ("ramp", "Color"),
        ("output", "Surface"): ("bsdf", "BSDF"),
    }
    stops = [(stop.position, *stop.color) for stop in tree.nodes["ramp"].color_ramp.elements]
    assert stops == [near(0.4, 0, 0, 0, 1), near(0.6, 1, 0, 0, 1)]
    assert tree.nodes["noise"].inputs["Scale"].default_value == 6
    assert_tidy(tree)


def test_a_patch_changes_only_what_it_names(tools, tree):
    places = {each.name: each.location[:] for each in tree.nodes}
    patch(tools, node("bump", "Bump", {"Height": "noise"}), {"name": "bsdf", "inputs": {"Normal": "bump"}})
    assert feeds(tree)["bsdf", "Normal"] == ("bump", "Normal")
    assert feeds(tree)["bsdf", "Base Color"] == ("ramp", "Color")
    assert {name: tree.nodes[name].location[:] for name in places} == places
    assert_apart(tree)
    said = patch(tools, {"name": "bsdf", "inputs": {"Base Color": "#00ff00", "Normal": None}})
    assert 'no longer lead to the output, and are still there: "bump", "noise", "ramp"' in said
    assert tree.nodes["bsdf"].inputs["Base Color"].default_value[:] == (0, 1, 0, 1)
    patch(tools, remove=["bump", "noise", "ramp"])
    assert sorted(tree.nodes.keys()) == ["bsdf", "output"]


def test_an_edit_without_effect_says_so(tools, tree):
    assert patch(tools, *RUST).startswith("Nothing changed")
    assert 'no effect, as nothing leads from them to the output: "wave"' in patch(
        tools, node("wave", "Wave Texture")
    )
    assert "ignores a value" in patch(tools, {"name": "noise", "inputs": {"Vector": [1, 2, 3]}})
    tree.nodes["noise"].inputs["Scale"].keyframe_insert("default_value")
    assert "is animated" in patch(tools, {"name": "noise", "inputs": {"Scale": 2}})
    said = tools.world("nodes", material="Other", inputs={"Size": 2}, nodes=RUST)
    assert 'no node reads them as "input.Name": "Size"' in said
    assert "Nothing feeds the output" in patch(tools, {"name": "output", "inputs": {"Surface": None}})


def test_the_ways_in_which_models_write_a_graph_give_the_same_one(tools, tree):
    nodes = [
        {"id": "noise", "type": "ShaderNodeTexNoise", "inputs": {"scale": 6}},
        {"name": "ramp", "type": "VALTORGB", "elements": [{"position": 0.4, "color": 0}, [0.6, [1, 0, 0]]]},
        {"name": "bsdf", "type": "BSDF_PRINCIPLED", "roughness": 0.8, "inputs": {"0": {"from": "ramp.0"}}},
        {"name": "output", "type": "Material Output"},
    ]
    links = [["noise.Factor", "ramp"], {"from": "bsdf", "to": "output"}]
    tools.world("nodes", material="Other", kind="material", nodes=nodes, links=links)
    read = [tools.examine("read_nodes", material=name)["nodes"] for name in ("Rust", "Other")]
    assert read[0] == read[1]


def test_sockets_of_one_name_and_angles(tools, tree):
    mix = node("mix", "Mix Color", {"A": "red", "B": "ramp", "Factor": "sum"}, blend_type="multiply")
    turn = node("turn", "Mapping", {"Rotation": [0, 0, 90]})
    patch(tools, node("sum", "Math", ["noise", 0.25], operation="subtract"), mix, turn)
    assert feeds(tree)["mix", "B_Color"] == ("ramp", "Color")
    assert tree.nodes["mix"].inputs[6].default_value[:] == (1, 0, 0, 1)
    assert (tree.nodes["sum"].operation, tree.nodes["sum"].inputs[1].default_value) == ("SUBTRACT", 0.25)
    assert tree.nodes["turn"].inputs["Rotation"].default_value[:] == near(0, 0, math.pi / 2)


def test_by_target_only_that_object_changes_and_translated_names_do_not_matter(tools, tree):
    tools.spawn("Twin")
    tools.world("set_material", "Twin", material="Rust")
    tree.nodes["bsdf"].name = "プリンシプルBSDF"
    tools.world("nodes", "Twin", nodes=[{"name": "Principled BSDF", "inputs": {"Metallic": 1}}])
    trees = [bpy.data.objects[name].active_material.node_tree for name in ("Box", "Twin")]
    assert [each.nodes["プリンシプルBSDF"].inputs["Metallic"].default_value for each in trees] == [0, 1]


def test_exposed_inputs_of_a_material_are_those_of_a_group(tools):
    inputs = [{"name": "Tint", "default": "#ff0000"}, {"name": "Wear", "type": "factor", "default": 0.25}]
    bsdf = node("bsdf", "Principled BSDF", {"Base Color": "input.Tint", "Roughness": "input.Wear"})
    tools.world("nodes", "Box", material="Rust", inputs=inputs, nodes=[bsdf])
    outer = bpy.data.materials["Rust"].node_tree
    (group,) = (each for each in outer.nodes if each.type == "GROUP")
    assert (group.inputs["Tint"].default_value[:], group.inputs["Wear"].default_value) == ((1, 0, 0, 1), 0.25)
    assert [link.to_socket.name for link in outer.links] == ["Surface"]
    with reverted(tools) as turn:
        lift = node("lift", "Displacement", {"Height": "input.Lift"})
        fields = {"inputs": {"Lift": 2}, "links": ["lift -> output.Displacement"], "values": {"wear": 1}}
        turn.world("nodes", "Box", nodes=[lift], **fields)
        assert turn.examine("read_nodes", "Box")["values"] == {"Tint": "#ff0000", "Wear": 1, "Lift": 2}
        assert [link.to_socket.name for link in outer.links] == ["Surface", "Displacement"]
    refused('"Wear" is at most 1', patch, tools, values={"Wear": 2})


def test_a_group_is_written_once_and_used_by_name(tools, tree):
    half = [node("half", "Math", ["input.In", 2], operation="DIVIDE"), {"name": "output", "inputs": ["half"]}]
    tools.world("nodes", kind="shader", group="Half", inputs={"In": 1}, outputs=[{"name": "Out"}], nodes=half)
    patch(tools, node("h", "Half", {"In": "noise"}), links=["h.Out -> bsdf.Metallic"])
    assert tree.nodes["h"].node_tree.name == "Half"
    refused("would contain itself", tools.world, "nodes", group="Half", nodes=[node("again", "Half")])
    with reverted(tools) as turn:
        turn.world("nodes", group="Half", replace=True, nodes=[node("one", "Value", value=1)])
        assert (tree.nodes["h"].node_tree.name, len(tree.nodes["h"].inputs)) == ("Half", 0)
        assert feeds(tree)["bsdf", "Metallic"][0] == "h"


def test_pictures_come_from_the_allowed_folders(tools, tree, tmp_path):
    PIL.Image.new("RGB", (2, 2)).save(tmp_path / "bumps.png")
    patch(tools, node("map", "Image Texture", image="bumps.png", colorspace="Non-Color"))
    image = tree.nodes["map"].image
    assert (image.filepath, image.colorspace_settings.is_data) == (str(tmp_path / "bumps.png"), True)
    refused("outside the allowed", patch, tools, node("other", "Image Texture", image="../bumps.png"))
    refused("outside the allowed", patch, tools, node("lamp", "IES Texture", filepath="../lamp.ies"))


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([node("a", "Noice Texture")], 'Nearest: "Noise Texture"'),
        ([node("a", "Set Position")], 'graphs of kind "geometry"'),
        ([node("a", "Script")], "runs code"),
        ([node("noise", "Math")], "already a node"),
        ([node("a", "Math"), node("a", "Math")], "Two nodes are called"),
        ([{"name": "bsfd", "inputs": {"Metallic": 1}}], 'Nearest: "bsdf"'),
        ([{"name": "bsdf", "inputs": {"Base Colour": "red"}}], 'Nearest: "Base Color"'),
        ([{"name": "bsdf", "inputs": {"Base Color": "#12"}}], "no colour"),
        ([{"name": "bsdf", "inputs": {"Metallic": [1, 2]}}], "takes a number"),
        ([{"name": "bsdf", "inputs": {"Metallic": "nois.Fac"}}], 'Nearest: "noise"'),
        ([{"name": "bsdf", "inputs": {"Metallic": "noise.Alpha"}}], 'no output "Alpha". It has: "Fac'),
        ([{"name": "bsdf", "inputs": {"Metallic": "input.Shine"}}], "exposes no inputs"),
        ([{"name": "bsdf", "inputs": {"Metallic": ["noise", "ramp"]}}], "takes one link"),
        ([{"name": "output", "inputs": {"Surface": 1}}], "only a link"),
        ([{"name": "noise", "inputs": {"W": 1}}], "with the properties that it has now"),
        ([{"name": "noise", "inputs": {"Scale": "ramp"}}], 'cycle: "(noise|ramp)" -> "(noise|ramp)"'),
        ([node("a", "Math", ["bsdf"])], "it is a shader, and the input takes a number"),
        ([node("a", "Math", operation="plus")], '"ADD", "SUBTRACT"'),
        ([node("a", "Math", operaton="ADD")], 'Nearest: "operation"'),
        ([node("a", "Mix", {"A": [1, 0, 0]}, data_type="FLOAT")], "data_type is FLOAT"),
        ([node("a", "Math", {"Value": 1, "Value 1": 2})], "are the same input"),
        ([node("a", "Float Curve", points=[[0, 0], [2, 1], [3, 1]])], "outside its limits"),
        ([{"name": "bsdf", "inputs": {"Roughness": 50}}], "from 0 up to 1"),
        ([{"name": "ramp", "stops": [[2, "red"]]}], "from 0 up to 1"),
    ],
)
def test_a_wrong_patch_gets_its_cause_and_changes_nothing(tools, tree, nodes, message):
    refused(message, patch, tools, node("first", "Value", value=2), *nodes)


def test_a_wrong_target_gets_its_cause(tools, tree):
    change = [{"name": "bsdf", "inputs": {"Metallic": 1}}]
    refused('no material "Rsut". Nearest: "Rust"', tools.world, "nodes", material="Rsut", nodes=change)
    refused("Name the graph", tools.world, "nodes", nodes=change)
    refused("takes no targetName", tools.world, "nodes", "Box", kind="world", nodes=change)
    refused("gives it two", patch, tools, links=["noise -> bsdf.Alpha", "ramp -> bsdf.Alpha"])
    refused("with replace set", patch, tools, inputs={"Size": 1})
    refused("has no geometry nodes", tools.examine, "read_nodes", "Box", kind="geometry")


def test_replacing_asks_only_for_the_users_graph(tools, tree):
    asked, glow = [], [node("glow", "Emission")]
    with Transaction(tools.settings, answering(False, asked)) as transaction:
        turn = Turn(transaction)
        refused("said no", turn.world, "nodes", material="Rust", replace=True, nodes=glow)
        refused("said no", turn.world, "nodes", material="Rust", remove=["noise"])
        turn.world("nodes", material="Ours", nodes=RUST)
        turn.world("nodes", material="Ours", replace=True, nodes=glow)
        bpy.data.materials["Ours"].node_tree.nodes.new("ShaderNodeMath")
        refused("said no", turn.world, "nodes", material="Ours", replace=True, nodes=glow)
    assert asked == [
        'Replace the nodes of the material "Rust"?',
        'Remove nodes from the material "Rust"?',
        'Replace the nodes of the material "Ours"?',
    ]


def test_a_replaced_graph_comes_back(tools, tree):
    tree.nodes["bsdf"].inputs["Roughness"].keyframe_insert("default_value")
    for fields in ({}, {"inputs": {"Glow": 2}}):
        with reverted(tools) as turn:
            patch(turn, node("glow", "Emission"), replace=True, **fields)
    assert bpy.data.materials["Rust"].node_tree == tree


def test_the_output_is_that_of_each_engine_unless_one_is_named(tools):
    tools.world("set_color", "Box", stringValue="red")
    tree = bpy.data.objects["Box"].active_material.node_tree
    tree.get_output_node("ALL").target = "EEVEE"
    other = tree.nodes.new("ShaderNodeOutputMaterial")
    other.name, other.target = "For Cycles", "CYCLES"

    def shaders():
        outputs = map(bpy.data.objects["Box"].active_material.node_tree.get_output_node, ("EEVEE", "CYCLES"))
        return [output.inputs[0].links[0].from_node.name for output in outputs]

    for shader, output in (("first", "output"), ("second", "For Cycles")):
        nodes = [{"name": shader, "type": "Emission"}, {"name": output, "inputs": {"Surface": shader}}]
        tools.world("nodes", "Box", nodes=nodes)
        assert shaders() == ["first", shader]


@pytest.mark.parametrize(
    ("kind", "source", "engine"),
    [("Geometry", "n.Pointiness", "cycles"), ("Bevel", "n", "cycles"), ("Shader to RGB", "n", "eevee")],
)
def test_a_node_that_the_file_s_engine_ignores_is_named(tools, kind, source, engine):
    nodes = [{"name": "n", "type": kind}, {"name": "glow", "type": "Emission", "inputs": {"Color": source}}]
    for chosen in ("cycles", "eevee"):
        tools.world("set_render", engine=chosen)
        assert ("works only in" in tools.world("nodes", "Box", material=chosen, nodes=nodes)) == (
            chosen != engine
        )
