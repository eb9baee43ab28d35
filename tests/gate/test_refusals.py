"""What a script may not do, and what it is told."""

import bpy
import pytest

from coreai_addon.agent.errors import ToolError
from support.scenes import Tools, assert_unchanged, refused, state

START = """
cube, scene, nodes = bpy.data.objects.Cube, bpy.context.scene, bpy.data.materials.Material.node_tree.nodes
function driver() return cube.driver_add('location', 0).driver end
function geometry() return bpy.data.node_groups.new('G', 'GeometryNodeTree') end
function curves() return cube.animation_data_create(), bpy.data.actions.new('A') end
"""
CLOSED = {
    "report(bpy.context.preferences)": "no open member",
    "report(bpy.context.window_manager)": "no open member",
    **{f"report(bpy.data.{name})": "no open member" for name in ("texts", "screens", "libraries")},
    "report(cube.__class__)": "closed",
    "report(cube.bl_rna)": "closed",
    "report(cube.id_data)": "closed",
    "report(cube.path_resolve)": "closed",
    "report(cube['coreai_role'])": "has no",
    "cube['coreai_role'] = 1": "reserved",
    "report(cube.some_addon)": "closed",
    "nodes.new('ShaderNodeScript')": "closed",
    "nodes.new('ShaderNodeTexIES')": "closed",
    "scene.use_nodes = true; scene.node_tree.nodes.new('CompositorNodeOutputFile')": "closed",
    "geometry().nodes.new('GeometryNodeBake')": "closed",
    "geometry().nodes.new('NodeGroupInput').outputs[0].hide_value = true": "closed to writing",
    "scene.camera.data.type = 'CUSTOM'": "can run code",
    "scene.view_layers[0].freestyle_settings.mode = 'SCRIPT'": "closed to writing",
    "scene.cycles.shading_system = true": "closed to writing",
    "scene.render.engine = 'SOME_ADDON'": "engine takes",
    "driver().expression = 'bpy.app.version[0]'": "line 6.*would need Python",
    "driver().expression = 'noise(frame)'": "would need Python",
    "d = driver(); d.variables.new(); d.expression = 'var'; d.variables[0].name = 'x'": "would need Python",
    "d = driver(); v = d.variables.new(); d.expression = 'var'; d.variables.remove(v)": "would need Python",
    "driver().use_self = true": "closed to writing",
    "t = driver().variables.new().targets[0]; t.id = cube; t.data_path = 'some_addon'": "closed",
    "a, act = curves(); a.action = act; act.fcurves.new('some_addon')": "closed",
    "a, act = curves(); act.fcurves.new('some_addon'); a.action = act": "closed",
    "scene.render.filepath = '../out.png'": "outside the allowed",
    "bpy.data.images.load('../in.png')": "outside the allowed",
    "bpy.data.fonts.load('../in.ttf')": "outside the allowed",
    "scene.sequence_editor_create().strips.new_movie('M', '../in.mp4', 1, 1)": "outside the allowed",
    "bpy.data.images.new('I', 1, 1).filepath = 'a.png'": "closed to writing",
    "bpy.data.images.new('I', 1, 1).save()": "closed",
    "cube.modifiers.new('C', 'CLOTH').point_cache.use_disk_cache = true": "closed to writing",
    "cube.modifiers.new('C', 'MESH_CACHE')": "no modifier type open",
}
MISTAKES = {
    "cube.locaton = {1, 2, 3}": r"Nearest: location \(3 numbers",
    "report(bpy.data.objects['Cub'])": 'Nearest: "Cube"',
    "nodes.new('ShaderNodeTexNoice')": 'Nearest: "ShaderNodeTexNoise"',
    "report(nodes['Principled BSDF'].inputs['Specular'])": "Specular IOR Level",
    "nodes['Principled BSDF'].roughness = 1": r'inputs\["Roughness"\].default_value',
    "cube.modifiers.new('S', 'SUBSURFACE')": 'Nearest: "SUBSURF"',
    "cube.modifiers.new('S')": r"Use new\(name, type\)",
    "geometry().interface.new_socket('In').name = ''": "cannot be empty",
    "scene.collection.asset_mark()": "part of another",
    "cube['tag'] = 'prop'": "custom property needs another name",
    "cube.empty_display_type = 'IMAGE'": "Only an empty",
    "bpy.data.curves.new('C', 'CURVE').keyframe_insert('use_auto_texspace')": "may not animate",
    "scene.frame_subframe = 1": "next frame",
    "scene.render.fps = 0": "integer from 1",
    "cube.location = {0, 0, 0 / 0}": "takes 3 numbers",
    "cube.keyframe_insert('location', 12)": "frame = 12",
    "bpy.data.meshes.new('M').from_pydata({{0, 0, 0}}, {}, {{0, 1, 2}})": "indices from 0 to 0",
    "t = geometry(); a = t.nodes.new('ShaderNodeMath'); t.links.new(a.outputs[0], a.inputs[0])": "cycle",
    "bpy.ops.mesh.primitive_cube_add()": "coreai_world_spawn",
    "bpy.ops.object.effector_add()": "field.type = 'WIND'",
    "noise.noise(Vector{0, 0, 0})": "mathutils.noise",
    "scene.view_layers.remove(bpy.context.view_layer)": "could not be taken back",
    "cube.vertex_groups.new(); cube.data.clear_geometry()": "its vertex groups",
    "cube.shape_key_add(); cube.active_shape_key_index = 32767": "from 0 to 0",
    "cube.active_shape_key_index = -1": "from 0 to 0",
    "bmesh.new()": "coreai_world_edit_mesh",
}
HEAVY = {
    "s = cube.modifiers.new('S', 'SCREW'); s.angle = 1; s.steps = 999; s.iterations = 9999": "max_faces",
    "cube.modifiers.new('S', 'SUBSURF').levels = 11": "max_faces",
    "for i = 1, 5 do cube.modifiers.new('A', 'ARRAY').count = 100 end": "max_faces",
    "cube.modifiers.new('S', 'SUBSURF').levels = 6; for i = 1, 999 do cube.copy() end": "max_faces",
    "cube.modifiers.new('P', 'PARTICLE_SYSTEM').particle_system.settings.count = 10^9": "at most",
    "cube.modifiers.new('C', 'CLOTH').settings.quality = 10^6": "at most",
    "cube.modifiers.new('S', 'SUBSURF').keyframe_insert('show_viewport')": "may not animate",
    "bpy.data.images.new('I', 60000, 60000)": "pixels a side",
}
REMOVED = {
    "m = cube.modifiers.new('A', 'ARRAY'); cube.modifiers.remove(m); cube.modifiers.new('A', 'ARRAY')"
    "; m.count = 3": "was removed",
    "s = nodes['Principled BSDF'].inputs[0]; nodes.clear(); nodes.new('ShaderNodeBsdfPrincipled')"
    "; report(s.name)": "was removed",
    "c = cube.constraints.new('TRACK_TO'); cube.constraints.clear(); report(c.name)": "was removed",
    "v = cube.data.vertices[0]; cube.data.clear_geometry(); report(v.co)": "was removed",
    "e = nodes.new('ShaderNodeValToRGB').color_ramp.elements; last = e[1]; e.new(0.5); report(last.position)"
    "": "was resized",
    "cube.shape_key_add(); k = cube.shape_key_add(); cube.shape_key_remove(k); cube.shape_key_add()"
    "; k.value = 1": "was removed",
    "at = cube.location; bpy.data.objects.remove(cube); report(at.x)": "has been removed",
    "coreai_world_destroy(cube); cube.location.x = 1": "has been removed",
}


