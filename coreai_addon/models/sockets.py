"""Sockets that notice Stop.

Nothing portable wakes a thread that is blocked in `connect` or `recv`, so these wait in short slices.
"""

import errno
import math
import os
import selectors
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import httpcore

from ..agent.cancel import Cancel

T = TypeVar("T")
SLICE_SECONDS = 0.03


@dataclass
class Watch:
    cancel: Cancel
    deadline: float = math.inf


# A pooled connection outlives the request that opened it, so it looks up whom it is serving now.
WATCH: ContextVar[Watch] = ContextVar("watch")


def _slices(timeout: float | None, expired: type[Exception]) -> Iterator[None]:
    watch = WATCH.get()
    deadline = min(watch.deadline, time.monotonic() + (timeout or math.inf))
    while time.monotonic() < deadline:
        watch.cancel.check()
        yield
    raise expired("timed out")


class Backend(httpcore.NetworkBackend):
    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: object = None,
    ) -> httpcore.NetworkStream:
        try:
            *others, last = _resolve(host, port, timeout)
            for family, address in others:
                with suppress(OSError, httpcore.ConnectTimeout):
                    return _Plain(_connect(family, address, timeout))
            return _Plain(_connect(last[0], last[1], timeout))
        except (OSError, UnicodeError) as error:
            raise httpcore.ConnectError(getattr(error, "strerror", None) or str(error)) from error


def _resolve(host: str, port: int, timeout: float | None) -> list[tuple[int, Any]]:
    found: Future[list[tuple[int, Any]]] = Future()

    def look_up() -> None:
        try:
            entries = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            # IPv4 first: local servers listen there, and a broken IPv6 route costs a whole timeout.
            found.set_result(sorted(((entry[0], entry[4]) for entry in entries), key=lambda pair: pair[0]))
        except (OSError, UnicodeError) as error:
            found.set_exception(error)

    # The system's resolver cannot be interrupted. After Stop, this thread ends when that answers.
    thread = threading.Thread(target=look_up, name="coreai-dns", daemon=True)
    thread.start()
    slices = _slices(timeout, httpcore.ConnectTimeout)
    thread.join(SLICE_SECONDS)
    while thread.is_alive():
        next(slices)
        thread.join(SLICE_SECONDS)
    return found.result()


def _connect(family: int, address: Any, timeout: float | None) -> socket.socket:
    with ExitStack() as on_failure, selectors.DefaultSelector() as selector:
        connection = on_failure.enter_context(socket.socket(family))
        connection.setblocking(False)
        code = connection.connect_ex(address)
        if code in (errno.EINPROGRESS, errno.EWOULDBLOCK):
            selector.register(connection, selectors.EVENT_WRITE)
            for _ in _slices(timeout, httpcore.ConnectTimeout):
                if selector.select(SLICE_SECONDS):
                    break
            code = connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        if code:
            raise OSError(code, os.strerror(code))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(SLICE_SECONDS)
        on_failure.pop_all()
    return connection


class _Stream(httpcore.NetworkStream):
    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            secure = _Secure(self, ssl_context, server_hostname, timeout)
            on_failure.pop_all()
        return secure


class _Plain(_Stream):
    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        slices = _slices(timeout, httpcore.ReadTimeout)
        return self._when_ready(lambda: self._socket.recv(max_bytes), slices, httpcore.ReadError)

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        rest = memoryview(buffer)

        def send() -> int:
            return self._socket.send(rest)

        while rest:
            slices = _slices(timeout, httpcore.WriteTimeout)
            rest = rest[self._when_ready(send, slices, httpcore.WriteError) :]

    def close(self) -> None:
        self._socket.close()

    def get_extra_info(self, info: str) -> bool | None:
        if info != "is_readable":
            return None
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            return bool(selector.select(0))

    @staticmethod
    def _when_ready(operation: Callable[[], T], slices: Iterator[None], failed: type[Exception]) -> T:
        while True:
            next(slices)
            try:
                return operation()
            except OSError as error:
                # A slice that ran out has no error number, unlike a connection that the system gave up on.
                if error.errno is not None:
                    raise failed(error.strerror) from error


class _Secure(_Stream):
    """TLS over another stream, which may itself be TLS to a proxy."""

    def __init__(
        self, inner: _Stream, context: ssl.SSLContext, host: str | None, timeout: float | None
    ) -> None:
        self._inner = inner
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host)
        self._exchange(self._tls.do_handshake, timeout, httpcore.ConnectError)

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        def decrypt() -> bytes:
            # Many servers hang up without TLS's farewell. HTTP's own framing shows a cut.
            with suppress(ssl.SSLEOFError):
                return self._tls.read(max_bytes)
            return b""

        return self._exchange(decrypt, timeout, httpcore.ReadError)

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer:
            self._exchange(lambda: self._tls.write(buffer), timeout, httpcore.WriteError)

    def close(self) -> None:
        self._inner.close()

    def get_extra_info(self, info: str) -> Any:
        return self._inner.get_extra_info(info)

    def _exchange(self, operation: Callable[[], T], timeout: float | None, failed: type[Exception]) -> T:
        while True:
            try:
                result = operation()
            except ssl.SSLWantReadError:
                self._inner.write(self._outgoing.read(), timeout)
                if received := self._inner.read(65536, timeout):
                    self._incoming.write(received)
                else:
                    self._incoming.write_eof()
            except ssl.SSLError as error:
                raise failed(f"TLS: {error}") from error
            else:
                self._inner.write(self._outgoing.read(), timeout)
                return result
