"""`join`, copies and physics on objects as artists leave them."""

import math

import bpy
import pytest
from mathutils import Matrix, Vector

from support.scenes import near, position, refused


def posts(obj, what="GeometryNodeMeshCube"):
    """Geometry nodes that show only instances: one on each vertex."""
    tree = bpy.data.node_groups.new("Posts", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", what, "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    given, post, spread, out = map(tree.nodes.new, kinds)
    tree.links.new(given.outputs[0], spread.inputs["Points"])
    tree.links.new(post.outputs[0], spread.inputs["Instance"])
    tree.links.new(spread.outputs[0], out.inputs[0])
    obj.modifiers.new("Posts", "NODES").node_group = tree


def test_join_realises_instances_and_takes_text_once(tools, scene):
    posts(tools.spawn("Fence", "plane", scale=4))
    label = bpy.data.objects.new("Label", bpy.data.curves.new("Label", "FONT"))
    scene.collection.objects.link(label)
    letters = len(label.to_mesh().polygons)
    tools.world("join", "Fence", targetNames=["Label"])
    joined = bpy.data.objects["Fence"]
    assert len(joined.data.polygons) == 4 * 6 + letters
    assert max(vertex.co.x for vertex in joined.data.vertices) == pytest.approx(4)


def test_join_refuses_instances_that_are_no_meshes(tools):
    posts(tools.spawn("Dust", "plane"), "GeometryNodePoints")
    refused("instances of", tools.world, "join", "Dust")


def test_join_keeps_each_parts_default_uv_map_and_those_that_materials_name(tools):
    first, second = tools.spawn("A", "plane", color="red"), tools.spawn("B", "plane", x=3, color="blue")
    second.data.uv_layers[0].name = "Atlas"
    second.active_material.node_tree.nodes.new("ShaderNodeUVMap").uv_map = "Atlas"
    for obj in (first, second):
        lightmap = obj.data.uv_layers.new(name="Lightmap")
        lightmap.uv.foreach_set("vector", [0.25] * 8)
        lightmap.active = True
    tools.world("join", "A", targetNames=["B"])
    layers = bpy.data.objects["A"].data.uv_layers
    spans = {
        layer.name: [max(uv.vector.x for uv in layer.uv[at : at + 4]) for at in (0, 4)] for layer in layers
    }
    assert spans == {"UVMap": [1, 1], "Lightmap": [0.25, 0.25], "Atlas": [0, 1]}
    assert layers["UVMap"].active_render


def test_a_joined_prop_stays_on_its_bone(tools):
    bpy.ops.object.armature_add()
    rig, sword = bpy.context.object, tools.spawn("Sword", x=1)
    sword.parent, sword.parent_type, sword.parent_bone = rig, "BONE", "Bone"
    before = position(sword)
    tools.world("join", "Sword", targetNames=[tools.spawn("Gem").name])
    joined = bpy.data.objects["Sword"]
    assert (joined.parent_bone, position(joined)) == ("Bone", near(*before))


def test_mirrored_objects_stay_upright_in_a_ring(tools, scene):
    tools.spawn("Chair", scaleX=-1)
    tools.world("arrange", "Chair", layout="ring", count=4)
    bpy.context.view_layer.update()
    assert [obj.matrix_world[2][2] for obj in scene.objects] == pytest.approx([1] * 4, abs=1e-5)


def test_many_copies_and_renames_in_one_script_keep_clear_of_names_in_use(tools, scene):
    tools.spawn("A"), tools.spawn("A.002")
    tools.lua("""
        coreai_world_duplicate('A') coreai_world_spawn{prefab='cube', name='A.004'}
        for i = 1, 20 do coreai_world_rename(coreai_world_duplicate('A'), 'B' .. i) end
    """)
    assert len(scene.objects) == 24
    script = "for i = 1, 20 do coreai_world_rename('B' .. i, 'C' .. math.min(i, 19)) end"
    refused("in use", tools.lua, script)


def drop(tools, scene, *components):
    scene.frame_end = 40
    tools.spawn("Floor", z=-0.5, scaleX=12, scaleY=12)
    tools.component("add", "Floor", componentType="boxcollider")
    block = tools.spawn("Block", z=0.3)
    bpy.context.view_layer.update()
    block.data.transform(Matrix.Translation((1.5, 0.5, 0.5)))
    return block, [str(tools.component("add", "Block", componentType=kind)) for kind in components]


def test_a_body_whose_origin_is_to_one_side_lands_flat(tools, scene):
    block, _ = drop(tools, scene, "rigidbody", "boxcollider")
    tools.world("duplicate", "Block", newName="Twin", y=3)
    for frame in range(1, 41):
        scene.frame_set(frame)
    for obj, y in ((block, 0), (bpy.data.objects["Twin"], 3)):
        assert position(obj) == near(0, y, 0, within=0.03)
        assert (obj.matrix_world.to_3x3() @ Vector((0, 0, 1))).angle((0, 0, 1)) < math.radians(1)
    for kind in ("rigidbody", "boxcollider"):
        tools.component("remove", "Block", componentType=kind)
    assert (position(block), len(block.constraints)) == (near(0, 0, 0.3), 0)


def test_the_model_is_told_where_an_origin_is_the_centre_of_mass(tools, scene):
    _, results = drop(tools, scene, "boxcollider", "rigidbody")
    assert "centre of mass" in results[1]


def test_an_appended_body_joins_the_scenes_physics(tools, tmp_path):
    tools.spawn("Ball", z=10)
    tools.component("add", "Ball", componentType="rigidbody", properties={"mass": 7})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit.blend"), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend")) as (_, wanted):
        wanted.objects = ["Ball"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    refused("no body in this scene", tools.examine, "simulate")
    tools.component("add", "Ball", componentType="rigidbody")
    assert tools.examine("simulate", seconds=0.5)["bodies"][0]["z"] < 9.5
    assert wanted.objects[0].rigid_body.mass == 7


def test_a_body_collides_by_its_modifiers_only_while_they_are_the_same_at_every_frame(tools):
    wall = tools.spawn("Wall")
    wall.modifiers.new("Array", "ARRAY")
    tools.component("add", "Wall", componentType="meshcollider")
    assert wall.rigid_body.mesh_source == "FINAL"
    tools.world("modifier", "Wall", kind="boolean", reference=tools.spawn("Hole", x=0.7).name)
    assert wall.rigid_body.mesh_source == "BASE"


def _with_a_shape_key(obj):
    obj.shape_key_add()


def _with_a_wave(obj):
    obj.modifiers.new("Wave", "WAVE").height = 0.001


def _with_a_keyed_bevel(obj):
    obj.modifiers.new("Bevel", "BEVEL").keyframe_insert("width")


@pytest.mark.parametrize("deform", [_with_a_shape_key, _with_a_wave, _with_a_keyed_bevel])
def test_a_mesh_that_may_deform_is_never_a_body_itself_and_still_falls_and_bears(tools, deform):
    meshes = tools.spawn("Slab", z=0.5), tools.spawn("Jelly", z=3)
    for obj, component in zip(meshes, ("meshcollider", "rigidbody"), strict=True):
        deform(obj)
        assert "the shape that it has now" in str(tools.component("add", obj.name, componentType=component))
    assert [obj.rigid_body for obj in meshes] == [None, None]
    for frame in range(1, 60):
        bpy.context.scene.frame_set(frame)
    assert meshes[1].matrix_world.translation.z == pytest.approx(1.5, abs=0.03)


def test_join_says_which_instances_of_its_parts_collection_change(tools):
    tools.spawn("Trunk", collection="Tree")
    forest = tools.spawn("Forest", "empty")
    forest.instance_type, forest.instance_collection = "COLLECTION", bpy.data.collections["Tree"]
    assert 'change too: "Forest"' in tools.world("join", tools.spawn("Rock").name, targetNames=["Trunk"])


def test_a_bevel_in_metres_is_no_change_with_time(tools):
    tools.spawn("Brick", z=2, scaleX=2)
    tools.world("modifier", "Brick", kind="bevel")
    assert any(each.type == "NODES" for each in bpy.data.objects["Brick"].modifiers)
    assert "has now" not in str(tools.component("add", "Brick", componentType="rigidbody"))
