import json

import pytest

from coreai_addon import AgentBuilder
from support.server import PROVIDERS, Fail, call

pytestmark = pytest.mark.any_bpy

WINDOW = 8000


def steps(provider, request):
    """The history on the wire, as (who or what, call id) pairs."""
    for message in request["input" if provider == "openai" else "messages"]:
        blocks = message.get("content") if isinstance(message.get("content"), list) else []
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if message.get("type") in ("function_call", "function_call_output"):
            yield "call" if message["type"] == "function_call" else "result", message["call_id"]
        elif message["role"] == "tool":
            yield "result", message.get("tool_call_id") if provider != "ollama" else None
        elif results:
            yield from (("result", key) for key in results)
        elif message["role"] != "system":
            calls = [
                *message.get("tool_calls", []),
                *(block for block in blocks if block["type"] == "tool_use"),
            ]
            yield from [("call", item["id"] if provider != "ollama" else None) for item in calls] or [
                (message["role"], None)
            ]


def assert_valid_on_the_wire(provider, request):
    history = list(steps(provider, request))
    assert history[0][0] == "user"
    assert history[-1][0] in ("user", "result")
    waiting = []
    for kind, key in history:
        if kind == "call":
            waiting.append(key)
        elif kind == "result":
            waiting.remove(key)
        else:
            assert not waiting
    assert not waiting


def builder(server, provider):
    def stock(shelf: int):
        return [{"name": f"Item {shelf}-{number}", "price": number} for number in range(12)]

    return (
        AgentBuilder("Clerk")
        .with_system_prompt("Keep the stock. " * 100)
        .with_model(provider=provider)
        .with_settings(context_window=WINDOW)
        .with_action("stock", "Look at a shelf.", stock)
    )


@pytest.mark.parametrize("provider", PROVIDERS)
def test_200_turns_stay_valid_and_inside_the_window(server, provider):
    agent = builder(server, provider).build()
    for number in range(200):
        server.add(["Looking.", call("stock", shelf=number), call("stock", shelf=-number - 1)], "All there.")
        assert agent.ask(f"Check shelf {number}.").ok
    for request in server.requests:
        assert_valid_on_the_wire(provider, request)
        assert len(json.dumps(request, separators=(",", ":"))) / 4 < WINDOW
    heads = {
        json.dumps([item["tools"], item.get("system") or item.get("instructions") or item["messages"][0]])
        for item in server.requests
    }
    assert len(heads) == 1
    assert "Check shelf 0." in json.dumps(server.requests[-1])


def test_a_chat_survives_stop_a_restart_and_each_change_of_provider(server):
    for provider in (*PROVIDERS, PROVIDERS[0]):
        agent = builder(server, provider).with_history().with_event_tool("halt", "Stop.").build()
        agent.subscribe("halt", agent.stop)
        server.add(
            [call("halt"), call("stock", shelf=1)], call("stock", shelf=2), f"Said through {provider}."
        )
        assert not agent.ask("Start").ok
        assert agent.ask("Go on").ok
        assert_valid_on_the_wire(provider, server.requests[-1])
    assert all(f"Said through {provider}." in json.dumps(server.requests[-1]) for provider in PROVIDERS)


def test_a_servers_overflow_error_is_recovered_from(server):
    too_long = Fail(400, "This model's maximum context length is 2048 tokens. However, you requested more.")
    server.then = lambda body: too_long if len(json.dumps(body)) > 7000 else "Noted. " * 30
    agent = AgentBuilder("A").build()
    assert all(agent.ask(f"Note {number}.").ok for number in range(60))
    assert len(server.requests) == 61
