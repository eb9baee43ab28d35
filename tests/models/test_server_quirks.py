"""Each way in which a real server is known to differ, played back over a loopback socket."""

import json
import re
from contextlib import closing
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coreai_addon.agent.errors import ModelError
from coreai_addon.agent.messages import AssistantMessage, Image, ToolCall, ToolMessage, UserMessage
from coreai_addon.agent.tool import Tool
from coreai_addon.models.arguments import assemble
from coreai_addon.models.connect import connect
from coreai_addon.models.decoding import decode
from support.exchange import HELLO, anywhere, hear, talking
from support.server import PROVIDERS, Call, Fail, Raw, Say, call, sse

CUBE, CONE = '{"kind":"cube"}', '{"kind":"cone"}'
BOTH = [("spawn", {"kind": "cube"}), ("spawn", {"kind": "cone"})]
PICTURE = Image("QUJD")
FOREIGN = (
    HELLO,
    AssistantMessage("", (ToolCall("spawn", {}, "call_12"),)),
    ToolMessage("call_12", "spawn", True, "done"),
)


def chunk(reason=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": reason}]}


def fragment(arguments, name=None, **entry):
    return chunk(tool_calls=[{**entry, "function": {"name": name, "arguments": arguments}}])


def heard_from(*events):
    with talking(sse(*events, "[DONE]")) as (client, _):
        return hear(client)


def refusing(pattern, message, status=400):
    """A server that refuses every request in which `pattern` is found."""
    return lambda body: Fail(status, message) if re.search(pattern, json.dumps(body)) else "Fine."


STREAMS = {
    "no index": [
        fragment('{"kind":', "spawn", id="a"),
        fragment('"cube"}'),
        fragment(CONE, "spawn", id="b"),
    ],
    "one index for all": [fragment(CUBE, "spawn", id="a", index=0), fragment(CONE, "spawn", id="b", index=0)],
    "one index and no ids": [fragment(CUBE, "spawn", index=0), fragment(CONE, "spawn", index=0)],
    "one index and one id": [fragment(kind, "spawn", id="a", index=0) for kind in (CUBE, CONE)],
    "empty ids": [fragment(CUBE, "spawn", id="", index=0), fragment(CONE, "spawn", id="", index=1)],
    "interleaved": [
        fragment('{"kind":', "spawn", id="a", index=0),
        fragment('{"kind":', "spawn", id="b", index=1),
        fragment('"cube"}', index=0),
        fragment('"cone"}', index=1),
    ],
    "name and id repeated": [
        fragment('{"kind":', "spawn", id="a", index=0),
        fragment('"cube"}', "spawn", id="a", index=0),
        fragment("", "spawn", id="a", index=0),
        fragment(CONE, "spawn", id="b", index=1),
    ],
    "all so far in each fragment": [
        fragment(kind[:size], "spawn", id=kind, index=index)
        for index, kind in enumerate((CUBE, CONE))
        for size in (1, 5, 5, 11, 99, 99)
    ],
    "all so far under a new id each time": [
        fragment(kind[:size], "spawn", id=f"{index}-{size}", index=index)
        for index, kind in enumerate((CUBE, CONE))
        for size in (5, 11, 99)
    ],
    "the whole again, spaced otherwise": [
        fragment(CUBE[:6], "spawn", id="a", index=0),
        fragment(CUBE[6:], index=0),
        fragment('{"kind": "cube"}', index=0),
        fragment(CONE, "spawn", id="b", index=1),
    ],
    "every call again at the end": [
        fragment(kind, "spawn", id=kind, index=index) for index, kind in enumerate((CUBE, CONE) * 2)
    ],
    "a last chunk that sums up": [
        *(fragment(kind, "spawn", index=index) for index, kind in enumerate((CUBE, CONE))),
        {"choices": [{"message": fragment(CUBE, "spawn")["choices"][0]["delta"]}]},
    ],
    "padded with empty objects": [
        fragment("{}", "spawn", id="a", index=0),
        fragment(CUBE[:6], index=0),
        fragment(CUBE[6:], index=0),
        fragment({}, "spawn", id="b", index=1),
        fragment(CONE, "spawn", id="b", index=1),
        fragment("{}", index=1),
    ],
    "each fragment twice": [
        fragment("", "spawn", id="a", index=0),
        *(fragment(part, index=0) for part in (CUBE[:6], CUBE[:6], CUBE[6:], CUBE[6:])),
        fragment(CONE + "<|call|>", "spawn", id="b", index=1),
    ],
    "run together": [fragment(CUBE, "spawn", id="a", index=0), fragment(CONE, index=0)],
    "objects for arguments": [fragment(json.loads(kind), "spawn") for kind in (CUBE, CONE)],
    "arguments encoded twice": [fragment(json.dumps(kind), "spawn", id=kind) for kind in (CUBE, CONE)],
    "stop on every chunk": [
        {"choices": [{**fragment(kind, "spawn")["choices"][0], "finish_reason": "stop"}]}
        for kind in (CUBE, CONE)
    ],
    "harmony tokens in the name": [
        fragment(CUBE, "spawn<|channel|>commentary", id="a"),
        fragment(CONE, "functions.spawn", id="b"),
    ],
}


@pytest.mark.parametrize("events", STREAMS.values(), ids=STREAMS)
@pytest.mark.parametrize("ending", [["[DONE]"], [chunk("stop")], []], ids=["done", "stop", "end of body"])
def test_calls_are_told_apart_and_replayed_with_their_results(events, ending):
    with talking(sse(*events, *ending), "Built.") as (client, server):
        heard = hear(client)
        hear(client, *heard.history())
    assert heard.calls == BOTH
    assistant, *results = server.requests[1]["messages"][2:]
    ids = [entry["id"] for entry in assistant["tool_calls"]]
    assert all(ids)
    assert len(set(ids)) == 2
    assert [result["tool_call_id"] for result in results] == ids
    assert [entry["function"] for entry in assistant["tool_calls"]] == [
        {"name": "spawn", "arguments": kind} for kind in (CUBE, CONE)
    ]


@settings(max_examples=200)
@given(
    st.dictionaries(
        st.text("a{", max_size=2), st.text('0{}"', max_size=6) | st.integers(0, 10**6), min_size=1
    ),
    st.sets(st.integers(1, 60)),
    st.sampled_from(["joined", "growing", "resent", "padded"]),
)
def test_arguments_survive_any_fragments(arguments, cuts, gateway):
    text = json.dumps(arguments)
    ends = sorted({min(cut, len(text)) for cut in cuts} | {len(text)})
    parts = [text[start:end] for start, end in pairwise([0, *ends])]
    sent = {
        "joined": parts,
        "growing": [text[:end] for end in ends],
        "resent": [*parts, text],
        "padded": ["{}", *parts, " ", "{}"],
    }
    assert assemble(sent[gateway]) == [arguments]


def test_equal_calls_with_ids_of_their_own_both_run():
    events = [fragment(CUBE, "spawn", id=name, index=index) for index, name in enumerate("ab")]
    assert heard_from(*events).calls == [BOTH[0]] * 2


def test_an_id_from_an_earlier_round_is_not_used_again():
    with talking(sse(fragment(CUBE, "spawn", id="call_12"), "[DONE]")) as (client, _):
        (new,) = hear(client, *FOREIGN).completion.calls
    assert re.fullmatch(r"[A-Za-z0-9]{9}", new.id)


@pytest.mark.parametrize("nothing", ["", None, "null", " "])
def test_missing_arguments_are_an_empty_object(nothing):
    (found,) = heard_from(fragment(nothing, "spawn", id="a")).completion.calls
    assert (found.arguments, found.problem) == ({}, None)


@pytest.mark.parametrize("broken", ['{"code":"for i=1,', "cube", "[1]", '{"x":NaN}', "[" * 5000])
def test_broken_arguments_are_neither_run_nor_replayed(broken):
    with talking(Call("spawn", broken), "Sorry.") as (client, server):
        heard = hear(client)
        hear(client, *heard.history())
    assert "not valid JSON" in heard.completion.calls[0].problem
    assert server.requests[1]["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    ("provider", "error"),
    [
        (None, "Failed to parse tool call arguments as JSON: missing closing quote"),
        ("ollama", "error parsing tool call: raw='{\"image\":', err=unexpected end of JSON input"),
        (None, {"error": {"message": "Failed to call a function.", "code": "tool_use_failed"}}),
    ],
)
def test_a_call_that_the_server_itself_cannot_parse_goes_back_to_the_model(provider, error):
    with talking(then=Fail(500, error), provider=provider) as (client, server):
        (broken,) = hear(client).completion.calls
    assert "smaller steps" in broken.problem
    assert len(server.requests) == 1


@pytest.mark.parametrize("reason", ["content_filter", "error"])
def test_nothing_runs_from_a_reply_that_the_provider_ended(reason):
    with pytest.raises(ModelError, match=reason):
        heard_from(fragment(CUBE, "spawn", id="a"), chunk(reason))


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


def test_typed_content_parts_are_read():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    heard = heard_from(chunk(content=[thinking, {"type": "text", "text": "Hi."}]))
    assert (heard.reasoning, heard.text) == ("Hm.", "Hi.")


@pytest.mark.parametrize(
    "body",
    [
        [{"error": {"code": 400, "message": "the real cause", "status": "INVALID_ARGUMENT"}}],
        {"error": {"message": "Provider error", "metadata": {"raw": '{"error":"the real cause"}'}}},
        {"error": "the real cause"},
        {"object": "error", "message": "the real cause"},
        {"detail": "the real cause"},
    ],
)
def test_the_cause_is_found_in_every_shape_of_error(body):
    with talking(Fail(400, body)) as (client, _), pytest.raises(ModelError, match=r": the real cause\. "):
        hear(client)


def strict_about_ids_and_roles(body):
    messages = body["messages"]
    for message in messages:
        if not re.fullmatch(r"[A-Za-z0-9]{9}", message.get("tool_call_id", "aB3dE6gH9")):
            return Fail(400, "Tool call id was call_12 but must be a-z, A-Z, 0-9, with a length of 9.")
    if "tool user" in " ".join(message["role"] for message in messages):
        return Fail(400, "Unexpected role 'user' after role 'tool'")
    return "Fine."


@pytest.mark.parametrize(("provider", "requests"), [("mistral", 1), (None, 3)])
def test_rules_on_ids_and_the_order_of_roles_are_known_or_learnt(provider, requests):
    history = (*FOREIGN[:2], ToolMessage("call_12", "spawn", True, "done", (PICTURE,)))
    with talking(then=strict_about_ids_and_roles, provider=provider) as (client, server):
        assert hear(client, *history).text == "Fine."
    assistant, result, _, picture = server.requests[-1]["messages"][2:]
    assert len(server.requests) == requests
    assert assistant["tool_calls"][0]["id"] == result["tool_call_id"]
    assert picture["content"][1]["type"] == "image_url"


@pytest.mark.parametrize(
    ("sent", "error"),
    [
        ("stream_options", "Unknown parameter: 'stream_options'."),
        ('"stream": true', "Cannot use tools with stream"),
        ('"system"', "System role not supported"),
        ('"max_tokens"', "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
    ],
)
def test_a_refused_part_of_the_request_is_given_up_and_remembered(sent, error):
    with talking(then=refusing(sent, error), max_output_tokens=50) as (client, server):
        assert [hear(client).text for _ in range(2)] == ["Fine."] * 2
    last = server.requests[-1]
    assert len(server.requests) == 3
    assert last["tools"]
    assert "You build scenes." in last["messages"][0]["content"]
    assert last.get("max_tokens", last.get("max_completion_tokens")) == 50


def test_openai_gets_the_new_name_of_the_output_limit_and_can_swap_back():
    picky = refusing("max_completion_tokens", "Unrecognized request argument: max_completion_tokens")
    with talking(then=picky) as (_, server):
        chosen = server.settings("openai", base_url=f"{server.url}/v1/chat/completions", max_output_tokens=9)
        with closing(connect(chosen, anywhere)) as client:
            hear(client)
    assert (server.requests[0]["max_completion_tokens"], server.requests[1]["max_tokens"]) == (9, 9)


def test_nothing_is_sent_that_the_user_did_not_choose():
    with talking("Hi.") as (client, server):
        hear(client)
    assert set(server.requests[0]) == {"model", "messages", "stream", "stream_options", "tools"}


def test_reasoning_is_turned_off_where_it_bars_tools_and_the_user_is_told():
    error = {"error": {"message": "Function tools are not supported here.", "param": "reasoning_effort"}}
    with talking(Fail(400, error), call("spawn")) as (client, server):
        heard = hear(client)
    assert server.requests[1]["reasoning_effort"] == "none"
    assert server.requests[1]["tools"]
    assert heard.notices[0].startswith("Reasoning is off")


def test_a_wrong_guess_at_a_quirk_is_not_kept():
    replies = [Fail(400, "tools is not supported"), Fail(401, "expired"), "Hi."]
    with talking(*replies) as (client, server):
        with pytest.raises(ModelError, match="expired"):
            hear(client)
        hear(client)
    assert ["tools" in body for body in server.requests] == [True, False, True]


def test_schemas_hold_only_keywords_that_every_server_accepts():
    properties = {
        "size": {"type": ["number", "null"], "exclusiveMinimum": 0},
        "title": {"anyOf": [{"type": "string", "enum": ["a"]}, {"type": "null"}], "description": "A title."},
        "sides": {"type": "integer", "enum": [3, 4]},
        "tags": {"type": "array"},
    }
    tools = (Tool("a", "A.", {"properties": properties, "additionalProperties": False}), Tool("b", "B.", {}))
    with talking("Hi.") as (client, server):
        hear(client, tools=tools)
    full, empty = (tool["function"]["parameters"] for tool in server.requests[0]["tools"])
    assert empty == {"type": "object", "properties": {}}
    assert full == {
        "type": "object",
        "properties": {
            "size": {"type": "number"},
            "title": {"type": "string", "enum": ["a"], "description": "A title."},
            "sides": {"type": "integer"},
            "tags": {"type": "array", "items": {"type": "string"}},
        },
    }


def test_pictures_follow_all_the_results_in_one_user_message():
    with talking([call("spawn"), call("spawn")], "I see.") as (client, server):
        hear(client, *hear(client).history(images=(PICTURE,)))
    *results, pictures = server.requests[1]["messages"][3:]
    assert [(result["role"], result["content"]) for result in results] == [("tool", "done")] * 2
    assert [part["image_url"]["url"] for part in pictures["content"][1:]] == [
        "data:image/jpeg;base64,QUJD"
    ] * 2


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("status", "error"),
    [
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
        (404, "No endpoints found that support image input"),
        (400, "unknown variant `image_url`, expected `text`"),
    ],
)
def test_a_model_without_vision_is_told_and_the_user_is_told_once(provider, status, error):
    look = UserMessage("Copy this.", (PICTURE,))
    with talking(then=refusing("QUJD", error, status), provider=provider) as (client, server):
        first, second = hear(client, look), hear(client, look)
    assert (first.text, len(first.notices), second.notices) == ("Fine.", 1, [])
    assert len(server.requests) == 3
    assert str(server.requests[-1]).count("cannot see pictures") == 1


def test_ollama_is_not_sent_pictures_that_it_would_silently_drop():
    pages = {"/api/show": {"capabilities": ["completion", "tools"]}}
    with talking(then="Hi.", provider="ollama", pages=pages) as (client, server):
        assert hear(client).notices == []
        assert "cannot see" in hear(client, UserMessage("Copy this.", (PICTURE,))).notices[0]
    assert "QUJD" not in str(server.requests)


def test_a_prompt_that_was_silently_shortened_is_reported():
    with talking(then=Say("Hi.", usage=(2050, 1))) as (client, _):
        assert hear(client, UserMessage("word " * 1800)).notices == []
        assert "only 2050 tokens" in hear(client, UserMessage("word " * 7200)).notices[0]


NOISY = (
    '\ufeff: keep-alive\r\n\r\nevent: message\r\nid: 1\r\ndata:{"choices":[]}\r\n\r\n'
    'data: {"choices":\ndata: [{"delta":{"content":"Würfel 🧊\u2028"}}]}\n\ndata: \n\ndata: [DONE]'
).encode()


def test_stream_noise_and_characters_split_across_chunks_are_harmless():
    with talking(Raw([bytes([byte]) for byte in NOISY])) as (client, _):
        assert hear(client).text == "Würfel 🧊\u2028"


@settings(max_examples=50)
@given(st.lists(st.integers(0, len(NOISY))))
def test_events_are_the_same_under_any_chunking(cuts):
    edges = [0, *sorted(cuts), len(NOISY)]
    chunks = [NOISY[start:end] for start, end in pairwise(edges)]
    assert list(decode(chunks)) == list(decode([NOISY]))


def test_a_whole_document_is_read_where_a_stream_was_asked_for():
    document = json.dumps({"choices": [{"message": {"content": "Hi."}}]}, indent=2)
    with talking(Raw([document], "application/json", end="close")) as (client, _):
        assert hear(client).text == "Hi."
