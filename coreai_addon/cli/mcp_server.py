"""The MCP server. The protocol has a thread of its own, so that it answers while Blender works."""

import asyncio
import itertools
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, Protocol, TextIO

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ..agent.cancel import Cancel
from ..agent.errors import CoreAIError
from ..agent.jsondata import JsonObject
from ..api.attach import failure
from ..tools import progress


class Backend(Protocol):
    instructions: str

    def tools(self, cancel: Cancel) -> list[JsonObject]: ...

    def call(self, name: str, arguments: JsonObject, cancel: Cancel) -> JsonObject: ...


Jobs = queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]


def serve(backend: Backend, stdout: TextIO) -> None:
    """Serve until the client goes. The backend is called on this thread, one call at a time."""
    jobs: Jobs = queue.SimpleQueue()

    def speak() -> None:
        try:
            asyncio.run(_speak(_server(backend, jobs), stdout))
        finally:
            jobs.put(None)

    threading.Thread(target=speak, name="coreai-mcp", daemon=True).start()
    while job := jobs.get():
        work, outcome = job
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again in the request that waits
                outcome.set_exception(error)


async def _speak(server: Server[Any], stdout: TextIO) -> None:
    async with stdio_server(stdout=anyio.wrap_file(stdout)) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _server(backend: Backend, jobs: Jobs) -> Server[Any]:
    async def on_main_thread(work: Callable[[Cancel], Any]) -> Any:
        cancel = Cancel()
        outcome: Future[Any] = Future()
        jobs.put((partial(work, cancel), outcome))
        try:
            return await asyncio.wrap_future(outcome)
        finally:
            cancel.stop()

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": await on_main_thread(backend.tools)})

    async def call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        loop, steps = asyncio.get_running_loop(), itertools.count(1)

        def tell(line: str) -> None:
            if line and not loop.is_closed():
                asyncio.run_coroutine_threadsafe(
                    context.session.report_progress(next(steps), None, line), loop
                )

        def work(cancel: Cancel) -> JsonObject:
            with progress.watching(tell):
                return backend.call(call.name, call.arguments or {}, cancel)

        try:
            answer = await on_main_thread(work)
        except CoreAIError as error:
            answer = failure(str(error))
        return types.CallToolResult.model_validate(answer)

    return Server(
        "coreai", instructions=backend.instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )
