import base64
import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy
import PIL.Image
import psutil
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene import background
from coreai_addon.scene.nodes.graph import Graph
from coreai_addon.scene.shading.description import describe
from coreai_addon.scene.transaction import Transaction
from support.furniture import add
from support.scenes import refused, reopen, state


def is_red(pixel):
    return pixel[0] > 2 * max(pixel[1:])


def test_a_camera_is_framed_on_the_scene_and_nothing_stays(tools):
    tools.spawn("Box", color="red", x=50, scale=3)
    before = state()
    picture = tools.snapshot()
    assert (picture.format, picture.size) == ("JPEG", (160, 90))
    assert is_red(picture.getpixel((80, 45)))
    assert not is_red(picture.getpixel((80, 1)))
    assert state() == before


def test_the_files_own_output_settings_neither_matter_nor_change(tools):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    tools.world("set_color", "Cube", color="red")
    scene = bpy.context.scene
    output = scene.render.image_settings
    output.file_format, output.color_mode, output.color_depth = "OPEN_EXR", "RGBA", "32"
    scene.render.use_border, scene.render.border_max_x = True, 0.1
    scene.view_settings.look = "AgX - Punchy"
    before = state()
    assert is_red(tools.snapshot().getpixel((80, 45)))
    assert state() == before


def test_a_huge_snapshot_is_refused(tools):
    refused("at most 4096 px", tools.snapshot, width=5000)


WITHOUT_A_DRIVER = """
import bpy, sys, types, pytest
from coreai_addon.scene.render import graphics
from support.scenes import Tools
graphics.sys = types.SimpleNamespace(platform=sys.argv[2])
bpy.ops.wm.read_homefile(use_empty=True)
tools = Tools(allowed_folders=[sys.argv[1]])
tools.spawn("Box", color="red")
tools.world("frame")
red, green, _ = tools.snapshot().getpixel((80, 45))
assert red > 2 * green
with pytest.raises(Exception, match="needs OpenGL"):
    tools.world("render", file="a.png", quality="file")
print("survived")
"""


@pytest.mark.any_bpy
@pytest.mark.parametrize("asking_as_on", ["linux", "win32"])
def test_there_is_a_picture_without_a_graphics_driver(tmp_path, asking_as_on):
    tests = Path(__file__).parent.parent
    no_driver = {
        "__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json"),
        "PYTHONPATH": os.pathsep.join([str(tests), str(tests.parent)]),
    }
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_A_DRIVER, tmp_path, asking_as_on],
        env=os.environ | no_driver,
        capture_output=True,
    )
    assert b"survived" in done.stdout, done.stderr


def share(picture, test):
    pixels = numpy.array(picture).reshape(-1, 3).astype(int).tolist()
    return sum(map(test, pixels)) / len(pixels)


def test_a_target_behind_a_wall_is_seen_from_the_side_asked_for(tools):
    tools.spawn("Box", color="red")
    tools.spawn("Wall", color="blue", x=-1.5, scale=20, scaleX=0.1)
    tools.world("frame", "Wall")
    bpy.context.scene.timeline_markers.new("Cut", frame=1).camera = bpy.context.scene.camera
    before = state()
    assert is_red(tools.snapshot(targetName="Box", direction="left").getpixel((80, 45)))
    assert not is_red(tools.snapshot(targetName="Wall", direction="left").getpixel((80, 45)))
    assert state() == before


def test_four_views_show_each_side(tools):
    tools.spawn("Box", color="red")
    tools.spawn("Lid", color="blue", z=0.55, scaleZ=0.1)
    before = state()
    picture = tools.snapshot(direction="four", width=321)
    assert picture.size == (321, 240)
    assert [is_red(picture.getpixel(spot)) for spot in ((240, 60), (80, 180), (240, 180))] == [
        False,
        True,
        True,
    ]
    assert state() == before


def test_only_what_is_seen_gets_a_label(tools):
    def lettering():
        return share(tools.snapshot(direction="front", labels=True, width=320), lambda pixel: max(pixel) < 25)

    tools.spawn("Box", color="red")
    one = lettering()
    tools.spawn("Hidden in the box", scale=0.5)
    assert (
        lettering()
        == one
        > share(tools.snapshot(direction="front", width=320), lambda p: max(p) < 25) + 0.003
    )


