"""What goes into an export, and in which form."""

import bpy
import numpy
import pytest
import trimesh

from coreai_addon.scene.io import gltf_file
from support.characters import character, cube, drawn_box, material, shader, textured
from support.round_trip import color_of, look, looks, reopen, shape_error
from support.scenes import Tools, near, refused


@pytest.fixture
def tools(scene, tmp_path):
    return Tools(allowed_folders=[tmp_path])


def seconds(document, animation):
    times = [document["accessors"][sampler["input"]] for sampler in animation["samplers"]]
    return min(each["min"][0] for each in times), max(each["max"][0] for each in times)


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_a_character_takes_its_own_clips_by_their_own_names(tools, scene, tmp_path, suffix):
    character("Fox", ("Run", "Sniff"), "Tail")
    character("Hero", ("Walk", "Run"))
    assert tools.world("export", "Hero", file=f"hero.{suffix}")["animations"] == ["Walk", "Run"]
    assert tools.world("export", "Hero", file=f"run.{suffix}", clips="run")["animations"] == ["Run"]
    assert "animations" not in tools.world("export", "Hero", file=f"still.{suffix}", animation=False)
    refused('no animation "Sniff"', tools.world, "export", "Hero", file=f"x.{suffix}", clips="Sniff")
    for name in ("Fox", "Hero"):
        tools.world("destroy", name)
    assert sorted(tools.world("import", "Back", file=f"hero.{suffix}")["animations"]) == ["Run", "Walk"]
    tools.world("play_animation", "Back", animationName="Run")
    scene.frame_set(13)
    assert drawn_box() == near(1.5, -0.5, 0, 2.5, 0.5, 1, within=1e-3)


def test_a_clip_has_its_true_length_and_no_negative_time(tools, scene, tmp_path):
    scene.render.fps, scene.render.fps_base = 30, 1.25
    character(frames=(-12, 12))
    tools.world("export", file="hero.glb")
    document = gltf_file.read(tmp_path / "hero.glb")
    assert seconds(document, document["animations"][0]) == near(0, 1)


def test_usd_names_the_clips_that_it_cannot_hold(tools, tmp_path):
    character(clips=("Walk", "Run"))
    result = tools.world("export", file="hero.usdc", clips=["Run", "Walk"])
    assert (result["animations"], 'and not "Walk"' in result["notes"][0]) == (["Run"], True)
    reopen(tmp_path / "hero.usdc").frame_set(13)
    assert drawn_box()[0] == pytest.approx(1.5, abs=1e-3)


@pytest.mark.parametrize("suffix", ["glb", "fbx", "usdc"])
def test_a_fall_that_was_never_played_is_in_the_file(tools, scene, tmp_path, suffix):
    scene.frame_end = 20
    tools.spawn("Ball", z=5)
    tools.component("add", "Ball", componentType="rigidbody")
    assert tools.world("export", file=f"fall.{suffix}")["animations"] == ["Scene"]
    wanted = looks([1, 20])
    assert wanted[1].points[:, 2].min() - wanted[20].points[:, 2].min() > 2
    reopen(tmp_path / f"fall.{suffix}")
    assert max(shape_error(wanted[frame], got) for frame, got in looks(wanted).items()) < 1e-3


def test_what_a_render_leaves_out_stays_behind(tools, scene, tmp_path):
    cube("Seen").modifiers.new("Preview", "ARRAY").show_render = False
    cube("Switched", (5, 0, 0)).hide_render = True
    cube("Unseen", (0, 5, 0)).visible_camera = False
    outer, inner, source = (bpy.data.collections.new(name) for name in ("Outer", "Inner", "Source"))
    scene.collection.children.link(outer)
    outer.children.link(inner)
    outer.hide_render = True
    for collection, obj in ((inner, cube("Nested", (0, 0, 5))), (source, cube("Instanced", (-5, 0, 0)))):
        scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    obj.hide_render = True
    scene.collection.objects.link(maker := bpy.data.objects.new("Maker", None))
    maker.instance_type, maker.instance_collection = "COLLECTION", source
    assert tools.world("export", file="seen.stl")["triangles"] == 12
    assert tuple(trimesh.load(tmp_path / "seen.stl").extents) == near(1, 1, 1)


