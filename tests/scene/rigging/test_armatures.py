import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Vector

from support import characters, rigs
from support.rigs import LEGS, tail
from support.scenes import Tools, near, position, refused


def imported(rig):
    """As an FBX arrives: in centimetres, and lying down in its own space."""
    rig.rotation_euler.x, rig.scale = 1.5707964, (0.01,) * 3
    bpy.context.view_layer.update()
    rig.data.transform(rig.matrix_world.to_3x3().inverted().to_4x4())
    rig.data.update_tag()
    return rig


def test_bones_come_in_any_order_and_are_mirrored_about_the_body(tools, scene):
    scene.unit_settings.scale_length = 0.01
    bones = [
        {"name": "Hand.L", "parent": "Arm.L", "tail": [6, 0, 1]},
        {"name": "Arm.L", "parent": "Spine", "head": [5.2, 0, 1], "tail": [5.7, 0, 1], "roll": 30},
        {"name": "Spine", "head": [5, 0, 0], "tail": [5, 0, 1]},
    ]
    rig = rigs.rig(tools, bones, mirror=True)
    assert tail(rig, "Hand.R") == near(400, 0, 100, within=1e-2)
    hand, left, right = (rig.data.bones[name] for name in ("Hand.R", "Arm.L", "Arm.R"))
    assert (hand.parent, hand.use_connect, right.use_connect) == (right, True, False)
    assert right.matrix_local.col[2].xyz[:] == near(*(left.matrix_local.col[2].xyz * Vector((-1, 1, 1))))


@pytest.mark.parametrize(("pole", "way"), [(None, (0, -1)), ([0.2, 2, 0.5], (0, 1)), ([2, 0, 0.5], (1, 0))])
def test_a_straight_leg_bends_to_its_pole_and_its_foot_stays_planted(tools, pole, way):
    rig = rigs.rig(tools, [*LEGS[:3], LEGS[3] | {"pole": pole}], mirror=True)
    assert tail(rig, "Thigh.L") == near(*rig.data.bones["Thigh.L"].tail_local, within=2e-3)
    tools.world("pose", "Rig", bone="Hips", z=-0.4)
    for side, sign in (("L", 1), ("R", -1)):
        assert tail(rig, f"Shin.{side}") == near(0.2 * sign, 0, 0, within=2e-3)
        assert tail(rig, f"Thigh.{side}") == near((0.2 + 0.4 * way[0]) * sign, 0.4 * way[1], 0.3, within=0.01)
    tools.world("pose", "Rig", bone="Root", x=3)
    assert tail(rig, "Shin.L") == near(3.2, 0, 0, within=2e-3)


def test_an_imported_rig_is_changed_in_world_metres_and_keeps_the_rest(tools):
    rig = imported(rigs.rig(tools))
    rig.data.use_mirror_x = True
    rig.pose.bones["Lower"].constraints.new("LIMIT_SCALE")
    change = {
        "bones": [{"name": "Lower", "tail": {"z": 3}}, {"name": "Tip", "parent": "Lower", "tail": [1, 0, 3]}]
    }
    assert rigs.question_for(tools, "armature", "Rig", **change) == 'Change bones of "Rig"?'
    rigs.taken_back(tools, "armature", "Rig", **change)
    tools.world("armature", "Rig", **change)
    assert (*tail(rig, "Lower"), *tail(rig, "Tip")) == near(0, 0, 3, 1, 0, 3)
    assert (len(rig.pose.bones["Lower"].constraints), rig.data.use_mirror_x) == (1, True)
    assert "Nothing changed" in tools.world("armature", "Rig", bones=[{"name": "Tip", "deform": True}])


def test_removing_a_bone_asks_names_what_followed_it_and_is_taken_back(tools):
    rig = rigs.rig(tools, LEGS)
    tools.spawn("Boot")
    tools.world("attach", "Boot", reference="Rig", bone="Shin.L")
    tools.world("pose", "Rig", bone="Shin.L", fx=10, scale=2)
    assert '"Shin.L"' in rigs.question_for(tools, "armature", "Rig", remove="Shin*")
    rigs.taken_back(tools, "armature", "Rig", remove="Shin*")
    rigs.taken_back(tools, "armature", "Rig", remove="IK_*")
    assert 'again: "Boot"' in tools.world("armature", "Rig", remove="Shin*")
    assert "Shin.L" not in rig.pose.bones


