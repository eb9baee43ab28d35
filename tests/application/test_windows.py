"""The Windows zip in Windows' bpy, under Wine. The project's tests then run there, on the zip's wheels."""

import json
import re

import PIL.Image
import pytest

from support.blender import build
from support.wine import WINDOWS, Wine, windows_path

pytestmark = pytest.mark.real_part

LIBRARIES = "blender/extensions/.local/lib/python3.11/site-packages"
INSTALL = """
import importlib.util, json, sys, bpy
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
from bl_ext.user_default import coreai
answer = coreai.call("execute_lua", code="report(6 * 7)").result
libraries = [importlib.util.find_spec(name).origin for name in ("pydantic_core", "lupa")]
print("\\n" + json.dumps([answer, *libraries]))
"""
# pywin32, which the MCP SDK needs, is found through a .pth file.
PYTEST = "import site, sys; site.addsitedir(sys.argv.pop(1)); import pytest; sys.exit(pytest.main())"
PARTS = {
    "Lua, the store and folders": ["tests/lua", "tests/store", "tests/tools/test_colors_and_folders.py"],
    "the client": ["tests/models/test_errors.py", "tests/models/test_proxies_and_certificates.py"],
    "ask and run": ["tests/cli/test_ask.py", "tests/cli/test_run.py"],
    "a batch": ["tests/cli/test_batch.py", "-k", "not cluster and not scheduler"],
    "MCP": ["tests/cli/test_mcp.py"],
}
# Two halves of about the same length, each with a Windows of its own.
FIRST_CORE, SECOND_CORE = pytest.mark.xdist_group("wine-1"), pytest.mark.xdist_group("wine-2")


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    return Wine(tmp_path_factory.mktemp("windows"))


@pytest.fixture(scope="module")
def installed(wine):
    (archive,) = build(wine.folder / "dist", "windows-x64")
    (wine.folder / "blender").mkdir()
    resources = windows_path(wine.folder / "blender")
    return wine.python("-c", INSTALL, windows_path(archive), BLENDER_USER_RESOURCES=resources)


@SECOND_CORE
def test_the_zip_installs_and_runs_on_its_own_wheels(wine, installed):
    answer, *modules = json.loads(re.search(r"^\[.*\]$", installed, re.MULTILINE)[0])
    assert (answer, "Traceback" in installed) == ("42", False)
    assert all(module.startswith(windows_path(wine.folder / LIBRARIES)) for module in modules)


@FIRST_CORE
def test_with_no_opengl_a_snapshot_is_made_with_cycles(wine, installed):
    script, picture = wine.folder / "cube.lua", wine.folder / "cube.jpg"
    script.write_text("coreai_world_spawn{prefab = 'cube', name = 'Box', color = 'red'}")
    command = ["run", windows_path(script), "--snapshot", windows_path(picture)]
    wine.python("-m", "coreai_addon", *command, PYTHONPATH=windows_path(wine.folder / LIBRARIES))
    with PIL.Image.open(picture) as opened:
        red, green, blue = opened.convert("RGB").getpixel((opened.width // 2, opened.height // 2))
    assert red > 1.5 * max(green, blue)


@pytest.mark.parametrize(
    "part",
    [
        pytest.param(part, marks=FIRST_CORE if part in ("a batch", "ask and run") else SECOND_CORE)
        for part in PARTS
    ],
)
def test_the_tests_pass(wine, installed, part):
    path, testing = windows_path(wine.folder / LIBRARIES), windows_path(WINDOWS / "testing")
    options = ["-q", "-p", "no:cacheprovider", "--timeout=120", "-m", "not real_part"]
    printed = wine.python("-c", PYTEST, testing, *options, *PARTS[part], PYTHONPATH=path, CI="true")
    assert re.search(r"\d+ passed", printed)
    assert "skipped" not in printed
