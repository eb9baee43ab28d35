"""What a pipeline would send back: meshes, scales, files, budgets and clutter."""

import bpy

# isort: split
import bmesh
import PIL.Image
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.checking.audit import geometry
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import main_thread
from support import production, trials
from support.approvals import answering
from support.audits import clean_shot, findings, mend, problems, read_only
from support.oracle import assert_unchanged, state
from support.scenes import Tools, near, refused, size
from support.trials import Call


@pytest.fixture
def ball(tools):
    clean_shot(tools)
    return tools.spawn("Ball", "sphere", z=1)


def reshape(obj, change):
    bm = bmesh.new()
    bm.from_mesh(obj.data)
    change(bm)
    bm.to_mesh(obj.data)


def without_uvs(bm):
    bm.loops.layers.uv.remove(bm.loops.layers.uv[0])


def dress(obj, image):
    material = bpy.data.materials.new("Painted")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    tree = material.node_tree
    (node := tree.nodes.new("ShaderNodeTexImage")).image = image
    tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    obj.data.materials.clear()
    obj.data.materials.append(material)
    return material


def picture(path, side=4):
    PIL.Image.new("RGB", (side, 4), "red").save(path)
    return bpy.data.images.load(str(path))


FAULTS = [
    ("flipped_faces", lambda bm: bmesh.ops.reverse_faces(bm, faces=bm.faces[:5])),
    ("flipped_faces", lambda bm: bmesh.ops.reverse_faces(bm, faces=bm.faces[:])),
    ("doubled_geometry", lambda bm: bmesh.ops.duplicate(bm, geom=bm.faces[:3])),
    ("doubled_geometry", lambda bm: bmesh.ops.split_edges(bm, edges=bm.edges[:])),
    ("loose_geometry", lambda bm: bm.verts.new((2, 0, 0))),
    ("open_mesh", lambda bm: bm.faces.remove(bm.faces[:][40])),
    ("no_uv_map", without_uvs),
]


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
@pytest.mark.parametrize(("problem", "change"), FAULTS)
def test_a_fault_of_a_mesh_is_found_and_mended_in_the_users_mode(tools, ball, problem, change, mode):
    bpy.context.view_layer.objects.active = ball
    if mode == "EDIT":
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        change(bmesh.from_edit_mesh(ball.data))
    else:
        reshape(ball, change)
    found = findings(tools)
    assert [(each["problem"], each["object"]) for each in found] == [(problem, "Ball")]
    mend(tools, found)
    assert (findings(tools), ball.mode) == ([], mode)


def test_a_shared_mesh_is_named_once_and_stays_shared(tools, ball, scene):
    reshape(ball, FAULTS[0][1])
    scene.collection.objects.link(twin := ball.copy())
    twin.scale = (2, 2, 2)
    (found,) = findings(tools)
    mend(tools, [found])
    assert (findings(tools), twin.data) == ([], ball.data)


def test_a_floor_and_a_mirrored_half_are_not_open_and_a_crate_is_not_filled(tools, ball):
    tools.spawn("Floor", "plane", z=-1)
    reshape(ball, lambda bm: bmesh.ops.delete(bm, geom=[v for v in bm.verts if v.co.x < -1e-4]))
    ball.modifiers.new("Mirror", "MIRROR")
    assert findings(tools) == []
    reshape(tools.spawn("Crate", x=2), lambda bm: bm.faces.remove(bm.faces[:][0]))
    assert [(each["problem"], each["mend"]) for each in findings(tools)] == [("open_mesh", None)]


@pytest.mark.parametrize(
    ("scale", "problem"), [((1, 2, 3), "unapplied_scale"), ((-2, 1, 1), "negative_scale")]
)
def test_a_scale_is_applied_and_the_size_stays(tools, ball, scale, problem):
    ball.scale = scale
    before, (found,) = size(ball), findings(tools)
    mend(tools, [found])
    assert (found["problem"], findings(tools), size(ball)) == (problem, [], near(*before))


def test_a_scale_that_a_modifier_measures_in_has_no_mend(tools, ball):
    ball.scale = (2, 2, 2)
    ball.modifiers.new("Shell", "SOLIDIFY")
    assert [(each["problem"], each["mend"]) for each in findings(tools)] == [("unapplied_scale", None)]