@pytest.mark.parametrize("mode", ["POSE", "EDIT"])
def test_the_user_s_selection_and_mode_are_kept_to(tools, mode):
    rig = rigs.rig(tools, LEGS[:3], mirror=True)
    rigs.enter(rig, mode, ["Thigh.R"])
    if mode == "EDIT":
        rig.data.edit_bones["Hips"].tail.z = 2
    tools.world("pose", "Rig", bone="selected", fx=-90)
    assert rig.mode == mode
    assert [bone.name for bone in rig.pose.bones if bone.rotation_quaternion.w < 1] == ["Thigh.R"]
    tools.world("armature", "Rig", remove="selected")
    assert (bpy.context.object, rig.mode) == (rig, mode)
    assert rig.data.bones.keys() == ["Root", "Hips", "Thigh.L"]
    assert rig.data.bones["Hips"].tail_local.z == pytest.approx(2 if mode == "EDIT" else 1.4)


@pytest.mark.parametrize(
    ("bones", "message"),
    [
        ([{"name": "A", "parent": "Lowr", "tail": [0, 0, 3]}], 'Nearest: "Lower"'),
        ([{"name": "Lowr", "ik": 2}], 'needs a tail.*Nearest: "Lower"'),
        ([{"name": "A", "parent": "Lower", "tail": [0, 0, 2]}], "end where it starts"),
        ([{"name": "Upper", "parent": "Lower"}], "its own child"),
        ([{"name": "A", "parent": "B"}, {"name": "B", "parent": "A"}], "each other's parents"),
        ([{"name": "A" * 300, "parent": "Lower", "tail": [0, 0, 3]}], "too long"),
        ([{"name": "Lower", "ik": 3}], "only 2 bones"),
        ([{"name": "Lower", "ik": 2, "pole": [0, 0, 5]}], "in line"),
        ([{"name": "Upper"}, {"name": "Upper"}], "listed twice"),
    ],
)
def test_a_wrong_bone_gets_its_cause(tools, bones, message):
    rigs.rig(tools)
    refused(message, tools.world, "armature", "Rig", bones=bones)


@pytest.mark.parametrize("axes", ["blender", "unity"])
def test_a_pose_turns_and_moves_a_bone_as_change_does_an_object(scene, axes):
    tools = Tools(axes=axes)
    rig = imported(rigs.rig(tools, [{"name": "Bone", "head": [0, 0, 0], "tail": [1, 2, 3], "roll": 50}]))
    box, rest, angle = tools.spawn("Box"), Vector(tail(rig, "Bone")), st.floats(-180, 180)

    @settings(max_examples=25)
    @given(angle, angle, angle, st.sampled_from(["QUATERNION", "ZXY", "AXIS_ANGLE"]))
    def check(fx, fy, fz, mode):
        rig.pose.bones[0].rotation_mode = mode
        numbers = {"fx": fx, "fy": fy, "fz": fz, "x": 1, "y": fx / 100, "z": 2}
        tools.world("pose", "Rig", bone="Bone", **numbers)
        tools.world("change", "Box", **numbers)
        assert tail(rig, "Bone") == near(*(box.matrix_basis @ rest), within=5e-3)

    check()


def test_the_axes_turn_with_the_character(tools):
    rig = rigs.rig(tools, LEGS[:3])
    tools.world("change", "Rig", fz=90)
    assert '"Thigh.L" [0.5, 0.2, 1]' in tools.world("pose", "Rig", bone="Thigh.L", fx=-90)
    assert "Nothing changed" in tools.world("pose", "Rig", bone="Thigh.L", fx=-90)
    tools.world("pose", "Rig", reset=True)
    assert tail(rig, "Thigh.L") == near(0, 0.2, 0.5)


@pytest.mark.parametrize("has_ik", [False, True])
def test_a_limb_reaches_a_point_and_says_when_it_cannot(tools, has_ik):
    rig = imported(rigs.rig(tools, [rigs.ARM[0], rigs.ARM[1] | {"ik": 2 if has_ik else None}]))
    tools.world("change", "Rig", fz=50)
    for point in ([0, 0, 1.2], [1, 0.5, 1], [-0.3, 0.2, 0]):
        assert "short" not in tools.world("pose", "Rig", bone="Lower", reach=point)
        assert tail(rig, "Lower") == near(*point, within=5e-3)
    assert "falls 1.00 m short" in tools.world("pose", "Rig", bone="Lower", reach=[3, 0, 0])
    assert ("IK overrides" in tools.world("pose", "Rig", bone="Upper", fx=10)) == has_ik


