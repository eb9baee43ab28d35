"""No command saves over work that it did not make, and a full disk is named as such."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

from coreai_addon.cli.batch.folder import Folder
from coreai_addon.cli.batch.jobs import Job
from coreai_addon.cli.batch.orders import JobResult
from support.server import call

pytestmark = pytest.mark.any_bpy

ROOT = Path(__file__).parents[2]
BATCH = ("batch", "jobs.csv", "--out-dir", "out", "--jobs", 1, "--no-pictures")


def spawn(name):
    return call("world_command", action="spawn", prefabKey="cube", targetName=name)


def objects_in(path):
    bpy.ops.wm.open_mainfile(filepath=str(Path(path).absolute()))
    return sorted(bpy.data.objects.keys())


@pytest.fixture
def chat(coreai, monkeypatch):
    def run(typed, *flags):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return coreai("chat", "--out", "work.blend", "--set", "auto_check=false", *flags)

    return run


def test_a_second_chat_goes_on_with_the_first_ones_scene(chat, server):
    server.add(spawn("Table"), "Done.", "Hello.", spawn("Chair"), "Done.", "Bye.")
    chat("a table\n")
    assert "Resuming from work.blend" in chat("hello\na chair\nthanks\n", "--new").err
    assert (objects_in("work.blend"), objects_in("work.blend1")) == (["Chair", "Table"], ["Table"])


def test_a_chat_refuses_where_its_input_is_newer_than_its_work(chat, server):
    server.add(spawn("Table"), "Done.")
    chat("a table\n")
    Path("start.blend").write_bytes(Path("work.blend").read_bytes())
    os.utime("work.blend", (1, 1))
    assert chat("more\n", "--blend", "start.blend").code == 2


def test_what_someone_saves_during_a_chat_is_kept(chat, server):
    def artist_saves(_):
        Path("work.blend").write_text("the artist's")
        return "Done."

    server.add(spawn("Table"), artist_saves, spawn("Chair"), "Done.")
    assert "This work is in work.partial.blend" in chat("a table\na chair\n").err
    assert Path("work.blend").read_text() == "the artist's"
    assert objects_in("work.partial.blend") == ["Chair", "Table"]


def test_a_turn_that_builds_nothing_saves_no_empty_scene_over_a_file(coreai, server):
    Path("work.blend").write_text("earlier")
    server.add("What should be red?")
    ran = coreai("ask", "make it red", "--out", "work.blend")
    assert (ran.code, Path("work.blend").read_text()) == (0, "earlier")
    assert "add --blend work.blend" in ran.err


def test_a_snapshot_never_replaces_the_reference_picture(coreai, server):
    Path("sketch.jpg").write_bytes(b"\xff\xd8\xff\xe0")
    ran = coreai("ask", "this", "--image", "sketch.jpg", "--snapshot", "sketch.jpg")
    assert (ran.code, "is an input" in ran.err) == (2, True)


def edit(coreai, blend, out):
    Path("edit.lua").write_text("coreai_world_spawn('cube', 'Box')")
    return coreai("run", "edit.lua", "--blend", blend, "--out", out)


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()), copy=True, compress=False)
    return Path(name).read_bytes()


def test_the_users_workspaces_are_saved_with_their_scene(coreai):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.data.workspaces[0].name = "Mine"
    save("work.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert edit(coreai, "work.blend", "work.blend").code == 0
    assert (objects_in("work.blend"), "Mine" in bpy.data.workspaces) == (["Box"], True)


def test_a_backup_that_is_the_input_is_not_replaced(coreai):
    Path("work.blend1").write_bytes(good := save("work.blend"))
    Path("work.blend").write_text("damaged")
    assert (edit(coreai, "work.blend1", "work.blend").code, Path("work.blend1").read_bytes()) == (2, good)


def test_a_newer_blenders_file_is_not_saved_over(coreai):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    major, minor = bpy.app.version[:2]
    newer = save("work.blend").replace(b"%d%02d" % (major, minor), b"%d%02d" % (major, minor + 1), 1)
    Path("work.blend").write_bytes(newer)
    assert (edit(coreai, "work.blend", "work.blend").code, Path("work.blend").read_bytes()) == (2, newer)
    ran = edit(coreai, "work.blend", "copy.blend")
    assert (ran.code, f"from Blender {major}.{minor + 1}" in ran.err) == (0, True)


def test_a_batch_leaves_the_drafts_of_another_and_misses_its_own(tmp_path):
    (abandoned := Folder(tmp_path).new_draft()).touch()
    ours, theirs = Folder(tmp_path), Folder(tmp_path)
    (at_work := theirs.new_draft()).touch()
    ours.sweep()
    assert (abandoned.exists(), at_work.exists()) == (False, True)
    chair = Job("chair", "chair", "Designer", "a chair", None, None, "")
    assert not ours.commit(chair, JobResult(ok=True), ours.new_draft()).ok


def job(script, name="chair"):
    Path("job.lua").write_text(script)
    Path("jobs.csv").write_text(f"name,script\n{name},job.lua\n")


@pytest.mark.parametrize("name", ["index.html", "summary.csv", "summary.jsonl", "chair.transcript.json"])
def test_a_batch_refuses_to_replace_a_file_of_the_users(coreai, name):
    job("report(1)")
    Path("out").mkdir()
    Path("out", name).write_text('{"name": "mine"}')
    ran = coreai(*BATCH)
    assert (ran.code, [path.name for path in Path("out").iterdir()]) == (2, [name])
    assert "not made by a batch" in ran.err


def test_a_failed_job_does_not_own_files_that_come_later(coreai):
    job("error('typo')")
    assert coreai(*BATCH).code == 1
    Path("out/chair.jpg").write_text("mine")
    assert (coreai(*BATCH).code, Path("out/chair.jpg").read_text()) == (2, "mine")


def test_a_job_that_now_fails_keeps_its_earlier_result(coreai):
    job("coreai_world_spawn('cube', 'Box')")
    coreai(*BATCH)
    good = Path("out/chair.blend").read_bytes()
    Path("out/chair.blend1").write_text("mine")
    job("error('typo')")
    assert "is now chair.blend2" in coreai(*BATCH).err
    assert [path.read_bytes() for path in sorted(Path("out").glob("chair.blend*"))] == [b"mine", good]


def test_a_result_that_the_user_has_worked_on_is_kept(coreai):
    job("report(1)", "x.coreai-draft-y")
    result = Path("out/x.coreai-draft-y.blend")
    assert (coreai(*BATCH).code, result.exists()) == (0, True)
    result.write_text("worked on")
    assert coreai(*BATCH).code == 0
    job("report(2)", "x.coreai-draft-y")
    assert (coreai(*BATCH).code, result.read_text()) == (2, "worked on")


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
@pytest.mark.parametrize(
    "command",
    [
        {"tool": "world_command", "action": "spawn", "prefabKey": "cube", "targetName": "Box"},
        {"tool": "world_command", "action": "list_objects"},
        {"tool": "memory", "action": "write", "content": "Remember this."},
    ],
    ids=["temporary copy", "out", "database"],
)
def test_a_full_disk_is_named(tmp_path, command):
    import resource

    ran = subprocess.run(
        [sys.executable, "-B", "-m", "coreai_addon", "run", "-", "--out", tmp_path / "out.blend"],
        input=json.dumps(command),
        cwd=ROOT,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert "the disk is full" in ran.stderr
    assert not (tmp_path / "out.blend").exists()
