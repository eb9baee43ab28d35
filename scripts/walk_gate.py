"""Long random walks through the gate to Blender's data, on the tests' production scene.

Run it with a Python that has bpy. A walk that fails prints its seed and what it left behind.
"""

import argparse
import faulthandler
import os
import sys
import tempfile
import traceback
from collections import Counter
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--walks", type=int, default=500)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--trace", action="store_true", help="print each request, to find a crash")
    parser.add_argument("--shrink", action="store_true", help="find the step at which a walk first fails")
    options = parser.parse_args()
    oracle, walks = import_module("support.oracle"), import_module("support.walks")
    faulthandler.enable()
    done, failures, before = Counter[str](), 0, None

    def attempt(seed: int, steps: int) -> BaseException | None:
        nonlocal before
        if before is None:
            walks.build(Path(folder))
            before = oracle.state()
        try:
            done.update(walks.walk(seed, steps, settings, before, options.trace))
        except AssertionError as error:
            before = None
            return error.__cause__ or error
        return None

    with tempfile.TemporaryDirectory() as folder:
        settings = import_module("coreai_addon.agent.settings").Settings(
            allowed_folders=[folder], max_faces=200_000
        )
        for seed in range(options.first, options.first + options.walks):
            print(f"Walking {seed}. So far {failures} failed: {dict(done)}", flush=True)
            if error := attempt(seed, options.steps):
                failures, good, bad = failures + 1, 0, options.steps
                while options.shrink and bad - good > 1:
                    sooner = attempt(seed, middle := (good + bad) // 2)
                    good, bad, error = (good, middle, sooner) if sooner else (middle, bad, error)
                traceback.print_exception(error, limit=0 if isinstance(error, AssertionError) else None)
    import_module("coreai_addon.scene.background").shut_down()
    print(f"{options.walks} walks, {failures} failed: {dict(done)}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    # bpy 4.2 may crash in an ordinary exit.
    os._exit(main())