def test_a_scale_that_a_pattern_measures_in_has_no_mend(tools, ball):
    ball.scale, tree = (2, 2, 2), dress(ball, None).node_tree
    tree.links.new(
        tree.nodes.new("ShaderNodeTexCoord").outputs["Object"], tree.nodes["Image Texture"].inputs[0]
    )
    assert [(each["problem"], each["mend"]) for each in findings(tools)] == [("unapplied_scale", None)]


def test_a_curved_sheet_is_open_only_when_that_is_asked(tools, ball):
    reshape(ball, lambda bm: bmesh.ops.delete(bm, geom=[v for v in bm.verts if v.co.z < 0.2]))
    assert problems(tools) == []
    assert problems(tools, "Ball") == problems(tools, problems="open_mesh") == ["open_mesh"]


def test_a_triangle_budget_counts_a_thing_with_its_parts_and_modifiers(tools, ball):
    ball.parent = bpy.data.objects["Cube"]
    (found,) = findings(tools, maxTriangles=200)
    assert (found["problem"], found["object"]) == ("triangle_budget", "Cube")
    mend(tools, [found])
    assert findings(tools, maxTriangles=200) == []
    ball.modifiers.new("Smooth", "SUBSURF")
    assert [each["mend"] for each in findings(tools, "Ball", maxTriangles=200)] == [None]


def test_a_texture_budget_is_held_without_keeping_the_picture_in_memory(tools, ball, tmp_path):
    dress(ball, image := picture(tmp_path / "wide.png", 5000))
    assert (problems(tools), problems(tools, maxTextureSize=8192)) == (["texture_budget"], [])
    assert not image.has_data


def test_a_missing_picture_is_relinked_if_an_allowed_folder_has_it(tools, ball, tmp_path):
    dress(ball, picture(tmp_path / "wood.png"))
    (tmp_path / "moved").mkdir()
    (tmp_path / "wood.png").rename(tmp_path / "moved" / "wood.png")
    (found,) = findings(tools)
    assert (found["problem"], found["object"], found["mend"]) == ("missing_file", "Ball", None)
    assert findings(tools, "Cube") == []
    allowed = Tools(allowed_folders=[tmp_path])
    assert trials.stop_at_each_yield(Call("world_command", "relink_images", {}), allowed.settings, state())
    mend(allowed, findings(allowed))
    assert findings(tools) == []


def test_a_packed_picture_and_a_whole_set_of_tiles_are_not_missing(tools, ball, tmp_path):
    dress(ball, packed := picture(tmp_path / "packed.png"))
    packed.pack()
    (tmp_path / "packed.png").unlink()
    dress(tools.spawn("Tiled", x=2), tiled := picture(tmp_path / "skin.1001.png", 8))
    tiled.source = "TILED"
    assert findings(tools) == []
    tiled.tiles.new(1002)
    assert problems(tools) == ["missing_file"]


def test_a_missing_library_is_named_and_linked_data_gets_no_mend(tools, ball, scene, tmp_path):
    ball.scale.x, library = -1, str(tmp_path / "props.blend")
    bpy.data.libraries.write(library, {ball})
    tools.world("destroy", "Ball")
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Ball"]
    scene.collection.objects.link(linked.objects[0])
    (tmp_path / "props.blend").unlink()
    found = [(each["problem"], each["object"], each["mend"]) for each in findings(tools)]
    assert found == [("missing_file", "Ball", None), ("negative_scale", "Ball", None)]


@pytest.fixture
def cluttered(tools, ball, tmp_path):
    """Two materials that are equal once their pictures are one, and a mesh that is all that keeps a third."""
    first = dress(ball, picture(tmp_path / "a.png"))
    second = dress(tools.spawn("Twin", x=2), picture(tmp_path / "b.png"))
    slot = tools.spawn("Own", x=4, color="blue").material_slots[0]
    slot.link = "OBJECT"
    slot.material = second
    bpy.data.meshes.new("Old").materials.append(bpy.data.materials.new("Old"))
    bpy.data.materials.new("Kept").use_fake_user = True
    bpy.data.materials.new("Asset").asset_mark()
    return first


