"""Scripts as a model wrote them for artists' briefs, where the first try must be right."""

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from PIL import Image

from coreai_addon.lua.sandbox import Limits
from support import rigs
from support.scenes import Tools, refused


def test_what_a_driver_sets_is_read_afresh_within_a_script(tools):
    tools.spawn("Big"), tools.spawn("Small"), tools.spawn("Pin", x=1, stringValue="Small")
    said = tools.lua("""
        local variables = {{name = 'a', object = 'Big', path = 'fz'}}
        report(coreai_world_driver('Small', 'fz', '-2 * a', {variables = variables}))
        coreai_world_change('Big', {fz = 10})
        report(coreai_scene_get_transform('Small').rotation.z)
        coreai_world_change('Big', {fz = 45})
        report(coreai_scene_get_transform('Pin').position.y)
        coreai_world_change('Big', {fz = 20})
        report(coreai_scene_inspect('Small').rotation[3])""")
    assert said.splitlines() == ['A driver sets fz of "Small".', "-20", "-1", "-40"]


def bend_of_top(obj):
    """How far the shading of its upward faces leans."""
    bpy.context.view_layer.update()
    mesh = obj.evaluated_get(bpy.context.view_layer.depsgraph).data
    corners = [corner for face in mesh.polygons if face.normal.z > 0.999 for corner in face.loop_indices]
    return max(1 - mesh.corner_normals[corner].vector.z for corner in corners)


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_flat_face_stays_flat_around_a_hole(tools, is_shared):
    tools.world("extrude", "Plate", outline=[[-1, -1], [1, -1], [1, 1], [-1, 1]], height=0.1, color="red")
    plate = bpy.data.objects["Plate"]
    tools.spawn("Hole", "cylinder")
    if is_shared:
        tools.world("duplicate", "Plate"), tools.world("duplicate", "Hole")
    tools.world("modifier", "Plate", kind="boolean", reference="Hole")
    assert is_shared or bend_of_top(plate) < 1e-4
    assert 'destroy removes them: "Hole"' in tools.world("apply_modifiers", "Plate")
    assert bend_of_top(plate) < 1e-4
    assert [bool(slot.material) for slot in plate.material_slots] == [True]


def test_nothing_shows_through_a_coarse_cloth(tools):
    bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 1))
    bust = bpy.context.object
    tools.spawn("Floor", "plane", scale=30)
    silk = tools.spawn("Silk", "plane", z=2.1, scale=4, fz=20)
    tools.world("cloth", "Silk", fabric="silk", resolution=16, seconds=1)
    assert not BVHTree.FromBMesh(rigs.evaluated(silk)).overlap(BVHTree.FromBMesh(rigs.evaluated(bust)))
    assert rigs.points(silk)[:, 2].max() < 2.15
    assert "intersects" not in str(tools.examine("check", "Silk"))
    silk.location.z -= 0.1
    checked = tools.examine("check", "Silk")
    assert checked["findings"] == []
    assert any("draped" in each["why"] for each in checked["possible"])


@pytest.mark.any_bpy
def test_nothing_shows_through_a_live_cloth_as_it_plays(tools, scene):
    bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 1))
    bust = bpy.context.object
    bust.modifiers.new("Smooth", "SUBSURF")
    silk = tools.spawn("Silk", "plane", z=2.1, scale=4, fz=20)
    tools.world("cloth", "Silk", fabric="silk", resolution=24, seconds=0, live=True)
    for frame in range(1, 25):
        scene.frame_set(frame)
    assert rigs.points(silk)[:, 2].min() < 1.5
    assert not BVHTree.FromBMesh(rigs.evaluated(silk)).overlap(BVHTree.FromBMesh(rigs.evaluated(bust)))


def test_a_snapshot_leaves_no_gap_among_the_layers_objects(tools):
    tools.spawn("Box")
    tools.snapshot(direction="four")
    assert [obj.name for obj in bpy.context.view_layer.objects[:]] == ["Box"]


def test_snow_that_began_before_the_first_frame_is_in_later_frames(scene, tmp_path):
    bpy.ops.object.camera_add(location=(0, -5, 0), rotation=(np.pi / 2, 0, 0))
    Tools(allowed_folders=[str(tmp_path)]).lua(f"""
        coreai_world_spawn{{prefab = 'plane', name = 'Cloud', z = 6, scale = 3}}
        coreai_component_add('Cloud', 'particlesystem', {{count = 2000, lifetime = 6, speed = 0, size = 0.3}})
        local snow = bpy.data.objects.Cloud.particle_systems[0].settings
        snow.frame_start = -140; snow.effector_weights.gravity = 0.15
        for _, frame in ipairs{{1, 12}} do
          coreai_world_render([[{tmp_path}/]] .. frame .. '.png',
            {{width = 32, height = 32, samples = 1, frame = frame, transparent = true, camera = 'Camera'}})
        end""")
    first, later = (np.array(Image.open(tmp_path / f"{frame}.png"))[..., 3].mean() for frame in (1, 12))
    assert first > 50
    assert later == pytest.approx(first, rel=0.4)


