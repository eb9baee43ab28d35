"""A batch at a glance: JSON lines, CSV and a contact sheet."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, fields
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote

from ...agent.errors import UsageError
from ...agent.jsondata import dumps
from ...store.files import write_atomically

SHEET = "index.html"
SUMMARY_FILES = ("summary.jsonl", "summary.csv", SHEET)
_SHEET_HEAD = 2**14
_TALLY = re.compile(r'</h1>\n\d+ done, \d+ failed\n<input type="checkbox" id="failures">')


@dataclass(frozen=True)
class SummaryRow:
    name: str
    ok: bool
    prompt: str | None
    script: str | None
    text: str
    error: str | None
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    # Names of files in the output folder.
    blend: str | None
    picture: str | None
    transcript: str


def write_summaries(folder: Path, title: str, lines: Sequence[SummaryRow]) -> None:
    texts = ("".join(f"{dumps(asdict(line))}\n" for line in lines), _csv(lines), _sheet(title, lines))
    failures = []
    for name, text in zip(SUMMARY_FILES, texts, strict=True):
        # Without a byte order mark, Excel reads CSV in the system's own code page.
        encoding = "utf-8-sig" if name.endswith(".csv") else "utf-8"
        try:
            write_atomically(folder / name, text.encode(encoding, errors="replace"))
        except UsageError as error:
            failures.append(error)
    if failures:
        raise UsageError(f"{failures[0]} The finished jobs are kept, and the same command resumes.")


def is_summary(path: Path) -> bool:
    """Whether a batch wrote this file, which has one of the names in SUMMARY_FILES."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            start = file.read(_SHEET_HEAD) if path.name == SHEET else file.readline().strip()
    except OSError:
        return False
    if path.name == SHEET:
        return _TALLY.search(start) is not None
    if path.suffix == ".csv":
        return {"name", "transcript"} <= set(start.split(",")) <= {field.name for field in fields(SummaryRow)}
    # A run that was stopped before any job ended has no lines.
    return not path.stat().st_size or (start.startswith('{"name":') and '.transcript.json"' in start)


def _csv(lines: Sequence[SummaryRow]) -> str:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(field.name for field in fields(SummaryRow))
    writer.writerows(map(_cell, astuple(line)) for line in lines)
    return table.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _sheet(title: str, lines: Sequence[SummaryRow]) -> str:
    page = Template(Path(__file__).with_name("sheet.html").read_text(encoding="utf-8"))
    failed = sum(not line.ok for line in lines)
    tally = f"{len(lines) - failed} done, {failed} failed"
    return page.substitute(title=escape(title), tally=tally, cards="\n".join(map(_card, lines)))


def _card(line: SummaryRow) -> str:
    picture = f'<div class="blank">{"No picture" if line.ok else "Failed"}</div>'
    if line.picture:
        address = quote(line.picture)
        picture = f'<a href="{address}"><img src="{address}" alt="{escape(line.name)}" loading="lazy"></a>'
    files = {".blend": line.blend, "transcript": line.transcript}
    links = [f'<a href="{quote(name)}">{label}</a>' for label, name in files.items() if name]
    return (
        f'<article class="{"done" if line.ok else "failed"}">{picture}<h2>{escape(line.name)}</h2>'
        f"<p>{escape(line.prompt or line.script or '')}</p>"
        f'<p class="reply">{escape(line.error or line.text)}</p>'
        f"<footer>{' · '.join([*links, f'{line.seconds:.1f} s'])}</footer></article>"
    )
