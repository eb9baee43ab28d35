"""Makes the Python environments that the scripts run in, in a cache folder outside the checkout."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("COREAI_CACHE") or Path.home() / ".cache" / "coreai")
# Blender's last version for an Intel Mac is 4.5, which is on Python 3.11.
_INTEL_MAC = (platform.system(), platform.machine()) == ("Darwin", "x86_64")
BPY_PYTHONS = ("3.11",) if _INTEL_MAC else ("3.13", "3.11")
BPY_VERSIONS = {"newest": ("bpy>=4.2", BPY_PYTHONS), "4.2": ("bpy==4.2.*", ("3.11",))}


def dependencies(*extras: str) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = [item for extra in extras for item in project["optional-dependencies"][extra]]
    return [*project["dependencies"], *optional]


def pinned(name: str) -> list[str]:
    """The requirements in scripts/requirements/NAME.txt."""
    return (ROOT / "scripts" / "requirements" / f"{name}.txt").read_text(encoding="utf-8").split()


def prepare(name: str, requirements: Sequence[str], pythons: Sequence[str] = BPY_PYTHONS) -> Path:
    """The interpreter of an environment that holds `requirements`, made or updated if need be."""
    folder = CACHE / "environments" / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "requirements.sha256"
    wanted = hashlib.sha256("\n".join(requirements).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return python
    print(f"Installing packages into {folder}. The first time takes a few minutes.", flush=True)
    try:
        if not python.exists():
            subprocess.run([*_find_python(pythons), "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
    except subprocess.CalledProcessError:
        sys.exit("The installation failed for the reason above. Mend that and run this command again.")
    stamp.write_text(wanted)
    return python


def test_python(version: str) -> Path:
    """The interpreter of the tests, for one of BPY_VERSIONS."""
    bpy, pythons = BPY_VERSIONS[version]
    return prepare(f"test-{version}", [bpy, *dependencies("cluster"), *pinned("test")], pythons)


def _find_python(versions: Sequence[str]) -> list[str]:
    for version in versions:
        for command in _candidates(version):
            answer = subprocess.run([*command, "--version"], capture_output=True, text=True)
            if answer.stdout.startswith(f"Python {version}."):
                return command
    sys.exit(
        f"Blender's Python module needs Python {' or '.join(versions)}, which was not found. "
        "Install it from python.org and run this command again."
    )


def _candidates(version: str) -> Iterator[list[str]]:
    yield [sys.executable]
    if found := shutil.which(f"python{version}"):
        yield [found]
    if launcher := shutil.which("py"):
        yield [launcher, f"-{version}"]
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for path in sorted(pyenv.glob(f"versions/{version}.*/bin/python")):
        yield [str(path)]
