"""Objects whose modifiers hold more than their settings: bakes, caches and sculpts."""

from itertools import pairwise

import bpy
import numpy as np
from mathutils import Matrix

from .artists_meshes import cube


def drawn(obj):
    """The world positions of the vertices that it shows."""
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


def play(last):
    for frame in range(1, last + 1):
        bpy.context.scene.frame_set(frame)


def group(name, *kinds):
    """A node group that passes its geometry through nodes of these kinds, which are named after them."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    nodes = [tree.nodes.new("NodeGroupInput")]
    for kind in kinds:
        nodes.append(node := tree.nodes.new("GeometryNode" + (kind if isinstance(kind, str) else "Group")))
        if isinstance(kind, str):
            node.name = kind
        else:
            node.name, node.node_tree = kind.name, kind
        if kind == "Bake" and not node.bake_items:
            node.bake_items.new("GEOMETRY", "Geometry")
        if kind == "SimulationOutput":
            tree.nodes["SimulationInput"].pair_with_output(node)
    nodes.append(tree.nodes.new("NodeGroupOutput"))
    for source, target in pairwise(nodes):
        tree.links.new(_geometry(source.outputs), _geometry(target.inputs))
    return tree


def _geometry(sockets):
    return next(socket for socket in sockets if socket.type == "GEOMETRY")


def running(tree):
    obj = cube()
    obj.modifiers.new("Graph", "NODES").node_group = tree
    return obj


def rising():
    """A simulation zone that lifts its geometry by 1 m at each frame."""
    tree = group("Rise", "SimulationInput", "Transform", "SimulationOutput")
    tree.nodes["Transform"].inputs["Translation"].default_value = 0, 0, 1
    return tree


def sculpted(lift=0.5):
    """A flat grid called Sheet, whose Multires sculpt is that far above it."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=3, y_subdivisions=3)
    obj = bpy.context.object
    obj.name = "Sheet"
    bpy.ops.object.multires_subdivide(modifier=obj.modifiers.new("Multires", "MULTIRES").name)
    mesh = bpy.data.meshes.new_from_object(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    mesh.transform(Matrix.Translation((0, 0, lift)))
    bpy.context.scene.collection.objects.link(shape := bpy.data.objects.new("Shape", mesh))
    shape.select_set(True)
    bpy.ops.object.multires_reshape(modifier="Multires")
    bpy.data.batch_remove([shape, mesh])
    return obj
