"""Ordinary briefs, written as one would who knows bpy by heart. Each is checked, then reverted."""

import bpy
import PIL.Image
from mathutils import noise

from support.scenes import near, position, size


def evaluated(name):
    return bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())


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


def test_a_removed_node_comes_back_unselected(brief):
    nodes = bpy.data.materials["Material"].node_tree.nodes
    nodes["Principled BSDF"].select = False
    with brief("bpy.data.materials.Material.node_tree.nodes.clear()"):
        assert not nodes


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
        sky.sky_type = 'NISHITA'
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


def test_hair_wind_and_cloth(brief):
    with brief("""
        local cube = bpy.data.objects.Cube
        cube.modifiers.new('Cloth', 'CLOTH').settings.mass = 0.5
        cube.modifiers.new('Grass', 'PARTICLE_SYSTEM')
        local settings = cube.particle_systems[0].settings
        settings.type = 'HAIR'
        settings.count, settings.hair_length = 50, 0.25
        local wind = bpy.data.objects.new('Wind', nil)
        bpy.context.collection.objects.link(wind)
        wind.field.type = 'WIND'
        wind.field.strength = 5
    """):
        assert len(evaluated("Cube").particle_systems[0].particles) == 50
        assert bpy.data.objects["Cube"].modifiers["Cloth"].settings.mass == 0.5
        assert (bpy.data.objects["Wind"].field.strength, bpy.data.objects["Cube"].field.type) == (5, "NONE")


def test_a_lattice_and_a_painted_image(brief):
    with brief("""
        local cage = bpy.data.objects.new('Cage', bpy.data.lattices.new('Cage'))
        bpy.context.collection.objects.link(cage)
        for _, point in ipairs(cage.data.points) do point.co_deform = point.co_deform + {0, 0, 1} end
        bpy.data.objects.Cube.modifiers.new('Cage', 'LATTICE').object = cage
        local image = bpy.data.images.new('Dot', 1, 1)
        image.pixels = {1, 0, 0, 1}
        image.use_fake_user = true
    """):
        assert round(min(vertex.co.z for vertex in evaluated("Cube").data.vertices), 4) == 0
        assert bpy.data.images["Dot"].packed_file
        assert bpy.data.images["Dot"].pixels[:] == (1, 0, 0, 1)


def test_merging_materials_and_applying_a_modifier(brief):
    with brief("""
        local cube = bpy.data.objects.Cube
        cube.active_material.user_remap(bpy.data.materials.new('Shared'))
        cube.modifiers.new('Array', 'ARRAY').count = 3
        cube.data = bpy.data.meshes.new_from_object(cube.evaluated_get(bpy.context.evaluated_depsgraph_get()))
        cube.modifiers.clear()
        cube.data.uv_layers[0].name = 'Atlas'
    """):
        mesh = bpy.data.objects["Cube"].data
        assert (len(mesh.polygons), mesh.materials[0].name, mesh.uv_layers[0].name) == (18, "Shared", "Atlas")


def test_sparks_in_the_wind(brief):
    with brief("""
        local sparks = bpy.context.object.modifiers.new('Sparks', 'PARTICLE_SYSTEM').particle_system.settings
        sparks.count, sparks.frame_end, sparks.normal_factor = 8, 1, 0
        sparks.physics_type = 'NEWTON'
        sparks.effector_weights.gravity = 0
        local wind = bpy.data.objects.new('Wind', nil)
        bpy.context.collection.objects.link(wind)
        wind.field.type = 'WIND'
        wind.field.strength, wind.field.use_max_distance, wind.field.distance_max = 200, true, 50
    """):
        for frame in range(1, 7):
            bpy.context.scene.frame_set(frame)
        assert min(each.location.z for each in evaluated("Cube").particle_systems[0].particles) > 1
        bpy.context.scene.frame_set(1)


def test_a_simulation_zone(brief):
    with brief("""
        local tree = bpy.data.node_groups.new('Rise', 'GeometryNodeTree')
        for _, side in ipairs({'INPUT', 'OUTPUT'}) do
          tree.interface.new_socket('Geometry', {in_out = side, socket_type = 'NodeSocketGeometry'})
        end
        local chain = {}
        for kind in ('NodeGroupInput GeometryNodeSimulationInput GeometryNodeSetPosition '
            .. 'GeometryNodeSimulationOutput NodeGroupOutput'):gmatch('%S+') do
          chain[#chain + 1] = tree.nodes.new(kind)
        end
        chain[2].pair_with_output(chain[4])
        chain[4].state_items.new('FLOAT', 'Age')
        chain[3].inputs['Offset'].default_value = {0, 0, 1}
        for i = 1, 4 do tree.links.new(chain[i].outputs['Geometry'], chain[i + 1].inputs['Geometry']) end
        local cube = bpy.data.objects.Cube
        cube.modifiers.new('Rise', 'NODES').node_group = tree
        for frame = 1, 3 do bpy.context.scene.frame_set(frame) end
        report(cube.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices[0].co.z)
    """) as report:
        assert report == "4.0"


def test_terrain_from_noise_and_a_table_that_counts_from_0(brief):
    with brief("""
        local points = {}
        for i, vertex in ipairs(bpy.data.objects.Cube.data.vertices) do
          points[i] = vertex.co + Vector{0, 0, mathutils.noise.noise(vertex.co * 0.3)}
        end
        bpy.data.meshes.new('Hills').from_pydata(points, {}, {{[0] = 0, 1, 2}})
    """):
        hills, corners = bpy.data.meshes["Hills"], [each.co for each in bpy.data.meshes["Cube"].vertices]
        assert [each.co.z for each in hills.vertices] == near(
            *(at.z + noise.noise(at * 0.3) for at in corners)
        )
        assert hills.polygons[0].vertices[:] == (0, 1, 2)


def test_the_last_material_takes_its_slot_along(brief):
    bpy.data.meshes["Cube"].materials.clear()
    with brief("""
        local materials = bpy.data.meshes.Cube.materials
        materials.append(bpy.data.materials.Material)
        report(materials.pop().name, #bpy.data.objects.Cube.material_slots)
    """) as report:
        assert report == "Material 0"
