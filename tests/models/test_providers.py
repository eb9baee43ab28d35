"""What providers and local servers are documented or reported to do, played back on a loopback socket."""

import json
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

from coreai_addon.agent.errors import ModelError
from coreai_addon.agent.messages import AssistantMessage, Image, Usage, UserMessage
from coreai_addon.agent.tool import Tool
from coreai_addon.models.connect import connect
from coreai_addon.models.diagnose import diagnose
from support.exchange import anywhere, hear, talking
from support.playback import listing, smith
from support.server import Fail, ModelServer, call, sse


@pytest.mark.parametrize(
    "error",
    [
        "messages.0.content.0.image.source.base64: image exceeds 10 MB maximum",
        "At least one of the image dimensions exceed max allowed size: 8000 pixels",
        {"error": {"message": "Too big.", "code": "image_too_large"}},
        {"error": {"message": "You uploaded an unsupported image.", "code": "invalid_image"}},
        "Something is the matter with the image.",
    ],
)
def test_a_refused_picture_costs_only_that_picture(error):
    bad, good, later = Image("QkFE"), Image("R09PREdPT0Q="), Image("TkVX")
    look = UserMessage("Copy.", (good, bad))
    with talking(then=lambda body: Fail(400, error) if "QkFE" in str(body) else "Fine.") as (client, server):
        assert "refused a picture" in hear(client, look).notices[0]
        del server.requests[:]
        assert hear(client, look, AssistantMessage("Fine."), UserMessage("And.", (later,))).notices == []
    [body] = server.requests
    assert [picture.base64 in str(body) for picture in (bad, good, later)] == [False, True, True]


def test_a_guess_that_did_not_end_the_refusal_is_not_kept():
    vague = "Unsupported: include_usage, or tools"
    with talking(then=lambda body: Fail(400, vague) if "tools" in body else "Fine.") as (client, server):
        hear(client)
        hear(client)
    assert ["stream_options" in body for body in server.requests] == [True, False, False, True]


@pytest.mark.parametrize(
    ("error", "times"),
    [
        ("Function calling is not available at the moment", 1),
        ("Internal error: unexpected end of stream", 2),
        ("An unexpected error occurred in the function call", 2),
    ],
)
def test_a_fault_that_passes_costs_neither_the_tools_nor_streaming(error, times):
    with talking(*[Fail(500, error)] * times, then="Hi.") as (client, server):
        assert [hear(client).text for _ in range(2)] == ["Hi."] * 2
    assert server.requests == [server.requests[0]] * (times + 2)


def test_a_complaint_about_a_calls_id_does_not_cost_the_tools():
    error = Fail(400, "unexpected `tool_use_id` found in `tool_result` blocks: toolu_1")
    with talking(error, then="Hi.", provider="anthropic") as (client, _):
        with pytest.raises(ModelError, match="tool_use_id"):
            hear(client)
        assert client.supports_tools


@pytest.mark.parametrize(
    ("status", "message", "code", "step"),
    [
        (404, "Your organization must be verified to use the model `x`", "model_not_found", "may not use"),
        (403, "Project `p` does not have access to model `x`", "model_not_found", "may not use"),
        (429, "Quota exceeded for metric: generate_content_free_tier_requests, limit: 0", 429, "may not use"),
        (400, "The model `x` has been decommissioned", "model_decommissioned", "newer model"),
        (403, "Region not supported", "unsupported_country_region_territory", "the place"),
        (400, "User location is not supported for the API use", 400, "the place"),
        (400, "You have reached your specified API usage limits", None, "spending limit"),
        (404, "No endpoints found matching your data policy", 404, "that policy"),
        (403, "x requires moderation. Your input was flagged", 403, "reword"),
        (400, "The prompt triggered Azure OpenAI's content management policy", "content_filter", "reword"),
        (429, "Rate limit exceeded: free-models-per-day", 429, "tomorrow"),
    ],
)
def test_a_refusal_of_the_account_is_not_blamed_on_the_key_or_the_address(status, message, code, step):
    with (
        talking(then=Fail(status, {"error": {"message": message, "code": code}})) as (client, server),
        pytest.raises(ModelError, match=f"{message}.*{step}"),
    ):
        hear(client)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("page", "ok"), [(Fail(401, "User not found."), False), ({"data": {}}, True), (None, True)]
)
def test_the_connection_test_tries_the_key_where_anyone_may_list_the_models(page, ok):
    with ModelServer(pages={"/v1/key": page}) as server:
        found = diagnose(server.settings("openrouter", api_key="sk-or-typo"), anywhere)
    assert (found.ok, "Check the API key" in found.next_step, server.requests) == (ok, not ok, [])


