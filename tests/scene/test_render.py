import base64
import io
import json
import math
import shutil
import struct
import subprocess
import wave
from pathlib import Path

import bpy
import numpy
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled
from coreai_addon.scene.render.sequence import frame_path
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import progress
from support.furniture import add
from support.real_parts import missing
from support.scenes import Tools, refused, reopen, state


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def tools(scene, folder):
    """A red box that glows, seen from the front, and a green one out of view."""
    tools = Tools(allowed_folders=[folder])
    tools.spawn("Ruby", material="glow", color="red")
    tools.spawn("Jade", material="glow", color="lime", x=20)
    for name, x in (("Close", 20), ("Wide", 0)):
        scene.camera = add(name, bpy.data.cameras.new(name))
        scene.camera.location, scene.camera.rotation_euler.x = (x, -4, 0), math.pi / 2
    scene.view_settings.view_transform = "Standard"
    return tools


def render(tools, file, **fields):
    return tools.world("render", file=file, **{"width": 32, "samples": 1, **fields})


def middle(picture):
    picture = PIL.Image.open(picture).convert("RGB") if not isinstance(picture, numpy.ndarray) else picture
    pixels = numpy.array(picture).astype(int)
    pixel = pixels[len(pixels) // 2, pixels.shape[1] // 2]
    return ("red", "green", "blue")[pixel.argmax()] if numpy.ptp(pixel) > 60 else "grey"


def ffmpeg(program, *arguments):
    if not shutil.which(program):
        missing("The video tests need FFmpeg.")
    return subprocess.run([program, "-v", "error", *arguments], check=True, capture_output=True).stdout


def streams(path):
    found = json.loads(ffmpeg("ffprobe", "-count_frames", "-show_streams", "-of", "json", path))["streams"]
    return {stream["codec_type"]: stream for stream in found}


def decoded(path, width, height):
    raw = ffmpeg("ffmpeg", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return numpy.frombuffer(raw, numpy.uint8).reshape(-1, height, width, 3)


def test_a_render_shows_the_scene_and_leaves_the_file_as_it_is(tools, scene, folder):
    refused("at most 4096", render, tools, "a.png", width=50_000)
    before = state()
    render(tools, "a.png", width=64, transparent=True)
    assert state() == before
    picture = PIL.Image.open(folder / "a.png")
    assert (picture.size, picture.getpixel((0, 0))[3], picture.getpixel((32, 18))[3]) == ((64, 36), 0, 255)
    assert middle(folder / "a.png") == "red"
    scene.camera = None
    refused("no camera", render, tools, "b.png")


@pytest.mark.parametrize("name", ["{fps} #.png", "{Set} é/take ##.JPG", "a.exr"])
def test_any_name_is_taken_as_it_is_and_the_picture_holds_no_path(tools, folder, tmp_path, name):
    reopen(tmp_path)
    render(tools, name)
    assert [path for path in folder.rglob("*") if path.is_file()] == [folder / name]
    assert b".blend" not in (folder / name).read_bytes()


def test_markers_choose_the_camera_of_an_animation_unless_one_is_named(tools, scene, folder):
    for frame, name in ((1, "Wide"), (2, "Close")):
        scene.timeline_markers.new(name, frame=frame).camera = bpy.data.objects[name]
    render(tools, "cut.png", frames=[1, 2])
    render(tools, "named.png", camera="Close")
    scene.camera = bpy.data.objects["Close"]
    assert "marker" in render(tools, "active.png")["notes"][0]
    names = ("cut_0001", "cut_0002", "named", "active")
    assert [middle(folder / f"{name}.png") for name in names] == ["red", "green", "green", "green"]


def test_the_pixel_aspect_is_the_files(tools, scene, folder):
    scene.render.pixel_aspect_x = 2
    scene.camera.location.y = -8
    render(tools, "a.png", width=96, transparent=True)
    covered = numpy.array(PIL.Image.open(folder / "a.png"))[..., 3] > 127
    assert covered.any(axis=0).sum() / covered.any(axis=1).sum() == pytest.approx(0.5, abs=0.05)


def test_an_unkeyed_pose_is_rendered_and_kept(tools, folder):
    jade = bpy.data.objects["Jade"]
    jade.keyframe_insert("location", frame=1)
    bpy.context.view_layer.update()
    jade.location = (0, -1.5, 0)
    render(tools, "a.png")
    assert (middle(folder / "a.png"), jade.location.x) == ("green", 0)


def test_the_files_own_compositor_is_used_on_request_and_writes_nothing_else(tools, scene, folder, tmp_path):
    if bpy.app.version >= (5, 0):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Grade", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        end, saver = tree.nodes.new("NodeGroupOutput"), tree.nodes.new("CompositorNodeOutputFile")
        saver.directory = str(tmp_path / "elsewhere")
        saver.file_output_items.new("RGBA", "Image")
    else:
        scene.use_nodes = True
        tree = scene.node_tree
        end, saver = tree.nodes["Composite"], tree.nodes.new("CompositorNodeOutputFile")
        saver.base_path = str(tmp_path / "elsewhere")
    invert = tree.nodes.new("CompositorNodeInvert")
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs[0], invert.inputs["Color"])
    for node in (end, saver):
        tree.links.new(invert.outputs[0], node.inputs[0])
    scene.render.engine = "CYCLES"
    render(tools, "ours.png")
    assert "File Output" in str(render(tools, "theirs.png", quality="file")["notes"])
    assert (middle(folder / "ours.png"), middle(folder / "theirs.png")) == ("red", "green")
    assert not (tmp_path / "elsewhere").exists()


def test_the_files_own_sequencer_is_used_on_request(tools, scene, folder):
    title = PIL.Image.new("RGB", (200, 100), "red")
    title.paste("blue", (40, 20, 160, 80))
    title.save(folder / "title.png")
    scene.render.resolution_x, scene.render.resolution_y = title.size
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    strips.new_image("Title", str(folder / "title.png"), 1, 1)
    scene.camera, scene.render.engine = None, "CYCLES"
    render(tools, "a.png", quality="file", width=33)
    picture = numpy.array(PIL.Image.open(folder / "a.png").convert("RGB"))
    assert (picture.shape, middle(picture), middle(picture[:, :6])) == ((16, 33, 3), "blue", "red")
    render(tools, "a.mp4", quality="file", width=40, endFrame=1)
    assert bpy.data.movieclips.load(str(folder / "a.mp4")).size[:] == (40, 20)


@pytest.mark.parametrize(("file", "width"), [("a.png", 800), ("a.exr", 32)])
def test_a_still_of_the_files_own_is_shown_to_the_model(tools, scene, file, width):
    scene.render.engine, scene.cycles.use_denoising = "CYCLES", False
    scene.render.resolution_x, scene.render.resolution_y = 1600, 200
    given = {"action": "render", "file": file, "width": width, "samples": 1, "overwrite": True}
    with Transaction(tools.settings) as transaction:
        run = transaction.tools()["world_command"].run
        (shown,) = run(given | {"quality": "file"}, Cancel()).images
        assert run(given | {"width": 16, "quality": "preview"}, Cancel()).images == ()
    picture = PIL.Image.open(io.BytesIO(base64.b64decode(shown.base64)))
    assert (picture.format, picture.width, middle(numpy.array(picture))) == ("JPEG", min(width, 768), "red")


@pytest.mark.real_part
@pytest.mark.parametrize(("suffix", "codec"), [("mp4", "h264"), ("webm", "vp9")])
def test_a_turntable_is_a_video_that_turns(tools, scene, folder, suffix, codec):
    bpy.data.objects["Jade"].location = (0, 1, 0)
    scene.frame_end = 8
    tools.world("turntable", "Ruby", orbit=True)
    count = scene.frame_end - scene.frame_start + 1
    result = render(tools, f"turn.{suffix}", width=63, quality="solid", samples=None)
    found = streams(folder / f"turn.{suffix}")
    video = found.pop("video")
    assert (video["codec_name"], int(video["nb_read_frames"]), video["r_frame_rate"]) == (
        codec,
        count,
        "24/1",
    )
    assert (video["width"], video["height"], result["frames"], found) == (64, 36, count, {})
    pictures = decoded(folder / f"turn.{suffix}", 64, 36)
    assert {middle(picture) for picture in pictures} == {"red", "green"}
    assert b".blend" not in (folder / f"turn.{suffix}").read_bytes()


@pytest.mark.real_part
@pytest.mark.any_bpy
@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_a_video_has_the_scenes_sound_at_its_time(tools, scene, folder, suffix):
    with wave.open(str(folder / "beep.wav"), "wb") as beep:
        beep.setparams((1, 2, 8000, 0, "NONE", ""))
        beep.writeframes(b"".join(struct.pack("<h", int(20_000 * math.sin(at / 3))) for at in range(8000)))
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    strips.new_sound("Beep", str(folder / "beep.wav"), 1, 12)
    scene.render.fps = 4
    render(tools, f"a.{suffix}", startFrame=10, endFrame=13, quality="solid")
    raw = ffmpeg("ffmpeg", "-i", folder / f"a.{suffix}", "-f", "f32le", "-ac", "1", "-ar", "1000", "-")
    loudness = numpy.abs(numpy.frombuffer(raw, numpy.float32))
    assert loudness[:400].max() < 0.01 < 0.1 < loudness[600:900].max()
    assert "silent" in str(render(tools, f"b.{suffix}", frames=[1, 5], quality="solid")["notes"])


@given(
    st.text("a#{}. 1é", min_size=1, max_size=8), st.sets(st.integers(0, 1_000_000), min_size=1, max_size=5)
)
def test_each_frame_has_a_name_of_its_own_in_the_same_folder(stem, frames):
    paths = {frame_path(Path("take #1", f"x{stem}.png"), frame) for frame in frames}
    assert len(paths) == len(frames)
    assert {(path.parent.name, path.suffix) for path in paths} == {("take #1", ".png")}


def test_unsaved_painting_is_rendered(tools, folder):
    PIL.Image.new("RGB", (2, 2), "red").save(folder / "paint.png")
    tools.world("set_material", "Ruby", image="paint.png")
    bpy.data.images["paint.png"].pixels[:] = [0, 0, 1, 1] * 4
    render(tools, "a.png", quality="solid")
    assert middle(folder / "a.png") == "blue"


def test_physics_is_simulated_up_to_the_frames_that_are_asked_for(tools, scene, folder):
    bpy.context.view_layer.objects.active = jade = bpy.data.objects["Jade"]
    jade.location = (0, -1.5, 3)
    bpy.ops.rigidbody.object_add()
    render(tools, "fall##.png", frames=[2, 20])
    assert [middle(folder / name) for name in ("fall02.png", "fall20.png")] == ["red", "green"]
    assert scene.frame_current == 1


@pytest.mark.any_bpy
@pytest.mark.parametrize("is_changed", [False, True])
def test_a_killed_sequence_resumes_unless_the_scene_has_changed(tools, folder, is_changed):
    call, cancel = {"action": "render", "file": "a.png", "width": 32, "samples": 1, "endFrame": 400}, Cancel()
    stopping = progress.watching(lambda line: "frame 3 " in line and cancel.stop())
    with stopping, pytest.raises(Cancelled), Transaction(tools.settings) as transaction:
        transaction.tools()["world_command"].run(call, cancel)
    assert 2 <= len(list(folder.glob("*.png"))) < 400
    first = (folder / "a_0001.png").stat().st_mtime_ns
    if is_changed:
        tools.world("set_color", "Ruby", color="blue")
    result = render(tools, "a.png", endFrame=6)
    assert ((folder / "a_0001.png").stat().st_mtime_ns == first) != is_changed
    assert ("resumed" in str(result)) != is_changed
    assert {middle(folder / f"a_000{frame}.png") for frame in range(1, 7)} == {
        "blue" if is_changed else "red"
    }
    assert {path.suffix for path in folder.iterdir()} == {".png"}
    refused("exists already", render, tools, "a.png", endFrame=6)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"file": "a.mp4", "transparent": True}, "cannot be transparent"),
        ({"file": "a.mp4", "frame": 3}, "Give frame for one picture"),
        ({"file": "a.mp4", "startFrame": 9, "endFrame": 2}, "1 to 10,000"),
        ({"file": "a.png", "endFrame": 20_000}, "1 to 10,000"),
        ({"file": "../a.png", "animation": True}, "outside the allowed"),
        ({"file": "a.avi"}, "must end in"),
    ],
)
def test_what_cannot_be_rendered_is_refused(tools, fields, message):
    refused(message, tools.world, "render", **fields)


