"""A folder of model files, used as a kit."""

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.cli.command_file import parse_commands, run_commands
from coreai_addon.scene.io.importing import formats
from coreai_addon.scene.transaction import Transaction
from support.oracle import assert_unchanged
from support.scenes import Tools, near, position, refused, reopen, size, state

TRIANGLE = "v 0 0 0\nv {0} 0 0\nv 0 2 -1\nf 1 2 3\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    """A wall that stands off its origin, a chest with a lid, and a chair. They have one material."""
    folder = tmp_path_factory.mktemp("pack")
    for file, parts in {
        "walls/Wall_Low.gltf.glb": [{"location": (0, 1, 1), "scale": (2, 0.5, 1)}],
        "props/chest.glb": [{}, {"location": (0, 0, 2)}],
        "props/chair.glb": [{}],
    }.items():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        stone, above = bpy.data.materials.new("Stone"), None
        for name, pose in zip(("body", "lid"), parts, strict=False):
            (bpy.ops.mesh.primitive_cone_add if above else bpy.ops.mesh.primitive_cube_add)(**pose)
            part = bpy.context.object
            part.name, part.parent, above = name, above, part
            part.data.materials.append(stone)
        (folder / file).parent.mkdir(exist_ok=True)
        bpy.ops.export_scene.gltf(filepath=str(folder / file))
    return folder


@pytest.fixture
def tools(pack, scene, tmp_path):
    return Tools(allowed_folders=[tmp_path, pack])


def listed(tools, pattern):
    return {row["key"]: row for row in tools.world("list_prefabs", stringValue=pattern)["prefabs"]}


def test_models_are_listed_with_their_sizes_by_name_and_by_folder(tools):
    assert next(iter(listed(tools, "low walls").values())) == {
        "key": "Wall_Low",
        "source": "folder",
        "file": "walls/Wall_Low.gltf.glb",
        "size": [4, 1, 2],
        "min": [-2, 0.5, 0],
    }
    assert listed(tools, "props/*").keys() == {"chair", "chest"}
    assert listed(tools, "chest")["chest"]["size"] == [2, 2, 4]
    assert bpy.data.objects.keys() == []


def test_a_model_is_one_object_with_the_files_origin(tools):
    wall = tools.spawn("A", "wall low", x=10, rz=90)
    assert (wall.type, wall.rotation_mode, wall.scale[:]) == ("MESH", "XYZ", (1, 1, 1))
    assert (position(wall), size(wall)) == (near(10, 0, 0), near(1, 4, 2))
    assert min(vertex.co.y for vertex in wall.data.vertices) == pytest.approx(0.5)
    assert size(tools.spawn("B", "walls\\Wall_Low.gltf.glb", width=2)) == near(2, 0.5, 1)


def test_meshes_and_materials_are_shared_across_calls_and_after_reopening(tools, tmp_path):
    tools.lua("coreai_world_spawn('chest', 'A') coreai_world_spawn('chest', 'B')")
    tools.spawn("C", "chest")
    reopen(tmp_path)
    tools.spawn("D", "chest")
    tools.spawn("Wall", "wall_low")
    assert bpy.data.objects.keys() == ["A", "A.lid", "B", "B.lid", "C", "C.lid", "D", "D.lid", "Wall"]
    assert sorted(mesh.users for mesh in bpy.data.meshes) == [1, 4, 4]
    assert (bpy.data.materials.keys(), bpy.data.collections.keys()) == (["Stone"], [])
    assert position(bpy.data.objects["D.lid"]) == near(0, 0, 2)


def test_a_later_spawn_is_as_the_file_has_it(tools, tmp_path):
    tools.spawn("Bent", "wall_low").data.vertices[0].co.z = 9
    tools.spawn("Red", "wall_low", color="red")
    fresh = tools.spawn("Fresh", "wall_low")
    assert (size(fresh), fresh.active_material.name) == (near(4, 1, 2), "Stone")
    write(tmp_path / "shard.obj", TRIANGLE.format(3))
    assert size(tools.spawn("A", "shard")) == near(3, 1, 2)
    write(tmp_path / "shard.obj", TRIANGLE.format(5))
    assert size(tools.spawn("B", "shard")) == near(5, 1, 2)


def test_a_file_wins_over_the_kit_and_yields_to_a_primitive(tools, tmp_path):
    write(tmp_path / "cube.OBJ", TRIANGLE.format(3))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sofa.blend"), copy=True)
    assert '"kit:chair"' in tools.world("spawn", "Theirs", prefabKey="chair")
    assert size(bpy.data.objects["Theirs"]) == near(2, 2, 2)
    style = listed(tools, "chair")["kit:chair"]["styles"][0]
    ours = [tools.spawn("A", "kit:chair"), tools.spawn("B", "chair", style=style), tools.spawn("C", "sofa")]
    assert all("coreai_kit" in item for item in ours)
    assert size(tools.spawn("D", "cube")) == near(1, 1, 1)
    assert list(listed(tools, "cub*")) == ["cube", "cube.OBJ"]
    assert size(tools.spawn("E", "cube.OBJ")) == near(3, 1, 2)


def test_formats_of_one_model_are_one_and_namesakes_go_by_their_paths(tools, tmp_path):
    write(tmp_path / "OBJ format/keg.obj", TRIANGLE.format(3))
    write(tmp_path / "stl/keg.stl", "")
    for folder, width in (("", 4), ("old", 5), ("very/old", 6)):
        write(tmp_path / folder / "rune.obj", TRIANGLE.format(width))
    assert list(listed(tools, "keg*")) == ["keg"]
    assert size(tools.spawn("Keg", "keg"))[0] == pytest.approx(3)
    refused('may mean "old/rune.obj", "rune.obj"', tools.spawn, "A", "rune")
    widths = {key: round(size(tools.spawn(key, key))[0]) for key in listed(tools, "rune*")}
    assert widths == {"rune.obj": 4, "old/rune.obj": 5, "very/old/rune.obj": 6}


def test_two_folders_may_hold_the_same_path(scene, tmp_path):
    for width in (3, 4):
        write(tmp_path / str(width) / "rune.obj", TRIANGLE.format(width))
    tools = Tools(allowed_folders=[tmp_path / "3", tmp_path / "4"])
    keys = listed(tools, "rune*")
    assert [round(size(tools.spawn(f"R{n}", key))[0]) for n, key in enumerate(keys)] == [3, 4]


def test_a_blend_is_spawned_by_its_whole_name(tools, tmp_path):
    tools.spawn("Body", z=3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "idol.blend"), copy=True)
    first, second = tools.spawn("A", "idol.blend"), tools.spawn("B", "idol.blend")
    assert first.data == second.data != bpy.data.objects["Body"].data
    assert bpy.data.objects.keys() == ["A", "B", "Body"]


def test_a_bad_file_or_key_leaves_nothing(tools, pack, tmp_path):
    (tmp_path / "torn.glb").write_bytes((pack / "props/chair.glb").read_bytes()[:200])
    assert "size" not in listed(tools, "torn")["torn"]
    refused('cannot read "torn.glb"', tools.spawn, "A", "torn")
    refused('Nearest: "Wall_Low"', tools.spawn, "A", "wall_lo")
    refused("no prefab", Tools(allowed_folders=[tmp_path]).spawn, "A", str(pack / "props/chest.glb"))
    refused("boom", tools.lua, "coreai_world_spawn('chest', 'A') coreai_world_list_objects() error('boom')")


def test_a_turn_reads_a_file_once_and_can_be_reverted(tools, monkeypatch):
    tools.spawn("Mine", "chest")
    before, read, reads = state(), formats.read, []
    monkeypatch.setattr(formats, "read", lambda *given: reads.append(given) or read(*given))
    with Transaction(tools.settings) as turn:
        for name in "AB":
            call = {"action": "spawn", "prefabKey": "chest", "targetName": name}
            assert turn.tools()["world_command"].run(call, Cancel()).touched == (name, f"{name}.lid")
        assert (len(reads), len(bpy.context.scene.objects), turn.revert()) == (1, 6, [])
    assert_unchanged(before)


def test_a_command_file_spawns_what_it_has_exported(tools):
    commands = """[
        {"tool": "world_command", "action": "spawn", "prefabKey": "barrel", "targetName": "A"},
        {"tool": "world_command", "action": "export", "file": "my_cask.obj"},
        {"tool": "world_command", "action": "spawn", "prefabKey": "my_cask", "targetName": "B"}
    ]"""
    reply = run_commands(parse_commands(commands, "calls.json"), tools.settings, Cancel()).reply
    assert reply.ok, reply.error
    assert size(bpy.data.objects["B"]) == near(*size(bpy.data.objects["A"]))
