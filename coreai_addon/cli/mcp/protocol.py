"""MCP over standard input and output: JSON-RPC, one message on each line.

It speaks both the revisions that open with `initialize` and the stateless one. The protocol has threads of
its own, so that it answers while Blender works.
"""

import itertools
import json
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Protocol, TextIO

from ... import __version__
from ...agent.cancel import Cancel
from ...agent.errors import CoreAIError
from ...agent.jsondata import Json, JsonObject
from ...api.attach import failure
from ...processes.child import own_stdin
from .jobs import JOB_TOOLS, STOP, Job, Jobs

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSION = "2026-07-28"
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_IDENTITY_KEY = "io.modelcontextprotocol/serverInfo"
_IDENTITY = {"name": "coreai", "title": "CoreAI for Blender", "version": __version__}
_PARSE_ERROR, _INVALID_REQUEST, _NO_SUCH_METHOD, _INVALID_PARAMS = -32700, -32600, -32601, -32602
_INTERNAL_ERROR, _UNSUPPORTED_VERSION = -32603, -32022


class Backend(Protocol):
    """Where a client's calls are carried out."""

    def describe(self) -> JsonObject:
        """The `instructions` and the `tools`. It is called on any thread."""

    def call(self, name: str, arguments: JsonObject, cancel: Cancel) -> JsonObject:
        """An MCP tool result. It is called on the thread that serves, one call at a time."""


class RpcError(Exception):
    def __init__(self, code: int, message: str, **more: Json) -> None:
        self.body = {"code": code, "message": message, **more}


def serve(backend: Backend, stdout: TextIO, wait_seconds: float) -> None:
    """Serve until the client goes. A call that takes over `wait_seconds` is answered with a job."""
    jobs = Jobs(backend.call, wait_seconds)
    connection = Connection(backend, jobs, stdout)
    threading.Thread(target=connection.listen, args=(own_stdin(),), name="coreai-mcp", daemon=True).start()
    jobs.run()