def test_fields_are_taken_as_help_lists_them(tools):
    tools.lua("""
        coreai_world_tube('Pipe', {{0, 0, 0}, {0, 0, 1}}, 0.25, {color = 'red'})
        coreai_component_add('Pipe', 'rigidbody', {properties = {mass = 5}})""")
    pipe = tools.examine("inspect", "Pipe")
    assert (pipe["size"], pipe["components"]["rigidbody"]["mass"]) == ([0.5, 0.5, 1], 5)


def test_a_script_gets_no_note_that_it_has_outdated(tools):
    glow = "coreai_world_nodes{material = 'Glow', nodes = {{name = 'e', type = 'Emission'}}}"
    tools.spawn("Box")
    used = "; bpy.data.objects.Box.data.materials.append(bpy.data.materials.Glow); coreai_world_unwrap('Box')"
    assert tools.lua(glow + used) == "Lua executed successfully"
    assert "only once something uses it" in tools.lua(glow.replace("Glow", "Spare"))


def test_custom_properties_and_a_bones_axes_are_read(tools):
    tools.world("armature", "Rig", bones=[{"name": "Arm", "head": [0, 0, 0], "tail": [0, 0, 2]}])
    said = tools.lua("""
        local rig = bpy.data.objects.Rig
        rig['open'] = 0.25
        rig.id_properties_ui('open').update({min = 0, max = 3})
        report(rig.id_properties_ui('open').as_dict().max)
        report(math.floor(rig.pose.bones.Arm.y_axis.z + 0.5), rig.data.bones.Arm.vector.z)""")
    assert list(map(float, said.split())) == [3, 1, 2]
    assert tools.examine("inspect", "Rig")["customProperties"] == {"open": 0.25}


def test_inspect_shows_a_limit_of_zero_and_the_passes(tools, scene):
    tools.spawn("Door").constraints.new("LIMIT_LOCATION").use_max_x = True
    settings = tools.examine("inspect", "Door")["constraintSettings"]["Limit Location"]
    assert (settings["max_x"], "min_x" in settings) == (0, False)
    scene.view_layers[0].use_pass_z = True
    assert tools.examine("inspect")["passes"] == ["z"]


def test_inspect_gives_one_colour_for_a_shader_in_a_group(tools):
    material = bpy.data.materials.new("Jade")
    material.use_nodes = True
    tools.spawn("Box").data.materials.append(material)
    group = bpy.data.node_groups.new("Jade", "ShaderNodeTree")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    shader = group.nodes.new("ShaderNodeBsdfPrincipled")
    shader.inputs["Base Color"].default_value, shader.inputs["Roughness"].default_value = (0, 1, 0, 1), 0.25
    group.links.new(shader.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    tree = material.node_tree
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    (node := tree.nodes.new("ShaderNodeGroup")).node_tree = group
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs[0])
    shown = tools.examine("inspect", "Box")["components"]["meshrenderer"]
    assert (shown["color"], shown["roughness"]) == ("#00ff00", 0.25)


def test_an_error_says_that_the_objects_which_it_lists_are_gone(tools):
    script = "coreai_world_spawn{prefab = 'cube', name = 'Hook'}; coreai_world_change('Lights', {x = 1})"
    refused('"Hook".*gone again', tools.lua, script)


def test_a_pendulum_does_not_float(tools):
    tools.spawn("Floor", "plane", scale=20), tools.spawn("Pivot", "empty", z=5)
    tools.spawn("Weight", z=-2, stringValue="Pivot")
    assert tools.examine("check")["total"] == 1
    tools.world("keyframe", "Pivot", frame=10, fy=40)
    assert tools.examine("check")["total"] == 0


def test_four_frames_are_two_rows_and_show_nothing_that_is_hidden_from_the_camera(tools):
    tools.spawn("Box", color="blue")
    tools.spawn("Shell", scale=1.2, color="red").visible_camera = False
    picture = tools.snapshot(frames=[1, 2, 3, 4], targetName="Box", width=240)
    red, _, blue = picture.getpixel((60, 40))
    assert (picture.size, blue > red) == ((240, 180), True)


def test_a_busy_script_is_told_of_its_calls():
    limits = Limits(seconds=10, memory_bytes=1, report_bytes=1, objects=1)
    assert "made 70,000 calls" in str(limits.exceeded("time", 70_000))
    assert "Look for a loop" in str(limits.exceeded("time", 3))
