"""Reading node graphs, and writing what was read."""

import random

import bpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coreai_addon.scene.core import rna
from coreai_addon.scene.nodes import catalog, properties, sockets
from support.graphs import RUST, assert_tidy, feeds, node
from support.scenes import Tools


@pytest.fixture
def tools(scene, tmp_path):
    tools = Tools(allowed_folders=[tmp_path])
    tools.spawn("Box")
    return tools


def test_reading_skips_reroutes_and_defaults_and_comes_in_pages(tools):
    tools.world("nodes", "Box", material="Rust", nodes=RUST)
    tree = bpy.data.materials["Rust"].node_tree
    reroute = tree.nodes.new("NodeReroute")
    tree.links.new(tree.nodes["ramp"].outputs[1], reroute.inputs[0])
    tree.links.new(reroute.outputs[0], tree.nodes["bsdf"].inputs["Base Color"])
    page = tools.examine("read_nodes", "Box", offset=2, limit=1)
    inputs = {"Base Color": "ramp.Alpha", "Roughness": 0.8}
    assert page == {"total": 4, "nextOffset": 3, "nodes": [node("bsdf", "ShaderNodeBsdfPrincipled", inputs)]}


def test_a_type_is_explained_or_searched_for(tools):
    found = tools.examine("read_nodes", type="Random Value", properties={"data_type": "BOOLEAN"})
    assert "Probability" in found["inputs"]
    assert '"FLOAT_VECTOR"' in found["properties"]["data_type"]
    assert "Distribute Points on Faces" in tools.examine("read_nodes", type="points faces")["matches"][:2]
    angle = [
        row for row in tools.examine("read_nodes", type="Smooth by Angle")["inputs"] if row["name"] == "Angle"
    ]
    assert (angle[0]["default"], len(bpy.data.node_groups)) == (30, 0)


def written_again(name, kind):
    """A copy of the group, made from what is read of it."""
    tools = Tools(max_result_chars=200_000)
    read = tools.examine("read_nodes", group=name, kind=kind)
    fields = {key: read[key] for key in ("nodes", "inputs", "outputs") if key in read}
    tools.world("nodes", group="Copy", kind=kind, **fields)
    return bpy.data.node_groups["Copy"]


def test_exposed_inputs_that_share_a_name_stay_apart(tools):
    group = bpy.data.node_groups.new("Twins", catalog.GEOMETRY)
    group.interface.new_socket("Sum", in_out="OUTPUT", socket_type="NodeSocketFloat")
    for name, default in (("Spare", 0), ("Size", 1), ("Size", 2)):
        group.interface.new_socket(name, socket_type="NodeSocketFloat").default_value = default
    group.interface.remove(group.interface.items_tree["Spare"])
    start, end = group.nodes.new("NodeGroupInput"), group.nodes.new("NodeGroupOutput")
    group.links.new(start.outputs[1], end.inputs[0])
    copy = written_again("Twins", "geometry")
    (link,) = copy.links
    assert [(each.name, each.default_value) for each in copy.interface.items_tree[1:]] == [
        ("Size", 1),
        ("Size", 2),
    ]
    assert link.from_socket == link.from_node.outputs[1]


def random_group(dice, kind, types):
    """Made through Blender's own API, with random choices, values and links."""
    tree = bpy.data.node_groups.new("Random", kind)
    for idname in types:
        try:
            made = tree.nodes.new(idname)
        except RuntimeError:  # It is for another kind of tree.
            continue
        for name in properties.own(made):
            prop = made.bl_rna.properties[name]
            if prop.type == "ENUM" and not prop.is_enum_flag and (choices := rna.choices(made, prop)):
                setattr(made, name, dice.choice(choices))
        earlier = [out for other in tree.nodes if other != made for out in sockets.shown(other.outputs)]
        for socket in sockets.shown(made.inputs):
            if (suited := [out for out in earlier if out.type == socket.type]) and dice.random() < 0.5:
                link = tree.links.new(dice.choice(suited), socket)
                if not link.is_valid:
                    tree.links.remove(link)
            elif socket.type == "VALUE":
                socket.default_value = dice.choice([0.25, 0.5, 1.5])
    for link in [link for link in tree.links if not link.is_valid]:
        tree.links.remove(link)
    return tree


def contents(tree, names):
    """The choices and the values of those nodes, and the links between them."""
    held = {}
    for each in (tree.nodes[name] for name in names):
        own = {name: getattr(each, name) for name in properties.own(each)}
        held[each.name] = (
            each.bl_idname,
            {name: value for name, value in own.items() if isinstance(value, str | int)},
            [
                round(s.default_value, 4)
                for s in sockets.shown(each.inputs)
                if s.type == "VALUE" and not s.is_linked
            ],
        )
    return held, {key: source for key, source in feeds(tree).items() if key[0] in names}


def writable_types(kind):
    """Without the ends of graphs and zones, and the nodes for code and files: each has a test of its own."""
    apart = (
        "Output",
        "Composite",
        "Script",
        "Import",
        "RLayers",
        "CryptomatteV2",
        "Reroute",
        "Frame",
        "Comment",
    )
    names = {name for label in catalog.labels(kind) for name in catalog.meant(kind, label)}
    return sorted(
        name for name in names if not (any(word in name for word in apart) or name.endswith("Input"))
    )


@pytest.mark.parametrize("kind", catalog.WORDS)
def test_random_nodes_of_any_type_are_written_as_they_were_read(scene, kind):
    dice = random.Random(1)
    for _ in range(3):
        bpy.data.batch_remove(bpy.data.node_groups[:])
        tree = random_group(dice, kind, dice.sample(writable_types(kind), 25))
        copy = written_again("Random", catalog.WORDS[kind])
        assert contents(copy, tree.nodes.keys()) == contents(tree, tree.nodes.keys())


@st.composite
def graphs(draw):
    rows = []
    for place in range(draw(st.integers(1, 12))):
        earlier = [st.sampled_from([row["name"] for row in rows])] if rows else []
        operands = draw(st.lists(st.one_of(st.integers(0, 9), *earlier), max_size=2))
        kind = draw(st.sampled_from(["Math", "Vector Math", "Mix Color", "RGB Curves"]))
        name = draw(st.sampled_from(["n", "a.b", "ü ", "Math.00"])) + str(place)
        rows.append(node(name, kind, [None, *operands[:1]] if "Math" not in kind else operands))
    return rows


@settings(max_examples=20)
@given(graphs())
def test_any_graph_is_tidy_and_what_is_read_writes_it_again(rows):
    tools = Tools()
    bpy.data.batch_remove(bpy.data.materials[:])
    tools.world("nodes", material="First", nodes=rows)
    read = tools.examine("read_nodes", material="First")["nodes"]
    tools.world("nodes", material="Second", nodes=read)
    first, second = (bpy.data.materials[name].node_tree for name in ("First", "Second"))
    assert feeds(first) == feeds(second)
    assert sorted(map(str, tools.examine("read_nodes", material="Second")["nodes"])) == sorted(map(str, read))
    assert_tidy(first)
