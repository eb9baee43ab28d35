"""How reasoning is asked for, sent back, and given up when a server refuses it."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from coreai_addon.models.connect import connect
from support.exchange import HELLO, anywhere, hear, talking
from support.playback import CONE, CUBE, FOREIGN, chunk, fragment, listing, refusing, smith
from support.request_checks import assert_valid
from support.server import PROVIDERS, Fail, Say, call, sse

pytestmark = pytest.mark.any_bpy


def thinking(*types):
    kinds = {kind: {"supported": kind in types} for kind in ("adaptive", "enabled", "disabled")}
    return {"thinking": {"supported": True, "types": kinds}}


class BindingClaude:
    """Refuses a thinking block unless the tools and the messages before it are unchanged."""

    def __init__(self):
        self.prefixes = {}
        self.requests = 0

    def __call__(self, body):
        self.requests += 1
        messages = json.loads(
            json.dumps(body["messages"]).replace(', "cache_control": {"type": "ephemeral"}', "")
        )
        for index, message in enumerate(messages):
            for block in message["content"]:
                if "signature" in block and self.prefixes[block["signature"]] != (
                    body.get("tools"),
                    messages[:index],
                ):
                    return Fail(
                        400,
                        "Invalid `signature` The block is bound to a different conversation.",
                    )
        self.prefixes[f"signed{self.requests}"] = body.get("tools"), messages
        return (
            Say("Done.", reasoning="Hm.")
            if "tool_choice" in body
            else Say(calls=[call("make")], reasoning="Hm.")
        )


def signatures(body):
    return [
        block["signature"]
        for message in body["messages"]
        for block in message["content"]
        if "signature" in block
    ]


def test_only_reasoning_after_an_edit_of_the_history_is_left_out():
    with talking(then=BindingClaude(), provider="anthropic") as (client, server):

        def go_on(messages):
            heard = hear(client, *messages)
            return [*messages, *heard.history()[1:]], heard.notices

        messages, _ = go_on(go_on([HELLO])[0])
        messages[2] = replace(messages[2], text="shortened")
        messages, told = go_on(messages)
        messages, _ = go_on(messages)
        messages[-3] = replace(messages[-3], text="shortened")
        go_on(messages)
    assert "reasoning since then is left out" in told[0]
    kept = ["signed1", "signed4"]
    assert list(map(signatures, server.requests[2:])) == [["signed1", "signed2"], ["signed1"], kept, kept]


def test_the_wrap_up_keeps_the_tools_that_claudes_reasoning_is_bound_to(server):
    server.then = BindingClaude()
    assert smith(server, "anthropic", max_rounds=2).ask("Go").text == "Done."
    assert_valid("anthropic", server.requests[-1])
    assert (len(server.requests), signatures(server.requests[-1])) == (3, ["signed1", "signed2"])


def test_old_pictures_stay_a_while_where_reasoning_is_bound_to_them(server, tmp_path):
    server.then = Say("Seen.", reasoning="Hm.")
    (tmp_path / "a.png").write_bytes(b"\x89PNG")
    agent = smith(server, "anthropic")
    for _ in range(14):
        agent.ask("Look", images=tmp_path / "a.png")
    assert [str(body).count("'type': 'image'") for body in server.requests] == [*range(1, 13), 1, 2]


def test_reasoning_that_is_refused_once_does_not_end_its_replay():
    first = Say(calls=[call("spawn")], reasoning="Hm.")
    with talking(first, Fail(400, "Invalid `signature`"), first, "Built.", provider="anthropic") as (
        client,
        server,
    ):
        history = hear(client).history()
        second = hear(client, *history)
        hear(client, *history, *second.history()[1:])
    assert "refused the model's reasoning" in second.notices[0]
    assert signatures(server.requests[-1]) == ["signed3"]


@pytest.mark.parametrize("key", ["reasoning_content", "reasoning"])
def test_reasoning_goes_back_under_its_own_name_and_to_its_own_model_only(key):
    first = sse(chunk(**{key: "a floor "}), chunk(**{key: "first"}), fragment(CUBE, "spawn"), "[DONE]")
    with talking(first, then="Built.") as (client, server):
        history = hear(client).history()
        hear(client, *history)
        with closing(connect(server.settings(model="another"), anywhere)) as other:
            hear(other, *history)
    own, foreign = (body["messages"][2] for body in server.requests[1:])
    assert own == {**foreign, key: "a floor first"}
    assert key not in foreign


def test_reasoning_that_is_refused_is_dropped_once_and_for_all():
    picky = refusing("reasoning_content", "property 'reasoning_content' is unsupported", 422)
    with talking(Say(calls=[call("spawn")], reasoning="Hm."), then=picky) as (client, server):
        history = hear(client).history()
        assert [hear(client, *history).text for _ in range(2)] == ["Fine."] * 2
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("needed", "error"),
    [
        ("reasoning_content", "The `reasoning_content` in the thinking mode must be passed back to the API."),
        ("thought_signature", [{"error": {"code": 400, "message": "Call is missing a thought_signature."}}]),
    ],
)
def test_another_models_calls_get_the_stand_in_that_this_server_demands(needed, error):
    with talking(then=lambda body: "Fine." if needed in str(body) else Fail(400, error)) as (client, _):
        assert hear(client, *FOREIGN).text == "Fine."


def test_a_thought_signature_returns_on_its_call():
    signed = {"google": {"thought_signature": "QUJD"}}
    events = [fragment(CUBE, "spawn", id=""), chunk(tool_calls=[{"extra_content": signed}])]
    with talking(sse(*events, fragment(CONE, "spawn", id=""), "[DONE]"), "Built.") as (client, server):
        hear(client, *hear(client).history())
    calls = server.requests[1]["messages"][2]["tool_calls"]
    assert [entry.get("extra_content") for entry in calls] == [signed, None]


def test_reasoning_details_are_joined_and_replayed_once():
    text = {"index": 0, "type": "reasoning.text"}
    sealed = {"index": 0, "type": "reasoning.encrypted", "data": "REVG"}
    events = [
        chunk(reasoning="add a ", reasoning_details=[{**text, "text": "add a ", "signature": None}]),
        chunk(reasoning="lamp", reasoning_details=[{**text, "text": "lamp", "signature": "QUJD"}]),
        chunk(reasoning_details=[sealed]),
    ]
    with talking(sse(*events, fragment(CUBE, "spawn"), "[DONE]"), "Built.") as (client, server):
        heard = hear(client)
        hear(client, *heard.history())
    sent = server.requests[1]["messages"][2]
    assert heard.reasoning == "add a lamp"
    assert sent["reasoning_details"] == [{**text, "text": "add a lamp", "signature": "QUJD"}, sealed]
    assert "reasoning" not in sent


SUMMARIZED = {"type": "adaptive", "display": "summarized"}
EFFORTS = [
    ("openai-compatible", "high", (), {"reasoning_effort": "high"}),
    ("llamacpp", "none", (), {"chat_template_kwargs": {"enable_thinking": False}}),
    ("gemini", None, (), {"extra_body": {"google": {"thinking_config": {"include_thoughts": True}}}}),
    ("ollama", "none", (), {"think": False}),
    ("ollama", "max", (), {"think": "high"}),
    ("openai", None, (), {"reasoning": {"summary": "auto"}}),
    ("openai", "low", (), {"reasoning": {"effort": "low", "summary": "auto"}}),
    ("anthropic", None, ("adaptive",), {"thinking": SUMMARIZED}),
    ("anthropic", None, ("adaptive", "disabled"), {}),
    ("anthropic", "high", (), {"thinking": SUMMARIZED, "output_config": {"effort": "high"}}),
    ("anthropic", "none", ("adaptive",), {"output_config": {"effort": "low"}}),
    ("anthropic", "none", ("adaptive", "disabled"), {"thinking": {"type": "disabled"}}),
    ("anthropic", "low", ("enabled", "disabled"), {"thinking": {"type": "enabled", "budget_tokens": 2048}}),
]


@pytest.mark.parametrize(("provider", "effort", "types", "fields"), EFFORTS)
def test_reasoning_is_asked_for_in_each_apis_own_words(provider, effort, types, fields):
    pages = listing(capabilities=thinking(*types))
    with talking("Hi.", provider=provider, reasoning_effort=effort, pages=pages) as (client, server):
        hear(client)
    [body] = server.requests
    keys = {key for *_, some in EFFORTS for key in some}
    assert {key: body[key] for key in keys & body.keys()} == fields
    if provider in PROVIDERS:
        assert_valid(provider, body)


@pytest.mark.parametrize(
    ("provider", "field", "error", "notice", "left"),
    [
        (
            None,
            "reasoning_effort",
            "Unrecognized request argument: reasoning_effort",
            "refuses this",
            "tools",
        ),
        ("ollama", "'think'", '"scripted" does not support thinking', "refuses this", "tools"),
        ("openai", "'effort'", "Unsupported parameter: 'reasoning.effort'", "refuses this", "summary"),
        (
            "openai",
            "'summary'",
            "You must be verified to generate reasoning summaries.",
            "does not show",
            "effort",
        ),
    ],
)
def test_a_refused_reasoning_field_is_given_up_alone_and_the_user_is_told(
    provider, field, error, notice, left
):
    def picky(body):
        return Fail(400, error) if field in str(body) else "Hi."

    with talking(then=picky, provider=provider, reasoning_effort="high") as (client, server):
        [told] = hear(client).notices
    assert notice in told
    assert (len(server.requests), left in str(server.requests[1])) == (2, True)


def test_reasoning_is_turned_off_where_it_bars_tools_and_the_user_is_told():
    error = {"error": {"message": "Function tools are not supported here.", "param": "reasoning_effort"}}
    with talking(Fail(400, error), call("spawn")) as (client, server):
        heard = hear(client)
    assert server.requests[1]["reasoning_effort"] == "none"
    assert server.requests[1]["tools"]
    assert heard.notices[0].startswith("Reasoning is off")
