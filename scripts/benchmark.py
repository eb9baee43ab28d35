"""Measure CoreAI beside hand-written bpy code, in one run. It takes a few minutes on a quiet machine.

Other subjects have scripts of their own: benchmark_audit.py, benchmark_batch.py, benchmark_check.py,
benchmark_loop.py, benchmark_render.py, benchmark_sidebar.py and benchmark_stop.py.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmark_growth import JOBS
from environment import ROOT, dependencies, prepare


class Bench:
    def __init__(self, python: Path, repeats: int) -> None:
        self.python = python
        self.repeats = repeats

    def measure(self, *cases: tuple[str, int], repeats: int | None = None) -> list[dict[str, float]]:
        """The median figures of each case. The cases take turns, so that a busy spell hits them alike."""
        runs = [[self._once(*case) for case in cases] for _ in range(repeats or self.repeats)]
        return [
            {key: statistics.median(run[key] for run in of_case) for key in of_case[0]}
            for of_case in zip(*runs, strict=True)
        ]

    def _once(self, case: str, count: int) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "figures.json")
            private = {"PYTHONPATH": str(ROOT), "COREAI_HOME": folder, "BLENDER_USER_RESOURCES": folder}
            command = [
                str(self.python),
                str(ROOT / "scripts" / "benchmark_cases.py"),
                case,
                str(count),
                str(out),
            ]
            done = subprocess.run(command, env=os.environ | private, capture_output=True, text=True)
            if not out.exists():
                sys.exit(f"The case {case} failed:\n{done.stderr}")
            return dict(json.loads(out.read_text()))


def row(what: str, ours: float, baseline: float, unit: str, against: str, target: str = "") -> None:
    figures = f"{ours:,.4g} {unit} | {baseline:,.4g} {unit}, {against} | {ours / baseline:.3g}"
    print(f"| {what} | {figures} | {target} |", flush=True)


def building(bench: Bench) -> None:
    for count in (1_000, 10_000):
        lua, floor = bench.measure(("lua", count), ("floor", count))
        row(f"{count:,} objects from Lua", lua["seconds"], floor["seconds"], "s", "the floor", "1.25")
    row("memory for 10,000 objects", lua["megabytes"], floor["megabytes"], "MB", "the floor", "1.3")


def operators(bench: Bench) -> None:
    lua, found = bench.measure(("lua", 1_000), ("operators", 1_000), repeats=1)
    row("1,000 objects from Lua", lua["seconds"], found["seconds"], "s", "`bpy.ops`")


def changing(bench: Bench) -> None:
    many, few = bench.measure(("change", 10_000), ("change", 100))
    row("one `change` among 10,000", many["seconds"] * 1e3, few["seconds"] * 1e3, "ms", "among 100", "3")


def bodies(bench: Bench) -> None:
    many, few = bench.measure(("bodies", 1_000), ("bodies", 100))
    row("1,000 rigid bodies", many["seconds"], few["seconds"], "s", "for 100", "10")
    row("the same, with Blender's scene update", many["updated"], few["updated"], "s", "for 100")


def growth(bench: Bench) -> None:
    for name, job in JOBS.items():
        many, few = bench.measure((name, 10 * job.small), (name, job.small))
        row(f"{10 * job.small:,} {job.title}", many["seconds"], few["seconds"], "s", f"for {job.small}", "15")
        if job.bare:
            row("the same in plain `bpy`", many["bare"], few["bare"], "s", f"for {job.small}")


def snapshot(bench: Bench) -> None:
    (both,) = bench.measure(("snapshot", 100))
    row("a warm snapshot", both["ours"], both["bare"], "s", "a bare Workbench render", "1.5")


def turns(bench: Bench) -> None:
    (found,) = bench.measure(("turns", 1_000), repeats=1)
    row("a model round", found["round_ms"], found["bare_ms"], "ms", "a bare HTTP request", "5 ms more")
    row("process memory after 1,000 turns", found["last_mb"], found["first_mb"], "MB", "before them", "1")


PARTS = {part.__name__: part for part in (building, operators, changing, bodies, growth, snapshot, turns)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each case; the median counts")
    parser.add_argument(
        "--python", type=Path, help="an interpreter that has bpy, psutil and our dependencies"
    )
    options = parser.parse_args()
    bench = Bench(options.python or prepare("benchmark", [*dependencies(), "psutil"]), options.repeats)
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores\n")
    print("| What | CoreAI | Baseline | Ratio | Target, at most |\n|---|---|---|---|---|")
    for name in options.only or PARTS:
        PARTS[name](bench)


if __name__ == "__main__":
    main()
