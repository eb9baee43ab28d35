"""OpenAI's Responses API, with nothing stored at the provider."""

from collections.abc import Iterable

from ..agent.jsondata import JsonObject
from ..agent.messages import AssistantMessage, Message, ToolMessage
from ..agent.model import Request
from .errors import HTTPStatusError
from .quirks import Quirk
from .wire import (
    Draft,
    Options,
    Prose,
    RawCall,
    Wire,
    count_usage,
    data_url,
    declare,
    declined,
    interleave,
    prose,
    replayed,
    serialise,
)


def write(request: Request, options: Options) -> JsonObject:
    body: JsonObject = {
        "model": options.model,
        "input": [item for message in request.messages for item in _items(message)],
        "stream": options.stream,
        "store": False,
    }
    if request.system:
        body["instructions"] = request.system
    if Quirk.NO_ENCRYPTED_REASONING not in options.quirks:
        body["include"] = ["reasoning.encrypted_content"]
    asked = {"effort": options.effort, "summary": "auto" if options.shows_reasoning else None}
    if reasoning := {key: value for key, value in asked.items() if value}:
        body["reasoning"] = reasoning
    if request.tools:
        # Strict mode, which is this API's default, would make the model fill in every optional field.
        body["tools"] = [
            {"type": "function", **declare(tool, options.quirks), "strict": False} for tool in request.tools
        ]
    if options.max_output_tokens:
        body["max_output_tokens"] = options.max_output_tokens
    if options.schema:
        body["text"] = {"format": {"type": "json_schema", "name": "step", "schema": options.schema}}
    return body


def _items(message: Message) -> Iterable[JsonObject]:
    if isinstance(message, AssistantMessage):
        fields = replayed(message).get("fields", {})
        said = {"type": "message", "role": "assistant", "content": message.text, **fields}
        calls = [
            {
                "type": "function_call",
                "call_id": call.id,
                "name": call.name,
                "arguments": serialise(call.arguments),
            }
            for call in message.calls
        ]
        return interleave(message, [said] if message.text else [], calls)
    text = message.text if isinstance(message, ToolMessage) else message.full_text
    pictures = [
        {"type": "input_image", "image_url": data_url(image), "detail": "auto"} for image in message.images
    ]
    content = [{"type": "input_text", "text": text}, *pictures] if pictures else text
    if isinstance(message, ToolMessage):
        return [{"type": "function_call_output", "call_id": message.call_id, "output": content}]
    return [{"type": "message", "role": "user", "content": content}]


def read(events: Iterable[JsonObject], draft: Draft) -> Prose:
    items: list[JsonObject] = []
    streamed = False
    # The call whose arguments are arriving. It is in `draft` meanwhile, so that a loop in them shows.
    writing: RawCall | None = None
    for event in events:
        kind = event.get("type")
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            streamed = True
            yield from prose(event["delta"])
        elif kind in ("response.reasoning_summary_text.delta", "response.reasoning_text.delta"):
            yield from prose(reasoning=event["delta"])
        elif kind == "response.reasoning_summary_part.added" and event.get("summary_index"):
            yield from prose(reasoning="\n\n")
        elif kind == "response.output_item.added" and event["item"].get("type") == "function_call":
            writing = RawCall(str(event["item"].get("call_id") or ""), str(event["item"].get("name") or ""))
            draft.calls.append(writing)
        elif kind == "response.function_call_arguments.delta" and writing:
            writing.add(event["delta"])
        elif kind == "response.output_item.done":
            items.append(event["item"])
            if writing and event["item"]["type"] == "function_call":
                draft.calls.pop()
                writing = None
            _keep(event["item"], draft)
        elif kind in ("response.completed", "response.incomplete", "response.failed") or "output" in event:
            response = event.get("response", event)
            _conclude(response, draft)
            draft.calls.clear()
            draft.replay.clear()
            for item in response.get("output") or items:
                _keep(item, draft)
                yield from _prose(item, text=not streamed, reasoning=response is event)


def _conclude(response: JsonObject, draft: Draft) -> None:
    if response.get("error"):
        raise HTTPStatusError(200, {"error": response["error"]})
    reason = (response.get("incomplete_details") or {}).get("reason") or response.get("status")
    if reason in ("content_filter", "failed", "cancelled"):
        raise declined(reason)
    draft.truncated = response.get("status") == "incomplete"
    draft.usage = count_usage(response.get("usage") or {}, "input_tokens", "output_tokens")
    draft.complete = True


def _keep(item: JsonObject, draft: Draft) -> None:
    if item["type"] == "function_call":
        call = RawCall(str(item.get("call_id") or ""), str(item["name"]))
        call.add(item.get("arguments"))
        draft.calls.append(call)
    elif item["type"] == "reasoning" and item.get("encrypted_content"):
        draft.keep_signed(
            {key: item.get(key) or [] for key in ("type", "id", "summary", "encrypted_content")},
            len(draft.calls),
        )
    elif item["type"] == "message" and item.get("phase"):
        draft.replay["fields"] = {"phase": item["phase"]}


def _prose(item: JsonObject, text: bool, reasoning: bool) -> Prose:
    for part in [*(item.get("summary") or ()), *(item.get("content") or ())]:
        if item["type"] == "message" and text:
            yield from prose(part.get("text") or part.get("refusal"))
        elif item["type"] == "reasoning" and reasoning:
            yield from prose(reasoning=part.get("text"))


WIRE = Wire("responses", write, read)
