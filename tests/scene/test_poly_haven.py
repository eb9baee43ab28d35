"""Poly Haven, against a stand-in on loopback ports. The live service is never asked."""

import math
import os
import shutil
import threading
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import parse_qs, urlsplit

import bpy
import PIL.Image
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled, ToolError
from coreai_addon.agent.settings import Settings
from coreai_addon.polyhaven import cache, files
from coreai_addon.polyhaven.service import Service
from coreai_addon.scene.core import online
from coreai_addon.scene.io import gltf_file
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import main_thread
from support.oracle import assert_unchanged
from support.poly_haven import PolyHaven, radiance, stool
from support.scenes import Tools, near, refused, reopen, size, state

STOOL, DUSK = "polyhaven:Stool_09", "polyhaven:dusk"


@pytest.fixture
def service():
    with PolyHaven() as started:
        yield started


@pytest.fixture
def tools(scene, service):
    return Tools(**service.settings())


def cached():
    return sorted(path.name for path in cache.folder().glob("*"))


def age_the_cache():
    for path in cache.folder().rglob("*.json"):
        os.utime(path, (0, 0))


def sky_red():
    (node,) = [node for node in bpy.context.scene.world.node_tree.nodes if node.type == "TEX_ENVIRONMENT"]
    return round(node.image.pixels[0], 1)


