import math
import random

import bpy
import pytest

# isort: split
import bmesh
from mathutils import Matrix, Vector, geometry

from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.actions import mesh_cleanup
from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.artists_meshes import (
    assert_still_dressed,
    ball,
    cube,
    dressed,
    edit_mode,
    mesh_object,
    rework,
)
from support.components import Turn, reverted
from support.meshes import evaluated, volume
from support.scenes import near, position, refused, size


def points(obj):
    shape = evaluated(obj)
    return [part for vertex in shape.verts for part in vertex.co]


def split(shape):
    bmesh.ops.split_edges(shape, edges=shape.edges[:])


@pytest.mark.parametrize("seed", range(6))
def test_repair_gives_back_the_solid_that_was_damaged(tools, seed):
    def damage(shape):
        dice = random.Random(seed)
        bmesh.ops.duplicate(shape, geom=dice.sample(shape.faces[:], 3))
        bmesh.ops.split_edges(shape, edges=dice.sample(shape.edges[:], 60))
        bmesh.ops.reverse_faces(shape, faces=dice.sample(shape.faces[:], 25 * seed))
        shape.edges.new([shape.verts.new((x, 5, 0)) for x in (0, 1)])
        shape.verts.new((9, 9, 9))

    obj = ball()
    whole = volume(obj)
    rework(obj, damage)
    mended = tools.world("repair_mesh", "Ball")["mended"]
    assert (mended["doubledFaces"], mended["looseEdges"], mended["looseVertices"]) == (3, 1, 1)
    assert (len(obj.data.vertices), volume(obj)) == (114, pytest.approx(whole))
    again = tools.world("repair_mesh", "Ball")
    assert not again["changed"]
    assert "Nothing changed" in again["notes"][0]


def test_a_scans_fragments_go_only_on_request(tools):
    def litter(shape):
        for place, width in ((2, 0.05), (3, 0.05), (4, 0.5)):
            bmesh.ops.create_cube(shape, size=width, matrix=Matrix.Translation((place, 0, 0)))
        bmesh.ops.split_edges(shape, edges=shape.edges)

    obj = rework(ball(), litter)
    assert tools.world("repair_mesh", "Ball", fixes="fragments")["mended"] == {"fragments": 2}
    assert (len(obj.data.polygons), len(obj.data.vertices)) == (128 + 6, len(obj.data.loops))
    rework(obj, litter)
    assert "fragments" not in tools.world("repair_mesh", "Ball")["mended"]


def test_holes_are_filled_only_on_request(tools):
    obj = dressed(rework(cube(), lambda bm: bmesh.ops.delete(bm, geom=bm.faces[:1], context="FACES")))
    assert not tools.world("repair_mesh", "Box")["changed"]
    assert tools.world("repair_mesh", "Box", fixes="holes")["mended"] == {"holes": 1}
    assert volume(obj) == pytest.approx(1)
    assert_still_dressed(obj)


def test_repair_leaves_touching_solids_cavities_sheets_and_lips(tools):
    def two_sided(shape):
        for is_back in (False, True):
            bmesh.ops.create_grid(shape, x_segments=2, y_segments=2, size=1)
            bmesh.ops.reverse_faces(shape, faces=shape.faces[:][4:] if is_back else [])

    def hollow(shape):
        inner = bmesh.ops.create_cube(shape, size=0.5)["verts"]
        bmesh.ops.reverse_faces(shape, faces=list({face for each in inner for face in each.link_faces}))

    rework(cube("Hollow"), hollow)
    rework(cube("Pair"), lambda bm: bmesh.ops.create_cube(bm, size=1, matrix=Matrix.Translation((1, 0, 0))))
    mesh_object("Leaf", two_sided)
    assert not tools.world("repair_mesh", targetNames=["Hollow", "Pair", "Leaf"])["changed"]
    lips = dressed(rework(cube("Lips"), split))
    lips.data.shape_keys.key_blocks["Lift"].data[0].co.x += 0.1
    tools.world("repair_mesh", "Lips")
    assert len(lips.data.vertices) == 9


def stretch(obj):
    """The greatest UV area for each square metre, over the least."""
    shape = evaluated(obj)
    layer = shape.loops.layers.uv.active
    ratios = [
        geometry.area_tri(*(each[layer].uv for each in corners))
        / geometry.area_tri(*(each.vert.co for each in corners))
        for corners in shape.calc_loop_triangles()
    ]
    return max(ratios) / min(ratios)


@pytest.mark.parametrize("method", ["smart", "seams", "box"])
def test_unwrap_has_no_stretch_under_an_uneven_scale(tools, method):
    obj = dressed(cube())
    obj.scale = (4, 1, 0.5)
    obj.data.uv_layers.remove(obj.data.uv_layers[0])
    if method == "seams":
        refused("no seams", tools.world, "unwrap", "Box", method=method)
        tools.world("edit_mesh", "Box", steps={"op": "seam"})
    with reverted(tools) as turn:
        turn.world("unwrap", "Box", method=method)
        assert stretch(obj) == pytest.approx(1, abs=0.01)


