import bpy
import pytest

from coreai_addon.scene.modelling.editing import applying, evaluating
from support.artists_meshes import ball, cube
from support.components import reverted
from support.meshes import volume
from support.scenes import position, refused, size
from support.stacks import drawn, group, play, rising, running


def assert_applied_as_shown(tools, obj, **fields):
    before = drawn(obj)
    tools.world("apply_modifiers", obj.name, **fields)
    assert drawn(obj) == pytest.approx(before, abs=1e-4)


def test_a_simulation_zone_is_applied_by_name_as_it_shows(tools):
    obj = running(rising())
    play(3)
    assert "Nothing changed" in tools.world("apply_modifiers", "Box")
    assert_applied_as_shown(tools, obj, modifiers="Graph")
    assert (obj.modifiers.keys(), drawn(obj)[:, 2].mean()) == ([], pytest.approx(3))


@pytest.mark.parametrize("kind", ["CLOTH", "SOFT_BODY"])
def test_a_simulation_is_applied_as_it_shows_and_what_follows_stays(tools, kind):
    obj = cube()
    obj.modifiers.new("Fall", kind)
    obj.modifiers.new("Subdivision", "SUBSURF")
    if obj.soft_body:
        obj.soft_body.use_goal = False
    play(6)
    assert drawn(obj)[:, 2].mean() < -0.05
    assert_applied_as_shown(tools, obj, modifiers="Fall")
    assert (obj.modifiers.keys(), len(obj.data.vertices)) == (["Subdivision"], 8)


def test_a_simulation_whose_shape_cannot_be_had_is_refused(tools):
    obj = cube()
    obj.modifiers.new("Push", "DISPLACE")
    obj.modifiers.new("Fall", "CLOTH")
    refused("act twice", tools.world, "apply_modifiers", "Box", modifiers="Fall")
    obj.hide_viewport = True
    refused("hidden", tools.world, "apply_modifiers", "Box", modifiers=["Push", "Fall"])
    obj.shape_key_add()
    refused("shape keys", tools.world, "apply_modifiers", "Box", modifiers=["Push", "Fall"])


@pytest.mark.parametrize("has_keys", [False, True])
def test_nodes_see_the_scenes_camera_and_time(tools, scene, has_keys):
    scene.camera = tools.spawn("Eye", z=6)
    scene.render.fps, scene.render.fps_base = 30, 1.001
    scene.frame_set(240, subframe=0.5)
    obj = running(tree := group("Move", "Transform"))
    kinds = ("InputActiveCamera", "ObjectInfo", "InputSceneTime")
    camera, info, time = (tree.nodes.new("GeometryNode" + kind) for kind in kinds)
    tree.links.new(camera.outputs[0], info.inputs[0])
    tree.links.new(info.outputs["Location"], tree.nodes["Transform"].inputs["Translation"])
    tree.links.new(time.outputs["Seconds"], tree.nodes["Transform"].inputs["Scale"])
    for _ in range(2 * has_keys):
        obj.shape_key_add()
    assert_applied_as_shown(tools, obj)
    assert not obj.modifiers


def test_a_cutter_cuts_where_it_is_shown_though_its_keys_say_otherwise(tools):
    obj, cutter = cube(), tools.spawn("Cutter", x=5, scale=2)
    cutter.keyframe_insert("location")
    bpy.context.view_layer.update()
    cutter.location.x = 1
    obj.modifiers.new("Cut", "BOOLEAN").object = cutter
    obj.modifiers.new("Array", "ARRAY")
    with reverted(tools) as turn:
        turn.world("apply_modifiers", "Box", modifiers="Cut")
        assert (obj.modifiers.keys(), volume(obj)) == (["Array"], pytest.approx(1))


@pytest.mark.parametrize(("kind", "what"), [("MeshToPoints", "points"), ("MeshToCurve", "curves")])
def test_what_a_mesh_cannot_hold_is_not_dropped(tools, kind, what):
    running(tree := group("Both", kind, "JoinGeometry"))
    tree.links.new(tree.nodes["Group Input"].outputs[0], tree.nodes["JoinGeometry"].inputs[0])
    refused(f"make {what}", tools.world, "apply_modifiers", "Box")


@pytest.mark.parametrize("source", ["Box", "Word"])
def test_instances_are_counted_before_they_are_made_real(tools, monkeypatch, source):
    tools.spawn("Box")
    tools.world("text", "Word", text="I")
    tools.world("curve", "Line", points=[[0, 0, 0], [9, 0, 0]])
    tools.world("along_curve", source, reference="Line", count=5)
    with monkeypatch.context() as patch:
        patch.setattr(evaluating, "MOST_FACES", 4)
        refused("With its instances", tools.world, "apply_modifiers", f"{source} Row")
    tools.world("apply_modifiers", f"{source} Row")
    row = bpy.data.objects[f"{source} Row"]
    assert (len(row.data.polygons) % 5, size(row)[0] > 9, row.modifiers.keys()) == (0, True, [])


