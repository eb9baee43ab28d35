"""A file in an allowed folder cannot bring in one from elsewhere."""

import json
import re
import zipfile
from contextlib import suppress

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.io.importing import usd_layers
from support.characters import cube, start_afresh, textured
from support.scenes import Tools, refused

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl M\nf 1 2 3\n"
SPHERE = '#usda 1.0\n(defaultPrim = "Ball")\ndef Sphere "Ball" {}\n'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "allowed").mkdir()
    return tmp_path / "allowed"


@pytest.fixture
def private(tmp_path, folder):
    (tmp_path / "private").mkdir()
    (folder / "door").symlink_to(tmp_path / "private")
    return tmp_path / "private"


@pytest.fixture
def tools(scene, folder):
    return Tools(allowed_folders=[folder])


@pytest.mark.parametrize("key", ["buffers", "images"])
@pytest.mark.parametrize(
    "uri",
    ["../private/a", "..\\private\\a", "%2e%2e%2Fprivate/a", "data:/../../private/a", "door/a", "FULL/a"],
)
def test_a_gltf_part(tools, folder, private, key, uri):
    document = {"asset": {"version": "2.0"}, key: [{"uri": uri.replace("FULL", str(private))}]}
    (folder / "a.gltf").write_text(json.dumps(document))
    refused("outside the allowed", tools.world, "import", file="a.gltf")


@pytest.mark.parametrize(
    "line",
    [
        "mtllib ../private/a.mtl",
        '\tmtllib "../private/a.mtl"\r',
        "mtllib \\\n ../private/a.mtl",
        "mtllib ..\\private\\a.mtl",
        "mtllib door/a.mtl",
    ],
)
def test_a_material_library(tools, folder, private, line):
    (folder / "a.obj").write_text(f"{line}\n{TRIANGLE}")
    refused("outside the allowed", tools.world, "import", file="a.obj")


@pytest.mark.parametrize("suffix", ["obj", "fbx", "usda", "blend"])
def test_a_texture(tools, folder, private, suffix):
    cube("Crate").data.materials.append(textured("M", private / "secret.png"))
    path = str(folder / f"a.{suffix}")
    if suffix == "usda":
        bpy.ops.wm.usd_export(filepath=path)
        (copied := folder / "textures/secret.png").unlink()
        copied.symlink_to(private / "secret.png")
    elif suffix == "fbx":
        bpy.ops.export_scene.fbx(filepath=path, path_mode="STRIP")
        (folder / "secret.png").symlink_to(private / "secret.png")
    else:
        (bpy.ops.wm.obj_export if suffix == "obj" else bpy.ops.wm.save_as_mainfile)(filepath=path)
    start_afresh()
    assert 'left out: "secret.png"' in tools.world("import", file=f"a.{suffix}")["notes"][0]
    assert len(bpy.data.images) == 0


@pytest.mark.parametrize(
    "text",
    [
        "(subLayers = [@../private/a.usda@])",
        'def "A" (references = @door/a.usda@</Ball>) {}',
        '# mail@host\ndef "A" (doc = "@"; payload = @@@../private/a.usda@@@) {}',
        'def "A" (references = @../private/a.usda:SDF_FORMAT_ARGS:x=1@) {}',
        'def "A" (references = @../private/a.usdz[a.usda]@) {}',
        "(subLayers = [@./inner.usda@])",
    ],
)
@pytest.mark.parametrize("packaged", [False, True])
def test_a_usd_layer(tools, folder, private, text, packaged):
    (private / "a.usda").write_text(SPHERE)
    (folder / "inner.usda").write_text("#usda 1.0\n(subLayers = [@../private/a.usda@])")
    if packaged:
        with zipfile.ZipFile(folder / "a.usdz", "w") as package:
            package.writestr("a.usda", f"#usda 1.0\n{text}")
    else:
        (folder / "a.usda").write_text(f"#usda 1.0\n{text}")
    refused("outside the allowed", tools.world, "import", file="a")


def test_a_usd_layer_inside_is_read_and_a_computed_one_is_refused(tools, folder):
    (folder / "ball.usda").write_text(SPHERE)
    (folder / "a.usda").write_text("#usda 1.0\n(subLayers = [@./ball.usda@])")
    assert tools.world("import", file="a.usda")["objects"] == 1
    (folder / "b.usda").write_text('#usda 1.0\n(subLayers = [@`"${WHERE}"`@])')
    refused("computes the name", tools.world, "import", file="b.usda")


def test_the_paths_in_a_binary_usd_file_are_seen(tools, folder, private):
    cube("Crate")["source"] = "../private/" + "deep/" * 80 + "a.usdc"
    bpy.ops.wm.usd_export(filepath=str(folder / "a.usdc"))
    assert list(usd_layers.reached(folder / "a.usdc")) == [folder / bpy.data.objects["Crate"]["source"]]


def test_a_damaged_binary_usd_file_gives_a_rate_or_a_clear_error(tools, folder):
    cube("Crate")
    bpy.ops.wm.usd_export(filepath=str(folder / "a.usdc"), export_animation=True)
    whole = (folder / "a.usdc").read_bytes()

    @given(st.integers(0, len(whole) - 1), st.binary(min_size=1, max_size=8))
    def check(place, noise):
        (folder / "b.usdc").write_bytes(whole[:place] + noise + whole[place + len(noise) :])
        with suppress(ToolError):
            assert usd_layers.frame_rate(folder / "b.usdc") > 0

    check()


@pytest.mark.parametrize("call", ["import('level.blend')", "load_scene('level.blend')"])
def test_all_that_a_blend_refers_to(tools, folder, private, call):
    cube("Secret")
    bpy.ops.wm.save_as_mainfile(filepath=str(private / "library.blend"), copy=True)
    scene = start_afresh()
    with bpy.data.libraries.load(str(private / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Secret"]
    scene.collection.objects.link(linked.objects[0])
    crate = cube("Crate")
    crate.data.materials.append(textured("Far", private / "far.png"))
    crate.data.materials.append(textured("Near", folder / "near.png"))
    (private / "motion.mdd").touch()
    crate.modifiers.new("Cache", "MESH_CACHE").filepath = str(private / "motion.mdd")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"))
    start_afresh()
    said = tools.lua(f"coreai_world_{call}")
    assert set(re.findall(r'"(.*?)"', said)) == {"library.blend", "far.png", "motion.mdd"}
    assert ("Secret" in bpy.data.objects, "Secret" in bpy.data.meshes) == (False, False)
    assert [bpy.path.basename(path) for path in bpy.utils.blend_paths() if "level" not in path and path] == [
        "near.png"
    ]
