import bpy
import pytest

from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.components import Turn, reverted
from support.furniture import block
from support.scenes import near, refused


def principled(obj):
    return next(node for node in obj.active_material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def colors(obj):
    """In solid view, and in renders."""
    return (*obj.active_material.diffuse_color[:3], *principled(obj).inputs["Base Color"].default_value[:3])


def artists_material(*objects):
    material = bpy.data.materials.new("Дерево")
    material.use_nodes = True
    for obj in objects:
        obj.data.materials.append(material)
    shader = principled(objects[0])
    shader.name = "Принципиальный"
    shader.inputs["Roughness"].default_value = 0.125
    return material


def test_srgb_becomes_linear_in_solid_view_and_renders(tools):
    obj = tools.spawn("Box")
    tools.world("set_color", "Box", stringValue="#ff8000")
    assert colors(obj) == near(*[1, 0.21586, 0] * 2)


def test_like_colours_share_a_material_and_part_again(tools):
    first, second = tools.spawn("A", color="red"), tools.spawn("B", color="#F00")
    assert first.active_material == second.active_material
    tools.world("set_color", "A", color="blue")
    assert (*colors(first)[:3], *colors(second)[:3]) == (0, 0, 1, 1, 0, 0)
    tools.world("set_color", "B", stringValue="blue")
    assert len(bpy.data.materials) == 1


def test_a_colour_that_the_user_has_altered_is_not_handed_out_again(tools):
    principled(tools.spawn("A", color="red")).inputs["Metallic"].default_value = 1
    assert principled(tools.spawn("B", color="red")).inputs["Metallic"].default_value == 0


@pytest.mark.parametrize("share_mesh", [False, True])
def test_others_that_share_the_material_or_mesh_keep_their_look(tools, share_mesh):
    mine, other = tools.spawn("Mine"), tools.spawn("Other")
    artists_material(mine, other)
    if share_mesh:
        other.data = mine.data
    before = colors(other)
    tools.world("set_color", "Mine", stringValue="lime")
    assert colors(mine) == (0, 1, 0) * 2
    assert colors(other) == before
    assert principled(mine).inputs["Roughness"].default_value == 0.125
    assert (other.data == mine.data) == share_mesh


def test_a_shared_mesh_with_no_material(tools):
    mine, other = tools.spawn("Mine"), tools.spawn("Other")
    other.data = mine.data
    tools.world("set_color", "Mine", stringValue="lime")
    assert (colors(mine)[:3], other.active_material) == ((0, 1, 0), None)


def test_a_texture_is_unplugged_and_kept(tools):
    obj = tools.spawn("Box")
    tree = artists_material(obj).node_tree
    tree.links.new(tree.nodes.new("ShaderNodeTexChecker").outputs[0], principled(obj).inputs["Base Color"])
    assert "unplugged" in tools.world("set_color", "Box", stringValue="red")
    assert not principled(obj).inputs["Base Color"].is_linked
    assert (len(tree.nodes), obj.active_material.name) == (3, "Дерево")


def test_a_group_is_coloured_by_its_parts(tools):
    tools.spawn("Tree", "empty")
    refused("has no surface", tools.world, "set_color", "Tree", stringValue="red")
    parts = [tools.spawn("Trunk", stringValue="Tree"), tools.spawn("Crown", stringValue="Trunk")]
    tools.world("set_color", "Tree", stringValue="red")
    assert [colors(part)[:3] for part in parts] == [(1, 0, 0)] * 2


def test_colouring_in_edit_mode_survives_leaving_it(tools):
    obj = bpy.context.view_layer.objects.active = tools.spawn("Box")
    bpy.ops.object.mode_set(mode="EDIT")
    tools.world("set_color", "Box", stringValue="red")
    assert obj.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    assert colors(obj)[:3] == (1, 0, 0)


def test_a_replaced_material_stays_in_the_file_unless_it_is_ours(tools):
    tree = artists_material(block("Box")).node_tree
    tree.nodes.new("ShaderNodeTexImage").image = bpy.data.images.new("Painted", 2, 2)
    with reverted(tools) as turn:
        turn.world("set_material", "Box", material="gold")
    assert "stays in the file" in tools.world("set_material", "Box", material="gold")
    tools.world("set_material", "Box", material="chrome")
    assert sorted(bpy.data.materials.keys()) == ["Chrome", "Дерево"]
    assert bpy.data.materials["Дерево"].use_fake_user
    assert "Painted" in bpy.data.images


def test_replacing_the_users_material_needs_their_consent(tools):
    artists_material(block("Box"))
    block("Bare")
    with Transaction(tools.settings, answering(False)) as transaction:
        Turn(transaction).world("set_material", "Bare", material="gold")
        refused("Replace the material of", Turn(transaction).world, "set_material", "Box", material="gold")
