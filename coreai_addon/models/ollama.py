"""Ollama's own API, the only one of its two through which the context window can be set."""

from collections.abc import Iterable

from ..agent.jsondata import JsonObject, dumps
from ..agent.messages import AssistantMessage, Message, ToolMessage
from ..agent.model import Request
from .history import for_chat_template
from .quirks import Quirk
from .wire import Draft, Options, Prose, RawCall, Wire, count_usage, declare, prose, replayed


def write(request: Request, options: Options) -> JsonObject:
    messages = [_message(message) for message in for_chat_template(request, options.quirks)]
    if request.system and Quirk.NO_SYSTEM_ROLE not in options.quirks:
        messages.insert(0, {"role": "system", "content": request.system})
    limits = {"num_ctx": options.window, "num_predict": options.max_output_tokens}
    body: JsonObject = {
        "model": options.model,
        "messages": messages,
        "stream": options.stream,
        "options": {key: value for key, value in limits.items() if value},
        # An error, which the turn recovers from, instead of a prompt that has silently lost its start.
        "truncate": False,
    }
    if request.tools:
        body["tools"] = [
            {"type": "function", "function": declare(tool, options.quirks)} for tool in request.tools
        ]
    if options.schema:
        # Ollama cuts the grammar off at four times the schema's length, and then crashes on it. Optional
        # fields expand more than that, so the schema is padded. The model never sees it.
        body["format"] = {**options.schema, "description": " " * 4 * len(dumps(options.schema))}
    if options.effort:
        levels = {"none": False, "minimal": "low", "xhigh": "high", "max": "high"}
        body["think"] = levels.get(options.effort, options.effort)
    if options.direct:
        body["think"] = False
        body["options"]["temperature"] = 0
    return body


def _message(message: Message) -> JsonObject:
    if isinstance(message, ToolMessage):
        return {
            "role": "tool",
            "tool_call_id": message.call_id,
            "tool_name": message.name,
            "content": message.text,
        }
    if isinstance(message, AssistantMessage):
        calls = [
            {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.calls
        ]
        written = {"role": "assistant", "content": message.text, **replayed(message).get("fields", {})}
        return {**written, "tool_calls": calls} if calls else written
    pictures = {"images": [image.base64 for image in message.images]} if message.images else {}
    return {"role": "user", "content": message.full_text, **pictures}


def read(events: Iterable[JsonObject], draft: Draft) -> Prose:
    thinking: list[str] = []
    for event in events:
        message = event.get("message") or {}
        thinking.append(message.get("thinking") or "")
        yield from prose(message.get("content"), thinking[-1])
        for entry in message.get("tool_calls") or ():
            call = RawCall(str(entry.get("id") or ""), str(entry["function"].get("name") or ""))
            call.add(entry["function"].get("arguments"))
            draft.calls.append(call)
        if event.get("done"):
            draft.complete = True
            draft.truncated = event.get("done_reason") == "length"
            draft.usage = count_usage(event, "prompt_eval_count", "eval_count")
    if draft.calls and any(thinking):
        draft.replay["fields"] = {"thinking": "".join(thinking)}


WIRE = Wire("api/chat", write, read)
