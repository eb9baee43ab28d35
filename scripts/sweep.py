"""Try failed scripts, reverts, Stop and queries on .blend files, and report any trace that they leave.

Files are opened with their scripts off, and never saved. Without a folder, it uses the tests' own scene.
"""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from environment import BPY_VERSIONS, ROOT, test_python

FIXTURE = "the tests' production scene"
# A new process now and then keeps a crash, or a leak, to a few trials.
ROUNDS_IN_A_PROCESS = 100
UNOPENED = 3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", nargs="?", type=Path, help="searched with its subfolders")
    parser.add_argument("--bpy", choices=BPY_VERSIONS, default="newest", help="the Blender to try")
    parser.add_argument("--scripts", type=int, default=10, metavar="N", help="random scripts for each file")
    parser.add_argument("--stops", type=int, default=3, metavar="N", help="calls to stop at each yield")
    parser.add_argument("--seed", type=int, default=0, help="the first script's")
    parser.add_argument(
        "--every-yield",
        nargs="*",
        metavar="ACTION",
        help="instead, stop these actions, or all, at every yield",
    )
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        with tempfile.TemporaryDirectory(prefix="coreai-sweep-", ignore_cleanup_errors=True) as name:
            code = work(Path(name), options)
        sys.stdout.flush()
        os._exit(code)  # bpy 4.2 crashes at an ordinary exit.
    # glibc then overwrites what is freed, so that reading it does not pass unseen.
    os.environ.setdefault("MALLOC_PERTURB_", "165")
    if options.every_yield is not None:
        flags = [f"--worker={FIXTURE}", "--every-yield", *options.every_yield]
        return subprocess.run([test_python(options.bpy), __file__, *flags]).returncode
    files = sorted(map(str, options.folder.resolve().rglob("*.blend"))) if options.folder else [FIXTURE]
    if not files:
        parser.error(f"there is no .blend file in {options.folder}")
    python = test_python(options.bpy)
    tried = [clean for file in files if (clean := sweep_apart(python, file, options)) is not None]
    print(f"{sum(tried)} of {len(tried)} files show no difference, with {options.scripts} scripts for each.")
    if unopened := len(files) - len(tried):
        print(f"This Blender cannot open {unopened} more.")
    return int(not (tried and all(tried)))


def sweep_apart(python: Path, file: str, options: argparse.Namespace) -> bool | None:
    """Whether no trial left a trace, or None for a file that cannot be opened."""
    clean, end = True, options.seed + options.scripts
    for seed in range(options.seed, end, ROUNDS_IN_A_PROCESS):
        counts = {"seed": seed, "scripts": min(ROUNDS_IN_A_PROCESS, end - seed), "stops": options.stops}
        flags = [f"--{name}={value}" for name, value in counts.items()]
        done = subprocess.run([python, __file__, f"--worker={file}", *flags], capture_output=True, text=True)
        if done.returncode == UNOPENED:
            print(f"unopened {file}", flush=True)
            return None
        report = [
            line.removeprefix("sweep: ") for line in done.stdout.splitlines() if line.startswith("sweep: ")
        ]
        if done.returncode and not report:
            report = [f"Blender ended with code {done.returncode}", *done.stderr.splitlines()[-8:]]
        print(f"{'DIFFERS' if done.returncode else 'same   '} {file}", *report, sep="\n    ", flush=True)
        clean &= not done.returncode
    return clean


def work(folder: Path, options: argparse.Namespace) -> int:
    """Gives the exit code, which is 1 if a trial left a trace."""
    os.environ.update(COREAI_HOME=str(folder / "home"), BLENDER_USER_RESOURCES=str(folder / "blender"))
    sys.path[:0] = [str(ROOT), str(ROOT / "tests")]
    if options.every_yield is not None:
        return stop_everywhere(folder, options.every_yield)
    return sweep(folder, options.worker, range(options.seed, options.seed + options.scripts), options.stops)


def stop_everywhere(folder: Path, names: list[str]) -> int:
    oracle, production, trials = (
        import_module(f"support.{name}") for name in ("oracle", "production", "trials")
    )
    if unknown := set(names).difference(name for _, name in trials.ACTIONS):
        print(f"There is no action {', '.join(sorted(unknown))}. docs/tools.md lists them.")
        return 2
    keys, faults = [key for key in trials.ACTIONS if not names or key[1] in names], 0
    for key in keys:
        production.build(folder)
        try:
            trials.stop_sample(key, trials.settings_for(folder), oracle.state(), math.inf)
            print(f"same    {key[1]}, after {trials.StopAt.tried:,} stops in all", flush=True)
        except AssertionError as fault:
            print(f"DIFFERS {key[1]}: {fault}", flush=True)
            faults += 1
    print(
        f"{len(keys) - faults} of {len(keys)} actions show no difference, at {trials.StopAt.tried:,} yields."
    )
    return min(faults, 1)


def sweep(folder: Path, file: str, seeds: range, stops: int) -> int:
    bpy, oracle, trials = (import_module(name) for name in ("bpy", "support.oracle", "support.trials"))
    open_file: Callable[[], object] = partial(import_module("support.production").build, folder)
    if file != FIXTURE:
        open_file = partial(import_module("coreai_addon.scene.io.blend_file").open_blend, Path(file))
    settings, before, faults = trials.settings_for(folder), None, 0
    for number, seed in enumerate(seeds):
        if before is None:
            try:
                open_file()
            except import_module("coreai_addon").UsageError:
                return UNOPENED
            before = oracle.state()
        dice, names = random.Random(f"{Path(file).name} {seed}"), bpy.context.scene.objects.keys() or ["None"]
        try:
            trials.random_trials(dice, names, settings, before)
            if number < stops:
                trials.stop_at_each_yield(trials.random_call(dice, names), settings, before, most=8)
        except AssertionError as fault:
            print(*(f"sweep: {line}" for line in f"seed {seed}: {fault}".splitlines()), sep="\n")
            before, faults = None, faults + 1
    return min(faults, 1)


if __name__ == "__main__":
    sys.exit(main())
