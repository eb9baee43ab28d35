"""Khronos's validator finds no error in what is exported."""

import json
import os
import shutil
import subprocess

import pytest

from support import assorted, production
from support.blender import CACHE
from support.characters import character
from support.random_scenes import random_scene
from support.real_parts import missing
from support.scenes import Tools

pytestmark = pytest.mark.real_part

MODULES = CACHE / "gltf-validator/node_modules"
VALIDATE = """
const fs = require("fs"), path = require("path"), file = process.argv[1];
const read = name => new Uint8Array(fs.readFileSync(name));
const externalResourceFunction = async uri => read(path.join(path.dirname(file), decodeURIComponent(uri)));
require("gltf-validator").validateBytes(read(file), {externalResourceFunction})
    .then(report => console.log(JSON.stringify(report.issues.messages)));
"""


def errors(path):
    if not (shutil.which("node") and MODULES.is_dir()):
        missing("The glTF validator is not installed. Run .ci/parts/40-gltf-validator.sh.")
    done = subprocess.run(
        ["node", "-e", VALIDATE, path],
        env=os.environ | {"NODE_PATH": str(MODULES)},
        capture_output=True,
        check=True,
    )
    return [
        f"{each['code']} {each.get('pointer')}" for each in json.loads(done.stdout) if each["severity"] == 0
    ]


@pytest.fixture
def tools(scene, tmp_path):
    return Tools(allowed_folders=[tmp_path])


@pytest.mark.parametrize("options", [{"file": "all.gltf"}, {"file": "all", "preset": "godot"}])
def test_the_production_scene(tools, tmp_path, options):
    production.build(tmp_path)
    tools.spawn("Plank", material="wood")
    character(frames=(-5, 5.5))
    assert errors(tools.world("export", **options, textureSize=32)["files"][0]) == []


def test_properties_lights_and_things_without_faces(tools):
    assorted.build()
    assert errors(tools.world("export", file="all.glb")["files"][0]) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_random_scene(tools, tmp_path, seed):
    random_scene(seed, tmp_path)
    assert errors(tools.world("export", file="all.glb")["files"][0]) == []


def test_the_validator_does_find_errors(tmp_path):
    (tmp_path / "bad.gltf").write_text(json.dumps({"asset": {"version": "2.0"}, "nodes": [{"mesh": 3}]}))
    assert errors(tmp_path / "bad.gltf") == ["UNRESOLVED_REFERENCE /nodes/0/mesh"]
