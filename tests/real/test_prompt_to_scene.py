"""A typed request becomes a .blend and a picture, through the command line and a real model."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import nullcontext
from pathlib import Path

import bpy
import demo
import pytest
import starter
from environment import ROOT
from PIL import Image

pytestmark = [pytest.mark.real_part, pytest.mark.any_bpy]

PROMPT = "add a red cube named Box"


def assert_red_box(blend):
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    (box,) = bpy.context.scene.objects
    assert (box.name, len(box.data.vertices)) == ("Box", 8)
    assert tuple(box.active_material.diffuse_color) == pytest.approx((1, 0, 0, 1))
    with Image.open(blend.with_suffix(".jpg")) as picture:
        red, green, blue = picture.getpixel((picture.width // 2, picture.height // 2))
        corner = picture.getpixel((0, 0))
    assert red > 2 * max(green, blue)
    assert corner[0] < 1.5 * corner[1]


def ask(coreai, folder, *flags):
    outputs = ["--out", folder / "scene.blend", "--snapshot", folder / "scene.jpg", "--json"]
    done = run(*coreai, "ask", PROMPT, *flags, *outputs, cwd=folder)
    assert json.loads(done.stdout)["text"]
    assert "cannot hold this model to a schema" not in done.stderr
    assert_red_box(folder / "scene.blend")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_the_demo_builds_a_room_with_the_starter_model(ollama, tmp_path, monkeypatch, capfd):
    # The fixture's server is the one that the demo would start. Sharing it shares its prompt cache.
    monkeypatch.setattr(starter, "ollama_server", lambda: nullcontext(ollama))
    (tmp_path / "scene.blend").write_text("earlier work")
    assert demo.demonstrate(Path(sys.executable), demo.PROMPT, tmp_path) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene-2.blend"))
    assert {"Sofa", "Coffee Table", "Camera"} <= set(bpy.context.scene.objects.keys())
    assert (tmp_path / "scene-2.jpg").exists()
    assert (tmp_path / "scene.blend").read_text() == "earlier work"
    assert "ollama pull" in capfd.readouterr().out


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it is now, committed in a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    leave_out = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "wheels")
    shutil.copytree(ROOT, folder, ignore=leave_out, dirs_exist_ok=True)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Test", cwd=folder
    )
    return folder


def install(requirement, tmp_path):
    """Into a new environment. It gives that environment's command."""
    folder = tmp_path / "environment"
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    # Lend it the tests' own bpy and libraries, which pip then checks against the declared dependencies.
    Path(paths["purelib"], "lent.pth").write_text(sysconfig.get_path("purelib"))
    run(Path(paths["scripts"], "python"), "-m", "pip", "install", requirement, cwd=tmp_path)
    return Path(paths["scripts"], "coreai")


def test_installed_from_a_wheel_it_finds_ollama_and_builds(repository, ollama, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"ollama={ollama}")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=tmp_path)
    ask([install(*tmp_path.glob("*.whl"), tmp_path)], tmp_path, "--model", starter.MODEL)


def test_installed_from_git_it_runs_a_script(repository, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    (tmp_path / "box.lua").write_text("coreai_world_spawn{prefab = 'cube', name = 'Box', color = 'red'}")
    coreai = install(f"git+{repository.as_uri()}", tmp_path)
    run(coreai, "run", "box.lua", "--out", "scene.blend", "--snapshot", "scene.jpg", cwd=tmp_path)
    assert_red_box(tmp_path / "scene.blend")


def test_llama_server_builds_with_nothing_but_its_address(llama_server, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    ask([sys.executable, *demo.COREAI], tmp_path, "--base-url", llama_server)
