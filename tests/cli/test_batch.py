import csv
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import bpy
import psutil
import pytest

from support.exchange import refusing_address
from support.server import Stall, call

ROOT = Path(__file__).parents[2]
OUT = Path("out")
BATCH = ("batch", "jobs/list.jsonl", "--out-dir", OUT, "--set", "auto_check=false")
SPAWN = call("world_command", action="spawn", prefabKey="cube", targetName="Asked")


def write_jobs(*jobs):
    Path("jobs").mkdir(exist_ok=True)
    Path("jobs/list.jsonl").write_text("\n".join(map(json.dumps, jobs)))


def scripted(name, makes=None, **more):
    Path("jobs").mkdir(exist_ok=True)
    spawn = {"tool": "world_command", "action": "spawn", "prefabKey": "cube", "targetName": makes or name}
    Path(f"jobs/{name}.json").write_text(json.dumps(spawn))
    return {"script": f"{name}.json", **more}


def objects_in(name):
    bpy.ops.wm.open_mainfile(filepath=str((OUT / f"{name}.blend").absolute()))
    return sorted(bpy.data.objects.keys())


def transcript(name):
    return json.loads((OUT / f"{name}.transcript.json").read_text())


def start(*words, module="coreai_addon", **environment):
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": path, **environment}
    return subprocess.Popen([sys.executable, "-m", module, *map(str, words)], env=environment)


def batch_workers():
    children = psutil.Process().children(recursive=True)
    return [child for child in children if child.status() != "zombie" and "--worker" in child.cmdline()]


def test_each_job_gets_a_clean_scene_and_its_files_and_text_stays_text(coreai, server):
    scripted("base")
    coreai("run", "jobs/base.json", "--out", "jobs/base.blend")
    Path("jobs/bad.lua").write_text("error('no good')")
    asked = {"name": "../<b>x", "prompt": "=1+1 <script>"}
    write_jobs(scripted("a", blend="base.blend"), {"script": "bad.lua"}, asked)
    server.add(SPAWN, "@made")
    ran = coreai(*BATCH, "--jobs", 1, "--json")
    assert (ran.code, [job["ok"] for job in ran.json["jobs"]]) == (1, [True, False, True])
    assert (objects_in("a"), objects_in("__b_x")) == (["a", "base"], ["Asked"])
    endings = {
        "a": "blend jpg transcript.json",
        "__b_x": "blend jpg transcript.json",
        "bad": "transcript.json",
    }
    endings |= {"summary": "csv jsonl", "index": "html"}
    assert {path.name for path in OUT.iterdir()} == {f"{a}.{b}" for a in endings for b in endings[a].split()}
    assert all(part in transcript("bad")["error"] for part in ("bad.lua", "no good"))
    row = list(csv.DictReader((OUT / "summary.csv").read_text("utf-8-sig").splitlines()))[-1]
    assert (row["prompt"], row["text"]) == ("'=1+1 <script>", "'@made")
    sheet = (OUT / "index.html").read_text()
    assert ("<script>" in sheet, "<b>" in sheet, '<img src="a.jpg"' in sheet) == (False, False, True)
    assert batch_workers() == []


@pytest.mark.any_bpy
def test_a_crashed_or_hung_job_fails_alone_and_leaves_its_calls(coreai, server):
    def crash(_):
        (worker,) = batch_workers()
        worker.kill()
        return Stall()

    write_jobs({"prompt": "crash"}, {"prompt": "hang"}, scripted("a"))
    server.add(SPAWN, crash, Stall())
    assert coreai(*BATCH, "--jobs", 1, "--timeout", 6, "--no-pictures").code == 1
    assert "crashed" in transcript("crash")["error"]
    assert [call["ok"] for call in transcript("crash")["calls"]] == [True]
    assert "--timeout" in transcript("hang")["error"]
    assert [path.name for path in OUT.glob("*.blend")] == ["a.blend"]


@pytest.mark.any_bpy
def test_a_killed_batch_resumes_and_redoes_only_what_changed(coreai, server):
    write_jobs(scripted("a"), scripted("b"), {"prompt": "slow"})
    server.add(Stall(), SPAWN, "Made.")
    with start(*BATCH, "--jobs", 1, "--no-pictures") as batch:
        assert server.stalled.wait(120)
        workers = batch_workers()
        batch.kill()
    assert all(worker.status() == "zombie" for worker in psutil.wait_procs(workers, timeout=5)[1])
    before = (OUT / "a.blend").stat().st_mtime_ns
    scripted("b", makes="changed")
    assert coreai(*BATCH, "--jobs", 1, "--no-pictures").code == 0
    assert (OUT / "a.blend").stat().st_mtime_ns == before
    assert (objects_in("b"), objects_in("slow")) == (["changed"], ["Asked"])
    assert "3 of 3 jobs are done already" in coreai(*BATCH).err
    assert len((OUT / "summary.jsonl").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [("a.blend", "mine", "not made by a batch"), ("a.transcript.json", '{"version": 2}', "newer CoreAI")],
)
def test_files_that_are_not_its_own_are_left_alone(coreai, file, content, cause):
    write_jobs(scripted("a"))
    OUT.mkdir()
    (OUT / file).write_text(content)
    ran = coreai(*BATCH)
    assert (ran.code, [path.read_text() for path in OUT.iterdir()]) == (2, [content])
    assert cause in ran.err


