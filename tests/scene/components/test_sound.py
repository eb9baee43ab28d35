"""Sound, measured in a mixdown."""

import bpy
import numpy
import pytest

from support.components import components, give, mixdown, reverted, write_tone
from support.real_parts import missing
from support.scenes import Tools, refused, reopen


@pytest.fixture
def audio():
    if not bpy.app.build_options.audaspace:
        missing("This bpy was built without audio, as 4.2's is.")


def audible(test):
    return pytest.mark.any_bpy(pytest.mark.usefixtures("audio")(test))


@pytest.fixture
def tools(scene, tmp_path):
    """A bell, a quarter second of 440 Hz in an allowed folder, and a scene of two seconds."""
    write_tone(tmp_path / "Ring.wav")
    scene.frame_end = 48
    tools = Tools(allowed_folders=[tmp_path])
    tools.spawn("Bell", y=1)
    return tools


def loudness(folder):
    """Of the middle of each quarter second."""
    samples, rate = mixdown(folder)
    return [
        float(numpy.abs(samples[int((part + 0.3) * rate / 4) : int((part + 0.7) * rate / 4)]).max())
        for part in range(7)
    ]


def heard(folder):
    return "".join("#" if level > 0.01 else "." for level in loudness(folder))


@audible
def test_a_clip_sounds_from_the_current_frame_also_after_reopening(tools, scene, tmp_path):
    scene.frame_set(13)
    tools.world("play_sound", "Bell", stringValue="ring", volume=0.8)
    reopen(tmp_path)
    assert heard(tmp_path) == "..#...."
    loud = loudness(tmp_path)[2]
    tools.world("set_volume", "Bell", volume=0.2)
    assert loudness(tmp_path)[2] == pytest.approx(loud / 4, rel=0.05)
    tools.world("play_sound", "Bell", frame=25)
    assert heard(tmp_path) == "....#.."


@audible
def test_play_on_awake_loop_and_set_active(tools, tmp_path):
    give(tools, "Bell", "audiosource", clip="ring")
    assert heard(tmp_path) == "#......"
    give(tools, "Bell", "audiosource", loop=True)
    assert heard(tmp_path) == "#######"
    give(tools, "Bell", "audiosource", playOnAwake=False)
    assert heard(tmp_path) == "......."
    tools.world("play_sound", "Bell", frame=25)
    assert heard(tmp_path) == "....###"
    tools.world("set_active", "Bell", active=False)
    assert heard(tmp_path) == "......."


@audible
def test_pitch_and_distance(tools, tmp_path):
    give(tools, "Bell", "audiosource", clip="ring", pitch=0.5)
    samples, rate = mixdown(tmp_path)
    assert numpy.abs(numpy.fft.rfft(samples[:rate])).argmax() == pytest.approx(220, abs=3)
    near = loudness(tmp_path)[0]
    tools.world("change", "Bell", y=10)
    assert loudness(tmp_path)[0] == pytest.approx(near, rel=0.05)
    give(tools, "Bell", "audiosource", spatialBlend=1)
    assert loudness(tmp_path)[0] == pytest.approx(near / 10, rel=0.1)


@audible
def test_the_users_own_speaker_plays_although_it_had_no_strip(tools, scene, tmp_path):
    speaker = bpy.data.speakers.new("Horn")
    speaker.sound = bpy.data.sounds.load(str(tmp_path / "Ring.wav"))
    scene.collection.objects.link(bpy.data.objects.new("Horn", speaker))
    with reverted(tools) as turn:
        turn.world("play_sound", "Horn", frame=7)
        assert heard(tmp_path) == ".#....."


@audible
def test_a_file_that_is_no_sound_is_refused(tools, tmp_path):
    (tmp_path / "noise.wav").write_text("not a sound")
    refused("cannot read", tools.world, "play_sound", "Bell", stringValue="noise")


def test_playing_selects_nothing_and_schedules_a_strip(tools, scene):
    bell = scene.objects["Bell"]
    bell.select_set(True)
    bpy.context.view_layer.objects.active = bell
    tools.world("play_sound", "Bell", stringValue="RING.WAV", frame=9)
    (speaker,) = bell.children
    assert speaker.animation_data.nla_tracks[0].strips[0].frame_start == 9
    assert (bpy.context.selected_objects, bpy.context.object, len(bpy.data.scenes)) == ([bell], bell, 1)
    assert components(tools, "Bell")["audiosource"]["clip"] == "Ring.wav"


def test_what_cannot_play_is_refused(tools):
    refused("has no clip", tools.world, "play_sound", "Bell")
    refused('Nearest: "Ring.wav"', tools.world, "play_sound", "Bell", stringValue="rinng")
    refused("No folder is allowed", Tools().world, "play_sound", "Bell", stringValue="ring")
    refused("from 0 to 1", tools.world, "set_volume", "Bell", volume=80)
