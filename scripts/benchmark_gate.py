"""Time an access to `bpy` from Lua against a bare round trip over the worker's pipe.

Run it with a Python that has the package. Times are the processor time of Blender's process and the worker's.
"""

import argparse
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
bpy, coreai, psutil = import_module("bpy"), import_module("coreai_addon"), import_module("psutil")
sandbox, main_thread = (
    import_module(f"coreai_addon.{name}") for name in ("lua.sandbox", "tools.main_thread")
)

START = """
local objects = bpy.data.objects
local obj = objects["Thing99"]
local bevel = obj.modifiers[0]
local socket = obj.active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"]
"""
# Each is one access.
ACCESSES = {
    "read a number": "local _ = obj.pass_index",
    "read a vector": "local _ = obj.location",
    "read a socket": "local _ = socket.default_value",
    "find an object by name": 'local _ = objects["Thing99"]',
    "write a number": "obj.pass_index = i % 100",
    "write a vector": "obj.location = {i, 0, 0}",
    "write to a modifier": "bevel.width = i / 1e6",
    "write a socket": "socket.default_value = i / 1e6",
}
# The sidebar's.
SLICE_SECONDS = 0.008


class Echo:
    """A host that does nothing."""

    def combine(self, commands: list[Any]) -> list[Any]:
        return commands

    def may_pause(self) -> bool:
        return True

    def perform(self, name: str, arguments: list[Any], catchable: bool) -> Any:
        yield from ()
        return 1


def bare(count: int) -> None:
    limits = sandbox.Limits(seconds=60, memory_bytes=2**27, report_bytes=2**20, objects=1)
    bindings = {"echo": sandbox.Binding(answers=True, makes=False)}
    main_thread.run(sandbox.run(f"for i = 1, {count} do echo(i) end", bindings, Echo(), limits, None))


def script(line: str, count: int) -> None:
    if not (call := coreai.call("execute_lua", code=f"{START} for i = 1, {count} do {line} end")):
        sys.exit(call.result)


def processor_seconds() -> float:
    workers = psutil.Process().children()
    return float(time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers))


def each(work: Callable[[int], None], count: int) -> float:
    """Without what a call costs anyway."""
    marks = [processor_seconds()]
    for size in (1, count + 1):
        work(size)
        marks.append(processor_seconds())
    return (marks[2] - 2 * marks[1] + marks[0]) / count


def build(count: int) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    code = f"""for i = 0, {count} - 1 do coreai_world_spawn{{prefab = "cube", name = "Thing" .. i, x = i}} end
        bpy.data.objects.Thing99.data.materials.append(bpy.data.materials.new("Paint"))
        bpy.data.objects.Thing99.modifiers.new("Bevel", "BEVEL")"""
    if not (call := coreai.call("execute_lua", code=code)):
        sys.exit(call.result)
    bpy.context.view_layer.update()


def ratios(line: str, count: int, repeats: int) -> tuple[float, float]:
    pairs = [(each(partial(script, line), count), each(bare, count)) for _ in range(repeats)]
    return median(ours for ours, _ in pairs), median(ours / floor for ours, floor in pairs)


def in_a_slice(work: Callable[[int], None], count: int) -> float:
    """As the sidebar serves a call, which comes from another thread."""
    main_thread.start_serving()
    caller = threading.Thread(target=work, args=(count,))
    caller.start()
    slices = 0
    while caller.is_alive():
        slices += main_thread.serve(SLICE_SECONDS)
        time.sleep(0.001)
    main_thread.stop_serving()
    return count / max(slices, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accesses", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print("| Access | Objects | Time | Times a bare round trip |\n|---|---|---|---|")
    for objects in (100, 10_000):
        build(objects)
        for name, line in ACCESSES.items():
            seconds, ratio = ratios(line, options.accesses, options.repeats)
            print(f"| {name} | {objects:,} | {seconds * 1e6:.0f} µs | {ratio:.1f} |", flush=True)
    cases: dict[str, Any] = {
        name: partial(script, ACCESSES[name]) for name in ("read a number", "write a number")
    }
    for name, work in {**cases, "a bare round trip": bare}.items():
        print(f"{name}: {in_a_slice(work, options.accesses):.0f} in a slice of 8 ms", flush=True)


if __name__ == "__main__":
    main()
    sandbox.shut_down()
    # bpy 4.2 may crash in an ordinary exit.
    os._exit(0)
