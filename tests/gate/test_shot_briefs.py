"""Ordinary briefs about the shot and its animation, written as one would who knows bpy by heart."""

import math

import bpy
import numpy as np
import PIL.Image

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.core import animated
from coreai_addon.scene.transaction import Transaction
from support.scenes import Tools, near, position, refused

COMPOSITE = """
    local scene = bpy.context.scene
    scene.use_nodes = true
    local tree = scene.node_tree
    for _, node in ipairs(tree.nodes) do tree.nodes.remove(node) end
    local layers, out = tree.nodes.new('CompositorNodeRLayers'), tree.nodes.new('CompositorNodeComposite')
    local glare, math = tree.nodes.new('CompositorNodeGlare'), tree.nodes.new('CompositorNodeMath')
    math.operation = 'MULTIPLY'
    tree.links.new(layers.outputs['Image'], glare.inputs['Image'])
    tree.links.new(glare.outputs[0], out.inputs[0])
"""


def test_render_settings(brief, tmp_path):
    with brief("""
        local scene = bpy.context.scene
        scene.render.fps, scene.render.fps_base = 30, 1.001
        scene.frame_start, scene.frame_end = 10, 90
        scene.render.engine = 'BLENDER_EEVEE_NEXT'
        scene.eevee.taa_render_samples = 32
        scene.render.engine = 'CYCLES'
        scene.cycles.samples = 96
        scene.cycles.use_denoising = false
        scene.render.resolution_x, scene.render.resolution_y = 3840, 2160
        scene.render.film_transparent, scene.render.use_motion_blur = true, true
        scene.render.image_settings.file_format = 'OPEN_EXR'
        scene.render.image_settings.color_depth = '32'
        scene.render.filepath = '//frames/shot_'
        scene.view_settings.view_transform = 'AgX'
        scene.view_settings.look = 'AgX - Punchy'
        scene.view_settings.exposure = 0.5
        scene.unit_settings.length_unit = 'CENTIMETERS'
        bpy.context.view_layer.use_pass_mist = true
        scene.timeline_markers.new('Cut', {frame = 40}).camera = scene.camera
    """):
        scene = bpy.context.scene
        assert (scene.render.fps, scene.cycles.samples, scene.view_settings.look) == (30, 96, "AgX - Punchy")
        assert scene.render.filepath == str(tmp_path / "frames" / "shot_")
        assert scene.timeline_markers["Cut"].camera == scene.camera


def test_video_output(brief):
    with brief("""
        local render = bpy.context.scene.render
        render.image_settings.file_format = 'FFMPEG'
        render.ffmpeg.format = 'MPEG4'
        render.ffmpeg.codec = 'H264'
        render.ffmpeg.constant_rate_factor = 'HIGH'
    """):
        render = bpy.context.scene.render
        assert (render.image_settings.file_format, render.ffmpeg.codec) == ("FFMPEG", "H264")


def test_depth_of_field_and_aim(brief):
    with brief("""
        local cam, cube = bpy.context.scene.camera, bpy.data.objects['Cube']
        cam.location = {0, -8, 0}
        local direction = cube.location - cam.location
        cam.rotation_euler = direction:to_track_quat('-Z', 'Y'):to_euler()
        cam.data.lens = 85
        cam.data.dof.use_dof = true
        cam.data.dof.focus_distance = direction.length
        cam.data.dof.aperture_fstop = 1.8
        report(string.format('%.0f', math.deg(cam.rotation_euler.x)), cam.data.dof.use_dof)
    """) as report:
        camera = bpy.context.scene.camera
        assert (report, camera.data.dof.focus_distance) == ("90 true", 8)
        assert camera.rotation_euler[:] == near(math.pi / 2, 0, 0)


