"""A checkpoint reads every kind of thing that a file may hold, and not only those of the fixture."""

from contextlib import suppress

import bpy
import pytest

from coreai_addon.scene.core.checkpoints import fields
from support.components import reverted


def types_of(family):
    return [item.identifier for item in family.bl_rna.properties["type"].enum_items]


@pytest.mark.parametrize("kind", ["ShaderNodeTree", "GeometryNodeTree", "CompositorNodeTree"])
def test_every_type_of_node_is_read(kind):
    tree = bpy.data.node_groups.new("All", kind)
    for name in dir(bpy.types):
        with suppress(RuntimeError, TypeError):
            if issubclass(getattr(bpy.types, name), bpy.types.NodeInternal):
                tree.nodes.new(name)
    assert len(fields.read(tree)["nodes"]) > len(tree.nodes) > 80


def test_every_type_of_modifier_and_constraint_is_read(tools):
    obj = tools.spawn("Box")
    for kind in types_of(bpy.types.Modifier):
        with suppress(RuntimeError, TypeError):
            obj.modifiers.new(kind, kind)
    for kind in types_of(bpy.types.Constraint):
        with suppress(RuntimeError, TypeError):
            obj.constraints.new(kind)
    read = fields.read(obj)
    assert len(read["modifiers"]) > len(obj.modifiers) > 40
    assert len(read["constraints"]) > len(obj.constraints) > 20


def test_a_graph_with_a_menu_switch_is_edited_and_reverted(tools):
    tree = bpy.data.node_groups.new("Kinds", "GeometryNodeTree")
    tree.nodes.new("GeometryNodeMenuSwitch")
    with reverted(tools) as turn:
        turn.lua("bpy.data.node_groups.Kinds.nodes[0].label = 'Pick'")
        assert tree.nodes[0].label == "Pick"


def test_a_line_set_gets_back_its_lack_of_a_style(tools, scene):
    lines = scene.view_layers[0].freestyle_settings.linesets.new("Bare")
    bpy.data.linestyles.remove(lines.linestyle)
    bpy.data.linestyles.new("Ink")
    with reverted(tools) as turn:
        turn.lua(
            "bpy.context.view_layer.freestyle_settings.linesets.Bare.linestyle = bpy.data.linestyles.Ink"
        )


def test_an_object_that_gets_its_mesh_back_leaves_the_symmetry_of_both(tools):
    tools.spawn("Box")
    bpy.data.meshes.new("Other").use_mirror_y = True
    with reverted(tools) as turn:
        turn.lua("bpy.data.objects.Box.data = bpy.data.meshes.Other")


def test_particles_that_came_and_went_leave_no_settings(tools):
    tools.spawn("Box")
    with reverted(tools) as turn:
        turn.lua("""local modifiers = bpy.data.objects.Box.modifiers
            local fur = modifiers.new('Fur', 'PARTICLE_SYSTEM')
            pcall(function() modifiers.remove(fur) end)""")
