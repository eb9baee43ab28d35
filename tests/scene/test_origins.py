"""`apply_transform` and `set_origin` leave all else where it is, or say why they cannot."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.artists_meshes import cube
from support.audits import findings
from support.components import Turn, reverted
from support.scenes import Tools, refused


def drawn(name):
    """The world positions of the vertices that an object shows, with its instances."""
    found = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if (each.parent or each.object).name == name and each.object.type == "MESH":
            found += [each.matrix_world @ vertex.co for vertex in each.object.data.vertices]
    return np.array(found)


def bounds(name):
    return np.array([drawn(name).min(axis=0), drawn(name).max(axis=0)])


def unmoved(points):
    return pytest.approx(points, abs=2e-3)


def scale_mends(tools):
    return [found["mend"] for found in findings(tools, problems=["unapplied_scale"])]


def rider_on(parent):
    rider = cube("Rider", at=(0.5, 1, 2))
    rider.parent = parent
    return rider


def ring(scale=(1, 1, 1), turn=0, **settings):
    bpy.ops.curve.primitive_bezier_circle_add(rotation=(turn, 0, 0))
    obj = bpy.context.object
    obj.name, obj.scale = "Ring", scale
    for name, value in settings.items():
        setattr(obj.data, name, value)
    return obj


def drive(obj, source, path):
    driver = obj.driver_add("location", 2).driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id, target.data_path = source, path


def scatter(source):
    tree = bpy.data.node_groups.new("Graph", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    info = tree.nodes.new("GeometryNodeObjectInfo")
    info.inputs[0].default_value = source
    tree.links.new(info.outputs["Geometry"], tree.nodes.new("NodeGroupOutput").inputs[0])
    cube("User").modifiers.new("Graph", "NODES").node_group = tree


def lawn(source):
    settings = cube("User").modifiers.new("Lawn", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.render_type = 2, "COLLECTION"
    settings.instance_collection = bpy.data.collections.new("Plants")
    settings.instance_collection.objects.link(source)


@pytest.mark.parametrize("scale", [(2, 2, 2), (-2, 2, 2), (1, -2, 3)])
def test_a_child_on_three_vertices_stays(tools, scale):
    box = cube()
    box.scale, box.rotation_euler = scale, (0.3, 0, 1)
    rider = rider_on(box)
    rider.parent_type, rider.parent_vertices = "VERTEX_3", (0, 3, 5)
    before = drawn("Rider")
    with reverted(tools) as turn:
        turn.world("apply_transform", "Box")
        turn.world("set_origin", "Box")
        assert drawn("Rider") == unmoved(before)


@pytest.mark.parametrize(("follow", "radius"), [(True, True), (True, False), (False, True), (False, False)])
def test_a_child_on_a_path_stays_all_along_it(tools, follow, radius):
    path = ring((3, 3, 3), 0 if follow else 1, use_path=True, use_path_follow=follow, use_radius=radius)
    rider_on(path)

    def journey():
        return np.array([setattr(path.data, "eval_time", time) or drawn("Rider") for time in (0, 30)])

    before = journey()
    tools.world("apply_transform", "Ring")
    tools.world("set_origin", "Ring", x=2)
    assert journey() == unmoved(before)


def test_a_path_with_a_rider_takes_no_uneven_scale(tools):
    rider_on(ring((1, 3, 1), use_path=True))
    refused('"Rider" rides on the path', tools.world, "apply_transform", "Ring")


def test_a_thick_curve_takes_only_what_keeps_its_shape(tools):
    obj = ring((1, 1, 4), bevel_depth=0.1)
    refused("thickness", tools.world, "apply_transform", "Ring")
    obj.scale, obj.rotation_euler.x, obj.data.extrude = (2, 2, 2), 1, 0.2
    refused("thickness", tools.world, "apply_transform", "Ring")
    before = drawn("Ring")
    tools.world("apply_transform", "Ring", channels="scale")
    assert drawn("Ring") == unmoved(before)


def test_instances_on_vertices_stay_or_the_call_is_refused(tools):
    box = cube()
    box.instance_type, box.scale = "VERTS", (1, 2, 3)
    rider_on(box)
    before = drawn("Box")
    tools.world("apply_transform", targetNames=["Box", "Rider"])
    tools.world("set_origin", "Rider")
    assert drawn("Box") == unmoved(before)
    refused("instances", tools.world, "set_origin", "Box")
    box.instance_type, box.scale = "FACES", (2, 2, 2)
    refused("instances", tools.world, "set_origin", "Rider", to="top")
    assert scale_mends(tools) == [None]


def test_a_channel_that_a_driver_reads_is_not_applied(tools):
    box = cube()
    box.scale.x, box.rotation_euler.z = 2, 1
    drive(cube("Rider"), box, "rotation_euler.z")
    refused('driver of "Rider"', tools.world, "apply_transform", "Box")
    tools.world("apply_transform", "Box", channels="scale")
    assert box.scale.x == 1


def test_a_child_that_a_driver_reads_keeps_its_numbers(tools):
    box = cube()
    box.scale = (2, 2, 2)
    drive(cube("Gauge"), rider_on(box), "location.z")
    before = np.vstack([drawn("Gauge"), drawn("Rider")])
    tools.world("apply_transform", "Box")
    assert np.vstack([drawn("Gauge"), drawn("Rider")]) == unmoved(before)


@pytest.mark.parametrize("use", [scatter, lawn])
def test_what_instances_it_is_named_and_audit_offers_no_mend(tools, use):
    use(box := cube())
    box.scale.z = 2
    assert scale_mends(tools) == [None]
    assert 'different now: "User"' in tools.world("set_origin", "Box")


def test_what_sees_it_in_world_space_is_no_reason_to_warn(tools):
    box = cube()
    box.scale.z = 2
    rider_on(box).modifiers.new("Cut", "BOOLEAN").object = box
    instance = tools.spawn("Copy", "empty")
    instance.instance_type, instance.instance_collection = "COLLECTION", bpy.data.collections.new("Set")
    instance.instance_collection.objects.link(box)
    assert all(scale_mends(tools))
    assert tools.world("apply_transform", "Box") == 'Applied the rotation and scale of "Box".'


def test_a_multires_sculpt_keeps_its_depth(tools):
    box = bpy.context.view_layer.objects.active = cube()
    box.modifiers.new("Multires", "MULTIRES")
    for _ in range(2):
        bpy.ops.object.multires_subdivide(modifier="Multires")
    shape = cube("Shape")
    shape.data = bpy.data.meshes.new_from_object(box.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    shape.data.transform(Matrix.Translation((0.1, 0.2, 0.3)) @ Matrix.Diagonal((1.5, 2, 3, 1)))
    shape.select_set(True)
    bpy.ops.object.multires_reshape(modifier="Multires")
    for box.scale in ((1, 2, 3), (-1, 1, 1)):
        refused("sculpt", tools.world, "apply_transform", "Box")
    box.scale, box.rotation_euler.x = (3, 3, 3), 1
    box.shape_key_add(name="Basis")
    drive(shape, None, "eval_time")
    reader = shape.animation_data.drivers[0].driver.variables[0].targets[0]
    reader.id_type, reader.id = "KEY", box.data.shape_keys
    before, name = bounds("Box"), box.data.name
    with reverted(tools) as turn:
        turn.world("apply_transform", "Box")
        assert (bounds("Box"), box.data.name) == (unmoved(before), name)
    assert bounds("Box") == unmoved(before)
    tools.world("apply_transform", "Box")
    assert (reader.id, len(bpy.data.shape_keys)) == (box.data.shape_keys, 1)


def test_a_scale_that_a_voxel_remesh_would_multiply_is_refused(scene):
    box = cube()
    box.modifiers.new("Remesh", "REMESH").voxel_size = 0.2
    box.scale = (10, 10, 10)
    refused("max_faces", Tools(max_faces=2000).world, "apply_transform", "Box")
    box.scale = (2, 2, 2)
    Tools(max_faces=2000).world("apply_transform", "Box")
    assert (box.scale.x, box.modifiers[0].show_viewport) == (1, True)


def test_a_kit_item_is_rebuilt_in_place_after_its_origin_and_axes_changed(tools):
    lamp, twin = (tools.spawn(name, "floor_lamp", x=1, fz=40, fx=20) for name in ("Lamp", "Twin"))
    tools.world("set_origin", "Lamp", to="top")
    tools.world("apply_transform", "Lamp")
    tools.world("set_origin", "Lamp", x=3)
    questions = []
    with Transaction(tools.settings, approve=answering(False, questions)) as transaction:
        Turn(transaction).world("rebuild", "Lamp", height=1.2)
    tools.world("rebuild", "Twin", height=1.2)
    assert (drawn("Lamp"), questions) == (unmoved(drawn("Twin")), [])
    ours, theirs = (np.array(each.children[0].matrix_world) for each in (lamp, twin))
    assert ours == unmoved(theirs)
    assert "Nothing changed" in tools.world("rebuild", "Lamp", height=1.2)
    with reverted(tools) as turn:
        turn.world("set_origin", "Lamp")
        turn.world("rebuild", "Lamp", height=1.4)


def test_a_kit_items_edits_are_still_noticed_after_a_new_origin(tools):
    table = tools.spawn("Table", "dining_table")
    before = drawn("Table")
    table.data.vertices[0].co.x += 0.01
    tools.world("set_origin", "Table", to="top")
    assert "edits to the mesh" in tools.world("rebuild", "Table", color="red")
    assert drawn("Table") == unmoved(before)
