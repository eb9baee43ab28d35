"""The MCP SDK's own client, talking to a real server process."""

import asyncio
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from mcp import Client, StdioServerParameters

from coreai_addon.agent.settings import Settings


def converse(words, conversation, **options):
    """The value of `await conversation(client)`, with `coreai mcp WORDS` as the server."""
    server = {
        "command": sys.executable,
        "args": ["-m", "coreai_addon", "mcp", *map(str, words)],
        "env": dict(os.environ),
        "cwd": Path(__file__).parents[2],
    }
    return converse_with(server, conversation, **options)


def converse_with(server, conversation, **options):
    """Likewise with a server's entry in a client's configuration."""

    async def run():
        async with Client(StdioServerParameters(**server), read_timeout_seconds=120, **options) as client:
            return await conversation(client)

    return asyncio.run(run())


def relay(*words):
    """The entry that the sidebar copies, with more arguments."""
    from coreai_addon.api.mcp_clients import configuration

    server = json.loads(configuration("CLAUDE"))["mcpServers"]["coreai"]
    return server | {"args": [*server["args"], *map(str, words)]}


def as_open_blender(bridge, client, *arguments, **options):
    """The value of `client(...)` on another thread, while this one carries out what reaches the bridge."""
    from coreai_addon.scene.transaction import Transaction

    settings = Settings(lua_seconds=500)
    with ThreadPoolExecutor() as pool:
        talk = pool.submit(client, *arguments, **options)
        while not wait([talk], 0.01).done:
            if request := bridge.next_request():
                with Transaction(settings) as transaction:
                    list(request.events(settings, transaction))
        return talk.result()


async def text_of(call):
    return (await call).content[0].text
