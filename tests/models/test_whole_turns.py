"""The turn loop and a client together, over a loopback socket."""

import json

import pytest

import coreai_addon as coreai
from coreai_addon.api import clients
from support.request_checks import assert_valid
from support.server import MODEL, PROVIDERS, Call, Fail, Say, call

pytestmark = pytest.mark.any_bpy

each_format = pytest.mark.parametrize("provider", PROVIDERS)


@pytest.fixture
def builder(server, made):
    def spawn(kind: str, size: float = 1):
        made.append((kind, size))
        return {"name": kind, "notes": "a plain shape " * 20}

    smith = coreai.AgentBuilder("Smith").with_system_prompt("You build scenes.")
    return smith.with_action("spawn", "Add a shape.", spawn).with_model(MODEL, base_url=server.url)


XML = "<function=spawn>\n<parameter=kind>\ncube\n</parameter>\n<parameter=size>\n2\n</parameter>\n</function>"
CUBE = '{"kind":"cube","size":2}'
TEXT_CALLS = {
    "qwen xml": f"{XML}\n</tool_call>",
    "inside the reasoning": Say(reasoning=f"I will build it.<tool_call>{XML}</tool_call>"),
    "llama json": f'{{"name":"spawn","parameters":{CUBE}}}',
    "fenced json": f'```json\n{{"name":"spawn","parameters":{CUBE}}}\n```',
    "mistral list": f'[TOOL_CALLS][{{"name":"spawn","arguments":{CUBE}}}]',
    "mistral args": f"[TOOL_CALLS]spawn[ARGS]{CUBE}",
    "mistral bare": f"[TOOL_CALLS]spawn{CUBE}",
    "harmony": f"<|channel|>commentary to=functions.spawn<|constrain|>json<|message|>{CUBE}<|call|>",
}


@pytest.mark.parametrize("first", TEXT_CALLS.values(), ids=TEXT_CALLS)
@pytest.mark.parametrize("stream", [True, False])
def test_a_call_that_arrives_as_text_runs_unseen_and_is_replayed_as_a_call(
    builder, server, made, first, stream
):
    server.add(first, "Built.")
    reply = builder.with_settings(stream=stream).build().ask("A cube, please.")
    assert (reply.text, made) == ("Built.", [("cube", 2)])
    assistant = server.requests[1]["messages"][2]
    assert assistant["content"] == ""
    assert json.loads(assistant["tool_calls"][0]["function"]["arguments"]) == json.loads(CUBE)
    assert_valid(None, server.requests[1])


def test_a_call_in_the_users_own_text_does_not_run(builder, server, made):
    server.add("That is a call.")
    assert builder.build().ask(TEXT_CALLS["llama json"]).ok
    assert made == []


@each_format
def test_an_empty_reply_is_never_a_success(builder, server, provider):
    server.then = Say()
    assert not builder.with_model(provider=provider).build().ask("A cube, please.").ok
    assert_valid(provider, server.requests[-1])


@each_format
def test_each_call_runs_once_whatever_goes_wrong_around_it(builder, server, made, provider):
    cube = call("spawn", kind="cube")
    server.add(Say(calls=[cube], end="cut"), cube, Fail(503), Call("spawn", '{"kind":"co'))
    server.add(Fail(500, "error parsing tool call"), "Built.")
    reply = builder.with_model(provider=provider).build().ask("A cube, please.")
    assert (reply.ok, made) == (True, [("cube", 1)])
    assert_valid(provider, server.requests[-1])


@each_format
@pytest.mark.parametrize("after", PROVIDERS)
def test_a_chat_goes_on_after_stop_a_restart_and_a_change_of_provider(builder, server, made, provider, after):
    server.add(Say("", [call("spawn", kind="cube"), call("spawn", kind="cone")], "Hm."), "Going on.")
    first = builder.with_history().with_model(provider=provider).build()
    for event in first.stream("A cube and a cone."):
        if isinstance(event, coreai.CallFinished):
            first.stop()
    clients.close_all()
    assert builder.with_model(provider=after).build().ask("Go on.").text == "Going on."
    assert made == [("cube", 1)]
    assert "A cube and a cone." in str(server.requests[1])
    assert ("Hm." in str(server.requests[1])) == (after == provider)
    assert_valid(after, server.requests[1])


@each_format
def test_a_hundred_turns_stay_inside_a_small_window_with_a_valid_history(builder, server, made, provider):
    smith = builder.with_model(provider=provider).with_settings(context_window=8000).build()
    for turn in range(100):
        calls = [call("spawn", kind=f"shape{turn}", size=size) for size in range(1 + turn % 2)]
        server.add(Say(calls=calls, reasoning="Hm.", chunk_size=99), Say(f"Added {turn}.", chunk_size=99))
        assert smith.ask(f"Add shape number {turn}. " + "Make it a fine one. " * 10).ok
    assert len(made) == 150
    # Three characters a token is worse than any tokenizer does on this text.
    assert max(len(json.dumps(body, separators=",:")) for body in server.requests) < 8000 * 3
    for body in server.requests[::9]:
        assert_valid(provider, body)
    fixed = [[body.get(key) for key in ("tools", "system", "instructions")] for body in server.requests]
    assert fixed == fixed[:1] * 200
    assert "number 98" in str(server.requests[-1])


@each_format
def test_a_turn_recovers_from_an_overflow(builder, server, provider):
    too_long = Fail(400, "This model's maximum context length is 2000 tokens.")
    server.then = lambda body: too_long if len(json.dumps(body)) > 8000 else "Fine."
    smith = builder.with_model(provider=provider).with_settings(context_window=50_000).build()
    assert [smith.ask("Tell me more. " * 100).text for _ in range(9)] == ["Fine."] * 9
    assert len(server.requests) == 10
