"""What riggers and animators do to data that is there already. Each is checked, then reverted."""

import bpy
import pytest

from support.scenes import near, refused, size


@pytest.fixture
def strip(start_up):
    cube = bpy.data.objects["Cube"]
    for frame in (1, 11):
        cube.location.x = frame
        cube.keyframe_insert("location", frame=frame)
    animation, action = cube.animation_data, cube.animation_data.action
    animation.action = None
    for name in ("Low", "High"):
        animation.nla_tracks.new().strips.new(name, 20, action).name = name
    low = animation.nla_tracks[0].strips[0]
    low.repeat, low.blend_in, low.blend_type = 2, 3, "ADD"
    start_up.frame_set(1)
    return low


@pytest.mark.parametrize("code", ["tracks.remove(tracks[0])", "tracks[0].strips.remove(tracks[0].strips[0])"])
def test_an_earlier_track_or_strip_is_removed_and_comes_back(brief, strip, code):
    tracks = strip.id_data.animation_data.nla_tracks
    with brief(f"local tracks = bpy.data.objects.Cube.animation_data.nla_tracks; {code}"):
        assert [each.name for track in tracks for each in track.strips] == ["High"]


def test_what_a_strip_could_not_get_back_is_refused(lua, strip):
    tracks = "local tracks = bpy.data.objects.Cube.animation_data.nla_tracks;"
    refused("blend_in", lua, f"{tracks} tracks[0].strips[0].use_animated_influence = true")
    assert not strip.fcurves
    strip.use_animated_influence = True
    refused("no plain clip", lua, f"{tracks} tracks.remove(tracks[0])")


def test_a_lattice_that_is_there_gets_shape_keys_and_a_hook(brief, start_up):
    cage = bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage"))
    start_up.collection.objects.link(cage)
    cage.scale, cage.data.interpolation_type_w = (2, 2, 2), "KEY_LINEAR"
    bpy.data.objects["Cube"].modifiers.new("Cage", "LATTICE").object = cage
    with brief("""
        local cage = bpy.data.objects.Cage
        cage.shape_key_add{name = 'Basis'}
        local squash = cage.shape_key_add{name = 'Squash'}
        for _, point in ipairs(squash.data) do point.co.z = point.co.z / 2 end
        squash.value = 1
        cage.modifiers.new('Corner', 'HOOK').vertex_indices_set{7}
    """):
        assert size(bpy.data.objects["Cube"])[:] == near(2, 2, 1)
        assert cage.modifiers["Corner"].vertex_indices[:] == (7,)


def test_a_hook_takes_only_points_that_the_curve_has(lua):
    refused(
        "from 0 to 2",
        lua,
        """local curve = bpy.data.curves.new('Spine', 'CURVE'); curve.splines.new('BEZIER')
        bpy.data.objects.new('Spine', curve).modifiers.new('Tip', 'HOOK').vertex_indices_set{3}""",
    )


def test_a_factor_socket_takes_what_lies_beyond_its_slider(brief):
    with brief(
        "bpy.data.materials.Material.node_tree.nodes['Principled BSDF'].inputs.Metallic.default_value = 2"
    ):
        assert (
            bpy.data.materials["Material"].node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value
            == 2
        )
