"""Values as models write them inside call markup: JSON, Python's literals, or Gemma's bare keys.

They are parsed, never evaluated.
"""

import re

from ..jsondata import MAX_NESTING, Json, JsonObject, loads
from .tokens import QUOTES

_SPACE = re.compile(r"\s*+")
_QUOTE = re.compile("|".join(map(re.escape, QUOTES)))
_STRING = re.compile(r"""("{3}|'{3}|["'])((?:[^\\"']++|\\.|(?!\1)["'])*+)\1""", re.S)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})++|\\.", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"} | {char: char for char in "\\/'\""}
_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?")
_KEY = re.compile(r"[\w.-]++")
_WORD = re.compile(r"[^\W\d][\w .-]*+|#\w++")
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_BRACKETS = {"{": "}", "[": "]", "(": ")"}


class LiteralParser:
    """Reads from `position` on. Raises ValueError, and `position` is then where it went wrong."""

    def __init__(self, text: str, position: int) -> None:
        self._text = text
        self.position = position

    def value(self, depth: int = 0, *, bare_words: bool = False) -> Json:
        if depth > MAX_NESTING:
            raise ValueError(f"it is nested more than {MAX_NESTING} levels deep")
        if (first := self._peek()) == "{":
            return self.fields(depth)
        if first in _BRACKETS:
            self.position += 1
            items: list[Json] = []
            while not self._closes(_BRACKETS[first], bool(items)):
                items.append(self.value(depth + 1, bare_words=bare_words))
            return items
        if (text := self._string()) is not None:
            return text
        if number := self._take(_NUMBER):
            # Through JSON, which refuses a number that is too large to be finite.
            return int(number[0]) if number[0].lstrip("+-").isdigit() else loads(repr(float(number[0])))
        word = found[0].strip() if (found := self._take(_WORD)) else ""
        if word.lower() in _CONSTANTS or (word and bare_words):
            return _CONSTANTS.get(word.lower(), word)
        raise ValueError("a value was expected")

    def fields(self, depth: int = 0) -> JsonObject:
        """An object, or the keyword arguments in a call's round brackets."""
        closing = _BRACKETS[self._peek()]
        self.position += 1
        if closing == ")" and self._peek() == "{":
            only = self.fields(depth + 1)
            if not self._closes(closing, True):
                raise ValueError("one object was expected")
            return only
        fields: JsonObject = {}
        while not self._closes(closing, bool(fields)):
            quoted = self._string()
            bare = self._take(_KEY) if quoted is None else None
            separator = self._peek()
            if (quoted is None and bare is None) or separator not in (":", "="):
                raise ValueError("each argument needs a name")
            self.position += 1
            key = bare[0] if bare else quoted or ""
            fields[key] = self.value(depth + 1, bare_words=bool(bare) and separator == ":")
        return fields

    def _closes(self, closing: str, after_item: bool) -> bool:
        if after_item and self._peek() != closing:
            if self._peek() != ",":
                raise ValueError(f"a comma or {closing} was expected")
            self.position += 1
        closes = self._peek() == closing
        self.position += closes
        return closes

    def _string(self) -> str | None:
        if quote := self._take(_QUOTE):
            end = self._text.find(quote[0], quote.end())
            if end >= 0:
                self.position = end + len(quote[0])
                return self._text[quote.end() : end]
        elif self._peek() not in ("'", '"'):
            return None
        elif string := self._take(_STRING):
            return _ESCAPE.sub(_unescape, string[2])
        self.position = len(self._text)
        raise ValueError("a string is not closed")

    def _peek(self) -> str:
        self._take(_SPACE)
        return self._text[self.position : self.position + 1]

    def _take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self._text, self.position):
            self.position = found.end()
        return found


def _unescape(escape: re.Match[str]) -> str:
    return str(loads(f'"{escape[0]}"')) if len(escape[0]) > 2 else _ESCAPED.get(escape[0][1], escape[0])


def whole_value(text: str) -> Json:
    """Raises ValueError unless all of `text` is one value."""
    literal = LiteralParser(text, 0)
    value = literal.value()
    if text[literal.position :].strip():
        raise ValueError("text follows the value")
    return value
