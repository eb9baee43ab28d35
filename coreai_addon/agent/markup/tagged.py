"""Arguments that are written as tags around plain text. Nothing in the text is escaped."""

import re
from contextlib import suppress
from functools import cache

from ..jsondata import MAX_NESTING, Json, JsonObject
from ..tool import Tool
from .families import Tags
from .literals import whole_value
from .tokens import CALL_CLOSING, pattern

_CDATA = re.compile(r"<!\[CDATA\[(.*)\]\]>", re.S)
_DECLARED_TYPED = re.compile(r"""string=["']?false|type=["']?+(?!string)""")


def read_tagged(tool: Tool, tags: Tags, call_opening: str, text: str, start: int) -> tuple[JsonObject, int]:
    """The arguments from `start` on, and where the last one ends."""
    if "{key}" in tags.closing:
        elements, end = _elements(tags, text, start, 0)
        return {key: _typed(tool, key, value) for key, value in elements}, end
    arguments: JsonObject = {}
    position = start
    while opening := pattern(f" {tags.opening}").match(text, position):
        boundary = _value_boundary(tags, call_opening).search(text, opening.end())
        end = position = boundary.start() if boundary else len(text)
        if boundary and boundary["closing"]:
            position = boundary.end()
        elif closing := CALL_CLOSING.search(text, opening.end(), end):
            # Models often leave the last value open.
            end = position = closing.start()
        declared = bool(_DECLARED_TYPED.search(opening.groupdict().get("any", "")))
        arguments[opening["key"]] = _typed(tool, opening["key"], text[opening.end() : end], declared)
    return arguments, position


@cache
def _value_boundary(tags: Tags, call_opening: str) -> re.Pattern[str]:
    later = "|".join(pattern(template).pattern for template in (tags.opening, call_opening))
    unnamed = re.sub(r"\?P<\w+>", "?:", later)
    return re.compile(f"(?P<closing>{pattern(tags.closing).pattern})|{unnamed}", re.I)


def _elements(tags: Tags, text: str, position: int, depth: int) -> tuple[list[tuple[str, Json]], int]:
    elements: list[tuple[str, Json]] = []
    while depth < MAX_NESTING and (opening := pattern(f" {tags.opening}").match(text, position)):
        children, end = _elements(tags, text, opening.end(), depth + 1)
        closing = pattern(tags.closing).search(text, end)
        if closing is None:
            return elements, len(text)
        values = [(key, _guessed(value) if isinstance(value, str) else value) for key, value in children]
        if not children:
            elements.append((opening["key"], text[opening.end() : closing.start()]))
        elif all(key == "item" for key, _ in children):
            elements.append((opening["key"], [value for _, value in values]))
        else:
            elements.append((opening["key"], dict(values)))
        position = closing.end()
    return elements, position


def _typed(tool: Tool, key: str, value: Json, declared: bool = False) -> Json:
    """The tool's schema, or the tag's own attributes, say which texts stand for something else."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    if quoted := _CDATA.fullmatch(text):
        return quoted[1]
    kind = tool.parameters.get("properties", {}).get(key, {}).get("type")
    if declared or (kind != "string" if kind else text.startswith(("{", "["))):
        return _guessed(text)
    return text


def _guessed(text: str) -> Json:
    with suppress(ValueError):
        return whole_value(text)
    return text
