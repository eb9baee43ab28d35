"""The zips, and their installation on the oldest and the newest Blender."""

import hashlib
import json
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest

from support.blender import CACHE, PATIENCE, ROOT, build
from support.real_parts import missing

MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
TAGS = {
    "linux-x64": "linux",
    "windows-x64": "win_amd64",
    "windows-arm64": "win_arm64",
    "macos-arm64": "_0_arm64",
    "macos-x64": "x86_64",
}
TRIAL = """
import json, os, sys, threading, bpy

def install():
    options = {"repo": "user_default", "enable_on_install": True}
    bpy.ops.extensions.package_install_files(filepath=sys.argv[1], **options)

def script():
    from bl_ext.user_default import coreai
    return coreai.call("execute_lua", code="report(6 * 7)").result

install()
found = {"version": bpy.app.version_string, "heavy": sorted({"pydantic", "httpx", "lupa"} & set(sys.modules))}
sys.path.sort(key=lambda folder: not folder.startswith(os.environ["BLENDER_USER_RESOURCES"]))
found["first"] = script()
found["own wheels"] = sys.modules["pydantic_core"].__file__.startswith(os.environ["BLENDER_USER_RESOURCES"])
handlers = len(bpy.app.handlers.undo_pre)
install()
found["upgraded"] = script()
found["more handlers"] = len(bpy.app.handlers.undo_pre) - handlers
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.coreai")
found["threads"] = threading.active_count()
print("\\n" + json.dumps(found), flush=True)
os._exit(0)
"""


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    built = build(tmp_path_factory.mktemp("dist"))
    return {
        platform: next(path for path in built if platform in path.name) for platform in MANIFEST["platforms"]
    }


@pytest.mark.real_part
@pytest.mark.parametrize("platform", MANIFEST["platforms"])
def test_each_zip_has_its_platforms_wheels_for_both_pythons_and_is_in_the_index(archives, platform):
    archive = archives[platform]
    with zipfile.ZipFile(archive) as opened:
        files = opened.namelist()
    compiled = [name for name in files if name.endswith(".whl") and not name.endswith("-any.whl")]
    assert sorted((name.split("-")[0], name.split("-")[-3]) for name in compiled) == [
        (f"wheels/{library}", python)
        for library in ("lupa", "pydantic_core")
        for python in ("cp311", "cp313")
    ]
    assert all(TAGS[platform] in name for name in compiled)
    assert not [
        name for name in files if name.startswith(("tests", "scripts", "wheels/bpy")) or ".pyc" in name
    ]
    index = json.loads(archive.with_name("index.json").read_text())["data"]
    (entry,) = [entry for entry in index if entry["platforms"] == [platform]]
    assert entry["archive_hash"] == f"sha256:{hashlib.sha256(archive.read_bytes()).hexdigest()}"


@pytest.mark.real_part
@pytest.mark.parametrize("which", ["oldest", "this"])
def test_the_zip_installs_runs_and_upgrades(archives, tmp_path, which):
    python = CACHE / "environments/oldest/bin/python" if which == "oldest" else sys.executable
    if not os.access(python, os.X_OK):
        missing("The oldest bpy is not installed. Run .ci/parts/30-blender.sh.")
    trial = subprocess.run(
        [python, "-c", TRIAL, archives["linux-x64"]],
        env=os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert trial.returncode == 0, trial.stdout + trial.stderr
    found = json.loads(trial.stdout.splitlines()[-1])
    assert found.pop("version").startswith(MANIFEST["blender_version_min"] if which == "oldest" else "")
    assert found == {
        "heavy": [],
        "first": "42",
        "own wheels": True,
        "upgraded": "42",
        "more handlers": 0,
        "threads": 1,
    }
