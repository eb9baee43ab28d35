"""What real servers refuse in a request or drop from it, played back over a loopback socket."""

import re
from contextlib import closing

import pytest

from coreai_addon.agent.errors import ModelError
from coreai_addon.agent.messages import Image, ToolMessage, UserMessage
from coreai_addon.agent.tool import Tool
from coreai_addon.models.connect import connect
from support.exchange import anywhere, hear, talking
from support.playback import FOREIGN, refusing
from support.server import PROVIDERS, Fail, Say, call

PICTURE = Image("QUJD")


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
    assert len(server.requests) == 3 + (status == 500)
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
