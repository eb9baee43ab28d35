import math
import typing

import bpy
import pytest

# isort: split
import bmesh
from hypothesis import given, settings
from hypothesis import strategies as st

from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.modelling.editing.step import Operation
from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.artists_meshes import assert_still_dressed, ball, cube, dressed, edit_mode
from support.components import Turn, reverted
from support.meshes import volume
from support.scenes import Tools, near, refused, size

TOP = {"side": "top"}


def edit(tools, *steps, name="Box", **fields):
    return tools.world("edit_mesh", name, steps=list(steps), **fields)


def step(op, select=None, **fields):
    return {"op": op, "select": select, **fields}


def chosen(tools, **select):
    return tools.examine("read_mesh", "Box", select=select)["items"]


def edited_volume(obj):
    return bmesh.from_edit_mesh(obj.data).calc_volume()


def test_lengths_are_metres_and_directions_the_worlds(tools):
    obj = cube()
    obj.scale, obj.rotation_euler = (2, 0.5, -1), (math.pi / 2, 0, 0)
    result = edit(tools, step("inset", {"facing": "up"}, amount=0.1), step("extrude", amount=-0.4))
    assert result["steps"] == ["inset: 1 face", "extrude: 1 face"]
    assert abs(volume(obj)) == pytest.approx(1 - 1.8 * 0.8 * 0.4)
    assert chosen(tools, facing="up", near=[0, 0, 0])[0]["position"] == [0, 0, -0.15]


def test_unit_scale_and_unity_axes(scene):
    scene.unit_settings.scale_length = 0.01
    tools = Tools(axes="unity")
    obj = tools.spawn("Box")
    edit(tools, step("extrude", {"facing": "+y"}, amount=0.5), step("move", y=0.25))
    assert size(obj) == near(100, 100, 175, within=1e-3)


@pytest.mark.parametrize(
    ("steps", "faces", "wanted"),
    [
        ([step("extrude", TOP, amount=1), step("scale", amount=0), step("merge")], 9, 4 / 3),
        ([step("extrude", amount=1, individual=True)], 30, 7),
        ([step("extrude", TOP, x=1, z=1)], 10, 2),
        ([step("inset", amount=0.25, depth=0.0, individual=True), step("move", amount=0.3)], 30, 2.05),
        ([step("bevel", {"along": "z"}, amount=0.1)], 10, 0.98),
        ([step("cut", axis="z", at=0.25, keep="below"), step("fill")], 6, 0.75),
        ([step("cut", axis="x", count=3)], 18, 1),
        ([step("loop_cut", {"along": "z", "near": [1, 1, 0]}), step("scale", x=2, y=2)], 10, 7 / 3),
        ([step("subdivide", count=2), step("dissolve", amount=1)], None, 1),
        ([step("inset", {"facing": "+x"}, amount=0.25), step("delete"), step("fill")], 10, 1),
        (
            [
                step("inset", {"indices": [4, 5]}, amount=0.25),
                step("bridge"),
            ],
            16,
            0.75,
        ),
        ([step("duplicate", x=3)], 12, 2),
        ([step("rotate", z=90), step("triangulate")], 12, 1),
        ([step("triangulate"), step("quads")], None, 1),
        ([step("flip")], 6, -1),
        ([step("loop_cut", axis="z", cuts=2)], 14, 1),
        ([step("extrude", {"facing": ["Left", "x"]}, distance=1)], 14, 3),
        ([step("translate", "top", offset=[0, 0, 1]), step("rotate", "all", axis="z", angle=30)], 6, 2),
        ([step("bevel", {"type": "edge", "side": ["top", "bottom"], "along": "x"}, width=0.1)], 10, 0.98),
        ([step("spin", TOP, axis="y", amount=90, x=2, count=3)], 18, 4),
        ([step("duplicate", x=3), step("delete", {"near": {"x": 9}, "linked": True, "invert": True})], 6, 1),
    ],
)
def test_each_step_gives_the_solid_that_it_says(tools, steps, faces, wanted):
    obj = cube()
    result = edit(tools, *steps)
    assert not any("no effect" in line for line in result["steps"])
    assert faces in (None, result["faces"])
    assert volume(obj) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(("axes", "scale"), [("blender", 1), ("blender", -1), ("unity", 1)])
