"""What a picture and an audit say of files that are gone."""

import bpy
import pytest

from coreai_addon.agent.settings import Settings
from coreai_addon.scene.core.view import SceneView
from coreai_addon.scene.render import omissions
from support.audits import findings
from support.characters import material


def lost(tree, kind, name):
    node = tree.nodes.new(kind)
    node.image = bpy.data.images.new(name, 1, 1)
    node.image.source, node.image.filepath = "FILE", f"//{name}"
    return node


@pytest.fixture
def paint(tools, scene):
    """Its picture feeds a group that leads nowhere. The sky's is in use."""
    paint = tools.spawn("Box").active_material = material("Paint")
    tree = paint.node_tree
    spare = tree.nodes.new("ShaderNodeBsdfDiffuse")
    tree.links.new(lost(tree, "ShaderNodeTexImage", "wood.png").outputs[0], spare.inputs[0])
    group = tree.nodes.new("ShaderNodeGroup")
    group.node_tree = bpy.data.node_groups.new("Dead end", "ShaderNodeTree")
    group.node_tree.interface.new_socket("Shader", socket_type="NodeSocketShader")
    tree.links.new(spare.outputs[0], group.inputs[0])
    scene.world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    tree = scene.world.node_tree
    sky = lost(tree, "ShaderNodeTexEnvironment", "field.hdr")
    tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs[0])
    return paint


def test_a_pictures_note_names_the_missing_files_that_show(scene, paint):
    omissions.note_left_out(view := SceneView(scene, Settings()), [], [paint])
    assert list(view.notes) == ['Missing image files, which render as magenta or black: "field.hdr".']


def test_audit_says_what_uses_a_missing_file(tools, paint):
    sky, wood = (found["detail"] for found in findings(tools, problems=["missing_file"]))
    assert sky.endswith('It is used by the world "Sky".')
    assert wood.endswith('It is used by the material "Paint".')


def test_audit_accounts_for_all_the_open_edges_that_read_mesh_counts(tools):
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.primitive_plane_add(location=(0, 0, 3))
    bpy.ops.object.mode_set(mode="OBJECT")
    (found,) = findings(tools, problems=["open_mesh"])
    assert tools.examine("read_mesh", "Suzanne")["openEdges"] == 46
    assert found["detail"].startswith("42 edges lie open, around 4 holes. 4 more are the rims of sheets")