@pytest.mark.parametrize(
    ("provider", "listed"), [("anthropic", "small-20251001"), ("gemini", "models/small")]
)
def test_a_model_has_its_listing_under_the_name_in_the_providers_documentation(provider, listed):
    models = [{"id": "small-2", "max_input_tokens": 9000}, {"id": listed, "max_input_tokens": 200_000}]
    with ModelServer(pages={"/v1/models": {"data": models}}) as server:
        found = diagnose(server.settings(provider, model="small"), anywhere)
    assert (found.ok, found.model, found.context_window, server.requests) == (True, "small", 200_000, [])


def test_a_refusal_to_stream_with_tools_leaves_other_requests_streamed():
    with talking(Fail(400, "Cannot use tools with stream"), then="Hi.") as (client, server):
        assert "does not stream" in hear(client).notices[0]
        hear(client, tools=())
    assert [body["stream"] for body in server.requests] == [True, False, True]


def test_a_key_that_needs_a_workspace_is_not_called_wrong():
    error = Fail(400, "This API key is not scoped to a workspace: send the anthropic-workspace-id header.")
    with (
        talking(error, provider="anthropic") as (client, _),
        pytest.raises(ModelError, match="`headers` setting"),
    ):
        hear(client)


def test_lm_studio_is_asked_for_its_window_once_the_model_is_loaded():
    plain = {"id": "plain", "type": "llm", "state": "loaded", "loaded_context_length": 8192}
    able = {
        "id": "able",
        "type": "vlm",
        "state": "not-loaded",
        "capabilities": ["tool_use"],
        "max_context_length": 262144,
    }
    pages = {"/api/v0/models": {"data": [plain, able]}}
    with (
        ModelServer(then="Hi.", models=["plain", "able"], pages=pages) as server,
        closing(connect(server.settings("lmstudio", model=None), anywhere)) as client,
    ):
        assert (client.model, client.facts.vision, client.context_window()) == ("able", True, 4096)
        able |= {"state": "loaded", "loaded_context_length": 32768}
        assert (hear(client).notices, client.context_window()) == ([], 32768)
        able["loaded_context_length"] = 4096
        assert "4,096 tokens" in hear(client, UserMessage("word " * 3000)).notices[0]


@pytest.mark.parametrize(("model", "marks"), [("anthropic/claude-x", [0, 1, 4]), ("qwen/qwen-x", [])])
def test_claude_behind_a_gateway_is_asked_to_cache(model, marks):
    with talking([call("spawn"), call("spawn")], "Hi.", provider="openrouter", model=model) as (
        client,
        server,
    ):
        hear(client, *hear(client).history())
    messages = server.requests[1]["messages"]
    assert [index for index, message in enumerate(messages) if "cache_control" in str(message)] == marks


def test_an_object_with_free_fields_is_declared_as_one_unless_the_server_refuses_that():
    free = {"type": "object", "properties": {}, "description": "Values."}
    tool = Tool("set", "Set.", {"properties": {"values": free}})
    error = "parameters.properties[values].properties: should be non-empty for OBJECT type"
    with talking(Fail(400, error), "Hi.") as (client, server):
        hear(client, tools=(tool,))
    assert [
        body["tools"][0]["function"]["parameters"]["properties"]["values"] for body in server.requests
    ] == [
        {"type": "object", "description": "Values."},
        {"type": "string", "description": "Values. A JSON object, in a string."},
    ]


def test_the_model_is_told_why_the_server_refused_its_call(server):
    reason = "tool call validation failed: `/size`: expected number, but got string"
    server.add(
        Fail(400, {"error": {"message": reason, "code": "tool_use_failed", "failed_generation": "{}"}}),
        "Sorry.",
    )
    assert smith(server).ask("Go").ok
    told = server.requests[1]["messages"][-1]["content"]
    assert reason in told
    assert "long" not in told


def ending(reason):
    return sse({"choices": [{"delta": {}, "finish_reason": reason}]}, "[DONE]")


def test_a_filtered_reply_is_explained_and_not_tried_again(server):
    server.then = ending("content_filter: PROHIBITED_CONTENT")
    with pytest.raises(ModelError, match=r"PROHIBITED_CONTENT.*Reword"):
        smith(server).ask("Go")
    assert len(server.requests) == 1


