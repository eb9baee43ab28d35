import itertools
import math
import shutil
from pathlib import Path

import bpy
import pytest

# isort: split
import bmesh
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Vector

from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.components import Turn, reverted
from support.scenes import Tools, near, refused, reopen

SQUARE = [[0, 0, 0], [4, 0, 0], [4, 4, 0], [0, 4, 0]]
CIRCLE = [[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]


def surface(name):
    obj = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    shape = bmesh.new()
    shape.from_mesh(obj.to_mesh())
    shape.transform(obj.matrix_world)
    bmesh.ops.remove_doubles(shape, verts=shape.verts, dist=1e-6)
    bmesh.ops.recalc_face_normals(shape, faces=shape.faces)
    return shape


def extent(name):
    shape = surface(name)
    return tuple(max(axis) - min(axis) for axis in zip(*(each.co for each in shape.verts), strict=True))


def copies(name="Post Row", part="Post"):
    """The world matrix of each copy of a part."""
    shown = bpy.context.evaluated_depsgraph_get().object_instances
    return [
        each.matrix_world.copy()
        for each in shown
        if each.parent and (each.parent.name, each.object.name) == (name, part)
    ]


def places(*names):
    return [part for matrix in copies(*names) for part in matrix.translation]


def test_a_curve_is_a_pipe_a_filled_shape_with_a_hole_or_a_swept_profile(tools):
    tools.world("curve", "Pipe", points=[[0, 0, 0], [0, 0, 2]], radius=0.5)
    assert surface("Pipe").calc_volume() == pytest.approx(math.pi / 2, rel=0.05)
    tools.world("curve", "Plate", points=SQUARE, curved=False, closed=True, depth=0.5)
    tools.world("curve", "Plate", points=[[x + 2, y + 2, 0] for x, y, _ in CIRCLE], closed=True, add=True)
    assert surface("Plate").calc_volume() == pytest.approx((16 - math.pi) / 2, rel=0.01)
    tools.world("curve", "Section", points=[*SQUARE, SQUARE[0]], curved=False)
    tools.world("curve", "Pipe", profile="Section")
    assert extent("Pipe") == near(4, 4, 2)


def test_a_point_given_twice_is_a_corner(tools):
    tools.world("curve", "Path", points=[SQUARE[0], SQUARE[1], SQUARE[1], SQUARE[2]])
    assert tools.examine("sample_curve", "Path")["length"] == pytest.approx(8, abs=1e-3)


def test_changing_a_curve_asks_about_the_users_points_and_can_be_taken_back(tools):
    bpy.ops.curve.primitive_bezier_circle_add(enter_editmode=True)
    obj, questions = bpy.context.object, []
    with (
        Transaction(tools.settings, approve=answering(False, questions)) as transaction,
        pytest.raises(ToolError, match="said no"),
    ):
        Turn(transaction).world("curve", obj.name, points=SQUARE)
    assert questions[0].startswith("Replace the points of")
    tools.world("curve", obj.name, radius=0.1)
    assert obj.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    assert "Nothing changed" in tools.world("curve", obj.name, radius=0.1)
    tools.world("curve", obj.name, points=CIRCLE)
    with reverted(tools) as turn:
        turn.world("curve", obj.name, points=SQUARE, color="red", properties={"resolution_u": 3})


def test_text_stands_at_its_true_width_and_depth(scene):
    scene.unit_settings.scale_length = 0.5
    tools = Tools()
    tools.world("text", "Sign", text="Open\r\nlate", width=2, depth=0.1, bevel=0.01, fz=90, material="gold")
    obj = bpy.data.objects["Sign"]
    assert (obj.type, obj.data.body) == ("FONT", "Open\nlate")
    assert extent("Sign")[:2] == near(0.2, 4, within=0.02)
    with reverted(tools) as turn:
        turn.world("text", "Sign", text="Shut", bevel=0.02, properties={"shear": 0.3})
        assert (obj.data.body, extent("Sign")[0]) == ("Shut", pytest.approx(0.2, abs=1e-3))
    tools.world("text", "Mat", text="Hello", fx=0)
    assert extent("Mat")[2] == 0


@pytest.mark.parametrize("axes", ["blender", "unity"])
def test_text_reads_from_the_front(scene, axes):
    Tools(axes=axes).world("text", "Sign", text="A")
    bpy.context.view_layer.update()
    assert (bpy.data.objects["Sign"].matrix_world @ Vector((1, 2, 3)))[:] == near(1, -3, 2)


def test_a_font_comes_from_an_allowed_folder(scene, tmp_path):
    shutil.copy(
        next(Path(bpy.utils.system_resource("DATAFILES"), "fonts").glob("*SansMono.*")),
        tmp_path / "Mono.woff2",
    )
    (tmp_path / "Broken.ttf").write_text("no font")
    tools = Tools(allowed_folders=[tmp_path])
    tools.world("text", "Plain", text="iiii")
    with reverted(tools) as turn:
        turn.world("text", "Sign", text="iiii", font="mono")
        assert extent("Sign")[0] > 1.5 * extent("Plain")[0]
    refused("cannot read", tools.world, "text", "Sign", text="A", font="Broken.ttf")
    refused(
        "No folder is allowed", Tools().world, "text", "Sign", text="A", font=str(tmp_path / "Mono.woff2")
    )


@pytest.mark.parametrize(
    ("action", "name", "fields", "message"),
    [
        ("curve", "New", {}, "needs points"),
        ("curve", "New", {"points": [[1, 1, 1]] * 3}, "2 points that differ"),
        ("curve", "Post", {"points": SQUARE}, "another kind"),
        ("curve", "Path", {"properties": {"bevel_dept": 1}}, "Nearest: bevel_depth"),
        ("curve", "New", {"points": SQUARE * 250, "radius": 1, "properties": {"resolution_u": 999}}, "limit"),
        ("text", "New", {"text": " "}, "needs text"),
        ("text", "New", {"text": "x" * 5001}, "at most 5,000"),
        ("text", "New", {"text": "x" * 900, "bevel": 0.1, "properties": {"resolution_u": 999}}, "limit"),
        ("along_curve", "Post", {"reference": "Post"}, "no curve"),
        ("along_curve", "Post", {"reference": "Path", "spacing": 1e-4}, "limit is 10,000"),
        ("along_curve", "Post", {"reference": "Rail"}, "has a thickness"),
        ("along_curve", "Post", {"reference": "Path", "newName": "Rail"}, "in use"),
    ],
)
def test_a_wrong_or_huge_call_is_refused(tools, action, name, fields, message):
    tools.spawn("Post")
    tools.world("curve", "Path", points=SQUARE)
    tools.world("curve", "Rail", points=SQUARE, radius=0.1)
    refused(message, tools.world, action, name, **fields)


@pytest.mark.parametrize("add", ["primitive_bezier_circle_add", "primitive_nurbs_circle_add"])
def test_samples_lie_evenly_on_the_users_curve_in_the_world(tools, add):
    getattr(bpy.ops.curve, add)(location=(0, 0, 5))
    obj = bpy.context.object
    obj.scale, obj.data.bevel_depth = (2, 2, 2), 0.3
    read = tools.examine("sample_curve", obj.name, count=8)
    points = [Vector(row["position"]) - obj.location for row in read["points"]]
    radius = read["length"] / math.tau
    assert (read["closed"], 1.7 < radius < 2.01) == (True, True)
    for number, point in enumerate(points):
        assert (point.length, point.angle(points[number - 1])) == near(radius, math.pi / 4, within=0.03)
        assert abs(point.normalized().dot(read["points"][number]["direction"])) < 0.05


def test_samples_follow_hooks_and_shape_keys_and_name_the_modifiers_that_they_do_not(tools):
    bpy.ops.curve.primitive_bezier_curve_add()
    obj = bpy.context.object
    obj.shape_key_add()
    key, hook = obj.shape_key_add(), obj.modifiers.new("Hook", "HOOK")
    key.data[0].co.y, key.value, hook.object = 3, 1, tools.spawn("Grip", "empty", z=0)
    hook.vertex_indices_set([3, 4, 5])
    hook.object.location.z = 2
    read = tools.examine("sample_curve", obj.name, count=2)
    assert [row["position"] for row in read["points"]] == [[-1, 3, 0], [1, 0, 2]]
    assert "modifiers" not in str(read)
    obj.modifiers.new("Twist", "SIMPLE_DEFORM")
    assert "without the modifiers" in str(tools.examine("sample_curve", obj.name))


def test_samples_at_a_spacing_in_a_script(tools):
    tools.world("curve", "Path", points=SQUARE, curved=False)
    code = """local found = coreai_scene_sample_curve{name = 'Path', spacing = 6}
    for _, point in ipairs(found.points) do report(point.position) end"""
    assert tools.lua(code).replace(" ", "").split() == ["[0,0,0]", "[4,2,0]", "[0,4,0]"]


def test_copies_stand_on_the_curve_and_follow_edits_of_both(tools, tmp_path):
    tools.spawn("Post", x=9, z=7, scaleX=0.1, scaleY=0.1)
    tools.spawn("Cap", "sphere", stringValue="Post", z=0.5)
    tools.world("curve", "Path", points=SQUARE[:3], curved=False, z=1)
    with reverted(tools) as turn:
        turn.world("along_curve", "Post", reference="Path", count=2)
    assert "has 5 of" in tools.world("along_curve", "Post", reference="Path", spacing=1.9)
    assert places() == near(0, 0, 1.5, 2, 0, 1.5, 4, 0, 1.5, 4, 2, 1.5, 4, 4, 1.5)
    assert [math.degrees(each.to_euler().z) for each in copies()] == near(0, 0, 90, 90, 90, within=0.01)
    assert len(copies("Post Row", "Cap")) == 5
    assert "Post" not in bpy.context.view_layer.objects
    assert "Nothing changed" in tools.world("along_curve", "Post", reference="Path", spacing=1.9)
    with reverted(tools) as turn:
        turn.world("along_curve", "Post", reference="Path", count=3)
        assert places() == near(0, 0, 1.5, 4, 0, 1.5, 4, 4, 1.5)
    reopen(tmp_path)
    tools.world("curve", "Path", points=SQUARE[:2], curved=False)
    tools.world("change", "Post", scaleZ=3)
    assert places() == near(0, 0, 2.5, 2, 0, 2.5, 4, 0, 2.5)
    assert bpy.data.collections.keys() == ["Post Source"]
    refused("would vanish", tools.world, "curve", "Path", radius=0.1)


def test_spans_reach_from_place_to_place_up_a_slope(tools):
    tools.spawn("Post", scaleY=0.01, scaleZ=0.01)
    tools.world("curve", "Path", points=[[0, 0, 0], [0, 4, 3]], curved=False)
    tools.world("along_curve", "Post", reference="Path", count=2, span=True, upright=False)
    ends = [part for each in copies() for x in (-0.5, 0.5) for part in each @ Vector((x, 0, -0.5))]
    assert ends == near(0, 0, 0, 0, 2, 1.5, 0, 2, 1.5, 0, 4, 3)


def test_a_rail_keeps_its_height_in_its_group_and_may_stand_aside(tools):
    tools.spawn("Panel", "empty", x=5)
    tools.spawn("Rail", stringValue="Panel", z=2)
    tools.world("curve", "Path", points=SQUARE[:2])
    tools.world("along_curve", "Panel", reference="Path", count=2, aside=1, height=0.5)
    assert places("Panel Row", "Rail") == near(0, 1, 2.5, 4, 1, 2.5)


def test_the_links_of_a_chain_are_centred_and_roll(tools):
    tools.spawn("Post", "torus", z=3)
    tools.world("curve", "Path", points=SQUARE[:2])
    tools.world("along_curve", "Post", reference="Path", count=3, twist=60)
    assert places() == near(0, 0, 0, 2, 0, 0, 4, 0, 0)
    assert [math.degrees(each.to_euler("YZX").x) for each in copies()] == near(0, 60, 120, within=0.01)


def test_replacing_the_users_words_asks_first(tools):
    bpy.ops.object.text_add()
    obj, questions = bpy.context.object, []
    with Transaction(tools.settings, approve=answering(False, questions)) as transaction:
        Turn(transaction).world("text", obj.name, depth=0.1)
        with pytest.raises(ToolError, match="said no"):
            Turn(transaction).world("text", obj.name, text="Other")
    assert (questions, obj.data.body) == (['Replace the text of "Text"?'], "Text")


def test_the_pivot_of_a_curve_or_a_group_moves_and_what_shows_stays(tools):
    tools.world("curve", "Path", points=SQUARE, curved=False)
    tools.spawn("Door", "empty")
    leaf = tools.spawn("Leaf", stringValue="Door", x=3, z=2)
    with reverted(tools) as turn:
        turn.world("set_origin", targetNames=["Path", "Door"])
        bpy.context.view_layer.update()
        assert (*bpy.data.objects["Path"].location, *leaf.parent.location) == near(2, 2, 0, 3, 0, 1.5)
        assert leaf.matrix_world.translation[:] == near(3, 0, 2)
        assert turn.examine("sample_curve", "Path")["points"][0]["position"] == [0, 0, 0]


@settings(max_examples=25)
@given(st.booleans(), st.booleans(), st.booleans(), st.sampled_from([{}, {"count": 7}, {"spacing": 0.7}]))
def test_the_count_that_is_reported_is_the_one_that_shows(tools, curved, closed, span, measure):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    tools.spawn("Post", scale=1.1)
    tools.world("curve", "Path", points=SQUARE, curved=curved, closed=closed)
    said = tools.world("along_curve", "Post", reference="Path", span=span, **measure)
    assert f"has {len(copies())} of" in said


def test_colouring_a_row_colours_its_original_and_moving_it_says_what_to_move(tools):
    post = tools.spawn("Post")
    tools.world("curve", "Path", points=SQUARE[:2], curved=False)
    tools.world("along_curve", "Post", reference="Path", count=2)
    before = places()
    assert 'copies of "Post"' in tools.world("set_color", "Post Row", color="red")
    assert post.active_material.diffuse_color[:] == (1, 0, 0, 1)
    tools.world("set_material", "Post Row", material="glass")
    assert "glass" in post.active_material.name.lower()
    for said in (
        tools.world("change", "Post Row", z=2),
        tools.examine("set_transform", "Post Row", position={"z": 3}),
    ):
        assert 'they stand on "Path"' in str(said)
    assert places() == near(*before)


@pytest.mark.parametrize(
    ("closed", "radius", "length"), [(False, 0.5, 3 + math.pi / 4), (True, 9, 2 * math.pi)]
)
def test_corners_become_arcs_that_fit_their_sides(tools, closed, radius, length):
    points = [[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]][: 3 + closed]
    assert "cornerRadius" in tools.world("curve", "Pipe", points=points, curved=False, radius=0.05)
    tools.world("curve", "Pipe", points=points, closed=closed, cornerRadius=radius)
    drawn = [point.co.xyz for point in bpy.data.objects["Pipe"].data.splines[0].points]
    sides = [b - a for a, b in itertools.pairwise(drawn + drawn[:closed])]
    assert sum(side.length for side in sides) == pytest.approx(length, rel=0.01)
    assert max(a.angle(b) for a, b in itertools.pairwise(sides)) < math.radians(16)
