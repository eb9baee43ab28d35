"""The user is asked before a script loses their work, and stays in their mode."""

import bpy
import pytest

# isort: split
import bmesh

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.scenes import assert_unchanged, state

LOSSES = {
    "bpy.data.objects.remove(cube)": 'Delete "Cube"?',
    "bpy.data.materials.remove(cube.active_material)": 'Delete "Material"?',
    "cube.users_collection[0].objects.unlink(cube)": 'Take out of every collection "Cube"?',
    "cube.modifiers.remove(cube.modifiers[0])": 'Remove a modifier of "Cube"?',
    "cube.constraints.clear()": 'Remove a constraint of "Cube"?',
    "cube.active_material.node_tree.nodes.clear()": 'Remove nodes of "Material"?',
    "cube.modifiers[0].node_group = nil": 'Replace a node graph of "Cube"?',
    "cube.data = bpy.data.meshes.new('Other')": 'Replace the data of "Cube"?',
    "for _, v in ipairs(cube.data.vertices) do v.co.z = 0 end": 'Change the shape of "Cube"?',
    "cube.data.shape_keys.key_blocks[0].data[0].co.z = 9": 'Change the shape of "Cube"?',
    "cube.active_material = bpy.data.materials.new('New')": 'Replace the material of "Cube"?',
    "cube.material_slots[0].material = nil": 'Replace the material of "Cube"?',
    "cube.data.materials[0] = nil": 'Replace the material of "Cube"?',
    "cube.data.materials.clear()": 'Remove materials of "Cube"?',
    "cube.animation_data_clear()": 'Remove the animation of "Cube"?',
    "cube.vertex_groups.clear()": 'Remove a vertex group of "Cube"?',
}


@pytest.fixture
def cube(start_up):
    cube = bpy.data.objects["Cube"]
    cube.modifiers.new("Nodes", "NODES").node_group = bpy.data.node_groups.new("Own", "GeometryNodeTree")
    cube.constraints.new("LIMIT_SCALE"), cube.keyframe_insert("location")
    cube.shape_key_add(), cube.vertex_groups.new()
    return cube


def run(code, questions, answer):
    with Transaction(Settings(), answering(answer, questions)) as transaction:
        transaction.tools()["execute_lua"].run({"code": f"cube = bpy.data.objects.Cube; {code}"}, Cancel())


def test_a_no_keeps_the_users_work(cube):
    before, questions = state(), []
    for code in LOSSES:
        with pytest.raises(ToolError, match="The user said no"):
            run(code, questions, False)
    assert questions == list(LOSSES.values())
    assert_unchanged(before)


def test_one_yes_serves_a_whole_loop(cube):
    run("for _, v in ipairs(cube.data.vertices) do v.co.z = 0 end", questions := [], True)
    assert (len(questions), {vertex.co.z for vertex in cube.data.vertices}) == (1, {0})


def test_nothing_is_asked_about_values_or_about_what_the_script_made(cube):
    code = """
        cube.location.z = 1
        cube.modifiers.remove(cube.modifiers.new('Cloth', 'CLOTH'))
        cube.shape_key_add({name = 'Dent'}).data[0].co.z = 0
        bpy.data.materials.new('New').node_tree.nodes.clear()
    """
    run(code, questions := [], False)
    assert (questions, cube.location.z) == ([], 1)


def test_edit_mode_is_kept_with_what_the_user_did_there(lua):
    cube = bpy.data.objects["Cube"]
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in bmesh.from_edit_mesh(cube.data).verts:
        vertex.select, vertex.co.x = vertex.co.z > 0, vertex.co.x * 3
    bmesh.from_edit_mesh(cube.data).select_flush(False)
    lift = "for _, v in ipairs(bpy.context.object.data.vertices) do if v.select then v.co.z = 4 end end"
    with pytest.raises(ToolError, match="stop"):
        lua(f"{lift} error('stop')")
    assert (cube.mode, max(v.co.z for v in bmesh.from_edit_mesh(cube.data).verts)) == ("EDIT", 1)
    lua(lift)
    found = {(abs(v.co.x), v.co.z, v.select) for v in bmesh.from_edit_mesh(cube.data).verts}
    assert (cube.mode, found) == ("EDIT", {(3, 4, True), (3, -1, False)})
