"""Measures meshes as they are evaluated, in world space."""

import bmesh
import bpy


def evaluated(obj):
    geometry = bmesh.new()
    geometry.from_object(obj, bpy.context.evaluated_depsgraph_get())
    geometry.transform(obj.matrix_world)
    geometry.normal_update()
    return geometry


def volume(obj):
    """Of a closed mesh. It is negative if the faces look inwards."""
    geometry = evaluated(obj)
    assert all(edge.is_contiguous for edge in geometry.edges)
    return geometry.calc_volume(signed=True)
