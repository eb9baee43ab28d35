"""Time a render in the warm background Blender against a direct one plus the saving of the copy.

Run it with a Python that has the package and psutil. Processor time is that of both processes.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
bpy, coreai, psutil = import_module("bpy"), import_module("coreai_addon"), import_module("psutil")
preferences = import_module("coreai_addon.store.preferences")

SCENE = """coreai_world_spawn{{prefab = "plane", name = "Floor", scale = 100}}
for i = 0, {count} - 1 do
  coreai_world_spawn{{prefab = "sphere", name = "B" .. i, x = i % 10, y = i // 10 % 10, z = i // 100 + 0.5}}
end
coreai_world_frame{{}}
coreai_world_set_lighting{{rig = "daylight"}}
"""
SAMPLES = 16


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """Processor time, and time on the clock."""

    def used() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())

    before, started = used(), time.perf_counter()
    work()
    return used() - before, time.perf_counter() - started


def must(tool: str, **arguments: object) -> None:
    if not (call := coreai.call(tool, **arguments)):
        sys.exit(call.result)


def measure(folder: Path, count: int, width: int, repeats: int) -> None:
    preferences.use_host(lambda: {"allowed_folders": [str(folder)]})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    must("execute_lua", code=SCENE.format(count=count))
    scene = bpy.context.scene
    scene.render.engine, scene.render.filepath = "CYCLES", str(folder / "direct.png")
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = (
        width,
        width * 9 // 16,
        SAMPLES,
    )
    works = (
        lambda: must("world_command", action="render", file="ours.png", samples=SAMPLES, overwrite=True),
        lambda: bpy.ops.render.render(write_still=True),
        lambda: bpy.ops.wm.save_as_mainfile(filepath=str(folder / "copy.blend"), copy=True, compress=False),
    )
    # The first round starts the worker.
    rounds = [[seconds(work) for work in works] for _ in range(repeats + 1)][1:]
    for clock, name in enumerate(("processor", "clock")):
        ours, direct, saving = (median(each[clock] for each in times) for times in zip(*rounds, strict=True))
        print(
            f"warm render, {name} time: {ours:.2f} s, {ours / (direct + saving):.2f} times a direct "
            f"one ({direct:.2f} s) plus saving the copy ({saving:.3f} s). The target is at most 1.1."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=100)
    parser.add_argument("--width", type=int, default=320)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder).resolve(), options.objects, options.width, options.repeats)


if __name__ == "__main__":
    main()
