from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.errors import ToolError
from coreai_addon.tools import folders
from coreai_addon.tools.colors import html, parse_color


@given(st.binary(min_size=3, max_size=4).filter(lambda channels: channels[3:] != b"\xff"))
def test_a_colour_survives_the_way_to_linear_and_back(channels):
    assert html(parse_color(f"#{channels.hex().upper()}")) == f"#{channels.hex()}"


@pytest.mark.parametrize("text", ["#f00", "FF0000", " Red ", "rgb(255, 0, 0)"])
def test_ways_to_write_red(text):
    assert parse_color(text) == (1, 0, 0, 1)


@given(st.text(max_size=20))
def test_any_text_is_a_colour_or_a_clear_error(text):
    try:
        outcome = "fine" if all(0 <= channel <= 1 for channel in parse_color(text)) else "out of range"
    except ValueError as error:
        outcome = str(error)
    assert outcome == "fine" or outcome.endswith("Write #rrggbb or an HTML colour name.")


def test_a_file_is_found_in_any_case_and_without_its_suffix(tmp_path):
    (tmp_path / "Alarm.WAV").touch()
    assert folders.readable("alarm", [tmp_path], {".wav"}) == tmp_path / "Alarm.WAV"
    (tmp_path / "alarm.ogg").touch()
    with pytest.raises(ToolError, match="Name one in full"):
        folders.readable("alarm", [tmp_path], {".wav", ".ogg"})


LINKS = [pytest.param(name, marks=pytest.mark.posix) for name in ("link.wav", "link")]


@pytest.mark.parametrize("name", ["../secret.wav", "ABSOLUTE", *LINKS])
def test_nothing_outside_the_allowed_folders_is_reached(tmp_path, name):
    allowed, secret = tmp_path / "allowed", tmp_path / "secret.wav"
    allowed.mkdir()
    secret.touch()
    (allowed / "link.wav").symlink_to(secret)
    with pytest.raises(ToolError, match="outside the allowed folders"):
        folders.readable(name.replace("ABSOLUTE", str(secret)), [allowed], {".wav"})


@pytest.mark.parametrize(
    "name", ["barrel", "Barrel.gltf.GLB", "barrel.gltf", "props/barrel", "kit\\Props\\barrel.gltf.glb"]
)
def test_a_file_is_found_through_subfolders(tmp_path, name):
    for path in ("kit/props/barrel.gltf.glb", "kit/props/barrel_small.glb", ".trash/barrel.glb"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    assert folders.readable(name, [tmp_path, tmp_path / "kit"], {".glb"}).name == "barrel.gltf.glb"


def test_a_name_that_two_subfolders_hold_is_not_guessed(tmp_path):
    for kit in ("castle", "farm"):
        (tmp_path / kit).mkdir()
        (tmp_path / kit / "wall.glb").touch()
    with pytest.raises(ToolError, match=r'"castle/wall.glb", "farm/wall.glb". Name one'):
        folders.readable("wall.glb", [tmp_path], {".glb"})


@pytest.mark.posix
def test_a_search_follows_no_link_out_of_the_folders(tmp_path):
    for folder in ("allowed/kit", "private"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "private/secret.glb").touch()
    (tmp_path / "allowed/kit/door").symlink_to(tmp_path / "private")
    (tmp_path / "allowed/kit/link.glb").symlink_to(tmp_path / "private/secret.glb")
    assert list(folders.files([tmp_path / "allowed"], {".glb"})) == []


@pytest.mark.parametrize(
    ("name", "foreign"),
    [
        (r"\\other\share\a.glb", True),
        ("//other/share/a.glb", True),
        (r"/\other/share/a.glb", True),
        (r"\\?\UNC\other\share\a.glb", True),
        (r"\\.\pipe\a.glb", True),
        (r"\\studio\private\a.glb", True),
        (r"\\STUDIO\Assets\a.glb", False),
        (r"C:\work\a.glb", False),
        (r"\work\a.glb", False),
        ("a.glb", False),
    ],
)
def test_only_a_share_that_holds_an_allowed_folder_is_looked_at(name, foreign):
    allowed = [PureWindowsPath(r"C:\work"), PureWindowsPath(r"\\studio\assets\kit")]
    assert folders.is_on_network(allowed[0] / name, allowed) == foreign


@pytest.mark.windows
@pytest.mark.parametrize("find", [folders.readable, folders.writable])
def test_a_network_path_is_refused_before_it_is_resolved(tmp_path, monkeypatch, find):
    resolved = []
    monkeypatch.setattr(Path, "resolve", lambda path: resolved.append(path) or path)
    with pytest.raises(ToolError, match="is a network path"):
        find(r"\\host.invalid\share\a.glb", [tmp_path], {".glb"})
    assert resolved == [tmp_path]
