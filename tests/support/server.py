"""A scripted model server on a free loopback port. It is no model: it plays back what it is given.

    with ModelServer(call("world_command", action="list_objects"), "Nothing there.") as server:
        ...  # point the product at server.url, or use server.settings() or server.environment()
    server.requests[0]["messages"]

Each chat request takes the next reply, in the wire format of the path that was asked for, streamed or
not as asked. A reply is text, a `call(...)`, a list of both, a `Say`, a `Fail`, a `Stall`, a `Raw`, or
a function from the request's body to one of these. `then` answers every request after the script.
"""

import json
import socket
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from coreai_addon.agent.settings import Settings
from support import wires
from support.wires import Call, Say, call

__all__ = ["MODEL", "PROVIDERS", "Call", "Fail", "ModelServer", "Raw", "Say", "Stall", "call", "sse"]

MODEL = "scripted"
# A provider for each wire format.
PROVIDERS = ("openai-compatible", "ollama", "anthropic", "openai")


@dataclass
class Fail:
    """An HTTP error. Text is wrapped as OpenAI wraps it, and any other JSON is sent as it is."""

    status: int
    body: object = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass
class Stall:
    """Say nothing, not even headers, until the server is closed."""


@dataclass
class Raw:
    """Exact chunks. `end` is "clean", "cut", "stall", or "close" for a body that has no framing."""

    chunks: object
    content_type: str = "text/event-stream"
    end: str = "clean"
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    body: object


def sse(*events, end="clean"):
    """Server-sent events from JSON values and text."""
    texts = [event if isinstance(event, str) else json.dumps(event, ensure_ascii=False) for event in events]
    return Raw([f"data: {text}\n\n" for text in texts], end=end)


class ModelServer:
    def __init__(self, *replies, then=None, models=(MODEL,), pages=None, tls=None):
        self.replies = deque(replies)
        self.then = Fail(400, "The script has no reply left.") if then is None else then
        # What the paths other than the chat endpoints answer: JSON or a reply. None is a 404.
        self.pages = {
            "/v1/models": {"data": [{"id": name} for name in models]},
            "/api/tags": {"models": [{"name": name} for name in models]},
            "/api/show": {"capabilities": ["completion", "tools", "vision"]},
            **(pages or {}),
        }
        # The bodies of the chat requests, and every request of any kind.
        self.requests = []
        self.seen = []
        self.connections = []
        # Set when a reply has begun to stall: the moment to test Stop.
        self.stalled = threading.Event()
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        # On Windows, hanging up does not wake a thread that waits for a request.
        self._http.daemon_threads = sys.platform == "win32"
        self._http.script = self
        self._http.handle_error = lambda *_: None
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.port = self._http.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self._thread = threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self.hang_up()
        self._http.server_close()
        self._thread.join()

    def hang_up(self):
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def add(self, *replies):
        self.replies.extend(replies)

    def settings(self, provider=None, **others):
        return Settings(**{"provider": provider, "base_url": self.url, "model": MODEL, **others})

    def environment(self):
        return {"COREAI_BASE_URL": self.url, "COREAI_MODEL": MODEL}

    def answer(self, seen):
        self.seen.append(seen)
        path = seen.path.partition("?")[0]
        wire = next((wire for end, wire in wires.BY_PATH.items() if path.endswith(end)), None)
        if wire is None:
            page = self.pages.get(path)
            page = page(seen.body) if callable(page) else page
            return Fail(404, "no such path") if page is None else page
        self.requests.append(seen.body)
        reply = self.replies.popleft() if self.replies else self.then
        reply = reply(seen.body) if callable(reply) else reply
        if isinstance(reply, Fail | Stall | Raw | dict):
            return reply
        say = Say.of(reply)
        whole, events, closers = wire(say, len(self.requests))
        if not seen.body.get("stream"):
            text = json.dumps(whole)
            return Raw([text if say.end == "clean" else text[:-9]], "application/json", say.end)
        events = events[:-closers] if say.end != "clean" else events
        if wire is wires.ollama:
            return Raw([json.dumps(event) + "\n" for event in events], "application/x-ndjson", say.end)
        return sse(*events, end=say.end)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.script = self.server.script
        self.script.connections.append(self.connection)

    def log_message(self, *_):
        pass

    def do_GET(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.script.answer(Seen(self.command, self.path, headers, json.loads(content or "null")))
        if isinstance(reply, Stall):
            self._stall()
        elif isinstance(reply, Fail):
            body = {"error": {"message": reply.body}} if isinstance(reply.body, str) else reply.body
            self._send(Raw([json.dumps(body)], "application/json", "clean", reply.status, reply.headers))
        else:
            self._send(reply if isinstance(reply, Raw) else Raw([json.dumps(reply)], "application/json"))

    do_POST = do_GET

    def _send(self, reply):
        framed = reply.end != "close"
        framing = {"Transfer-Encoding": "chunked"} if framed else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, **framing, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in filter(None, reply.chunks):
            data = chunk.encode() if isinstance(chunk, str) else chunk
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data) if framed else data)
        if reply.end == "clean":
            self.wfile.write(b"0\r\n\r\n")
        elif reply.end == "stall":
            self._stall()
        else:
            self.close_connection = True

    def _stall(self):
        self.script.stalled.set()
        self.script.closing.wait()
        self.close_connection = True
