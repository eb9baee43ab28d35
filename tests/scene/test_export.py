import re

import assimp_py
import bpy
import numpy
import PIL.Image
import pytest
import tinyusdz
import trimesh

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.oracle import assert_unchanged
from support.scenes import Tools, near, refused, state

FORMATS = ["glb", "gltf", "obj", "fbx", "stl", "usda", "usdc", "usdz"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "allowed").mkdir()
    return tmp_path / "allowed"


@pytest.fixture
def tools(scene, folder):
    return Tools(allowed_folders=[folder])


@pytest.fixture
def shelf(tools):
    """3 x 1 x 0.25 m once its array is applied, among things that must stay behind."""
    obj = tools.spawn("Shelf", scaleZ=0.25, material="wood", color="#ff0000", bevel=0.02)
    tools.world("modifier", "Shelf", kind="array", count=2, x=2)
    tools.spawn("Hidden", z=20)
    tools.world("set_active", "Hidden", active=False)
    return obj


def read_back(path):
    """The size in metres, longest side first, and the colour: by readers that are not Blender."""
    if path.suffix == ".fbx":
        model = assimp_py.import_file(
            str(path), assimp_py.Process_PreTransformVertices | assimp_py.Process_Triangulate
        )
        points = numpy.concatenate([numpy.reshape(mesh.vertices, (-1, 3)) for mesh in model.meshes]) / 100
        color = model.materials[model.meshes[0].material_index]["COLOR_DIFFUSE"]
    elif path.suffix.startswith(".usd"):
        text = tinyusdz.load(str(path)).export_to_string()

        def numbers(name):
            lines = re.findall(rf"{name} = (.*)", text)
            return numpy.array([re.findall(r"-?[\d.]+(?:e-?\d+)?", line) for line in lines], dtype=float)

        scale = numbers("xformOp:scale").prod(axis=0) * numbers("metersPerUnit")[0]
        points, color = numbers(" points").reshape(-1, 3) * scale, numbers("inputs:diffuseColor")[0]
    else:
        model = trimesh.load_scene(path)
        points = model.bounds
        visual = next(iter(model.geometry.values())).visual
        color = None if path.suffix == ".stl" else visual.material.main_color / 255
    return sorted(numpy.ptp(points, axis=0), reverse=True), color


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_is_read_by_others_and_leaves_the_file_as_it_was(tools, folder, shelf, suffix):
    bpy.context.view_layer.objects.active = marker = tools.spawn("Marker", z=9)
    marker.select_set(True)
    shelf.hide_select = True
    before = state()
    tools.world("export", targetNames=["Shelf", "Hidden"], file=f"out/shelf.{suffix}")
    assert_unchanged(before)
    assert (bpy.context.selected_objects, bpy.context.active_object) == ([marker], marker)
    metres, color = read_back(folder / "out" / f"shelf.{suffix}")
    assert tuple(metres) == near(3, 1, 0.25, within=1e-3)
    assert suffix == "stl" or tuple(color[:3]) == near(1, 0, 0)


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize("suffix", ["glb", "obj", "fbx", "stl", "usdc"])
def test_a_round_trip_keeps_metres_and_axes_and_can_be_reverted(tools, scene, folder, suffix, scale):
    scene.unit_settings.scale_length, scene.render.fps = scale, 30
    tools.spawn("Box", scaleX=3, scaleY=2, color="red").select_set(True)
    tools.world("export", file=f"crate.{suffix}")
    assert tuple(read_back(folder / f"crate.{suffix}")[0]) == near(3, 2, 1, within=1e-3)
    scene.render.fps = 25
    before = state()
    with Transaction(tools.settings) as transaction:
        call = {"action": "import", "file": f"Crate.{suffix}", "collection": "Props", "x": 5}
        result = transaction.tools()["world_command"].run(call, Cancel()).value
        assert (result["name"], tuple(result["size"])) == ("crate", near(3, 2, 1, within=1e-3))
        assert {obj.users_collection[0].name for obj in bpy.data.objects["crate"].children} == {"Props"}
        assert ([obj.name for obj in bpy.context.selected_objects], scene.render.fps) == (["Box"], 25)
        transaction.revert()
    assert state() == before


def test_a_child_is_exported_where_it_stands(tools, folder):
    tools.spawn("Root", x=4, scale=2)
    tools.spawn("Part", x=1, stringValue="Root")
    tools.world("export", "Part", file="part.glb")
    assert tuple(trimesh.load_scene(folder / "part.glb").bounds[:, 0]) == near(5, 7)


def test_a_picture_goes_with_the_model(tools, folder):
    PIL.Image.new("RGB", (4, 4), "blue").save(folder / "blue.png")
    tools.spawn("Box")
    tools.world("set_material", "Box", image="blue.png")
    tools.world("export", file="box.glb")
    material = trimesh.load_scene(folder / "box.glb").geometry["Box"].visual.material
    assert material.baseColorTexture.getpixel((0, 0))[:3] == (0, 0, 255)


@pytest.mark.parametrize("existing", ["shelf.obj", "shelf.mtl"])
def test_nothing_is_overwritten_unasked(tools, folder, shelf, existing):
    (folder / existing).write_text("precious")
    refused("exists already", tools.world, "export", file="shelf.obj")
    with Transaction(tools.settings, answering(False)) as transaction:
        call = {"action": "export", "file": "shelf.obj", "overwrite": True}
        refused("said no", transaction.tools()["world_command"].run, call, Cancel())
    assert [path.read_text() for path in folder.iterdir()] == ["precious"]
    tools.world("export", file="shelf.obj", overwrite=True)
    assert "Wood" in (folder / existing).read_text()


def test_a_script_writes_only_once_it_has_succeeded_and_what_it_saw_then(tools, folder, shelf):
    script = "coreai_world_export('shelf.stl') coreai_world_destroy('Shelf')"
    refused("oops", tools.lua, script + " error('oops')")
    assert list(folder.iterdir()) == []
    tools.lua(script)
    assert read_back(folder / "shelf.stl")[0][0] == pytest.approx(3)


@pytest.mark.parametrize(
    ("file", "message"), [("../out.glb", "outside the allowed"), ("out.blend", "must end in")]
)
def test_an_export_stays_within_the_allowed_folders_and_formats(tools, shelf, file, message):
    refused(message, tools.world, "export", file=file)


@pytest.mark.parametrize("suffix", ["glb", "obj", "fbx", "stl", "usdc"])
def test_a_turn_keeps_to_its_scene_while_the_user_looks_at_another(tools, scene, folder, suffix):
    with Transaction(tools.settings) as transaction:
        run = transaction.tools()["world_command"].run
        run(
            {"action": "spawn", "prefabKey": "cube", "targetName": "Box", "scaleX": 3, "bevel": 0.1}, Cancel()
        )
        bpy.context.window.scene = other = bpy.data.scenes.new("Other")
        run({"action": "export", "file": f"crate.{suffix}"}, Cancel())
        assert tuple(run({"action": "import", "file": f"crate.{suffix}"}, Cancel()).value["size"]) == near(
            3, 1, 1
        )
    assert (bpy.context.scene, len(other.objects), "crate" in scene.objects) == (other, 0, True)
