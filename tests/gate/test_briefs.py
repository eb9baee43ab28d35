"""Ordinary briefs, written as one would who knows bpy by heart. Each is checked, then reverted."""

import math
from contextlib import contextmanager

import bpy
import PIL.Image
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction
from support.scenes import assert_unchanged, near, position, size, state


@pytest.fixture
def brief(tmp_path):
    """Runs a script on Blender's own start-up scene, and gives its report."""
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    # Its sockets are out of date until any tree is first edited.
    nodes = bpy.data.materials["Material"].node_tree.nodes
    nodes.remove(nodes.new("NodeFrame"))

    @contextmanager
    def run(code):
        before = state()
        with Transaction(Settings(allowed_folders=[tmp_path])) as transaction:
            yield transaction.tools()["execute_lua"].run({"code": code}, Cancel()).value
            assert transaction.revert() == []
        assert_unchanged(before)

    return run


def evaluated(name):
    return bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())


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


def test_a_node_material(brief, tmp_path):
    PIL.Image.new("RGB", (2, 2)).save(tmp_path / "rough.png")
    with brief("""
        local mat = bpy.data.materials.get('Rust') or bpy.data.materials.new({name = 'Rust'})
        mat.use_nodes = true
        local nodes, links = mat.node_tree.nodes, mat.node_tree.links
        nodes:clear()
        local out = nodes.new({type = 'ShaderNodeOutputMaterial'})
        local bsdf = nodes.new('ShaderNodeBsdfPrincipled')
        local coords, mapping = nodes.new('ShaderNodeTexCoord'), nodes.new('ShaderNodeMapping')
        local noise, ramp = nodes.new('ShaderNodeTexNoise'), nodes.new('ShaderNodeValToRGB')
        local mix, image = nodes.new('ShaderNodeMix'), nodes.new('ShaderNodeTexImage')
        out.location = {400, 0}
        mapping.inputs['Scale'].default_value[2] = 4
        noise.inputs['Scale'].default_value = 8
        ramp.color_ramp.interpolation = 'EASE'
        ramp.color_ramp.elements[0].position = 0.2
        local middle = ramp.color_ramp.elements.new(0.5)
        middle.color = {0.4, 0.1, 0.02, 1}
        mix.data_type, mix.blend_type = 'RGBA', 'MULTIPLY'
        mix.inputs['B'].default_value = {0.5, 0.5, 0.5, 1}
        image.image = bpy.data.images.load('//rough.png', {check_existing = true})
        image.image.colorspace_settings.name = 'Non-Color'
        links.new(coords.outputs['Object'], mapping.inputs['Vector'])
        links.new(mapping.outputs[0], noise.inputs['Vector'])
        links.new(noise.outputs['Fac'], ramp.inputs['Fac'])
        links.new(ramp.outputs['Color'], mix.inputs[6])
        links.new(mix.outputs[2], bsdf.inputs['Base Color'])
        links.new(image.outputs['Color'], bsdf.inputs['Roughness'])
        links.new(bsdf.outputs['BSDF'], out.inputs['Surface'])
        nodes.active = image
        mat.blend_method = 'BLEND'
        local cube = bpy.context.active_object
        cube.data.materials.clear()
        cube.data.materials.append(mat)
        report(bsdf.inputs['Base Color'].links[0].from_node == mix, #links, middle.position)
    """) as report:
        nodes = bpy.data.objects["Cube"].active_material.node_tree.nodes
        assert report == "true 7 0.5"
        assert nodes["Mapping"].inputs["Scale"].default_value[:] == (1, 1, 4)
        assert nodes["Mix"].inputs[7].default_value[0] == 0.5
        assert [stop.position for stop in nodes["Color Ramp"].color_ramp.elements] == near(0.2, 0.5, 1)


def test_the_users_material_and_world(brief):
    with brief("""
        for _, slot in ipairs(bpy.context.object.material_slots) do
          for _, node in ipairs(slot.material.node_tree.nodes) do
            if node.type == 'BSDF_PRINCIPLED' then
              node.inputs['Emission Color'].default_value = {1, 0.5, 0, 1}
              node.inputs['Emission Strength'].default_value = 5
              node.inputs['Emission Strength'].keyframe_insert('default_value', {frame = 1})
            end
          end
        end
        local world = bpy.context.scene.world
        world.use_nodes = true
        local tree = world.node_tree
        local sky = tree.nodes.new('ShaderNodeTexSky')
        sky.sun_elevation = math.rad(10)
        tree.links.new(sky.outputs[0], tree.nodes.get('Background').inputs[0])
        local light = bpy.data.lights.new({name = 'Key', type = 'POINT'})
        light.type = 'AREA'
        light.size, light.energy, light.color = 2, 300, {1, 0.9, 0.8}
        bpy.context.collection.objects.link(bpy.data.objects.new('Key', light))
    """):
        assert bpy.context.scene.world.node_tree.nodes["Background"].inputs[0].is_linked
        assert bpy.data.materials["Material"].node_tree.animation_data.action
        assert bpy.context.scene.objects["Key"].data.size == 2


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


