import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.settings import Settings
from coreai_addon.agent.steps import at_once
from coreai_addon.scene.core.edit import Edit
from coreai_addon.scene.core.journal import Journal
from coreai_addon.scene.io import restore_points
from coreai_addon.scene.transaction import Transaction
from support.scenes import Tools, refused, reopen, state


def outline():
    kinds = ("scenes", "collections", "objects", "meshes", "cameras", "lights", "worlds", "libraries")
    objects = {
        obj.name: (obj.location[:], obj.active_material and obj.active_material.name)
        for obj in bpy.context.scene.objects
    }
    return bpy.context.scene.name, objects, [getattr(bpy.data, kind).keys() for kind in kinds]


def wreck(tools):
    tools.world("change", "Cube", x=9)
    tools.world("set_color", "Cube", color="red")
    tools.world("destroy", "Light")
    tools.spawn("Extra", color="blue")


@pytest.fixture
def default_scene(scene):
    bpy.ops.wm.read_homefile(use_factory_startup=True)


def test_load_scene_switches_and_later_calls_follow(tools, scene):
    level = bpy.data.scenes.new("Level_2")
    tools.lua("coreai_world_load_scene('level_2') coreai_world_spawn({prefab='cube', name='A'})")
    tools.spawn("B")
    assert (bpy.context.scene, sorted(level.objects.keys()), len(scene.objects)) == (level, ["A", "B"], 0)
    refused("boom", tools.lua, "coreai_world_load_scene('Scene') coreai_world_list_objects() error('boom')")
    assert bpy.context.scene == level


def test_load_scene_brings_one_from_an_allowed_folder_once(tools, tmp_path):
    tools.spawn("Boss")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Arena.blend"))
    (tmp_path / "Broken.blend").write_text("no")
    bpy.ops.wm.read_homefile(use_empty=True)
    allowed = Tools(allowed_folders=[tmp_path])
    refused("No folder is allowed", tools.world, "load_scene", stringValue="Arena")
    refused("outside the allowed", allowed.world, "load_scene", stringValue="../Arena")
    refused("holds no scene", allowed.world, "load_scene", stringValue="Broken")
    for _ in range(2):
        allowed.world("load_scene", stringValue="arena")
    assert (bpy.context.scene.objects.keys(), bpy.data.scenes.keys()) == (["Boss"], ["Arena", "Scene"])


@pytest.mark.parametrize("saved", [True, False])
def test_reload_goes_back_and_keeps_a_recovery_copy(tools, default_scene, tmp_path, saved):
    if saved:
        reopen(tmp_path)
    before, path = outline(), bpy.data.filepath
    for _ in range(2):
        wreck(tools)
        tools.world("reload_scene")
        assert (outline(), bpy.data.filepath) == (before, path)
        assert bpy.data.objects["Cube"].active_material.diffuse_color[1] > 0.5
        assert "Color #0000ff" not in bpy.data.materials
    assert [path.name for path in tmp_path.glob("*.blend")] == ["saved.blend"] * saved
    bpy.ops.wm.open_mainfile(filepath=str(max((tmp_path / "home" / "recovery").iterdir())))
    assert sorted(bpy.data.scenes["Scene"].objects.keys()) == ["Camera", "Cube", "Extra"]


def test_reload_keeps_other_scenes_and_what_they_share(tools, default_scene, tmp_path):
    bpy.data.scenes.new("Other").collection.objects.link(bpy.data.objects["Cube"])
    reopen(tmp_path)
    wreck(tools)
    bpy.data.scenes["Other"].collection.objects.link(bpy.data.objects.new("Unsaved", None))
    tools.world("reload_scene")
    assert sorted(bpy.data.scenes["Other"].objects.keys()) == ["Cube", "Unsaved"]
    assert bpy.data.scenes["Other"].objects["Cube"] == bpy.context.scene.objects["Cube"]
    assert bpy.data.objects["Cube"].location.x == 0


def test_reload_keeps_relative_paths(tools, default_scene, tmp_path):
    reopen(tmp_path)
    image = bpy.data.images.new("Wood", 1, 1)
    image.source, image.filepath = "FILE", "//textures/wood.png"
    bpy.data.materials["Material"].node_tree.nodes.new("ShaderNodeTexImage").image = image
    reopen(tmp_path)
    tools.world("reload_scene")
    assert bpy.data.images["Wood"].filepath.replace("\\", "/") == "//textures/wood.png"


def test_reload_in_a_script_waits_for_its_success(tools, default_scene):
    before = outline()
    wreck(tools)
    refused("boom", tools.lua, "coreai_world_reload_scene() coreai_world_list_objects() error('boom')")
    assert tools.lua("coreai_world_reload_scene() report(#coreai_world_list_objects('Extra'))").startswith(
        "1"
    )
    assert outline() == before


def assert_a_reload_is_reverted():
    before = state()
    transaction = Transaction(Settings())
    transaction.tools()["world_command"].run({"action": "reload_scene"}, Cancel())
    transaction.revert()
    assert state() == before


def test_a_reload_can_be_reverted(tools, default_scene):
    bpy.data.scenes.new("Other").collection.objects.link(bpy.data.objects["Cube"])
    wreck(tools)
    assert_a_reload_is_reverted()


def test_reload_keeps_the_names_of_overrides_shape_keys_and_scripts(tools, tmp_path):
    tools.spawn("Prop", collection="Set")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Set"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    bpy.context.view_layer.update()
    wanted.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    face = tools.spawn("Face")
    face.shape_key_add(name="Basis")
    face["panel"] = bpy.data.texts.new("rig_panel.py")
    reopen(tmp_path)
    bpy.data.texts["rig_panel.py"].write("unsaved")

    def names():
        kinds = ("objects", "collections", "shape_keys", "texts", "libraries")
        return [sorted(getattr(bpy.data, kind).keys()) for kind in kinds]

    before = names()
    tools.world("reload_scene")
    assert names() == before
    assert any(obj.override_library for obj in bpy.context.scene.objects)
    assert bpy.data.objects["Face"]["panel"].as_string() == "unsaved"


