"""Blender's end of the link to MCP clients: a loopback server that takes calls from holders of its token."""

import json
import queue
import secrets
import select
import socket
import socketserver
import threading
from collections.abc import Generator
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import dataclass, field

from ..agent import jsondata
from ..agent.cancel import Cancel
from ..agent.errors import Cancelled, CoreAIError, UsageError
from ..agent.events import CallFinished, CallStarted, Done, Event, Reply
from ..agent.jsondata import JsonObject
from ..agent.messages import ToolCall
from ..agent.roles import ROLES, Role, find_role
from ..agent.settings import Settings
from ..scene.transaction import Transaction
from ..store.disk import cannot_write
from ..store.files import write_atomically
from ..store.settings import resolve
from ..tools import progress
from . import attach, remote

_LONGEST_REQUEST = 64 * 1024 * 1024
_POLL_SECONDS = 0.05


@dataclass
class McpRequest:
    """One call from an MCP client. It waits until `events` has run or `refuse` is called."""

    role: Role
    call: ToolCall
    # Stopped when the client gives up. Stop it for the user's Stop too.
    cancel: Cancel = field(default_factory=Cancel)
    answer: Future[JsonObject] = field(default_factory=Future)
    # The newest line of progress.
    news: str = ""
    # Once the host has it, only the host knows how it ends.
    taken: bool = False

    def events(self, settings: Settings, transaction: Transaction) -> Generator[Event, None, None]:
        """Carry the call out as a turn of its own, on a background thread."""
        try:
            yield CallStarted(self.call.name, self.call.arguments)
            with progress.watching(self.tell):
                outcome = remote.perform(self.role, self.call, settings, transaction, self.cancel)
            self._reply(remote.answer(outcome, settings))
            yield CallFinished(outcome.call)
            yield Done(Reply(ok=True, text="", calls=(outcome.call,)))
        except CoreAIError as error:
            self.refuse(str(error))
            yield Done(Reply(ok=False, text="", error=str(error)), error)
        finally:
            self.refuse("Blender did not carry out the call.")

    def tell(self, line: str) -> None:
        self.news = line

    def refuse(self, reason: str) -> None:
        self._reply(attach.failure(reason))

    def _reply(self, answer: JsonObject) -> None:
        with suppress(InvalidStateError):
            self.answer.set_result(answer)


def save_descriptions() -> dict[str, JsonObject]:
    """Describe each role, also in a file: clients list the tools as they start, often before Blender does."""
    settings, path = resolve(), attach.descriptions_path()
    roles = {name: remote.describe(role, settings) for name, role in ROLES.items()}
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(cannot_write(path.parent, error, "set COREAI_HOME to another folder")) from None
    write_atomically(path, json.dumps({"version": 1, "roles": roles}).encode())
    return roles


class Bridge:
    """Listens until `close`. Its threads never touch Blender: the host asks for `next_request`."""

    def __init__(self) -> None:
        self._token = secrets.token_urlsafe(32)
        self._requests: queue.SimpleQueue[McpRequest] = queue.SimpleQueue()
        self._closing = Cancel()
        self._server = socketserver.ThreadingTCPServer((attach.HOST, 0), self._serve)  # type: ignore[arg-type]
        self._token_json = json.dumps(
            {"version": 1, "port": self._server.server_address[1], "token": self._token}
        )
        try:
            self._descriptions = save_descriptions()
            write_atomically(attach.token_path(), self._token_json.encode(), mode=0o600)
        except UsageError as error:
            self._server.server_close()
            raise UsageError(f"MCP cannot start, as its token cannot be written. {error}") from None
        self._thread = threading.Thread(
            target=self._server.serve_forever, args=(_POLL_SECONDS,), name="coreai-mcp", daemon=True
        )
        self._thread.start()

    def describe_again(self) -> None:
        """The settings have changed, and with them what a client is told when it next asks."""
        with suppress(CoreAIError):
            self._descriptions = save_descriptions()

    def next_request(self) -> McpRequest | None:
        """The call that has waited longest, if its client still wants it."""
        while not self._requests.empty():
            request = self._requests.get()
            request.taken = True
            if not request.cancel.stopped:
                return request
            request.refuse(str(Cancelled()))
        return None

    def close(self) -> None:
        self._closing.stop()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()
        # Another Blender may have taken over since.
        with suppress(OSError):
            if attach.token_path().read_text(encoding="utf-8") == self._token_json:
                attach.token_path().unlink()

    def _serve(self, connection: socket.socket, *_: object) -> None:
        with suppress(OSError, CoreAIError), self._closing.interrupting(lambda: attach.hang_up(connection)):
            connection.settimeout(attach.GREETING_SECONDS)
            connection.sendall(attach.GREETING)
            with connection.makefile("rb") as lines:
                line = lines.readline(_LONGEST_REQUEST)
            try:
                answer = self._answer(jsondata.loads(line.decode()), connection)
            except (ValueError, KeyError, TypeError):
                answer = {"refused": "Blender cannot read this request. Send plain JSON of less than 64 MB."}
            except UsageError as error:
                answer = {"refused": str(error)}
            connection.sendall(json.dumps(answer).encode() + b"\n")

    def _answer(self, message: JsonObject, connection: socket.socket) -> JsonObject:
        token = message.get("token") if isinstance(message, dict) else None
        if not isinstance(token, str) or not secrets.compare_digest(token.encode(), self._token.encode()):
            raise UsageError("Blender refused the token. Turn MCP off and on again in its sidebar.")
        role = find_role(str(message["role"]))
        if "name" not in message:
            return self._descriptions[role.name]
        request = McpRequest(role, ToolCall(str(message["name"]), dict(message["arguments"])))
        self._requests.put(request)
        told = ""
        while not wait([request.answer], _POLL_SECONDS).done:
            if request.news != told and message.get("progress"):
                told = request.news
                with suppress(OSError):
                    connection.sendall(json.dumps(told).encode() + b"\n")
            # The caller sends nothing more, so a readable connection is one that was hung up.
            if select.select([connection], [], [], 0)[0]:
                request.cancel.stop()
                if not request.taken or self._closing.stopped:
                    request.refuse(str(Cancelled()))
        return request.answer.result()