def test_a_mesh_from_data(brief):
    with brief("""
        local n, verts, faces = 4, {}, {}
        for y = 0, n do for x = 0, n do table.insert(verts, Vector({x, y, math.sin(x)})) end end
        for y = 0, n - 1 do for x = 0, n - 1 do
          local i = y * (n + 1) + x
          table.insert(faces, {i, i + 1, i + n + 2, i + n + 1})
        end end
        local mesh = bpy.data.meshes.new('Waves')
        mesh.from_pydata(verts, {}, faces)
        mesh.validate()
        mesh.update({calc_edges = true})
        local uv = mesh.uv_layers.new({name = 'UVMap'})
        local colors = mesh.color_attributes.new({name = 'Col', type = 'FLOAT_COLOR', domain = 'POINT'})
        for _, poly in ipairs(mesh.polygons) do
          poly.use_smooth = true
          for _, li in ipairs(poly.loop_indices) do
            local co = mesh.vertices[mesh.loops[li].vertex_index].co
            uv.data[li].uv = {co.x / n, co.y / n}
          end
        end
        for i, v in ipairs(mesh.vertices) do colors.data[i].color = {v.co.x / n, 0, 0, 1} end
        local obj = bpy.data.objects.new('Waves', mesh)
        bpy.context.collection.objects.link(obj)
        obj.modifiers.new({name = 'Subdivision', type = 'SUBSURF'}).levels = 2
        obj.select_set(true)
        bpy.context.view_layer.objects.active = obj
        local depsgraph = bpy.context.evaluated_depsgraph_get()
        report(#obj.evaluated_get(depsgraph).data.polygons, #mesh.polygons)
    """) as report:
        mesh = bpy.context.object.data
        assert (report, mesh.uv_layers[0].data[2].uv[:]) == ("256 16", (0.25, 0.25))
        assert mesh.color_attributes["Col"].data[4].color[0] == 1


def test_the_users_mesh_with_a_shape_key_and_weights(brief):
    with brief("""
        local cube = bpy.context.object
        local top = {}
        for _, v in ipairs(cube.data.vertices) do
          if (cube.matrix_world * v.co).z > 0 then v.co.z = v.co.z + 1; top[#top + 1] = v.index end
        end
        cube.vertex_groups.new({name = 'Top'}).add(top, 1.0, 'REPLACE')
        cube.shape_key_add({name = 'Basis'})
        local key = cube.shape_key_add({name = 'Lean', from_mix = false})
        for _, i in ipairs(top) do key.data[i].co = key.data[i].co + Vector({2, 0, 0}) end
        key.value = 0.5
        key.keyframe_insert('value', {frame = 1})
        report(cube.vertex_groups['Top'].weight(top[1]), cube.data.vertices[top[1]].groups[0].weight)
    """) as report:
        assert (report, size(bpy.data.objects["Cube"])) == ("1.0 1.0", near(3, 2, 3))


def test_bones(brief):
    bpy.ops.object.armature_add()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = bpy.context.object.data.edit_bones
    upper, lower = bones[0], bones.new("Lower")
    upper.name, upper.tail, lower.tail = "Upper", (0, 0.1, 1), (0, 0, 2)
    lower.parent, lower.use_connect = upper, True
    bpy.ops.object.mode_set(mode="POSE")
    with brief("""
        local rig = bpy.context.object
        local arm = rig.data
        local goal = bpy.data.objects.new('Goal', nil)
        bpy.context.collection.objects.link(goal)
        goal.location = {0, -1, 1}
        local ik = rig.pose.bones['Lower'].constraints.new('IK')
        ik.target, ik.chain_count = goal, 2
        local bone = rig.pose.bones['Upper']
        bone.rotation_mode = 'XYZ'
        bone.rotation_euler = {0.1, 0, 0}
        bone.keyframe_insert('rotation_euler', {frame = 1})
        arm.bones['Upper'].use_deform, arm.display_type, rig.show_in_front = false, 'STICK', true
        local cube = bpy.data.objects['Cube']
        cube.parent = rig
        cube.parent_type, cube.parent_bone = 'BONE', 'Lower'
    """):
        rig = evaluated("Armature")
        assert rig.pose.bones["Lower"].tail[:] == near(0, -1, 1, within=0.01)
        assert (rig.data.bones["Upper"].use_deform, bpy.context.mode) == (False, "POSE")


