"""A call's files arrive all together, or not at all."""

import errno
import gc
import tempfile
import tracemalloc
from pathlib import Path

import pytest

from coreai_addon.agent.errors import Cancelled, ToolError
from coreai_addon.scene.io import delivery
from support.scenes import Tools, refused

TWO = "coreai_world_export('old.stl', {overwrite = true}) coreai_world_export('new/%s')"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "allowed").mkdir()
    (tmp_path / "allowed/old.stl").write_text("mine")
    return tmp_path / "allowed"


@pytest.fixture
def tools(scene, folder):
    tools = Tools(allowed_folders=[folder])
    tools.spawn("Box")
    return tools


@pytest.fixture
def files(tmp_path, folder):
    (tmp_path / "drafts").mkdir()
    places = [folder / "new/deep/a.bin", folder / "old.stl", folder / "z.bin"]
    for place in places:
        (tmp_path / "drafts" / place.name).write_text("fresh")
    return {place: tmp_path / "drafts" / place.name for place in places}


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_script_whose_second_file_has_no_place_writes_neither(tools, folder):
    (folder / "new").write_text("a file")
    refused("is a file, not a folder", tools.lua, TWO % "b.stl")
    assert contents(folder) == {"old.stl": b"mine", "new": b"a file"}


def test_no_draft_outlives_its_call(tools, folder, tmp_path, monkeypatch):
    tools.world("export", file="warm.stl")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    refused("oops", tools.lua, TWO % "b.stl" + " error('oops')")
    tools.lua(TWO % "b.stl")
    gc.collect()
    assert list(scratch.rglob("*.stl")) == []
    assert sorted(contents(folder)) == ["new", "new/b.stl", "old.stl", "warm.stl"]


@pytest.mark.parametrize("failing", ["a.bin", "old.stl", "z.bin"])
def test_a_full_disk_at_any_file_leaves_all_as_they_were(folder, files, monkeypatch, failing):
    replace = Path.replace

    def full(source, target):
        if target.name == failing and source.read_text() == "fresh":
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(ToolError, match=f"{failing}.* disk is full"):
        list(delivery.deliver(files))
    assert contents(folder) == {"old.stl": b"mine"}


@pytest.mark.parametrize("pauses", [1, 2, 3])
def test_a_stop_at_any_pause_leaves_all_as_they_were(folder, files, pauses):
    steps = delivery.deliver(files)
    for _ in range(pauses):
        next(steps)
    with pytest.raises(Cancelled):
        steps.throw(Cancelled())
    assert contents(folder) == {"old.stl": b"mine"}


def test_a_large_file_goes_to_another_disk_without_being_held_in_memory(folder, tmp_path, monkeypatch):
    def other_disk(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    with (tmp_path / "film.mp4").open("wb") as film:
        film.truncate(64 * 2**20)
    monkeypatch.setattr(Path, "rename", other_disk)
    tracemalloc.start()
    list(delivery.deliver({folder / "film.mp4": tmp_path / "film.mp4"}))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (folder / "film.mp4").stat().st_size == 64 * 2**20 > 4 * peak


def test_a_draft_that_was_cut_off_is_found_out(tmp_path):
    resource = pytest.importorskip("resource")
    (draft := tmp_path / "cut.obj").write_bytes(bytes(2**24))
    delivery.require_whole(draft)
    assert draft.stat().st_size == 2**24
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**24, limits[1]))
    try:
        with pytest.raises(ToolError, match="disk is full"):
            delivery.require_whole(draft)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
