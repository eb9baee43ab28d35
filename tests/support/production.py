"""A scene as rich as a production file, made with plain bpy. `OBJECTS` are the ones worth editing."""

import bpy

# isort: split
import bmesh
from mathutils import Matrix

OBJECTS = (
    *("Rig", "Body", "Sword", "Badge", "Face", "Fence", "Grove", "Cloth", "Sign", "Rope", "Floor", "Crate"),
    *("Barrel", "Twin", "Hidden", "Ghost", "Lamp", "Camera", "Control", "Props", "Statue", "Sparks", "Door"),
)
FRAME = 4


def build(folder):
    """Replace the open file with the scene. It is saved in `folder`, beside a library that it links from."""
    _write_library(folder / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.frame_end = 8
    scene.world = bpy.data.worlds.new("World")
    floor = _mesh("Floor", (0, 0, -0.1), size=(20, 20, 0.2))
    floor.data.materials.append(_painted_material())
    for part in (_character, _procedural, _text_and_curves, _shot):
        part(scene)
    _organisation(scene, folder / "library.blend")
    _simulations(scene)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "production.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    _work_in_progress(bpy.context.scene)
    return bpy.context.scene


def _object(name, data, at=(0, 0, 0), collection=None):
    obj = bpy.data.objects.new(name, data)
    obj.location = at
    (collection or bpy.context.scene.collection).objects.link(obj)
    return obj


def _mesh(name, at, size=(1, 1, 1), cuts=0, collection=None):
    shape = bmesh.new()
    shape.loops.layers.uv.new("Atlas")
    bmesh.ops.create_cube(shape, size=1, matrix=Matrix.Diagonal((*size, 1)), calc_uvs=True)
    bmesh.ops.subdivide_edges(shape, edges=shape.edges[:], cuts=cuts, use_grid_fill=True)
    shape.to_mesh(mesh := bpy.data.meshes.new(name))
    return _object(name, mesh, at, collection)


def _material(name, color):
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = color
    material.diffuse_color = color
    return material


def _painted_material():
    material = _material("Tiles", (1, 1, 1, 1))
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("Painted", 4, 4)
    texture.image.pixels = [0.2, 0.4, 0.8, 1] * 16
    texture.image.pack()
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    return material


def _keys(struct, name, values):
    for frame, value in values.items():
        setattr(struct, name, value)
        struct.keyframe_insert(name, frame=frame)


def _drive(curve, source, path):
    curve.driver.type = "SUM"
    target = curve.driver.variables.new().targets[0]
    target.id, target.data_path = source, path


def _character(scene):
    control = _object("Control", None, (0, -3, 1))
    control["count"] = 3
    control.id_properties_ui("count").update(min=1, max=9, description="Posts")
    rig = bpy.context.view_layer.objects.active = _object("Rig", bpy.data.armatures.new("Rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for height, name in enumerate(("Hips", "Spine", "Hand")):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.roll = (0, 0, height * 0.6), (0, 0.1, height * 0.6 + 0.5), 0.3
        bone.parent, parent = parent, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["Hand"].constraints.new("DAMPED_TRACK").target = control
    _keys(rig.pose.bones["Hips"], "location", {1: (0, 0, 0), 8: (0, 0.5, 0)})
    hop, track = rig.animation_data.action, rig.animation_data.nla_tracks.new()
    hop.name, track.mute = "Hop", True
    track.strips.new("Hop", 1, hop)
    rig.animation_data.action = None
    _keys(rig.pose.bones["Spine"], "rotation_quaternion", {1: (1, 0, 0, 0), 8: (0.92, 0.38, 0, 0)})
    rig.animation_data.action.name = "Bow"

    body = _mesh("Body", (0, 0, 0.9), size=(0.5, 0.3, 1.8), cuts=1)
    body.parent = body.modifiers.new("Armature", "ARMATURE").object = rig
    body.data.materials.append(_material("Skin", (0.8, 0.5, 0.4, 1)))
    for name, upper in (("Hips", False), ("Spine", True)):
        members = [vertex.index for vertex in body.data.vertices if (vertex.co.z > 0) == upper]
        body.vertex_groups.new(name=name).add(members, 1, "REPLACE")
    sword = _mesh("Sword", (0.2, 0, 0), size=(0.05, 0.8, 0.05))
    sword.parent, sword.parent_type, sword.parent_bone = rig, "BONE", "Hand"
    sword.matrix_parent_inverse = Matrix.Rotation(0.4, 4, "Y")
    badge = _mesh("Badge", (0, -0.1, 0), size=(0.1, 0.02, 0.1))
    badge.parent, badge.parent_type, badge.parent_vertices = body, "VERTEX_3", (0, 1, 2)

    face = _mesh("Face", (2, 0, 0.5))
    face.rotation_mode, face.delta_location = "QUATERNION", (0, 0.5, 0)
    _, smile, frown = (face.shape_key_add(name=name) for name in ("Basis", "Smile", "Frown"))
    smile.data[0].co.z += 0.3
    frown.data[1].co.x -= 0.3
    _keys(smile, "value", {1: 0, 8: 1})
    _drive(frown.driver_add("value"), rig, 'pose.bones["Hips"].location[1]')


def _procedural(scene):
    fence = _mesh("Fence", (-6, 3, 0.5), size=(0.2, 0.2, 1))
    _drive(
        fence.modifiers.new("Array", "ARRAY").driver_add("count"), bpy.data.objects["Control"], '["count"]'
    )
    fence.modifiers.new("Bevel", "BEVEL").width = 0.02
    fence.modifiers.active = fence.modifiers["Array"]

    door, cutter = (
        _mesh("Door", (6, 5, 1), size=(1, 0.1, 2)),
        _mesh("Keyhole", (0.3, 0, 0), size=(0.1, 1, 0.1)),
    )
    cutter.parent, cutter.display_type, cutter.hide_render = door, "WIRE", True
    door.modifiers.new("Boolean", "BOOLEAN").object = cutter
    door.data.materials.append(paint := _material("Paint", (0.1, 0.5, 0.1, 1)))
    _keys(paint.node_tree.nodes["Principled BSDF"].inputs["Roughness"], "default_value", {1: 0.1, 8: 0.9})
    _keys(door, "rotation_euler", {1: (0, 0, 0), 8: (0, 0, 1)})

    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    given = tree.interface.new_socket("Plant", socket_type="NodeSocketObject")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    start, info, instance, end = map(tree.nodes.new, kinds)
    tree.links.new(start.outputs[0], instance.inputs["Points"])
    tree.links.new(start.outputs[1], info.inputs[0])
    tree.links.new(info.outputs["Geometry"], instance.inputs["Instance"])
    tree.links.new(instance.outputs[0], end.inputs[0])
    grove = _mesh("Grove", (-5, -5, 1), size=(2, 2, 1))
    modifier = grove.modifiers.new("Scatter", "NODES")
    modifier.node_group = tree
    set_node_input(modifier, given.identifier, _mesh("Plant", (0, 0, 0.2), size=(0.3, 0.3, 0.4)))
    bpy.data.objects["Plant"].parent = grove


def set_node_input(modifier, identifier, value):
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value


def _text_and_curves(scene):
    text = _object("Sign", bpy.data.curves.new("Sign", "FONT"), (4, -4, 1)).data
    text.body, text.resolution_u = "Inn", 2
    for color in ((1, 0, 0, 1), (1, 1, 0, 1)):
        text.materials.append(_material("Ink", color))
    text.body_format[0].use_bold, text.body_format[1].material_index = True, 1
    rope = _object("Rope", bpy.data.curves.new("Rope", "CURVE"), (4, 4, 2)).data
    rope.dimensions, rope.bevel_depth, rope.resolution_u, rope.bevel_resolution = "3D", 0.05, 2, 0
    points = rope.splines.new("BEZIER").bezier_points
    points.add(1)
    points[1].co = (2, 0, 0)
    track = _object("Track", rope.copy(), (4, 6, 0)).data
    track.name, track.bevel_depth = "Track", 0


def _shot(scene):
    scene.camera = _object("Camera", bpy.data.cameras.new("Camera"), (9, -14, 8))
    scene.camera.constraints.new("TRACK_TO").target = bpy.data.objects["Rig"]
    scene.camera.data.dof.focus_object = bpy.data.objects["Face"]
    scene.timeline_markers.new("Cut", frame=1).camera = scene.camera
    lamp = _object("Lamp", bpy.data.lights.new("Lamp", "SPOT"), (0, 0, 7))
    _keys(lamp.data, "energy", {1: 500, 8: 2000})


def _write_library(path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.data.libraries.write(str(path), {_mesh("Statue", (-3, 6, 1), size=(0.5, 0.5, 2))}, fake_user=True)


def _organisation(scene, library):
    store, furniture = bpy.data.collections.new("Store"), bpy.data.collections.new("Furniture")
    scene.collection.children.link(store)
    _mesh("Footstool", (0, 0, 0.25), size=(0.4, 0.4, 0.5), collection=furniture)
    props = _object("Props", None, (7, 0, 0))
    props.instance_type, props.instance_collection = "COLLECTION", furniture
    _mesh("Hidden", (-8, 0, 0.5), collection=store).asset_mark()
    _mesh("Ghost", (-8, 2, 0.5), collection=store).hide_viewport = True
    twin = _object("Twin", bpy.data.meshes["Door"], (8, 5, 1))
    twin.material_slots[0].link = "OBJECT"
    twin.material_slots[0].material = _material("Varnish", (0.4, 0.2, 0.1, 1))
    twin.material_slots[0].link, twin.scale = "DATA", (-1, 1, 1)
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Statue"]
    scene.collection.objects.link(linked.objects[0])
    linked.objects[0].override_create(remap_local_usages=True).override_library.is_system_override = False
    second = scene.view_layers.new("Foreground")
    second.layer_collection.children["Store"].exclude = True
    bpy.data.scenes.new("Level 2").collection.objects.link(bpy.data.objects["Lamp"])


def _simulations(scene):
    cloth = _mesh("Cloth", (-3, -2, 2), size=(1, 1, 0.1)).modifiers.new("Cloth", "CLOTH")
    sparks = _mesh("Sparks", (3, 3, 0.1), size=(0.2, 0.2, 0.2)).modifiers.new("Sparks", "PARTICLE_SYSTEM")
    sparks.particle_system.settings.count, sparks.particle_system.settings.frame_end = 5, 4
    crate, barrel = _mesh("Crate", (0, 5, 0.7)), _mesh("Barrel", (0.6, 5, 1.9))
    barrel["coreai_kit"] = '{"version": 1, "item": "barrel"}'
    bpy.ops.rigidbody.world_add()
    scene.rigidbody_world.collection = bpy.data.collections.new("Bodies")
    for body in (crate, bpy.data.objects["Floor"], barrel):
        scene.rigidbody_world.collection.objects.link(body)
    bpy.data.objects["Floor"].rigid_body.type = "PASSIVE"
    for cache in (cloth.point_cache, sparks.particle_system.point_cache, scene.rigidbody_world.point_cache):
        cache.frame_end = scene.frame_end
    bpy.ops.ptcache.bake_all(bake=True)


def _work_in_progress(scene):
    scene.frame_set(FRAME)
    first, second = scene.view_layers
    for layer in (first, second):
        layer.update()
    objects = bpy.data.objects
    objects["Hidden"].hide_set(True, view_layer=first)
    objects["Fence"].hide_set(True, view_layer=second)
    for name, layer in (("Face", first), ("Sword", first), ("Door", first), ("Door", second)):
        objects[name].select_set(True, view_layer=layer)
    first.objects.active, second.objects.active = objects["Face"], objects["Door"]
    for layer in (first, second):
        layer.update()
    # Posed, and not keyed yet.
    objects["Rig"].pose.bones["Spine"].rotation_quaternion = (0.92, 0, 0.38, 0)
    objects["Door"].rotation_euler.z = 2
    objects["Face"].data.shape_keys.key_blocks["Smile"].value = 0.9
    first.update()
