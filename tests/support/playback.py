"""Pieces from which a test plays back what a model server does."""

import json
import re

import coreai_addon as coreai
from coreai_addon.agent.messages import AssistantMessage, ToolCall, ToolMessage
from support.exchange import HELLO
from support.server import MODEL, Fail

CUBE, CONE = '{"kind":"cube"}', '{"kind":"cone"}'
FOREIGN = (
    HELLO,
    AssistantMessage("", (ToolCall("spawn", {}, "call_12"),)),
    ToolMessage("call_12", "spawn", True, "done"),
)


def smith(server, provider="openai-compatible", **settings):
    builder = (
        coreai.AgentBuilder("Smith")
        .with_system_prompt("Build.")
        .with_action("make", "Add one.", lambda: "made")
    )
    return builder.with_model(MODEL, base_url=server.url, provider=provider).with_settings(**settings).build()


def listing(**entry):
    return {"/v1/models": {"data": [{"id": MODEL, **entry}]}}


def chunk(reason=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": reason}]}


def fragment(arguments, name=None, **entry):
    return chunk(tool_calls=[{**entry, "function": {"name": name, "arguments": arguments}}])


def refusing(pattern, message, status=400):
    """A server that refuses every request in which `pattern` is found."""
    return lambda body: Fail(status, message) if re.search(pattern, json.dumps(body)) else "Fine."