def test_what_is_transparent_is_shown_on_grey_and_passes_are_listed(tools, scene):
    tools.world("set_render", engine="cycles", samples=1, transparent=True, output="a.exr", multilayer=True)
    scene.view_layers[0].use_pass_mist = True
    order = {"action": "render", "file": "a.exr", "quality": "file", "width": 32}
    with Transaction(tools.settings) as transaction:
        result = transaction.tools()["world_command"].run(order, Cancel())
    assert result.value["passes"] == {"ViewLayer": ["combined", "mist"]}
    shown = PIL.Image.open(io.BytesIO(base64.b64decode(result.images[0].base64)))
    assert shown.getpixel((0, 0)) == pytest.approx((153, 153, 153), abs=15)
    assert shown.getpixel((16, 9))[0] > 230


def test_a_scripts_sequence_is_written_whole_or_not_at_all(tools, folder):
    (first := folder / "a_0001.png").write_text("last night's")
    script = "coreai_world_render('a.png', {frames = {1, 2}, width = 16, samples = 1, overwrite = true})"
    refused("boom", tools.lua, f"{script} coreai_world_list_objects() error('boom')")
    assert (list(folder.iterdir()), first.read_text()) == ([first], "last night's")
    tools.lua(script)
    assert {path.name: middle(path) for path in folder.iterdir()} == {first.name: "red", "a_0002.png": "red"}
