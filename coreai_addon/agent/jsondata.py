"""JSON as it crosses our boundaries: finite numbers and bounded nesting."""

import json
import math
from typing import Any, TypeAlias

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]

MAX_NESTING = 64


def dumps(value: Json) -> str:
    """Compact, on one line, with non-English text left readable."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # Half of a surrogate pair stays an escape, as nothing could encode it.
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def loads(text: str, *, raw_newlines: bool = False) -> Json:
    """Decode `text`. Raises ValueError, which is a JSONDecodeError where there is a position."""
    try:
        value = json.loads(text, parse_float=_finite, parse_constant=_finite, strict=not raw_newlines)
    except RecursionError:
        raise _too_deep() from None
    check_nesting(value)
    return value


def load_at(text: str, start: int) -> tuple[Json, int]:
    """The value that starts at `start`, and where it ends. Raises as `loads` does."""
    try:
        value, end = json.JSONDecoder(parse_float=_finite, parse_constant=_finite).raw_decode(text, start)
    except RecursionError:
        raise _too_deep() from None
    check_nesting(value)
    return value, end


def check_nesting(value: Json) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise _too_deep()


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text} is not a finite number; write an ordinary number")
    return number


def _too_deep() -> ValueError:
    return ValueError(f"JSON is nested more than {MAX_NESTING} levels deep; flatten it")
