"""Tools for a model without tool support.

The tools are described in the prompt, and the server's JSON-schema output holds each reply to one
well-formed call or one message for the user. The turn loop sees ordinary calls and plain text.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from ..agent.events import Reasoning, Text
from ..agent.jsondata import Json, JsonObject, dumps
from ..agent.messages import AssistantMessage, Message, ToolMessage, UserMessage
from ..agent.model import Request
from ..agent.tool import Tool
from .wire import Draft, Prose, RawCall

_RULES = """Answer with one JSON object and nothing else.
To use a tool: {"name":TOOL,"arguments":{...}}. Give only the arguments that the request calls for.
When the request is done, or needs no tool: {"reply":TEXT}.

Tools (* marks a required argument):"""
_REPLY_ONLY = 'Answer with one JSON object and nothing else: {"reply":TEXT}.'
_REPLY_START = re.compile(r'\s*\{\s*"reply"\s*:\s*"')
_CALL_START = re.compile(r'\s*\{\s*"name"\s*:\s*"([^"\\]*)"')
# Whole characters of a JSON string. Half a surrogate pair waits for its other half.
_CHARACTERS = re.compile(
    r'(?:[^"\\]+|\\[^u]|\\u[dD][89abAB]\w\w\\u\w{4}|\\u(?![dD][89abAB])\w{4})*+', re.ASCII
)


def schema(tools: Sequence[Tool]) -> JsonObject:
    calls = [
        _record(
            name={"const": tool.name},
            arguments={"anyOf": [*map(_closed, tool.variants or [tool.parameters])]},
        )
        for tool in tools
    ]
    return {"anyOf": [*calls, _record(reply={"type": "string"})]}


def _record(**properties: JsonObject) -> JsonObject:
    return _closed({"type": "object", "properties": properties, "required": list(properties)})


def _closed(node: JsonObject) -> JsonObject:
    """The schema with no room for other fields, and without descriptions, which the model never sees."""
    closed = {key: value for key, value in node.items() if key != "description"}
    if "items" in node:
        closed["items"] = _closed(node["items"])
    if node.get("properties"):
        closed["properties"] = {name: _closed(field) for name, field in node["properties"].items()}
        closed["additionalProperties"] = False
    elif node.get("type") == "object":
        # An object that names no fields is a free one, and llama.cpp takes silence for "none".
        closed.setdefault("additionalProperties", True)
    return closed


def applies(request: Request) -> bool:
    """A model that has been making calls is held to the form even when it has no tools left to call."""
    made_calls = any(isinstance(message, ToolMessage) for message in request.messages)
    return not request.form and bool(request.tools or made_calls)


def rewrite(request: Request) -> Request:
    """The same conversation with no native tools, calls or results in it."""
    examples = list(_worked_examples(request.tools))
    rules = [_RULES, *map(_describe, request.tools)] if request.tools else [_REPLY_ONLY]
    if examples:
        rules.append(f"The first {len(examples)} messages are examples of the form, and did not happen.")
    system = "\n".join([request.system, "", *rules]).strip()
    return Request(system, (*examples, *_plain(request.messages)))


def _describe(tool: Tool) -> str:
    """What a model with tool support is told, in fewer tokens. The variants reach it as the schema."""
    fields = []
    for name, field in tool.parameters.get("properties", {}).items():
        # A schema lists the actions only while they fit into it.
        actions = tool.aliases if name == "action" else ()
        choices = [str(choice) for choice in field.get("enum", actions)]
        told = all(choice in tool.description for choice in choices)
        mark = "*" if name in tool.parameters.get("required", ()) else ""
        fields.append(f"{name}{mark}" if told else f"{name}{mark}={'|'.join(choices)}")
    return f"- {tool.name}({', '.join(fields)}): {tool.description}"


def _worked_examples(tools: Sequence[Tool]) -> Iterator[Message]:
    for tool in tools:
        for example in tool.examples:
            yield UserMessage(example.request)
            yield AssistantMessage(_call(tool.name, example.arguments))
            yield UserMessage(_result(tool.name, True, "{}"))
            yield AssistantMessage(dumps({"reply": "Done."}))


def _plain(messages: Iterable[Message]) -> Iterator[Message]:
    for message in messages:
        if isinstance(message, UserMessage):
            # A small model follows the examples best when the request stands alone, as theirs do.
            if message.context:
                yield UserMessage(message.context)
                yield AssistantMessage(dumps({"reply": "Noted."}))
            yield UserMessage(message.text, message.images)
        elif isinstance(message, ToolMessage):
            yield UserMessage(_result(message.name, message.ok, message.text), message.images)
        else:
            calls = "\n".join(_call(call.name, call.arguments) for call in message.calls)
            yield AssistantMessage(calls or dumps({"reply": message.text}))


def _call(name: str, arguments: JsonObject) -> str:
    return dumps({"name": name, "arguments": arguments})


def _result(name: str, ok: bool, text: str) -> str:
    if ok:
        return f"{name} succeeded: {text}\nIf that completes the request, reply."
    return f"{name} failed: {text}\nMend the call."


def read(pieces: Iterable[Text | Reasoning], draft: Draft) -> Prose:
    """Stream a reply's text and put a call into `draft`. Other text passes, for the loop to scan."""
    stream = iter(pieces)
    head = ""
    for piece in stream:
        if isinstance(piece, Reasoning):
            yield piece
            continue
        head += piece.text
        if start := _REPLY_START.match(head):
            yield from _reply(head[start.end() :], stream)
            return
        if start := _CALL_START.match(head):
            yield from _take_call(start[1], head + "".join(_texts(stream)), draft)
            return
        if len(head) > 200 or head.lstrip()[:1] not in "{":
            break
    if head:
        yield Text(head)
    yield from stream


def _texts(pieces: Iterable[Text | Reasoning]) -> Iterator[str]:
    return (piece.text for piece in pieces if isinstance(piece, Text))


def _reply(pending: str, stream: Iterator[Text | Reasoning]) -> Prose:
    texts = _texts(stream)
    more: str | None = ""
    while more is not None:
        pending += more
        whole = _CHARACTERS.match(pending)
        if whole and whole[0]:
            yield Text(_unescape(whole[0]))
            pending = pending[whole.end() :]
        if pending.startswith('"'):
            pending = '"'
        more = next(texts, None)


def _unescape(characters: str) -> str:
    try:
        return str(json.loads(f'"{characters}"', strict=False))
    except ValueError:
        return characters


def _take_call(name: str, text: str, draft: Draft) -> Prose:
    try:
        call: Json = json.loads(text, strict=False)
    except ValueError:
        call = {}
    if "arguments" not in call and not draft.truncated:
        yield Text(text)
        return
    draft.calls.append(RawCall(name=name))
    draft.calls[-1].add(call.get("arguments"))
