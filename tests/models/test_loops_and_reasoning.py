"""Replies that loop, and reasoning that is not marked as such, through a whole turn on a loopback socket."""

import itertools
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coreai_addon as coreai
from coreai_addon.agent.loops import TextLoop, loop_start
from support.request_checks import assert_valid
from support.server import MODEL, PROVIDERS, Raw, Say, call


@pytest.fixture
def smith(server, made):
    def make(kind: str):
        made.append(kind)

    def build(provider="openai-compatible"):
        builder = (
            coreai.AgentBuilder("Smith").with_system_prompt("Build.").with_action("make", "Add one.", make)
        )
        return builder.with_model(MODEL, base_url=server.url, provider=provider).build()

    return build


def written(kind):
    return f"<tool_call>{json.dumps({'name': 'make', 'arguments': {'kind': kind}})}</tool_call>\n"


def endless(deltas):
    """Only the client's hanging up ends it."""
    return Raw(f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n" for delta in deltas)


def native(index, arguments, name="make"):
    return {
        "tool_calls": [
            {"index": index, "id": f"c{index}", "function": {"name": name, "arguments": arguments}}
        ]
    }


def shuffled():
    choose = random.Random(1).choice
    while True:
        yield {"content": choose(["I will do it. ", "Let me begin. ", "Starting now. ", "Here goes. "])}


NO_CALL = {
    "a sentence": lambda: itertools.repeat({"content": "Wait, the cube is at z=2. "}),
    "one character": lambda: itertools.repeat({"content": "!!!!"}),
    "blank lines": lambda: itertools.repeat({"content": "\n\n"}),
    "sentences in any order": shuffled,
    "reasoning": lambda: itertools.repeat({"reasoning_content": "Let me check that again. "}),
    "a call in reasoning": lambda: itertools.repeat({"reasoning_content": written("cube")}),
    "reasoning in tags": lambda: itertools.chain(
        [{"content": "<think>"}], itertools.repeat({"content": written("x")})
    ),
    "a weighed call": lambda: itertools.repeat({"content": f"Or maybe {written('cube')}No. "}),
    "arguments": lambda: itertools.chain([native(0, '{"kind":"')], itertools.repeat(native(0, "very ", ""))),
}


@pytest.mark.parametrize("deltas", NO_CALL.values(), ids=NO_CALL)
def test_an_endless_reply_is_cut_and_the_model_is_told(server, smith, made, deltas):
    server.add(endless(deltas()), "Sorry.")
    reply = smith().ask("Go")
    assert (reply.ok, reply.text, made) == (True, "Sorry.", [])
    assert "repeated" in server.requests[1]["messages"][-1]["content"]


CYCLES = {"one": ["cube"], "three": ["cube", "cone", "ball"], "thirty": [f"k{n}" for n in range(30)]}


@pytest.mark.parametrize("cycle", CYCLES.values(), ids=CYCLES)
@pytest.mark.parametrize("form", ["native", "text"])
def test_endless_calls_run_once_each(server, smith, made, cycle, form):
    kinds = enumerate(itertools.chain(["floor"], itertools.cycle(cycle)))
    if form == "native":
        server.add(endless(native(index, json.dumps({"kind": kind})) for index, kind in kinds))
    else:
        server.add(endless({"content": written(kind)} for _, kind in kinds))
    server.add("Built.")
    reply = smith().ask("Go")
    assert (reply.text, made) == ("Built.", ["floor", *cycle])
    assert "repeating" in reply.calls[-1].result


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.any_bpy
def test_a_loop_of_calls_is_cut_in_every_format(server, smith, made, provider):
    server.add(Say(calls=[call("make", kind="cube")] * 40, end="stall"), "Built.")
    assert (smith(provider).ask("Go").text, made) == ("Built.", ["cube"])
    assert_valid(provider, server.requests[-1])


def test_a_few_repeats_that_run_into_the_output_limit_are_a_loop(server, smith, made):
    server.add(Say(written("cube") * 6 + written("cube")[:30], truncated=True), "Built.")
    assert (smith().ask("Go").text, made) == ("Built.", ["cube"])


GRID = "local map = {\n" + ("  {" + "0, " * 64 + "},\n") * 64 + "}"
ROWS = "local tiles = {\n" + '  {kind = "grass", height = 0},\n' * 400 + "}"
MEANT = {
    "forty similar": [f"post {n}" for n in range(40)],
    "twelve equal": ["a step to the left " * 10] * 12,
    "a grid": [GRID],
    "equal rows": [ROWS],
}


@pytest.mark.parametrize("kinds", MEANT.values(), ids=MEANT)
@pytest.mark.parametrize("form", ["native", "text"])
def test_repetitive_work_is_not_cut(server, smith, made, kinds, form):
    calls = Say(calls=[call("make", kind=kind) for kind in kinds], chunk_size=40)
    server.add(calls if form == "native" else Say("".join(map(written, kinds)), chunk_size=40), "Built.")
    assert (smith().ask("Go").text, made) == ("Built.", kinds)


@pytest.mark.parametrize(
    "text",
    [
        f"```lua\n{GRID}\n```",
        "```lua\n" + "step forward\n" * 400 + "```",
        ROWS,
        "".join(f"- Added post {n} at the fence.\n" for n in range(200)) + "Done.",
        "Hi! " * 99 + "Hi!",
    ],
    ids=["fenced grid", "fenced lines", "rows", "list", "as asked"],
)
@pytest.mark.parametrize("size", [40, 10**6])
def test_a_repetitive_answer_is_not_cut(server, smith, text, size):
    server.add(Say(text, reasoning=text, chunk_size=size))
    assert smith().ask("Go").text == text


@given(st.text("abc .", min_size=1, max_size=300), st.integers(1, 700))
def test_looping_text_is_noticed_within_three_thousand_characters(unit, size):
    text, watch = ("A start that does not repeat. " + unit * 3000)[:3000], TextLoop()
    assert any(watch.feed(text[start : start + size]) for start in range(0, len(text), size))


@given(st.lists(st.integers(), unique=True, min_size=1, max_size=40), st.integers(0, 39))
def test_a_loop_of_calls_keeps_each_call_once(calls, lead):
    assert loop_start(calls) is None
    assert loop_start(calls + calls[lead % len(calls) :] * 25) == len(calls)


def test_reasoning_that_the_template_opened_is_not_streamed_as_the_reply_again(server, smith):
    server.add("I greet back.</think>Hello.", "They ask again.</think>Still here.", "No thought this time.")
    agent = smith()
    assert agent.ask("Hi").text == "Hello."
    for answer in ("Still here.", "No thought this time."):
        events = list(agent.stream("Hi"))
        assert "".join(event.text for event in events if isinstance(event, coreai.Text)) == answer


def test_a_call_in_reasoning_that_the_output_limit_cut_does_not_run(server, smith, made):
    server.add(Say(f"One way:\n{written('cube')}But that would", truncated=True), "Nothing to do.")
    assert (smith().ask("Go").text, made) == ("Nothing to do.", [])


@pytest.mark.parametrize(("ending", "kinds"), [("I could send {}", []), ("Both.\n{0}{0}", ["cube"] * 2)])
def test_calls_that_end_the_reasoning_run_unless_they_stand_in_a_sentence(server, smith, made, ending, kinds):
    server.add(Say(reasoning=ending.format(written("cube"))), "Fine.")
    assert (smith().ask("Go").text, made) == ("Fine.", kinds)


def test_empty_tags_beside_a_native_call_are_no_failure(server, smith):
    server.add(["<tool_call>\n</tool_call>", call("make", kind="cube")], "Built.")
    assert [bool(made) for made in smith().ask("Go").calls] == [True]
