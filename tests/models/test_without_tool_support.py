import json
from dataclasses import replace

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.events import Text
from coreai_addon.agent.messages import UserMessage
from coreai_addon.agent.model import Request
from coreai_addon.agent.tool import Example, Tool
from coreai_addon.models import prompted
from coreai_addon.models.wire import Draft
from support.exchange import hear, talking
from support.request_checks import assert_valid
from support.server import MODEL, PROVIDERS, Fail, Say


def form(action, **fields):
    properties = {"action": {"const": action}, **fields}
    return {"type": "object", "properties": properties, "required": [*properties]}


WORLD = Tool(
    "world",
    "Edit the scene.",
    {"type": "object", "properties": {"action": {"type": "string"}}},
    variants=(form("spawn", kind={"enum": ["cube", "cone"]}), form("destroy", target={"type": "string"})),
    examples=(Example("Add a cone", {"action": "spawn", "kind": "cone"}),),
)
CUBE = {"name": "world", "arguments": {"action": "spawn", "kind": "cube"}}
NO_TOOLS = {"provider": "ollama", "pages": {"/api/show": {"capabilities": ["completion"]}}}
LLAMA_SERVER = {
    "/v1/models": {"data": [{"id": MODEL, "owned_by": "llamacpp"}]},
    "/props": {"default_generation_settings": {}, "chat_template_caps": {"supports_tools": False}},
}


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("stream", [True, False])
def test_a_model_whose_server_refuses_tools_still_makes_calls(provider, stream):
    replies = [Fail(400, "scripted does not support tools"), json.dumps(CUBE), '{"reply": "A \\"cube\\"."}']
    with talking(*replies, provider=provider, stream=stream) as (client, server):
        first = hear(client, tools=(WORLD,))
        second = hear(client, *first.history(), tools=(WORLD,))
    assert (first.text, first.calls, len(first.notices)) == ("", [("world", CUBE["arguments"])], 1)
    assert (second.text, second.calls, second.notices) == ('A "cube".', [], [])
    for body in server.requests[1:]:
        assert_valid(provider, body)
        assert "tools" not in body
        assert all(part in str(body) for part in ("Edit the scene.", "Add a cone", "anyOf"))
    assert "world succeeded: done" in str(server.requests[2])


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (500, "tools param requires --jinja flag"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        (404, "No endpoints found that support tool use."),
        (400, "Function calling is not enabled for models/gemma"),
    ],
)
def test_each_servers_way_of_refusing_tools_is_understood(status, error):
    with talking(then=lambda body: Fail(status, error) if "tools" in body else json.dumps(CUBE)) as (
        client,
        _,
    ):
        assert hear(client, tools=(WORLD,)).calls == [("world", CUBE["arguments"])]


@pytest.mark.parametrize("options", [NO_TOOLS, {"pages": LLAMA_SERVER}], ids=["ollama", "llama-server"])
def test_a_server_that_declares_no_tool_support_is_never_sent_tools(options):
    with talking(json.dumps(CUBE), **options) as (client, server):
        assert hear(client, tools=(WORLD,)).calls
    assert "tools" not in server.requests[0]


def test_the_schema_admits_only_whole_calls_and_replies():
    with talking("Hi.", **NO_TOOLS) as (client, server):
        hear(client, tools=(WORLD,))
    admits = jsonschema.Draft202012Validator(server.requests[0]["format"]).is_valid
    assert admits(CUBE)
    assert admits({"reply": "Hi."})
    assert not admits({**CUBE, "name": "other"})
    for wrong in ({"action": "spawn"}, {"action": "destroy", "kind": "cube"}, {**CUBE["arguments"], "x": 1}):
        assert not admits({"name": "world", "arguments": wrong})


@pytest.mark.parametrize("size", [1, 5, 100])
def test_reasoning_tags_before_the_json_do_not_hide_its_form(size):
    say = Say('\n<think>Hm <b></think>\n{"reply": "Hi."}', chunk_size=size)
    with talking(say, **NO_TOOLS) as (client, _):
        heard = hear(client, tools=(WORLD,))
    assert (heard.reasoning, heard.text) == ("Hm <b>", "Hi.")


@pytest.mark.parametrize("error", ["model runner has unexpectedly stopped", "Failed to initialize samplers"])
def test_a_server_that_fails_on_the_schema_is_asked_without_it(error):
    with talking(*[Fail(500, error)] * 2, json.dumps(CUBE), **NO_TOOLS) as (
        client,
        _,
    ):
        heard = hear(client, tools=(WORLD,))
    assert heard.calls == [("world", CUBE["arguments"])]
    assert "cannot hold this model to a schema" in heard.notices[1]


def test_a_server_without_schemas_gets_the_prompt_alone_and_its_text_passes_whole():
    chatty = f"Sure! {json.dumps(CUBE)}"
    with talking(Fail(400, "response_format is unavailable"), chatty, pages=LLAMA_SERVER) as (client, server):
        assert hear(client, tools=(WORLD,)).text == chatty
    assert "response_format" not in server.requests[1]


def test_once_the_tools_are_taken_away_only_a_reply_is_admitted():
    with talking(json.dumps(CUBE), '{"reply":"I added a cube."}', **NO_TOOLS) as (client, server):
        assert hear(client, *hear(client, tools=(WORLD,)).history(), tools=()).text == "I added a cube."
    assert not jsonschema.Draft202012Validator(server.requests[1]["format"]).is_valid(CUBE)
    assert [message["role"] for message in server.requests[1]["messages"]][2:] == ["assistant", "user"]


def test_the_request_stands_apart_from_the_scene_summary():
    with talking("Hi.", **NO_TOOLS) as (client, server):
        hear(client, UserMessage("Add a cube", context="The scene is empty."), tools=(WORLD,))
    summary, _, asked = server.requests[0]["messages"][-3:]
    assert (summary["content"], asked["content"]) == ("The scene is empty.", "Add a cube")


def test_a_plain_chat_is_left_plain():
    with talking("Hi.", **NO_TOOLS) as (client, server):
        heard = hear(client, tools=())
    assert (heard.text, heard.notices) == ("Hi.", [])
    assert "JSON" not in str(server.requests[0])


def test_a_prompted_call_cut_by_the_output_limit_must_not_run():
    with talking(Say(json.dumps(CUBE)[:-6], truncated=True), **NO_TOOLS) as (client, _):
        heard = hear(client, tools=(WORLD,))
    assert heard.text == ""
    assert "smaller steps" in heard.completion.calls[0].problem


@given(st.text(), st.booleans(), st.integers(1, 9))
def test_a_reply_streams_as_its_own_text_under_any_chunking(text, escaped, size):
    written = json.dumps({"reply": text}, ensure_ascii=escaped, indent=size % 2 or None)
    pieces = [Text(written[start : start + size]) for start in range(0, len(written), size)]
    assert "".join(piece.text for piece in prompted.read(pieces, Draft())) == text


def test_actions_that_do_not_fit_into_the_schema_are_still_named():
    tool = replace(WORLD, aliases=("spawn", "destroy"))
    assert "world(action=spawn|destroy)" in prompted.rewrite(Request("", (), (tool,))).system
