"""Calls tools on real Blender, and compares scenes."""

import base64
import io

import bpy
import PIL.Image
import pytest
from mathutils import Vector

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction
from support.oracle import assert_unchanged
from support.oracle import state as state


class Tools:
    """The scene's tools under some settings. Each call is final, as a `coreai.call` is."""

    def __init__(self, **settings):
        self.settings = Settings(**settings)

    def call(self, tool, **arguments):
        with Transaction(self.settings) as transaction:
            return transaction.tools()[tool].run(arguments, Cancel()).value

    def world(self, action, target=None, **fields):
        return self.call("world_command", action=action, targetName=target, **fields)

    def component(self, action, target=None, **fields):
        return self.call("component_command", action=action, targetName=target, **fields)

    def examine(self, action, target=None, **fields):
        return self.call("scene_tool", action=action, targetName=target, **fields)

    def lua(self, code):
        return self.call("execute_lua", code=code)

    def spawn(self, name, prefab="cube", **fields):
        self.world("spawn", name, prefabKey=prefab, **fields)
        return bpy.data.objects[name]

    def snapshot(self, **arguments):
        data = base64.b64decode(self.call("camera_snapshot", **{"width": 160, **arguments}))
        return PIL.Image.open(io.BytesIO(data))


def refused(match, function, *arguments, **fields):
    """Assert that a call fails with such a message, and leaves the file as it was."""
    before = state()
    with pytest.raises(ToolError, match=match):
        function(*arguments, **fields)
    assert_unchanged(before)


def near(*numbers, within=1e-4):
    return pytest.approx(numbers, abs=within)


def position(obj):
    bpy.context.view_layer.update()
    return obj.matrix_world.translation[:]


def size(obj):
    """Along the world's axes."""
    bpy.context.view_layer.update()
    corners = [obj.matrix_world @ Vector(corner) for corner in obj.bound_box]
    return tuple(max(axis) - min(axis) for axis in zip(*corners, strict=True))


def reopen(folder):
    path = str(folder / "saved.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
