"""Calls as people and models first try them."""

import bpy

from support.components import path, reverted, velocity
from support.scenes import near, position, refused


def test_lua_sets_several_properties_and_a_sun_is_directional(tools):
    tools.spawn("Lamp", "empty")
    tools.lua("coreai_component_set('Lamp', 'light', {type = 'Sun', intensity = 5})")
    light = tools.component("list_components", "Lamp")["components"]["light"]
    assert (light["type"], light["intensity"]) == ("directional", 5)


def test_lua_moves_by_numbers_or_by_a_table(tools):
    sofa = tools.spawn("Sofa")
    tools.lua("coreai_world_move_by('Sofa', 1, 0, 0) coreai_world_move_by({'Sofa'}, {z = 2})")
    assert position(sofa) == near(1, 0, 2)


def test_a_push_takes_x_y_and_z(tools):
    tools.spawn("Ball", "sphere", z=100)
    tools.world("set_velocity", "Ball", x=3, fx=0)
    tools.world("apply_force", "Ball", fy=2, x=0, y=0, z=0)
    assert velocity(path("Ball", 3), 2) == near(3, 2, 0, within=0.02)
    refused("either", tools.world, "apply_force", "Ball", fx=1, z=2)


def test_strength_alone_dims_our_sky(tools):
    refused("Give color, image or sky", tools.world, "set_sky", strength=0.5)
    tools.world("set_sky", color="white", strength=0.8)
    with reverted(tools) as turn:
        turn.world("set_sky", strength=0.5)
        (node,) = (node for node in bpy.context.scene.world.node_tree.nodes if node.type == "BACKGROUND")
        assert (node.inputs[1].default_value,) == near(0.4)