def test_ctrl_c_ends_the_workers_and_keeps_what_is_done(coreai, server):
    def press_ctrl_c(_):
        """On another thread, as on Windows, so that no wait of the main thread is ended by the system."""
        signal.raise_signal(signal.SIGINT)
        return Stall()

    write_jobs(scripted("a"), {"prompt": "slow"}, scripted("never"))
    server.add(press_ctrl_c)
    ran = coreai(*BATCH, "--jobs", 1, "--no-pictures")
    assert (ran.code, ran.err.splitlines()[-1]) == (130, "coreai: Stopped by the user.")
    names = ["a.blend", "a.transcript.json", "index.html", "summary.csv", "summary.jsonl"]
    assert (sorted(path.name for path in OUT.iterdir()), batch_workers()) == (names, [])


@pytest.mark.windows
def test_a_summary_that_is_open_in_a_spreadsheet_is_named_before_and_after_the_work(coreai, server):
    import _winapi

    handles = []

    def open_as_excel_does(_):
        share_read = 1
        name, access = str((OUT / "summary.csv").absolute()), _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
        handles.append(_winapi.CreateFile(name, access, share_read, 0, _winapi.OPEN_EXISTING, 0, 0))
        return "Made."

    write_jobs(scripted("a"))
    assert coreai(*BATCH, "--no-pictures").code == 0
    write_jobs(scripted("a"), {"name": "b", "prompt": "a cube"})
    server.add(SPAWN, open_as_excel_does)
    after, before = coreai(*BATCH, "--no-pictures"), coreai(*BATCH, "--no-pictures")
    _winapi.CloseHandle(*handles)
    for ran in (after, before):
        assert (ran.code, "summary.csv: another program has it open" in ran.err) == (2, True)
    assert ("finished jobs are kept" in after.err, "Resuming" in before.err) == (True, False)
    assert len((OUT / "summary.jsonl").read_text().splitlines()) == 2
    assert "2 of 2 jobs are done already" in coreai(*BATCH).err


def test_one_bad_job_keeps_every_job_from_starting(coreai):
    write_jobs(scripted("a"), {"script": "missing.lua"})
    assert (coreai(*BATCH).code, OUT.exists()) == (2, False)


@pytest.mark.any_bpy
def test_a_missing_scheduler_is_named(coreai, monkeypatch):
    monkeypatch.setattr("coreai_addon.cli.batch.cluster._CONNECT_SECONDS", 1)
    write_jobs(scripted("a"))
    with refusing_address() as address:
        ran = coreai(*BATCH, "--scheduler", address)
    assert ran.code == 2
    assert "No Dask scheduler answers" in ran.err


@pytest.mark.any_bpy
def test_a_cluster_finishes_though_a_worker_is_killed_and_sees_no_key(coreai, server, monkeypatch):
    from distributed import LocalCluster

    scripted("base")
    coreai("run", "jobs/base.json", "--out", "jobs/base.blend")
    write_jobs({"prompt": "slow"}, *(scripted(name, blend="base.blend") for name in "abcd"))
    server.add(Stall(), SPAWN, "Made.")
    monkeypatch.setenv("COREAI_API_KEY", "clients-key")
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "processes": True}
    with LocalCluster(n_workers=0, **local) as cluster, ExitStack() as stack:
        workers = {}
        for key in ("key-1", "key-2"):
            words = [
                cluster.scheduler_address,
                "--nthreads=1",
                "--no-nanny",
                "--no-dashboard",
                "--host=127.0.0.1",
            ]
            process = start(
                *words, module="distributed.cli.dask_worker", COREAI_API_KEY=key, COREAI_BASE_URL=""
            )
            workers[f"Bearer {key}"] = stack.enter_context(process)
            stack.callback(process.kill)
        cluster.wait_for_workers(2, timeout=120)

        def kill_the_busy_one():
            if server.stalled.wait(120):
                workers[server.seen[-1].headers["authorization"]].kill()

        killer = threading.Thread(target=kill_the_busy_one, daemon=True)
        killer.start()
        ran = coreai(*BATCH, "--scheduler", cluster.scheduler_address, "--no-pictures")
        killer.join()
    assert ran.code == 0, ran.err
    assert {seen.headers["authorization"] for seen in server.seen} == set(workers)
    assert [objects_in(name) for name in ("slow", "d")] == [["Asked"], ["base", "d"]]
    assert not any(b"key-" in path.read_bytes() for path in OUT.glob("*.json*"))