def test_shape_keys_go_through_modifiers_or_are_named_as_lost(tools, tmp_path):
    face = cube("Face")
    _, smile = face.shape_key_add(name="Basis"), face.shape_key_add(name="Smile")
    smile.data[0].co, smile.value = smile.data[1].co, 0
    smooth = face.modifiers.new("Smooth", "SUBSURF")

    def exported(**options):
        result = tools.world("export", file="face.glb", overwrite=True, **options)
        mesh = gltf_file.read(tmp_path / "face.glb")["meshes"][0]
        return result["triangles"], mesh.get("extras", {}).get("targetNames"), "shape keys" in str(result)

    assert exported() == (48, ["Smile"], False)
    face.modifiers.remove(smooth)
    face.modifiers.new("Weld", "WELD")
    assert exported() == (12, None, True)
    assert exported(modifiers=False) == (12, ["Smile"], False)


@pytest.mark.parametrize("suffix", ["glb", "fbx", "usdc"])
def test_a_shape_key_that_stands_still_keeps_its_value(tools, tmp_path, suffix):
    face = cube("Face")
    _, chin = face.shape_key_add(name="Basis"), face.shape_key_add(name="Chin")
    chin.data[0].co.z, chin.value = -1.5, 0.5
    tools.world("export", file=f"face.{suffix}")
    reopen(tmp_path / f"face.{suffix}").frame_set(1)
    assert drawn_box()[2] == pytest.approx(-1)


def test_a_format_says_what_it_cannot_hold(tools):
    character()
    bpy.ops.object.light_add(type="AREA")
    assert "STL holds no animation, rigs, lights, colours." in tools.world("export", file="a.stl")["notes"][0]
    assert "no area lights" in tools.world("export", file="a.glb")["notes"][0]


@pytest.mark.parametrize(
    ("options", "low", "high"),
    [
        ({"file": "a.stl"}, (4, 5, 6), (6, 9, 12)),
        ({"file": "a.stl", "up": "y"}, (4, 6, -9), (6, 12, -5)),
        ({"file": "a.obj", "up": "z", "forward": "-y"}, (-6, -9, 6), (-4, -5, 12)),
        ({"file": "a.glb", "up": "z", "atOrigin": True}, (-1, -2, -3), (1, 2, 3)),
        ({"file": "a", "preset": "printing"}, (-1000, -2000, 0), (1000, 2000, 6000)),
        ({"file": "a", "preset": "godot"}, (4, 6, -9), (6, 12, -5)),
    ],
)
def test_axes_origin_and_units(tools, options, low, high):
    tools.spawn("Box", x=5, y=7, z=9, scaleX=2, scaleY=4, scaleZ=6)
    bounds = trimesh.load_scene(tools.world("export", **options)["files"][0]).bounds
    assert tuple(bounds.ravel()) == near(*low, *high, within=1e-2)


@pytest.mark.parametrize("preset", ["unity", "unreal"])
@pytest.mark.parametrize("rigged", [False, True])
def test_an_engine_gets_true_sizes(tools, tmp_path, preset, rigged):
    parent = character()[0] if rigged else cube("Base", (1, 2, 3))
    cube("Hat", (0, 1, 2), 0.5).parent = parent
    wanted = look()
    tools.world("export", file="thing", preset=preset)
    reopen(tmp_path / "thing.fbx").frame_set(1)
    assert shape_error(wanted, look()) < 1e-3


def test_a_print_with_a_hole_gets_a_note(tools):
    tools.spawn("Solid")
    tools.spawn("Sheet", "plane")
    assert tools.world("export", file="a", preset="printing")["notes"][0].endswith('reject them: "Sheet".')


def test_one_file_for_each_object(tools, tmp_path):
    for x, name in enumerate(("Chair", "chair", "../A/B")):
        tools.spawn(name, x=5 * x + 5)
    tools.spawn("Leg", stringValue="Chair", z=-1)
    bpy.ops.object.camera_add()
    tools.world("export", file="kit/{name}.glb", separate=True, atOrigin=True)
    heights = {
        path.name: tuple(trimesh.load_scene(path).bounds[:, 1]) for path in (tmp_path / "kit").iterdir()
    }
    assert heights == {"Chair.glb": (-1.5, 0.5), "chair_2.glb": (-0.5, 0.5), "_A_B.glb": (-0.5, 0.5)}


