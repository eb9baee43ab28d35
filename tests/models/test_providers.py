"""What providers and local servers are documented or reported to do, played back on a loopback socket."""

import json
from contextlib import closing
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest

import coreai_addon as coreai
from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled, ModelError
from coreai_addon.agent.messages import AssistantMessage, Image, Usage, UserMessage
from coreai_addon.agent.tool import Tool
from coreai_addon.api import clients
from coreai_addon.models.connect import connect
from coreai_addon.models.diagnose import diagnose
from support.exchange import HELLO, Clockless, anywhere, hear, talking
from support.request_checks import assert_valid
from support.server import MODEL, PROVIDERS, Fail, ModelServer, Say, call, sse

LOADING = Fail(503, {"error": {"code": 503, "message": "Loading model", "type": "unavailable_error"}})


def smith(server, provider="openai-compatible", **settings):
    builder = (
        coreai.AgentBuilder("Smith")
        .with_system_prompt("Build.")
        .with_action("make", "Add one.", lambda: "made")
    )
    return builder.with_model(MODEL, base_url=server.url, provider=provider).with_settings(**settings).build()


def notices(events):
    return [event.text for event in events if isinstance(event, coreai.Notice)]


def listing(**entry):
    return {"/v1/models": {"data": [{"id": MODEL, **entry}]}}


def thinking(*types):
    kinds = {kind: {"supported": kind in types} for kind in ("adaptive", "enabled", "disabled")}
    return {"thinking": {"supported": True, "types": kinds}}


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


def test_a_refusal_to_stream_with_tools_leaves_other_requests_streamed():
    with talking(Fail(400, "Cannot use tools with stream"), then="Hi.") as (client, server):
        assert "does not stream" in hear(client).notices[0]
        hear(client, tools=())
    assert [body["stream"] for body in server.requests] == [True, False, True]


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


def test_a_key_that_needs_a_workspace_is_not_called_wrong():
    error = Fail(400, "This API key is not scoped to a workspace: send the anthropic-workspace-id header.")
    with (
        talking(error, provider="anthropic") as (client, _),
        pytest.raises(ModelError, match="`headers` setting"),
    ):
        hear(client)


def quota(quota_id):
    details = [
        {"violations": [{"quotaId": quota_id}]},
        {"@type": "google.rpc.RetryInfo", "retryDelay": "34s"},
    ]
    return Fail(429, [{"error": {"code": 429, "message": "Quota exceeded.", "details": details}}])


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        (quota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"), 34),
        (sse({"error": {"code": "rate_limit_exceeded", "message": "Please try again in 11.054s."}}), 11.054),
        (
            Fail(429, "Tokens per minute (TPM): Limit 8000, Used 7000, Requested 3000. Try again in 1m2.5s."),
            62.5,
        ),
        (Fail(429, "Please try again in 250ms."), 0.25),
        (Fail(429, headers={"retry-after-ms": "1500"}), 1.5),
    ],
)
def test_the_wait_that_a_server_names_is_made_and_shown(reply, seconds):
    cancel = Clockless()
    with talking(reply, "Hi.") as (client, _):
        assert f"in {seconds:.1f} s" in hear(client, cancel=cancel).notices[0]
    assert cancel.pauses == [pytest.approx(seconds)]


def test_a_rate_limit_that_names_no_wait_is_tried_for_most_of_a_minute(monkeypatch):
    monkeypatch.undo()
    cancel = Clockless()
    with talking(then=Fail(429)) as (client, _), pytest.raises(ModelError, match="rate limit"):
        hear(client, cancel=cancel)
    assert 45 < sum(cancel.pauses) < 65


def test_a_days_quota_is_not_waited_for():
    with (
        talking(quota("GenerateRequestsPerDayPerProjectPerModel")) as (client, _),
        pytest.raises(ModelError, match="tomorrow"),
    ):
        hear(client)


def test_a_model_that_is_loading_is_waited_for_up_to_the_timeout():
    cancel = Clockless()
    with talking(*[LOADING] * 30, "Hi.", then=LOADING, timeout=60) as (client, _):
        heard = hear(client, cancel=cancel)
        assert (heard.text, len(heard.notices), sum(cancel.pauses) > 30) == ("Hi.", 2, True)
        with pytest.raises(ModelError, match="still loading"):
            hear(client, cancel=Clockless())


def test_a_server_that_is_found_while_it_loads_is_waited_for_and_then_examined(server, monkeypatch):
    monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"llamacpp={server.url}")
    ready = server.pages["/v1/models"]
    server.pages["/v1/models"] = lambda _: ready if len(server.seen) > 8 else LOADING
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 9000}}
    settings = server.settings(base_url=None, model=None)
    assert "still loading" in diagnose(settings, anywhere).next_step
    stopped = clients.open_client(settings, cancel := Cancel())
    assert "loading its model" in next(stopped).text
    cancel.stop()
    with pytest.raises(Cancelled):
        next(stopped)
    assert clients.client_for(settings, Cancel()).context_window() == 9000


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


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (
            429,
            "Request too large for gpt-x on tokens per min (TPM): Limit 3000, Requested 4500.",
        ),
        (
            413,
            "Request too large for model `x` on tokens per minute (TPM): Limit 3000, Requested 4500",
        ),
    ],
)
def test_a_request_over_a_minutes_tokens_is_shortened_or_explained(server, status, error):
    agent = smith(server)
    server.then = "Noted."
    for _ in range(8):
        agent.ask("word " * 400)
    server.then = lambda body: Fail(status, error) if len(json.dumps(body)) > 9000 else "Fine."
    assert "3,000 tokens a minute" in notices(agent.stream("More"))[0]
    with pytest.raises(ModelError, match=r"needs 4,500 tokens.*3,000 tokens a minute"):
        agent.ask("word " * 3000)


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


def counted(input_key, output_key):
    details = {
        f"{input_key}_details": {"cached_tokens": 80},
        f"{output_key}_details": {"reasoning_tokens": 7},
    }
    return {input_key: 100, output_key: 9, **details}


ANTHROPIC_USAGE = {"input_tokens": 5, "cache_creation_input_tokens": 15, "cache_read_input_tokens": 80}
ANTHROPIC_USAGE |= {"output_tokens": 9, "output_tokens_details": {"thinking_tokens": 7}}


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        (None, {"choices": [{"message": {}}], "usage": counted("prompt_tokens", "completion_tokens")}),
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
