"""Text that wraps. Blender's labels are single lines, so each line is measured with the interface's font."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import blf
from bpy.types import Context, UILayout

# Widths in pixels at an interface scale of 1.
ICON = 20
_PANEL_MARGINS = 62
_BOX_MARGINS = 12
_NARROWEST = 40
_LINE_SPACING = 0.8
# No line is longer, which bounds the measuring of a text without spaces.
_LINE_CHARS = 400
MOST_LINES = 400


@dataclass(frozen=True)
class Page:
    """A layout, and how wide it is. Blender settles that only after drawing, so it is worked out here."""

    layout: UILayout
    width: float
    scale: float
    points: float

    @classmethod
    def of(cls, layout: UILayout | None, context: Context) -> "Page":
        assert layout is not None
        assert context.preferences is not None
        # The scale is 0 where there is no window.
        scale = context.preferences.system.ui_scale or 1
        pixels = 300 * scale
        if region := context.region:
            # A region can be zoomed by itself, which its view's coordinates allow for.
            left, right = (region.view2d.region_to_view(x, 0)[0] for x in (0, region.width))
            pixels = right - left
        return cls(
            layout, pixels / scale - _PANEL_MARGINS, scale, context.preferences.ui_styles[0].widget.points
        )

    def within(self, layout: UILayout, less: float = 0) -> "Page":
        return Page(layout, self.width - less, self.scale, self.points)

    def box(self) -> "Page":
        return self.within(self.layout.box().column(), _BOX_MARGINS)

    def fits(self, text: str) -> bool:
        """Whether `text` is one line that a field of this width shows whole."""
        return "\n" not in text and self.measure(text) <= self.width - _BOX_MARGINS

    def measure(self, line: str) -> float:
        return _pixels(line[:_LINE_CHARS], self.points * self.scale) / self.scale

    def lines(self, text: str, most: int, indent: float = 0) -> tuple[str, ...]:
        """The first `most` lines of `text`, wrapped."""
        pixels = round(max(self.width - indent, _NARROWEST) * self.scale)
        return _lines(text[: most * _LINE_CHARS].strip("\n"), pixels, self.points * self.scale, most)

    def write(self, text: str, *, icon: Any = "NONE", dim: bool = False, most: int = MOST_LINES) -> bool:
        """Draw up to `most` lines of `text`. True if some were left out."""
        indent = 0 if icon == "NONE" else ICON + 6
        shown = self.lines(text, most + 1, indent)
        column = self.layout.column(align=True)
        column.scale_y, column.active = _LINE_SPACING, not dim
        is_cut = len(shown) > most
        for line in (*shown[: most - 1], _trailing_off(shown[most - 1])) if is_cut else shown:
            if line:
                column.label(text=line, icon=icon, translate=False)
                icon = "BLANK1" if indent else "NONE"
            else:
                column.separator()
        return is_cut


def button(
    layout: UILayout,
    operator: str,
    label: str = "",
    icon: Any = "NONE",
    *,
    flat: bool = False,
    **values: object,
) -> None:
    """A button for one of the add-on's operators."""
    given = layout.operator(f"coreai.{operator}", text=label, icon=icon, emboss=not flat, translate=False)
    for name, value in values.items():
        setattr(given, name, value)


def left(layout: UILayout) -> UILayout:
    """A row in which a flat button's text starts at the left, as a label's does."""
    row = layout.row(align=True)
    row.alignment = "LEFT"
    return row


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def wrap(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    """Lines that fit, broken at spaces, or anywhere in a word that is too long for one."""
    for paragraph in text.expandtabs(2).splitlines():
        rest = paragraph.rstrip()
        bullet = re.match(r" {0,8}(• |\d{1,2}\. )", rest)
        hanging = " " * (bullet.end() + 1) if bullet else ""
        while not (len(rest) <= _LINE_CHARS and fits(rest)):
            start = len(rest) - len(rest.lstrip())
            ends = range(1, min(len(rest), _LINE_CHARS) + 1)
            end = bisect_right(ends, False, key=lambda length: not fits(rest[:length]))
            if end <= start:
                rest = rest.lstrip()
                if start:
                    continue
                start, end = 0, 1
            space = rest.rfind(" ", start, end + 1)
            end = space if space > start else end
            yield rest[:end].rstrip()
            if not (rest := rest[end:].lstrip()):
                break
            rest = hanging + rest
        else:
            yield rest


def printable(text: str) -> str:
    """Without what Blender refuses in a string."""
    return text.replace("\0", "").encode(errors="replace").decode()


@lru_cache(maxsize=2048)
def _pixels(line: str, points: float) -> float:
    blf.size(0, points)
    measure: Any = blf.dimensions
    return float(measure(0, printable(line))[0])


def _trailing_off(line: str) -> str:
    return f"{(line.rpartition(' ')[0] or line[:-2]).rstrip('.,;:')}…"


@lru_cache(maxsize=512)
def _lines(text: str, pixels: int, points: float, most: int) -> tuple[str, ...]:
    lines = (line for paragraph in text.splitlines() for line in _paragraph(paragraph, pixels, points, most))
    return tuple(islice(lines, most))


# While a reply streams in, only its last paragraph is new.
@lru_cache(maxsize=2048)
def _paragraph(text: str, pixels: int, points: float, most: int) -> tuple[str, ...]:
    blf.size(0, points)
    measure: Any = blf.dimensions
    return tuple(islice(wrap(printable(text), lambda line: measure(0, line)[0] <= pixels), most)) or ("",)