def test_a_camera_on_a_path(brief):
    with brief("""
        local curve = bpy.data.curves.new('Rail', {type = 'CURVE'})
        curve.dimensions = '3D'
        local spline = curve.splines.new('BEZIER')
        spline.bezier_points.add(1)
        for i, point in ipairs(spline.bezier_points) do
          point.co = Vector({i * 10 - 5, -6, 2})
          point.handle_left_type, point.handle_right_type = 'AUTO', 'AUTO'
        end
        local rail = bpy.data.objects.new('Rail', curve)
        bpy.context.scene.collection.objects.link(rail)
        local cam = bpy.data.objects['Camera']
        cam.location = {0, 0, 0}
        local follow = cam.constraints.new({type = 'FOLLOW_PATH'})
        follow.target, follow.use_fixed_location = rail, true
        for frame, value in pairs({[1] = 0, [50] = 1}) do
          follow.offset_factor = value
          follow:keyframe_insert({data_path = 'offset_factor', frame = frame})
        end
        local track = cam.constraints:new('TRACK_TO')
        track.target, track.track_axis, track.up_axis = bpy.data.objects.Cube, 'TRACK_NEGATIVE_Z', 'UP_Y'
        bpy.context.scene.frame_set(50)
        report(cam.matrix_world.translation)
    """) as report:
        assert report == "Vector(5, -6, 2)"
        assert position(bpy.data.objects["Camera"]) == near(5, -6, 2)


def test_keyframes(brief):
    with brief("""
        local cube = bpy.data.objects['Cube']
        for frame, z in ipairs({0, 2, 0}) do
          cube.location.z = z
          cube.keyframe_insert('location', {index = 2, frame = frame * 10})
        end
        cube.rotation_euler[2] = 1
        cube.keyframe_insert({data_path = 'rotation_euler', frame = 5, options = {'INSERTKEY_NEEDED'}})
        cube.animation_data.action.name = 'Hop'
        for _, curve in ipairs(cube.animation_data.action.fcurves) do
          for _, key in ipairs(curve.keyframe_points) do key.interpolation = 'LINEAR' end
        end
        local height = cube.animation_data.action.fcurves.find('location', {index = 2})
        height.modifiers.new('CYCLES')
        height.keyframe_points[1].co[1] = 4
        height.update()
        bpy.context.scene.frame_set(35)
        report(height.evaluate(15), #cube.animation_data.action.fcurves)
    """) as report:
        assert report == "2.0 4"
        assert position(bpy.data.objects["Cube"]) == near(0, 0, 2)


def test_a_driver_from_a_slider(brief):
    with brief("""
        local cube, lamp = bpy.data.objects['Cube'], bpy.data.objects['Light']
        cube['power'] = 0.5
        cube.id_properties_ui('power').update({min = 0, max = 1, description = 'How bright'})
        local driver = lamp.data.driver_add('energy').driver
        driver.type = 'SCRIPTED'
        local var = driver.variables.new()
        var.name, var.type = 'p', 'SINGLE_PROP'
        var.targets[0].id = cube
        var.targets[0].data_path = '["power"]'
        driver.expression = 'p * 200'
        local array = cube.modifiers.new('Array', 'ARRAY')
        array.driver_add('count').driver.expression = 'floor(frame / 50) + 3'
        bpy.context.view_layer.update()
        report(lamp.data.energy, cube.dimensions.x)
    """) as report:
        assert report == "100.0 6.0"
        assert bpy.data.objects["Cube"].id_properties_ui("power").as_dict()["max"] == 1


def test_an_expression_may_come_before_its_variable(brief):
    with brief("""
        local driver = bpy.data.objects.Cube.driver_add('location', 0).driver
        driver.expression = 'height * 2'
        local var = driver.variables.new()
        var.name, var.type = 'height', 'TRANSFORMS'
        var.targets[0].id = bpy.data.objects.Light
        var.targets[0].transform_type = 'LOC_Z'
    """):
        assert position(bpy.data.objects["Cube"]) == near(2 * bpy.data.objects["Light"].location.z, 0, 0)


def test_an_action_from_curves_goes_into_the_nla(brief):
    with brief("""
        local animation = bpy.data.objects.Cube.animation_data_create()
        local action = bpy.data.actions.new('Rise')
        animation.action = action
        local curve = action.fcurves.new({data_path = 'location', index = 2})
        curve.keyframe_points.add(2)
        curve.keyframe_points.foreach_set('co', {0, 0, 10, 3})
        curve.update()
        animation.nla_tracks.new().strips.new('Rise', 20, action).scale = 2
        animation.action = nil
        bpy.context.scene.frame_set(30)
    """):
        assert position(bpy.data.objects["Cube"]) == near(0, 0, 1.5)