@pytest.mark.parametrize(
    "cases", [CLOSED, MISTAKES, HEAVY, REMOVED], ids=["closed", "wrong", "heavy", "gone"]
)
def test_each_refusal_gives_its_cause_and_changes_nothing(lua, start_up, monkeypatch, cases):
    monkeypatch.setattr(bpy.types.Object, "some_addon", bpy.props.FloatProperty(), raising=False)
    bpy.data.objects["Cube"]["coreai_role"] = "ours"
    if bpy.app.version < (5, 0):
        start_up.use_nodes = True
    before = state()
    for code, message in cases.items():
        with pytest.raises(ToolError, match=message):
            lua(START + code)
    assert_unchanged(before)


def test_a_refusal_can_be_caught_and_the_rest_stays(lua):
    report = lua(f"""{START}
        local smooth = cube.modifiers.new('S', 'SUBSURF')
        report((pcall(function() smooth.levels = 11 end)), smooth.levels, smooth.show_viewport)
    """)
    assert report == "false 1 true"


def test_a_handle_follows_its_item_through_a_rename_and_a_move(lua):
    lua(f"""{START}
        local first, second = cube.modifiers.new('A', 'ARRAY'), cube.modifiers.new('B', 'ARRAY')
        cube.modifiers.move(0, 1)
        first.name = 'C'
        first.count = 5
    """)
    assert [(each.name, each.count) for each in bpy.data.objects["Cube"].modifiers] == [("B", 2), ("C", 5)]


