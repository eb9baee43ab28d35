"""Run ruff on all code, and mypy and import-linter on the source."""

import os
import shutil
import subprocess
import sys

from environment import ROOT, dependencies, pinned, prepare

# Blender installs the checkout under this name, and the checkers need a name that they can import.
STAGE = ROOT / "build" / "lint"
ADD_ON = STAGE / "coreai"


def main() -> int:
    libraries = [item for item in dependencies("cluster") if not item.startswith("bpy")]
    tools = prepare("checks", [*libraries, *pinned("lint")], ("3.11",)).parent
    shutil.rmtree(ADD_ON, ignore_errors=True)
    not_source = shutil.ignore_patterns(
        ".*", "__pycache__", "build", "dist", "docs", "examples", "scripts", "tests"
    )
    shutil.copytree(ROOT, ADD_ON, ignore=not_source)
    config = ROOT / "pyproject.toml"
    checks = [
        (ROOT, ["ruff", "check", "."]),
        (ROOT, ["ruff", "format", "--check", "."]),
        (STAGE, ["mypy", f"--config-file={config}", "--package", "coreai"]),
        (ROOT / "scripts", ["mypy", f"--config-file={config}", "--explicit-package-bases", "."]),
        (STAGE, ["lint-imports", "--no-cache", "--no-logo", str(config)]),
    ]
    environment = {**os.environ, "PYTHONPATH": str(STAGE)}
    codes = [
        subprocess.run([tools / program, *arguments], cwd=folder, env=environment).returncode
        for folder, (program, *arguments) in checks
    ]
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main())
