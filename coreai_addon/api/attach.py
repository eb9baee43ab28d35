"""The caller's end of the link to an open Blender. `bridge.py` is Blender's end.

Each request is one connection: Blender greets, the caller sends a line of JSON with the token, and
Blender answers with one. Lines of progress, if asked for, come before it as JSON strings. Closing the
sending half stops the call, and the answer then says whether that was in time.

Only the standard library is imported here, for `mcp_relay.py`.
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


def descriptions_path() -> Path:
    return home() / "mcp-tools.json"


def saved_description(role: str) -> JsonObject:
    """The role's instructions and tools, as Blender left them for the time that it is closed."""
    try:
        return dict(json.loads(descriptions_path().read_bytes())["roles"][role])
    except (OSError, ValueError, KeyError, TypeError):
        raise UsageError(
            f"Blender has not listed its tools in {home()}. {_HOW} Then connect again."
        ) from None


def tool_entry(
    name: str, description: str, schema: JsonObject, read_only: bool, online: bool = False
) -> JsonObject:
    """A tool as MCP lists it. Clients ask the user before calling one that is not `read_only`."""
    hints = {
        "title": name.replace("_", " ").capitalize(),
        "readOnlyHint": read_only,
        "destructiveHint": not read_only,
        "idempotentHint": read_only,
        "openWorldHint": online,
    }
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


def failure(text: str) -> JsonObject:
    """An MCP tool result for a call that did not get as far as a tool."""
    return {"content": [{"type": "text", "text": text}], "isError": True}


def request(
    message: JsonObject, cancel: Cancel, on_progress: Callable[[str], None] | None = None
) -> JsonObject:
    """Blender's answer. A call may take as long as the user takes to approve."""
    try:
        door = json.loads(token_path().read_bytes())
        with (
            socket.create_connection((HOST, int(door["port"])), GREETING_SECONDS) as connection,
            connection.makefile("rb") as lines,
            cancel.interrupting(partial(hang_up, connection, socket.SHUT_WR)),
        ):
            if lines.readline(len(GREETING)) != GREETING:
                raise UsageError(f"What answers is not this version of CoreAI. Update both ends. {_HOW}")
            if "name" in message:
                connection.settimeout(None)
            asked = {**message, "token": door["token"], "progress": on_progress is not None}
            connection.sendall(json.dumps(asked).encode() + b"\n")
            while (line := lines.readline()).startswith(b'"') and on_progress:
                on_progress(json.loads(line))
    except (OSError, ValueError, KeyError, TypeError):
        cancel.check()
        raise UsageError(f"No open Blender is listening. {_HOW}") from None
    if not line.endswith(b"\n"):
        raise UsageError(f"Blender went away during the call, which may not have been carried out. {_HOW}")
    answer: JsonObject = json.loads(line)
    if "refused" in answer:
        raise UsageError(answer["refused"])
    return answer


def hang_up(connection: socket.socket, halves: int = socket.SHUT_RDWR) -> None:
    with suppress(OSError):
        connection.shutdown(halves)
