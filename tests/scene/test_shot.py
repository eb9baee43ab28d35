"""The lens, the render settings and the current frame."""

import bpy
import numpy as np
import PIL.Image
import pytest

from support import audits
from support.components import reverted
from support.scenes import Tools, near, refused


@pytest.fixture
def tools(scene, tmp_path):
    tools = Tools(allowed_folders=[tmp_path])
    tools.spawn("Box")
    tools.world("frame", "Box", direction="front")
    return tools


def test_focus_follows_an_object_until_a_distance_takes_its_place(tools, scene):
    scene.unit_settings.scale_length = 0.5
    said = tools.world("set_camera", focalLength=85, focus="Box", fStop=2)
    assert said.endswith('has a lens of 85 mm at f/2, focused on "Box".')
    lens = scene.camera.data
    assert (lens.lens, lens.dof.use_dof, lens.dof.aperture_fstop) == (85, True, 2)
    assert lens.dof.focus_object.name == "Box"
    assert "already had" in tools.world("set_camera", focalLength=85)
    tools.lua("coreai_world_set_camera{focus_distance = 3, properties = {shift_y = 0.25}}")
    assert (lens.dof.focus_object, lens.dof.focus_distance, lens.shift_y) == (None, 6, 0.25)
    assert "everything sharp" in tools.world("set_camera", depthOfField=False)


def test_what_would_surprise_is_said(tools, scene):
    for vertex in tools.spawn("Far").data.vertices:
        vertex.co.y += 9
    assert "Give focusDistance 1" in tools.world("set_camera", focus="Far")
    tools.spawn("Behind", y=-50)
    assert "not in front" in tools.world("set_camera", focus="Behind")
    scene.camera.data.keyframe_insert("lens")
    scene.camera.data.type = "ORTHO"
    said = tools.world("set_camera", focalLength=20)
    assert "no effect on an orthographic" in said
    assert "lens has keyframes" in said


def test_another_camera_is_named_by_its_holder_and_made_active(tools, scene):
    tools.component("add", "Box", componentType="camera")
    assert "set active" in tools.world("set_camera", "Box", focalLength=24)
    tools.world("set_camera", "Box", active=True)
    assert (scene.camera.parent.name, scene.camera.data.lens) == ("Box", 24)


def test_settings_reach_the_file(tools, scene, tmp_path):
    settings = {"engine": "BLENDER_EEVEE", "samples": 7, "width": 960, "fps": 29.97, "motionBlur": True}
    scene.render.resolution_percentage = 50
    said = tools.world("set_render", **settings, startFrame=300, endFrame=400, output="out/shot.mp4")
    assert "eevee at 7 samples, 960 x 540 px, frames 300 to 400 at 29.97 fps" in said
    render = scene.render
    assert (scene.eevee.taa_render_samples, render.use_motion_blur) == (7, True)
    assert (render.fps, render.fps_base) == near(30, 1.001, within=1e-7)
    assert (render.frame_path(), render.ffmpeg.codec) == (str(tmp_path / "out/shot.mp4"), "H264")
    assert tools.world("set_render", **settings).startswith("Nothing changed")
    tools.world("set_render", properties={"max_bounces": 3, "render": {"use_border": True}}, height=100)
    assert (scene.cycles.max_bounces, render.use_border, render.resolution_y) == (3, True, 100)


def test_an_output_beside_the_file_moves_with_it(tools, scene, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    tools.world("set_render", output="//frames/a_###.exr")
    assert scene.render.filepath == "//frames/a_###"
    assert scene.render.frame_path(frame=7) == str(tmp_path / "frames/a_007.exr")


@pytest.mark.parametrize("output", ["a.mp4", "a.jpg", "a.exr"])
def test_a_change_of_format_is_reverted(tools, scene, output):
    scene.render.image_settings.color_depth = "16"
    with reverted(tools) as turn:
        turn.world("set_render", output=output, transparent=True, viewTransform="standard", engine="cycles")


def test_the_shot_is_what_the_files_render_shows(tools, tmp_path):
    def picture(**settings):
        tools.world("set_render", **settings)
        tools.world("render", file="shot.png", quality="file", overwrite=True)
        return np.asarray(PIL.Image.open(tmp_path / "shot.png").convert("RGBA"), float)

    tools.world("set_material", "Box", material="glow", color="#444444", emission=1)
    common = {"engine": "cycles", "samples": 16, "denoise": False, "viewTransform": "Standard"}
    sharp = picture(**common, width=48, height=32, transparent=True)
    assert (sharp.shape, sharp[0, 0, 3], sharp[16, 24, 3]) == ((32, 48, 4), 0, 255)
    tools.world("set_camera", focusDistance=0.3, fStop=0.8)
    soft = picture(exposure=2)
    assert soft[16, 24, 0] > 1.7 * sharp[16, 24, 0]
    edges = [np.count_nonzero((each[..., 3] > 10) & (each[..., 3] < 245)) for each in (sharp, soft)]
    assert edges[1] > 2 * edges[0]


def test_the_frame_moves_what_is_animated_and_is_reverted(tools, scene):
    box = bpy.data.objects["Box"]
    box.driver_add("location", 0).driver.expression = "frame"
    scene.frame_set(1)
    with reverted(tools) as turn:
        turn.world("set_frame", frame=9)
        assert (scene.frame_current, box.location.x) == (9, 9)
        assert turn.world("set_frame", frame=9).startswith("Nothing changed")
    assert box.location.x == 1


@pytest.mark.parametrize(
    ("action", "fields", "message"),
    [
        ("set_camera", {}, "Give focalLength"),
        ("set_camera", {"targetName": "Box", "fStop": 2}, "is no camera"),
        ("set_camera", {"focus": "Bax"}, 'Nearest: "Box"'),
        ("set_camera", {"focus": "Box", "focusDistance": 2}, "either"),
        ("set_camera", {"fStop": 2, "properties": {"clip_ned": 1}}, "Nearest: clip_end"),
        ("set_render", {"engine": "octane"}, "cycles, eevee, workbench"),
        ("set_render", {"engine": "workbench", "samples": 4}, "Cycles and EEVEE"),
        ("set_render", {"fps": 30, "startFrame": 900}, "from frame 900 to 250"),
        ("set_render", {"viewTransform": "Vivid"}, '"AgX"'),
        ("set_render", {"output": "../shot.png"}, "outside the allowed"),
        ("set_render", {"output": "shot.gif"}, "must end in"),
        ("set_render", {"output": "{blend_dir}/a.png"}, "template"),
        ("set_render", {"properties": {"filepath": "a"}}, "cannot be set here"),
        ("set_render", {"properties": {"cycles.shading_system": True}}, "cannot be set here"),
        ("set_render", {"properties": {"render": {"Engine": "CYCLES"}}}, "a field of its own"),
    ],
)
def test_bad_input_is_refused(tools, action, fields, message):
    refused(message, tools.call, "world_command", action=action, **fields)


def test_an_hdri_lights_from_behind_a_plain_colour(tools, tmp_path):
    tools.world("destroy", "Box")
    scene = audits.clean_shot(tools)
    tools.world("destroy", "Lamp")
    tools.world("set_sky", image="forest", color="black")
    tools.world("set_sky", strength=2)
    scene.world.cycles.sampling_method = "NONE"
    assert audits.brightness(tmp_path) > 0.3
    scene.objects["Cube"].hide_render = True
    assert audits.brightness(tmp_path) < 0.02
