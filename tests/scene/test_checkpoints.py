"""After a checkpoint anything may be done to a data-block, and it is put back in place."""

from concurrent.futures import Future

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.errors import Cancelled
from coreai_addon.scene.core.checkpoints.merge import merge
from coreai_addon.scene.core.journal import Journal
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import main_thread
from support import production, trials
from support.oracle import assert_unchanged, differences, state
from support.trials import Call


@pytest.fixture
def objects(tmp_path):
    scene = production.build(tmp_path)
    bpy.data.images["Painted"].pixels[0] = 1
    return scene.objects


def remodel(obj):
    import bmesh

    (shape := bmesh.new()).from_mesh(obj.data)
    bmesh.ops.subdivide_edges(shape, edges=shape.edges[:], cuts=1)
    shape.to_mesh(obj.data)
    obj.data.uv_layers.new(name="Second")


def edit_bones(rig):
    bpy.context.view_layer.objects.active, active = rig, bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    bones.remove(bones["Hand"])
    bones.new("Tail").tail = (0, 1, 0)
    bones["Spine"].tail.x += 1
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.objects.active = active


def rewire(obj):
    tree = obj.active_material.node_tree
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    ramp = tree.nodes.new("ShaderNodeValToRGB")
    tree.links.new(ramp.outputs[0], tree.nodes["Material Output"].inputs[0])


def repaint(obj):
    (image := bpy.data.images["Painted"]).scale(2, 2)
    image.pixels = [1.0] * 16


def restack(obj):
    obj.modifiers.move(0, 1)
    obj.modifiers["Bevel"].name = "Edge"
    obj.modifiers.remove(obj.modifiers["Array"])
    obj.modifiers.new("Wave", "WAVE")


def drop_node_modifier(obj):
    # Blender 5.3 would forget to count one user less.
    production.set_node_input(obj.modifiers[0], "Socket_2", None)
    obj.modifiers.clear()


def regroup(obj):
    obj.vertex_groups.remove(obj.vertex_groups[0])
    obj.vertex_groups.new(name="Extra").add([0], 1, "REPLACE")


def rekey(obj):
    obj.keyframe_insert("rotation_euler", frame=3)
    obj.keyframe_insert("location", frame=3)
    obj.keyframe_delete("rotation_euler", index=0, frame=1)


def retrack(rig):
    tracks = rig.animation_data.nla_tracks
    tracks.remove(tracks[0])
    tracks.new().strips.new("Bow", 5, bpy.data.actions["Bow"])


def own(obj):
    return [obj]


def with_data(obj):
    return [obj, obj.data]


