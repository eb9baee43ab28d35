"""OpenAI's Chat Completions, as the many servers that imitate it speak it."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ..agent.jsondata import Json, JsonObject
from ..agent.messages import AssistantMessage, Message, ToolMessage
from ..agent.model import Request
from .decoding import DONE, WHOLE
from .errors import HTTPStatusError
from .history import for_chat_template
from .quirks import Quirk
from .wire import (
    CACHE_MARK,
    Draft,
    Options,
    Prose,
    RawCall,
    Wire,
    count_usage,
    data_url,
    declare,
    declined,
    prose,
    replayed,
    serialise,
)

# What Gemini documents for calls that it did not write itself.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_DECLINED = re.compile(
    r"\w+_filter|error|insufficient_system_resource|safety|prohibited_content|recitation|blocklist|spii", re.I
)
_REASONING_KEYS = ("reasoning_content", "reasoning")


def write(request: Request, options: Options) -> JsonObject:
    quirks = options.quirks
    messages = [_message(message, quirks) for message in for_chat_template(request, quirks)]
    if request.system and Quirk.NO_SYSTEM_ROLE not in quirks:
        messages.insert(0, {"role": "system", "content": request.system})
    body: JsonObject = {"model": options.model, "messages": messages, "stream": options.stream}
    if options.stream and Quirk.NO_STREAM_OPTIONS not in quirks:
        body["stream_options"] = {"include_usage": True}
    if request.tools:
        body["tools"] = [{"type": "function", "function": declare(tool, quirks)} for tool in request.tools]
    body |= _reasoning_fields(request, options)
    if options.mark_cache:
        _mark_cache(messages)
    if options.max_output_tokens:
        key = "max_completion_tokens" if Quirk.MAX_COMPLETION_TOKENS in quirks else "max_tokens"
        body[key] = options.max_output_tokens
    if options.schema:
        schema = {"name": "step", "schema": options.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if options.direct:
        # llama-server, vLLM and SGLang hand this to the chat template.
        body |= {"temperature": 0, "chat_template_kwargs": {"enable_thinking": False}}
    return body


def _reasoning_fields(request: Request, options: Options) -> JsonObject:
    if request.tools and Quirk.NO_REASONING_WITH_TOOLS in options.quirks:
        return {"reasoning_effort": "none"}
    if options.effort == "none" and options.provider in ("llamacpp", "vllm"):
        return {"chat_template_kwargs": {"enable_thinking": False}}
    if options.effort:
        return {"reasoning_effort": options.effort}
    if options.provider == "gemini" and options.shows_reasoning:
        # Gemini takes this or an effort, and not both.
        return {"extra_body": {"google": {"thinking_config": {"include_thoughts": True}}}}
    return {}


def _mark_cache(messages: list[JsonObject]) -> None:
    """The system prompt, and the ends of this request and of the one before it."""
    roles = [message["role"] for message in messages]
    ends = [
        index
        for index, (role, following) in enumerate(pairwise([*roles, "assistant"]))
        if role != following == "assistant"
    ]
    for index in {*ends[-2:], *([0] if roles[0] == "system" else [])}:
        content = messages[index]["content"]
        *others, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if content:
            messages[index]["content"] = [*others, {**last, **CACHE_MARK}]


def _message(message: Message, quirks: frozenset[Quirk]) -> JsonObject:
    if isinstance(message, ToolMessage):
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
    if isinstance(message, AssistantMessage):
        return _assistant(message, quirks)
    if not message.images:
        return {"role": "user", "content": message.full_text}
    pictures = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in message.images]
    return {"role": "user", "content": [{"type": "text", "text": message.full_text}, *pictures]}


def _assistant(message: AssistantMessage, quirks: frozenset[Quirk]) -> JsonObject:
    replay = replayed(message)
    written: JsonObject = {"role": "assistant", "content": message.text, **replay.get("fields", {})}
    if Quirk.NEEDS_REASONING in quirks:
        written.setdefault("reasoning_content", " ")
    for call in message.calls:
        function = {"name": call.name, "arguments": serialise(call.arguments)}
        entry: JsonObject = {"id": call.id, "type": "function", "function": function}
        if extra := replay.get("calls", {}).get(call.id):
            entry["extra_content"] = extra
        elif Quirk.NEEDS_SIGNATURE in quirks and call is message.calls[0]:
            entry["extra_content"] = _UNSIGNED
        written.setdefault("tool_calls", []).append(entry)
    return written


def read(events: Iterable[JsonObject], draft: Draft) -> Prose:
    reader = _Reader(draft)
    for event in events:
        if event is DONE:
            draft.complete = True
        elif event is WHOLE:
            # Some servers mark the end in no other way, and some proxies end a cut body politely.
            draft.complete |= reader.has_choice and all(call.whole for call in draft.calls)
        else:
            if usage := event.get("usage") or (event.get("x_groq") or {}).get("usage"):
                draft.usage = count_usage(usage, "prompt_tokens", "completion_tokens")
            for choice in (event.get("choices") or ())[:1]:
                yield from reader.take(choice)
    if fields := reader.replay_fields():
        draft.replay["fields"] = fields


class _Reader:
    def __init__(self, draft: Draft) -> None:
        self.has_choice = False
        self._draft = draft
        self._streamed = False
        self._by_index: dict[int, RawCall] = {}
        self._reasoning: dict[str, list[str]] = {}
        self._details: list[list[JsonObject]] = []

    def take(self, choice: JsonObject) -> Prose:
        self.has_choice = True
        if choice.get("error"):
            raise HTTPStatusError(200, {"error": choice["error"]})
        streamed = choice.get("delta") is not None
        delta = choice["delta"] if streamed else choice.get("message") or {}
        if self._streamed and not streamed:
            # A last chunk that sums up the stream.
            delta = {} if self._draft.calls else {"tool_calls": delta.get("tool_calls")}
        self._streamed |= streamed and bool(delta.get("content") or delta.get("tool_calls"))
        for key in _REASONING_KEYS:
            if delta.get(key) and isinstance(delta[key], str):
                self._reasoning.setdefault(key, []).append(delta[key])
                yield from prose(reasoning=delta[key])
                break
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        yield from _content(delta.get("content") or delta.get("refusal"))
        for entry in delta.get("tool_calls") or ():
            self._add_call(entry, streamed)
        reason = choice.get("finish_reason")
        _check_finish(f"{reason or ''} {choice.get('native_finish_reason') or ''}".strip())
        self._draft.truncated |= reason in ("length", "model_length")
        # Some proxies say "stop" on every chunk, so only the latest word counts.
        if reason or delta.get("content") or delta.get("tool_calls"):
            self._draft.complete = bool(reason) or not streamed

    def replay_fields(self) -> JsonObject:
        if self._details:
            return {"reasoning_details": [_join(fragments) for fragments in self._details]}
        # Only a turn with calls needs its reasoning back, and the rest would fill the window.
        return {key: "".join(parts) for key, parts in self._reasoning.items() if self._draft.calls}

    def _add_detail(self, detail: JsonObject) -> None:
        last = self._details[-1][-1] if self._details else {}
        same_block = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if last and same_block and "data" not in detail and not last.get("signature"):
            self._details[-1].append(detail)
        else:
            self._details.append([detail])

    def _add_call(self, entry: JsonObject, streamed: bool) -> None:
        function = entry.get("function") or {}
        call_id, name = str(entry.get("id") or ""), str(function.get("name") or "")
        call = self._continued(entry, call_id, name) if streamed else None
        if call is None:
            call = RawCall(call_id)
            self._draft.calls.append(call)
        if "index" in entry:
            self._by_index[entry["index"]] = call
        call.id = call.id or call_id
        call.name = name if name.startswith(call.name) else call.name + name
        call.add(function.get("arguments"))
        call.extra = entry.get("extra_content") or call.extra

    def _continued(self, entry: JsonObject, call_id: str, name: str) -> RawCall | None:
        """The call that a fragment extends. An index may be missing or the same for all, and so may an id."""
        latest = self._draft.calls[-1] if self._draft.calls else None
        index = entry.get("index")
        call = latest if index is None else self._by_index.get(index)
        if call is None:
            return None if name or call_id else latest
        more = str((entry.get("function") or {}).get("arguments") or "")
        if call_id and call.id and call_id != call.id:
            named = next((other for other in self._draft.calls if other.id == call_id), None)
            # Some gateways make up an id for each fragment.
            unfinished = name == call.name and index is not None and call.arguments and not call.whole
            return named or (
                None if name and not (unfinished and more.startswith(call.fragments[-1])) else call
            )
        return None if name and (more or not call_id) and call.whole else call


def _check_finish(reason: str) -> None:
    """Gemini adds its own reason to the usual one, as in `content_filter: PROHIBITED_CONTENT`."""
    if "malformed_function_call" in reason.lower():
        raise HTTPStatusError(400, {"error": reason})
    if _DECLINED.match(reason):
        raise declined(reason)


def _content(content: Json) -> Prose:
    if not isinstance(content, list):
        yield from prose(content)
        return
    # Mistral's reasoning models send typed parts.
    for part in content:
        thinking = "".join(inner.get("text", "") for inner in part.get("thinking") or ())
        yield from prose(part.get("text"), thinking)


def _join(fragments: list[JsonObject]) -> JsonObject:
    block = {key: value for fragment in fragments for key, value in fragment.items() if value is not None}
    for key in block.keys() & {"text", "summary"}:
        block[key] = "".join(fragment.get(key) or "" for fragment in fragments)
    return block


WIRE = Wire("chat/completions", write, read)