@pytest.mark.parametrize("suffix", ["glb", "obj", "fbx", "usdz"])
def test_a_tint_over_a_texture_is_kept(tools, tmp_path, suffix):
    cube("Flag").data.materials.append(cloth := textured("Cloth", tmp_path / "maps/cloth.png", "yellow"))
    tree = cloth.node_tree
    mix = tree.nodes.new("ShaderNodeMix")
    mix.data_type, mix.blend_type = "RGBA", "MULTIPLY"
    mix.inputs[0].default_value, mix.inputs[7].default_value = 1, (0.5, 0.2, 1, 1)
    tree.links.new(tree.nodes["Image Texture"].outputs[0], mix.inputs[6])
    tree.links.new(mix.outputs[2], shader(cloth).inputs["Base Color"])
    assert "notes" not in tools.world("export", file=f"flag.{suffix}")
    reopen(tmp_path / f"flag.{suffix}")
    assert color_of(bpy.data.materials[0]) == near(0.5, 0.2, 0, within=0.01)


def test_a_missing_texture_is_named(tools, tmp_path):
    cube("Flag").data.materials.append(textured("Cloth", tmp_path / "cloth.png"))
    (tmp_path / "cloth.png").unlink()
    assert tools.world("export", file="flag.obj")["notes"][0].endswith('left out: "cloth.png".')


@pytest.mark.parametrize("suffix", ["glb", "obj"])
def test_a_procedural_material_is_baked_where_it_lies_on_the_object(tools, tmp_path, suffix):
    """Red above the middle and blue below, beside a face that keeps its own material."""
    box, split = cube("Box"), material("Split")
    kinds = ("TexCoord", "SeparateXYZ", "Math", "ValToRGB")
    place, axes, above, ramp = (split.node_tree.nodes.new(f"ShaderNode{kind}") for kind in kinds)
    above.operation, above.inputs[1].default_value = "GREATER_THAN", 0
    ramp.color_ramp.elements[0].color, ramp.color_ramp.elements[1].color = (0, 0, 1, 1), (1, 0, 0, 1)
    sources = (place.outputs["Object"], axes.outputs[2], above.outputs[0], ramp.outputs[0])
    for source, node in zip(sources, (axes, above, ramp, shader(split)), strict=True):
        split.node_tree.links.new(source, node.inputs[0])
    for each in (split, material("Plain", (0, 1, 0))):
        box.data.materials.append(each)
    box.data.polygons[0].material_index = 1
    assert "set bake" in tools.world("export", file=f"plain.{suffix}")["notes"][0]
    assert "notes" not in tools.world("export", file=f"box.{suffix}", bake=True, textureSize=128)
    meshes = trimesh.load_scene(tmp_path / f"box.{suffix}").geometry.values()
    (baked,) = (mesh for mesh in meshes if len(mesh.faces) == 10)
    colors = baked.visual.material.to_color(baked.visual.uv[baked.faces].mean(axis=1))[:, :3]
    expected = numpy.where(baked.triangles_center[:, [1]] > 0, (255, 0, 0), (0, 0, 255))
    assert numpy.abs(colors - expected).max() <= 2


@pytest.mark.parametrize(
    ("file", "preset", "unit", "factor"),
    [("a.glb", None, "m", 1), ("a.stl", "printing", "mm", 1000), ("a.fbx", "unreal", "cm", 100)],
)
def test_the_result_gives_the_size_in_the_file_s_unit(scene, tmp_path, file, preset, unit, factor):
    tools = Tools(allowed_folders=[tmp_path])
    tools.spawn("Box", x=3, scaleX=2, scaleZ=0.5, fz=90)
    result = tools.world("export", file=file, preset=preset)
    assert (result["unit"], result["size"]) == (
        unit,
        pytest.approx([factor, 2 * factor, factor / 2], rel=1e-4),
    )