def test_duplicates_are_merged_and_unused_data_is_purged(tools, cluttered):
    assert problems(tools) == ["duplicate_data", "unused_data", "unused_data"]
    mend(tools, findings(tools))
    assert findings(tools) == []
    assert {bpy.data.objects[name].active_material for name in ("Ball", "Twin", "Own")} == {cluttered}
    assert (len(bpy.data.images), "Old" in bpy.data.meshes) == (1, False)
    assert {"Kept", "Asset", "Old", "Painted.001"} & set(bpy.data.materials.keys()) == {"Kept", "Asset"}
    assert all("Nothing changed" in tools.world(action) for action in ("merge_duplicates", "purge_unused"))


@pytest.mark.parametrize("action", ["merge_duplicates", "purge_unused"])
def test_tidying_is_taken_back_wherever_it_is_stopped(tools, cluttered, action):
    assert trials.stop_at_each_yield(Call("world_command", action, {}), tools.settings, state(), most=12)


def test_purging_asks_first(tools, cluttered):
    with Transaction(tools.settings, answering(False)) as transaction:
        purge = transaction.tools()["world_command"].run
        refused("said no.*mesh: 1", purge, {"action": "purge_unused"}, Cancel())


@pytest.mark.parametrize(
    "differ",
    [
        lambda material: setattr(material.node_tree.nodes["Principled BSDF"].inputs[1], "default_value", 1),
        lambda material: material.id_properties_ensure().update({"sound": "wood"}),
        lambda material: material.keyframe_insert("roughness"),
    ],
)
def test_materials_that_differ_are_no_duplicates(tools, ball, differ):
    ball.data.materials.append(copy := bpy.data.objects["Cube"].active_material.copy())
    assert problems(tools) == ["duplicate_data"]
    differ(copy)
    assert problems(tools) == []


def test_many_copies_of_a_mesh_are_named(tools, ball, scene):
    for place in range(1, 13):
        scene.collection.objects.link(copy := bpy.data.objects.new("Ball", ball.data.copy()))
        copy.location.y = place
    assert problems(tools) == ["duplicate_data"]


def test_a_model_gets_pages_and_a_script_gets_all(ball):
    tools = Tools(max_result_chars=1500)
    tools.lua("for n = 1, 30 do coreai_world_spawn{prefab = 'cube', name='Box' .. n, x=n, scale=0.1} end")
    first = tools.examine("audit")
    assert (first["counts"], first["nextOffset"]) == ({"unapplied_scale": 30}, len(first["findings"]))
    assert tools.lua("report(#coreai_scene_audit('Box*', {problems = 'unapplied_scale'}).findings)") == "30"
    refused("unapplied_scale", findings, tools, problems=["scale"])
    refused("no object", findings, tools, "Nothing")


@pytest.mark.parametrize("editing", [None, "Face", "Rig"])
def test_it_only_reads_and_a_role_that_may_not_edit_can_use_it(tools, tmp_path, editing):
    production.build(tmp_path)
    if editing:
        bpy.context.view_layer.objects.active = bpy.data.objects[editing]
        bpy.ops.object.mode_set(mode="EDIT")
    assert read_only(tools)
    assert read_only(tools, *production.OBJECTS)
    before = state()
    with Transaction(tools.settings) as transaction:
        offered = transaction.tools(read_only_scene=True)
        assert offered["scene_tool"].run({"action": "audit"}, Cancel()).read_only
        with pytest.raises(ToolError, match="may look"):
            offered["world_command"].run({"action": "purge_unused"}, Cancel())
    assert_unchanged(before)


def test_with_a_window_a_fine_mesh_is_examined_apart_with_the_same_findings(tools, monkeypatch):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=64)
    bpy.context.object.data.polygons[7].flip()
    here = findings(tools, problems=["flipped_faces"])
    assert [found["detail"] for found in here] == ["1 of 6,144 faces point the wrong way."]
    monkeypatch.setattr(main_thread, "sliced", lambda: True)
    monkeypatch.setattr(geometry, "Topology", None)
    assert findings(tools, problems=["flipped_faces"]) == here
