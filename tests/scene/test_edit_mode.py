"""What the user has selected or hidden in Edit Mode decides what an edit reaches, and they stay in it."""

import bmesh
import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.transaction import Transaction
from support import rigs
from support.approvals import questions_of

LIFT = [{"op": "move", "z": 1}]


@pytest.fixture
def pair(tools):
    """Two cubes in Edit Mode, each with its top selected and its bottom hidden."""
    cubes = []
    for x in (0, 4):
        bpy.ops.mesh.primitive_cube_add(location=(x, 0, 0))
        cubes.insert(0, bpy.context.object)
    cubes[1].select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="FACE")
    bpy.ops.mesh.select_all(action="DESELECT")
    for cube in cubes:
        for face in faces(cube):
            face.hide_set(face.normal.z < -0.9)
            if face.normal.z > 0.9:
                face.select_set(True)
    return cubes


def faces(obj):
    return bmesh.from_edit_mesh(obj.data).faces[:]


def top(obj):
    return max(vertex.co.z for vertex in bmesh.from_edit_mesh(obj.data).verts)


def test_the_selection_is_edited_in_each_mesh(tools, pair):
    assert pair[1].name in str(tools.examine("read_mesh")["notes"])
    assert [each["name"] for each in tools.world("edit_mesh", steps=LIFT)["others"]] == [pair[1].name]
    assert [top(cube) for cube in pair] == [2, 2]
    tools.world("edit_mesh", pair[0].name, steps=LIFT)
    assert [top(cube) for cube in pair] == [3, 2]
    assert tools.world("separate")["total"] == 2
    assert [len(faces(cube)) for cube in pair] == [5, 5]


def test_the_selection_need_not_be_in_the_active_mesh(tools, pair):
    for face in faces(pair[0]):
        face.select_set(False)
    tools.world("edit_mesh", steps=LIFT)
    assert [top(cube) for cube in pair] == [1, 2]


@pytest.mark.parametrize(
    "select", [{"selected": True, "invert": True}, {"selected": True, "linked": True}, {}]
)
def test_what_is_hidden_is_spared(tools, pair, select):
    steps = [{"op": "delete", "select": {"type": "faces", **select}}]
    assert "hidden" in str(tools.world("edit_mesh", pair[0].name, steps=steps)["notes"])
    assert sum(face.hide for face in faces(pair[0])) == 1


def test_hiding_holds_only_in_edit_mode(tools, pair):
    name, bottom = pair[0].name, {"side": "bottom"}
    with pytest.raises(ToolError, match="hidden all"):
        tools.world("edit_mesh", name, select=bottom, steps=LIFT)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert tools.world("edit_mesh", name, select=bottom, steps=LIFT)["changed"]


def test_subdividing_leaves_only_the_pieces_for_the_next_step(tools, pair):
    tools.world("edit_mesh", pair[0].name, steps=[{"op": "subdivide", "count": 2}, *LIFT])
    assert [face.normal.z for face in faces(pair[0]) if face.select] == pytest.approx([1] * 9)
    assert min(vertex.co.z for face in faces(pair[0]) for vertex in face.verts) == -1


def test_smooth_takes_the_selection_and_says_when_it_did_nothing(tools, pair):
    tools.world("smooth", pair[0].name, angle=180)
    assert [face.normal.z for face in faces(pair[0]) if face.smooth] == [1]
    assert tools.world("smooth", pair[0].name, angle=180).startswith("Nothing changed")


def test_smooth_asks_before_it_replaces_the_users_sharp_edges(tools):
    bpy.ops.mesh.primitive_cube_add()
    assert not questions_of("smooth", "Cube", angle=180)
    bpy.context.object.data.edges[0].use_edge_sharp = True
    assert questions_of("smooth", "Cube", angle=180) == ['Replace the sharp edges of "Cube"?']


@pytest.mark.parametrize("action", ["duplicate", "destroy"])
def test_the_mode_comes_back_after_an_action_that_must_leave_it(tools, pair, action):
    assert "Object Mode" not in tools.world(action, pair[1].name)
    editing = {obj for obj in bpy.context.scene.objects if obj.mode == "EDIT"}
    assert editing == set(pair if action == "duplicate" else pair[:1])


def test_reverting_brings_a_destroyed_mesh_back_into_the_mode(tools, pair):
    with Transaction(tools.settings) as transaction:
        transaction.tools()["world_command"].run({"action": "destroy", "targetName": pair[1].name}, Cancel())
        transaction.revert()
    assert [cube.mode for cube in pair] == ["EDIT", "EDIT"]


def test_the_result_says_when_the_mode_cannot_come_back(tools, pair):
    assert "Object Mode" in tools.world("destroy", pair[0].name)
    assert bpy.context.mode == "OBJECT"


def test_faces_are_selected_for_the_user_and_a_revert_brings_their_selection_back(tools):
    box = tools.spawn("Box")
    rigs.enter(box, "EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    with Transaction(tools.settings) as transaction:
        transaction.tools()["world_command"].run({"action": "select", "select": {"side": "top"}}, Cancel())
        assert (box.mode, box.data.total_face_sel, box.data.total_vert_sel) == ("EDIT", 1, 4)
        assert transaction.revert() == []
    assert (box.mode, box.data.total_face_sel) == ("EDIT", 6)


def test_a_step_counts_the_kind_that_it_changes(tools):
    tools.spawn("Box")
    steps = [{"op": "material", "color": "pink"}]
    result = tools.world("edit_mesh", "Box", select={"type": "vertices", "side": "top"}, steps=steps)
    assert result["steps"] == ["material: 1 face"]


@pytest.mark.parametrize(("corners", "count"), [(3, 0), (4, 16), (5, 2)])
def test_faces_are_chosen_by_their_corners(tools, corners, count):
    bpy.ops.mesh.primitive_cylinder_add(vertices=16)
    result = tools.examine("read_mesh", "Cylinder", select={"corners": corners, "invert": True})
    assert result["total"] == 18 - count


def test_a_shape_key_takes_the_users_selection(tools):
    rigs.enter(box := tools.spawn("Box"), "EDIT")
    tools.world("select", select={"side": "top"})
    assert "moves 4 vertices" in tools.world("shape_key", "Box", shapeKey="Tall", move=[0, 0, 1])
    assert box.mode == "EDIT"


@pytest.mark.parametrize(("action", "fields"), [("set_color", {"color": "red"}), ("move_by", {"x": 1})])
def test_an_edit_of_the_whole_object_names_the_action_for_the_selection(tools, action, fields):
    tools.spawn("Other")
    rigs.enter(tools.spawn("Box"), "EDIT")
    assert "edit_mesh works on what the user has selected" in tools.world(action, "Box", **fields)
    assert "edit_mesh" not in tools.world(action, "Other", **fields)
