"""Plain `properties` on Blender's own structs."""

import math

import bpy
import pytest

from coreai_addon.agent.settings import Settings
from coreai_addon.scene.core import rna
from coreai_addon.scene.core.view import SceneView
from support.scenes import refused


@pytest.fixture
def box(tools):
    return tools.spawn("Box")


def view():
    return SceneView(bpy.context.scene, Settings())


def assign(struct, **given):
    return rna.assign(view(), struct, given, "it")


def test_values_are_metres_degrees_and_names_in_any_spelling(tools, box):
    bpy.context.scene.unit_settings.scale_length = 0.01
    axis, screw = tools.spawn("Axis", "empty"), box.modifiers.new("Screw", "SCREW")
    given = {"Angle": 90, "screwOffset": 2, "axis": "x", "object": "Axis", "steps": 8.0}
    assert assign(screw, **given)
    assert (screw.angle, screw.screw_offset) == pytest.approx((math.pi / 2, 200))
    assert (screw.axis, screw.object, screw.steps) == ("X", axis, 8)
    assert not assign(screw, **given)
    assert rna.read(view(), screw).items() >= {"angle": 90, "screw_offset": 2, "object": "Axis"}.items()
    assert assign(screw, object="")
    assert screw.object is None


def test_radians_are_pointed_out(box):
    rna.assign(seen := view(), box.modifiers.new("Screw", "SCREW"), {"angle": 1.5708}, "it")
    assert "give 90" in next(iter(seen.notes))


def test_the_order_does_not_matter(scene):
    node = bpy.data.node_groups.new("Tree", "GeometryNodeTree").nodes.new("FunctionNodeCompare")
    assign(node, operation="BRIGHTER", data_type="RGBA")
    assert (node.operation, node.data_type) == ("BRIGHTER", "RGBA")


def test_inner_structs_take_objects_or_dots(scene):
    camera = bpy.data.cameras.new("Camera")
    rna.assign(view(), camera, {"dof": {"use_dof": True}, "dof.aperture_fstop": 4}, "it")
    assert (camera.dof.use_dof, camera.dof.aperture_fstop) == (True, 4)
    refused('not "CUSTOM"', assign, camera, type="CUSTOM")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"segmnts": 2}, "Nearest: segments .a whole number from 1 up to 1000"),
        ({"segments": 0}, "from 1 up to 1000, not 0"),
        ({"segments": 1.5}, "whole number"),
        ({"segments": True}, "whole number"),
        ({"segments": 10**400}, "whole number"),
        ({"width": math.nan}, "a number in metres from 0"),
        ({"angle_limit": 200}, "in degrees from 0 up to 180"),
        ({"affect": "faces"}, 'one of "VERTICES", "EDGES"'),
        ({"loop_slide": "yes"}, "boolean"),
        ({"vertex_group": "Rim"}, 'no vertex group "Rim"'),
        ({"type": "ARRAY"}, "cannot be set here"),
    ],
)
def test_a_wrong_name_or_value_gets_the_right_ones(box, given, message):
    refused(message, assign, box.modifiers.new("Bevel", "BEVEL"), **given)


def test_a_pointer_that_blender_drops_is_an_error(tools, box):
    tools.spawn("Ball", "sphere")
    refused('"Ball" as object', assign, box.modifiers.new("Rig", "ARMATURE"), object="Ball")


def test_no_path_or_script_can_be_set(box):
    nodes = bpy.data.node_groups.new("Tree", "ShaderNodeTree").nodes
    script, cache = nodes.new("ShaderNodeScript"), box.modifiers.new("Cache", "MESH_CACHE")
    output = bpy.data.node_groups.new("Texture", "TextureNodeTree").nodes.new("TextureNodeOutput")
    closed = [(cache, "filepath"), (output, "filepath"), (bpy.context.scene.render, "use_render_cache")]
    for struct, name in [*closed, *((script, name) for name in ("script", "filepath", "bytecode"))]:
        refused("cannot be set here", assign, struct, **{name: "x"})


def test_what_is_read_of_any_modifier_or_constraint_can_be_set_again(box):
    kinds = bpy.types.Modifier.bl_rna.properties["type"].enum_items.keys()
    structs = [box.modifiers.new(kind, kind) for kind in kinds if "PENCIL" not in kind and kind != "LINEART"]
    kinds = bpy.types.Constraint.bl_rna.properties["type"].enum_items.keys()
    structs += [box.constraints.new(kind) for kind in kinds]
    for struct in filter(None, structs):
        assert not rna.assign(view(), struct, rna.read(view(), struct, everything=True), struct.name)
