import bpy
import pytest

from coreai_addon.scene.assets import prefabs
from support.scenes import Tools, near, position, refused, reopen


def make_enemy(tools):
    body = tools.spawn("Body", "capsule", x=50, scale=2, color="red")
    tools.spawn("Hat", z=1, stringValue="Body")
    return body


def gather(name, *objects):
    collection = bpy.data.collections.new(name)
    for obj in objects:
        collection.objects.link(obj)
    return collection


def test_a_registered_prefab_is_copied_with_its_children_and_survives_a_rename(tools, tmp_path):
    prefabs.register("Enemy", make_enemy(tools))
    tools.world("set_active", "Body", active=False)
    bpy.data.objects["Body"].name = "Original"
    reopen(tmp_path)
    copy = tools.spawn("Orc", "enemy", y=3, color="lime")
    (hat,) = copy.children
    assert (hat.name, hat.visible_get(), copy.data) == ("Orc.Hat", True, bpy.data.objects["Original"].data)
    assert position(hat) == near(0, 3, 2)
    assert bpy.data.objects["Original"].active_material.diffuse_color[:] == (1, 0, 0, 1)
    assert copy.active_material.diffuse_color[:] == (0, 1, 0, 1)


def test_an_asset_wins_over_a_primitive_and_its_copy_is_no_asset(tools):
    tools.spawn("Cube", "sphere").asset_mark()
    copy = Tools(allow_primitives=False).spawn("Mine", "cube")
    assert (copy.data, copy.asset_data) == (bpy.data.objects["Cube"].data, None)


def test_a_collection_becomes_a_group_around_its_offset(tools):
    body = make_enemy(tools)
    body.modifiers.new("Cut", "BOOLEAN").object = body.children[0]
    camp = gather("Camp", body, *body.children)
    camp.instance_offset = (49, 0, 0)
    camp.asset_mark()
    tools.spawn("Camp1", "Camp", y=5)
    assert position(bpy.data.objects["Camp1.Hat"]) == near(1, 5, 2)
    assert bpy.data.objects["Camp1.Body"].modifiers[0].object.name == "Camp1.Hat"


@pytest.fixture
def library(tools, tmp_path):
    body = make_enemy(tools)
    assets = {gather("Enemy", body, *body.children), tools.spawn("Rock", "sphere")}
    for asset in assets:
        asset.asset_mark()
    (tmp_path / "nested").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "nested" / "things.blend"), copy=True)
    (tmp_path / "broken.blend").write_text("no")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    libraries = bpy.context.preferences.filepaths.asset_libraries
    added = libraries.new(name="Test", directory=str(tmp_path))
    yield
    libraries.remove(added)


def test_assets_come_from_the_users_libraries(tools, library):
    listed = tools.world("list_prefabs")["prefabs"]
    assert [row["key"] for row in listed if row["source"] == "library"] == ["Enemy", "Rock"]
    refused('Nearest: "Rock"', tools.spawn, "A", "Rok")
    refused("boom", tools.lua, "coreai_world_spawn('Enemy', 'E') coreai_world_list_objects() error('boom')")
    tools.lua(
        "coreai_world_spawn('Enemy', 'A') coreai_world_spawn('enemy', 'B') coreai_world_spawn('Rock', 'Rock')"
    )
    assert bpy.data.objects.keys() == ["A", "A.Body", "A.Hat", "B", "B.Body", "B.Hat", "Rock"]
    assert (bpy.data.meshes.keys(), bpy.data.materials.keys()) == (["Body", "Hat", "Rock"], ["Color #ff0000"])
    assert len(bpy.data.collections) == len(bpy.data.libraries) == 0
    assert position(bpy.data.objects["B.Hat"]) == near(50, 0, 2)
