"""The forms in which models write a call into their text.

Every reader says where it stopped, also when it found no call, and reading goes on from there. That
keeps the time linear, and keeps a call that is quoted inside data from running.
"""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from . import jsondata
from .jsondata import Json, JsonObject
from .messages import ToolCall
from .partial_text import PartialText
from .tool import Tool

FORMAT_REMINDER = 'ERROR: Tool call not recognized. Use this format: {"name": "...", "arguments": {...}}'

_NAME = re.compile(r"[\w.-]*")
_STRING = r'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)'
_JSON_TOKEN = re.compile(_STRING + r"|[{}\[\]]|[\s,:\d.eE+-]++|true|false|null", re.S)
_LOOSE_TOKEN = re.compile(_STRING + r'|[{}\[\]]|[^"{}\[\]]++', re.S)
_OPENING = re.compile(r'\{\s*"(?:name|tool)"\s*:\s*"([\w.-]+)"')
_XML_END = re.compile(r"</function>|</tool_call>")
_XML_PARAMETER = re.compile(r"<parameter=([^<>]*)>")
_KEYWORDS = {"true": True, "false": False, "null": None}


class Found(NamedTuple):
    calls: list[ToolCall]
    end: int


class TextCalls:
    """Reads calls that name one of `tools`."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = {tool.name.casefold(): tool for tool in tools}
        # The text ended in the middle of a call.
        self.cut_short = False

    def tool(self, name: Json) -> Tool | None:
        return self.tools.get(name.casefold().removeprefix("functions.")) if isinstance(name, str) else None

    def read(self, source: PartialText, start: int) -> Found:
        if source.has("<tool_call>", start):
            found = self._unwrapped(source, source.skip(start + len("<tool_call>")))
        elif source.has("[TOOL_CALLS]", start):
            found = self._mistral(source, source.skip(start + len("[TOOL_CALLS]")))
        else:
            found = self._unwrapped(source, start)
        # The opening tag is often missing where the closing one is not.
        return Found(found.calls, source.skip_optional("</tool_call>", found.end)) if found.calls else found

    def read_arguments(self, name: str, source: PartialText, start: int) -> Found:
        """A call whose name came before the JSON of its arguments."""
        end, closed = self._span(source, start, loose=True) if source.has("{", start) else (start, False)
        self.cut_short |= end > start and not closed
        return Found([_call(name, source.text[start:end])] if closed else [], end)

    def read_keywords(self, reply: str) -> list[ToolCall]:
        """A whole reply of the form `tool(name=value)`. It is parsed, never evaluated."""
        try:
            return [self._keyword_call(statement) for statement in ast.parse(reply.strip()).body]
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            # The last two are how Python's parser refuses deep nesting.
            return []

    def _keyword_call(self, statement: ast.stmt) -> ToolCall:
        match statement:
            case ast.Expr(ast.Call(ast.Name(name), [], keywords)) if tool := self.tool(name):
                values = {
                    keyword.arg: ast.literal_eval(_JsonWords().visit(keyword.value)) for keyword in keywords
                }
                return ToolCall(tool.name, jsondata.loads(jsondata.dumps(values)), source="text")
        raise ValueError("not a call")

    def _unwrapped(self, source: PartialText, start: int) -> Found:
        if source.has("<function=", start):
            return self._xml(source, start + len("<function="))
        if source.has("{", start) or source.has("[", start):
            return self._json(source, start)
        return Found([], start)

    def _mistral(self, source: PartialText, start: int) -> Found:
        end = source.skip(start, _NAME)
        if end == start:
            return self._unwrapped(source, start)
        if tool := self.tool(source.text[start:end]):
            return self.read_arguments(tool.name, source, source.skip(source.skip_optional("[ARGS]", end)))
        return Found([], end)

    def _xml(self, source: PartialText, start: int) -> Found:
        body = source.skip(start, _NAME)
        tool = self.tool(source.text[start:body])
        if tool is None or not source.has(">", body):
            return Found([], body)
        closing = source.search(_XML_END, body)
        if closing is None:
            self.cut_short = True
            return Found([], len(source.text))
        lead, *parts = _XML_PARAMETER.split(source.text[body + 1 : closing.start()])
        if not parts:
            return Found([_call(tool.name, lead)], closing.end())
        arguments = {
            name.strip(): _typed(tool, name.strip(), value.strip().removesuffix("</parameter>").strip())
            for name, value in zip(parts[::2], parts[1::2], strict=True)
        }
        return Found([ToolCall(tool.name, arguments, source="text")], closing.end())

    def _json(self, source: PartialText, start: int) -> Found:
        end, closed = self._span(source, start, loose=False)
        opening = _OPENING.match(source.text, start, end)
        tool = self.tool(opening[1]) if opening else None
        if tool and not closed:
            end, closed = self._span(source, start, loose=True)
            self.cut_short |= not closed
        if not closed:
            return Found([], end)
        try:
            return Found(self._from_value(jsondata.loads(source.text[start:end], raw_newlines=True)), end)
        except ValueError as error:
            return Found([_broken(tool.name, error)] if tool else [], end)

    def _span(self, source: PartialText, start: int, *, loose: bool) -> tuple[int, bool]:
        """Where the brackets at `start` close, or else where the text stops looking like JSON."""
        token = _LOOSE_TOKEN if loose else _JSON_TOKEN
        position, depth = start, 0
        while match := token.match(source.text, position):
            first = source.text[position]
            depth += (first in "{[") - (first in "}]")
            position = match.end()
            if depth == 0:
                return position, True
        for word in _KEYWORDS:
            source.has(word, position)
        return position, False

    def _from_value(self, value: Json) -> list[ToolCall]:
        if isinstance(value, list):
            groups = [self._from_value(item) for item in value]
            return [call for group in groups for call in group] if all(groups) else []
        if not isinstance(value, dict):
            return []
        tool = self.tool(value.get("name")) or self.tool(value.get("tool"))
        keys = [key for key in ("arguments", "parameters") if key in value]
        if tool and keys:
            # A tool's definition has the same keys as a call of it.
            return [] if "description" in value else [_call(tool.name, value[keys[0]])]
        if tool := self.tool(value.get("tool")):
            return [_call(tool.name, {key: item for key, item in value.items() if key != "tool"})]
        return self._from_value(value.get("tool_calls") or value.get("function"))


class _JsonWords(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(_KEYWORDS[node.id]) if node.id in _KEYWORDS else node


def _call(name: str, arguments: Json) -> ToolCall:
    try:
        if isinstance(arguments, str):
            arguments = jsondata.loads(arguments.strip() or "{}", raw_newlines=True)
        if not isinstance(arguments, dict | None):
            raise ValueError("the arguments are not an object")
    except ValueError as error:
        return _broken(name, error)
    return ToolCall(name, arguments or {}, source="text")


def _broken(name: str, error: ValueError) -> ToolCall:
    return ToolCall(name, {}, source="text", problem=f"{FORMAT_REMINDER}\nThe JSON is broken: {error}.")


def _typed(tool: Tool, name: str, text: str) -> Json:
    """XML values are all text, so the schema says which of them are something else."""
    properties: JsonObject = tool.parameters.get("properties", {})
    if properties.get(name, {}).get("type", "string") != "string":
        with suppress(ValueError):
            return jsondata.loads(text)
    return text
