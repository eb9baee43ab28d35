"""A table's columns of numbers. They show which rows a spreadsheet added, in any language."""

import math
import re
from collections.abc import Sequence

from ...agent.errors import UsageError

# A column's cells, from top to bottom.
Column = Sequence[str]
_DECIMAL_COMMA = re.compile(r"[+-]?(\d+(,\d+)?|[1-9]\d{0,2}(\.\d{3})+,\d+)")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def with_points(column: Column) -> Column:
    """Decimal commas become points, if the column is all numbers and one of them cannot mean thousands."""
    cells = list(filter(None, column))
    is_decimal = any("," in cell and not _THOUSANDS.fullmatch(cell) for cell in cells)
    if is_decimal and all(map(_DECIMAL_COMMA.fullmatch, cells)):
        return [cell.replace(".", "").replace(",", ".") for cell in column]
    return column


def require_only_jobs(own: dict[str, Column], fields: Sequence[Column], places: Sequence[str]) -> None:
    """`own` holds the user's columns, and `places` names each row. A doubtful row stops the batch."""
    if len(places) < 2:
        return
    columns = [*own.values(), *fields]
    below = {name: column for name, column in own.items() if _numbers(column[1:])}
    labels = {name: column[0] for name, column in below.items() if column[0]}
    is_clear = len(places) > 2 or any(not column[0] and all(column[1:]) for column in columns)
    if labels and is_clear and all(_number(cell) is None for cell in labels.values()):
        name, cell = next(iter(labels.items()))
        raise UsageError(
            f"{places[0]}: this looks like a row of units, as {name} is {cell[:40]!r} here and a number "
            "below. Delete the row, or move it down if it is a job."
        )
    has_gap = any(not column[-1] and all(column[:-1]) for column in columns)
    above = {name: column for name, column in own.items() if _numbers(column[:-1]) and column[-1]}
    sums = [name for name, column in above.items() if _ends_in_sum(column, has_gap)]
    # Beside its sums, such a row may have an average.
    if sums and (has_gap or len(sums) == len(above)):
        raise UsageError(
            f"{places[-1]}: this looks like a row of totals, as its {sums[0]} is the sum of those above. "
            "Delete the row, or move it up if it is a job."
        )


def _ends_in_sum(column: Column, has_gap: bool) -> bool:
    total, terms = _number(column[-1]), [number for number in _numbers(column[:-1]) if number]
    if not total or len(terms) < 2 or not math.isclose(total, sum(terms), rel_tol=1e-6):
        return False
    # 1, 2, 3 and 1, 1, 2 are ordinary values.
    return has_gap or len(terms) > 2 or not any(math.isclose(total, times * min(terms)) for times in (2, 3))


def _numbers(column: Column) -> list[float]:
    """Of its filled cells, or none unless all are numbers."""
    found = [_number(cell) for cell in column if cell]
    return [] if None in found else [number for number in found if number is not None]


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "" if _THOUSANDS.fullmatch(cell) else "."))
    except ValueError:
        return None
