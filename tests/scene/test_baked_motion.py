"""Baked keys repeat the motion that they replace, or nothing is baked."""

import bpy
import numpy as np
import pytest

from support import rigs
from support.oracle import assert_unchanged, state
from support.scenes import refused


@pytest.fixture
def prop(tools, scene):
    scene.frame_end = 4
    tools.spawn("Lead", x=4, y=4, z=4)
    tools.world("keyframe", "Lead", frame=4, x=-2, fz=70)
    return tools.spawn("Prop")


def path(obj):
    poses = []
    for frame in (1, 2, 3, 4, 1):
        bpy.context.scene.frame_set(frame)
        poses.append(np.array(obj.matrix_world))
    return np.array(poses)


def follow(obj, kind):
    constraint = obj.constraints.new(kind)
    constraint.target = bpy.data.objects["Lead"]
    return constraint


def under_a_vertex(tools, obj):
    obj.parent, obj.parent_type = tools.spawn("Body"), "VERTEX"
    follow(obj, "TRACK_TO")


def over_a_strip(tools, obj, **blending):
    tools.world("keyframe", obj.name, frame=4, z=3)
    animation = obj.animation_data
    animation.nla_tracks.new().strips.new("Base", 1, animation.action)
    animation.action = None
    for name, value in blending.items():
        setattr(animation, name, value)
    follow(obj, "COPY_LOCATION").use_offset = True


def under_a_stretched_parent(tools, obj):
    obj.parent = tools.spawn("Root", scaleX=3, fy=20)
    tools.world("keyframe", "Root", frame=4, y=2, fx=40)
    follow(obj, "COPY_TRANSFORMS")


@pytest.mark.parametrize(
    "set_up",
    [
        under_a_vertex,
        under_a_stretched_parent,
        lambda tools, obj: over_a_strip(tools, obj, action_blend_type="ADD"),
        lambda tools, obj: over_a_strip(tools, obj, action_influence=0.5),
    ],
    ids=["vertex parent", "stretched parent", "added to a strip", "mixed with a strip"],
)
def test_the_keys_repeat_the_motion(tools, prop, set_up):
    set_up(tools, prop)
    before = path(prop)
    rigs.taken_back(tools, "bake_keyframes", "Prop")
    tools.world("bake_keyframes", "Prop")
    assert not prop.constraints
    assert path(prop) == pytest.approx(before, abs=1e-4)


def skewed(tools, obj):
    bpy.data.objects["Lead"].parent = tools.spawn("Root", scaleX=3)
    follow(obj, "CHILD_OF")


def under_a_solo_track(tools, obj):
    over_a_strip(tools, obj)
    obj.animation_data.nla_tracks[0].is_solo = True


def with_other_added_keys(tools, obj):
    over_a_strip(tools, obj, action_blend_type="ADD")
    obj.keyframe_insert("color", frame=1)


@pytest.mark.parametrize(
    ("set_up", "cause"),
    [(skewed, "skewed"), (under_a_solo_track, "solo"), (with_other_added_keys, "also animates color")],
)
def test_motion_that_keys_cannot_repeat_is_refused_and_kept(tools, prop, set_up, cause):
    set_up(tools, prop)
    path(prop)
    before = state()
    refused(cause, tools.world, "bake_keyframes", "Prop")
    assert_unchanged(before)