def test_a_renamed_recovery_copy_is_never_cleared_away(tools, tmp_path):
    folder = tmp_path / "home" / "recovery"
    folder.mkdir(parents=True)
    for name in ["1 keep", *(f"20200101-0000{second:02}-000000000" for second in range(25))]:
        (folder / f"{name}.blend").touch()
    tools.spawn("Box")
    tools.world("reload_scene")
    assert (len(list(folder.iterdir())), (folder / "1 keep.blend").exists()) == (21, True)


def point_at(scene, other, how):
    """Gives a function that reads what a scene points at."""
    if how == "set":
        scene.background_set = other
        return lambda scene: scene.background_set

    def strips(scene):
        editor = scene.sequence_editor_create()
        return editor.strips if hasattr(editor, "strips") else editor.sequences

    strips(scene).new_scene("Cut", other, 1, 1)
    return lambda scene: strips(scene)[0].scene


def furnished(name, *names):
    scene = bpy.data.scenes.new(name)
    for each in names:
        scene.collection.objects.link(obj := bpy.data.objects.new(each, bpy.data.meshes.new(each)))
        obj.shape_key_add()
    return scene


@pytest.mark.parametrize("how", ["set", "strip"])
def test_reload_leaves_a_scene_that_this_one_points_at(tools, scene, tmp_path, how):
    pointed_at = point_at(scene, furnished("Other", "Moved", "Deleted"), how)
    reopen(tmp_path)
    other, moved = bpy.data.scenes["Other"], bpy.data.objects["Moved"]
    moved.location.x = 5
    bpy.data.batch_remove([bpy.data.objects["Deleted"], bpy.data.meshes["Deleted"]])
    other.collection.objects.link(bpy.data.objects.new("Unsaved", None))
    before = outline()
    assert "Other" not in tools.world("reload_scene")
    assert (outline(), pointed_at(bpy.context.scene)) == (before, other)
    assert {obj.name: obj.location.x for obj in other.objects} == {"Moved": 5, "Unsaved": 0}
    assert other.objects["Moved"] == moved


def test_reload_leaves_a_background_set_that_was_renamed(tools, scene, tmp_path):
    scene.background_set = furnished("Other", "Moved")
    reopen(tmp_path)
    bpy.data.scenes["Other"].name = "Street"
    bpy.data.objects["Moved"].location.x = 5
    tools.world("reload_scene")
    assert bpy.data.scenes["Street"].objects["Moved"].location.x == 5
    assert bpy.data.objects.keys() == bpy.context.scene.background_set.objects.keys() == ["Moved"]


@pytest.mark.parametrize("how", ["set", "strip"])
def test_a_scene_that_points_at_the_reloaded_one_still_does(tools, scene, tmp_path, how):
    pointed_at = point_at(furnished("Film"), scene, how)
    reopen(tmp_path)
    tools.world("reload_scene")
    assert pointed_at(bpy.data.scenes["Film"]) == bpy.context.scene


def test_a_reload_among_scenes_that_point_at_each_other_can_be_reverted(tools, scene, tmp_path):
    point_at(scene, furnished("Other", "Moved"), "set")
    point_at(furnished("Film"), scene, "strip")
    reopen(tmp_path)
    assert_a_reload_is_reverted()


def test_reload_names_what_went_back_in_another_scene_too(tools):
    bpy.data.scenes.new("Other").collection.objects.link(bpy.data.objects.new("Both", None))
    bpy.context.scene.collection.objects.link(bpy.data.objects["Both"])
    assert '"Other" shares went back too: "Both"' in tools.world("reload_scene")


def test_reload_keeps_unsaved_painting_and_says_so(tools, default_scene, tmp_path):
    def wear(name):
        node = bpy.data.materials["Material"].node_tree.nodes.new("ShaderNodeTexImage")
        node.name, node.image = name, bpy.data.images.new(name, 1, 1)

    wear("Old")
    reopen(tmp_path)
    wear("New")
    for name in ("Old", "New"):
        bpy.data.images[name].pixels[:] = (0, 1, 0, 1)
    assert 'unsaved painting, which no copy holds: "New", "Old"' in tools.world("reload_scene")
    assert [bpy.data.images[name].pixels[1] for name in ("Old", "New")] == [1, 1]
    assert bpy.data.materials["Material"].node_tree.nodes["Old"].image == bpy.data.images["Old"]


def test_the_recovery_copy_holds_edit_mode_changes_and_shelved_data(tools, default_scene, tmp_path):
    reopen(tmp_path)
    bpy.data.materials.new("Shelved").use_fake_user = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    tools.world("reload_scene")
    bpy.ops.wm.open_mainfile(filepath=str(max((tmp_path / "home" / "recovery").iterdir())))
    assert (len(bpy.data.meshes["Cube"].polygons), "Shelved" in bpy.data.materials) == (24, True)


def test_a_restore_point_leaves_a_background_set_as_it_is(tools, scene):
    other = scene.background_set = furnished("Other", "Moved")
    restore_points.write("before", scene, 10**9)
    scene.name, other.objects["Moved"].location.x = "Renamed", 5
    tools.spawn("Extra")
    edit = Edit(scene, Settings(), Journal(), None)
    at_once(restore_points.restore(restore_points.find("before"), edit))
    assert (edit.scene.name, edit.scene.objects.keys(), edit.scene.background_set) == ("Renamed", [], other)
    assert other.objects["Moved"].location.x == 5
