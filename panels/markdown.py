"""A model's Markdown, as far as Blender's labels can show it: lists, headings, boxed code and tables."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from .text import Page, printable

_FENCE = re.compile(r" *(```|~~~)")
_RULE_ROW = re.compile(r" *\|? *:?-+:? *(\| *:?-+:? *)*\|? *")
_HEADING = re.compile(r"#{1,6} +\S")
_CELL_GAP = 10
_SPAN = 500
_INLINE = re.compile(
    rf"`([^`\n]{{1,{_SPAN}}})`"
    rf"|\\([*_`|\[\]#])"
    rf"|!?\[([^\[\]\n]{{1,{_SPAN}}})\]\(((?:[^()\s]|\([^()\s]{{0,99}}\)){{1,{_SPAN}}})\)"
    rf"|(?<![\w*])(\*{{1,3}}|_{{1,3}}|~~)(?=[^\s*_])([^\n]{{1,{_SPAN}}}?)(?<=[^\s*_])\5(?![\w*])"
    r"|(<br ?/?>)|(&(?:amp|lt|gt|quot|nbsp|#\d{2,4});)"
)


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Table:
    """Its first row is the heading."""

    rows: tuple[tuple[str, ...], ...]

    def as_list(self) -> str:
        """For a sidebar that is too narrow for the columns."""
        heads, *rows = self.rows
        return "\n".join(
            f"• {cell}" if column == 0 else f"    {head}: {cell}" if head else f"    {cell}"
            for row in rows or [heads]
            for column, (head, cell) in enumerate(zip(heads, row, strict=True))
            if cell
        )


Block = str | Code | Heading | Table


def draw(page: Page, markdown: str, most: int) -> bool:
    """Draw about `most` lines. True if some were left out."""
    for block in blocks(markdown):
        if most <= 0:
            return True
        if isinstance(block, Table) and (widths := _widths(page, block.rows[:most])):
            _draw_table(page.box(), block.rows[:most], widths)
            most -= len(block.rows)
            continue
        text = (
            block if isinstance(block, str) else block.as_list() if isinstance(block, Table) else block.text
        )
        if isinstance(block, Heading):
            page.layout.separator(factor=0.7)
        target = page.box() if isinstance(block, Code) else page
        if target.write(text, most=most):
            return True
        if isinstance(block, Heading):
            page.layout.separator(factor=0.3, type="LINE")
        most -= len(target.lines(text, most))
    return most < 0


@lru_cache(maxsize=128)
def blocks(markdown: str) -> tuple[Block, ...]:
    return tuple(block for block in _blocks(markdown.splitlines()) if block)


@lru_cache(maxsize=4096)
def plain(line: str) -> str:
    """Without the marks of emphasis, code and links."""
    return _INLINE.sub(_unmarked, line)


def _unmarked(found: re.Match[str]) -> str:
    if found[7] or found[8]:
        return " " if found[7] else html.unescape(found[8])
    if found[3]:
        return found[3] if found[3] == found[4] else f"{found[3]} ({found[4]})"
    return found[1] or found[2] or plain(found[6])


def _blocks(lines: list[str]) -> Iterator[Block]:
    prose: list[str] = []
    at = 0
    while at < len(lines):
        block: Block
        if fence := _FENCE.match(lines[at]):
            # While a reply streams in, its last fence is still open.
            ends = (end for end in range(at + 1, len(lines)) if lines[end].lstrip().startswith(fence[1]))
            end = next(ends, len(lines))
            block, at = Code("\n".join(lines[at + 1 : end])), end + 1
        elif "|" in lines[at] and at + 1 < len(lines) and _is_rule_row(lines[at + 1]):
            end = next((end for end in range(at + 2, len(lines)) if "|" not in lines[end]), len(lines))
            rows = [_cells(line) for line in (lines[at], *lines[at + 2 : end])]
            block, at = Table(tuple(zip(*zip_longest(*rows, fillvalue=""), strict=True))), end
        elif _HEADING.match(lines[at]):
            block, at = Heading(_prose(lines[at])), at + 1
        else:
            prose.append(_prose(lines[at]))
            at += 1
            continue
        yield "\n".join(prose).strip("\n")
        yield block
        prose = []
    yield "\n".join(prose).strip("\n")


def _is_rule_row(line: str) -> bool:
    return "|" in line and len(line) < _SPAN and _RULE_ROW.fullmatch(re.sub(" +", " ", line)) is not None


def _cells(line: str) -> list[str]:
    return [plain(cell.strip()) for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]


def _prose(line: str) -> str:
    if re.fullmatch(r"([-*_])( ?\1){2,}", line.strip()):
        return ""
    line = re.sub(r"^( *)[-*+] +", r"\1• ", line)
    line = re.sub(r"^( *• )\[([ xX])\] ", lambda found: found[1] + ("☐ " if found[2] == " " else "☑ "), line)
    return plain(re.sub(r"^(#{1,6} +|> ?)", "", line))


def _widths(page: Page, rows: tuple[tuple[str, ...], ...]) -> list[float] | None:
    """Of the columns, if all fit side by side."""
    widths = [max(map(page.measure, column)) + _CELL_GAP for column in zip(*rows, strict=True)]
    return widths if sum(widths) <= page.width - _CELL_GAP else None


def _draw_table(page: Page, rows: tuple[tuple[str, ...], ...], widths: list[float]) -> None:
    rest = page.layout
    for index, cells in enumerate(zip(*rows, strict=True)):
        split = rest.split(factor=widths[index] / sum(widths[index:]), align=True)
        column = split.column(align=True)
        column.scale_y = 0.8
        for number, cell in enumerate(cells):
            column.label(text=printable(cell) or " ", translate=False)
            if number == 0:
                column.separator(type="LINE")
        rest = split
