"""Reads the calls that a model writes into its text: in a family's markup, as JSON, or as Python.

Every reader says where it stopped, also when it found no call, and reading goes on from there. That
keeps the time linear, and keeps a call that is quoted inside data from running.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..jsondata import loads
from ..messages import ToolCall
from ..partial_text import PartialText
from ..tool import Tool
from . import tokens
from .families import NamedCall, Section
from .json_calls import NAME_KEYS, ToolNames, calls_in, imitates_call
from .literals import LiteralParser
from .tagged import read_tagged

_NAME = re.compile(r"[\w.-]*")
_LINE = re.compile(r".*")
_SEPARATORS = re.compile(r"[\s,;]*")
_STRAY = re.compile(r"[;}]*")
_FENCE = re.compile(r"\s*+```\w*+")
_UNKNOWN_TAG = re.compile(tokens.UNKNOWN_TAG)
_PYTHON_CALL = re.compile(r"(print\(\s*+)?([\w.]{1,80}+)\(")
_SENTENCE_GOES_ON = re.compile(r"[.,;)]| (?P<word>\w++)[ .,]")
_STRING = r'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)'
_JSON_TOKEN = re.compile(_STRING + r"|[{}\[\]]|[\s,:\d.eE+-]++|true|false|null", re.S)
_LOOSE_TOKEN = re.compile(_STRING + r'|[{}\[\]]|[^"{}\[\]]++', re.S)
_JSON_OPENING = re.compile(
    rf"""\[?\s*+\{{\s*+(?:["']?type["']?:\s*+["']function["'],\s*+["']?function["']?:\s*+\{{\s*+)?"""
    rf"""["']?(?P<key>{"|".join(NAME_KEYS)}|action)["']?\s*+:\s*+["'](?P<name>[\w.-]++)["']"""
    r"""(?P<arguments>\s*+,\s*+["']?(?:arguments|parameters)\b)?"""
)
_CUT_IN_NAME = re.compile(r'\{\s*+"name"\s*+:\s*+"[\w.-]*+\Z')
# How much of a call's start it takes to tell it from prose.
_OPENING_CHARS = 160


class Found(NamedTuple):
    """What the text up to `end` is. With nothing else set, it is ordinary text."""

    end: int
    calls: tuple[ToolCall, ...] = ()
    # It is markup, which is never shown.
    markup: bool = False
    # It holds an attempt at a call that cannot run.
    unreadable: bool = False

    @property
    def hidden(self) -> bool:
        return bool(self.calls) or self.markup or self.unreadable


class TextCalls:
    """Reads calls that name one of `tools`, or one of their actions."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.names = ToolNames(tools)

    def read_all(self, source: PartialText) -> Found:
        """The run of calls, in any form, that a complete text starts with."""
        calls: list[ToolCall] = []
        position, unreadable = 0, False
        while position < len(source.text):
            found = self.read_markup(source, position)
            if found.end == position:
                found = self.read_python(source, position, first=False)
            if found.end == position and source.text[position] in "{[":
                found = self.read_json(source, position)
            if not found.hidden:
                break
            calls += found.calls
            position, unreadable = source.skip(found.end), unreadable or found.unreadable
        return Found(position, tuple(calls), unreadable=unreadable)

    def read_markup(self, source: PartialText, start: int, *, in_prose: bool = False) -> Found:
        """What the tag at `start` opens. Calls run only after the reply, so this waits for its end."""
        text = source.text
        opening = tokens.CALL_OPENING.match(text, start)
        forms = tokens.CALLS_OPENED[tokens.fold(opening[0])] if opening else []
        if opening and all(isinstance(form, NamedCall) and form.ambiguous for form in forms):
            call = source.match(_NAME, opening.end(), _OPENING_CHARS)
            if not (call and self.names.find(call[0]) and text.startswith(("{", "("), call.end())):
                return Found(opening.end())
        source.wait()
        for form in forms:
            head = tokens.pattern(form.opening).match(text, start) if isinstance(form, NamedCall) else None
            if head and isinstance(form, NamedCall) and self.names.find(head["name"]):
                return self.read_arguments(head["name"], source, head.end(), form)
        if not (tag := opening or _UNKNOWN_TAG.match(text, start)):
            return Found(start)
        if tokens.CALL_CLOSING.match(text, start):
            return Found(tag.end(), markup=True)
        if in_prose and self._is_mention(text, tag.end()):
            return Found(tag.end())
        if not opening and tokens.UNKNOWN_ARGUMENT.search(tag[0]):
            return _unreadable(text, tag.end(), empty=tag.end() == len(text))
        closing = next((form.closing for form in forms if isinstance(form, Section)), "")
        return self._section(source, tag.end(), closing)

    def read_arguments(
        self, name: str, source: PartialText, start: int, form: NamedCall | None = None
    ) -> Found:
        """A call whose name came before its arguments. Needs the whole reply."""
        text, tool = source.text, self.names.find(name)
        fence = _FENCE.match(text, start)
        body = source.skip(fence.end() if fence else start)
        if tool and text.startswith(("{", "("), body):
            literal = LiteralParser(text, body)
            try:
                arguments = literal.fields()
            except ValueError as error:
                return self._broken(name, error, text, literal.position)
            end = source.skip_optional("```", literal.position) if fence else literal.position
        elif tool and form:
            arguments, end = (
                read_tagged(tool, form.tags, form.opening, text, body) if form.tags else ({}, body)
            )
            # Only the closing tag shows that no argument is missing.
            if not tokens.CALL_CLOSING.match(text, source.skip(end)):
                return _unreadable(text, end)
        else:
            return _unreadable(text, body)
        calls = calls_in({"name": name, "arguments": arguments}, self.names)
        return Found(_after_closings(source, end), tuple(calls), unreadable=not calls)

    def read_json(self, source: PartialText, start: int) -> Found:
        """Bare JSON, which may be a call, an attempt at one, or data."""
        end, closed = _span(source, start, _JSON_TOKEN)
        opening = source.match(_JSON_OPENING, start, end - start if closed else _OPENING_CHARS)
        meant = opening is not None and self._is_meant(opening)
        if meant and not closed:
            end, closed = _span(source, start, _LOOSE_TOKEN)
        if not closed:
            return Found(
                end,
                unreadable=meant
                or (end == len(source.text) and bool(_CUT_IN_NAME.match(source.text, start))),
            )
        try:
            value = loads(source.text[start:end], raw_newlines=True)
        except ValueError as error:
            if meant and opening and opening["key"] != "action" and "'" not in opening[0]:
                return Found(_after_closings(source, end), (self.names.broken_call(opening["name"], error),))
            return Found(end, unreadable=meant)
        if calls := calls_in(value, self.names):
            return Found(_after_closings(source, end), tuple(calls))
        return Found(end, unreadable=imitates_call(value, self.names))

    def read_python(self, source: PartialText, start: int, *, first: bool) -> Found:
        """`tool(key=value)` at the start of a line, alone or in a list. `first`: no text came before it."""
        listed = source.has("[", start)
        name_end = source.skip(start + listed, _NAME)
        name = source.text[start + listed : name_end]
        if not self.names.find(name):
            return Found(start)
        # What is left of a family's form where a server drops its special tokens.
        if not listed and (first or self.names.is_tool(name)) and source.has("{", source.skip(name_end)):
            source.wait()
            return self.read_arguments(name, source, name_end)
        if not source.has("(", name_end):
            return Found(start)
        source.wait()
        text = source.text
        found = self._python_calls(source, start)
        # An action's name followed by a bracket may be a line of Lua, or of prose.
        certain = listed or self.names.is_tool(name)
        line_end = source.skip(found.end, _LINE)
        rest = text[found.end : line_end].strip()
        trailer = tokens.TRAILER.match(text, found.end)
        ends_reply = trailer is not None and trailer.end() == len(text)
        if found.unreadable:
            meant = (certain or first) and (not rest or rest.endswith((")", "]", ",")))
            return Found(line_end, unreadable=meant)
        if (ends_reply and (certain or first)) or (listed and not rest):
            return found
        return Found(found.end, unreadable=certain and not rest)

    def _is_mention(self, text: str, tag_end: int) -> bool:
        """A sentence goes on after the tag, and nothing closes it."""
        sentence = _SENTENCE_GOES_ON.match(text, tag_end)
        if sentence is None or self.names.is_tool(sentence["word"]):
            return False
        boundary = tokens.CALL_BOUNDARY.search(text, tag_end)
        return not (boundary and boundary["closing"])

    def _is_meant(self, opening: re.Match[str]) -> bool:
        if opening["key"] == "action":
            return self.names.is_action(opening["name"])
        name = opening["name"]
        return self.names.is_tool(name) or bool(opening["arguments"] and self.names.find(name))

    def _section(self, source: PartialText, start: int, closing: str) -> Found:
        """The calls after an opening tag, up to its closing or to further markup."""
        text = source.text
        fence = _FENCE.match(text, start) if closing != "```" else None
        position = end = source.skip(fence.end() if fence else start)
        calls: list[ToolCall] = []
        while (found := self._section_item(source, position)).calls and not found.unreadable:
            calls += found.calls
            end, position = found.end, source.skip(found.end, _SEPARATORS)
        if found.unreadable:
            rest = _unreadable(text, found.end)
            return rest._replace(calls=(*calls, *found.calls), unreadable=not found.calls)
        if calls:
            end = source.skip_optional("```", end) if fence else end
            return Found(
                _after_closings(source, source.skip_optional(closing, end) if closing else end), (*calls,)
            )
        nested = tokens.CALL_BOUNDARY.match(text, position) or _UNKNOWN_TAG.match(text, position)
        if nested and not tokens.CALL_CLOSING.match(text, position):
            return Found(position, markup=True)
        return _unreadable(text, position, empty=bool(nested) or position == len(text))

    def _section_item(self, source: PartialText, start: int) -> Found:
        text = source.text
        inner = source.skip(start + text.startswith("[", start))
        if _PYTHON_CALL.match(text, inner):
            return self._python_calls(source, start)
        if not text.startswith("{", inner):
            return Found(start)
        literal = LiteralParser(text, start)
        try:
            calls = calls_in(literal.value(), self.names, in_markup=True)
        except ValueError as error:
            opening = _JSON_OPENING.match(text, start)
            if opening and opening["key"] != "action" and self.names.find(opening["name"]):
                broken = self._broken(opening["name"], error, text, literal.position)
                return Found(literal.position, broken.calls, unreadable=True)
            calls = []
        return Found(literal.position, tuple(calls), unreadable=not calls)

    def _python_calls(self, source: PartialText, start: int) -> Found:
        text = source.text
        listed = text.startswith("[", start)
        end = position = source.skip(start + listed)
        calls: list[ToolCall] = []
        while (call := _PYTHON_CALL.match(text, position)) and self.names.find(call[2]):
            literal = LiteralParser(text, call.end() - 1)
            try:
                calls.append(self.names.call(call[2], literal.fields()))
            except ValueError:
                return Found(literal.position, unreadable=True)
            end = source.skip_optional(")", literal.position) if call[1] else literal.position
            position = source.skip(end, _SEPARATORS)
        if not calls or (listed and not text.startswith("]", position)):
            return Found(position, unreadable=True)
        return Found(position + 1 if listed else end, tuple(calls))

    def _broken(self, name: str, error: ValueError, text: str, position: int) -> Found:
        """A call that was cut off is only an attempt. One that is malformed gets the reason as its result."""
        rest = _unreadable(text, position)
        return Found(rest.end, (self.names.broken_call(name, error),)) if position < len(text) else rest


def _unreadable(text: str, start: int, *, empty: bool = False) -> Found:
    """Markup that cannot be read reaches to its closing tag, or else to the next call."""
    boundary = tokens.CALL_BOUNDARY.search(text, start)
    end = len(text) if boundary is None else boundary.end() if boundary["closing"] else boundary.start()
    return Found(end, markup=True, unreadable=not empty)


def _after_closings(source: PartialText, end: int) -> int:
    """Past the closing tags that follow a call. Its opening tag is often missing where they are not."""
    end = source.skip(end, _STRAY)
    while source.text.startswith(("<", "]"), position := source.skip(end)):
        source.wait()
        if not (closing := tokens.CALL_CLOSING.match(source.text, position)):
            break
        end = closing.end()
    return end


def _span(source: PartialText, start: int, token: re.Pattern[str]) -> tuple[int, bool]:
    """Where the brackets at `start` close, or else where the text stops looking like JSON."""
    position, depth = start, 0
    while match := token.match(source.text, position):
        first = source.text[position]
        depth += (first in "{[") - (first in "}]")
        position = match.end()
        if depth == 0:
            return position, True
    for word in ("true", "false", "null"):
        source.has(word, position)
    return position, False