def test_shape_keys_are_applied_in_steps_and_within_a_limit(tools, monkeypatch):
    obj = cube()
    for number in range(6):
        for point in obj.shape_key_add(from_mix=False).data:
            point.co.z += number
    obj.modifiers.new("Subdivision", "SUBSURF")
    monkeypatch.setattr(applying, "_KEY_VERTICES_A_STEP", 1)
    with monkeypatch.context() as patch:
        patch.setattr(applying, "_MOST_KEY_VERTICES", 100)
        refused("5 shape keys", tools.world, "apply_modifiers", "Box")
    with reverted(tools) as turn:
        turn.world("apply_modifiers", "Box")
        heights = [sum(point.co.z for point in key.data) / 26 for key in obj.data.shape_keys.key_blocks]
        assert heights == pytest.approx(range(6), abs=1e-5)


def test_a_text_becomes_a_mesh_with_its_place_keys_and_children(tools, scene):
    stand = tools.spawn("Stand", x=1, fz=30)
    tools.world("text", "Sign", text="Hi", material="gold", parent="Stand", z=2)
    tools.world("modifier", "Sign", kind="solidify", amount=0.1)
    text, lamp = bpy.data.objects["Sign"], tools.spawn("Lamp", y=1, parent="Sign")
    text.scale.x = 2
    text.keyframe_insert("scale")
    stand.modifiers.new("Mirror", "MIRROR").mirror_object = text
    before = size(text), position(text), position(lamp)
    with reverted(tools) as turn:
        assert "Converted" in turn.world("apply_modifiers", "Sign", modifiers="Solidify")
        mesh = scene.objects["Sign"]
        assert (mesh.type, mesh.active_material.name) == ("MESH", "Gold")
        assert (mesh.parent, lamp.parent) == (stand, mesh)
        assert (mesh.modifiers.keys(), stand.modifiers[0].mirror_object) == ([], mesh)
        assert mesh.animation_data.action == text.animation_data.action
        for now, then in zip((size(mesh), position(mesh), position(lamp)), before, strict=True):
            assert now == pytest.approx(then, abs=1e-4)


def test_a_curve_that_something_follows_stays_a_curve(tools):
    tools.world("curve", "Rail", points=[[0, 0, 0], [2, 0, 0]])
    refused("no surface", tools.world, "apply_modifiers", "Rail")
    bpy.data.objects["Rail"].data.bevel_depth = 0.1
    cube().constraints.new("FOLLOW_PATH").target = bpy.data.objects["Rail"]
    refused('break "Follow Path" on "Box"', tools.world, "apply_modifiers", "Rail")


def holed_wall(tools, **fields):
    wall = tools.spawn("Wall", scaleX=6, scaleZ=3, scaleY=0.5)
    tools.spawn("Holes", x=-2)
    tools.world("edit_mesh", "Holes", steps=[{"op": "duplicate", "x": 2}] * 2)
    tools.world("modifier", "Wall", kind="boolean", reference="Holes", **fields)
    return wall


def test_the_parts_of_a_separated_cutter_go_on_cutting(tools):
    wall = holed_wall(tools)
    tools.world("modifier", "Wall", kind="bevel", amount=0.02)
    before = volume(wall)
    with reverted(tools) as turn:
        assert turn.world("separate", "Holes")["total"] == 2
        assert volume(wall) == pytest.approx(before)
        turn.world("destroy", "Holes 1")
        assert volume(wall) == pytest.approx(before + 0.5, abs=0.01)


def test_a_cutter_whose_parts_could_not_cut_is_not_separated(tools):
    holed_wall(tools)
    refused("no whole solids", tools.world, "separate", "Holes", select={"side": "top"})
    tools.world("modifier", "Wall", kind="boolean", reference="Holes", operation="intersect")
    refused("intersection", tools.world, "separate", "Holes")


def test_meshes_that_were_shared_get_one_note_between_them(tools, scene):
    for number in range(3):
        scene.collection.objects.link(bpy.data.objects.new(f"Twin {number}", ball().data))
    (note,) = tools.world("decimate", "Twin*", ratio=0.5)["notes"]
    assert all(f'"Twin {number}"' in note for number in range(3))


def test_a_lattice_at_rest_is_not_called_incomplete(tools, scene):
    cube()
    assert '"Box Lattice" is at rest' in tools.world("modifier", "Box", kind="lattice")
    scene.collection.objects.link(bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage")))
    said = tools.world("modifier", "Box", kind="lattice", reference="Cage")
    assert ("empty" in said, '"Cage" is at rest' in said) == (False, True)
    assert "empty: object." in tools.world("modifier", "Box", kind="armature")


def test_inspect_gives_a_lattices_shape_keys_and_a_hooks_points(tools, scene):
    cube().modifiers.new("Hook", "HOOK").vertex_indices_set([1, 5])
    assert tools.examine("inspect", "Box")["modifierSettings"]["Hook"]["vertex_indices"] == [1, 5]
    scene.collection.objects.link(cage := bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage")))
    cage.shape_key_add()
    cage.shape_key_add(name="Bulge").value = 0.5
    assert tools.examine("inspect", "Cage")["shapeKeys"] == {"Bulge": 0.5}


def test_a_script_is_told_once_of_the_modifiers_that_serve_its_own(tools):
    for name in "AB":
        tools.spawn(name)
    said = tools.lua('for _, name in ipairs{"A", "B"} do coreai_world_modifier(name, "simple_deform") end')
    assert str(said).count("Apply Scale") == 1
