"""Furnish each kind of room in five outlines with five seeds, and print the measures as a table.

Run it with a Python that has bpy, as the tests' has.
"""

import argparse
import statistics
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
bpy, coreai = import_module("bpy"), import_module("coreai_addon")
KINDS = {kind.name: kind for kind in import_module("coreai_addon.scene.rooms.kinds").KINDS}
capture = import_module("coreai_addon.scene.checking.eval_capture")
room_measures = import_module("coreai_addon.cli.evaluation.room_measures")

OUTLINES = ("small", "usual", "large", "L", "slanted")
_FAULTS = ("colliding", "out_of_bounds", "unsupported", "blocking_doors")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--outlines", nargs="+", choices=OUTLINES, default=OUTLINES)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument(
        "--growth", action="store_true", help="instead, time the usual floor and ten times it"
    )
    parser.add_argument("--detail", choices=("full", "low"), default="full")
    options = parser.parse_args()
    furnish("hallway", "small", 0)
    if options.growth:
        return print_growth(options.kinds)
    print(
        "| Kind | Rooms | Things | Colliding | Out of bounds | Unsupported | At doors "
        "| Navigability: mean, least | Usual size: fewest things | Most seconds |"
    )
    print("|---" * 10 + "|")
    everything = []
    for kind in options.kinds:
        runs = [
            run(kind, outline, seed, options.detail)
            for outline in options.outlines
            for seed in range(options.seeds)
        ]
        everything += runs
        print_row(f"`{kind}`", runs)
    return print_row("All", everything)


def dimensions(kind: str, outline: str) -> dict[str, Any]:
    width, depth, _ = KINDS[kind].size
    if outline == "slanted":
        # With a corner cut off, and moved and turned.
        corners = [(0, 0), (1.15, 0), (1.15, 0.75), (0.85, 1.15), (0, 1.15)]
        return {"outline": [[x * width, y * depth] for x, y in corners], "x": 7, "y": -3, "fz": 25}
    factor = {"small": 0.7, "usual": 1, "large": 1.5, "L": 1.3, "tenfold": 10**0.5}[outline]
    return {"width": width * factor, "depth": depth * factor, "shape": "L" if outline == "L" else "rectangle"}


def furnish(kind: str, outline: str, seed: int, detail: str = "full") -> float:
    """Processor seconds, in a new file: this process's, and those of the sandbox that runs the recipes."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    started = processor_seconds()
    for action, fields in (
        ("room", dimensions(kind, outline)),
        ("furnish", {"seed": seed, "detail": detail}),
    ):
        call = coreai.call("world_command", action=action, targetName="Room", kind=kind, **fields)
        if not call.ok:
            sys.exit(f"{kind}, {outline}, seed {seed}: {call.result}")
    return processor_seconds() - started


def processor_seconds() -> float:
    """The workers are counted only on Linux."""
    workers = [pid for path in Path("/proc/self/task").glob("*/children") for pid in path.read_text().split()]
    theirs = sum(int(Path("/proc", pid, "schedstat").read_text().split()[0]) for pid in workers)
    return time.process_time() + theirs / 1e9


def run(kind: str, outline: str, seed: int, detail: str) -> tuple[str, float, Any]:
    seconds = furnish(kind, outline, seed, detail)
    found = room_measures.measure(capture.whole_objects(), "Room")
    if not found.is_sound:
        faults = {name: names for name in _FAULTS if (names := getattr(found, name))}
        print(
            f"{kind}, {outline}, seed {seed}: {faults}, navigability {found.navigability:.4f}",
            file=sys.stderr,
        )
    return outline, seconds, found


def print_row(label: str, runs: list[tuple[str, float, Any]]) -> None:
    counts = [sum(len(getattr(found, name)) for *_, found in runs) for name in ("things", *_FAULTS)]
    shares = [found.navigability for *_, found in runs]
    usual = [(seconds, len(found.things)) for outline, seconds, found in runs if outline == "usual"] or [
        (0, 0)
    ]
    cells = [
        label,
        len(runs),
        *(f"{count:,}" for count in counts),
        f"{statistics.mean(shares):.2%}, {min(shares):.2%}",
    ]
    cells += [min(count for _, count in usual), f"{max(usual)[0]:.1f}"]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_growth(kinds: list[str]) -> None:
    for kind in kinds:
        usual, tenfold = (furnish(kind, outline, 0) for outline in ("usual", "tenfold"))
        things = sum(obj.parent is None for obj in bpy.data.objects) - 1
        print(
            f"{kind}: {usual:.1f} s, and {tenfold:.1f} s for {things} things: {tenfold / usual:.1f} times",
            flush=True,
        )


if __name__ == "__main__":
    main()
