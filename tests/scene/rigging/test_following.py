"""Constraints in a scene that Blender has evaluated already, as one in a window always is."""

import bpy
import pytest
from mathutils import Vector


def test_a_curve_that_was_on_screen_before_can_be_followed(tools, scene):
    tools.spawn("Cart")
    tools.lua("coreai_world_curve('Track', {{0, 0, 0}, {3, 2, 0}, {6, 0, 0}})")
    scene.frame_set(1)
    tools.lua("coreai_world_follow_path('Cart', {reference = 'Track', seconds = 2})")
    scene.frame_set(25)
    assert bpy.data.objects["Cart"].matrix_world.translation[:] == pytest.approx((3, 2, 0), abs=0.01)


@pytest.mark.parametrize("component", ["camera", "light"])
def test_an_empty_tracks_with_the_component_that_it_carries(tools, scene, component):
    tools.spawn("Ball", x=2)
    tools.spawn("Eye", "empty", y=-5, z=3)
    tools.lua(f"coreai_component_add('Eye', '{component}')")
    tools.lua("coreai_world_constraint('Eye', 'track_to', {reference = 'Ball'})")
    scene.frame_set(1)
    (eye,) = bpy.data.objects["Eye"].children
    ahead = eye.matrix_world.to_quaternion() @ Vector((0, 0, -1))
    assert ahead.angle(Vector((2, 5, -3))) == pytest.approx(0, abs=0.001)
