"""Builds the scene that an exporter is given: no modifiers but armatures, no constraints, no instances."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import meshes, properties
from .hierarchy import Hierarchy, Node
from .parts import Part
from .request import Format

_LENGTHS = ("clip_start", "clip_end", "ortho_scale", "shadow_soft_size", "size", "size_y", "cutoff_distance")


def enter(parts: Sequence[Part], old: Any) -> Any:
    """Leave the artist's scene for an empty one, and free the names that the parts will need."""
    scene: Any = bpy.data.scenes.new("")
    scene.render.fps, scene.render.fps_base = old.render.fps, old.render.fps_base
    scene.render.resolution_x, scene.render.resolution_y = old.render.resolution_x, old.render.resolution_y
    for window in bpy.data.window_managers[0].windows:
        window.scene = scene
    name, data = old.name, dict.fromkeys(part.data for part in parts if part.data)
    others = {obj.data for obj in bpy.data.objects if obj.data and obj.type != "EMPTY"} - data.keys()
    # Blender sorts a name in by walking its list from the end, so names that come last are the quickest.
    for number, block in enumerate([old, *bpy.data.objects, *others]):
        if not block.library and block.is_editable:
            block.name = f"~{number:09}"
    scene.name = name
    for block in data:
        if meshes.NAME in block:
            block.name = block.pop(meshes.NAME)
    return scene


def convert_units(blocks: Sequence[Any], unit: float) -> None:
    """Multiply the lengths within the data. An armature's bones get Blender's usual settings too."""
    for data in blocks:
        if isinstance(data, bpy.types.Armature):
            data.pose_position = "POSE"
            for bone in data.bones:
                bone.use_inherit_rotation = bone.use_local_location = True
                bone.inherit_scale, bone.use_relative_parent, bone.bbone_segments = "FULL", False, 1
        if unit == 1:
            continue
        if isinstance(data, bpy.types.Mesh):
            data.transform(Matrix.Scale(unit, 4), shape_keys=True)
        elif isinstance(data, bpy.types.Armature):
            data.transform(Matrix.Scale(unit, 4))
        elif isinstance(data, bpy.types.Light | bpy.types.Camera):
            if isinstance(data, bpy.types.Camera) and data.dof:
                data.dof.focus_distance *= unit
            for name in filter(data.bl_rna.properties.__contains__, _LENGTHS):
                setattr(data, name, getattr(data, name) * unit)


def build(scene: Any, hierarchy: Hierarchy, into: Format) -> None:
    """Give each node its object, as it stands at the current frame, in place of those of the file before."""
    bpy.data.batch_remove(list(scene.objects))
    for node in sorted(hierarchy.nodes.values(), key=lambda node: node.part.name.lower()):
        node.obj = bpy.data.objects.new(node.part.name, _data(node))
    for node in hierarchy.nodes.values():
        scene.collection.objects.link(node.obj)
        _place(scene, node, hierarchy)
    scene.view_layers[0].update()
    for node in hierarchy.nodes.values():
        part = node.part
        properties.write(node.obj, part.properties, into)
        for name, values in part.bone_properties.items():
            properties.write(node.obj.pose.bones[name], values, into)
        for name, basis in zip(part.bones, hierarchy.bones(node, None)[0], strict=True) if part.bones else ():
            node.obj.pose.bones[name].matrix_basis = Matrix(basis)
        for name, value in zip(part.shape_keys, part.state[16:], strict=True) if part.shape_keys else ():
            node.obj.data.shape_keys.key_blocks[name].value = value
    scene.view_layers[0].update()


def unpose(animated: Sequence[Any]) -> None:
    """An engine takes the pose in the file for a skeleton's rest position."""
    for block in set(animated):
        for bone in block.pose.bones if getattr(block, "pose", None) else ():
            bone.matrix_basis = Matrix.Identity(4)
    assert bpy.context.view_layer is not None
    bpy.context.view_layer.update()


def fitted(node: Node, data: Any) -> Any:
    """The data, or a copy that holds what the node's transform cannot."""
    if not node.part.has_mesh or np.abs(node.residual - np.identity(4)).max() < 1e-6:
        return data
    data = data.copy()
    data.transform(Matrix(node.residual.tolist()), shape_keys=True)
    if np.linalg.det(node.residual) < 0:
        data.flip_normals()
    return data


def _data(node: Node) -> Any:
    own, data = node.part.data, fitted(node, node.part.data)
    if data != own and (node.part.rig or node.part.shape_keys):  # No other part has this mesh.
        name = own.name
        own.name, data.name = "~", name
    return data


def _place(scene: Any, node: Node, hierarchy: Hierarchy) -> None:
    top = obj = node.obj
    if node.socket is not None:
        top = obj.parent = bpy.data.objects.new(f"{obj.name}_mount", None)
        scene.collection.objects.link(top)
        top.matrix_basis = Matrix(node.socket.tolist())
    if node.parent:
        top.parent = node.parent.obj
    if node.bone:
        top.parent_type, top.parent_bone = "BONE", node.bone
    if node.part.rig:
        obj.modifiers.new("Armature", "ARMATURE").object = obj.parent
    obj.rotation_mode = "QUATERNION"
    obj.location, obj.rotation_quaternion, obj.scale = Matrix(hierarchy.local(node, None)[0]).decompose()
