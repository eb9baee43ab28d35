import asyncio
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from email.utils import formatdate
from itertools import repeat

import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled, ContextOverflow, ModelError
from coreai_addon.agent.messages import UserMessage
from coreai_addon.agent.model import Completion, Request
from coreai_addon.agent.settings import Settings
from coreai_addon.models.connect import connect
from support.exchange import HELLO, Clockless, anywhere, hear, refusing_address, talking
from support.server import PROVIDERS, Fail, ModelServer, Raw, Say, Stall, call, sse

pytestmark = pytest.mark.any_bpy

each_format = pytest.mark.parametrize("provider", PROVIDERS)
KEY = "sk-secret-0123456789"


@each_format
def test_a_busy_server_is_tried_again(provider):
    with talking(Fail(429), Fail(500), Fail(529), call("spawn"), provider=provider) as (client, server):
        heard = hear(client)
    assert heard.calls == [("spawn", {})]
    assert [notice.split()[5] for notice in heard.notices] == ["429.", "500.", "529."]
    assert server.requests == [server.requests[0]] * 4


def test_retries_slow_down_and_end():
    cancel = Clockless()
    with (
        talking(then=Fail(503, "melting")) as (client, server),
        pytest.raises(ModelError, match=r"HTTP 503: melting\. .*try again later"),
    ):
        hear(client, cancel=cancel)
    assert len(server.requests) == 4
    assert cancel.pauses[0] < cancel.pauses[1] < cancel.pauses[2]


def test_retry_after_is_honoured_in_seconds_and_as_a_date():
    waits = ["7", formatdate(time.time() + 50, usegmt=True), "soon"]
    cancel = Clockless()
    with talking(*(Fail(429, headers={"Retry-After": wait}) for wait in waits), "Hi.") as (client, _):
        hear(client, cancel=cancel)
    assert cancel.pauses == [7, pytest.approx(45, abs=5), pytest.approx(0, abs=0.1)]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Fail(429, headers={"Retry-After": "3600"}), "wait 3600 s"),
        (Fail(429, {"error": {"message": "Quota.", "code": "insufficient_quota"}}), "Add credit"),
        (Fail(401, "Invalid key"), "Check the API key"),
        (Fail(404, "Not Found"), "Check the base URL"),
        (Fail(404, "model 'scriptid' not found"), "'scriptid' was not found .* it has: scripted"),
        (Raw(["<!DOCTYPE html>\n<title>Sign in</title>"], "text/html"), "a web page.*Check the base URL"),
        (Raw(["<html><title>Blocked</title>"], "text/html", status=403), r"a web page \(Blocked\)"),
        (Raw(["It works!"], "text/plain"), "other than a JSON object"),
        ({"error": "no such path"}, "no such path"),
        ({"hello": "world"}, "unknown shape"),
        (sse({"choices": "many", "message": "hi", "type": "message", "output": 3}), "unknown shape"),
    ],
)
@each_format
def test_a_fault_that_will_not_pass_is_explained_at_once(provider, reply, message):
    with (
        talking(then=reply, provider=provider, model="scriptid") as (client, server),
        pytest.raises(ModelError, match=message),
    ):
        hear(client)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "event"),
    [
        (None, {"choices": [], "error": {"code": 502, "message": "upstream busy"}}),
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
        ("openai", {"type": "error", "code": "server_error", "message": "Oops"}),
        ("openai", {"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded"}}}),
    ],
)
def test_a_passing_error_inside_a_200_is_tried_again(provider, event):
    with talking(sse(event), "Hi.", provider=provider) as (client, _):
        assert hear(client).text == "Hi."


@each_format
@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("end", ["cut", "close"])
def test_the_call_in_a_cut_reply_is_dropped_and_the_retry_gives_it_once(provider, stream, end):
    replies = [Say(calls=[call("spawn", kind="cut")], end=end), call("spawn", kind="whole")]
    with talking(*replies, provider=provider, stream=stream) as (client, _):
        assert hear(client).calls == [("spawn", {"kind": "whole"})]


@each_format
@pytest.mark.parametrize(("end", "message"), [("cut", "was cut"), ("stall", "silent for 1 s")])
def test_a_reply_that_breaks_off_after_text_fails_and_gives_no_call(provider, end, message):
    pieces = []
    with (
        talking(then=Say("Hi", [call("spawn")], end=end), provider=provider, timeout=1) as (
            client,
            server,
        ),
        pytest.raises(ModelError, match=message),
    ):
        pieces.extend(client.respond(Request("", (HELLO,)), Cancel()))
    assert [piece.text for piece in pieces if not isinstance(piece, Completion)] == ["Hi"]
    assert len(pieces) == len(server.requests) == 1