def test_unwrapping_one_of_two_that_share_a_mesh_leaves_the_other(tools, scene):
    obj = cube()
    scene.collection.objects.link(twin := obj.copy())
    before = [each.vector[:] for each in twin.data.uv_layers[0].uv]
    tools.world("unwrap", "Box", method="box")
    kept = [[each.vector[:] for each in held.data.uv_layers[0].uv] == before for held in (obj, twin)]
    assert kept == [False, True]


def test_several_meshes_each_get_a_map_of_their_own(tools):
    objects = [dressed(cube()), ball()]
    objects[1].data.uv_layers.new(name="Other")
    tools.world("unwrap", "B*")
    for obj in objects:
        assert stretch(obj) < 2.5
        assert 0.8 < max(part for each in obj.data.uv_layers[0].uv for part in each.vector) <= 1


def test_a_boolean_is_applied_with_its_cutters_material(tools):
    obj = tools.spawn("Box", scaleX=2)
    tools.spawn("Cutter", x=1, scale=2)
    tools.world(
        "modifier", "Box", kind="boolean", reference="Cutter", properties={"material_mode": "TRANSFER"}
    )
    tools.world("set_material", "Cutter", material="gold")
    tools.world("apply_modifiers", "Box")
    assert (len(obj.modifiers), volume(obj), len(bpy.data.scenes)) == (0, pytest.approx(1), 1)
    cut = next(face for face in obj.data.polygons if face.normal.x > 0.9)
    assert obj.material_slots[cut.material_index].name == "Gold"


def test_a_large_mesh_is_unwrapped_in_the_background(tools, monkeypatch):
    monkeypatch.setattr(mesh_cleanup, "_QUICK_UNWRAP", 3)
    obj = cube()
    obj.scale.x = 3
    tools.world("unwrap", "Box", uvMap="Lightmap")
    assert obj.data.uv_layers.keys() == ["UVMap", "Lightmap"]
    assert stretch(obj) == pytest.approx(3)
    obj.data.uv_layers.active_index = 1
    assert stretch(obj) == pytest.approx(1, abs=0.01)


