"""What a modifier holds beside its settings: a bake, a sculpt, a hook's vertices, or a tie to a library."""

import bpy
import numpy as np
import pytest

from coreai_addon.agent.errors import ToolError
from support.artists_meshes import cube
from support.components import reverted
from support.scenes import near, refused, reopen
from support.stacks import drawn, group, play, rising, running, sculpted

packs = pytest.mark.skipif(bpy.app.version < (4, 3), reason="Blender 4.2 bakes only to disk")
GRAPH = 'coreai_world_nodes{name = "Box", kind = "geometry", %s}'
TAKING_OFF = [
    'coreai_world_apply_modifiers("Box", {modifiers = "Graph"})',
    'coreai_world_modifier("Box", "nodes", {modifierName = "Graph", remove = true})',
    'coreai_world_modifier("Box", "nodes", {modifierName = "Graph", properties = {node_group = "Other"}})',
    GRAPH % 'replace = true, nodes = {{name = "output", inputs = {Geometry = "input"}}}',
    GRAPH % 'remove = {"Rise"}',
    GRAPH % 'nodes = {{name = "Rise", properties = {node_tree = "Other"}}}',
    'coreai_world_nodes{group = "Rise", remove = {"SimulationOutput"}}',
    "bpy.data.objects.Box.modifiers[0].node_group = bpy.data.node_groups.Other",
    "bpy.data.node_groups.Outer.nodes.Rise.node_tree = bpy.data.node_groups.Other",
    "bpy.data.node_groups.Outer.nodes.clear()",
]


def baked(folder=None):
    """Its simulation zone is within an inner group."""
    obj = running(group("Outer", rising()))
    group("Other").use_fake_user = True
    bpy.context.scene.frame_end = 4
    if folder:
        obj.modifiers[0].bake_directory = str(folder / "bake")
        if bpy.app.version >= (4, 3):
            obj.modifiers[0].bake_target = "DISK"
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "baked.blend"))
    with bpy.context.temp_override(object=obj, active_object=obj, selected_objects=[obj]):
        bpy.ops.object.simulation_nodes_cache_bake(selected=True)
    return obj


def height_after_jump(obj):
    """Only a bake reaches the last frame without those before it."""
    obj.update_tag()
    for frame in (1, 4):
        bpy.context.scene.frame_set(frame)
    return drawn(obj)[:, 2].mean()


@pytest.mark.parametrize("on_disk", [True, pytest.param(False, marks=packs)])
def test_a_bake_is_not_taken_off(tools, tmp_path, on_disk):
    obj = baked(tmp_path if on_disk else None)
    for code in TAKING_OFF:
        with pytest.raises(ToolError, match=r"holds a bake.*unchanged"):
            tools.lua(code)
        assert height_after_jump(obj) == pytest.approx(4), code


@pytest.mark.parametrize("on_disk", [True, pytest.param(False, marks=packs)])
def test_a_baked_graph_can_be_patched_and_keeps_its_bake(tools, tmp_path, on_disk):
    obj = baked(tmp_path if on_disk else None)
    height_after_jump(obj)
    with reverted(tools) as turn:
        turn.world("nodes", group="Rise", nodes=[{"name": "Transform", "properties": {"label": "Lift"}}])
        assert height_after_jump(obj) == pytest.approx(4)
    assert height_after_jump(obj) == pytest.approx(4)


def test_a_zone_that_is_not_baked_can_be_removed(tools):
    obj = running(rising())
    play(2)
    tools.world("modifier", "Box", modifierName="Graph", remove=True)
    assert not obj.modifiers


def test_what_would_wipe_a_sculpt_is_refused_and_join_gets_round_that(tools):
    obj = sculpted()
    refused("wipe the Multires sculpt", tools.world, "decimate", "Sheet", ratio=0.5)
    obj.modifiers.new("Triangulate", "TRIANGULATE")
    refused("wipe the Multires sculpt", tools.world, "apply_modifiers", "Sheet")
    obj.modifiers["Multires"].levels = 0
    refused("levels 1", tools.world, "join", "Sheet")
    tools.world("modifier", "Sheet", kind="multires", properties={"levels": 1})
    tools.world("join", "Sheet")
    tools.world("decimate", "Sheet", ratio=0.5)
    assert drawn(bpy.data.objects["Sheet"])[:, 2] == pytest.approx(0.5, abs=1e-4)


def test_a_deformation_under_a_sculpt_is_applied_and_keeps_it(tools):
    obj = sculpted()
    obj.modifiers.new("Lift", "DISPLACE")
    obj.modifiers.move(1, 0)
    before = drawn(obj)
    with reverted(tools) as turn:
        turn.world("apply_modifiers", "Sheet")
        assert obj.modifiers.keys() == ["Multires"]
        assert drawn(obj) == pytest.approx(before, abs=1e-4)
    assert drawn(obj) == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("edit_mesh", {"steps": [{"op": "subdivide"}, {"op": "triangulate"}, {"op": "flip"}]}),
        ("separate", {"select": {"indices": [0]}}),
        ("unwrap", {}),
    ],
)
def test_a_sculpt_lasts_through_edits_and_their_reverting(tools, action, fields):
    obj = sculpted()
    with reverted(tools) as turn:
        turn.world(action, "Sheet", **fields)
        assert drawn(obj)[:, 2] == pytest.approx(0.5, abs=0.01)
    assert drawn(obj)[:, 2] == pytest.approx(0.5, abs=1e-4)


