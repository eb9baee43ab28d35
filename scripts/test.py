"""Run the tests. Arguments other than --bpy go to pytest."""

import argparse
import subprocess
import sys

from environment import BPY_PYTHONS, ROOT, dependencies, pinned, prepare

VERSIONS = {"newest": ("bpy>=4.2", BPY_PYTHONS), "4.2": ("bpy==4.2.*", ("3.11",))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--bpy", choices=VERSIONS, default="newest", help="the Blender to test on")
    options, rest = parser.parse_known_args()
    bpy, pythons = VERSIONS[options.bpy]
    requirements = [bpy, *dependencies("cluster", "mcp"), *pinned("test")]
    python = prepare(f"test-{options.bpy}", requirements, pythons)
    return subprocess.run([python, "-m", "pytest", *rest], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
