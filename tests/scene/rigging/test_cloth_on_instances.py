import bpy
import pytest

from support import rigs
from support.scenes import refused

LIVE = {"live": True, "seconds": 0, "resolution": 4}


@pytest.fixture
def sheet(tools):
    tools.spawn("Floor", z=-0.5, scaleX=8, scaleY=8)
    bpy.ops.mesh.primitive_plane_add(size=1.4, location=(0, 0, 1.1))
    bpy.context.object.name = "Cloth"
    return bpy.context.object


def collection_instance(tools):
    top, held = tools.spawn("Top", z=0.5), bpy.data.collections.new("Source")
    top.users_collection[0].objects.unlink(top)
    held.objects.link(top)
    table = tools.spawn("Table", "empty")
    table.instance_type, table.instance_collection = "COLLECTION", held


def node_instance(tools):
    tree = bpy.data.node_groups.new("Graph", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    given, node, result = map(
        tree.nodes.new, ("NodeGroupInput", "GeometryNodeGeometryToInstance", "NodeGroupOutput")
    )
    tree.links.new(given.outputs[0], node.inputs[0])
    tree.links.new(node.outputs[0], result.inputs[0])
    tools.spawn("Table", z=0.5).modifiers.new("Graph", "NODES").node_group = tree


def test_cloth_is_draped_over_a_collection_instance(tools, sheet):
    collection_instance(tools)
    assert '"Table"' in tools.world("cloth", "Cloth", resolution=8, seconds=0.8)
    assert rigs.points(sheet)[:, 2].max() == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("make_table", [collection_instance, node_instance])
def test_live_cloth_says_that_it_passes_through_instances(tools, sheet, make_table):
    make_table(tools)
    refused("passes through the instances", tools.world, "cloth", "Cloth", over="Table", **LIVE)
    said = tools.world("cloth", "Cloth", **LIVE)
    assert 'It collides with "Floor".' in said
    assert 'passes through the instances of "Table"' in said


def test_live_cloth_lies_on_node_instances_that_were_joined(tools, sheet):
    node_instance(tools)
    tools.world("join", "Table")
    assert "passes through" not in tools.world("cloth", "Cloth", **LIVE)
    for frame in range(1, 16):
        bpy.context.scene.frame_set(frame)
    assert rigs.points(sheet)[:, 2].max() > 0.9


def test_live_cloth_says_that_it_passes_through_a_collider_that_is_off(tools, sheet):
    tools.spawn("Table", z=0.5).modifiers.new("Collision", "COLLISION")
    bpy.data.objects["Table"].collision.use = False
    assert 'passes through "Table", since collision is switched off' in tools.world("cloth", "Cloth", **LIVE)


def test_add_physics_says_that_bodies_pass_through_node_instances(tools, sheet):
    node_instance(tools)
    tools.spawn("Ball", z=3)
    assert 'Instances on "Table" do not collide' in tools.world("add_physics", "Ball")