def overridden(tools, folder):
    """An editable override of Box, which has a bevel and an array in its library."""
    obj, asset = cube(), bpy.data.collections.new("Asset")
    tools.world("modifier", "Box", kind="bevel")
    tools.world("modifier", "Box", kind="array", count=2)
    asset.objects.link(obj)
    bpy.data.libraries.write(path := str(folder / "library.blend"), {asset})
    bpy.data.batch_remove([obj, asset])
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Asset"]
    scene, linked = bpy.context.scene, wanted.collections[0]
    scene.collection.children.link(linked)
    linked.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    for child in [child for child in scene.collection.children if child.library]:
        scene.collection.children.unlink(child)
    return scene.objects["Box"]


def test_a_librarys_modifier_is_neither_applied_nor_removed_nor_moved(tools, tmp_path):
    overridden(tools, tmp_path)
    refused("comes from a library", tools.world, "apply_modifiers", "Box")
    refused("comes from a library", tools.world, "modifier", "Box", kind="array", remove=True)
    refused("comes from a library", tools.world, "modifier", "Box", kind="array", index=0)


def test_an_overrides_own_modifiers_come_and_go_for_good(tools, tmp_path):
    obj = overridden(tools, tmp_path)
    for kind in ("solidify", "triangulate"):
        tools.world("modifier", "Box", kind=kind)
    tools.world("modifier", "Box", kind="solidify", remove=True)
    stack, count = obj.modifiers.keys(), len(drawn(obj))
    reopen(tmp_path)
    obj = bpy.context.scene.objects["Box"]
    assert (obj.modifiers.keys(), len(drawn(obj))) == (stack, count)


def hook(tools, name, indices, **more):
    fields = {"reference": "Handle", "properties": {"vertex_indices": indices, **more}}
    return tools.world("modifier", name, kind="hook", **fields)


def test_a_hook_takes_vertices_which_stay_until_it_moves(tools):
    obj, handle = cube(), tools.spawn("Handle", x=3, fz=40, scale=0.2)
    obj.location, obj.scale = (1, 2, 3), (2, 1, 1)
    before = drawn(obj)
    assert '"Handle" is at rest' in hook(tools, "Box", [0, 5])
    assert drawn(obj) == pytest.approx(before, abs=1e-5)
    assert "Nothing changed" in hook(tools, "Box", [5, 0])
    handle.location.z += 1
    assert (drawn(obj) - before)[:, 2] == near(1, 0, 0, 0, 0, 1, 0, 0)
    for wrong in ([8], [-1], [0.5], [], "top"):
        refused("from 0 to 7", hook, tools, "Box", wrong)


def test_a_hook_after_a_bevel_moves_the_corner_that_it_names(tools):
    obj, handle = cube(), tools.spawn("Handle", x=3)
    tools.world("modifier", "Box", kind="bevel", amount=0.05)
    before = drawn(obj)
    hook(tools, "Box", [7])
    handle.location += obj.data.vertices[7].co
    moved = np.linalg.norm(drawn(obj) - before, axis=1) > 0.3
    assert moved.any()
    assert np.linalg.norm(before[moved] - obj.data.vertices[7].co, axis=1).max() < 0.2


def test_a_hooks_vertices_are_back_after_it_was_changed_and_removed(tools):
    obj = cube()
    tools.spawn("Handle")
    hook(tools, "Box", [1, 2])
    with reverted(tools) as turn:
        hook(turn, "Box", [3])
        turn.world("modifier", "Box", kind="hook", remove=True)
    assert obj.modifiers["Hook"].vertex_indices[:] == (1, 2)


def test_a_bone_hooks_a_curves_point_and_a_lattices(tools, scene):
    bpy.ops.object.armature_add(location=(0, 2, 0), rotation=(1, 0, 0))
    rig = bpy.context.object
    rig.name = "Handle"
    bpy.ops.curve.primitive_bezier_curve_add(location=(1, 0, 0))
    curve = bpy.context.object

    def end():
        return curve.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh().vertices[-1].co[:]

    assert "[0, 1, 2]" in hook(tools, curve.name, [1], subtarget="Bone")
    assert "Bezier point" not in hook(tools, curve.name, [3, 4, 5], subtarget="Bone")
    assert end() == near(1, 0, 0)
    rig.location.z += 1
    assert end() == near(1, 0, 1)
    scene.collection.objects.link(cage := bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage")))
    hook(tools, "Cage", [7])
    assert cage.modifiers["Hook"].center[:] == near(0.5, 0.5, 0.5)
