"""Build the add-on's zips, one for each platform, and a repository index for updates."""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from importlib.util import find_spec
from pathlib import Path

from environment import CACHE, ROOT, dependencies, prepare

MANIFEST = "blender_manifest.toml"
SOURCES = (
    "LICENSE",
    "__init__.py",
    "mcp_relay.py",
    "preferences.py",
    "properties.py",
    "operators",
    "panels",
    "coreai_addon",
)
# Blender's name for each platform, and the newest wheel tags that its Blender 4.2 can load.
PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux_2_17_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "windows-arm64": ("win_arm64",),
    "macos-arm64": ("macosx_11_0_arm64",),
    "macos-x64": ("macosx_11_0_x86_64",),
}
PYTHONS = ("3.11", "3.13")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--platform", action="append", choices=PLATFORMS, help="build only this one")
    parser.add_argument("--out-dir", type=Path, default=ROOT / "dist", help="default: dist")
    options = parser.parse_args()
    builder = blenders_builder()
    options.out_dir.mkdir(parents=True, exist_ok=True)
    try:
        for platform in options.platform or PLATFORMS:
            print(build(platform, options.out_dir, builder), flush=True)
        subprocess.run([*builder, "server-generate", f"--repo-dir={options.out_dir}", "--html"], check=True)
    except subprocess.CalledProcessError:
        sys.exit("The build failed for the reason above. Mend that and run this command again.")
    return 0


def blenders_builder() -> list[str]:
    """The command behind `blender --command extension`, which comes with the bpy module."""
    python = sys.executable if find_spec("bpy") else str(prepare("extension", ["bpy>=4.2"]))
    locate = "import importlib.util as u; print(u.find_spec('bpy').origin)"
    bpy = Path(subprocess.check_output([python, "-c", locate], text=True).strip()).parent
    return [python, str(next(bpy.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py")))]


def build(platform: str, folder: Path, builder: list[str]) -> Path:
    manifest = (ROOT / MANIFEST).read_text(encoding="utf-8")
    declared = tomllib.loads(manifest)
    archive = folder / f"{declared['id']}-{declared['version']}-{platform}.zip"
    # An index lists every zip beside it, and Blender takes two versions for a conflict.
    for older in folder.glob(f"{declared['id']}-*-{platform}.zip"):
        older.unlink()
    with tempfile.TemporaryDirectory() as temporary:
        stage = Path(temporary)
        for name in SOURCES:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, stage / name)
        own = f"platforms = {json.dumps([platform])}\nwheels = {json.dumps(add_wheels(stage, platform))}"
        manifest = manifest.replace(f"platforms = {json.dumps(declared['platforms'])}", own)
        (stage / MANIFEST).write_text(manifest, encoding="utf-8")
        for command in (
            ["build", f"--source-dir={stage}", f"--output-filepath={archive}"],
            ["validate", str(archive)],
        ):
            subprocess.run([*builder, *command], check=True)
    return archive


def add_wheels(stage: Path, platform: str) -> list[str]:
    (stage / "wheels").mkdir()
    for python in PYTHONS:
        for wheel in download(platform, python):
            shutil.copy(wheel, stage / "wheels" / name_for_blender(wheel.name, python))
    return sorted(f"./wheels/{wheel.name}" for wheel in (stage / "wheels").iterdir())


def name_for_blender(wheel: str, python: str) -> str:
    """A name under which every Blender picks the compiled wheel for its own Python.

    Early 4.2 releases ignore Python tags and keep the name that sorts last, so a build tag puts the wheels
    that are not for their 3.11 first. Some later ones do not know that an `abi3` wheel fits newer Pythons.
    """
    name, version, *_, abi, platform = wheel.split("-")
    if abi == "none":
        return wheel
    build_tag = "" if python == PYTHONS[0] else "0-"
    return f"{name}-{version}-{build_tag}cp{python.replace('.', '')}-{abi}-{platform}"


def download(platform: str, python: str) -> list[Path]:
    """The wheels of every dependency, fetched once for each list of dependencies and release."""
    wanted = [item for item in dependencies() if not item.startswith("bpy")]
    wanted += [f"--platform={tag}" for tag in PLATFORMS[platform]]
    key = hashlib.sha256("\n".join(wanted).encode() + (ROOT / MANIFEST).read_bytes()).hexdigest()[:12]
    folder = CACHE / "wheels" / key / python
    if not folder.exists():
        print(f"Fetching the wheels for {platform} and Python {python}.", flush=True)
        draft = folder.with_name(f"{python}.partial")
        shutil.rmtree(draft, ignore_errors=True)
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        target = ["--only-binary=:all:", f"--python-version={python}", f"--dest={draft}"]
        subprocess.run([*pip, *target, *wanted], check=True)
        draft.rename(folder)
    return sorted(folder.glob("*.whl"))


if __name__ == "__main__":
    sys.exit(main())
