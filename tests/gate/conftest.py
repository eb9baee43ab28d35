from contextlib import contextmanager

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction
from support.scenes import Tools, assert_unchanged, state


@pytest.fixture
def start_up():
    """Blender's own start-up scene."""
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    # They would take most of the time of a dump.
    bpy.data.batch_remove([*bpy.data.brushes, *bpy.data.palettes])
    # Its sockets are out of date until any tree is first edited.
    nodes = bpy.data.materials["Material"].node_tree.nodes
    nodes.remove(nodes.new("NodeFrame"))
    return bpy.context.scene


@pytest.fixture
def lua(start_up, tmp_path):
    """Runs a script on the start-up scene for good, and gives its report."""
    return Tools(allowed_folders=[tmp_path]).lua


@pytest.fixture
def brief(start_up, tmp_path):
    """Runs a script on the start-up scene, gives its report, and then checks that Revert leaves no trace."""

    @contextmanager
    def run(code):
        before = state()
        with Transaction(Settings(allowed_folders=[tmp_path])) as transaction:
            yield transaction.tools()["execute_lua"].run({"code": code}, Cancel()).value
            assert transaction.revert() == []
        assert_unchanged(before)

    return run
