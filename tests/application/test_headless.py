"""The installed zip in the real application, without a window."""

import json

import pytest

from support.poly_haven import PolyHaven
from support.server import Fail, ModelServer, call

pytestmark = pytest.mark.real_part

BOX = call("world_command", action="spawn", prefabKey="cube", targetName="Box")


def test_the_command_builds_a_file_that_a_script_then_edits(blender):
    out, script = blender.folder / "out.blend", blender.folder / "script.py"
    with ModelServer(BOX, "Done.") as server:
        asked = blender.headless(
            "--command", "coreai", "ask", "A box", "--out", out, "--json", **server.environment()
        )
    assert asked.returncode == 0, asked.stderr
    assert json.loads(asked.stdout)["text"] == "Done."
    script.write_text(
        "import sys\n"
        "from bl_ext.user_default import coreai\n"
        "moved = coreai.call('execute_lua', code=\"coreai_world_change('Box', {x=2})\")\n"
        "sys.exit(7 if moved and __import__('bpy').data.objects['Box'].location.x == 2 else 1)\n"
    )
    assert blender.headless(out, "--python", script).returncode == 7


def test_the_command_has_the_exit_codes(blender):
    (blender.folder / "bad.lua").write_text("error('no')")
    assert blender.headless("--command", "coreai", "run", blender.folder / "bad.lua").returncode == 1
    assert blender.headless("--command", "coreai", "run", blender.folder / "absent.lua").returncode == 2
    with ModelServer(Fail(401)) as server:
        assert blender.headless("--command", "coreai", "ask", "Hi", **server.environment()).returncode == 3


def test_a_batch_runs_on_workers_that_are_blender_itself(blender):
    (blender.folder / "box.lua").write_text("coreai_world_spawn({prefab='cube', name='Box'})")
    (blender.folder / "jobs.csv").write_text("name,script\none,box.lua\ntwo,box.lua\n")
    words = ["batch", blender.folder / "jobs.csv", "--out-dir", blender.folder / "batch", "--jobs", "1"]
    ran = blender.headless("--command", "coreai", *words, "--no-pictures")
    assert ran.returncode == 0, ran.stderr
    assert len(list((blender.folder / "batch").rglob("*.blend"))) == 2


def test_a_host_beyond_this_computer_needs_online_access(blender):
    words = ["--command", "coreai", "ask", "Hi", "--base-url", "http://model.invalid/v1", "--model", "any"]
    # The scripted server is the proxy, so it gets whatever is sent to that host.
    with ModelServer("Hello.") as proxy:
        refused = blender.headless("--offline-mode", *words, HTTP_PROXY=proxy.url)
        assert (refused.returncode, proxy.seen) == (2, [])
        assert "Allow Online Access" in refused.stderr
        assert "Hello." in blender.headless("--online-mode", *words, HTTP_PROXY=proxy.url).stdout


def test_poly_haven_needs_online_access(blender):
    (blender.folder / "stool.lua").write_text("coreai_world_spawn('polyhaven:Stool_09', 'Stool')")
    with PolyHaven() as service:
        settings = ["--set", "poly_haven=true", "--set", f"poly_haven_url={service.url}"]
        words = ["--command", "coreai", "run", blender.folder / "stool.lua", *settings]
        refused = blender.headless("--offline-mode", *words)
        assert ("Allow Online Access" in refused.stderr, service.seen) == (True, [])
        assert "From Poly Haven" in blender.headless("--online-mode", *words).stdout