def test_the_compositor_as_blender_4_has_it_works_on_any_version(start_up):
    with Transaction(Settings()) as transaction:
        transaction.tools()["execute_lua"].run({"code": COMPOSITE}, Cancel())
        tree = getattr(start_up, "compositing_node_group", None) or start_up.node_tree
        assert [link.from_node.type for link in tree.links] == ["R_LAYERS", "GLARE"]
        assert tree.links[1].to_socket.type == "RGBA"
        left = transaction.revert()
    if bpy.app.version < (5, 0):
        assert (start_up.use_nodes, len(start_up.node_tree.nodes), len(left)) == (False, 2, 1)
    else:
        assert (start_up.compositing_node_group, bpy.data.node_groups[:], left) == (None, [], [])


def test_titles_in_the_sequencer(brief, tmp_path):
    PIL.Image.new("RGB", (2, 2)).save(tmp_path / "logo.png")
    with brief("""
        local editor = bpy.context.scene.sequence_editor_create()
        local logo = editor.sequences.new_image('Logo', '//logo.png', 1, 1)
        logo.frame_final_duration, logo.transform.scale_x = 40, 0.5
        local title = editor.sequences.new_effect('Title', 'TEXT', 2, 11, {frame_end = 41})
        title.text, title.font_size, title.blend_alpha = 'The End', 90, 0
        title.keyframe_insert('blend_alpha', {frame = 11})
        local black = editor.strips.new_effect('Black', 'COLOR', 3, 31, {length = 20})
        editor.strips.new_effect('Fade', 'CROSS', 4, 31, {length = 10, input1 = logo, input2 = black})
        report(#editor.sequences_all, title.frame_final_end, black.frame_final_end)
    """) as report:
        editor = bpy.context.scene.sequence_editor
        strips = editor.strips if hasattr(editor, "strips") else editor.sequences
        assert (report, strips["Title"].text, strips["Fade"].input_1.name) == ("4 41 51", "The End", "Logo")


def test_view_layers(brief):
    with brief("""
        local layer = bpy.context.scene.view_layers.new('Matte')
        layer.use_pass_z = true
        layer.layer_collection.children['Collection'].holdout = true
        bpy.context.view_layer.aovs.add().name = 'Dirt'
        bpy.context.scene.view_layers.remove(bpy.context.scene.view_layers.new('Spare'))
        bpy.context.view_layer.name = 'Beauty'
        bpy.data.objects.Cube.select_set(false)
    """):
        first, matte = bpy.context.scene.view_layers
        assert (first.aovs.keys(), matte.layer_collection.children[0].holdout) == (["Dirt"], True)


def test_a_negative_frame_comes_back(brief):
    bpy.context.scene.frame_set(-10)
    with brief("bpy.context.scene.frame_set(5)"):
        assert bpy.context.scene.frame_current == 5


def test_light_linking(brief):
    with brief("""
        local lit, lamp = bpy.data.collections.new('Lit'), bpy.data.objects.Light
        lit.objects.link(bpy.data.objects.Cube)
        lamp.light_linking.receiver_collection, lamp.light_linking.blocker_collection = lit, lit
        lit.collection_objects[0].light_linking.link_state = 'EXCLUDE'
        bpy.data.collections.Collection.collection_objects[0].light_linking.link_state = 'EXCLUDE'
        lamp.lightgroup = bpy.context.view_layer.lightgroups.add({name = 'Key'}).name
    """):
        lamp = bpy.data.objects["Light"]
        (member,) = lamp.light_linking.receiver_collection.collection_objects
        assert member.light_linking.link_state == "EXCLUDE"
        assert bpy.context.view_layer.lightgroups.keys() == [lamp.lightgroup] == ["Key"]


def test_a_curve_that_was_on_screen_before_is_followed(brief):
    bpy.ops.curve.primitive_nurbs_path_add(location=(0, 5, 0))
    bpy.context.view_layer.update()
    with brief("""
        local follow = bpy.data.objects.Cube.constraints.new('FOLLOW_PATH')
        follow.target, follow.use_fixed_location, follow.offset_factor = bpy.data.objects.NurbsPath, true, 1
    """):
        assert position(bpy.data.objects["Cube"]) == near(2, 5, 0)


