"""What uses an object goes on working when that is joined, converted or reparented, or the result says so."""

import math

import bpy
import pytest

from support import trials
from support.artists_meshes import cube
from support.components import reverted
from support.oracle import state
from support.scenes import refused
from support.stacks import drawn, group, play

pytestmark = pytest.mark.any_bpy


def thing(name, data=None, at=(0, 0, 0)):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.location = at
    return obj


def part(name="Part", at=(3, 0, 0)):
    obj = cube(name)
    obj.location = at
    return obj


def text():
    obj = thing("Part", bpy.data.curves.new("Part", "FONT"), (3, 0, 0))
    obj.data.body = "I"
    return obj


def drive(block, path, target, reading=""):
    driver = block.driver_add(path, 2).driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type = "SINGLE_PROP" if reading else "TRANSFORMS"
    variable.targets[0].id, variable.targets[0].data_path = target, reading
    return variable.targets[0]


def driver(target):
    return drive(cube("User"), "location", target), "id"


def scene_driver(target):
    return drive(bpy.context.scene, "gravity", target), "id"


def material_driver(target):
    material = bpy.data.materials.new("User")
    cube("User").data.materials.append(material)
    return drive(material, "diffuse_color", target), "id"


def focus(target):
    return thing("User", bpy.data.cameras.new("User")).data.dof, "focus_object"


def bone_constraint(target):
    bpy.ops.object.armature_add()
    return bpy.context.object.pose.bones[0].constraints.new("COPY_LOCATION"), "target"


def node(target):
    tree = cube("User").modifiers.new("Graph", "NODES").node_group = group("User")
    return tree.nodes.new("GeometryNodeObjectInfo").inputs[0], "default_value"


def particles(target):
    settings = cube("User").modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
    settings.count = 1
    return settings, "instance_object"


def hook(target):
    modifier = cube("User").modifiers.new("Hook", "HOOK")
    modifier.vertex_indices_set([0, 1])
    return modifier, "object"


def mirror(target):
    return cube("User").modifiers.new("Mirror", "MIRROR"), "mirror_object"


def child_of(target):
    return cube("User").constraints.new("CHILD_OF"), "target"


def used(kind, target):
    """Gives what reads the name of the object that the use has."""
    struct, name = kind(target)
    setattr(struct, name, target)
    bpy.context.view_layer.update()
    return lambda: getattr(getattr(struct, name), "name", None)


KINDS = [driver, scene_driver, material_driver, focus, bone_constraint, node, particles, hook]


@pytest.mark.parametrize("kind", KINDS)
def test_destroying_names_each_kind_of_use_and_ends_it_at_once(tools, kind):
    target = used(kind, part())
    with reverted(tools) as turn:
        assert "has lost its target" in turn.world("destroy", "Part")
        assert target() is None


def test_a_use_by_what_goes_too_is_not_named(tools):
    used(focus, rig := part())
    bpy.data.objects["User"].parent = rig
    assert "Note" not in tools.world("destroy", "Part")


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_use_passes_to_the_joined_mesh(tools, kind):
    target = used(kind, part())
    part("Other", (0, 5, 0))
    with reverted(tools) as turn:
        assert "lost" not in turn.world("join", "Part", targetNames=["Other"])
        assert target() == "Part"


@pytest.mark.parametrize("kind", [driver, hook, mirror, child_of])
def test_what_follows_a_joined_part_stays_where_it_is(tools, kind):
    used(kind, followed := part())
    followed.scale, followed.rotation_euler.z = (2, 2, 2), 0.4
    part("Other", (0, 5, 0))
    before = drawn(user := bpy.data.objects["User"])
    with reverted(tools) as turn:
        assert '"Part Origin"' in turn.world("join", "Other", targetNames=["Part"])
        assert drawn(user) == pytest.approx(before, abs=1e-4)