def test_what_cannot_be_estimated_is_tried_in_the_background_first(start_up):
    code = "bpy.data.objects.Cube.modifiers.new('Remesh', 'REMESH').voxel_size = {}"
    with pytest.raises(ToolError, match="max_faces"):
        Tools(max_faces=2000).lua(code.format(0.05))
    assert not bpy.data.objects["Cube"].modifiers
    Tools(max_faces=2000).lua(code.format(0.5))
    assert bpy.data.objects["Cube"].modifiers["Remesh"].show_viewport


def test_a_graph_is_tried_though_it_was_empty_when_the_modifier_got_it(start_up):
    with pytest.raises(ToolError, match="max_faces"):
        Tools(max_faces=2000).lua(f"""{START}
            local tree = geometry()
            cube.modifiers.new('Nodes', 'NODES').node_group = tree
            tree.interface.new_socket('Out', {{in_out = 'OUTPUT', socket_type = 'NodeSocketGeometry'}})
            local grid = tree.nodes.new('GeometryNodeMeshGrid')
            grid.inputs['Vertices X'].default_value = 5000
            tree.links.new(grid.outputs[0], tree.nodes.new('NodeGroupOutput').inputs[0])
        """)


def test_a_baked_simulation_may_only_be_read(lua):
    cloth = bpy.data.objects["Cube"].modifiers.new("Cloth", "CLOTH")
    cloth.point_cache.frame_end = 2
    bpy.ops.ptcache.bake_all(bake=True)
    with pytest.raises(ToolError, match="is baked"):
        lua("bpy.data.objects.Cube.modifiers.Cloth.settings.mass = 2")
    assert lua("report(bpy.data.objects.Cube.modifiers.Cloth.point_cache.is_baked)") == "true"


def test_an_object_that_has_no_force_field_gets_the_way_to_one(lua):
    lua("bpy.context.collection.objects.link(bpy.data.objects.new('Fan', nil))")
    with pytest.raises(ToolError, match="same script has made"):
        lua("bpy.data.objects.Fan.field.type = 'WIND'")


def test_hair_dynamics_are_only_for_new_hair(lua):
    add = "bpy.context.object.modifiers.new('Fur', 'PARTICLE_SYSTEM').particle_system"
    lua(f"{add}.use_hair_dynamics = true; {add}.settings.count = 1")
    with pytest.raises(ToolError, match="could not be taken back"):
        lua("bpy.context.object.particle_systems[1].use_hair_dynamics = true")


@pytest.mark.parametrize(
    "code",
    [
        "bpy.data.objects.Cube.particle_systems[0].use_hair_dynamics = false",
        "bpy.data.lattices.Cage.points[0].keyframe_insert('weight_softbody')",
    ],
)
def test_what_blender_could_not_put_back_is_refused_on_the_user_s_data(lua, code):
    bpy.data.objects["Cube"].modifiers.new("Fur", "PARTICLE_SYSTEM")
    bpy.data.lattices.new("Cage")
    refused("could not be taken back", lua, code)


def test_an_action_gets_no_range_from_keys_that_are_out_of_order(lua):
    lua("for frame = 1, 2 do bpy.data.objects.Cube.keyframe_insert('pass_index', {frame = frame}) end")
    code = """local action = bpy.data.objects.Cube.animation_data.action
        action.fcurves[0].keyframe_points[1].co = {-5, 0}; action.use_frame_range = true"""
    refused("out of order", lua, code)


def test_an_output_does_not_take_a_copy_of_the_scenes_colour_curves(lua, start_up):
    start_up.view_settings.use_curve_mapping = True
    refused("colour curves", lua, "bpy.context.scene.render.image_settings.color_management = 'OVERRIDE'")
    assert start_up.render.image_settings.view_settings.curve_mapping is None


@pytest.mark.parametrize(
    "change", ["poly_order = 100", "poly_order = 4; wave.coefficients = {0, 0, 0, 0, 1e12}"]
)
def test_a_curve_modifier_may_not_run_out_of_numbers(lua, change):
    refused(
        "too large to be a number",
        lua,
        f"""
        local cube = bpy.data.objects.Cube
        cube.keyframe_insert('location')
        local wave = cube.animation_data.action.fcurves[0].modifiers.new('GENERATOR')
        wave.{change}
        """,
    )
