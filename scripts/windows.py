"""Fetch the Windows builds of Python, bpy and the tests' libraries, for the tests that run under Wine."""

import shutil
import subprocess
import sys
from pathlib import Path

from environment import CACHE, pinned

FOLDER = CACHE / "windows"
PYTHON = "3.11"
BPY = "bpy==4.5.*"
_FROM_THE_TESTS = ("hypothesis", "jsonschema", "mcp", "pillow", "pytest", "trustme")
# pip reads `sys_platform` markers as this computer, so what only Windows needs is named here.
_MORE = ("colorama", "psutil", "pywin32")


def main() -> int:
    libraries = [*(item for item in pinned("test") if item.startswith(_FROM_THE_TESTS)), *_MORE]
    stamp, wanted = FOLDER / "requirements.txt", "\n".join([f"python={PYTHON}", BPY, *libraries])
    if stamp.exists() and stamp.read_text() == wanted:
        return 0
    print(f"Installing Windows packages into {FOLDER}.", flush=True)
    shutil.rmtree(FOLDER, ignore_errors=True)
    create = [
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        f"--prefix={FOLDER / 'python'}",
        "--platform=win-64",
    ]
    subprocess.run([*create, "--override-channels", "--channel=conda-forge", f"python={PYTHON}"], check=True)
    _install([BPY], FOLDER / "python" / "Lib" / "site-packages")
    # Apart, so that the product finds no library here that its zip lacks.
    _install(libraries, FOLDER / "testing")
    stamp.write_text(wanted)
    return 0


def _install(requirements: list[str], folder: Path) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--no-warn-conflicts"]
    target = ["--only-binary=:all:", "--platform=win_amd64", f"--python-version={PYTHON}"]
    subprocess.run([*pip, *target, f"--target={folder}", *requirements], check=True)


if __name__ == "__main__":
    sys.exit(main())
