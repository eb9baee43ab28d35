"""What the server answers to lines that the SDK's client would never send."""

import io
import json
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp.types import JSONRPCError, JSONRPCResponse

from coreai_addon.cli.mcp import jobs as jobs_module
from coreai_addon.cli.mcp.jobs import Jobs
from coreai_addon.cli.mcp.protocol import Connection

pytestmark = pytest.mark.any_bpy

VERSION = "io.modelcontextprotocol/protocolVersion"


class Endless:
    """Its calls last until they are stopped."""

    def describe(self):
        return {"instructions": "", "tools": []}

    def call(self, name, arguments, cancel):
        cancel.sleep(60)


def exchange(lines, out=None):
    out, backend = out or io.StringIO(), Endless()
    jobs = Jobs(backend.call, 60)
    encoded = (line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
    threading.Thread(target=Connection(backend, jobs, out).listen, args=(encoded,)).start()
    jobs.run()
    return [json.loads(line) for line in out.getvalue().splitlines()]


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"{", -32700),
        (b"\xff", -32700),
        (b"[" * 100_000, -32700),
        ([request("ping")], -32600),
        (request("ping") | {"id": [7]}, -32600),
        (request("resources/list"), -32601),
        (request("tools/call", name="a", arguments=[1]), -32602),
        (request("tools/list", _meta={VERSION: "2099-01-01"}), -32022),
    ],
    ids=range(8),
)
def test_a_wrong_line_gets_its_error_and_the_server_goes_on(line, code):
    error, pong = exchange([line, b"\r\n", b"\xef\xbb\xbf" + json.dumps(request("ping")).encode() + b"\r\n"])
    assert (error["error"]["code"], pong) == (code, {"jsonrpc": "2.0", "id": 7, "result": {}})


@pytest.mark.parametrize(("wanted", "agreed"), [("2024-11-05", "2024-11-05"), ("2099-01-01", "2025-11-25")])
def test_the_handshake_agrees_on_a_revision(wanted, agreed):
    (answer,) = exchange([request("initialize", protocolVersion=wanted)])
    assert answer["result"]["protocolVersion"] == agreed


def test_a_cancelled_request_is_not_answered():
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}
    assert exchange([request("tools/call", name="a"), cancel]) == []


def test_silent_work_still_sends_progress_and_stops_when_the_client_goes(monkeypatch):
    monkeypatch.setattr(jobs_module, "_HEARTBEAT_SECONDS", 0.01)
    out = io.StringIO()

    def lines():
        yield request("tools/call", name="a", _meta={"progressToken": 0})
        while out.getvalue().count("\n") < 2:
            threading.Event().wait(0.01)

    first, second, *_, last = exchange(lines(), out)
    assert [(news["params"]["progressToken"], news["params"]["progress"]) for news in (first, second)] == [
        (0, 1),
        (0, 2),
    ]
    assert last["result"]["isError"]


KEYS = st.sampled_from(["name", "arguments", "_meta", "progressToken", "protocolVersion", "job", VERSION])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=3) | st.sampled_from(["2026-07-28", "stop_job"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
METHODS = st.sampled_from(["initialize", "server/discover", "ping", "tools/list", "tools/call"])


@settings(max_examples=200)
@given(METHODS | VALUES, VALUES)
def test_every_request_gets_one_well_formed_answer(method, params):
    sent = exchange([{"jsonrpc": "2.0", "id": "x", "method": method, "params": params}])
    (answer,) = [message for message in sent if "method" not in message]
    assert (JSONRPCError if "error" in answer else JSONRPCResponse).model_validate(answer).id == "x"
    assert answer.get("error", {}).get("code") != -32603
