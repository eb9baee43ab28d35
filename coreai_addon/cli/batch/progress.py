"""A progress bar on a terminal where tqdm is installed, and else a line for each job."""

import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec

from ..output import brief, harmless, note
from .summary import SummaryRow


def with_progress(lines: Iterable[SummaryRow], done: int, total: int) -> Iterator[SummaryRow]:
    if not (sys.stderr.isatty() and find_spec("tqdm")):
        for count, line in enumerate(lines, start=done + 1):
            note(f"[{count}/{total}] {_status(line)}")
            yield line
        return
    with import_module("tqdm").tqdm(total=total, initial=done, unit="job") as bar:
        for line in lines:
            if not line.ok:
                bar.write(harmless(_status(line)), file=sys.stderr)
            bar.update()
            yield line


def _status(line: SummaryRow) -> str:
    ending = f"done in {line.seconds:.1f} s" if line.ok else f"failed: {brief(line.error, 300)}"
    return f"{brief(line.name, 80)}: {ending}"
