"""Time an export of many objects against one of a tenth as many, and against Blender's own exporter.

Run it with a Python that has the package and psutil. Times are processor time, of both processes.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmark_render import bpy, must, preferences, seconds

SCENE = """for i = 1, {count} do
  coreai_world_spawn{{prefab = "cube", name = "C" .. i, x = i % 100 * 2, y = i // 100 * 2}}
end"""
EXPORTERS = {
    "glb": bpy.ops.export_scene.gltf,
    "fbx": bpy.ops.export_scene.fbx,
    "usdc": bpy.ops.wm.usd_export,
    "obj": bpy.ops.wm.obj_export,
    "stl": bpy.ops.wm.stl_export,
}


def measure(folder: Path, suffix: str, count: int, repeats: int) -> tuple[float, float]:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    must("execute_lua", code=SCENE.format(count=count))
    ours = partial(must, "world_command", action="export", file=f"ours.{suffix}", overwrite=True)
    bare = partial(EXPORTERS[suffix], filepath=str(folder / f"bare.{suffix}"))
    return median(seconds(ours)[0] for _ in range(repeats)), median(seconds(bare)[0] for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=EXPORTERS, action="append")
    options = parser.parse_args()
    rows = ["| Format | Time | Growth, at most 15 | Blender's exporter | Its growth |", "|---" * 5 + "|"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        preferences.use_host(lambda: {"allowed_folders": [str(folder)]})
        for suffix in options.only or EXPORTERS:
            measure(folder, suffix, 1, 1)  # It starts the worker, and loads the exporter.
            few, bare_few = measure(folder, suffix, options.objects // 10, options.repeats)
            many, bare = measure(folder, suffix, options.objects, options.repeats)
            rows.append(
                f"| {suffix} | {many:.1f} s | {many / few:.1f} | {bare:.2f} s | {bare / bare_few:.1f} |"
            )
    print("\n".join(rows))


if __name__ == "__main__":
    main()