def test_a_join_that_would_break_a_driver_is_refused(tools):
    part("Other")
    (holder := part())["open"] = 2.0
    drive(cube("User"), "location", holder, '["open"]')
    refused('break a driver on "User"', tools.world, "join", "Other", targetNames=["Part"])
    tools.world("join", "Part", targetNames=["Other"])
    assert drawn(bpy.data.objects["User"])[:, 2].mean() == pytest.approx(2)


def test_a_join_keeps_used_empties_keyed_children_collections_and_render_settings(tools, scene):
    first = part()
    first.scale, first.visible_shadow = (2, 2, 2), False
    scene.collection.children.link(props := bpy.data.collections.new("Props"))
    props.objects.link(first)
    aim, lamp = thing("Aim", at=(0, 1, 0)), thing("Lamp", bpy.data.lights.new("Lamp", "POINT"), (0, 0, 1))
    aim.parent = lamp.parent = first
    lamp.keyframe_insert("location", frame=1)
    target = used(focus, aim)
    tools.world("join", "Part")
    play(2)
    joined = scene.objects["Part"]
    assert (target(), lamp.matrix_world.translation[:]) == ("Aim", pytest.approx((3, 0, 2)))
    assert (len(joined.users_collection), joined.visible_shadow) == (2, False)


def test_other_scenes_keep_their_children_in_place_and_a_shared_collection_is_named(tools, scene):
    other, shared = bpy.data.scenes.new("Other"), bpy.data.collections.new("Shared")
    scene.collection.objects.unlink(parent := part())
    shared.objects.link(parent)
    for each in (scene, other):
        each.collection.children.link(shared)
    other.collection.objects.link(child := bpy.data.objects.new("Child", parent.data))
    child.parent = parent
    with reverted(tools) as turn:
        assert "Joined 1 part" in turn.world("join", "Part")
    assert 'scene "Other" shares "Shared"' in tools.world("destroy", "Part")
    assert child.location[:] == (3, 0, 0)


@pytest.mark.parametrize(("action", "make"), [("join", part), ("apply_modifiers", text)])
def test_what_another_scene_holds_is_not_replaced_under_its_name(tools, action, make):
    bpy.data.scenes.new("Other").collection.objects.link(make())
    refused("also in another scene", tools.world, action, "Part")


@pytest.mark.parametrize("kind", [scene_driver, focus, hook])
def test_a_converted_text_keeps_its_uses_and_render_settings(tools, kind):
    target = used(kind, obj := text())
    obj.location.z, obj.lineart.usage = 1, "EXCLUDE"
    before = drawn(bpy.data.objects["User"]) if kind is hook else None
    with reverted(tools) as turn:
        turn.world("apply_modifiers", "Part")
        assert (target(), bpy.data.objects["Part"].lineart.usage) == ("Part", "EXCLUDE")
        assert before is None or drawn(bpy.data.objects["User"]) == pytest.approx(before)


def test_what_rides_on_a_converted_curve_stays_where_it_is(tools):
    tools.world("curve", "Rail", points=[[0, 0, 0], [4, 0, 0]])
    rail, rider = bpy.data.objects["Rail"], cube()
    rail.data.bevel_depth, rail.data.use_path, rail.data.eval_time, rider.parent = 0.1, True, 50, rail
    rail.modifiers.new("Weld", "WELD")
    before = drawn(rider)
    tools.world("apply_modifiers", "Rail")
    assert (rider.parent.type, drawn(rider)) == ("MESH", pytest.approx(before, abs=1e-4))


@pytest.mark.parametrize("case", ["text", "shape keys", "join"])
def test_stopping_leaves_no_trace(tools, case):
    used(hook, obj := text() if case == "text" else part())
    call = trials.Call("world_command", "apply_modifiers", {"targetName": "Part"})
    if case == "shape keys":
        obj.modifiers.new("Mirror", "MIRROR").mirror_object = lever = thing("Lever")
        lever.keyframe_insert("location")
        for _ in range(3):
            obj.shape_key_add()
    elif case == "join":
        call = trials.Call("world_command", "join", {"targetName": cube().name, "targetNames": ["Part"]})
    assert trials.stop_at_each_yield(call, tools.settings, state(), math.inf)


