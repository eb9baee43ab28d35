"""Ways in which Blender's Python API lets freed memory be read, without an error."""

import sys

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.core.relations import Relations
from coreai_addon.scene.core.scratch import scratch_data
from coreai_addon.scene.transaction import Transaction
from support.oracle import assert_unchanged, state


def test_scratch_data_is_counted_by_all_that_hold_it(scene):
    with scratch_data() as data:
        # Blender's context, the generator, this function and the argument.
        assert sys.getrefcount(data) == 4


def test_a_removed_constraint_no_longer_points_at_its_target(tools):
    lead, follower, relations = tools.spawn("Lead"), tools.spawn("Follower"), Relations()
    for kind in ("COPY_LOCATION", "TRACK_TO"):
        follower.constraints.new(kind).target = lead
    assert len(relations.pointers(lead)) == 2
    follower.constraints.remove(follower.constraints[0])
    assert relations.pointers(lead) == [(follower.constraints[0], "target")]
    bpy.data.objects.remove(follower)
    assert relations.pointers(lead) == []


@pytest.mark.parametrize(
    "code",
    [
        "nodes.remove(nodes.Math)",
        "nodes.clear()",
        "coreai_world_nodes{material = 'Paint', remove = 'Math'}",
        "coreai_world_nodes{material = 'Paint', replace = true}",
    ],
)
def test_no_group_keeps_the_curves_of_a_removed_node(tools, code):
    tools.spawn("Box")
    tools.lua("""local paint = bpy.data.materials.new('Paint')
        bpy.data.objects.Box.data.materials.append(paint)
        local socket = paint.node_tree.nodes.new('ShaderNodeMath').inputs[0]
        socket.keyframe_insert('default_value', {group = 'G'})""")
    bpy.context.view_layer.update()
    before = state()
    with Transaction(tools.settings) as transaction:
        script = f"local nodes = bpy.data.materials.Paint.node_tree.nodes; {code}"
        transaction.tools()["execute_lua"].run({"code": script}, Cancel())
        for action in bpy.data.actions if bpy.app.version < (4, 4) else ():
            assert len(action.fcurves) or not any(group.channels for group in action.groups)
        assert transaction.revert() == []
    assert_unchanged(before)