CASES = {
    "an object stays hidden and an asset": (
        "Hidden",
        own,
        lambda obj: (obj.asset_clear(), obj.modifiers.new("", "WAVE")),
    ),
    "an object stays active": ("Face", own, lambda obj: obj.constraints.new("FLOOR")),
    "a cloth keeps its bake": ("Cloth", own, lambda obj: setattr(obj.modifiers[0], "name", "Silk")),
    "modifiers and their drivers": ("Fence", own, restack),
    "a node modifier's inputs": ("Grove", own, drop_node_modifier),
    "a mesh keeps its Key and drivers": ("Face", with_data, remodel),
    "a mesh keeps its weights": ("Body", with_data, remodel),
    "shading and attributes": (
        "Crate",
        with_data,
        lambda obj: (
            obj.data.shade_smooth(),
            obj.data.color_attributes.new("Dirt", "BYTE_COLOR", "CORNER"),
            obj.data.uv_layers.remove(obj.data.uv_layers[0]),
        ),
    ),
    "vertex groups": ("Body", with_data, regroup),
    "one shape key": ("Face", with_data, lambda obj: obj.shape_key_remove(obj.data.shape_keys.key_blocks[1])),
    "all shape keys": ("Face", with_data, lambda obj: obj.shape_key_clear()),
    "the first shape key": ("Crate", with_data, lambda obj: obj.shape_key_add()),
    "keys in the action": ("Door", own, rekey),
    "NLA tracks": ("Rig", own, retrack),
    "all animation": ("Rig", own, lambda obj: obj.animation_data_clear()),
    "a bone's name": ("Rig", with_data, lambda obj: setattr(obj.data.bones["Hand"], "name", "Paw")),
    "a weighted bone's name": (
        "Rig",
        with_data,
        lambda obj: setattr(obj.data.bones["Spine"], "name", "Back"),
    ),
    "bones": ("Rig", with_data, edit_bones),
    "nodes and their keys": ("Door", lambda obj: [obj.active_material], rewire),
    "a node group": (
        "Grove",
        lambda obj: [obj.modifiers[0].node_group],
        lambda obj: obj.modifiers[0].node_group.nodes.clear(),
    ),
    "painted pixels": ("Floor", lambda obj: [bpy.data.images["Painted"]], repaint),
    "formatted text": ("Sign", with_data, lambda obj: setattr(obj.data, "body", "Much longer")),
    "splines": ("Rope", with_data, lambda obj: (obj.data.splines.clear(), obj.data.splines.new("POLY"))),
    "a light's type": ("Lamp", with_data, lambda obj: setattr(obj.data, "type", "AREA")),
    "material slots": ("Sign", with_data, lambda obj: obj.data.materials.pop(index=0)),
    "custom properties": ("Control", own, lambda obj: obj.pop("count")),
    "markers": (
        "Camera",
        lambda obj: [bpy.context.scene],
        lambda obj: bpy.context.scene.timeline_markers.clear(),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_put_back_in_place(objects, case):
    name, blocks, change = CASES[case]
    before, journal, held = state(), Journal(), blocks(objects[name])
    numbers = [block.session_uid for block in held]
    with journal.recording(), journal.keeping_unkeyed_values(bpy.context.scene):
        for block in held:
            journal.checkpoint(block)
        assert_unchanged(before, "The checkpoint")
        change(objects[name])
    assert differences(before, state())
    assert main_thread.run(journal.roll_back()) == []
    assert_unchanged(before)
    assert [block.session_uid for block in held] == numbers


@pytest.fixture
def turn(objects, tmp_path):
    """Runs calls of world_command in one transaction, where the user says what `answer` holds."""

    class Turn:
        questions, answer = [], False

        def __call__(self, action, target, **fields):
            return Call("world_command", action, {"targetName": target, **fields}).run(transaction)

        def approve(self, question):
            self.questions.append(question.text)
            (answer := Future()).set_result(self.answer)
            return answer

        def revert(self):
            return transaction.revert(self.approve)

    turn = Turn()
    with Transaction(trials.settings_for(tmp_path), turn.approve) as transaction:
        yield turn


def frames(obj):
    from coreai_addon.scene.core.animated import playing_curves

    return sorted({key.co.x for curve in playing_curves(obj.animation_data) for key in curve.keyframe_points})


def test_the_user_s_later_modifiers_and_keys_stay_with_no_question(turn, objects):
    assert turn("modifier", "Twin", kind="mirror")
    assert turn("keyframe", "Door", frame=6, fz=10)
    objects["Twin"].modifiers.new("Mine", "WAVE")
    objects["Door"].keyframe_insert("rotation_euler", frame=7)
    assert (turn.revert(), turn.questions) == ([], [])
    assert (objects["Twin"].modifiers.keys(), frames(objects["Door"])) == (["Mine"], [1, 7, 8])


def test_a_revert_after_the_user_has_scrubbed_returns_to_the_old_values(turn, objects):
    assert turn("keyframe", "Twin", frame=8, z=9)
    bpy.context.scene.frame_set(7)
    turn.revert()
    assert (objects["Twin"].location[:], objects["Twin"].animation_data) == ((8, 5, 1), None)


@pytest.mark.parametrize(
    ("call", "work", "named"),
    [
        (
            ("modifier", "Twin", {"kind": "mirror"}),
            lambda o: setattr(o["Twin"].modifiers[0], "use_clip", True),
            "Mirror X",
        ),
        (("smooth", "Crate", {}), lambda o: remodel(o["Crate"]), 'geometry of "Crate"'),
        (("spawn", "Vase", {"prefabKey": "cube"}), lambda o: remodel(o["Vase"]), '"Vase"'),
        (
            ("spawn", "Vase", {"prefabKey": "cube"}),
            lambda o: o["Vase"].modifiers.new("", "WAVE") and None,
            '"Vase"',
        ),
    ],
)
def test_a_revert_that_would_lose_the_user_s_work_asks(turn, objects, call, work, named):
    before = state()
    assert turn(call[0], call[1], **call[2])
    work(objects)
    theirs = state()
    with pytest.raises(Cancelled):
        turn.revert()
    assert named in turn.questions[0]
    assert_unchanged(theirs)
    turn.answer = True
    assert turn.revert() == []
    assert_unchanged(before)


def test_what_an_agent_made_is_the_user_s_once_they_have_worked_on_it(turn, objects):
    for name in ("Moved", "Reshaped"):
        assert turn("spawn", name, prefabKey="cube", color="red")
    objects["Moved"].location.x = 3
    remodel(objects["Reshaped"])
    for name in ("Moved", "Reshaped"):
        assert turn("modifier", name, kind="mirror")
        assert turn("smooth", name)
    assert (turn("destroy", "Moved"), turn("destroy", "Reshaped")) == (True, False)
    assert turn.questions == ['Delete "Reshaped"?']


def test_a_revert_after_a_purge_says_what_is_gone(turn, objects):
    turn.answer = True
    assert turn("destroy", "Rope")
    bpy.data.orphans_purge(do_recursive=True)
    assert turn.revert() == ['"Rope", which was purged']


def test_a_copy_s_drivers_inputs_and_bone_parents_are_its_own(turn, objects):
    for name in ("Control", "Face", "Fence", "Grove"):
        objects[name].parent = objects["Rig"]
    assert turn("duplicate", "Rig", newName="B")
    targets = [
        objects["B.Fence"].animation_data.drivers[0].driver.variables[0].targets[0].id,
        objects["B.Face"].data.shape_keys.animation_data.drivers[0].driver.variables[0].targets[0].id,
        objects["Face"].data.shape_keys.animation_data.drivers[0].driver.variables[0].targets[0].id,
        objects["B"].pose.bones["Hand"].constraints[0].target,
        objects["B.Body"].modifiers[0].object,
    ]
    assert [target.name for target in targets] == ["B.Control", "B", "Rig", "B.Control", "B"]
    assert objects["B.Grove"] in bpy.data.user_map()[objects["B.Plant"]]
    assert objects["B.Body"].data == objects["Body"].data
    bpy.context.view_layer.update()
    assert objects["B.Sword"].parent_bone == "Hand"
    assert objects["B.Badge"].matrix_world.translation[:] == pytest.approx(
        objects["Badge"].matrix_world.translation[:], abs=0.3
    )


states = st.recursive(
    st.integers(0, 2), lambda inner: st.dictionaries(st.sampled_from("abc"), inner), max_leaves=8
)


@given(states, states)
def test_a_merge_with_one_side_idle_gives_the_other(before, other):
    assert merge(before, other, other, lost := []) == before
    assert merge(before, before, other, lost) == other
    assert lost == []


@given(states, states, states, states)
def test_edits_to_different_items_are_both_honoured(old, ours, theirs_old, theirs):
    merged = merge({1: old, 2: theirs_old}, {1: ours, 2: theirs_old}, {1: ours, 2: theirs}, lost := [])
    assert (merged, lost) == ({1: old, 2: theirs}, [])
