"""Builds a table with exact calls, lets a model add to it if a prompt is given, and saves the scene.

python examples/headless.py table.blend ["put a blue vase on the table"]
blender -b -P examples/headless.py -- table.blend ["put a blue vase on the table"]
"""

import sys
from pathlib import Path

import bpy

try:
    from bl_ext.user_default import coreai
except ImportError:
    import coreai_addon as coreai


def spawn(shape: str, name: str, **fields: object) -> None:
    call = coreai.call("world_command", action="spawn", prefabKey=shape, targetName=name, **fields)
    if not call:
        sys.exit(call.result)


def main(out: str = "table.blend", prompt: str = "") -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    spawn("empty", "Table")
    wood = {"stringValue": "Table", "color": "saddlebrown"}
    spawn("cube", "Top", z=0.73, scaleX=1.6, scaleY=0.9, scaleZ=0.04, **wood)
    for number, (x, y) in enumerate([(-0.7, -0.35), (0.7, -0.35), (-0.7, 0.35), (0.7, 0.35)], start=1):
        spawn("cylinder", f"Leg{number}", x=x, y=y, z=0.355, scale=0.06, scaleZ=0.71, **wood)
    if prompt:
        reply = coreai.ask(prompt)
        print(reply.text)
        if not reply.ok:
            sys.exit(reply.error)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(out).absolute()))


if __name__ == "__main__":
    try:
        main(*sys.argv[sys.argv.index("--") + 1 if "--" in sys.argv else 1 :])
    except coreai.CoreAIError as error:
        sys.exit(str(error))
