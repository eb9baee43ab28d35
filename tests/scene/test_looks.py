import math

import bpy
import numpy
import PIL.Image
import pytest

from coreai_addon.scene.shading.presets import PRESETS
from support.scenes import Tools, near, refused


@pytest.fixture
def tools(scene, tmp_path):
    return Tools(allowed_folders=[tmp_path])


def shader(obj):
    return next(node for node in obj.active_material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def seen_from_above(tools, metres=2, samples=4):
    """The pixels of a plain, undenoised render of a square around the origin."""
    scene = bpy.context.scene
    if scene.camera is None:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
    lens = scene.camera.data
    lens.clip_start = metres / 10
    lens.type, lens.ortho_scale, scene.camera.location = "ORTHO", metres, (0, 0, 2 * metres)
    path = tools.settings.allowed_folders[0] / "seen.png"
    render = scene.render
    render.engine, render.resolution_x, render.resolution_y, render.filepath = "CYCLES", 40, 40, str(path)
    scene.cycles.samples, scene.cycles.use_denoising = samples, False
    scene.view_settings.view_transform = "Standard"
    bpy.ops.render.render(write_still=True)
    return numpy.array(PIL.Image.open(path).convert("RGB"), dtype=float)


def test_every_preset_takes_a_colour_in_renders_and_solid_view(tools):
    tools.world("set_sky", color="white")
    side = math.ceil(len(PRESETS) ** 0.5)
    for index, name in enumerate(PRESETS):
        x, y = index % side - (side - 1) / 2, (side - 1) / 2 - index // side
        obj = tools.spawn(name, "plane", x=x, y=y, material=name, color="#2040e0")
        assert obj.active_material.diffuse_color[:3] == near(0.0144, 0.0513, 0.7454, within=1e-3)
    middles = ((numpy.arange(side) + 0.5) * 40 / side).astype(int)
    picture = seen_from_above(tools, side)
    cells = [picture[y - 2 : y + 2, x - 2 : x + 2].mean(axis=(0, 1)) for y in middles for x in middles]
    assert [name for name, (red, _, blue) in zip(PRESETS, cells, strict=False) if blue < red + 40] == []


def test_set_color_keeps_the_pattern_and_spares_those_that_share_it(tools):
    tools.world("set_sky", color="white")
    mine, other = (
        tools.spawn("Mine", "plane", scale=2, material="planks"),
        tools.spawn("Other", x=9, material="planks"),
    )
    assert mine.active_material == other.active_material
    before, theirs = seen_from_above(tools), other.active_material.diffuse_color[:]
    assert "unplugged" not in tools.world("set_color", "Mine", stringValue="#40c040")
    after = seen_from_above(tools)
    assert after[..., 1].mean() > after[..., 0].mean() + 50
    assert numpy.corrcoef(before[..., 1].flat, after[..., 1].flat)[0, 1] > 0.9
    assert other.active_material.diffuse_color[:] == theirs


def test_a_glow_is_recoloured_with_its_surface(tools):
    obj = tools.spawn("Bulb", material="glow")
    tools.world("set_color", "Bulb", stringValue="red")
    assert shader(obj).inputs["Emission Color"].default_value[:] == (1, 0, 0, 1)


@pytest.mark.parametrize("look", [{"material": "brick"}, {"image": "stripes"}])
def test_no_scale_stretches_a_texture(tools, tmp_path, look):
    PIL.Image.fromarray(numpy.uint8(numpy.indices((8, 8)).sum(axis=0) * 18)).save(tmp_path / "Stripes.PNG")
    tools.world("set_sky", color="white")
    tools.spawn("Floor", scale=2, scaleZ=0.1)
    tools.world("set_material", "Floor", **look)
    before = seen_from_above(tools, 1.5)
    tools.world("change", "Floor", scaleX=17, scaleY=3)
    assert before.std(axis=(0, 1)).min() > 8
    assert numpy.abs(seen_from_above(tools, 1.5) - before).mean() < 2


def test_a_picture_by_uv_fills_a_plane(tools, tmp_path):
    picture = PIL.Image.new("RGB", (16, 16), "red")
    picture.paste("blue", (8, 0, 16, 16))
    picture.save(tmp_path / "flag.png")
    tools.world("set_sky", color="white")
    obj = tools.spawn("Flag", "plane", scale=2)
    tools.world("set_material", "Flag", image="flag.png", uv=True)
    seen = seen_from_above(tools)
    assert (seen[:, 4:16].argmax(axis=2) == 0).all()
    assert (seen[:, 24:36].argmax(axis=2) == 2).all()
    assert obj.active_material.diffuse_color[1] < 0.01 < obj.active_material.diffuse_color[2]


def test_a_preset_that_was_altered_is_not_handed_out_again(tools):
    shader(tools.spawn("A", material="metal")).inputs["Roughness"].default_value = 0.9
    assert shader(tools.spawn("B", material="metal")).inputs["Roughness"].default_value < 0.5


def test_the_users_material_is_used_by_name_and_never_altered(tools):
    theirs = bpy.data.materials.new("Wood")
    theirs.use_nodes = True
    first, second = tools.spawn("A", material="Wood"), tools.spawn("B", material="Wood")
    assert first.active_material == theirs
    tools.world("set_material", "B", roughness=0.125)
    assert [shader(obj).inputs["Roughness"].default_value for obj in (first, second)] == [0.5, 0.125]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "one of: wood"),
        ({"material": "velvet"}, "The presets are: wood"),
        ({"image": "../elsewhere.png"}, "outside the allowed folders"),
        ({"image": "broken.png"}, "cannot read"),
    ],
)
def test_a_wrong_material_says_why(tools, tmp_path, fields, message):
    (tmp_path / "broken.png").write_text("no picture")
    tools.spawn("Box")
    refused(message, tools.world, "set_material", "Box", **fields)