def test_lit_shading_uses_the_scenes_lights(tools):
    tools.spawn("Box")
    sun = add("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.color, sun.data.energy = (1, 0, 0), 1
    before = state()
    assert is_red(tools.snapshot(shading="lit", direction="top", width=64).getpixel((32, 18)))
    assert state() == before


def test_the_users_render_result_is_kept(tools, scene, tmp_path):
    tools.spawn("Box", color="red")
    tools.world("frame")
    scene.render.engine, scene.render.resolution_percentage = "BLENDER_WORKBENCH", 2
    bpy.ops.render.render()
    result = bpy.data.images["Render Result"]
    result.save_render(str(tmp_path / "before.png"))
    before = state()
    for _ in range(2):
        tools.snapshot(direction="top")
    result.save_render(str(tmp_path / "after.png"))
    assert (
        PIL.Image.open(tmp_path / "after.png").tobytes() == PIL.Image.open(tmp_path / "before.png").tobytes()
    )
    assert state() == before


def picture_material(obj, *colors):
    """The first colour is the base colour's picture, and any other goes into the roughness."""
    material = bpy.data.materials.new("Pictured")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    obj.data.materials.append(material)
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    for color, target in zip(colors, ("Base Color", "Roughness"), strict=False):
        node = tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
        node.image = bpy.data.images.new("Picture", 4, 4)
        node.image.generated_color = (*color, 1)
        tree.links.new(node.outputs[0], shader.inputs[target])
    return tree, shader.inputs["Base Color"]


def base_color(obj):
    picture_material(obj)[1].default_value = (1, 0, 0, 1)


def one_texture(obj):
    picture_material(obj, (1, 0, 0))


def texture_that_is_not_the_active_one(obj):
    picture_material(obj, (1, 0, 0), (0, 1, 0))


def multiplied_texture(obj):
    tree, base = picture_material(obj, (1, 1, 0))
    tree.links.new(Graph(tree).mix(1, base.links[0].from_socket, (1, 0, 1, 1), "MULTIPLY"), base)


def color_inside_a_group(obj):
    tree, base = picture_material(obj)
    inner = Graph(bpy.data.node_groups.new("Inner", "ShaderNodeTree"))
    inner.output("Out", "Color", inner.input("In", "Color"))
    group = Graph(tree).add("ShaderNodeGroup", {0: (1, 0, 0, 1)}, node_tree=inner.tree)
    tree.links.new(group.outputs[0], base)


def ramp(obj):
    tree, base = picture_material(obj)
    node = Graph(tree).add("ShaderNodeValToRGB", {0: Graph(tree).add("ShaderNodeTexNoise").outputs[0]})
    for stop, red in zip(node.color_ramp.elements, (0.7, 1), strict=True):
        stop.color = (red, 0, 0, 1)
    tree.links.new(node.outputs[0], base)


def vertex_colors(obj):
    tree, base = picture_material(obj)
    for point in obj.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT").data:
        point.color = (1, 0, 0, 1)
    tree.links.new(Graph(tree).add("ShaderNodeVertexColor", layer_name="Paint").outputs[0], base)


@pytest.mark.parametrize(
    "dress",
    [
        base_color,
        one_texture,
        texture_that_is_not_the_active_one,
        multiplied_texture,
        color_inside_a_group,
        ramp,
        vertex_colors,
    ],
)
def test_the_default_snapshot_shows_the_true_colour_and_the_description_agrees(tools, dress):
    bpy.ops.mesh.primitive_cube_add()
    dress(box := bpy.context.object)
    before = state()
    assert is_red(tools.snapshot(width=64).getpixel((32, 18)))
    described = describe(box.active_material, [box])
    for image in bpy.data.images:
        image.gl_free()
    assert state() == before
    if dress is vertex_colors:
        assert ("color" in described, described["colorFromAttribute"]) == (False, True)
    else:
        assert is_red(bytes.fromhex(described["color"][1:]))


def test_the_colour_of_an_atlas_is_that_of_the_part_in_use(tools):
    bpy.ops.mesh.primitive_cube_add()
    box = bpy.context.object
    picture_material(box, (0, 0, 1))
    bpy.data.images["Picture"].pixels[:4] = (1, 0, 0, 1)
    for corner in box.data.uv_layers[0].uv:
        corner.vector = (0.1, 0.1)
    assert describe(box.active_material, [box])["color"] == "#ff0000"


def test_a_simple_scene_needs_no_second_process(tools):
    background.shut_down()
    one_texture(tools.spawn("Box"))
    tools.spawn("Floor", material="wood", z=-1)
    assert "drawn as one colour" in said(tools)
    commands = [child.as_dict(["cmdline"])["cmdline"] for child in psutil.Process().children()]
    assert "COREAI_WORKER_PATH" not in str(commands)


def said(tools, **fields):
    with Transaction(tools.settings) as transaction:
        return transaction.tools()["camera_snapshot"].run({"width": 32, **fields}, Cancel()).text


def test_a_bare_curve_is_drawn_and_what_a_render_leaves_out_is_named(tools, tmp_path):
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.object.name = "Path"
    before = state()
    assert share(tools.snapshot(targetName="Path", direction="top"), lambda pixel: min(pixel) > 130) > 0.01
    assert state() == before
    tools.spawn("Guide").hide_render = True
    tools.spawn("Secret").hide_set(True)
    tree, _ = picture_material(tools.spawn("Box"), (1, 0, 0))
    tree.nodes.active.image.source, tree.nodes.active.image.filepath = "FILE", str(tmp_path / "gone.png")
    picture_material(tools.spawn("Broken", x=3))[0].links.clear()
    text = said(tools)
    assert "no shader" in text
    for note in (
        'no thickness: "Path"',
        'from renders: "Guide"',
        'the viewport: "Secret"',
        'black: "gone.png"',
    ):
        assert note in text


def test_frames_are_seen_side_by_side_from_one_place(tools, scene):
    box = tools.spawn("Box", color="red")
    for frame, x in ((9, 3), (1, -3)):
        box.location.x = x
        box.keyframe_insert("location", frame=frame)
    before = state()

    def across(picture):
        red = numpy.array(picture).astype(int)
        return numpy.flatnonzero((red[..., 0] > 2 * red[..., 1] + 20).any(axis=0)) / picture.width

    spots = across(tools.snapshot(frames=[1, 9], direction="front", width=320))
    assert state() == before
    assert (spots.min() < 0.1, spots.max() > 0.9, ((spots > 0.2) & (spots < 0.8)).any()) == (
        True,
        True,
        False,
    )
    tools.world("frame", "Box", direction="front")
    assert (len(across(tools.snapshot(frame=1))) > 0, len(across(tools.snapshot(frame=9)))) == (True, 0)
    box.location.x = 30
    box.keyframe_insert("location", frame=-5)
    scene.frame_set(1)
    assert len(across(tools.snapshot(frame=-5))) == 0
    assert scene.frame_current == 1
    refused("one frame", tools.snapshot, frames=[1, 2], direction="four")


def test_an_unkeyed_pose_is_seen_and_kept(tools):
    box = tools.spawn("Box", color="red", x=30)
    box.keyframe_insert("location", frame=1)
    bpy.context.view_layer.update()
    box.location.x = 0
    assert is_red(tools.snapshot(direction="front").getpixel((80, 45)))
    assert box.location.x == 0


def test_the_cameras_view_has_the_shape_of_its_render_and_no_metadata(tools, scene, tmp_path):
    tools.spawn("Box")
    tools.world("frame")
    scene.render.resolution_x, scene.render.resolution_y, scene.render.pixel_aspect_y = 500, 500, 2
    reopen(tmp_path)
    assert tools.snapshot(width=40).size == (40, 80)
    assert b".blend" not in base64.b64decode(tools.call("camera_snapshot", width=32))


def test_a_path_is_drawn_where_it_lies(tools):
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.scene.camera = add("Above", bpy.data.cameras.new("Above"))
    bpy.context.scene.camera.location.z = 8
    pictures = []
    for bpy.data.curves[0].use_path in (False, True):
        pictures.append(numpy.array(tools.snapshot().convert("L")) > 130)
    assert pictures[0].sum() > 50
    assert (pictures[0] != pictures[1]).sum() < 5


def test_a_black_picture_comes_with_what_to_do(tools):
    tools.spawn("Box")
    sun = add("Sun", bpy.data.lights.new("Sun", "SUN"))
    for sun.data.energy, is_black in ((0.001, True), (3, False)):
        assert ("picture is black" in said(tools, shading="lit", direction="top")) == is_black
