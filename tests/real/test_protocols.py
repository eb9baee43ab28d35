"""Native tool calls in each wire format, against real servers and a real model.

The starter model's own template knows no tools, so it is given one that does, and two worked examples.
"""

from contextlib import closing
from pathlib import Path

import httpx
import pytest
import starter

from coreai_addon.agent.errors import ContextOverflow, ModelError
from coreai_addon.agent.messages import AssistantMessage, ToolCall, ToolMessage, UserMessage
from coreai_addon.agent.settings import Settings
from coreai_addon.models.connect import connect
from support.exchange import anywhere, hear

pytestmark = [pytest.mark.real_part, pytest.mark.any_bpy]

NATIVE = "starter-with-tools"
ENDPOINTS = [
    ("ollama_with_tools", ""),
    ("llama_server_with_tools", "/v1/chat/completions"),
    ("llama_server_with_tools", "/v1/messages"),
    ("llama_server_with_tools", "/v1/responses"),
]


@pytest.fixture(scope="module")
def ollama_with_tools(ollama):
    template = Path(__file__).with_name("tools_template.gotmpl").read_text(encoding="utf-8")
    with httpx.Client(base_url=ollama, trust_env=False, timeout=60) as api:
        recipe = {"model": NATIVE, "from": starter.MODEL, "template": template, "stream": False}
        api.post("/api/create", json=recipe).raise_for_status()
        yield ollama
        api.request("DELETE", "/api/delete", json={"model": NATIVE})


def client_at(url, **settings):
    chosen = Settings(**{"base_url": url, "model": NATIVE, "context_window": 2048, **settings})
    return closing(connect(chosen, anywhere))


def example(kind):
    call = ToolCall("spawn", {"kind": kind}, f"call_{kind}")
    asked, done = UserMessage(f"Add a {kind}"), AssistantMessage(f"I added a {kind}.")
    return asked, AssistantMessage("", (call,)), ToolMessage(call.id, "spawn", True, "done"), done


@pytest.mark.parametrize(("server", "path"), ENDPOINTS)
def test_a_native_call_is_streamed_and_its_result_is_answered(request, server, path):
    url = request.getfixturevalue(server) + path
    history = (*example("cone"), *example("sphere"), UserMessage("Add a cube"))
    with client_at(url) as streaming, client_at(url, stream=False) as waiting:
        first = hear(streaming, *history)
        second = hear(waiting, *history, *first.history()[1:])
    assert (first.calls, first.text, first.notices) == ([("spawn", {"kind": "cube"})], "", [])
    assert (second.calls, "cube" in second.text) == ([], True)
    assert 100 < first.completion.usage.input_tokens < second.completion.usage.input_tokens


@pytest.mark.parametrize(("server", "path"), ENDPOINTS)
def test_a_prompt_beyond_the_window_is_an_overflow_and_is_not_cut_silently(request, server, path):
    with client_at(request.getfixturevalue(server) + path) as client, pytest.raises(ContextOverflow):
        hear(client, UserMessage("word " * 3000))


def test_an_unknown_model_is_told_from_those_that_ollama_has(ollama):
    with client_at(ollama, model="smollm") as client, pytest.raises(ModelError, match=starter.MODEL):
        hear(client)