def test_a_spin_turns_the_way_that_a_rotation_does(scene, axes, scale):
    tools = Tools(axes=axes)
    cube().scale.y = scale
    axis, amount = ("y", 90) if axes == "blender" else ("z", -90)
    edit(tools, step("spin", TOP, axis=axis, amount=amount, x=2), step("vertex_group", name="End"))
    [end] = chosen(tools, vertexGroup="End")
    assert (end["position"][0], max(end["position"][1:]), end["normal"]) == (2, 2.5, [1, 0, 0])


@pytest.mark.parametrize(
    ("select", "room"), [("edges", 0.5), ("vertices", 0.5), ({"along": "z", "near": [1, 1, 0]}, 1)]
)
def test_a_bevel_that_blender_narrows_says_so(tools, select, room):
    cube(), cube("Other")
    assert "notes" not in edit(tools, step("bevel", select, amount=room * 0.9))
    assert f"about {room} m" in edit(tools, step("bevel", select, amount=2), name="Other")["notes"][0]


def test_a_whole_turn_closes_into_a_ring(tools):
    obj = cube(at=(2, 0, 0))
    keep_one = step("delete", {"side": "front", "invert": True})
    edit(tools, keep_one, step("spin", "edges", axis="z", amount=360, x=0, y=-0.5, count=4))
    assert (len(obj.data.vertices), len(obj.data.polygons)) == (16, 17)


def test_a_bridge_with_a_count_is_a_handle_with_no_twist(tools):
    obj = dressed(cube())
    ends = {"facing": "right", "side": ["top", "bottom"]}
    result = edit(
        tools,
        step("loop_cut", axis="z", count=9),
        step("inset", ends, amount=0.01, individual=True),
        step("bridge", count=12),
        step("vertex_group", name="Handle"),
    )
    assert result["steps"][-1] == "vertex_group: 56 vertices"
    assert tools.examine("read_mesh", "Box")["openEdges"] == 0
    # A half ring of radius 0.45, whose section is 0.08 by 0.98.
    assert volume(obj) - 1 == pytest.approx(math.pi * 0.45 * 0.08 * 0.98, rel=0.03)
    assert not tools.world("repair_mesh", "Box")["changed"]
    assert_still_dressed(obj)


@pytest.mark.parametrize(
    "select", [{"facing": ["up", "left"]}, {"min": {"z": 0.2}}, {"side": "back"}, {"near": [1, 2, 3]}]
)
@pytest.mark.parametrize("kind", ["faces", "edges", "vertices"])
def test_what_is_measured_in_bulk_is_what_is_measured_one_by_one(tools, select, kind):
    obj, select = ball("Box", 8), select | {"type": kind}
    obj.scale, obj.rotation_euler, obj.location = (2, -0.5, 1), (0.3, 0.7, 0.1), (0, 1, 0)
    in_bulk = [each["index"] for each in chosen(tools, **select, within=40)]
    edit_mode(obj)
    assert in_bulk == [each["index"] for each in chosen(tools, **select, within=40)]


def test_marks_and_materials_go_on_the_chosen_parts_and_can_be_chosen_by(tools):
    obj = cube()
    edit(
        tools,
        step("material", TOP, material="gold"),
        step("vertex_group", name="Lid"),
        *(step(op) for op in ("seam", "sharp", "crease", "shade_smooth")),
    )
    assert [face.index for face in obj.data.polygons if face.use_smooth] == [5]
    assert [face.material_index for face in obj.data.polygons] == [0, 0, 0, 0, 0, 1]
    assert sum(edge.use_seam and edge.use_edge_sharp for edge in obj.data.edges) == 4
    assert sum(each.value for each in obj.data.attributes["crease_edge"].data) == 4
    assert chosen(tools, material="gold") == chosen(tools, vertexGroup="lid") == chosen(tools, **TOP)
    assert len(chosen(tools, material="gold", invert=True)) == 5


