from concurrent.futures import ThreadPoolExecutor, wait

import bpy
import pytest
from mathutils import Matrix

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled, ToolError, UsageError
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.core.refs import Ref
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import main_thread
from support.approvals import answering
from support.oracle import assert_unchanged
from support.scenes import near, position, state


def world(transaction, action, name, cancel=None, **fields):
    call = {"action": action, "targetName": name, **fields}
    return transaction.tools()["world_command"].run(call, cancel or Cancel())


@pytest.fixture
def artists_scene(scene):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    cube = bpy.data.objects["Cube"]
    bpy.data.objects["Light"].parent = cube
    bpy.data.objects["Light"].matrix_parent_inverse = Matrix.Translation((1, 2, 3)) @ Matrix.Rotation(
        1, 4, "X"
    )
    twin = bpy.data.objects.new("Twin", cube.data)
    bpy.context.scene.collection.objects.link(twin)
    twin.modifiers.new("Cut", "BOOLEAN").object = cube
    twin.hide_set(True)


def edit_everything(transaction):
    world(transaction, "set_color", "Twin", color="red")
    world(transaction, "set_color", "Cube", color="blue")
    world(transaction, "set_active", "Twin")
    world(transaction, "change", "Light", parent="Twin", x=3, fz=20)
    world(transaction, "destroy", "Cube")
    world(transaction, "destroy", "Camera")
    world(transaction, "spawn", "Cube", prefabKey="sphere", color="green")
    world(transaction, "change", "Twin", parent="Cube")
    transaction.tools()["game_config"].run({"action": "update", "content": '{"a": 1}'}, Cancel())


@pytest.mark.parametrize("undo_between", [False, True])
def test_revert_restores_the_file_exactly(artists_scene, undo_between):
    before = state()
    transaction = Transaction(Settings())
    edit_everything(transaction)
    assert len(bpy.data.objects["Twin"].modifiers) == 0
    if undo_between:
        bpy.ops.ed.undo_push(message="Ours")
        bpy.data.objects["Twin"].location.x = 9
        bpy.ops.ed.undo_push(message="Theirs")
        bpy.ops.ed.undo()
    transaction.revert()
    assert_unchanged(before)
    assert bpy.data.objects["Twin"].hide_get()


def test_revert_keeps_what_the_user_did_meanwhile(tools):
    box, ball = tools.spawn("Box"), tools.spawn("Ball")
    transaction = Transaction(Settings())
    world(transaction, "change", "Box", x=1, y=1)
    world(transaction, "spawn", "Shelf", prefabKey="cube", z=2, color="red")
    box.location.y, box.name = 7, "Crate"
    ball.parent = bpy.data.objects["Shelf"]
    ball.data.materials.append(ball.parent.active_material)
    bpy.context.view_layer.update()
    transaction.revert()
    assert bpy.data.objects.keys() == ["Ball", "Crate"]
    assert (*position(box), *position(ball)) == near(0, 7, 0, 0, 0, 2)
    assert ball.active_material.diffuse_color[:] == (1, 0, 0, 1)


def test_closing_spares_what_undo_has_brought_back(artists_scene):
    bpy.ops.ed.undo_push(message="Before")
    with Transaction(Settings()) as transaction:
        world(transaction, "destroy", "Cube")
        bpy.ops.ed.undo_push(message="Turn")
        bpy.ops.ed.undo()
    assert sorted(bpy.context.scene.objects.keys()) == ["Camera", "Cube", "Light", "Twin"]


def test_a_turn_never_edits_a_file_that_was_opened_later(tools):
    transaction = Transaction(Settings())
    world(transaction, "spawn", "Box", prefabKey="cube")
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    before = state()
    with pytest.raises(Cancelled, match="another file"):
        world(transaction, "destroy", "Cube")
    transaction.revert()
    assert_unchanged(before)


def test_only_the_users_objects_need_approval(artists_scene):
    questions = []
    with Transaction(Settings(), answering(False, questions)) as transaction:
        world(transaction, "spawn", "Ours", prefabKey="cube")
        world(transaction, "destroy", "Ours")
        with pytest.raises(ToolError, match="said no"):
            world(transaction, "destroy", "Cube")
    assert questions == ['Delete "Cube", "Light"?']
    assert bpy.data.objects.keys() == ["Camera", "Cube", "Light", "Twin"]


def test_a_background_thread_is_served_by_the_main_one(scene):
    transaction = Transaction(Settings())
    with ThreadPoolExecutor() as pool:
        with pytest.raises(UsageError, match="main thread"):
            pool.submit(world, transaction, "spawn", "Box", prefabKey="cube").result()
        main_thread.start_serving()
        try:
            done = pool.submit(world, transaction, "spawn", "Box", prefabKey="cube")
            assert not wait([done], timeout=0.05).done
            while not done.done():
                main_thread.serve(0.01)
        finally:
            main_thread.stop_serving()
    assert (done.result().touched, scene.objects.keys()) == (("Box",), ["Box"])


@pytest.mark.parametrize(
    ("kind", "first", "second"), [("lights", "POINT", "SPOT"), ("textures", "WOOD", "MAGIC")]
)
def test_a_reference_follows_a_change_of_type_and_ends_with_its_block(scene, kind, first, second):
    blocks = getattr(bpy.data, kind)
    ref = Ref(blocks.new("Old", first))
    blocks["Old"].type = second
    blocks["Old"].name = "New"
    assert type(ref.get()) is type(blocks["New"])
    blocks.remove(blocks["New"])
    blocks.new("New", first)
    assert ref.get() is None