def test_keys_aim_from_where_the_body_is_at_their_frame(tools, scene):
    rig = rigs.rig(tools)
    both = [{"bone": "Upper", "fy": 90}, {"bone": "Lower", "aim": [1, 5, 0]}]
    rigs.taken_back(tools, "pose", "Rig", bones=both, frame=300)
    tools.world("pose", "Rig", bones=both, frame=300)
    assert (scene.frame_current, scene.frame_end, tail(rig, "Lower")) == (1, 300, near(0, 0, 2))
    assert "Replace keys" in rigs.question_for(tools, "pose", "Rig", bone="Upper", fx=5, frame=300)
    assert "overrides this" in tools.world("pose", "Rig", bone="Upper", fx=5)
    scene.frame_set(300)
    assert tail(rig, "Lower") == near(1, 1, 0)


def test_keys_in_steps_make_a_whole_turn(tools, scene):
    rig = rigs.rig(tools)
    for step in (1, 2, 3):
        tools.world("pose", "Rig", bone="Upper", fy=120 * step, frame=1 + 10 * step, interpolation="linear")
    for frame, place in ((16, (0, 0, -1)), (26, (-0.866, 0, 0.5))):
        scene.frame_set(frame)
        assert tail(rig, "Upper") == near(*place, within=1e-3)


def test_new_clips_leave_the_old_ones_whole(tools, scene):
    rig, _ = characters.character(clips=("Walk",))
    tools.world("play_animation", "Hero", animationName="Walk")
    rigs.taken_back(tools, "pose", "HeroBody", bone="Hip", z=1, frame=5, animationName="Jump")
    for clip, frame, z in (("Jump", 5, 1), ("Duck", 5, -1), ("Jump", 9, 2), ("Jump", 13, 3)):
        tools.world("pose", "HeroBody", bone="Hip", z=z, frame=frame, animationName=clip)
    assert sorted(bpy.data.actions.keys()) == ["Duck", "Jump", "Walk"]
    for clip, place in (("Walk", (1, 0, 1)), ("Duck", (0, 0, 0)), ("Jump", (0, 0, 4))):
        scene.frame_set(1)
        tools.world("play_animation", "Hero", animationName=clip)
        scene.frame_set(13)
        assert tail(rig, "Hip") == near(*place)


def test_a_wrong_pose_gets_its_cause(tools):
    rig = rigs.rig(tools)
    tools.spawn("Box")
    refused('no armature. Name one of "Rig"', tools.world, "pose", "Box", bone="Upper", fx=1)
    refused(
        'Nearest: "Upper"',
        tools.world,
        "pose",
        "Rig",
        bones=[{"bone": "Lower", "fx": 9}, {"bone": "Uper", "fx": 1}],
    )
    refused("joined to its parent", tools.world, "pose", "Rig", bone="Lower", x=1)
    refused("Name a bone", tools.world, "pose", "Rig", fx=1)
    refused("Say how", tools.world, "pose", "Rig", bone="Lower")
    rigs.enter(rig, "POSE")
    refused("no bone of .* selected", tools.world, "pose", "Rig", fx=1)


def test_a_prop_goes_with_its_bone_and_keeps_its_size(tools):
    rig = imported(rigs.rig(tools))
    sword, hat = tools.spawn("Sword", x=9, scale=0.1), tools.spawn("Hat", z=2.1, scale=0.2)
    assert "m from the bone" in tools.world("attach", "Sword", reference="Rig", bone="Upper")
    assert "Note" not in tools.world("attach", "Hat", reference="Rig", bone="Lower")
    assert "Nothing changed" in tools.world("attach", "Hat", reference="Rig", bone="Lower")
    tools.world("pose", "Rig", bone="Lower", fy=90)
    hold = {"reference": "Rig", "bone": "Lower", "at": "middle", "align": True}
    rigs.taken_back(tools, "attach", "Sword", **hold)
    tools.world("attach", "Sword", **hold)
    assert (*position(hat), *position(sword)) == near(1.1, 0, 1, 0.5, 0, 1)
    assert sword.matrix_world.col[2].xyz[:] == near(0.1, 0, 0)
    assert (sword.parent, sword.parent_bone) == (rig, "Lower")


