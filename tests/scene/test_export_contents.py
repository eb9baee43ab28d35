"""What a file holds besides plain surfaces: strands, clouds, deformation and custom properties."""

import json
import re

import bpy
import numpy
import pytest

from coreai_addon.scene.io import gltf_file
from support import assorted
from support.characters import character, cube
from support.round_trip import look, looks, reopen, shape_error
from support.scenes import Tools, near


@pytest.fixture
def tools(scene, tmp_path):
    return Tools(allowed_folders=[tmp_path])


def named_in(result, words):
    (note,) = (note for note in result["notes"] if words in note)
    return set(re.findall(r'"(\w+)"', note))


def samples(path, attribute):
    """The values over time of the first such attribute in a .usda."""
    block = re.search(rf"{attribute}\.timeSamples = {{(.*?)}}", path.read_text(), re.S)[1]
    return dict(re.findall(r"(\d+): (.*),", block))


def points(obj):
    bpy.context.view_layer.update()
    data = obj.evaluated_get(bpy.context.view_layer.depsgraph).data
    return numpy.array([obj.matrix_world @ each.vector for each in data.attributes["position"].data])


@pytest.mark.parametrize("unit", [1, 0.01])
def test_usd_holds_curves_hair_points_and_volumes(tools, scene, tmp_path, unit):
    assorted.build().unit_settings.scale_length = unit
    wanted = {name: points(scene.objects[name]) * unit for name in ("Hair", "Wire", "Dust")}
    result = tools.world("export", file="all.usdc", animation=False)
    objects = reopen(tmp_path / "all.usdc").objects
    if bpy.app.version < (4, 3):
        assert named_in(result, "does not hold") == {"Dust", "Spray"}
        del wanted["Dust"]
    else:
        assert "notes" not in result
    for name, places in wanted.items():
        assert points(objects[name]) == pytest.approx(places, abs=1e-5)
    assert objects["Path"].type in ("CURVE", "CURVES")
    fog = objects["Fog"]
    assert fog.data.grids.load()
    assert [grid.name for grid in fog.data.grids] == ["density"]
    assert tuple(fog.matrix_world.translation / unit) == near(1, 5, 0)
    assert tuple(fog.matrix_world.to_scale() / unit) == near(1, 1, 1)


def test_in_an_obj_a_bare_curve_becomes_edges(tools, tmp_path):
    assorted.build()
    result = tools.world("export", file="all.obj")
    assert named_in(result, "does not hold") == {"Hair", "Fog", "Dust", "Spray"}
    objects = reopen(tmp_path / "all.obj").objects
    assert (len(objects["Path"].data.edges), len(objects["Wire"].data.edges)) == (12, 2)


def test_usd_holds_deformation_and_keyed_lights_and_lenses(tools, tmp_path):
    assorted.build()
    rig, body = character()
    rig.animation_data.nla_tracks[0].mute = False
    body.modifiers.new("Wave", "WAVE").width = 5
    assorted.key(bpy.data.objects["Box"], '["health"]', 7, 2)
    result = tools.world("export", file="all.usda")
    assert "differ from" not in str(result)
    names = {"Flag", "Row", "Mover", "HeroBody"}
    wanted = looks([1, 3, 6], names)
    text = tmp_path / "all.usda"
    lens, power = (list(map(float, samples(text, name).values())) for name in ("focalLength", "intensity"))
    assert (lens[-1] / lens[0], power[-1] / power[0]) == near(4, 6, within=1e-3)
    assert named_in(result, "stand still") == {"Blink", "Box"}
    reopen(text)
    assert max(shape_error(wanted[frame], got) for frame, got in looks(wanted, names).items()) < 1e-3


def test_a_volume_that_changes_gets_a_file_for_each_frame(tools, scene, tmp_path):
    scene.frame_end = assorted.LAST_FRAME
    fog = assorted.add("Fog", bpy.data.volumes.new("Fog"))
    assorted.key(
        assorted.generate(fog, "GeometryNodeVolumeCube")[0].inputs["Max"], "default_value", [1] * 3, [3] * 3
    )
    tools.world("export", file="fog.usda")
    files = samples(tmp_path / "fog.usda", "filePath")
    sizes = []
    for frame in ("1", "6"):
        volume = bpy.data.volumes.new("Read")
        volume.filepath = str(tmp_path / files[frame].strip("@"))
        obj = assorted.add("Read", volume)
        bpy.context.view_layer.update()
        sizes.append(obj.dimensions.x)
    assert tuple(sizes) == near(2, 4, within=0.2)


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_deformation_is_named_also_where_a_clip_stands_for_the_timeline(tools, suffix):
    assorted.build()
    result = tools.world("export", targetNames=["Flag", "Row", "Mover", "Blink"], file=f"all.{suffix}")
    assert result["animations"] == ["MoverAction"]
    assert named_in(result, "differ from") == {"Flag", "Row"}


@pytest.mark.parametrize("suffix", ["glb", "fbx", "usdc"])
def test_custom_properties_go_along_but_not_ours(tools, tmp_path, suffix):
    box = assorted.build().objects["Box"]
    box["odd"] = {"door": bpy.data.objects["Root"], "tags": ["a", "ü"], "far": float("inf"), "raw": b"\xff"}
    tools.world("export", file=f"all.{suffix}", animation=False)
    assert b"coreai" not in (tmp_path / f"all.{suffix}").read_bytes().replace(b"/coreai-", b"")
    objects = reopen(tmp_path / f"all.{suffix}").objects
    box = objects["Box"]
    assert (box["health"], box["label"], box["tint"][:]) == (7, "crate", (0.5, 0.25, 1))
    assert (box.data["lod"], objects["Root"]["zone"], objects["Hook"]["part"]) == (2, "yard", "hook")
    assert box.active_material["surface"] == "wood"
    odd = box["odd"] if suffix == "glb" else json.loads(box["odd"])
    assert (odd["door"], odd["far"], odd["raw"]) == ("Root", "inf", "ff")
    assert (objects["Bulb"].type, objects["Bulb"].parent.name) == ("LIGHT", "Lantern")


def test_a_camera_focuses_where_its_object_was(tools, scene, tmp_path):
    scene.unit_settings.scale_length = 0.5
    camera = assorted.add("Camera", bpy.data.cameras.new("Camera"), (0, 0, 9)).data
    camera.dof.use_dof, camera.dof.focus_object = True, cube("Box", (2, 0, 1))
    tools.world("export", "Camera", file="shot.usda")
    assert "focusDistance = 4\n" in (tmp_path / "shot.usda").read_text()


def test_a_mesh_keeps_its_name_and_is_written_once(tools, tmp_path):
    first = cube("Crate")
    assorted.add("Twin", first.data, (3, 0, 0))
    cube("Smooth", (6, 0, 0)).modifiers.new("Smooth", "SUBSURF")
    bpy.context.view_layer.objects.active = first
    wanted = look()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.scene.unit_settings.scale_length = 2
    tools.world("export", file="all.glb")
    assert sorted(mesh["name"] for mesh in gltf_file.read(tmp_path / "all.glb")["meshes"]) == [
        "Crate",
        "Smooth",
    ]
    bpy.ops.object.mode_set(mode="OBJECT")
    reopen(tmp_path / "all.glb").unit_settings.scale_length = 0.5
    assert shape_error(wanted, look()) < 1e-3
