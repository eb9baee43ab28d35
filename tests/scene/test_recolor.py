"""Tints, single slots, and many targets at once."""

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.nodes.graph import Graph
from coreai_addon.scene.transaction import Transaction
from support.oracle import assert_unchanged, state
from support.scenes import refused


def material(name, color=(1, 1, 1), texture=None):
    made = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    tree = made.node_tree
    base = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs["Base Color"]
    base.default_value = (*color, 1)
    if texture:
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image = bpy.data.images.new(name, 2, 2)
        node.image.generated_color = (*texture, 1)
        tree.links.new(node.outputs[0], base)
    return made


@pytest.fixture
def knights(tools):
    """Two groups that share their meshes and materials."""
    skin, trim = material("Skin", texture=(1, 1, 0)), material("Trim", (0, 1, 1))
    meshes = {part: bpy.data.meshes.new(part) for part in ("Body", "Head")}
    for mesh in meshes.values():
        mesh.materials.append(skin)
    meshes["Body"].materials.append(trim)
    for name in "AB":
        root = tools.spawn(name, "empty")
        for part, mesh in meshes.items():
            obj = bpy.data.objects.new(f"{name} {part}", mesh)
            obj.parent = root
            bpy.context.scene.collection.objects.link(obj)


def colors(tools, target):
    rows = tools.examine("list_materials", target)["materials"]
    return {(slot["object"], slot["slot"]): row["color"] for row in rows for slot in row["slots"]}


def test_a_tint_keeps_the_texture_and_spares_other_wearers(tools, knights):
    before = colors(tools, "B")
    tools.world("set_color", "A", color="#ff00ff", tint=True)
    assert colors(tools, "A") == {
        ("A Body", 0): "#ff0000",
        ("A Head", 0): "#ff0000",
        ("A Body", 1): "#0000ff",
    }
    assert colors(tools, "B") == before
    (row,) = tools.examine("list_materials", "A Head")["materials"]
    assert row["images"] == ["Skin"]
    assert bpy.data.objects["A Body"].material_slots[0].material.name == row["name"]


def test_a_tint_replaces_the_last_and_white_takes_it_off(tools, knights):
    before = colors(tools, "A")
    tools.world("set_color", "A", color="red", tint=True)
    counts = len(bpy.data.materials), len(bpy.data.objects["A Head"].active_material.node_tree.nodes)
    tools.world("set_color", "A", color="lime", tint=True)
    assert set(colors(tools, "A").values()) == {"#00ff00"}
    tools.world("set_color", "A", color="white", tint=True)
    assert colors(tools, "A") == before
    assert (
        len(bpy.data.materials),
        len(bpy.data.objects["A Head"].active_material.node_tree.nodes),
    ) == counts


def test_a_material_whose_wearers_are_all_named_is_changed_in_place_and_reverts(tools, knights):
    before = state()
    with Transaction(tools.settings) as transaction:
        call = {"action": "set_color", "targetName": "*", "color": "red", "material": "skin", "tint": True}
        transaction.tools()["world_command"].run(call, Cancel())
        assert bpy.data.materials.keys() == ["Skin", "Trim"]
        assert set(colors(tools, None).values()) == {"#ff0000", "#00ffff"}
        transaction.revert()
    assert_unchanged(before)


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("set_color", {"slot": 1}),
        ("set_color", {"material": "Trim"}),
        ("set_material", {"slot": 1, "material": "wood"}),
        ("set_material", {"only": "Trim", "roughness": 0.1}),
    ],
)
def test_one_slot_or_one_material_changes_alone(tools, knights, action, fields):
    before = colors(tools, None)
    tools.world(action, "A", color="red", **fields)
    assert colors(tools, None) == before | {("A Body", 1): "#ff0000"}


@pytest.mark.parametrize("tint", [False, True])
def test_each_engines_own_shader_is_recoloured(tools, tint):
    tools.spawn("Box").data.materials.append(old := material("Old"))
    graph = Graph(old.node_tree)
    old.node_tree.get_output_node("ALL").target = "EEVEE"
    diffuse = graph.add("ShaderNodeBsdfDiffuse", {0: (1, 1, 1, 1)})
    graph.add("ShaderNodeOutputMaterial", {0: diffuse.outputs[0]}, target="CYCLES")
    tools.world("set_color", "Box", color="red", tint=tint)
    shaders = [node for node in old.node_tree.nodes if node.type.startswith("BSDF")]
    assert [node.inputs[0].default_value[:3] for node in shaders] == [(1, 0, 0)] * 2


def test_a_material_with_no_shader_is_named_and_left_alone_by_a_tint(tools, knights):
    bpy.data.materials["Trim"].node_tree.links.clear()
    assert '"Trim" has no colour' in tools.world("set_color", "A", color="red", tint=True)
    refused('"Trim" has no colour', tools.world, "set_color", "A", color="red", tint=True, slot=1)


def test_a_slot_or_material_that_is_not_there_is_refused(tools, knights):
    refused("from 0 to 1", tools.world, "set_color", "A", color="red", slot=2)
    refused('It has "Skin"', tools.world, "set_color", "A Head", color="red", material="Trim")


@pytest.fixture
def trees(tools):
    for name in ("Tree 1", "Tree 2"):
        tools.spawn(name, collection="Wood")
    tools.spawn("Tree 1 top", stringValue="Tree 1", z=1, collection="Wood")
    tools.spawn("Rock")
    return [bpy.data.objects[name] for name in ("Tree 1", "Tree 2", "Tree 1 top", "Rock")]


@pytest.mark.parametrize("target", ["tree*", "Wood"])
def test_a_glob_or_a_collection_is_a_target(tools, scene, trees, target):
    assert "3 objects" in tools.world("set_color", target, color="green")
    assert [obj.active_material is not None for obj in trees] == [True, True, True, False]
    tools.world("change", target, z=5)
    assert [obj.location.z for obj in trees] == [5, 5, 1, 0]
    tools.world("set_active", target, active=False)
    assert [obj.hide_render for obj in trees] == [True, True, True, False]
    assert tools.world("destroy", target).startswith(
        'Destroyed 2 objects ("Tree 1", "Tree 2") and the 1 under'
    )
    assert scene.objects.keys() == ["Rock"]
    refused("is empty|No object's name fits", tools.world, "destroy", target)


def test_an_objects_own_name_wins(tools, scene, trees):
    for name in ("Wood", "Tree*"):
        tools.spawn(name)
        tools.world("destroy", name)
    assert len(scene.objects) == 4


def test_a_parent_that_fits_the_glob_is_not_put_under_itself(tools, trees):
    tools.world("change", "Tree ?", stringValue="Tree 2")
    assert [obj.parent and obj.parent.name for obj in trees] == ["Tree 2", None, "Tree 1", None]


def test_a_scripts_glob_finds_what_the_script_has_just_made(tools, scene):
    tools.lua(
        "for i = 1, 3 do coreai_world_spawn{prefab = 'cube', name = 'Post' .. i} end "
        "coreai_world_change('Post*', {z = 2}) coreai_world_set_color('Post*', 'red', {tint = true})"
    )
    assert [(obj.location.z, obj.active_material.name) for obj in scene.objects] == [(2, "Color #ff0000")] * 3
