"""Turns a response body into JSON objects, be it server-sent events, JSON lines or one document.

The format is told from the content, because servers mislabel it and ignore the `stream` flag.
"""

import json
from collections.abc import Iterable, Iterator

from ..agent.jsondata import Json, JsonObject
from .errors import HTTPStatusError, InvalidResponse, TruncatedResponse

# Stands for the `[DONE]` line.
DONE: JsonObject = {"type": "[DONE]"}
# Follows the last event when HTTP's own framing shows that the body is complete.
WHOLE: JsonObject = {"type": "[WHOLE]"}


def decode(chunks: Iterable[bytes]) -> Iterator[JsonObject]:
    """Raises HTTPStatusError for an error inside the body."""
    pending: list[str] = []
    in_event = False
    for line in _lines(chunks):
        if line.startswith((":", "event:", "id:", "retry:")):
            continue
        if not line:
            if pending and in_event:
                yield _checked(_parse(pending), pending)
                pending = []
            continue
        in_event = line.startswith(("data:", "error:"))
        text = f'{{"error":{line[6:]}}}' if line.startswith("error:") else line.removeprefix("data:").strip()
        if text == "[DONE]":
            yield DONE
            return
        if not pending and (value := _parse([text])) is not None:
            yield _checked(value, [text])
        elif text:
            pending.append(text)
    if pending:
        value = _parse(pending)
        if value is None and (in_event or pending[0].startswith("{")):
            raise TruncatedResponse
        yield _checked(value, pending)


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """Split before decoding: a character may span chunks, and U+2028 in a string ends no line."""
    start: list[bytes] = []
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*start, end]).decode("utf-8-sig", "replace").strip()
            start = []
        start.append(rest)
    if last := b"".join(start).decode("utf-8-sig", "replace").strip():
        yield last


def _parse(lines: list[str]) -> Json:
    try:
        return json.loads("\n".join(lines), strict=False)
    except (ValueError, RecursionError):
        return None


def _checked(value: Json, lines: list[str]) -> JsonObject:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, dict):
        raise InvalidResponse(
            "a web page" if lines[0].startswith("<") else "something other than a JSON object"
        )
    if value.get("error"):
        raise HTTPStatusError(200, value)
    if "error" in (value.get("type"), value.get("object")):
        raise HTTPStatusError(200, {"error": value})
    return value