def feeding(material, name):
    (shader,) = [node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED"]
    return shader.inputs[name].links[0]


def keys(rows):
    return [row["key"] for row in rows if row["source"] == "Poly Haven"]


def test_it_is_off_until_the_user_turns_it_on(scene, service):
    tools = Tools(poly_haven_url=service.url)
    refused("Poly Haven is off", tools.spawn, "A", STOOL)
    refused("Poly Haven is off", tools.world, "list_prefabs", stringValue="polyhaven:stool")
    assert keys(tools.world("list_prefabs", stringValue="stool")["prefabs"]) == []
    assert service.seen == []


def test_without_online_access_only_the_cache_serves(tools, service, monkeypatch):
    tools.spawn("A", STOOL)
    service.paths()
    age_the_cache()
    monkeypatch.setattr(online, "is_allowed", lambda: False)
    refused("Allow Online Access", tools.world, "set_sky", image=DUSK)
    assert "Allow Online Access" in tools.world("list_prefabs", stringValue="stool")["notes"][0]
    assert tools.spawn("B", STOOL).data == bpy.data.objects["A"].data
    assert service.seen == []


def test_a_model_has_its_true_size_and_its_credit_and_needs_no_cache(tools, service, scene, tmp_path):
    scene.unit_settings.scale_length = 0.01
    said = tools.world("spawn", "A", prefabKey=STOOL)
    first = bpy.data.objects["A"]
    assert size(first) == near(40, 30, 60)
    assert "Stool 09, by Test. From Poly Haven" in said
    assert first["coreai_credit"].endswith("Poly Haven (polyhaven.com), CC0")
    assert all(headers["User-Agent"] == "coreai-blender" for _, headers in service.seen)
    assert not any("blend" in path for path in service.paths())
    reopen(tmp_path)
    assert tools.spawn("B", STOOL).data == bpy.data.objects["A"].data
    assert (service.seen, bpy.data.objects.keys()) == ([], ["A", "B"])
    assert [bool(image.packed_file) for image in bpy.data.images] == [True]


def test_a_texture_repeats_at_its_true_size(tools):
    wall = tools.spawn("Wall", material="polyhaven:red_brick", scale=5).active_material
    color = feeding(wall, "Base Color").from_node
    stretch = color.inputs[0].links[0].from_node
    assert stretch.inputs[0].links[0].from_node.inputs["Size"].default_value == 3
    assert stretch.inputs[1].default_value[:] == (1, 2, 1)
    assert color.image.pixels[:3] == (1, 0, 0)
    normal = feeding(wall, "Normal").from_node.inputs["Color"].links[0].from_node.image
    assert (normal.pixels[2], normal.colorspace_settings.is_data) == (1, True)
    assert [bool(image.packed_file) for image in bpy.data.images] == [True] * 3
    tools.world("text", "Sign", text="Hi", material="polyhaven:red_brick")
    assert bpy.data.objects["Sign"].active_material == wall
    assert (bpy.data.materials.keys(), len(bpy.data.images)) == (["red_brick"], 3)
    tools.world("room", "Hall", floorMaterial="polyhaven:red_brick")
    assert wall in [part.active_material for part in bpy.data.objects["Hall"].children]


def test_a_normal_map_leans_the_same_way_on_every_wall(tools, service, scene, tmp_path):
    """The map leans upwards, so a sun that stands high lights all four alike."""
    service.add("sill", "textures", service.maps("sill", Diffuse="white", nor_gl="#80dada"))
    for turn in range(4):
        tools.spawn(f"Wall {turn}", x=turn * 2 - 3, rz=turn * 90, scale=2, material="polyhaven:sill")
    for name, data in (("Sun", bpy.data.lights.new("", "SUN")), ("Camera", bpy.data.cameras.new(""))):
        scene.collection.objects.link(bpy.data.objects.new(name, data))
    scene.camera = camera = bpy.data.objects["Camera"]
    camera.location.y, camera.rotation_euler.x = -5, math.pi / 2
    camera.data.type, camera.data.ortho_scale = "ORTHO", 8
    bpy.data.objects["Sun"].rotation_euler.x = 0.3
    render = scene.render
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 16, 4
    render.filepath, scene.cycles.samples, scene.cycles.use_denoising = str(tmp_path / "a.png"), 8, False
    bpy.ops.render.render(write_still=True)
    with PIL.Image.open(render.filepath) as picture:
        lit = [picture.getpixel((x, 2))[0] for x in (2, 6, 10, 14)]
    assert min(lit) > max(max(lit) - 8, 100)


@pytest.mark.any_bpy
def test_an_export_keeps_the_normal_map(scene, service, tmp_path):
    tools = Tools(**service.settings(allowed_folders=[tmp_path]))
    tools.spawn("Wall", material="polyhaven:red_brick")
    tools.world("export", file="wall.glb")
    assert "normalTexture" in gltf_file.read(tmp_path / "wall.glb")["materials"][0]


def test_a_texture_with_other_maps_and_no_size(tools):
    sheet = tools.spawn("Sheet")
    said = tools.world("set_material", "Sheet", material="polyhaven:cloth@4k")
    assert "no size" in said
    assert "has no 4k files, so it is 1k" in said
    assert feeding(sheet.active_material, "Base Color").from_node.image.pixels[:3] == (0, 0, 1)
    channels = [feeding(sheet.active_material, name).from_socket.name for name in ("Roughness", "Metallic")]
    assert channels == ["Green", "Blue"]


def test_a_texture_is_not_taken_for_the_preset_of_its_name(tools, service):
    service.add("concrete", "textures", service.maps("concrete", Diffuse="lime"))
    worn = tools.spawn("Slab", material="polyhaven:concrete").active_material
    assert feeding(worn, "Base Color").from_node.image.pixels[:3] == (0, 1, 0)


def test_an_hdri_is_fetched_again_only_when_it_changes(tools, service, tmp_path):
    tools.world("set_sky", image=f"{DUSK}@1k")
    assert sky_red() == 1
    tools.world("set_sky", image=DUSK)
    assert sky_red() == 2
    service.paths()
    age_the_cache()
    tools.world("set_sky", image=DUSK)
    tools.world("set_sky", image=DUSK)
    assert service.paths() == ["/info/dusk"]
    service.trees["dusk"]["hdri"]["2k"]["hdr"] = service.leaf("new.hdr", radiance(3))
    age_the_cache()
    tools.world("set_sky", image=DUSK)
    assert sky_red() == 3
    shutil.rmtree(cache.folder())
    reopen(tmp_path)
    assert sky_red() == 3


def test_the_cache_outlives_the_service_and_mends_itself(tools, service):
    tools.world("list_prefabs", stringValue="seat")
    tools.spawn("A", STOOL)
    next(cache.folder().rglob("*.bin")).write_bytes(bytes(60))
    assert size(tools.spawn("B", STOOL)) == near(0.4, 0.3, 0.6)
    service.faults["/"] = lambda handler: None
    age_the_cache()
    assert size(tools.spawn("C", STOOL)) == near(0.4, 0.3, 0.6)
    assert keys(tools.world("list_prefabs", stringValue="seat")["prefabs"]) == [STOOL]


def test_the_oldest_assets_leave_a_full_cache(tools, monkeypatch):
    tools.spawn("A", STOOL)
    monkeypatch.setattr(cache, "LARGEST_MB", 0.001)
    tools.world("set_sky", image=DUSK)
    assert cached() == ["dusk@2k"]


def test_a_search_keeps_the_ranking_and_sends_words_as_text(tools, service):
    service.add("odd", "models", {}, name=None)
    rows = tools.world("list_prefabs", stringValue="stool & t=all#")["prefabs"]
    assert rows[0]["source"] == "kit"
    assert rows[-1] == {
        "key": STOOL,
        "source": "Poly Haven",
        "size": [0.4, 0.3, 0.6],
        "catalogue": "furniture",
        "tags": ["seat"],
        "about": "Stool 09",
    }
    assert parse_qs(urlsplit(service.paths()[-1]).query)["q"] == ["stool & t=all#"]
    rows = tools.examine("list_materials", stringValue="polyhaven:brick")["materials"]
    assert [row["key"] for row in rows] == ["polyhaven:cloth", "polyhaven:red_brick", DUSK]
    assert (rows[-1]["use"], "/assets" in service.paths()) == ("set_sky image", False)
    tools.world("list_prefabs")
    assert service.seen == []


def test_a_search_that_fails_goes_by_names_and_tags(tools, service):
    service.faults["/search"] = lambda handler: handler.send(b"Slow down", 429, Retry_After=7)
    for words, found in (("masonry walls", "polyhaven:red_brick"), ("sunset", DUSK)):
        assert keys(tools.examine("list_materials", stringValue=words)["materials"]) == [found]


@pytest.mark.parametrize(
    ("path", "answer", "cause"),
    [
        ("/file/Stool.gltf", lambda h: h.send(b"{", Content_Length=500), "was cut off"),
        ("/file/8k", lambda h: h.send(bytes(59)), "cut off after 59 of 60 bytes"),
        ("/file/8k", lambda h: h.send(bytes(61)), "longer than the 60 bytes"),
        ("/file/8k", lambda h: h.send(bytes(60)), "MD5"),
        ("/file/stool.png", lambda h: h.send(b"Down", 503), "HTTP 503"),
        ("/moved", lambda h: h.send(b"", 302, Location=h.path), "in a circle"),
        ("/info", lambda h: h.send(b"Slow down", 429, Retry_After=7), "again in 7 s"),
        ("/files", lambda h: h.send(b"<html>Sign in"), "sign-in page"),
        ("/files", lambda h: h.send({"gltf": {"1k": []}}), "lists no gltf file"),
    ],
)
def test_a_bad_download_gets_its_cause_and_leaves_nothing(tools, service, path, answer, cause):
    service.faults[path] = answer
    refused(cause, tools.spawn, "A", STOOL)
    assert cached() == []
    service.faults.clear()
    assert size(tools.spawn("A", STOOL)) == near(0.4, 0.3, 0.6)


def test_wrong_keys_and_sizes_are_refused_before_any_download(tools, service):
    refused("is an HDRI, for set_sky", tools.spawn, "A", DUSK)
    refused('no "Sofa" .HTTP 404.. list_prefabs', tools.spawn, "A", "polyhaven:Sofa")
    refused("is no id", tools.spawn, "A", "polyhaven:../assets")
    refused("max_download_mb", Tools(**service.settings(max_download_mb=0.0005)).spawn, "A", STOOL)
    service.trees["Stool_09"]["gltf"]["1k"]["gltf"]["include"]["../../x.bin"] = service.leaf("x", b"x")
    refused("no plain path", tools.spawn, "A", STOOL)
    assert [path for path in service.paths() if "moved" in path] == cached() == []


def test_a_model_cannot_read_outside_its_folder(service, scene, tmp_path):
    document, points = stool(buffer="../../../../mine.bin")
    (tmp_path / "mine.bin").write_bytes(points)
    service.trees["Stool_09"]["gltf"]["1k"]["gltf"] = service.leaf("Stool.gltf", document)
    refused("outside", Tools(**service.settings(allowed_folders=[tmp_path])).spawn, "A", STOOL)


def test_only_the_services_hosts_are_asked(tools, service):
    # The same stand-in, under another name.
    elsewhere = service.files_url.replace("127.0.0.1", "localhost") + "/file/dusk_2.hdr"
    service.faults["/moved"] = lambda handler: handler.send(b"", 302, Location=elsewhere)
    refused("not one of its hosts", tools.world, "set_sky", image=DUSK)
    service.trees["dusk"]["hdri"]["2k"]["hdr"]["url"] = elsewhere
    refused("not one of its hosts", tools.world, "set_sky", image=DUSK)
    assert not any(path.startswith("/file/") for path in service.paths())


def test_the_live_services_hosts_are_known():
    """This only compares addresses."""
    live = Service(Settings(), Cancel(), online=False)
    assert live.own_address("https://dl.polyhaven.org/file/a.hdr").host == "dl.polyhaven.org"
    for other in ("http://dl.polyhaven.org/a", "https://polyhaven.org.invalid/a", "file:///a", "https://[/"):
        with pytest.raises(ToolError):
            live.own_address(other)


@given(
    st.lists(st.sampled_from(["..", ".", "/", "\\", "C:", "a", "nul", " ", ".bin", "\0", "\n"])).map("".join)
)
@example("textures/a_diff_1k.jpg")
def test_a_listed_path_stays_in_its_folder_on_every_system(name):
    try:
        plain = files.plain_path(name)
    except ToolError:
        assert name != "textures/a_diff_1k.jpg"
        return
    assert PureWindowsPath(plain).parts == PurePosixPath(plain).parts == Path(os.path.normpath(name)).parts
    assert not PureWindowsPath(plain).anchor
    assert not any(part.strip(". ") != part or part == "nul" for part in PurePosixPath(plain).parts)


def test_blender_stays_free_during_a_download_and_stop_leaves_nothing(scene, service):
    service.faults["/file/"] = lambda handler: handler.stall()
    service.trees["dusk"]["hdri"]["2k"]["hdr"]["size"] = 3 * 2**20
    before, cancel, raised = state(), Cancel(), []

    def turn():
        with Transaction(Settings(**service.settings())) as transaction, pytest.raises(Cancelled):
            raised.append(
                transaction.tools()["world_command"].run({"action": "set_sky", "image": DUSK}, cancel)
            )
        raised.append("stopped")

    main_thread.start_serving()
    try:
        (thread := threading.Thread(target=turn)).start()
        while thread.is_alive():
            main_thread.serve(0.01)
            if service.stalled.is_set() and "Downloading" in (line := main_thread.progress()):
                assert line == "Downloading dusk from Poly Haven: 0.0 of 3.0 MB"
                cancel.stop()
            thread.join(0.005)
    finally:
        main_thread.stop_serving()
    assert (raised, cached()) == (["stopped"], [])
    assert_unchanged(before)