def test_an_edit_with_no_effect_says_so_and_changes_nothing(tools):
    cube()
    with Transaction(tools.settings) as transaction:
        result = edit(Turn(transaction), step("inset", amount=0.1), step("fill"), step("move", z=0))
        assert not transaction.changed
    assert not result["changed"]
    assert all("no effect" in line for line in result["steps"])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (step("delete", {"min": {"z": 3}}), r"min or max fits none.*from \[-0.5, -0.5, -0.5\]"),
        (step("bevel", {"angle": 100}, amount=0.1), "sharpest bends 90"),
        (step("fill", {"boundary": True}), "closed"),
        (step("delete", {"indices": [99]}), "no index 99"),
        (step("delete", {"material": "Skim"}), 'Nearest: "Skin"'),
        (step("delete", {"facng": "up"}), 'Nearest: "facing"'),
        (step("delete", {"selected": True, "type": "faces", "invert": False}), "nothing selected"),
        (step("extrud", amount=1), "'extrude'"),
        (step("inset", TOP, amount=0.1, count=2), "not count"),
        (step("cut", axis="z", at=5), "misses"),
        (step("inset", TOP, amount=0.1, thickness=0.2), "thickness"),
        (step("delete", "tpo"), "'top'"),
        (step("bridge", TOP, count=4), "two patches of faces that do not touch, not 1"),
        (step("spin", TOP, axis="x", amount=90), "world point"),
        (step("subdivide", {}, count=1000), "limit is 1,000,000"),
        (step("delete", {}), "whole mesh"),
    ],
)
def test_a_bad_step_gets_its_cause_and_the_steps_before_it_are_dropped(tools, bad, message):
    dressed(cube())
    refused(message, edit, tools, step("material", {}, color="red"), step("material", material="Skin"), bad)


def test_an_edit_that_the_modifiers_would_multiply_too_far_is_refused(tools):
    cube().modifiers.new("Smooth", "SUBSURF").levels = 5
    refused("max_faces|limit from modifiers", edit, tools, step("subdivide", count=30))


def test_shape_keys_weights_and_uvs_follow(tools):
    obj = dressed(cube())
    obj.scale = (2, 1, 1)
    with reverted(tools) as turn:
        edit(
            turn,
            step("inset", TOP, amount=0.1),
            step("extrude", amount=0.3),
            step("bevel", {"angle": 30}, amount=0.02, count=2),
            step("cut", {}, axis="x"),
        )
        assert_still_dressed(obj)


def test_custom_normals_away_from_the_edit_stay(tools):
    obj = cube()
    obj.data.shade_smooth()
    obj.data.normals_split_custom_set_from_vertices([vertex.co.normalized() for vertex in obj.data.vertices])
    edit(tools, step("extrude", TOP, amount=1))
    bottom = next(face for face in obj.data.polygons if face.normal.z < -0.9)
    for index in bottom.loop_indices:
        point = obj.data.vertices[obj.data.loops[index].vertex_index].co
        assert obj.data.corner_normals[index].vector.angle(point) < 0.02
    assert not [each for each in obj.data.attributes if "coreai" in each.name]


def test_a_shared_mesh_is_copied_unless_all_are_to_change(tools):
    obj = cube()
    tools.world("duplicate", "Box", newName="Twin")
    twin = bpy.data.objects["Twin"]
    edit(tools, step("move", TOP, z=1), shared=True)
    assert obj.data == twin.data
    assert "has a copy" in edit(tools, step("move", TOP, z=1))["notes"][0]
    assert (volume(obj), volume(twin)) == near(3, 2)


def test_edit_mode_works_on_the_selection_and_stays(tools):
    obj = edit_mode(cube(), lambda face: face.normal.x > 0.9)
    # The user's own edit, which the mesh does not hold yet.
    bpy.ops.transform.translate(value=(1, 0, 0))
    assert [row["position"] for row in tools.examine("read_mesh")["items"]] == [[1.5, 0, 0]]
    with Transaction(tools.settings) as transaction:
        edit(Turn(transaction), step("extrude", amount=1), name=None)
        selected = [face for face in bmesh.from_edit_mesh(obj.data).faces if face.select]
        assert (obj.mode, [face.calc_center_median().x for face in selected]) == ("EDIT", [2.5])
        assert not transaction.revert()
    assert (obj.mode, edited_volume(obj), obj.data.total_face_sel) == ("EDIT", pytest.approx(2), 1)
    with pytest.raises(ToolError, match="misses"):
        edit(tools, step("move", x=1), step("cut", axis="z", at=9))
    assert (obj.mode, edited_volume(obj)) == ("EDIT", pytest.approx(2))


