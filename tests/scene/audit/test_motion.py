import bpy
import numpy as np
import pytest

from coreai_addon.scene.animation import fcurves
from support import audits


@pytest.fixture
def cart(tools, scene):
    scene.frame_end = 10
    tools.spawn("Post", y=4)
    obj = tools.spawn("Cart")
    for frame in (1, 10):
        obj.location.x = obj.rotation_euler.z = frame / 10
        obj.keyframe_insert("location", frame=frame), obj.keyframe_insert("rotation_euler", frame=frame)
    return obj


def curves(obj):
    return list(fcurves.playing_curves(obj.animation_data))


def constrain(obj, kind, **settings):
    constraint = obj.constraints.new(kind)
    if hasattr(constraint, "target"):
        constraint.target = bpy.data.objects["Post"]
    for name, value in settings.items():
        setattr(constraint, name, value)


def stuck(obj):
    """How many of its place and its turn are the same at both ends of the range."""
    scene, ends = bpy.context.scene, []
    for frame in (scene.frame_start, scene.frame_end):
        scene.frame_set(frame)
        ends.append(np.array(obj.matrix_world))
    return sum(np.allclose(ends[0][part], ends[1][part]) for part in (np.s_[:, 3], np.s_[:3, :3]))


@pytest.mark.parametrize(
    ("spoil", "cause", "has_mend"),
    [
        (lambda obj: constrain(obj, "LIMIT_LOCATION", use_max_x=True, max_x=0), "Limit Location", False),
        (lambda obj: constrain(obj, "COPY_LOCATION"), "Copy Location", False),
        (lambda obj: constrain(obj, "COPY_ROTATION"), "Copy Rotation", False),
        (lambda obj: setattr(obj, "rotation_mode", "QUATERNION"), "mode is QUATERNION", True),
        (lambda obj: [setattr(curve, "mute", True) for curve in curves(obj)], "muted", False),
        (lambda _: setattr(bpy.context.scene, "frame_start", 20), "outside the frames", False),
        (lambda obj: setattr(curves(obj)[0], "data_path", '["gone"]'), "not there", False),
    ],
)
def test_keys_that_move_nothing_get_their_cause(tools, cart, spoil, cause, has_mend):
    spoil(cart)
    assert stuck(cart)
    [found] = audits.findings(tools, problems=["keys_ignored"])
    assert (found["object"], cause in found["detail"], bool(found["mend"])) == ("Cart", True, has_mend)
    audits.mend(tools, [found])
    assert bool(stuck(cart)) != has_mend


@pytest.mark.parametrize(
    "change",
    [
        lambda obj: constrain(obj, "LIMIT_LOCATION", use_max_x=True, max_x=0.5),
        lambda obj: constrain(obj, "COPY_LOCATION", use_offset=True),
        lambda obj: constrain(obj, "COPY_LOCATION", use_x=False),
        lambda obj: constrain(obj, "COPY_TRANSFORMS", influence=0.5),
        lambda obj: constrain(obj, "COPY_TRANSFORMS", target=None),
        lambda obj: setattr(obj, "rotation_mode", "ZXY"),
    ],
)
def test_keys_that_still_show_are_not_reported(tools, cart, change):
    change(cart)
    assert not stuck(cart)
    assert audits.problems(tools, problems=["keys_ignored"]) == []


def test_a_rigid_body_and_a_rest_position_override_keys(tools, cart):
    tools.component("add", "Cart", componentType="rigidbody")
    tools.world("armature", "Rig", bones=[{"name": "Arm", "head": [0, 0, 0], "tail": [0, 0, 1]}])
    tools.world("pose", "Rig", bone="Arm", fx=40, frame=9)
    bpy.data.objects["Rig"].data.pose_position = "REST"
    found = audits.findings(tools, problems=["keys_ignored"])
    assert {(each["object"], "rigid body" in each["detail"]) for each in found} == {
        ("Cart", True),
        ("Rig", False),
    }
    audits.mend(tools, found)
    assert bpy.data.objects["Rig"].data.pose_position == "POSE"