def test_what_a_light_excludes_outlasts_a_change_of_members_that_is_taken_back(brief):
    held = bpy.data.collections["Collection"]
    held.children.link(bpy.data.collections.new("Inner"))
    for entry in held.collection_objects:
        entry.light_linking.link_state = "EXCLUDE"
    with brief("""
        local held = bpy.data.collections.Collection
        held.collection_children[0].light_linking.link_state = 'EXCLUDE'
        held.objects.unlink(held.objects[0])
    """):
        assert held.collection_children[0].light_linking.link_state == "EXCLUDE"
    assert [entry.light_linking.link_state for entry in held.collection_objects] == ["EXCLUDE"] * 3


def test_an_actions_range_follows_its_keys_again_once_it_is_taken_back(brief):
    for frame in (1, 8):
        bpy.data.objects["Cube"].keyframe_insert("location", index=0, frame=frame)
    with brief("""
        local action = bpy.data.objects.Cube.animation_data.action
        action.fcurves[0].keyframe_points[1].co_ui = {20, 0}
        action.frame_range = {2, 5}
        action.use_frame_range = false
    """):
        assert bpy.data.actions[0].frame_range[:] == (1, 20)


def test_a_curve_that_gave_no_number_is_taken_back(brief):
    bpy.data.objects["Cube"].keyframe_insert("scale", index=0, frame=1)
    bpy.context.scene.frame_set(9)
    animation = bpy.data.objects["Cube"].animation_data
    (curve,) = animated.playing_curves(animation)
    curve.mute, curve.modifiers.new("GENERATOR").poly_order = True, 100
    with brief("bpy.data.objects.Cube.animation_data.action.fcurves[0].mute = false"):
        assert math.isnan(bpy.data.objects["Cube"].scale.x)


def test_a_value_comes_back_that_a_muted_track_overwrote_once_it_was_on(brief):
    lens = bpy.data.cameras["Camera"]
    lens.keyframe_insert("dof.focus_distance", frame=1)
    track = lens.animation_data.nla_tracks.new()
    track.strips.new("Far", 1, lens.animation_data.action)
    track.mute, lens.animation_data.action, lens.dof.focus_distance = True, None, 7
    with brief("bpy.data.cameras.Camera.animation_data.nla_tracks[0].mute = false"):
        assert lens.dof.focus_distance == 10


def test_the_outline_that_help_gives_is_drawn_and_taken_back(start_up, brief, lua, tmp_path):
    start_up.render.engine, start_up.cycles.samples, start_up.cycles.use_denoising = "CYCLES", 1, False
    start_up.render.resolution_x = start_up.render.resolution_y = 48
    code = Tools().world("help", topic="toon cel outline")["inLua"].replace("{0, 0, 0}", "{0, 1, 0}")
    with brief(f"{code}\n lines.new('Creases').select_silhouette = false"):
        assert start_up.view_layers[0].freestyle_settings.linesets.keys() == ["LineSet", "Creases"]
    lua(code)
    Tools(allowed_folders=[tmp_path]).world("render", file="toon.png", quality="file")
    with PIL.Image.open(tmp_path / "toon.png") as picture:
        assert any(green > red + 40 for red, green, *_ in np.array(picture).reshape(48 * 48, -1).tolist())


def test_freestyle_stays_off_where_it_would_run_the_file_s_scripts(start_up, lua):
    start_up.view_layers[0].freestyle_settings.mode = "SCRIPT"
    refused("would run Python", lua, "bpy.context.scene.render.use_freestyle = true")
    refused("would run Python", Tools().world, "set_render", properties={"use_freestyle": True})


def test_a_line_set_that_came_and_went_leaves_no_style(brief):
    with brief("""local lines = bpy.context.view_layer.freestyle_settings.linesets
        local made = lines.new('Ink'); pcall(function() lines.remove(made) end)"""):
        assert len(bpy.data.linestyles) == 2
