"""Small rigged characters and textured things, made by Blender itself as an artist's would be."""

import bpy
import PIL.Image


def cube(name, at=(0, 0, 0), size=1):
    bpy.ops.mesh.primitive_cube_add(size=size, location=at)
    obj = bpy.context.object
    obj.name = obj.data.name = name
    return obj


def material(name, color=(0.8, 0.8, 0.8)):
    made = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    shader(made).inputs["Base Color"].default_value = made.diffuse_color = (*color, 1)
    return made


def shader(of):
    return next(node for node in of.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def textured(name, path, color="red"):
    """A material whose base colour is a picture of one colour, which is written to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.new("RGB", (4, 4), color).save(path)
    made = material(name)
    node = made.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(path))
    made.node_tree.links.new(node.outputs[0], shader(made).inputs["Base Color"])
    return made


def shelve(player, name):
    """Move the action that it plays into a muted track, as a clip of that name."""
    animation = player.animation_data
    animation.action.name = name
    track = animation.nla_tracks.new()
    track.name, track.mute = name, True
    strip = track.strips.new(name, 1, animation.action)
    if slot := getattr(animation, "action_slot", None):
        strip.action_slot = slot
    animation.action = None


def character(name="Hero", clips=("Walk",), bone="Hip", frames=(1, 13), metre=1):
    """A 1 m cube on the ground, skinned to one bone. The nth clip moves it n metres along x."""
    bpy.ops.object.armature_add(radius=metre)
    rig = bpy.context.object
    rig.name, rig.data.bones[0].name = name, bone
    body = cube(f"{name}Body", (0, 0, metre / 2), metre)
    body.parent = rig
    body.vertex_groups.new(name=bone).add(range(8), 1, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    body.data.materials.append(material(f"{name}Skin", (0, 1, 0)))
    bpy.context.view_layer.update()
    hip = rig.pose.bones[0]
    for metres, clip in enumerate(clips, 1):
        for frame, x in zip(frames, (0, metres * metre), strict=True):
            hip.location.x = x
            hip.keyframe_insert("location", frame=frame)
        shelve(rig, clip)
        hip.location.x = 0
    return rig, body


def start_afresh():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def drawn_box():
    """The lowest and the highest corner of all the meshes that Blender draws, as six numbers."""
    points = [
        item.matrix_world @ vertex.co
        for item in bpy.context.evaluated_depsgraph_get().object_instances
        if item.object.type == "MESH" and item.show_self
        for vertex in item.object.data.vertices
    ]
    axes = list(zip(*points, strict=True))
    return (*map(min, axes), *map(max, axes))
