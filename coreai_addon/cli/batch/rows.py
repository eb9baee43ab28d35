"""A job file as rows of named text, whichever of its forms it has."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from ...agent.errors import UsageError
from ...agent.jsondata import Json, JsonObject
from ...store.files import read_text
from ..command_file import json_values
from . import numbers

FIELDS = ("name", "prompt", "script", "blend", "role")
_TITLE_LINES = 20
# With one column, nothing separates, so a comma is part of the prompt.
_SEPARATORS = ("\x1f", ",", ";", "\t", "|")


class Row(NamedTuple):
    # For a message: "line 3".
    place: str
    # Those of FIELDS that it fills.
    fields: dict[str, str]
    # The user's own columns, by their names in lower case.
    values: JsonObject
    # The file, in a batch over a folder.
    model: Path | None = None


def read_rows(path: Path, max_mb: float, used: Collection[str] | None = None) -> list[Row]:
    """`used` is given if all rows share a prompt or script, and holds the columns that it mentions."""
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise UsageError(f"{path} is a workbook. Save its sheet as CSV, and name that file.")
    text = read_text(path, max_mb)
    if suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith('{"'):
        return [_json_row(value, path, line, used or ()) for line, value in json_values(text, str(path))]
    lines = text.split("\n")
    # As a chat gives a table. The lines stay, so that their numbers do.
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if len(filled) > 1 and lines[filled[0]].startswith("```") and lines[filled[-1]].strip() == "```":
        lines[filled[0]] = lines[filled[-1]] = ""
    if header := _find_header(lines, used):
        return _by_numbers(path, list(_table(path, lines, *header, used or ())))
    if used is not None and text.strip():
        names = ", ".join(sorted(used)) or "name"
        raise UsageError(f"{path} has no header row. Add one that names the columns: {names}")
    if suffix in (".csv", ".tsv") and text.strip():
        raise UsageError(f"{path} has no header row with a prompt or script column. Add one: name,prompt")
    stripped = enumerate((line.strip() for line in lines), start=1)
    prompts = ((number, line) for number, line in stripped if line and not line.startswith("# "))
    return [Row(f"line {number}", {"prompt": line}, {}) for number, line in prompts]


def _find_header(lines: list[str], used: Collection[str] | None) -> tuple[int, str] | None:
    """The header's index and its separator. Of several likely lines, it is the one that names most fields."""
    likely = []
    for index, line in enumerate([line[:2000] for line in lines[:_TITLE_LINES]]):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            named = {cell.strip().lower() for cell in cells} & {*FIELDS, *(used or ())}
            if named if used is not None else named & {"prompt", "script"}:
                likely.append((len(named), -index, len(cells), -_SEPARATORS.index(separator)))
    if not likely:
        return None
    _, index, _, separator_index = max(likely)
    return -index, _SEPARATORS[-separator_index]


def _table(path: Path, lines: list[str], start: int, separator: str, used: Collection[str]) -> Iterator[Row]:
    body = io.StringIO("\n".join(lines[start:]))
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        header = next(reader)
        columns = _columns(header, f"{path}, line {line}", used)
        line = start + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise UsageError(
                    f"{path}, line {line}: the row has {len(cells)} cells and the header {len(header)}. "
                    f"Put text that holds {separator!r} in double quotes."
                )
            if any(cell.strip() for cell in cells) and cells != header:
                filled = [*(cell.strip() for cell in cells), *[""] * len(columns)]
                yield _row(line, dict(zip(columns, filled, strict=False)))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {line}: {error}. Check the double quotes in this row.") from None


def _by_numbers(path: Path, rows: list[Row]) -> list[Row]:
    """The rows of a table, with its numbers as Lua reads them. None may be a row of units or totals."""
    if not rows:
        return rows
    own = {name: numbers.with_points([str(row.values[name]) for row in rows]) for name in rows[0].values}
    fields = [[row.fields[name] for row in rows] for name in rows[0].fields]
    numbers.require_only_jobs(own, fields, [f"{path}, {row.place}" for row in rows])
    return [row._replace(values={name: own[name][place] for name in own}) for place, row in enumerate(rows)]


def _columns(names: Iterable[str], place: str, used: Collection[str]) -> list[str]:
    """Their names in lower case. Those beside FIELDS are the user's own, unless they look misspelt."""
    columns = [name.strip().lower() for name in names]
    missing = [field for field in FIELDS if field not in columns]
    counts = Counter(columns)
    for name in columns:
        if name in FIELDS or name in used:
            if counts[name] > 1:
                raise UsageError(f"{place}: {name} is there twice. Keep one.")
        elif meant := get_close_matches(name[:40], missing, n=1, cutoff=0.8):
            raise UsageError(f"{place}: a job has no field {name!r}. Did you mean {meant[0]}?")
    # Two columns of one name have no one value.
    return [name if counts[name] == 1 else "" for name in columns]


def _row(line: int, cells: JsonObject) -> Row:
    fields = {name: str(cells[name]).strip() for name in FIELDS if cells.get(name) is not None}
    return Row(
        f"line {line}", fields, {name: cell for name, cell in cells.items() if name and name not in FIELDS}
    )


def _json_row(value: Json, path: Path, line: int, used: Collection[str]) -> Row:
    place = f"{path}, line {line}"
    if isinstance(value, str):
        return _row(line, {"prompt": value})
    if not isinstance(value, dict):
        raise UsageError(f'{place}: this is no job. Write one as {{"name": "chair", "prompt": "a chair"}}.')
    cells = dict(zip(_columns(value, place, used), value.values(), strict=True))
    if wrong := [name for name in FIELDS if isinstance(cells.get(name), bool | list | dict)]:
        raise UsageError(f"{place}: {wrong[0]} must be text.")
    return _row(line, cells)
