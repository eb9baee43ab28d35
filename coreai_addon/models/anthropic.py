"""Anthropic's Messages API."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from ..agent.jsondata import JsonObject
from ..agent.messages import AssistantMessage, Image, Message, ToolMessage, Usage
from ..agent.model import Request
from .quirks import Quirk
from .wire import CACHE_MARK, Draft, Options, Prose, RawCall, Wire, declare, declined, interleave, prose

# The API has no default. This is for a model whose listing names no limit, and for a reply that is not
# streamed, which must come within the server's own time limit.
MAX_TOKENS = 16000
# For models that take a budget of tokens in place of an effort.
_THINKING_BUDGETS = {
    "minimal": 1024,
    "low": 2048,
    "medium": 6000,
    "high": 12000,
    "xhigh": 24000,
    "max": 48000,
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def headers(key: str) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}


def write(request: Request, options: Options) -> JsonObject:
    turns = groupby(request.messages, key=lambda item: "assistant" if item.kind == "assistant" else "user")
    contents = [(role, [block for message in run for block in _blocks(message)]) for role, run in turns]
    system = _text(request.system)
    if Quirk.NO_CACHE_CONTROL not in options.quirks:
        # One mark covers the tools and the system prompt, which never change. The marks on the last two
        # user turns write this round's cache and read the previous round's, however many calls lie between.
        for blocks in [system, *[blocks for role, blocks in contents if role == "user"][-2:]]:
            blocks[-1:] = [{**block, **CACHE_MARK} for block in blocks[-1:]]
    body: JsonObject = {
        "model": options.model,
        "max_tokens": _max_tokens(options),
        "messages": [{"role": role, "content": blocks} for role, blocks in contents],
        "stream": options.stream,
    }
    if system:
        body["system"] = system
    # Reasoning and the cache are bound to the tools, so they stay declared when no call is wanted.
    if tools := request.tools or request.withheld_tools:
        body["tools"] = [declare(tool, options.quirks, "input_schema") for tool in tools]
        if not request.tools:
            body["tool_choice"] = {"type": "none"}
    body |= _reasoning_fields(options)
    if options.schema:
        body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": options.schema}
    return body


def _max_tokens(options: Options) -> int:
    """Reasoning counts towards it, so the model gets all that it can use."""
    most = options.model_max_output or MAX_TOKENS
    return options.max_output_tokens or (most if options.stream else min(most, MAX_TOKENS))


def _reasoning_fields(options: Options) -> JsonObject:
    types, effort = options.thinking_types, options.effort
    always_thinks = "adaptive" in types and "disabled" not in types
    if effort == "none" and not always_thinks:
        return {"thinking": {"type": "disabled"}}
    if effort and types and "adaptive" not in types:
        budget = min(_THINKING_BUDGETS[effort], _max_tokens(options) * 3 // 4)
        fits = "enabled" in types and budget >= _THINKING_BUDGETS["minimal"]
        return {"thinking": {"type": "enabled", "budget_tokens": budget}} if fits else {}
    fields: JsonObject = {}
    if effort:
        fields["output_config"] = {"effort": "low" if effort in ("none", "minimal") else effort}
    # Where a model reasons only if it is asked to, asking would raise the cost unbidden.
    if options.shows_reasoning and (effort or always_thinks):
        fields["thinking"] = {"type": "adaptive", "display": "summarized"}
    return fields


def _blocks(message: Message) -> Iterable[JsonObject]:
    if isinstance(message, AssistantMessage):
        calls = [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
            for call in message.calls
        ]
        return interleave(message, _text(message.text), calls)
    pictures = [_picture(image) for image in message.images]
    if isinstance(message, ToolMessage):
        content = [*_text(message.text), *pictures] if pictures else message.text
        result = {"type": "tool_result", "tool_use_id": message.call_id, "content": content}
        return [result if message.ok else {**result, "is_error": True}]
    return [*pictures, *_text(message.full_text)] or _text("(empty)")


def _text(text: str) -> list[JsonObject]:
    return [{"type": "text", "text": text}] if text.strip() else []


def _picture(image: Image) -> JsonObject:
    source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
    return {"type": "image", "source": source}


def read(events: Iterable[JsonObject], draft: Draft) -> Prose:
    blocks: dict[int, list[JsonObject]] = {}
    calls: dict[int, RawCall] = {}
    counts: JsonObject = {}
    for event in _as_stream(events):
        kind = event.get("type")
        if kind in ("content_block_start", "content_block_delta"):
            part = event.get("content_block") or event["delta"]
            blocks.setdefault(event["index"], []).append(part)
            if part.get("type") == "tool_use":
                calls[event["index"]] = RawCall(str(part.get("id") or ""), str(part["name"]))
                draft.calls.append(calls[event["index"]])
            if call := calls.get(event["index"]):
                call.add(part.get("partial_json") or part.get("input") or None)
            yield from prose(part.get("text"), part.get("thinking"))
        elif kind in ("message_start", "message_delta"):
            usage = event.get("message", event).get("usage") or {}
            counts.update({key: count for key, count in usage.items() if count})
            reason = event.get("delta", {}).get("stop_reason")
            if reason == "refusal":
                raise declined(reason)
            draft.truncated |= reason in ("max_tokens", "model_context_window_exceeded")
        draft.complete |= kind == "message_stop"
    draft.usage = Usage(
        sum(int(counts.get(key, 0)) for key in _INPUT_COUNTS),
        int(counts.get("output_tokens", 0)),
        int(counts.get("cache_read_input_tokens", 0)),
        int(counts.get("output_tokens_details", {}).get("thinking_tokens") or 0),
    )
    for index, parts in blocks.items():
        if block := _signed(parts):
            draft.keep_signed(block, sum(other < index for other in calls))


def _as_stream(events: Iterable[JsonObject]) -> Iterator[JsonObject]:
    for event in events:
        if event.get("type") != "message":
            yield event
            continue
        for index, block in enumerate(event["content"]):
            yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "message_delta", "delta": event, "usage": event.get("usage")}
        yield {"type": "message_stop"}


def _signed(parts: list[JsonObject]) -> JsonObject | None:
    """A block of reasoning as it must be sent back."""
    start = parts[0]
    if start["type"] == "redacted_thinking":
        return {"type": "redacted_thinking", "data": start["data"]}
    joined = {key: "".join(part.get(key) or "" for part in parts) for key in ("thinking", "signature")}
    return {"type": "thinking", **joined} if start["type"] == "thinking" and joined["signature"] else None


WIRE = Wire("messages", write, read, headers)