@pytest.mark.parametrize("case", ["shape keys", "hidden"])
@pytest.mark.parametrize("moved", ["unkeyed", "falling"])
def test_modifiers_are_applied_with_their_target_where_it_shows(tools, case, moved):
    lever = part("Lever")
    if moved == "falling":
        tools.world("add_physics", "Lever")
    modifier = (obj := cube()).modifiers.new("Mirror", "MIRROR")
    modifier.mirror_object, modifier.use_axis = lever, (True, False, True)
    if moved == "falling":
        play(6)
    else:
        lever.keyframe_insert("location")
        play(1)
        lever.location.x = 5
    for _ in range(2 * (case == "shape keys")):
        obj.shape_key_add()
    before = drawn(obj), drawn(lever)
    obj.hide_viewport = case == "hidden"
    tools.world("apply_modifiers", "Box")
    obj.hide_viewport = False
    assert not obj.modifiers
    for now, then in zip((drawn(obj), drawn(lever)), before, strict=True):
        assert now == pytest.approx(then, abs=1e-4)


def test_a_new_parent_leaves_the_numbers_that_a_driver_or_a_constraint_reads(tools):
    lever, user, _ = part(), cube("User"), part("Base", (1, 1, 1))
    drive(user, "location", lever, "location[0]")
    limit = (slider := part("Slider")).constraints.new("LIMIT_LOCATION")
    limit.owner_space, limit.use_min_x, limit.min_x = "LOCAL", True, 3
    before = [drawn(obj) for obj in (lever, user, slider)]
    for name in ("Part", "Slider"):
        tools.world("change", name, stringValue="Base")
    for obj, then in zip((lever, user, slider), before, strict=True):
        assert drawn(obj) == pytest.approx(then, abs=1e-5)
    tools.world("change", "Base", x=2)
    assert 'changes a driver on "User"' in tools.world("change", "Part", stringValue="none")


def test_an_object_cannot_go_under_what_follows_it(tools):
    used(child_of, part())
    refused("loop", tools.world, "change", "Part", stringValue="User")


def test_a_copy_of_a_hooked_mesh_has_the_same_shape(tools):
    used(hook, handle := thing("Handle"))
    handle.parent, handle.location.z = bpy.data.objects["User"], 3
    tools.world("duplicate", "User", newName="Copy")
    assert drawn(bpy.data.objects["Copy"]) == pytest.approx(drawn(handle.parent))


def test_a_reload_keeps_another_scenes_new_object_of_a_saved_name(tools, scene, tmp_path):
    box, other = cube(), bpy.data.scenes.new("Other")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.data.batch_remove([box, box.data])
    scene.collection.objects.unlink(later := cube(at=(0, 0, 9)))
    other.collection.objects.link(later)
    with reverted(tools) as turn:
        turn.world("reload_scene")
    assert '"Box.001"' in tools.world("reload_scene")
    heights = [round(each.objects[0].data.vertices[0].co.z, 1) for each in (bpy.context.scene, other)]
    assert (heights, bpy.context.scene.objects.keys()) == ([-0.5, 8.5], ["Box"])


def test_separating_names_what_instances_the_object(tools):
    used(particles, part())
    assert "instance_object" in str(tools.world("separate", "Part", select={"side": "top"}))


def test_a_rebuild_names_lost_weights_and_what_rides_on_its_vertices(tools):
    chair, rider = tools.spawn("Chair", "chair"), thing("Rider")
    chair.vertex_groups.new(name="Seat").add([0], 1, "REPLACE")
    rider.parent, rider.parent_type = chair, "VERTEX"
    result = tools.world("rebuild", "Chair", detail="low")
    assert "edits to the mesh" in result
    assert '"Rider"' in result
