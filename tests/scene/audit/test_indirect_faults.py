"""Faults that lie within an instance, between two objects, or behind a mix of shaders."""

import bpy
import pytest

from support.audits import brightness, clean_shot, findings, mend, obj, problems


@pytest.fixture
def shot(tools):
    return clean_shot(tools)


@pytest.fixture
def source(shot):
    """A collection outside the scene, which holds the cube, and which "Prop" instances."""
    group, prop = bpy.data.collections.new("Source"), bpy.data.objects.new("Prop", None)
    obj("Cube").users_collection[0].objects.unlink(obj("Cube"))
    group.objects.link(obj("Cube"))
    prop.instance_type, prop.instance_collection = "COLLECTION", group
    shot.collection.objects.link(prop)
    return group


@pytest.mark.parametrize("targets", [(), ("Prop",)])
def test_the_meshes_of_an_instance_are_examined(tools, source, targets):
    assert not findings(tools, *targets)
    obj("Cube").data.flip_normals()
    assert [(each["problem"], each["mend"]) for each in findings(tools, *targets)] == [
        ("flipped_faces", None)
    ]


@pytest.mark.parametrize("whole", [True, False])
def test_an_instance_of_what_is_disabled_is_mended(tools, source, whole):
    (source if whole else obj("Cube")).hide_render = True
    assert problems(tools) == ["not_rendered"]
    mend(tools, findings(tools))
    assert (source.hide_render, obj("Cube").hide_render) == (False, False)


def test_a_copy_that_was_never_moved_is_named_unless_it_is_animated(tools, shot):
    shot.collection.objects.link(copy := obj("Cube").copy())
    assert problems(tools) == ["doubled_geometry"]
    copy.keyframe_insert("location")
    assert "doubled_geometry" not in problems(tools)


@pytest.mark.parametrize(("factor", "wanted"), [(1, ["not_rendered"]), (0.5, []), (0, [])])
def test_a_mix_that_is_wholly_transparent_is_named(tools, shot, factor, wanted):
    rows = [
        {"name": "clear", "type": "Transparent BSDF"},
        {"name": "mix", "type": "Mix Shader", "inputs": [factor, "Principled BSDF", "clear"]},
        {"name": "output", "inputs": {"Surface": "mix"}},
    ]
    tools.world("nodes", "Cube", nodes=rows)
    assert problems(tools) == wanted


def test_mending_a_black_lamp_adds_no_sun(tools, shot):
    obj("Lamp").data.color = (0, 0, 0)
    mend(tools, findings(tools))
    assert (problems(tools), len(bpy.data.lights)) == ([], 1)


@pytest.mark.parametrize(
    ("kind", "in_scene", "as_target"), [("MASK", 1, 1), ("BOOLEAN", 0, 1), ("SUBSURF", 0, 0)]
)
def test_a_modifier_that_removes_faces_in_renders_alone_is_named(tools, shot, kind, in_scene, as_target):
    obj("Cube").modifiers.new("Late", kind).show_viewport = False
    found = [problems(tools, *targets).count("modifier_differs") for targets in ((), ("Cube",))]
    assert found == [in_scene, as_target]


@pytest.mark.parametrize(("scale", "wanted"), [((-1, 1, 1), []), ((1, 1, -1), ["out_of_view"])])
def test_a_mirrored_camera_is_named_and_judged_by_what_it_renders(tools, shot, scale, wanted):
    shot.camera.scale = scale
    assert [each for each in problems(tools) if each != "dark"] == [*wanted, "negative_scale"]


def test_framing_turns_a_camera_round_that_its_scale_turned_away(tools, shot, tmp_path):
    shot.camera.scale = (-1, -1, -1)
    mend(tools, findings(tools))
    assert (problems(tools), brightness(tmp_path) > 0.1) == ([], True)


def test_framing_keeps_a_mirror_image(tools, shot, tmp_path):
    shot.camera.scale.x, obj("Cube").location.z = -1, 9
    tools.world("frame", "Cube")
    obj("Lamp").location.z += 8.5
    assert (shot.camera.scale.x, brightness(tmp_path) > 0.1) == (-1, True)