def test_a_call_that_gemini_could_not_read_is_asked_for_again(server):
    server.add(ending("function_call_filter: MALFORMED_FUNCTION_CALL"), call("make"), "Built.")
    assert [bool(made) for made in smith(server).ask("Go").calls] == [False, True]
    assert "MALFORMED_FUNCTION_CALL" in server.requests[1]["messages"][-1]["content"]


def test_every_page_of_models_is_read(server):
    names = [f"claude-{number}" for number in range(45)]

    def page(_):
        after = parse_qs(urlsplit(server.seen[-1].path).query).get("after_id")
        some = names[names.index(after[0]) + 1 if after else 0 :][:20]
        return {
            "data": [{"id": name} for name in some],
            "has_more": some[-1] != names[-1],
            "last_id": some[-1],
        }

    server.pages["/v1/models"] = page
    with closing(connect(server.settings("anthropic"), anywhere)) as client:
        assert client.list_models() == names


@pytest.mark.parametrize("shows_calls", [True, False])
def test_a_template_that_leaves_calls_out_of_the_history_gets_them_as_text(shows_calls):
    caps = {"supports_tools": True, "supports_tool_calls": shows_calls}
    pages = {"/props": {"default_generation_settings": {}, "chat_template_caps": caps}}
    with talking(call("spawn", kind="cone"), "Hi.", provider="llamacpp", pages=pages) as (client, server):
        hear(client, *hear(client).history())
    assert ("cone" in server.requests[1]["messages"][2]["content"]) is not shows_calls


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({}, 64000),
        ({"stream": False}, 16000),
        ({"max_output_tokens": 500}, 500),
        ({"max_output_tokens": 10**6}, 64000),
    ],
)
def test_the_output_limit_comes_from_the_listing(settings, sent):
    with talking("Hi.", provider="anthropic", pages=listing(max_tokens=64000), **settings) as (
        client,
        server,
    ):
        hear(client)
    assert server.requests[0]["max_tokens"] == sent


def test_an_output_limit_that_a_refusal_names_is_kept():
    error = Fail(400, "max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens for it")
    with talking(error, then="Hi.", provider="anthropic") as (client, server):
        hear(client)
        hear(client)
    assert [body["max_tokens"] for body in server.requests] == [16000, 8192, 8192]


def counted(input_key, output_key):
    details = {
        f"{input_key}_details": {"cached_tokens": 80},
        f"{output_key}_details": {"reasoning_tokens": 7},
    }
    return {input_key: 100, output_key: 9, **details}


GEMINI_USAGE = {"prompt_tokens": 100, "completion_tokens": 2, "total_tokens": 109}
GEMINI_USAGE |= {"prompt_tokens_details": {"cached_tokens": 80}}
ANTHROPIC_USAGE = {"input_tokens": 5, "cache_creation_input_tokens": 15, "cache_read_input_tokens": 80}
ANTHROPIC_USAGE |= {"output_tokens": 9, "output_tokens_details": {"thinking_tokens": 7}}


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        (None, {"choices": [{"message": {}}], "usage": counted("prompt_tokens", "completion_tokens")}),
        (
            "groq",
            {
                "choices": [{"message": {}}],
                "x_groq": {"usage": counted("prompt_tokens", "completion_tokens")},
            },
        ),
        ("gemini", {"choices": [{"message": {}}], "usage": GEMINI_USAGE}),
        ("openai", {"output": [], "usage": counted("input_tokens", "output_tokens")}),
        ("anthropic", {"type": "message", "content": [], "usage": ANTHROPIC_USAGE}),
    ],
)
def test_cached_and_reasoning_tokens_are_counted_apart(provider, reply):
    with talking(reply, provider=provider) as (client, _):
        usage = hear(client).completion.usage
    assert usage + usage == Usage(200, 18, cached_tokens=160, reasoning_tokens=14)


@pytest.mark.parametrize(("chosen", "bounded"), [(None, True), (1_000_000, False)])
def test_a_very_large_window_is_filled_only_when_that_is_asked_for(server, chosen, bounded):
    server.pages |= listing(context_length=1_000_000)
    server.then = "Noted."
    agent = smith(server, context_window=chosen)
    for _ in range(10):
        agent.ask("word " * 12_000)
    assert (max(len(json.dumps(body)) for body in server.requests) < 128_000 * 3) is bounded
