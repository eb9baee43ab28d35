"""Constraints in a scene that Blender has evaluated already, as one in a window always is."""

import bpy
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from support.scenes import refused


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


def test_a_loop_has_no_frame_twice_and_its_path_can_be_framed(tools, scene):
    scene.frame_end, cart = 8, tools.spawn("Cart", scale=0.1)
    ring = [[5, 0, 0], [0, 5, 0], [-5, 0, 0], [0, -5, 0], [5, 0, 0]]
    refused("closed curve", tools.world, "follow_path", "Cart", points=ring[:3], loop=True)
    tools.world("follow_path", "Cart", points=ring, loop=True)
    tools.world("frame", targetNames=["Cart", "Cart Path"])
    places = []
    for frame in range(1, 9):
        scene.frame_set(frame)
        places.append(cart.matrix_world.translation.copy())
        assert all(0 < part < 1 for part in world_to_camera_view(scene, scene.camera, places[-1]).xy)
    assert scene.frame_end == 8
    assert (places[-1] - places[0]).length == pytest.approx((places[1] - places[0]).length, rel=0.02)
