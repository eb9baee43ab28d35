"""Reading calls and text from the streams that real servers send, however they are cut or broken."""

import json
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coreai_addon.agent.errors import ModelError
from coreai_addon.models.arguments import assemble
from coreai_addon.models.decoding import decode
from support.exchange import hear, talking
from support.playback import CONE, CUBE, FOREIGN, chunk, fragment
from support.server import Call, Fail, Raw, sse

BOTH = [("spawn", {"kind": "cube"}), ("spawn", {"kind": "cone"})]


def heard_from(*events):
    with talking(sse(*events, "[DONE]")) as (client, _):
        return hear(client)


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


def test_typed_content_parts_are_read():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    heard = heard_from(chunk(content=[thinking, {"type": "text", "text": "Hi."}]))
    assert (heard.reasoning, heard.text) == ("Hm.", "Hi.")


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
