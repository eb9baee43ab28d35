"""Checks a request's body as its provider would: against the SDK's types, and for an orderly history."""

import functools
import types
import typing
from collections.abc import Iterable, Mapping

import typing_extensions


def assert_valid(provider, body):
    _check_types(provider, body)
    waiting, used = set(), set()
    for kind, call_id in _steps(provider, body):
        if kind == "call":
            assert call_id not in used, f"the id {call_id} is used twice"
            used.add(call_id)
            waiting.add(call_id)
        elif kind == "result":
            assert call_id in waiting, f"the result {call_id} answers no call"
            waiting.remove(call_id)
        else:
            assert not waiting, f"the calls {waiting} have no result"
    assert not waiting, f"the calls {waiting} have no result"


def _steps(provider, body):
    if provider == "openai":
        kinds = {"function_call": "call", "function_call_output": "result"}
        yield from ((kinds.get(item["type"]), item.get("call_id")) for item in body["input"] if _counts(item))
        return
    roles = [message["role"] for message in body["messages"] if message["role"] != "system"]
    assert roles[0] == "user"
    assert roles[-1] != "assistant"
    for message in body["messages"]:
        if provider == "anthropic":
            assert message["content"]
            for block in filter(_counts, message["content"]):
                assert block.get("text", "no text").strip()
                kind = {"tool_use": "call", "tool_result": "result"}.get(block["type"])
                yield kind, block.get("id") or block.get("tool_use_id")
        else:
            yield ("result", message["tool_call_id"]) if message["role"] == "tool" else (None, None)
            yield from (("call", entry["id"]) for entry in message.get("tool_calls", ()))


def _counts(item):
    """Reasoning may stand between calls."""
    return item["type"] not in ("reasoning", "thinking", "redacted_thinking")


def _check_types(provider, body):
    if provider == "ollama":
        from ollama._types import ChatRequest, Message, Options

        ChatRequest.model_validate(body)
        # The server has `truncate`, and the SDK does not.
        assert set(body) - {"truncate"} <= set(ChatRequest.model_fields)
        assert set(body["options"]) <= set(Options.model_fields)
        for message in body["messages"]:
            Message.model_validate({**message, "images": [{"value": i} for i in message.get("images", ())]})
        return
    if provider == "anthropic":
        from anthropic.types.message_create_params import MessageCreateParams as Params
    elif provider == "openai":
        from openai.types.responses.response_create_params import ResponseCreateParams as Params
    else:
        from openai.types.chat.completion_create_params import CompletionCreateParams as Params

        # An extension, which goes back only to a server that sent it.
        messages = [{k: v for k, v in m.items() if k != "reasoning_content"} for m in body["messages"]]
        body = {**body, "messages": messages}
    assert _fits(body, Params), f"this does not fit the SDK's {provider} request: {body}"


def _fits(value, hint):
    """Stricter than pydantic, which checks an `Iterable` only when it is read and lets unknown keys by."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Required, typing.Annotated):
        return _fits(value, arguments[0])
    if origin in (typing.Union, types.UnionType):
        return any(_fits(value, option) for option in arguments)
    if origin in (typing.Literal, typing_extensions.Literal):
        return value in arguments
    if typing_extensions.is_typeddict(hint):
        fields, required = _fields(hint)
        known = isinstance(value, dict) and required <= value.keys() <= fields.keys()
        return known and all(_fits(item, fields[key]) for key, item in value.items())
    if origin and issubclass(origin, Mapping):
        return isinstance(value, dict) and all(_fits(item, arguments[1]) for item in value.values())
    if origin and issubclass(origin, Iterable):
        return isinstance(value, list) and all(_fits(item, arguments[0]) for item in value)
    return isinstance(value, hint)


@functools.cache
def _fields(record):
    fields = typing.get_type_hints(record, include_extras=True)
    return fields, {key for key, hint in fields.items() if typing.get_origin(hint) is typing.Required}