def test_a_hat_stands_on_the_skin_above_its_bone(tools):
    rigs.rig(tools)
    hat = tools.spawn("Hat", x=9, scale=0.2)
    refused("no surface above", tools.world, "attach", "Hat", reference="Rig", bone="Lower", at="top")
    tools.spawn("Body", y=-0.25, z=1.2, scaleZ=2.4)
    tools.world("bind", "Body", reference="Rig", bone="Lower")
    assert "at [0, -0.25, 2.5]" in tools.world("attach", "Hat", reference="Rig", bone="Lower", at="top")
    assert position(hat) == near(0, -0.25, 2.5)


def test_a_head_looks_with_its_front_and_stays_level(tools):
    rig = rigs.rig(tools, [{"name": "Head", "head": [0, 0, 1], "tail": [0, 0, 1.3], "roll": 90}])
    nose, ear = tools.spawn("Nose", y=-1, z=1), tools.spawn("Ear", x=1, z=1)
    for name in ("Nose", "Ear"):
        tools.world("attach", name, reference="Rig", bone="Head")
    rig.rotation_euler.z = 1
    tools.world("pose", "Rig", bone="Head", look=[3, 0, 5])
    assert (*position(nose), *position(ear)) == near(0.6, 0, 1.8, 0, 1, 1, within=1e-3)
    tools.spawn("Bird", y=3, z=5)
    tools.world("constraint", "Rig", bone="Head", kind="track_to", reference="Bird", look=True)
    assert (*position(nose), *position(ear)) == near(0, 0.6, 1.8, -1, 0, 1, within=1e-3)


def test_an_imported_bone_that_points_across_its_limb_tracks_with_the_limb(tools):
    joints = [
        {"name": f"J{n}", "head": [n, 0, 0], "tail": [n, 0, 0.2], "parent": f"J{n - 1}"} for n in range(5)
    ]
    rig = rigs.rig(tools, [{**joints[0], "parent": None}, *joints[1:]])
    tools.spawn("Ball", x=2, y=5)
    tools.world("constraint", "Rig", bone="J2", kind="damped_track", reference="Ball")
    assert rigs.tail(rig, "J4") == near(2, 2, 0.2)


def test_a_key_among_baked_ones_says_that_it_lasts_one_frame(tools):
    rigs.rig(tools)
    for frame in (1, 2, 3):
        assert "lasts for one" not in tools.world("pose", "Rig", bone="Upper", fx=frame, frame=frame)
    assert "lasts for one" in tools.world("pose", "Rig", bone="Upper", fx=40, frame=2)


@pytest.mark.parametrize("hinge", ["x", "y"])
def test_a_machine_s_arm_turns_only_about_its_hinges(tools, hinge):
    arm = [
        {"name": "Turret", "head": [0, 0, 0], "tail": [0, 0, 0.3], "hinge": "z"},
        {"name": "Upper", "parent": "Turret", "tail": [0, 0, 1.3], "hinge": hinge, "roll": 30},
        {"name": "Fore", "parent": "Upper", "tail": [0, 0, 2.3], "hinge": hinge, "ik": 3},
    ]
    rig = rigs.rig(tools, arm)
    tools.world("pose", "Rig", bone="Fore", reach=[0.8, -0.8, 0.6])
    x, y, _ = tail(rig, "Upper")
    assert (*tail(rig, "Fore"), *tail(rig, "Turret"), x + y) == near(
        0.8, -0.8, 0.6, 0, 0, 0.3, 0, within=0.01
    )
    slanted = [{"name": "Strut", "head": [0, 0, 0], "tail": [1, 1, 1], "hinge": "x"}]
    refused("straight across", tools.world, "armature", "Rig", bones=slanted)


@pytest.mark.parametrize("selected", [["Lower"], ["Upper"]])
def test_a_removed_bone_comes_back_selected_as_it_was(tools, selected):
    rigs.enter(rigs.rig(tools), "POSE", selected)
    rigs.taken_back(tools, "armature", "Rig", remove="Lower")


def test_a_snapshot_of_an_armature_draws_its_bones_as_they_are_posed(tools):
    def spread_of_bones(**fields):
        red, green, blue = np.array(tools.snapshot(targetName="Rig", direction="front", **fields), int).T
        spots = np.argwhere((green - red > 100) & (blue - red > 100))
        return np.ptp(spots, axis=0) if len(spots) else None

    rigs.rig(tools)
    across, up = spread_of_bones()
    assert up > 5 * across
    rigs.limb(tools)
    tools.world("bind", "Limb", reference="Rig")
    tools.world("pose", "Rig", bone="Upper", fy=90)
    assert spread_of_bones() is None
    across, up = spread_of_bones(labels=True, width=320)
    assert across > 5 * up
