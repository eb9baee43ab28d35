"""A small rig, and ways to look at what rigging does."""

from contextlib import contextmanager

import bpy
import numpy as np
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.core import refs
from coreai_addon.scene.rigging.bones import selected
from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.meshes import evaluated
from support.oracle import assert_unchanged, state

MODES = pytest.mark.parametrize("mode", ["POSE", "EDIT"])
ARM = [
    {"name": "Upper", "head": [0, 0, 0], "tail": [0, 0, 1]},
    {"name": "Lower", "parent": "Upper", "tail": [0, 0, 2]},
]
LEGS = [
    {"name": "Root", "head": [0, 0, 0], "tail": [0, 0.3, 0], "deform": False},
    {"name": "Hips", "parent": "Root", "head": [0, 0, 1], "tail": [0, 0, 1.4]},
    {"name": "Thigh.L", "parent": "Hips", "head": [0.2, 0, 1], "tail": [0.2, 0, 0.5]},
    {"name": "Shin.L", "parent": "Thigh.L", "tail": [0.2, 0, 0], "ik": 2},
]


def rig(tools, bones=ARM, name="Rig", **fields):
    tools.world("armature", name, bones=bones, **fields)
    return bpy.data.objects[name]


def limb(tools, name="Limb", rings=9, segments=8):
    """A closed tube around ARM."""
    points = [[0, 0, 2 * ring / (rings - 1)] for ring in range(rings)]
    tools.world("tube", name, points=points, radius=0.2, segments=segments)
    return bpy.data.objects[name]


def tail(armature, name):
    bpy.context.view_layer.update()
    return (armature.matrix_world @ armature.pose.bones[name].tail)[:]


def points(obj):
    bpy.context.view_layer.update()
    geometry = evaluated(obj)
    return np.array([vertex.co for vertex in geometry.verts])


def enter(obj, mode, bones=()):
    """As the user would, with just these bones selected."""
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    bpy.ops.object.mode_set(mode=mode)
    if obj.type == "ARMATURE" and mode == "EDIT":
        for bone in obj.data.edit_bones:
            bone.select = bone.select_head = bone.select_tail = bone.name in bones
            if bone.select and bone.use_connect:
                bone.parent.select_tail = True
    elif obj.type == "ARMATURE":
        for bone in obj.pose.bones:
            (bone if hasattr(bone, "select") else bone.bone).select = bone.name in bones


def taken_back(tools, action, target, **fields):
    """Assert that a call changes the file, and that Revert Turn leaves no trace of it."""
    bpy.context.view_layer.update()
    before = state()
    with Transaction(tools.settings) as transaction:
        transaction.tools()["world_command"].run({"action": action, "targetName": target, **fields}, Cancel())
        bpy.context.view_layer.update()
        assert transaction.changed
        assert transaction.revert() == []
    assert_unchanged(before)


def question_for(tools, action, target, **fields):
    """What the user is asked, once all that there is counts as theirs. Their no must change nothing."""
    refs.ours.clear()
    asked, before = [], state()

    with (
        Transaction(tools.settings, answering(False, asked)) as transaction,
        pytest.raises(ToolError, match="said no"),
    ):
        transaction.tools()["world_command"].run({"action": action, "targetName": target, **fields}, Cancel())
    assert_unchanged(before)
    return asked[0]


@contextmanager
def reverted(tools, rig, code):
    """Runs a script, gives its report, and then checks that Revert brings back the file and the selection."""
    mode, chosen = rig.mode, selected(rig)
    rig.update_from_editmode()
    before = state()
    with Transaction(tools.settings) as transaction:
        yield transaction.tools()["execute_lua"].run({"code": code}, Cancel()).value
        assert rig.mode == mode
        assert transaction.revert() == []
    assert (rig.mode, selected(rig)) == (mode, chosen)
    assert_unchanged(before)
