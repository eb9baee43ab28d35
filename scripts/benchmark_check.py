"""Time `check` against reading the same meshes, and a snapshot against a bare Workbench render.

Run it with a Python that has the package.
"""

import argparse
import math
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
bpy, coreai = import_module("bpy"), import_module("coreai_addon")

SCENE = """coreai_world_spawn{{prefab = "plane", name = "Floor", scale = 1000}}
for i = 0, {count} - 1 do
  coreai_world_spawn{{prefab = ({{"cube", "sphere", "cylinder"}})[i % 3 + 1], name = "Thing" .. i, rz = i,
    x = i % {side} * 1.5, y = i // {side} * 1.5, z = i % 500 == 7 and 2 or 0.5}}
end
"""


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def build(count: int) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if not (call := coreai.call("execute_lua", code=SCENE.format(count=count, side=math.isqrt(count)))):
        sys.exit(call.result)
    bpy.context.view_layer.update()


def measure_check(count: int) -> None:
    build(count)
    results = []
    check = seconds(lambda: results.append(coreai.call("scene_tool", action="check").result))
    # The least that a check on real geometry can do in plain Python.
    read = seconds(
        lambda: [min((obj.matrix_world @ v.co).z for v in obj.data.vertices) for obj in bpy.data.objects]
    )
    found, planted = results[0]["total"], len(range(7, count, 500))
    print(f"check, {count:,} objects: {check:.2f} s, {check / read:.2f} times a loop over their vertices")
    print(f"  found {found} of {planted} planted faults")


def measure_snapshot() -> None:
    build(50)
    coreai.call("world_command", action="frame")
    render = bpy.context.scene.render
    with tempfile.TemporaryDirectory() as folder:
        render.engine, render.filepath = "BLENDER_WORKBENCH", str(Path(folder, "bare.jpg"))
        render.resolution_x, render.resolution_y, render.image_settings.file_format = 768, 432, "JPEG"
        pairs = [
            (
                seconds(lambda: bpy.ops.render.render(write_still=True)),
                seconds(lambda: coreai.call("camera_snapshot")),
            )
            for _ in range(6)
        ]
    bare, ours = map(median, zip(*pairs[1:], strict=True))
    print(f"warm snapshot: {ours:.2f} s, {ours / bare:.2f} times a bare Workbench render")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=10_000)
    count = parser.parse_args().objects
    print("Times are processor seconds.")
    measure_check(count // 10)
    measure_check(count)
    measure_snapshot()


if __name__ == "__main__":
    main()
