"""On a production file, a failure, a Stop and a revert leave no difference in all of RNA."""

import os
import random
import signal

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled, ToolError
from coreai_addon.scene.actions.arguments import Targeted
from coreai_addon.scene.actions.toolset import world_command
from coreai_addon.scene.core import refs
from coreai_addon.scene.transaction import Transaction
from support import production, trials
from support.oracle import assert_unchanged, differences, state
from support.trials import ACTIONS, Call

# To keep CI short, the older bpy gets a part of each series. `scripts/sweep.py` runs them whole.
IS_NEWEST = bpy.app.version >= (5, 0)


@pytest.fixture
def settings(tmp_path):
    production.build(tmp_path)
    return trials.settings_for(tmp_path)


def test_every_action_declares_a_sample():
    assert [name for (_, name), action in ACTIONS.items() if action.sample is None] == []


@pytest.mark.parametrize("key", ACTIONS, ids=lambda key: f"{key[0]}.{key[1]}")
def test_an_action_leaves_no_trace_wherever_it_is_stopped(settings, key):
    # A read has no journal, and most of a landscape's many yields are in recipes, where nothing is written.
    most = 4 if ACTIONS[key].reads or ACTIONS[key].group == "outdoors" else 9
    # What measures the scene yields mostly as it does that, before it writes.
    most = min(most, 6) if ACTIONS[key].measures else most
    trials.stop_sample(key, settings, state(), most if IS_NEWEST else most // 3)


@pytest.mark.parametrize("seed", range(8 if IS_NEWEST else 3))
def test_random_scripts_reverts_and_queries_leave_no_trace(settings, seed):
    dice, before = random.Random(seed), state()
    settings = settings.model_copy(update={"axes": dice.choice(["blender", "unity"])})
    for _ in range(4):
        trials.random_trials(dice, production.OBJECTS, settings, before)


@pytest.mark.parametrize("seed", range(8 if IS_NEWEST else 3))
def test_a_turn_on_top_of_a_finished_one_is_reverted_and_no_leftover_stays(settings, seed):
    dice = random.Random(seed)
    with Transaction(settings) as earlier:
        for _ in range(10):
            trials.random_call(dice, production.OBJECTS).run(earlier)
    assert [block.name for block in refs.all_blocks() if block.name.startswith((".Deleted", "~"))] == []
    calls = [trials.random_call(dice, bpy.context.scene.objects.keys()) for _ in range(10)]
    trials.revert_after(calls, settings, state())


def test_an_unkeyed_pose_comes_back_after_its_clip_was_replaced_in_an_earlier_call(settings):
    calls = [
        Call("world_command", "play_animation", {"targetName": "Rig", "animationName": "Hop"}),
        Call("world_command", "move_by", {"targetName": "Sign", "x": 1}),
    ]
    assert trials.revert_after(calls, settings, state()) == 2


def test_a_bake_still_plays_after_a_call_has_failed_beyond_its_end(settings):
    scene, barrel = bpy.context.scene, bpy.data.objects["Barrel"]
    height = barrel.matrix_world.translation.z
    scene.frame_set(24)
    with Transaction(settings) as transaction:
        assert not Call("world_command", "throw", {"targetName": "Lamp", "reference": "Hidden"}).run(
            transaction
        )
    scene.frame_set(production.FRAME)
    assert barrel.matrix_world.translation.z == pytest.approx(height)


def test_a_bake_comes_back_though_the_timeline_has_outgrown_it(settings):
    with Transaction(settings) as earlier:
        Call("world_command", "keyframe", {"targetName": "Sign", "frame": 20, "z": 1}).run(earlier)
    push = Call("world_command", "apply_force", {"targetName": "Lamp", "fx": 3})
    assert trials.revert_after([push], settings, state()) == 1


def test_a_negative_frame_comes_back(settings):
    bpy.context.scene.frame_set(-10)
    assert trials.revert_after([Call("world_command", "set_frame", {"frame": 5})], settings, state()) == 1


def test_a_floor_that_fell_during_the_turn_holds_the_bake_again(settings):
    calls = [
        Call(
            "world_command", "animate", {"targetName": "Crate", "end": 40, "direction": "up", "distance": 1}
        ),
        Call("component_command", "add", {"targetName": "Twin", "componentType": "audiosource"}),
        Call("component_command", "add", {"targetName": "Floor", "componentType": "rigidbody"}),
    ]
    assert trials.revert_after(calls, settings, state()) == 3


@pytest.mark.parametrize("name", production.OBJECTS)
def test_each_kind_of_object_comes_back_from_being_destroyed(settings, name):
    before, held = state(), bpy.context.scene.objects[name]
    calls = [Call("world_command", "destroy", {"targetName": name}), Call("scene_tool", "simulate", {})]
    trials.fail_script(calls, settings, before, random.Random(0))
    assert trials.revert_after(calls, settings, before)
    assert held.name == name


@pytest.mark.parametrize(("name", "mode"), [("Face", "EDIT"), ("Rig", "POSE"), ("Face", "SCULPT")])
def test_a_failed_script_returns_to_the_user_s_mode(settings, name, mode):
    obj = bpy.context.view_layer.objects.active = bpy.data.objects[name]
    bpy.ops.object.mode_set(mode=mode)
    code = f"coreai_world_destroy('{name}') coreai_scene_check() error('late')"
    with Transaction(settings) as transaction, pytest.raises(ToolError, match="unchanged"):
        transaction.tools()["execute_lua"].run({"code": code}, Cancel())
    assert (bpy.context.view_layer.objects.active, obj.mode) == (obj, mode)


@pytest.fixture
def declare():
    """Declares a function of the target as an action, for one test."""

    def declared(write):
        @world_command.action("careless", group="transform", sample={"targetName": "Chair"})
        def careless(arguments: Targeted, edit) -> str:
            """Writes with no thought for the journal."""
            yield from write(edit.target(arguments.name)) or ()
            return "Done."

        return Call("world_command", "careless", {"targetName": "Fence"})

    yield declared
    del world_command.actions["careless"]
    world_command._declared = None


def test_careless_writes_to_the_target_are_taken_back(settings, declare):
    def write(obj):
        obj.name, obj.location.z, obj["note"], obj.parent = "Other", 5, "x", bpy.data.objects["Rig"]
        obj.modifiers.clear()
        obj.constraints.new("LIMIT_SCALE")
        obj.keyframe_insert("scale")
        obj.data = bpy.data.meshes.new("Other")
        obj.vertex_groups.new()

    assert trials.stop_at_each_yield(declare(write), settings, state())


def write_after_a_yield(obj):
    yield None
    obj.location.z = 5


@pytest.mark.parametrize(
    "write",
    [
        lambda obj: setattr(obj.data.vertices[0], "co", (9, 9, 9)),
        lambda obj: setattr(bpy.data.objects["Lamp"].data, "spot_size", 1),
        lambda obj: obj.hide_set(True),
        write_after_a_yield,
    ],
)
def test_careless_writes_elsewhere_are_caught(settings, declare, write):
    with pytest.raises(AssertionError, match="differences"):
        trials.stop_at_each_yield(declare(write), settings, state())


def test_a_write_that_the_journal_missed_still_gets_an_undo_step(settings, declare):
    with Transaction(settings) as transaction:
        Call("scene_tool", "inspect", {"targetName": "Fence"}).run(transaction)
        assert not transaction.needs_undo_step
        declare(lambda obj: setattr(bpy.data.objects["Lamp"].data, "spot_size", 1)).run(transaction)
        assert (transaction.changed, transaction.needs_undo_step) == (False, True)


def test_what_cannot_be_put_back_is_named(settings, declare):
    declare(lambda obj: obj.modifiers.clear())
    code = "coreai_world_careless('Cloth') coreai_world_list_objects() error('late')"
    with Transaction(settings) as transaction, pytest.raises(ToolError) as raised:
        transaction.tools()["execute_lua"].run({"code": code}, Cancel())
    assert "unchanged" not in str(raised.value)
    assert 'but not modifiers Cloth point cache is baked of "Cloth"' in str(raised.value)
    assert bpy.data.objects["Cloth"].modifiers.keys() == ["Cloth"]


def test_ctrl_c_waits_for_a_yield_and_for_the_rollback(settings, declare, monkeypatch):
    def write(obj):
        os.kill(os.getpid(), signal.SIGINT)
        obj.location.z, reached[:] = 5, ["the yield"]
        yield None
        reached.append("too far")

    def impatient(*arguments, get=refs.Ref.get):
        if reached:
            os.kill(os.getpid(), signal.SIGINT)
        return get(*arguments)

    reached, before = [], state()
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(refs.Ref, "get", impatient)
            with pytest.raises(KeyboardInterrupt):
                declare(write).run(Transaction(settings))
    finally:
        signal.signal(signal.SIGINT, handler)
    assert reached == ["the yield"]
    assert_unchanged(before)


def test_stop_does_not_cut_short_the_rollback_of_a_failure(settings, declare):
    def write(obj):
        obj.location.z = 5
        cancel.stop()
        raise ToolError("No.")

    before, cancel = state(), Cancel()
    with pytest.raises(Cancelled):
        declare(write).run(Transaction(settings), cancel)
    assert_unchanged(before)


@pytest.mark.parametrize(
    "change",
    [
        lambda objects: setattr(objects["Sword"], "parent_bone", "Hips"),
        lambda objects: objects["Fence"].animation_data.drivers[0].driver.variables.new(),
        lambda objects: objects["Body"].vertex_groups[0].add([3], 0.5, "REPLACE"),
        lambda objects: setattr(objects["Face"].data.shape_keys.key_blocks[1].data[2], "co", (0, 0, 0)),
        lambda objects: setattr(objects["Sign"].data.body_format[0], "use_bold", False),
        lambda objects: objects["Door"].keyframe_insert("rotation_euler", frame=3),
        lambda objects: objects["Fence"].hide_set(False, view_layer=bpy.context.scene.view_layers[1]),
        lambda objects: objects["Control"].id_properties_ui("count").update(max=5),
        lambda objects: production.set_node_input(objects["Grove"].modifiers[0], "Socket_2", None),
        lambda objects: bpy.ops.ptcache.free_bake_all(),
        lambda objects: bpy.context.scene.frame_set(production.FRAME),
        lambda objects: bpy.data.images["Painted"].pixels.foreach_set([0.0] * 64),
    ],
)
def test_the_oracle_sees_it(settings, change):
    before = state()
    assert not differences(before, state())
    change(bpy.data.objects)
    assert differences(before, state())


def test_a_shape_key_that_is_taken_back_no_longer_shows(tools):
    tools.spawn("Chair").shape_key_add()
    bpy.context.view_layer.update()
    before = state()
    with Transaction(tools.settings) as transaction:
        assert Call.sample(("world_command", "shape_key"), "Chair", "").run(transaction)
        bpy.context.view_layer.update()
        transaction.revert()
    assert_unchanged(before)


def test_an_override_follows_its_library_again_after_a_revert(settings, tmp_path):
    before = state()
    follow = Call.sample(("world_command", "follow_path"), "Statue", "")
    assert trials.revert_after([follow], settings, before)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copy.blend"), copy=True)
    assert "rotation_euler" not in [
        prop.rna_path for prop in bpy.data.objects["Statue"].override_library.properties
    ]


@pytest.mark.parametrize(
    "calls",
    [
        # The world's checkpoint takes its joints away before Bullet has let go of them.
        [
            ("fade", "Sword", {"start": 2, "end": 40}),
            ("water", "Pond", {"kind": "pond", "width": 4}),
            ("throw", "Ghost", {"reference": "Badge"}),
        ],
        # Another scene has the lamp, and through it the fence, which is hidden in a second view layer.
        [("constraint", "Lamp", {"kind": "track_to", "reference": "Fence"}), ("reload_scene", None, {})],
        # Blender makes a path of the curve.
        [("constraint", "Sign", {"kind": "clamp_to", "reference": "Rope"})],
    ],
    ids=lambda calls: calls[-1][0],
)
def test_what_blender_changes_on_the_side_is_reverted(settings, calls):
    calls = [
        Call("world_command", action, fields | ({"targetName": name} if name else {}))
        for action, name, fields in calls
    ]
    assert trials.revert_after(calls, settings, state()) == len(calls)


def test_a_bake_comes_back_after_a_body_was_copied_to_be_evaluated(settings):
    calls = [
        Call("world_command", "decimate", {"targetName": "Crate", "ratio": 0.5}),
        Call("component_command", "add", {"targetName": "Lamp", "componentType": "meshcollider"}),
    ]
    trials.fail_script(calls, settings, state(), random.Random(0))
    assert bpy.context.scene.rigidbody_world.point_cache.is_baked


@pytest.mark.parametrize("kind", ["CLAMP_TO", "FOLLOW_PATH"])
def test_a_curve_is_no_path_again_after_a_script_had_made_it_a_target(settings, kind):
    before, code = state(), f'bpy.data.objects.Sign.constraints.new("{kind}").target = bpy.data.objects.Rope'
    with Transaction(settings) as transaction:
        transaction.tools()["execute_lua"].run({"code": code}, Cancel())
        assert bpy.data.objects["Rope"].data.use_path
        transaction.revert()
    assert_unchanged(before)


def test_an_unkeyed_pose_comes_back_after_a_script_drove_one_of_its_numbers(settings):
    before = state()
    code = "local bone = bpy.data.objects.Rig.pose.bones.Spine\n"
    code += "bone.driver_add('rotation_quaternion', 0).driver.expression = '0.5'"
    with Transaction(settings) as transaction:
        transaction.tools()["execute_lua"].run({"code": code}, Cancel())
        bpy.context.scene.frame_set(production.FRAME)
        assert transaction.revert() == []
    assert_unchanged(before)
