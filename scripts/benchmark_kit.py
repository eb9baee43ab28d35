"""Time the kit: each item by itself, and a room's worth in one script, against as many bevelled cubes.

Run it with a Python that has the package. Times are this process's CPU time, and beside it the clock's,
which includes the Lua process.
"""

import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
bpy, coreai = import_module("bpy"), import_module("coreai_addon")
_INDOORS = ("living", "dining", "bedroom", "kitchen", "lighting", "tableware", "decor")
_RECIPES = sorted(Path(coreai.__file__ or "").parent.glob("scene/kit/recipes/*/*.lua"))


def spawn(keys: list[str]) -> tuple[float, float]:
    code = "\n".join(f"coreai_world_spawn('{key}', 'Item {n}', {{x = {n}}})" for n, key in enumerate(keys))
    cpu, clock = time.process_time(), time.perf_counter()
    coreai.call("execute_lua", code=code)
    bpy.context.view_layer.update()
    return time.process_time() - cpu, time.perf_counter() - clock


def in_a_new_file(keys: list[str]) -> tuple[float, float]:
    runs = []
    for _ in range(3):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        runs.append(spawn(keys))
    return min(runs)


def main() -> None:
    room = [path.stem for path in _RECIPES if path.parent.name in _INDOORS]
    baseline, _ = in_a_new_file(["rounded_box"] * len(room))
    for label, keys in (("different items", room), ("chairs", ["chair"] * 100), ("chairs", ["chair"] * 1000)):
        cpu, clock = in_a_new_file(keys)
        ratio = cpu / len(keys) / (baseline / len(room))
        print(f"{len(keys):5} {label:16} {cpu:6.2f} s CPU {clock:6.2f} s clock {ratio:5.1f} x a rounded_box")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    each = {}
    for path in _RECIPES:
        start = time.process_time()
        coreai.call("world_command", action="spawn", prefabKey=path.stem, targetName=path.stem)
        each[path.stem] = (time.process_time() - start) * 1000
    slowest = max(each, key=each.__getitem__)
    print(f"One call each: median {median(each.values()):.0f} ms, most {each[slowest]:.0f} ms ({slowest})")


if __name__ == "__main__":
    main()
