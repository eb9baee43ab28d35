"""Ways in which Blender's Python API lets freed memory be read, without an error."""

import sys

import bpy

from coreai_addon.scene.core.relations import Relations
from coreai_addon.scene.core.scratch import scratch_data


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
