"""Run the tests on all cores. Arguments other than --bpy go to pytest: `-n 0` runs them in one process."""

import argparse
import os
import subprocess
import sys

from environment import BPY_VERSIONS, ROOT, test_python


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--bpy", choices=BPY_VERSIONS, default="newest", help="the Blender to test on")
    options, rest = parser.parse_known_args()
    python = test_python(options.bpy)
    # The tests start hundreds of processes, which would each compile the package anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    every_core = ["--numprocesses=logical", "--dist=loadgroup"]
    return subprocess.run([python, "-m", "pytest", *every_core, *rest], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