def test_geometry_nodes(brief):
    with brief("""
        local tree = bpy.data.node_groups.new('Ring', 'GeometryNodeTree')
        tree.interface.new_socket({name = 'Geometry', in_out = 'INPUT', socket_type = 'NodeSocketGeometry'})
        tree.interface.new_socket('Geometry', {in_out = 'OUTPUT', socket_type = 'NodeSocketGeometry'})
        local count = tree.interface.new_socket('Count', {in_out = 'INPUT', socket_type = 'NodeSocketInt'})
        count.default_value, count.min_value = 6, 3
        local function add(kind) return tree.nodes.new(kind) end
        local input, output = add('NodeGroupInput'), add('NodeGroupOutput')
        local circle, instance = add('GeometryNodeMeshCircle'), add('GeometryNodeInstanceOnPoints')
        local realize = add('GeometryNodeRealizeInstances')
        tree.links.new(input.outputs['Count'], circle.inputs['Vertices'])
        tree.links.new(circle.outputs['Mesh'], instance.inputs['Points'])
        tree.links.new(input.outputs['Geometry'], instance.inputs['Instance'])
        tree.links.new(instance.outputs['Instances'], realize.inputs[0])
        tree.links.new(realize.outputs[0], output.inputs['Geometry'])
        local mod = bpy.context.object.modifiers.new('Ring', 'NODES')
        mod.node_group = tree
        mod[count.identifier] = 4
        mod.keyframe_insert('["' .. count.identifier .. '"]', {frame = 1})
        mod['Count'] = 9
        mod.keyframe_insert('["Count"]', {frame = 20})
        report(mod.show_viewport)
    """) as report:
        faces = []
        for frame in (20, 1):
            bpy.context.scene.frame_set(frame)
            faces.append(len(evaluated("Cube").data.polygons))
        assert (report, faces) == ("true", [54, 24])


def test_tidying_up(brief):
    with brief("""
        local props = bpy.data.collections.new('Props')
        bpy.context.scene.collection.children.link(props)
        local cube = bpy.data.objects['Cube']
        for i = 1, 3 do
          local copy = cube.copy()
          copy.data = cube.data.copy()
          copy.name, copy.location.x = ('Crate_%02d'):format(i), i * 3
          props.objects.link(copy)
        end
        for _, obj in ipairs(bpy.data.collections['Collection'].objects) do
          for _, held in ipairs(obj.users_collection) do held.objects.unlink(obj) end
          props.objects.link(obj)
        end
        bpy.data.collections.remove(bpy.data.collections['Collection'])
        local lamp = bpy.data.objects['Light']
        lamp.parent = cube
        lamp.matrix_parent_inverse = cube.matrix_world:inverted()
        for _, obj in ipairs(bpy.context.scene.objects) do
          if obj.type == 'CAMERA' then bpy.data.objects.remove(obj, {do_unlink = true}) end
        end
        bpy.data.materials.remove(bpy.data.materials['Material'])
        bpy.context.view_layer.layer_collection.children['Props'].hide_viewport = true
        coreai_world_change(cube, {z = 4})
        report(#bpy.data.objects, cube.location.z, cube.children[0].name, cube.active_material)
    """) as report:
        assert report == "5 4.0 Light nil"
        assert bpy.data.collections["Props"].objects.keys()[2:] == ["Crate_03", "Cube", "Light"]
        assert bpy.context.scene.collection.children.keys() == ["Props"]
        assert "Camera" not in bpy.context.scene.objects


def test_a_title(brief):
    with brief("""
        local text = bpy.data.curves.new({name = 'Title', type = 'FONT'})
        text.body, text.extrude, text.bevel_depth, text.align_x = 'Größe', 0.1, 0.01, 'CENTER'
        local obj = bpy.data.objects.new('Title', text)
        bpy.context.scene.collection.objects.link(obj)
        obj.matrix_world = Matrix.Translation({0, 0, 3}) * Matrix.Rotation(math.pi / 2, 4, 'X')
        local clouds = bpy.data.textures.new('Bumps', {type = 'CLOUDS'})
        clouds.noise_scale = 0.5
        bpy.data.objects['Cube'].modifiers.new('Displace', 'DISPLACE').texture = clouds
        bpy.context.view_layer.update()
        local lowest = math.huge
        for _, corner in ipairs(obj.bound_box) do
          lowest = math.min(lowest, (obj.matrix_world * Vector(corner)).y)
        end
        report(text.body, ('%.2f'):format(lowest))
    """) as report:
        assert report == "Größe -0.11"
        assert position(bpy.data.objects["Title"]) == near(0, 0, 3)