def test_half_a_call_in_a_body_that_a_proxy_ended_politely_counts_as_cut():
    half = {"choices": [{"delta": {"tool_calls": [{"function": {"name": "spawn", "arguments": '{"k'}}]}}]}
    with talking(then=sse(half)) as (client, _), pytest.raises(ModelError, match="was cut"):
        hear(client)


def test_a_server_that_lingers_after_its_last_word_holds_nothing_up():
    with talking(sse({"choices": [{"delta": {"content": "Hi."}}]}, "[DONE]", end="stall")) as (client, _):
        assert hear(client).text == "Hi."


def test_a_connection_that_the_server_closed_between_rounds_is_replaced():
    with talking(then="Hi.") as (client, server):
        hear(client)
        server.hang_up()
        assert hear(client).text == "Hi."


@pytest.mark.parametrize(
    "chunk", [f"data: {json.dumps({'choices': [{'delta': {'content': 'la' * 500}}]})}\n\n", "x" * 1000]
)
@pytest.mark.parametrize("status", [200, 500])
def test_an_endless_reply_is_dropped_at_the_limit(chunk, status):
    with (
        talking(Raw(repeat(chunk), status=status), max_reply_mb=0.1) as (client, _),
        pytest.raises(ModelError, match=r"limit of 0\.1 MB"),
    ):
        hear(client)


@pytest.mark.parametrize(
    ("error", "window"),
    [
        ("This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.", 8192),
        ("prompt is too long: 210000 tokens > 200000 maximum", 200000),
        ({"error": {"message": "request exceeds the available context size", "n_ctx": 4096}}, 4096),
        ("The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).", 1048576),
        ("Prompt contains 40000 tokens, too large for model with 32768 maximum context length", 32768),
        ("Context overflows. However, the model is loaded with context length of only 4096 tokens", 4096),
        ({"error": {"message": "Too much.", "code": "context_length_exceeded"}}, None),
        ({"error": "the input length exceeds the context length"}, None),
    ],
)
def test_an_overflow_is_recognised_with_the_window_that_it_names(error, window):
    with talking(Fail(400, error)) as (client, _), pytest.raises(ContextOverflow) as caught:
        hear(client)
    assert caught.value.window == window


def test_half_a_surrogate_pair_does_not_poison_the_conversation():
    with talking(call("spawn", kind="\ud83d"), "Hi.") as (client, server):
        _, *rest = hear(client).history()
        hear(client, UserMessage("a\ud83db"), *rest)
    asked, called, _ = server.requests[1]["messages"][1:]
    assert (asked["content"], called["tool_calls"][0]["function"]["arguments"]) == ("a?b", '{"kind":"?"}')


def test_an_unreachable_server_is_named_without_its_password():
    with refusing_address() as address, pytest.raises(ModelError) as caught:
        connect(Settings(base_url=f"http://me:{KEY}@{address}/v1?key={KEY}", model="any"), anywhere)
    assert str(caught.value).startswith(f"Cannot reach the model server at http://{address}/v1 (")
    assert "Start the server" in str(caught.value)


@each_format
@pytest.mark.parametrize("reply", [Fail(401, f"Wrong key: {KEY}"), sse({"error": f"Wrong key: {KEY}"})])
def test_a_key_that_the_server_echoes_is_not_shown(provider, reply):
    with talking(reply, provider=provider, api_key=KEY) as (client, _), pytest.raises(ModelError) as caught:
        hear(client)
    assert "Wrong key: [key]" in str(caught.value)


@each_format
def test_a_redirect_to_another_server_is_not_followed(provider):
    with ModelServer() as elsewhere:
        moved = Fail(307, headers={"Location": f"{elsewhere.url}/v1/chat/completions"})
        with (
            talking(moved, provider=provider, api_key=KEY) as (client, _),
            pytest.raises(ModelError, match=f"redirects to {elsewhere.url}"),
        ):
            hear(client)
    assert elsewhere.connections == []


def test_a_redirect_within_the_server_is_followed():
    with talking(Fail(308, headers={"Location": "/new/chat/completions"}), "Hi.") as (client, server):
        assert hear(client).text == "Hi."
    assert server.seen[-1].path == "/new/chat/completions"


