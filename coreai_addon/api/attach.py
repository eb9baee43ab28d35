"""The caller's end of the link to an open Blender. `bridge.py` is Blender's end.

Each request is one connection: Blender greets, the caller sends a line of JSON with the token, and
Blender answers with one. Lines of progress, if asked for, come before it as JSON strings. Hanging up
stops the call.
"""

import json
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..agent.cancel import Cancel
from ..agent.errors import UsageError
from ..agent.jsondata import JsonObject
from ..store.home import home

HOST = "127.0.0.1"
GREETING = b"coreai 1\n"
GREETING_SECONDS = 3
_HOW = "Open Blender, and turn on MCP in the CoreAI tab of the 3D view's sidebar."


def token_path() -> Path:
    return home() / "attach.json"


def failure(text: str) -> JsonObject:
    """An MCP tool result for a call that did not get as far as a tool."""
    return {"content": [{"type": "text", "text": text}], "isError": True}


def request(
    message: JsonObject, cancel: Cancel, on_progress: Callable[[str], None] | None = None
) -> JsonObject:
    """Blender's answer. It may take as long as the user takes to approve."""
    try:
        door = json.loads(token_path().read_bytes())
        with (
            socket.create_connection((HOST, int(door["port"])), GREETING_SECONDS) as connection,
            connection.makefile("rb") as lines,
            cancel.interrupting(partial(hang_up, connection)),
        ):
            if lines.readline(len(GREETING)) != GREETING:
                raise UsageError(f"What answers is not this version of CoreAI. Update both ends. {_HOW}")
            connection.settimeout(None)
            asked = {**message, "token": door["token"], "progress": on_progress is not None}
            connection.sendall(json.dumps(asked).encode() + b"\n")
            while (line := lines.readline()).startswith(b'"') and on_progress:
                on_progress(json.loads(line))
    except (OSError, ValueError, KeyError, TypeError):
        raise UsageError(f"No open Blender is listening. {_HOW}") from None
    if not line.endswith(b"\n"):
        raise UsageError(f"Blender went away during the call, which may not have been carried out. {_HOW}")
    answer: JsonObject = json.loads(line)
    if "refused" in answer:
        raise UsageError(answer["refused"])
    return answer


def hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
