"""A call's arguments, put together from the fragments in which a server streamed them.

Fragments are meant to be joined. Gateways also send all of the arguments so far in each one, send the whole
again at the end, pad with `{}`, or run several calls together. Each of those is tried only where plain
joining gives no JSON, so a fragment that happens to repeat the one before it is never lost.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from ..agent.jsondata import Json, JsonObject, load_at, loads

# White space, and the tokens of a model's own format that leak after its arguments.
_PADDING = re.compile(r"(?:\s++|<\|?/?[\w:]{1,40}\|?>)*+")


def assemble(fragments: Sequence[str]) -> list[JsonObject]:
    """The arguments of each call that the fragments hold: nearly always one. Raises ValueError."""
    try:
        return [_as_object(loads("".join(fragments).strip() or "{}"))]
    except ValueError:
        for text in _other_readings([fragment for fragment in fragments if fragment]):
            with suppress(ValueError):
                return _distinct(_objects(text))
        raise


def _other_readings(fragments: list[str]) -> Iterator[str]:
    yield "".join(fragments)
    # A fragment that starts with all that came before it takes its place.
    text = ""
    for fragment in fragments:
        text = fragment if fragment.startswith(text) or text.strip() == "{}" else text + fragment
    yield text
    if fragments[::2] == fragments[1::2]:
        yield "".join(fragments[::2])


def _objects(text: str) -> list[JsonObject]:
    objects: list[JsonObject] = []
    position = 0
    while (padding := _PADDING.match(text, position)) and padding.end() < len(text):
        value, position = load_at(text, padding.end())
        objects.append(_as_object(value))
    return objects


def _distinct(objects: list[JsonObject]) -> list[JsonObject]:
    """Without those that the next one only repeats or completes."""
    filled = [arguments for arguments in objects if arguments]
    earlier = [arguments for arguments, following in pairwise(filled) if not _completes(following, arguments)]
    return [*earlier, *filled[-1:]] or [{}]


def _completes(later: JsonObject, earlier: JsonObject) -> bool:
    return all(key in later and later[key] == value for key, value in earlier.items())


def _as_object(value: Json) -> JsonObject:
    if isinstance(value, str):
        value = loads(value or "{}")
    if not isinstance(value, dict | None):
        raise ValueError("an object was expected")
    return value or {}
