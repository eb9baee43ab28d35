"""A job file as rows of named text, whichever of its forms it has."""

import csv
import io
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from ...agent.errors import UsageError
from ...agent.jsondata import Json
from ...store.files import read_text
from ..command_file import json_values

FIELDS = ("name", "prompt", "script", "blend", "role")
_TITLE_LINES = 20
# With one column, nothing separates, so a comma is part of the prompt.
_SEPARATORS = ("\x1f", ",", ";", "\t", "|")

Row = tuple[int, dict[str, str]]


def read_rows(path: Path, max_mb: float) -> list[Row]:
    """Each job's line, and those of FIELDS that it fills."""
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise UsageError(f"{path} is a workbook. Save its sheet as CSV, and name that file.")
    text = read_text(path, max_mb)
    if suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith('{"'):
        return [
            (line, _json_row(value, f"{path}, line {line}")) for line, value in json_values(text, str(path))
        ]
    lines = text.split("\n")
    if header := _find_header(lines):
        return list(_table(path, lines, *header))
    if suffix in (".csv", ".tsv") and text.strip():
        raise UsageError(f"{path} has no header row with a prompt or script column. Add one: name,prompt")
    stripped = enumerate((line.strip() for line in lines), start=1)
    return [(number, {"prompt": line}) for number, line in stripped if line and not line.startswith("# ")]


def _find_header(lines: list[str]) -> tuple[int, str] | None:
    """The header's index and its separator. Of several likely lines, it is the one that names most fields."""
    likely = []
    for index, line in enumerate([line[:2000] for line in lines[:_TITLE_LINES]]):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            named = {cell.strip().casefold() for cell in cells} & set(FIELDS)
            if named & {"prompt", "script"}:
                likely.append((len(named), -index, len(cells), -_SEPARATORS.index(separator)))
    if not likely:
        return None
    _, index, _, separator_index = max(likely)
    return -index, _SEPARATORS[-separator_index]


def _table(path: Path, lines: list[str], start: int, separator: str) -> Iterator[Row]:
    body = io.StringIO("\n".join(lines[start:]))
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        header = next(reader)
        columns = _columns(header, f"{path}, line {line}")
        line = start + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise UsageError(
                    f"{path}, line {line}: the row has {len(cells)} cells and the header {len(header)}. "
                    f"Put text that holds {separator!r} in double quotes."
                )
            if any(cell.strip() for cell in cells) and cells != header:
                yield line, {name: cell.strip() for name, cell in zip(columns, cells, strict=False) if name}
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {line}: {error}. Check the double quotes in this row.") from None


def _columns(names: Iterable[str], place: str) -> list[str | None]:
    """The field that each name stands for. Other columns are the user's own, unless they look misspelt."""
    columns = [name.strip().casefold() for name in names]
    for name in columns:
        if name in FIELDS and columns.count(name) > 1:
            raise UsageError(f"{place}: {name} is there twice. Keep one.")
        missing = [field for field in FIELDS if field not in columns]
        if name not in FIELDS and (meant := get_close_matches(name[:40], missing, n=1, cutoff=0.8)):
            raise UsageError(f"{place}: a job has no field {name!r}. Did you mean {meant[0]}?")
    return [name if name in FIELDS else None for name in columns]


def _json_row(value: Json, place: str) -> dict[str, str]:
    if isinstance(value, str):
        return {"prompt": value.strip()}
    if not isinstance(value, dict):
        raise UsageError(f'{place}: this is no job. Write one as {{"name": "chair", "prompt": "a chair"}}.')
    row = {}
    for name, item in zip(_columns(value, place), value.values(), strict=True):
        if name and item is not None:
            if isinstance(item, bool | list | dict):
                raise UsageError(f"{place}: {name} must be text.")
            row[name] = str(item).strip()
    return row
