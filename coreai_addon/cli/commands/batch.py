"""Run many prompts or scripts, each in a clean scene, here or on a Dask cluster."""

import json
import os
import threading
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import cache
from typing import TYPE_CHECKING

from ...agent.errors import UsageError
from ...store.files import read_text
from .. import flags
from ..output import exit_code, note, say

if TYPE_CHECKING:
    from ..batch.folder import Folder
    from ..batch.jobs import Job
    from ..batch.summary import SummaryRow

_USUAL_WORKERS = 4


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=flags.path,
        metavar="JOBS",
        help="CSV, JSONL, one prompt on each line, or a folder of models",
    )
    parser.add_argument(
        "--out-dir", type=flags.path, required=True, metavar="DIR", help="where the results go"
    )
    common = parser.add_mutually_exclusive_group()
    common.add_argument(
        "--prompt", metavar="TEXT", help="for each job without its own; {column} is filled in"
    )
    common.add_argument("--script", type=flags.path, metavar="FILE", help="likewise; its values are in `job`")
    parser.add_argument("--jobs", type=int, metavar="N", help="jobs at a time (one for each core, up to 4)")
    parser.add_argument("--timeout", type=float, default=1800, metavar="SECONDS", help="for one job (1800)")
    parser.add_argument("--no-pictures", action="store_true", help="render no picture of each scene")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    parser.add_argument("--worker", action="store_true", help=SUPPRESS)
    flags.add_role(parser)
    flags.add_project(parser)
    flags.add_model(parser)
    flags.add_settings(parser)
    flags.add_json(parser)


def run(options: Namespace) -> int:
    if options.worker:
        from ..batch.serve import serve

        return serve(options.stdout)
    from ..batch.folder import Folder
    from ..batch.jobs import Common, read_jobs
    from ..batch.progress import with_progress
    from ..batch.summary import SHEET, write_summaries

    if (options.jobs is not None and options.jobs < 1) or not 0 < options.timeout <= threading.TIMEOUT_MAX:
        raise UsageError("--jobs and --timeout must be ordinary numbers above 0.")
    common = Common(options.prompt, options.script)
    jobs = read_jobs(options.file, flags.settings_from(options), options.role, common, options.out_dir)
    folder = Folder(options.out_dir)
    folder.prepare(jobs, options.file)
    results = {job.name: line for job in jobs if (line := folder.finished(job))}
    if earlier := len(results):
        note(f"Resuming: {earlier} of {len(jobs)} jobs are done already.")
    try:
        with closing(_start([job for job in jobs if job.name not in results], folder, options)) as running:
            for line in with_progress(running, earlier, len(jobs)):
                results[line.name] = line
    finally:
        folder.sweep()
        lines = [results[job.name] for job in jobs if job.name in results]
        write_summaries(folder.path, options.file.name, lines)
    failed = sum(not line.ok for line in lines)
    say(options, f"{len(lines) - failed} done, {failed} failed. See {options.out_dir / SHEET}")
    if options.json:
        error = f"{failed} of {len(lines)} jobs failed." if failed else None
        summary = {"ok": not failed, "jobs": [asdict(line) for line in lines], "error": error}
        print(json.dumps(summary), file=options.stdout)
    return exit_code(not failed)


def _start(
    jobs: Sequence["Job"], folder: "Folder", options: Namespace
) -> Generator["SummaryRow", None, None]:
    from ..batch.cluster import run_on_cluster, travelling_settings
    from ..batch.local import run_locally
    from ..batch.orders import Order

    given = flags.given_settings(options)
    max_mb = flags.settings_from(options).max_file_mb
    settings_for = cache(lambda role: travelling_settings(given, role) if options.scheduler else given)

    def order_for(job: "Job") -> Order:
        return Order(
            role=job.role,
            prompt=job.prompt,
            script_name=job.script.name if job.script else "",
            script=read_text(job.script, max_mb) if job.script else "",
            values=job.values,
            asset=job.asset,
            settings=settings_for(job.role),
            project=options.project,
            picture=not options.no_pictures,
            timeout=options.timeout,
        )

    if jobs and options.scheduler:
        yield from run_on_cluster(jobs, order_for, folder, options.scheduler, options.jobs)
    elif jobs:
        yield from run_locally(
            jobs, order_for, folder, options.jobs or min(os.cpu_count() or 1, _USUAL_WORKERS)
        )
