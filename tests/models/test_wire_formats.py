from dataclasses import replace

import pytest

from coreai_addon.agent.messages import AssistantMessage, Image, ToolCall, ToolMessage, Usage, UserMessage
from support.exchange import HELLO, hear, talking
from support.request_checks import assert_valid
from support.server import PROVIDERS, Call, Fail, Say, call

each_format = pytest.mark.parametrize("provider", PROVIDERS)
streamed_or_not = pytest.mark.parametrize("stream", [True, False])


@each_format
@streamed_or_not
def test_text_reasoning_calls_and_usage_arrive(provider, stream):
    calls = [call("spawn", kind="würfel"), call("spawn")]
    say = Say("Two 立方体\u2028coming.", calls, reasoning="A floor first.", usage=(31, 7))
    with talking(say, provider=provider, stream=stream) as (client, server):
        heard = hear(client)
    assert server.requests[0]["stream"] is stream
    assert (heard.text, heard.reasoning) == (say.text, say.reasoning)
    assert heard.calls == [("spawn", {"kind": "würfel"}), ("spawn", {})]
    assert heard.completion.usage == Usage(31, 7)
    assert not heard.completion.truncated


@each_format
@streamed_or_not
def test_rounds_share_one_connection(provider, stream):
    with talking(then="Hi.", provider=provider, stream=stream) as (client, server):
        assert [hear(client).text for _ in range(3)] == ["Hi."] * 3
        assert len(server.connections) == 1


@each_format
@streamed_or_not
def test_a_call_cut_by_the_output_limit_must_not_run(provider, stream):
    say = Say(calls=[call("spawn", kind="cube"), Call("spawn", '{"kind":"co')], truncated=True)
    with talking(say, provider=provider, stream=stream) as (client, _):
        completion = hear(client).completion
    whole, cut = completion.calls
    assert completion.truncated
    assert whole.problem is None
    assert cut.arguments == {}
    assert "smaller steps" in cut.problem


def two_rounds(provider, **settings):
    """The second request of a conversation that has everything in it."""
    first = Say("On it.", [call("spawn", kind="cube"), call("spawn")], reasoning="Hm.")
    with talking(first, "Built.", provider=provider, **settings) as (client, server):
        _, *history = hear(client).history(images=(Image("QUJD"),))
        history[-1] = replace(history[-1], ok=False, text="No kind.", images=())
        asked = UserMessage("Copy this.", (Image("REVG", "image/png"),), context="Scene: empty")
        hear(client, asked, *history, UserMessage("And then stop."))
    return server.requests[1], history


@each_format
@streamed_or_not
def test_requests_fit_the_official_types(provider, stream):
    body, _ = two_rounds(provider, stream=stream, max_output_tokens=500)
    assert_valid(provider, body)
    for part in ("You build scenes.", "Scene: empty", "QUJD", "REVG", "No kind.", "500"):
        assert str(body).count(part) == 1


@each_format
def test_the_check_of_requests_can_fail(provider):
    body, _ = two_rounds(provider)
    key = "input" if provider == "openai" else "messages"
    unanswered = body[key][: -1 if provider == "anthropic" else -2]
    for wrong in ({"colour": 1}, {"tools": [{"type": "function", "function": 3}]}, {key: unanswered}):
        with pytest.raises((AssertionError, ValueError)):
            assert_valid(provider, body | wrong)


@each_format
@pytest.mark.parametrize("before", PROVIDERS)
def test_a_conversation_survives_a_change_of_provider(provider, before):
    _, history = two_rounds(before)
    odd = ToolCall("no such/tool", {}, "functions.spawn:0")
    more = [AssistantMessage("", (odd,)), ToolMessage(odd.id, odd.name, False, ""), AssistantMessage(" ")]
    with talking("Hi.", provider=provider) as (client, server):
        hear(client, HELLO, *history, *more, HELLO)
    assert_valid(provider, server.requests[0])
    for foreign in ("Hm.", "signed", odd.id):
        assert foreign not in str(server.requests[0])


@streamed_or_not
def test_anthropic_gets_its_thinking_back_and_marks_for_its_cache(stream):
    body, _ = two_rounds("anthropic", stream=stream)
    asked, answered, results = (message["content"] for message in body["messages"])
    assert answered[0] == {"type": "thinking", "thinking": "Hm.", "signature": "signed1"}
    assert [block["type"] for block in answered[1:]] == ["text", "tool_use", "tool_use"]
    assert results[0]["content"][1]["source"]["data"] == "QUJD"
    assert [block.get("is_error") for block in results[:2]] == [None, True]
    assert all("cache_control" in blocks[-1] for blocks in (body["system"], asked, results))
    assert str(body).count("cache_control") == 3


def test_anthropic_thinking_keeps_its_place_and_cached_tokens_count():
    use = {"type": "tool_use", "name": "spawn", "input": {}}
    content = [{**use, "id": "a"}, {"type": "redacted_thinking", "data": "QUJD"}, {**use, "id": "b"}]
    usage = {"input_tokens": 3, "cache_read_input_tokens": 900, "output_tokens": 4}
    reply = {"type": "message", "content": content, "stop_reason": "tool_use", "usage": usage}
    with talking(reply, "Built.", provider="anthropic") as (client, server):
        heard = hear(client)
        hear(client, *heard.history())
    assert server.requests[1]["messages"][1]["content"] == content
    assert heard.completion.usage == Usage(903, 4, cached_tokens=900)


@pytest.mark.parametrize(
    ("provider", "error"),
    [("anthropic", "Invalid `signature` in `thinking` block"), ("openai", "invalid_encrypted_content")],
)
def test_signed_reasoning_that_is_no_longer_accepted_is_left_out(provider, error):
    first = Say(calls=[call("spawn")], reasoning="Hm.")
    with talking(first, Fail(400, error), "Built.", provider=provider) as (client, server):
        assert hear(client, *hear(client).history()).text == "Built."
    assert ["signed1" in str(body) for body in server.requests] == [False, True, False]


@streamed_or_not
def test_responses_stores_nothing_and_gets_its_reasoning_back(stream):
    body, _ = two_rounds("openai", stream=stream)
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert body["input"][1]["encrypted_content"] == "signed1"
    assert body["tools"][0]["strict"] is False
