"""The user acts between two steps of a build."""

import itertools

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import main_thread


class PurgeOnce(Cancel):
    """Purges unused data at the first pause in which `is_time` holds."""

    def __init__(self, is_time):
        super().__init__()
        self._is_time = is_time

    @property
    def stopped(self):
        if self._is_time and self._is_time():
            self._is_time = None
            bpy.data.orphans_purge(do_recursive=True)
        return False


@pytest.mark.parametrize(
    "is_time",
    [
        lambda: any(group.nodes for group in bpy.data.node_groups),
        lambda: bpy.data.materials,
        lambda: bpy.data.meshes,
    ],
    ids=["node group", "material", "mesh"],
)
def test_a_purge_of_what_is_half_built_fails_the_call_and_the_next_one_works(scene, is_time):
    chair = {"action": "spawn", "prefabKey": "chair", "targetName": "Chair"}
    with Transaction(Settings()) as transaction:
        world = transaction.tools()["world_command"]
        with pytest.raises(ToolError, match="deleted meanwhile"):
            world.run(chair, PurgeOnce(is_time))
        assert [*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.node_groups] == []
        world.run(chair, Cancel())
    assert scene.objects["Chair"].data.polygons


@pytest.mark.parametrize("deleted", ["Floor", "Box"])
@pytest.mark.parametrize("look", [Transaction.summary, Transaction.review])
def test_the_summary_and_the_automatic_check_outlast_a_deletion_at_any_pause(
    scene, monkeypatch, look, deleted
):
    def pausing(steps, *_):
        pauses = itertools.count()
        while True:
            try:
                next(steps)
            except StopIteration as end:
                return end.value
            if next(pauses) == when:
                bpy.data.objects.remove(bpy.data.objects[deleted])

    for when in itertools.count(step=3):  # noqa: B007 - `pausing` reads it
        bpy.data.batch_remove(list(bpy.data.objects))
        with Transaction(Settings()) as transaction:
            for name, fields in (("Floor", {"prefabKey": "plane", "scale": 9}), ("Box", {"z": 0.1})):
                call = {"action": "spawn", "prefabKey": "cube", "targetName": name} | fields
                transaction.tools()["world_command"].run(call, Cancel())
            with monkeypatch.context() as patched:
                patched.setattr(main_thread, "run", pausing)
                said = look(transaction)
        if deleted in bpy.data.objects:
            break
    assert when > 20
    assert "Box" in said
    assert "sunk in" in said or "sinks" in said
