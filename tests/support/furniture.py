"""Things to place and to check, made with Blender's own data API."""

import math

import bmesh
import bpy
from mathutils import Matrix


def add(name, data=None, at=(0, 0, 0), parent=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.location, obj.parent = at, parent
    return obj


def _mesh(name, build):
    geometry, mesh = bmesh.new(), bpy.data.meshes.new(name)
    build(geometry)
    geometry.to_mesh(mesh)
    geometry.free()
    return mesh


def block(name, size=(1, 1, 1), at=(0, 0, 0.5), parent=None):
    matrix = Matrix.Diagonal((*size, 1))
    return add(name, _mesh(name, lambda mesh: bmesh.ops.create_cube(mesh, size=1, matrix=matrix)), at, parent)


def ground(name="Floor", width=20, height=lambda x, y: 0, cuts=1):
    def build(mesh):
        bmesh.ops.create_grid(mesh, x_segments=cuts, y_segments=cuts, size=width / 2)
        for vertex in mesh.verts:
            vertex.co.z = height(*vertex.co.xy)

    return add(name, _mesh(name, build))


def hills(x, y):
    return math.sin(x / 3) + math.cos(y / 4)


def table(name="Table", at=(0, 0, 0)):
    """1.6 by 1 m, with its top at 0.75."""
    group = add(name, at=at)
    block(f"{name} top", (1.6, 1, 0.05), (0, 0, 0.725), group)
    for x in (-0.7, 0.7):
        for y in (-0.4, 0.4):
            block(f"{name} leg", (0.06, 0.06, 0.72), (x, y, 0.36), group)
    return group


def chair(name="Chair", at=(0, 0, 0)):
    """With its seat at 0.45, and its back at +Y."""
    group = add(name, at=at)
    block(f"{name} seat", (0.5, 0.5, 0.45), (0, 0, 0.225), group)
    block(f"{name} back", (0.5, 0.1, 0.6), (0, 0.2, 0.7), group)
    return group


def crate(name="Crate", at=(0, 0, 0)):
    """1 m across and open, with its inner floor at 0.1."""
    group = add(name, at=at)
    block(f"{name} floor", (1, 1, 0.1), (0, 0, 0.05), group)
    for side in (-0.475, 0.475):
        block(f"{name} side", (0.05, 1, 0.6), (side, 0, 0.3), group)
        block(f"{name} side", (1, 0.05, 0.6), (0, side, 0.3), group)
    return group


def extent(obj):
    """The lowest and the highest corner of the evaluated vertices, children included."""
    graph = bpy.context.evaluated_depsgraph_get()
    parts = [part.evaluated_get(graph) for part in (obj, *obj.children_recursive) if part.type == "MESH"]
    axes = list(zip(*(part.matrix_world @ v.co for part in parts for v in part.data.vertices), strict=True))
    return tuple(map(min, axes)), tuple(map(max, axes))


def foot(obj):
    return extent(obj)[0][2]
