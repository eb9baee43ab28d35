"""Time the same scripted batch on one worker and on two, and watch each worker's memory.

Run it on a quiet machine, with a Python that has the package and its `cluster` extra (for psutil).
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = """for i = 1, {objects} do
  coreai_world_spawn{{prefab = "cube", name = "Box" .. i, x = i % 20 * 2, y = i // 20 * 2}}
  coreai_world_set_color("Box" .. i, i % 2 == 0 and "tomato" or "teal")
end
"""


def measure(jobs: Path, workers: int) -> float:
    psutil = import_module("psutil")
    out = jobs.with_name(f"out-{workers}")
    words = ["batch", str(jobs), "--out-dir", str(out), "--jobs", str(workers), "--no-pictures"]
    megabytes: defaultdict[int, list[float]] = defaultdict(list)
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "coreai_addon", *words], cwd=ROOT, stderr=subprocess.DEVNULL
    ) as batch:
        while batch.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                for child in psutil.Process(batch.pid).children():
                    megabytes[child.pid].append(child.memory_info().rss / 2**20)
                batch.wait(0.25)
    seconds = time.perf_counter() - started
    if batch.returncode:
        sys.exit(f"The batch failed with exit code {batch.returncode}.")
    print(f"{workers} worker(s): {seconds:.1f} s")
    for samples in megabytes.values():
        # The first quarter holds the start of the process.
        quarter = max(1, len(samples) // 4)
        early, late = median(samples[quarter : 2 * quarter] or samples), median(samples[-quarter:])
        print(f"  a worker's memory: {early:.0f} MB in the second quarter, {late:.0f} MB in the last")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--objects", type=int, default=100, help="in each job")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        Path(name, "boxes.lua").write_text(SCRIPT.format(objects=options.objects))
        jobs = Path(name, "jobs.csv")
        jobs.write_text("script\n" + "boxes.lua\n" * options.jobs)
        ratio = measure(jobs, 1) / measure(jobs, 2)
    print(f"Two workers are {ratio:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