def test_in_edit_mode_a_move_goes_to_the_shape_key_that_the_user_is_editing(tools):
    obj = dressed(cube())
    obj.active_shape_key_index = 1
    edit_mode(obj, lambda face: face.normal.z > 0.9)
    assert "Lift" in edit(tools, step("move", z=1))["notes"][0]
    bpy.ops.object.mode_set(mode="OBJECT")
    tops = [max(point.co.z for point in key.data) for key in obj.data.shape_keys.key_blocks]
    assert (*tops, size(obj)[2]) == near(0.5, 2.5, 1)


def test_the_user_is_asked_about_their_own_mesh_only(tools):
    obj, questions = cube(), []
    with Transaction(tools.settings, approve=answering(False, questions)) as transaction:
        turn = Turn(transaction)
        turn.spawn("Ours")
        for _ in range(2):
            edit(turn, step("move", TOP, z=1), name="Ours")
        with pytest.raises(ToolError, match="said no"):
            edit(turn, step("move", TOP, z=1))
    assert (questions, volume(obj)) == (['Change the mesh of "Box"?'], pytest.approx(1))


def test_read_mesh_counts_and_pages(tools):
    dressed(ball("Box", 64))
    read = tools.examine("read_mesh", "Box", select={"type": "vertices"})
    assert (read["faces"], read["triangles"], read["openEdges"]) == (2048, 3968, 0)
    assert (read["shapeKeys"], read["vertexGroups"], read["total"]) == (["Basis", "Lift"], ["All"], 1986)
    assert 0 < len(read["items"]) < 1986


SELECTIONS = st.sampled_from(
    [
        *(None, None, {}, TOP, {"facing": "left"}, {"along": "z"}, {"boundary": True}),
        *({"type": "vertices", "side": "top"}, {"previous": True, "invert": True}),
        *({"side": ["left", "right"]}, {"near": [0, 0, 0], "linked": True}),
    ]
)
FIELDS = {
    **dict.fromkeys(("inset", "extrude", "bevel", "scale", "move"), ({"amount": 0.1},)),
    "duplicate": ({}, {"x": 2}),
    "rotate": ({"z": 30},),
    "spin": ({"axis": "y", "amount": 60, "x": 2}, {"axis": "z", "amount": 360, "x": 2, "count": 3}),
    "bridge": ({}, {"count": 2}),
    "loop_cut": ({}, {"axis": "z"}),
    "merge": ({}, {"amount": 0.2}),
    "cut": ({"axis": "x"}, {"axis": "z", "keep": "above"}),
    "dissolve": ({}, {"amount": 5}),
    "material": ({"color": "red"},),
    "vertex_group": ({"name": "Other"},),
}
STEPS = st.sampled_from(typing.get_args(Operation)).flatmap(
    lambda op: st.builds(
        lambda at, more: step(op, at, **more), SELECTIONS, st.sampled_from(FIELDS.get(op, [{}]))
    )
)


@settings(max_examples=150)
@given(st.lists(STEPS, min_size=1, max_size=4))
def test_any_run_of_steps_gives_a_valid_mesh_or_a_clear_refusal(tools, steps):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    obj = dressed(cube())
    try:
        edit(tools, *steps)
    except ToolError as error:
        if not str(error).startswith("Step "):
            raise
        assert len(obj.data.polygons) == 6
    assert not obj.data.validate()


def test_the_cap_of_a_cut_ball_shades_flat(tools):
    ball = tools.spawn("Ball", "sphere")
    tools.world(
        "edit_mesh", "Ball", steps=[{"op": "cut", "axis": "z", "at": 0.1, "keep": "below"}, {"op": "fill"}]
    )
    cap = max(ball.data.polygons, key=lambda face: face.area)
    assert min(ball.data.corner_normals[corner].vector.z for corner in cap.loop_indices) > 0.999
    read = tools.examine("read_mesh", "Ball")
    assert (read["openEdges"], read["nonManifoldEdges"]) == (0, 0)
