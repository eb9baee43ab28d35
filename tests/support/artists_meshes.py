"""Meshes as a user has them, made with plain bpy."""

import bpy

# isort: split
import bmesh
from mathutils import Matrix


def mesh_object(name, build):
    shape = bmesh.new()
    shape.loops.layers.uv.new("UVMap")
    build(shape)
    shape.to_mesh(mesh := bpy.data.meshes.new(name))
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    return obj


def cube(name="Box", at=(0, 0, 0)):
    return mesh_object(
        name, lambda bm: bmesh.ops.create_cube(bm, size=1, matrix=Matrix.Translation(at), calc_uvs=True)
    )


def ball(name="Ball", segments=16):
    size = {"u_segments": segments, "v_segments": segments // 2, "radius": 1}
    return mesh_object(name, lambda bm: bmesh.ops.create_uvsphere(bm, **size, calc_uvs=True))


def rework(obj, change):
    shape = bmesh.new()
    shape.from_mesh(obj.data)
    change(shape)
    shape.to_mesh(obj.data)
    return obj


def dressed(obj):
    """With a key that lifts it by a metre, weights on every vertex, and a material."""
    obj.shape_key_add(name="Basis")
    key = obj.shape_key_add(name="Lift")
    key.value = 0
    key.keyframe_insert("value", frame=1)
    for point in key.data:
        point.co.z += 1
    obj.vertex_groups.new(name="All").add(range(len(obj.data.vertices)), 0.5, "REPLACE")
    obj.data.materials.append(bpy.data.materials.new("Skin"))
    return obj


def assert_still_dressed(obj):
    keys = obj.data.shape_keys
    assert keys.animation_data.action
    for vertex, basis, lifted in zip(obj.data.vertices, *(key.data for key in keys.key_blocks), strict=True):
        assert (basis.co - vertex.co).length < 1e-5
        assert (obj.matrix_world.to_3x3() @ (lifted.co - basis.co)).z > 0.999
        assert abs(vertex.groups[0].weight - 0.5) < 1e-5
    assert obj.data.uv_layers.keys() == ["UVMap"]
    assert obj.data.materials[0].name == "Skin"


def edit_mode(obj, chosen=lambda face: False):
    """Enter Edit Mode, with the faces that are `chosen` selected."""
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="FACE")
    bpy.ops.mesh.select_all(action="DESELECT")
    for face in bmesh.from_edit_mesh(obj.data).faces:
        face.select_set(bool(chosen(face)))
    return obj