def stopping(cancel, reply):
    """A reply after which Stop is pressed. On a busy machine a clock alone could beat the request."""

    def answer(_):
        threading.Timer(0.15, cancel.stop).start()
        return reply() if callable(reply) else reply

    return answer


def assert_stop_ends(work):
    """Unstopped, each of these waits would last far longer than the test allows."""
    started = time.monotonic()
    with pytest.raises(Cancelled):
        work()
    assert time.monotonic() - started < 20
    assert not [thread for thread in threading.enumerate() if thread.name == "coreai-dns"]


@pytest.mark.parametrize(
    "reply",
    [Stall(), Say("Hi", end="stall"), Raw(repeat(": ping\n\n")), Fail(429, headers={"Retry-After": "50"})],
    ids=["before the headers", "mid-stream", "in endless noise", "before a retry"],
)
def test_stop_ends_a_request_and_the_client_lives_on(reply):
    with talking(stopping(cancel := Cancel(), reply), "Back.") as (client, _):
        assert_stop_ends(lambda: hear(client, cancel=cancel))
        assert hear(client).text == "Back."


@pytest.mark.parametrize(
    ("scheme", "queued"), [("http", 4), ("https", 0), ("http", 0)], ids=["connect", "handshake", "model list"]
)
def test_stop_ends_the_wait_for_a_server_that_never_accepts(scheme, queued):
    with ExitStack() as sockets, socket.create_server(("127.0.0.1", 0), backlog=0) as listener:
        # Once the listener's queue is full, further connections hang.
        for _ in range(queued):
            filler = sockets.enter_context(socket.socket())
            filler.setblocking(False)
            filler.connect_ex(listener.getsockname())
        settings = Settings(base_url=f"{scheme}://127.0.0.1:{listener.getsockname()[1]}", model="any")
        threading.Timer(0.15, (cancel := Cancel()).stop).start()
        assert_stop_ends(lambda: connect(settings, anywhere, cancel))


def test_a_client_that_was_closed_under_a_turn_says_so():
    with talking() as (client, _):
        client.close()
        with pytest.raises(ModelError, match="was closed"):
            hear(client)


def test_a_reply_that_is_abandoned_frees_the_client():
    with talking(Say("Hi", end="stall"), "Back.") as (client, _):
        with closing(client.respond(Request("", (HELLO,)), Cancel())) as pieces:
            next(pieces)
        assert hear(client).text == "Back."


def test_stop_ends_the_wait_for_the_resolver(monkeypatch):
    answered, cancel = threading.Event(), Cancel()

    def resolve(*_, **__):
        cancel.stop()
        return answered.wait(30) and []

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    with refusing_address() as address, pytest.raises(Cancelled):
        connect(Settings(base_url=address.replace("127.0.0.1", "localhost"), model="any"), anywhere, cancel)
    [resolver] = [thread for thread in threading.enumerate() if thread.name == "coreai-dns"]
    answered.set()
    resolver.join()


def test_a_name_that_does_not_resolve_is_explained(monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    with refusing_address() as address, pytest.raises(ModelError, match=r"Cannot reach.*not known"):
        connect(Settings(base_url=address.replace("127.0.0.1", "localhost"), model="any"), anywhere)


def test_stop_hangs_up_so_that_the_server_stops_writing():
    hung_up = threading.Event()

    def pings():
        try:
            yield from repeat(": ping\n\n")
        finally:
            hung_up.set()

    with talking(stopping(cancel := Cancel(), lambda: Raw(pings()))) as (client, _):
        assert_stop_ends(lambda: hear(client, cancel=cancel))
        assert hung_up.wait(10)


def test_a_caller_may_have_an_event_loop_of_its_own():
    async def ask():
        with talking("Hi.") as (client, _):
            return hear(client).text

    assert asyncio.run(ask()) == "Hi."


def test_one_client_serves_several_threads_at_once_and_keeps_no_thread():
    together = threading.Barrier(4, timeout=30)

    def echo(body):
        together.wait()
        return body["messages"][-1]["content"]

    with talking(then=echo) as (client, _), ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: hear(client, UserMessage(text)).text, "abcd")) == list("abcd")
        for thread in threading.enumerate():
            if thread.name == "coreai-http":
                thread.join(10)
                assert not thread.is_alive()
