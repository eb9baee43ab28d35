import math

import bpy
import pytest
from mathutils import Vector

from support.components import reverted
from support.meshes import evaluated, volume
from support.scenes import near, refused, size


def modify(tools, kind, name="Box", **fields):
    return tools.world("modifier", name, kind=kind, **fields)


def assert_evenly_rounded(obj, radius):
    """Each point is `radius` from the box within, and is shaded as if it were."""
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    inner = Vector(size(obj)) / 2 - Vector((radius,) * 3)
    turn = obj.matrix_world.to_3x3().inverted().transposed()
    for corner, normal in zip(mesh.loops, mesh.corner_normals, strict=True):
        point = obj.matrix_world @ mesh.vertices[corner.vertex_index].co
        outwards = point - Vector(
            [max(-half, min(half, part)) for part, half in zip(point, inner, strict=True)]
        )
        assert outwards.length == pytest.approx(radius, rel=0.02)
        assert math.degrees(outwards.angle(turn @ normal.vector)) < 8


def test_a_bevel_is_even_at_any_scale_then_or_later(tools):
    obj = tools.spawn("Box", scaleX=4, scaleZ=0.2, bevel=0.05)
    assert (*obj.scale, *size(obj)) == near(4, 1, 0.2, 4, 1, 0.2)
    assert_evenly_rounded(obj, 0.05)
    tools.world("change", "Box", scaleX=0.3, scaleZ=6)
    assert_evenly_rounded(obj, 0.05)
    obj.parent = tools.spawn("Stretch", "empty", scaleY=5)
    assert_evenly_rounded(obj, 0.05)


def test_a_second_call_changes_the_modifier_and_remove_takes_it_off(tools):
    obj = tools.spawn("Box", "rounded_box", scaleX=3)
    count = len(obj.modifiers)
    modify(tools, "bevel", amount=0.1)
    assert len(obj.modifiers) == count
    assert_evenly_rounded(obj, 0.1)
    modify(tools, "bevel", remove=True)
    assert (len(obj.modifiers), len(bpy.data.node_groups), volume(obj)) == (0, 0, pytest.approx(3))


def test_arrays_and_thickness_are_in_metres(tools):
    obj = tools.spawn("Box", "plane", scaleX=0.5, scaleZ=9)
    modify(tools, "solidify", amount=0.1)
    modify(tools, "array", count=3, x=2)
    modify(tools, "array", count=2, z=1)
    assert size(obj) == near(4.5, 1, 1.1)
    assert volume(obj) == pytest.approx(6 * 0.05, rel=1e-3)
    assert len(obj.data.polygons) == 1


def test_a_mirror_about_another_object(tools):
    obj = tools.spawn("Box", y=2, scaleY=0.5, bevel=0.01)
    tools.spawn("Centre", "empty")
    modify(tools, "mirror", axis="y", reference="Centre")
    assert size(obj) == near(1, 4.5, 1)


def test_a_boolean_cuts_and_its_cutter_follows_unseen(tools):
    wall, door = tools.spawn("Box", scaleX=4, scaleY=0.5, scaleZ=3), tools.spawn("Door", x=1, scaleZ=2)
    modify(tools, "boolean", reference="Door")
    tools.world("change", "Box", x=10)
    assert (volume(wall), door.hide_render) == (pytest.approx(5), True)
    modify(tools, "boolean", reference="Door", operation="intersect")
    assert volume(wall) == pytest.approx(1)
    refused("already cuts", modify, tools, "boolean", "Door", reference="Box")


def test_subdivision_rounds_and_displace_roughens_even_a_plane(tools):
    obj, ground = tools.spawn("Box"), tools.spawn("Ground", "plane", scale=20)
    modify(tools, "subdivision", count=3)
    modify(tools, "displace", "Ground", amount=2, size=4)
    assert len(evaluated(obj).faces) == 6 * 4**3
    assert 0.5 < size(ground)[2] <= 2


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        ("subdivision", {"count": 11}, "at most 6"),
        ("subdivision", {"count": 6}, "limit from modifiers"),
        ("array", {"count": 1000, "y": 1}, "limit from modifiers"),
        ("bevel", {"count": 500}, "at most 16"),
        ("bevel", {"x": 1}, "takes amount, count"),
        ("boolean", {}, "needs reference"),
        ("boolean", {"reference": "Box"}, "another object"),
        ("mirror", {"remove": True}, "no modifier"),
    ],
)
def test_a_wrong_or_huge_modifier_is_refused(tools, kind, fields, message):
    tools.spawn("Box", "sphere")
    modify(tools, "array", count=3)
    refused(message, modify, tools, kind, **fields)


def test_a_cutter_cannot_grow_past_the_limit_either(tools):
    tools.spawn("Box")
    tools.spawn("Hole", "sphere")
    modify(tools, "boolean", reference="Hole")
    refused("limit for a boolean", modify, tools, "array", "Hole", count=400)


@pytest.mark.parametrize(
    ("kind", "theirs", "fields", "attribute"),
    [
        ("array", "ARRAY", {"count": 4}, "count"),
        ("array", "ARRAY", {"count": 4, "x": 2}, "count"),
        ("bevel", "BEVEL", {"count": 4}, "segments"),
        ("subdivision", "SUBSURF", {"count": 4}, "levels"),
        ("solidify", "SOLIDIFY", {"amount": 4}, "thickness"),
    ],
)
def test_the_artists_modifier_is_changed_whatever_its_name(tools, kind, theirs, fields, attribute):
    box = tools.spawn("Box")
    box.modifiers.new("Mine", theirs)
    modify(tools, kind, **fields)
    assert [getattr(each, attribute) for each in box.modifiers] == [4]


def test_destroying_a_cutter_takes_its_boolean_off(tools):
    box, hole = tools.spawn("Box"), tools.spawn("Hole", scale=0.5)
    modify(tools, "boolean", reference="Hole")
    tools.spawn("Watcher").constraints.new("TRACK_TO").target = hole
    with reverted(tools) as turn:
        turn.world("destroy", "Hole")
    result = tools.world("destroy", "Hole")
    assert "boolean modifier is removed" in result
    assert '"Watcher" has lost its target' in result
    assert not box.modifiers
