"""The table of families, compiled for searching text that is still arriving."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from ..partial_text import PartialText
from .families import FAMILIES, Header, Ignored, NamedCall, Quote, Section, Thought

T = TypeVar("T")

_WIDE = {"|": "\N{FULLWIDTH VERTICAL LINE}", "_": "\N{LOWER ONE EIGHTH BLOCK}"}
_NARROW = str.maketrans({wide: narrow for narrow, wide in _WIDE.items()})
_PLACEHOLDERS = {
    "{name}": r"(?P<name>[\w.-]{1,80}+)",
    "{key}": r"""(?P<key>[^<>"'/\s]{1,80}+)""",
    "{any}": r"(?P<any>[^<>{}]{0,80}?)",
    " ": r"\s*+",
    '"': r"""["']?""",
}
# Tags of families that the table lacks: whatever they are called, they speak of calls or arguments.
_CALL_WORDS = r"tool.?call|tool.?use|function.?call|invoke"
_ARGUMENT_WORDS = r"arg_key|parameter[= ]|DSML"
_LONGEST_TAG = 120
_TAG_REST = rf"[^<>\n]{{1,{_LONGEST_TAG}}}+(?:>|$)"
_UNFINISHED_TAG = re.compile(rf"<(?:[^<>\s][^<>\n]{{0,{_LONGEST_TAG}}})?\n?\Z")
UNKNOWN_TAG = rf"<(?=[^<>\s]{{0,24}}?(?ai:{_CALL_WORDS}|{_ARGUMENT_WORDS})){_TAG_REST}"
UNKNOWN_ARGUMENT = re.compile(_ARGUMENT_WORDS, re.I)
_UNKNOWN_CLOSING = rf"<(?=\|?/|[^<>\s]*?(?ai:end))(?=[^<>\s]{{0,24}}?(?ai:{_CALL_WORDS})){_TAG_REST}"


def fold(token: str) -> str:
    """One spelling for all the ways in which a token is written."""
    return token.translate(_NARROW).lower()


def _literal(text: str) -> str:
    return "".join(f"[{char}{_WIDE[char]}]" if char in _WIDE else re.escape(char) for char in text)


@cache
def pattern(template: str) -> re.Pattern[str]:
    """The expression for one of the table's patterns."""
    parts = re.split(r'(\{\w+\}|[ "])', template)
    return re.compile("".join(_PLACEHOLDERS.get(part) or _literal(part) for part in parts), re.I)


def any_of(tokens: Iterable[str]) -> str:
    """An expression for the longest of `tokens`. Only tags ignore case: `[think]` may be prose."""
    ordered = sorted(set(tokens), key=lambda token: (-len(token), token))
    options = [f"(?ai:{_literal(token)})" if token[0] == "<" else _literal(token) for token in ordered]
    starts = re.escape("".join(sorted({token[0] for token in ordered})))
    return f"(?=[{starts}])(?:{'|'.join(options)})"


class Tokens:
    """A set of tokens to search for, with the same result however the text is cut into chunks."""

    def __init__(self, tokens: Iterable[str]) -> None:
        tokens = list(tokens)
        self.expression = any_of(tokens)
        self._regex = re.compile(self.expression)
        self._prefixes = {fold(token[:size]) for token in tokens for size in range(1, len(token))}
        self._starts = re.compile(f"[{re.escape(''.join({token[0] for token in tokens}))}]")
        self._longest = max(map(len, tokens))

    def undecided(self, source: PartialText, start: int) -> int:
        """Where the text ends in what may become a token, or else its length."""
        text = source.text
        if not source.complete:
            for found in self._starts.finditer(text, max(start, len(text) - self._longest)):
                if fold(text[found.start() :]) in self._prefixes:
                    return found.start()
        return len(text)

    def search(self, text: str, start: int, end: int) -> re.Match[str] | None:
        return self._regex.search(text, start, end)


def unfinished_tag(source: PartialText, start: int) -> int:
    """Where the text ends in what may become an unknown tag, or else its length."""
    text = source.text
    found = (
        None if source.complete else _UNFINISHED_TAG.search(text, max(start, len(text) - 2 * _LONGEST_TAG))
    )
    return found.start() if found else len(text)


def _all(kind: type[T]) -> list[T]:
    return [markup for row in FAMILIES.values() for markup in row if isinstance(markup, kind)]


def _start(call: NamedCall | Section) -> str:
    """The fixed text that a call's opening begins with."""
    return re.split(r'[{"]| call:', call.opening)[0].rstrip()


_CALLS: list[NamedCall | Section] = [*_all(NamedCall), *_all(Section)]
_CALL_OPENINGS = [_start(call) for call in _CALLS]
# A closing bracket or fence means something only inside its own section.
_CALL_CLOSINGS = [call.closing for call in _CALLS if call.closing.endswith(">")]
_THOUGHT_OPENINGS = [token for thought in _all(Thought) for token in thought.openings]
_THOUGHT_CLOSINGS = [token for thought in _all(Thought) for token in thought.closings]
_KINDS = {
    "call": _CALL_OPENINGS,
    "call_end": _CALL_CLOSINGS,
    "thought": _THOUGHT_OPENINGS,
    "thought_end": _THOUGHT_CLOSINGS,
    "header": [header.opening for header in _all(Header)],
    "ignored": [token for ignored in _all(Ignored) for token in ignored.tokens],
    "fence": ["```", "~~~"],
}

# By folded token: what kind it is, the calls that it may open, and what closes the reasoning that it opens.
KIND = {fold(token): kind for kind, tokens in _KINDS.items() for token in tokens}
CALLS_OPENED = {
    token: [call for call in _CALLS if fold(_start(call)) == token] for token in map(fold, _CALL_OPENINGS)
}
THOUGHT_CLOSINGS = {fold(token): thought.closings for thought in _all(Thought) for token in thought.openings}

ALL = Tokens(token for tokens in _KINDS.values() for token in tokens)
THOUGHT_TAGS = Tokens([*_THOUGHT_OPENINGS, *_THOUGHT_CLOSINGS])
ANY_THOUGHT_CLOSING = tuple(_THOUGHT_CLOSINGS)
QUOTES = tuple(quote.token for quote in _all(Quote))
CALL_OPENING = re.compile(any_of(_CALL_OPENINGS))
CALL_CLOSING = re.compile(f"{any_of(_CALL_CLOSINGS)}|{_UNKNOWN_CLOSING}")
# Where markup that could not be read ends.
CALL_BOUNDARY = re.compile(
    f"(?P<closing>{CALL_CLOSING.pattern})|{any_of(token for token in _CALL_OPENINGS if token[0] in '<[]')}"
)
TRAILER = re.compile(rf"(?:\s++|{any_of(_KINDS['ignored'])})*+")


@cache
def token_set(*tokens: str) -> Tokens:
    return Tokens(tokens)
