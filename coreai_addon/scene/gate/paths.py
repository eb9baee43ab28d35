"""Parses a data path such as `bpy.data.objects["Lamp"].location[2]`. Nothing in it is ever evaluated."""

import re
from typing import NamedTuple

from ...agent.errors import ToolError
from ...tools.names import quote

_LONGEST = 2000
_STEP = re.compile(
    r"""\s*(?: \.\s*(?P<name>[A-Za-z_]\w*)
    | \[\s*(?: (?P<index>-?\d{1,9})
        | "(?P<double>(?:[^"\\]|\\.)*)" | '(?P<single>(?:[^'\\]|\\.)*)' )\s*\] )""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f"}


class Step(NamedTuple):
    key: str | int
    # Written as `.key`, and not in brackets.
    dotted: bool


def parse(path: str) -> list[Step]:
    text = path.strip()
    if len(text) > _LONGEST:
        raise ToolError(f"A path may have at most {_LONGEST:,} characters.")
    text = text if text.startswith("[") else f".{text}"
    steps, place = [], 0
    while place < len(text):
        if not (found := _STEP.match(text, place)):
            raise ToolError(
                f"The path {quote(path)} cannot be read from {quote(text[place:].removeprefix('.'))} on. "
                'It holds only .names, ["names"] and [numbers], as in bpy.data.objects["Lamp"].location[2].'
            )
        steps.append(_step(found))
        place = found.end()
    return steps


def _step(found: re.Match[str]) -> Step:
    if found["name"]:
        return Step(found["name"], True)
    if found["index"]:
        return Step(int(found["index"]), False)
    text = found["double"] or found["single"] or ""
    return Step(re.sub(r"(?s)\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text), False)