def test_the_studio_lights_a_ring_and_a_house_alike(tools):
    tools.spawn("Floor", "plane", z=-500, scale=5000, color="black")
    tools.spawn("Subject", "sphere", color="#bbbbbb")
    levels = []
    for metres in (0.02, 20):
        tools.world("change", "Subject", scale=metres)
        tools.world("set_lighting", rig="studio")
        levels.append(seen_from_above(tools, metres / 2).mean())
    assert 140 < levels[0] < 240
    assert levels[0] == pytest.approx(levels[1], rel=0.03)


def test_a_rig_replaces_the_last_and_keeps_the_users_world_and_lights(tools, scene):
    scene.world = bpy.data.worlds.new("Theirs")
    scene.collection.objects.link(bpy.data.objects.new("Key Light", bpy.data.lights.new("Lamp", "POINT")))
    assert "shine too" in tools.world("set_lighting", rig="studio")
    tools.world("set_lighting", rig="sunset")
    assert sorted(light.type for light in bpy.data.lights) == ["POINT", "SUN"]
    assert (sorted(bpy.data.worlds.keys()), bpy.data.worlds["Theirs"].use_fake_user) == (
        ["Sky", "Theirs"],
        True,
    )


def test_daylight_is_bright_sunset_warm_and_night_blue(tools):
    tools.spawn("Ball", "sphere", color="#999999")
    seen = {}
    for rig in ("daylight", "sunset", "night"):
        tools.world("set_lighting", rig=rig, angle=90)
        seen[rig] = seen_from_above(tools, 0.7)
    day, dusk, night = (picture[:, 25:].mean(axis=(0, 1)) for picture in seen.values())
    assert day.mean() > 2 * night.mean() > 40
    assert (dusk.argmax(), night.argmax()) == (0, 2)
    assert seen["sunset"][:, 25:].mean() > 1.3 * seen["sunset"][:, :15].mean()


def test_a_panorama_is_the_background(tools, tmp_path):
    PIL.Image.new("RGB", (8, 4), "#00ff00").save(tmp_path / "park.png")
    refused("exactly one", tools.world, "set_sky", image="park", sky="night")
    tools.world("set_sky", image="park")
    assert seen_from_above(tools).mean(axis=(0, 1)) == pytest.approx([0, 255, 0], abs=2)


def test_recolouring_within_a_script_does_not_reach_later_spawns(tools):
    tools.lua("""
        coreai_world_spawn{prefab="cube", name="wood", material="wood"}
        coreai_world_set_color("wood", "blue")
        for i = 1, 3 do coreai_world_spawn{prefab="cube", name="Log" .. i, material="wood"} end
        coreai_world_set_color("Log3", "blue")""")
    logs = [bpy.data.objects["Log1"], bpy.data.objects["Log2"], tools.spawn("Log4", material="wood")]
    (material,) = {log.active_material for log in logs}
    assert material.diffuse_color[0] > material.diffuse_color[2]
