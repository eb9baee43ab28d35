"""The configuration with which each MCP client starts `mcp_relay.py`."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from ..agent.jsondata import JsonObject
from ..store.home import home

_RELAY = Path(__file__).parents[2] / "mcp_relay.py"


class Client(NamedTuple):
    title: str
    # Where the configuration goes.
    place: str


CLIENTS = {
    "CLAUDE": Client("Claude", "Settings > Developer > Edit Config, or .mcp.json for Claude Code"),
    "CURSOR": Client("Cursor", "~/.cursor/mcp.json"),
    "VS_CODE": Client("VS Code", "the file that MCP: Open User Configuration shows"),
    "CODEX": Client("Codex", "~/.codex/config.toml"),
}


def configuration(client: str) -> str:
    """For one of CLIENTS. Call it in the Blender that is to be reached."""
    server = _server()
    if client == "CODEX":
        # JSON's strings and arrays are TOML's too, but for the escapes of characters beyond 16 bits.
        values = {"command": server["command"], "args": server["args"], **server["env"]}
        command, args, folder = (f"{key} = {json.dumps(values[key], ensure_ascii=False)}" for key in values)
        return f"[mcp_servers.coreai]\n{command}\n{args}\nenv = {{ {folder} }}\n"
    if client == "VS_CODE":
        return json.dumps({"servers": {"coreai": {"type": "stdio", **server}}}, indent=2)
    return json.dumps({"mcpServers": {"coreai": server}}, indent=2)


def _server() -> JsonObject:
    command = [sys.executable, "-I", "-S", "-B", str(_RELAY)]
    if application := os.environ.get("FLATPAK_ID"):
        # Blender's Python exists only inside its sandbox.
        command[:1] = ["flatpak", "run", f"--command={sys.executable}", application]
    # The client would work out another folder than a sandboxed Blender does.
    return {"command": command[0], "args": command[1:], "env": {"COREAI_HOME": str(home().resolve())}}
