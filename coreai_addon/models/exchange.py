"""One HTTP request that Stop can end at any moment.

Nothing portable wakes a thread that is blocked in `connect` or `recv`, but an async task can be cancelled.
So each request runs as a task, on a thread that lives only as long as the request, and the caller waits
on a queue. That also works for a caller that has an event loop of its own.
"""

import asyncio
import math
import queue
import socket
import threading
import time
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import Future
from contextlib import aclosing, suppress
from typing import Any, TypeAlias

import httpx

from ..agent.cancel import POLL_SECONDS, Cancel

# The response with its headers, then the chunks of its body.
Part: TypeAlias = httpx.Response | bytes
# httpx's `trace` extension.
Trace: TypeAlias = Callable[[str, dict[str, Any]], Any]
Fetch: TypeAlias = Callable[[httpx.AsyncClient, Trace], AsyncGenerator[Part, None]]

_JOIN_SECONDS = 0.05


class _Loop(asyncio.SelectorEventLoop):
    async def getaddrinfo(self, *arguments: Any, **options: Any) -> Any:
        """On a daemon thread: the resolver cannot be interrupted, and asyncio's threads delay the exit."""
        found: Future[Any] = Future()
        found.set_running_or_notify_cancel()

        def look_up() -> None:
            try:
                found.set_result(socket.getaddrinfo(*arguments, **options))
            except (OSError, UnicodeError) as error:
                found.set_exception(error)

        threading.Thread(target=look_up, name="coreai-dns", daemon=True).start()
        return await asyncio.wrap_future(found)


class Session:
    """An httpx client with the event loop that its connections belong to. It serves one request at a time."""

    def __init__(self, http: httpx.AsyncClient) -> None:
        self.http = http
        self.loop = _Loop()

    def close(self) -> None:
        thread = threading.Thread(target=self.close_here, name="coreai-http", daemon=True)
        thread.start()
        thread.join()

    def close_here(self) -> None:
        """For a thread that has no running loop."""
        with suppress(httpx.HTTPError, OSError):
            self.loop.run_until_complete(self.http.aclose())
        self.loop.run_until_complete(self.loop.shutdown_asyncgens())
        self.loop.close()


class Exchange:
    """Starts `fetch`. `release` gets the session back if the response was read to its end."""

    def __init__(self, session: Session, fetch: Fetch, release: Callable[[Session], bool]) -> None:
        # When waiting for a part gives up, on the monotonic clock.
        self.deadline = math.inf
        self._session = session
        self._parts: queue.SimpleQueue[Part | BaseException | None] = queue.SimpleQueue()
        self._streams: list[Any] = []
        self._task = session.loop.create_task(self._pump(fetch))
        self._thread = threading.Thread(target=self._run, args=(release,), name="coreai-http", daemon=True)
        self._abort_once = threading.Lock()
        self._thread.start()

    def parts(self, cancel: Cancel) -> Iterator[Part]:
        """Raises Cancelled, or what `fetch` raised."""
        while True:
            with cancel.interrupting(lambda: self._parts.put(b"")):
                part = self._next()
            cancel.check()
            if part is None:
                return
            if isinstance(part, BaseException):
                raise part
            if part != b"":
                yield part

    def abort(self) -> None:
        """Hang up, unless the response has ended. May be called from any thread."""
        if not self._task.done() and self._abort_once.acquire(blocking=False):
            # The loop is closed if the task has just failed by itself.
            with suppress(RuntimeError):
                self._session.loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(_JOIN_SECONDS)

    def _next(self) -> Part | BaseException | None:
        if (left := self.deadline - time.monotonic()) <= 0:
            return httpx.ReadTimeout("timed out")
        try:
            return self._parts.get(timeout=min(left, POLL_SECONDS))
        except queue.Empty:
            return b""

    def _run(self, release: Callable[[Session], bool]) -> None:
        failure: BaseException | None = None
        try:
            self._session.loop.run_until_complete(self._task)
        except asyncio.CancelledError:
            failure = httpx.ReadError("the connection was closed")
        except Exception as error:  # noqa: BLE001 - raised again in the thread that waits
            failure = error
        if failure or not release(self._session):
            # httpx leaves a socket open when its task is cancelled during the TLS handshake.
            for stream in self._streams:
                with suppress(OSError):
                    self._session.loop.run_until_complete(stream.aclose())
            self._session.close_here()
        self._parts.put(failure)

    async def _pump(self, fetch: Fetch) -> None:
        async with aclosing(fetch(self._session.http, self._trace)) as parts:
            async for part in parts:
                self._parts.put(part)

    async def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            self._streams.append(details["return_value"])