def test_in_edit_mode_only_the_selection_is_unwrapped(tools):
    obj = cube()
    before = [each.vector.copy() for each in obj.data.uv_layers[0].uv]
    edit_mode(obj, lambda face: face.index == 5)
    tools.world("unwrap")
    assert (obj.mode, obj.data.total_face_sel) == ("EDIT", 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    kept = [old == new.vector for old, new in zip(before, obj.data.uv_layers[0].uv, strict=True)]
    assert kept == [True] * 20 + [False] * 4


def test_decimate_meets_a_count_for_several_meshes_and_keeps_their_keys(tools):
    obj, other = dressed(ball(segments=32)), rework(ball("Split", 32), split)
    with reverted(tools) as turn:
        result = turn.world("decimate", targetNames=["Ball", "Split"], triangles=500)
        counted = sum(len(evaluated(each).calc_loop_triangles()) for each in (obj, other))
        assert 480 <= result["triangles"] == counted <= 500
        assert volume(other) == pytest.approx(4.1, rel=0.05)
        assert_still_dressed(obj)
    assert not tools.world("decimate", "Ball", triangles=5000)["changed"]


def test_thin_parts_are_still_a_valid_mesh_once_decimated(tools):
    def add_crumbs(shape):
        for place in range(2, 12):
            bmesh.ops.create_cube(shape, size=0.01, matrix=Matrix.Translation((place, 0, 0)))

    obj = rework(ball(), add_crumbs)
    tools.world("decimate", "Ball", triangles=150)
    assert not obj.data.validate()


def test_applied_modifiers_look_the_same_and_keep_the_shape_keys(tools):
    obj = dressed(cube())
    obj.scale.x = 3
    tools.world("modifier", "Box", kind="bevel", amount=0.1)
    tools.world("modifier", "Box", kind="array", count=2, x=4)
    obj.modifiers.new("Rig", "ARMATURE")
    before = points(obj)
    with reverted(tools) as turn:
        turn.world("apply_modifiers", "Box")
        assert obj.modifiers.keys() == ["Rig"]
        assert points(obj) == near(*before)
        assert_still_dressed(obj)
        assert "Nothing changed" in turn.world("apply_modifiers", "Box")
    refused('Nearest: "Bevel"', tools.world, "apply_modifiers", "Box", modifiers="Bevl")


def test_separate_by_selection_material_and_loose_parts(tools):
    obj = dressed(cube())
    assert tools.world("separate", "Box", select={"side": "top"}, newName="Lid")["objects"] == ["Lid"]
    assert [len(each.data.polygons) for each in (obj, bpy.data.objects["Lid"])] == [5, 1]
    assert_still_dressed(bpy.data.objects["Lid"])
    refused("one piece", tools.world, "separate", "Box")
    steps = [{"op": "duplicate", "x": 2}] * 2 + [{"op": "material", "material": "gold"}]
    tools.world("edit_mesh", "Box", steps=steps)
    with reverted(tools) as turn:
        assert turn.world("separate", "Box", by="material")["objects"] == ["Box Gold"]
    assert tools.world("separate", "Box")["objects"] == ["Box 1", "Box 2"]


def test_a_part_separated_in_edit_mode_stays_out_of_it(tools):
    obj = edit_mode(cube(), lambda face: face.normal.z > 0.5)
    tools.world("separate", newName="Lid")
    lid = bpy.data.objects["Lid"]
    assert (obj.mode, lid.mode, len(lid.data.polygons)) == ("EDIT", "OBJECT", 1)


def test_apply_transform_moves_nothing_and_keeps_faces_outwards(tools):
    obj, child = dressed(cube()), cube("Child", at=(0, 0, 2))
    obj.scale, obj.rotation_euler, obj.location = (-2, 1, 1), (0, 0, 1), (1, 2, 3)
    child.parent, child.rotation_euler = obj, (0, 0, 0.5)
    before = [sorted(points(each)) for each in (obj, child)]
    with reverted(tools) as turn:
        turn.world("apply_transform", "Box")
        assert (*obj.scale, *obj.rotation_euler, *obj.location) == near(1, 1, 1, 0, 0, 0, 1, 2, 3)
        assert [sorted(points(each)) for each in (obj, child)] == [near(*each) for each in before]
        assert volume(obj) == pytest.approx(2)
        assert_still_dressed(obj)
        assert "Nothing changed" in turn.world("apply_transform", "Box")


def test_apply_transform_clears_a_whole_imported_group_whose_twins_go_on_sharing(tools):
    root = tools.spawn("Root", "empty", scale=0.01, fx=90)
    part = tools.spawn("Part", stringValue="Root", y=100, scale=50)
    tools.world("duplicate", "Part", newName="Twin", x=100)
    twin, before = bpy.data.objects["Twin"], points(part)
    tools.world("apply_transform", "Root")
    assert points(part) == near(*before)
    assert part.data == twin.data
    for obj in (root, part, twin):
        assert [each for row in obj.matrix_world.to_3x3() for each in row] == near(1, 0, 0, 0, 1, 0, 0, 0, 1)


def test_apply_transform_refuses_what_keys_would_undo(tools):
    obj = cube()
    obj.scale.x = 2
    obj.keyframe_insert("scale")
    refused("animated", tools.world, "apply_transform", "Box")
    tools.spawn("Lamp", "empty").instance_type = "COLLECTION"
    refused("Only a mesh", tools.world, "apply_transform", "Lamp")


def test_an_origin_moves_to_the_base_or_a_hinge_and_the_mesh_stays(tools):
    obj = cube()
    obj.scale, obj.rotation_euler = (1, 0.1, 2), (0, 0, math.pi)
    before = points(obj)
    tools.world("set_origin", "Box")
    assert position(obj) == near(0, 0, -1)
    tools.world("set_origin", "Box", x=-0.5)
    assert (position(obj), points(obj), size(obj)) == (near(-0.5, 0, -1), near(*before), near(1, 0.1, 2))
    for word, height in (("Centre", 0), ("base", -1)):
        tools.world("set_origin", "Box", to=word)
        assert position(obj) == near(0, 0, height)


def test_custom_normals_turn_with_an_applied_rotation(tools):
    obj = ball()
    obj.data.shade_smooth()
    obj.data.normals_split_custom_set_from_vertices([(0, 0, 1)] * len(obj.data.vertices))
    obj.rotation_euler.x = math.pi / 2
    tools.world("apply_transform", "Ball")
    assert max(each.vector.angle(Vector((0, -1, 0))) for each in obj.data.corner_normals) < 0.05


@pytest.mark.parametrize(
    "action",
    ["repair_mesh", "unwrap", "apply_modifiers", "separate", "apply_transform", "set_origin", "decimate"],
)
def test_each_asks_before_it_changes_the_users_mesh(tools, action):
    cube().modifiers.new("Bevel", "BEVEL")
    questions, fields = [], {"ratio": 0.5} if action == "decimate" else {}
    with Transaction(tools.settings, approve=answering(False, questions)) as transaction:
        with pytest.raises(ToolError, match="said no"):
            Turn(transaction).world(action, "Box", **fields)
        assert not transaction.changed
    assert questions[0].endswith('"Box"?')
