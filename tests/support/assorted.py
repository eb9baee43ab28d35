"""A scene with one of each thing that a file may hold besides plain surfaces."""

from itertools import pairwise

import bpy

from support.characters import cube, material

LAST_FRAME = 6


def add(name, data, at=(0, 0, 0), parent=None):
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.parent = at, parent
    bpy.context.scene.collection.objects.link(obj)
    return obj


def key(struct, name, first, last):
    for frame, value in ((LAST_FRAME, last), (1, first)):
        if name.startswith("["):
            struct[name[2:-2]] = value
        else:
            setattr(struct, name, value)
        struct.keyframe_insert(name, frame=frame)


def generate(obj, *kinds):
    """Give it a node modifier: a chain of these nodes."""
    tree = bpy.data.node_groups.new(obj.name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    nodes = [tree.nodes.new(kind) for kind in (*kinds, "NodeGroupOutput")]
    for before, after in pairwise(nodes):
        tree.links.new(before.outputs[0], after.inputs[0])
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return nodes


def build():
    scene = bpy.context.scene
    scene.frame_end = LAST_FRAME
    root = add("Root", None, (1, 0, 0))
    add("Socket", None, (0, 0, 1), root)
    for step in (_strands, _clouds, _deformed, _painted, _shot):
        step(root)
    scene.frame_set(1)
    return scene


def _strands(root):
    path = add("Path", bpy.data.curves.new("Path", "CURVE"), (0, 2, 0), root).data
    path.dimensions = "3D"
    points = path.splines.new("BEZIER").bezier_points
    points.add(1)
    points[1].co = (2, 0, 0)
    hair = add("Hair", bpy.data.hair_curves.new("Hair"), (0, 3, 0), root).data
    hair.add_curves([3, 3])
    hair.points.foreach_set("position", [n for x in (0, 1) for z in (0, 1, 2) for n in (x, 0, z)])
    hair.materials.append(material("Ginger", (1, 0.3, 0)))
    wire = add("Wire", bpy.data.meshes.new("Wire"), (0, 4, 0), root).data
    wire.from_pydata([(0, 0, 0), (1, 0, 0), (1, 0, 1)], [(0, 1), (1, 2)], [])


def _clouds(root):
    fog = add("Fog", bpy.data.volumes.new("Fog"), (0, 5, 0), root)
    generate(fog, "GeometryNodeVolumeCube")
    dust = add("Dust", bpy.data.pointclouds.new("Dust"), (0, 6, 0), root)
    generate(dust, "GeometryNodeMeshCube", "GeometryNodeMeshToPoints")
    generate(cube("Spray", (0, 7, 0)), "NodeGroupInput", "GeometryNodeMeshToPoints")


def _deformed(root):
    flag = cube("Flag", (3, 0, 4))
    flag.parent = root
    flag.modifiers.new("Cloth", "CLOTH")
    key(cube("Row", (3, 3, 0)).modifiers.new("Array", "ARRAY"), "count", 1, 3)
    key(cube("Blink", (3, 6, 0)), "hide_render", False, True)
    key(cube("Mover", (3, 9, 0)), "location", (3, 9, 0), (3, 9, 2))


def _painted(root):
    box = cube("Box", (-3, 0, 0))
    box.parent = root
    mesh = box.data
    mesh.materials.append(paint := material("Paint", (0, 0, 1)))
    for name in ("Atlas", "Lightmap"):
        mesh.uv_layers.new(name=name)
    for name in ("Dirt", "Wear"):
        mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT").data.foreach_set("color", [1, 0, 0, 1] * 8)
    mesh.color_attributes.active_color_index = mesh.color_attributes.render_color_index = 0
    mesh.attributes.new("heat", "FLOAT", "POINT")
    box["health"], box["label"], box["tint"], box["coreai_hovers"] = 7, "crate", [0.5, 0.25, 1.0], True
    mesh["lod"], paint["surface"], paint["coreai_material"], root["zone"] = 2, "wood", "x", "yard"
    bpy.context.scene["level"] = 3


def _shot(root):
    for kind in ("POINT", "SUN", "SPOT", "AREA"):
        lamp = add(kind.title(), bpy.data.lights.new(kind.title(), kind), (0, 0, 5), root).data
    key(lamp, "energy", 10, 60)
    lamp["group"] = "key"
    camera = add("Camera", bpy.data.cameras.new("Camera"), (0, -9, 1), root).data
    key(camera, "lens", 20, 80)
    camera.dof.use_dof, camera.dof.focus_distance = True, 4
    kit = bpy.data.collections.new("Kit")
    for obj in (add("Bulb", bpy.data.lights.new("Bulb", "POINT")), cube("Post"), add("Hook", None)):
        bpy.context.scene.collection.objects.unlink(obj)
        kit.objects.link(obj)
        obj["part"] = obj.name.lower()
    lantern = add("Lantern", None, (-6, 0, 0))
    lantern.instance_type, lantern.instance_collection = "COLLECTION", kit
