"""The MCP SDK's own client, talking to a real `coreai mcp` process."""

import asyncio
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters


def converse(words, conversation):
    """The value of `await conversation(client)`, with `coreai mcp WORDS` as the server."""
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "coreai_addon", "mcp", *map(str, words)],
        env=dict(os.environ),
        cwd=Path(__file__).parents[2],
    )

    async def run():
        async with Client(server, read_timeout_seconds=120) as client:
            return await conversation(client)

    return asyncio.run(run())