class Connection:
    def __init__(self, backend: Backend, jobs: Jobs, stdout: TextIO) -> None:
        self._backend = backend
        self._jobs = jobs
        self._stdout = stdout
        self._lock = threading.RLock()
        # The requests that the client still wants answered, with the job that each waits for.
        self._pending: dict[int | str, Job | None] = {}

    def listen(self, lines: Iterable[bytes]) -> None:
        answering: list[threading.Thread] = []
        try:
            for line in lines:
                if line.strip() and (answer := self._receive(line)):
                    answering = [thread for thread in answering if thread.is_alive()]
                    answering.append(threading.Thread(target=answer, name="coreai-mcp", daemon=True))
                    answering[-1].start()
            self._jobs.stop_all()
            for thread in answering:
                thread.join()
        finally:
            self._jobs.close()

    def _receive(self, line: bytes) -> Callable[[], None] | None:
        """Take a message in, in its order, and give the part of answering it that may have to wait."""
        identifier = None
        try:
            message = _decode(line)
            method, params = message.get("method"), message.get("params") or {}
            if "id" not in message or "result" in message or "error" in message:
                if method == "notifications/cancelled" and isinstance(params, dict):
                    self._cancel(params.get("requestId"))
                return None
            if not isinstance(message["id"], int | str):
                raise RpcError(_INVALID_REQUEST, "A request's id must be a string or an integer.")
            identifier = message["id"]
            stateless = _is_stateless(params)
            self._pending[identifier] = None
            return partial(self._answer, identifier, self._begin(identifier, method, params), stateless)
        except RpcError as error:
            self._pending.pop(identifier, None)  # type: ignore[arg-type]
            self._send(id=identifier, error=error.body)
            return None

    def _begin(self, identifier: int | str, method: Json, params: JsonObject) -> Callable[[], JsonObject]:
        match method:
            case "initialize":
                return partial(self._initialize, params.get("protocolVersion"))
            case "server/discover":
                return lambda: {"supportedVersions": [STATELESS_VERSION], **self._offer(), **_never_cached()}
            case "ping":
                return dict
            case "tools/list":
                return self._list_tools
            case "tools/call":
                return self._call_tool(identifier, params)
        raise RpcError(_NO_SUCH_METHOD, f"There is no method {str(method)[:80]}. This server has only tools.")

    def _initialize(self, wanted: Json) -> JsonObject:
        version = wanted if wanted in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
        return {"protocolVersion": version, "serverInfo": _IDENTITY, **self._offer()}

    def _offer(self) -> JsonObject:
        return {"capabilities": {"tools": {}}, "instructions": self._backend.describe()["instructions"]}

    def _list_tools(self) -> JsonObject:
        tools = self._backend.describe()["tools"]
        return {"tools": tools and [*tools, *JOB_TOOLS], **_never_cached()}

    def _call_tool(self, identifier: int | str, params: JsonObject) -> Callable[[], JsonObject]:
        name, arguments = params.get("name"), params.get("arguments") or {}
        if not (isinstance(name, str) and isinstance(arguments, dict)):
            raise RpcError(_INVALID_PARAMS, "A call needs a tool's name, and an object of arguments.")
        try:
            job = self._pending[identifier] = self._jobs.take(name, arguments)
        except CoreAIError as error:
            return partial(failure, str(error))
        token, steps = (params.get("_meta") or {}).get("progressToken"), itertools.count(1)

        def tell(line: str) -> None:
            with self._lock:
                if token is not None and identifier in self._pending:
                    news = {"progressToken": token, "progress": next(steps), "message": line}
                    self._send(method="notifications/progress", params=news)

        # That a stopped call failed is what `stop_job` was asked for.
        return lambda: self._jobs.wait(job, tell) | ({"isError": False} if name == STOP else {})

    def _cancel(self, identifier: Json) -> None:
        if isinstance(identifier, int | str) and (job := self._pending.pop(identifier, None)):
            job.cancel.stop()

    def _answer(self, identifier: int | str, work: Callable[[], JsonObject], stateless: bool) -> None:
        added = {"resultType": "complete", "_meta": {_IDENTITY_KEY: _IDENTITY}} if stateless else {}
        try:
            answer = {"result": {**work(), **added}}
        except Exception as error:  # noqa: BLE001 - or the client would wait for ever
            cause = str(error) if isinstance(error, CoreAIError) else f"{type(error).__name__}: {error}"
            answer = {"error": RpcError(_INTERNAL_ERROR, cause).body}
        with self._lock, suppress(KeyError):
            del self._pending[identifier]
            self._send(id=identifier, **answer)

    def _send(self, **message: Json) -> None:
        # A client that has gone closes our input too, which ends the server.
        with self._lock, suppress(OSError):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=self._stdout, flush=True)


def _decode(line: bytes) -> JsonObject:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        raise RpcError(_PARSE_ERROR, "This line is not JSON.") from None
    if not isinstance(message, dict):
        raise RpcError(_INVALID_REQUEST, "Send one JSON object on each line.")
    return message


def _is_stateless(params: Json) -> bool:
    """Whether a request names its revision itself. One that this server lacks is refused."""
    if not isinstance(params, dict) or not isinstance(meta := params.get("_meta") or {}, dict):
        raise RpcError(_INVALID_PARAMS, "params and its _meta must be objects.")
    version = meta.get(_VERSION_KEY)
    if version not in (None, STATELESS_VERSION, *HANDSHAKE_VERSIONS):
        versions = {"supported": [*HANDSHAKE_VERSIONS, STATELESS_VERSION], "requested": str(version)}
        raise RpcError(_UNSUPPORTED_VERSION, "This revision of MCP is not supported.", data=versions)
    return bool(version == STATELESS_VERSION)


def _never_cached() -> JsonObject:
    return {"ttlMs": 0, "cacheScope": "private"}
