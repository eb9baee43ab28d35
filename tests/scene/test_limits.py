"""A call that would hang Blender, or take gigabytes, is refused before Blender does the work."""

import bpy
import pytest

from coreai_addon.scene.core import cost
from support.scenes import Tools, refused

# 600 faces from modifiers.
HEAVY = "coreai_world_spawn{prefab='cube', name='A'} coreai_world_modifier('A', 'array', {count=100, x=2}) "
TEN = "for i = 1, 10 do local n = 'N' .. i "
NEW = TEN + "coreai_world_spawn{prefab='cube', name=n} "


@pytest.mark.parametrize(
    "script",
    [
        HEAVY + "coreai_world_arrange('A', 'grid', 10)",
        HEAVY + "coreai_world_spawn{prefab='plane', name='F'} coreai_world_scatter('A', 'F', 10)",
        HEAVY + TEN + "coreai_world_duplicate('A') end",
        HEAVY + TEN + "coreai_world_spawn{prefab='cube', name=n} coreai_world_join('A', {n}) end",
        NEW + "coreai_world_modifier(n, 'subdivision', {count=4}) end",
        NEW + "coreai_world_show_text(n, 'ten letters') end",
        NEW + "coreai_component_add(n, 'particlesystem') end",
        TEN + "coreai_world_tube(n, {{0, 0, 0}, {0, 0, 1}, {0, 1, 1}}, {segments=256}) end",
        "for i = 1, 20 do coreai_world_spawn{prefab='rounded_box', name='N' .. i} end",
    ],
)
def test_faces_count_over_the_whole_call(scene, script):
    refused("the limit is 5,000", Tools(max_faces=5000).lua, script)


def test_copies_of_a_joined_object_share_it_and_cost_nothing(scene):
    tools = Tools(max_faces=5000)
    tools.lua(HEAVY + "coreai_world_join('A') coreai_world_arrange('A', 'grid', 50)")
    assert len(scene.objects) == 50


def test_what_a_node_modifier_makes_is_measured(scene):
    tools = Tools(max_faces=5000)
    tree = bpy.data.node_groups.new("Ball", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    ball, out = tree.nodes.new("GeometryNodeMeshUVSphere"), tree.nodes.new("NodeGroupOutput")
    tree.links.new(ball.outputs[0], out.inputs[0])
    obj = tools.spawn("A")
    obj.modifiers.new("Ball", "NODES").node_group = tree
    assert cost.measure(obj) == 512
    refused("Or join it first", tools.world, "arrange", "A", layout="row", count=20)


def test_one_text_has_a_limit(tools):
    tools.spawn("Sign")
    refused("at most 5,000", tools.world, "show_text", "Sign", textToDisplay="word " * 1001)


CUT = "coreai_world_modifier('A', 'boolean', {reference='B'}) "
PILE = "coreai_world_modifier('%s', 'array', {count=12, x=%s}) "


@pytest.mark.parametrize(
    "script",
    [
        PILE % ("B", 0.01) + CUT,
        CUT + PILE % ("B", 0.01),
        PILE % ("A", 0.01) + CUT,
        PILE % ("B", 0.01) + "coreai_world_join('B') " + CUT,
        PILE % ("B", 1.5) + CUT + "coreai_world_change('B', {scale=100})",
    ],
    ids=["cutter", "cutter afterwards", "target", "joined", "scaled afterwards"],
)
def test_a_boolean_with_a_pile_of_overlapping_faces_is_refused(tools, script):
    tools.spawn("A"), tools.spawn("B", x=0.3)
    refused("overlaps itself", tools.lua, script)


def test_a_row_of_small_cutters_is_no_pile(tools):
    wall = tools.spawn("A", scale=4)
    tools.spawn("B", x=-1.5, scaleX=0.05, scaleY=5)
    tools.lua(PILE % ("B", 0.08) + CUT)
    assert len(wall.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons) > 50
