"""How long Stop takes to end a model request in each phase, beside the time to wake a thread."""

import socket
import statistics
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

REPEATS = 10
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"


def load(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"coreai_addon.{module}"), name)


def stop_time(work: Callable[[Any], object]) -> float:
    cancel = load("agent.cancel.Cancel")()
    pressed: list[float] = []

    def press() -> None:
        pressed.append(time.perf_counter())
        cancel.stop()

    threading.Timer(0.3, press).start()
    with suppress(load("agent.errors.Cancelled")):
        work(cancel)
    return (time.perf_counter() - pressed[0]) * 1000


def answer(listener: socket.socket, endless: bool) -> None:
    with listener.accept()[0] as peer, suppress(OSError):
        peer.sendall(HEAD)
        while endless:
            peer.sendall(b": ping\n\n")
        while peer.recv(4096):
            pass


def request(phase: str, cancel: Any) -> None:
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
        if phase == "name lookup":
            stack.enter_context(patch("socket.getaddrinfo", lambda *_, **__: threading.Event().wait(2)))
        # Once the listener's queue is full, further connections hang.
        for _ in range(4 if phase == "connect" else 0):
            filler = stack.enter_context(socket.socket())
            filler.setblocking(False)
            filler.connect_ex(listener.getsockname())
        if phase.endswith("stream"):
            threading.Thread(target=answer, args=(listener, phase == "busy stream"), daemon=True).start()
        scheme = "https" if phase == "TLS handshake" else "http"
        host = "localhost" if phase == "name lookup" else "127.0.0.1"
        url = load("models.address.parse_address")(f"{scheme}://{host}:{listener.getsockname()[1]}")[0]
        settings = load("agent.settings.Settings")()
        connection = stack.enter_context(
            closing(load("models.connection.Connection")(url, "", settings, len))
        )
        list(connection.post("chat", {"text": "x" * (10**7 if phase == "upload" else 1)}, cancel))


def main() -> None:
    sys.path.append(str(Path(__file__).resolve().parents[1]))
    load("models.connection.Connection")
    phases = ("name lookup", "connect", "TLS handshake", "upload", "headers", "silent stream", "busy stream")
    works: dict[str, Callable[[Any], object]] = {"waking a thread": lambda cancel: cancel.sleep(9)}
    for label, work in (works | {phase: partial(request, phase) for phase in phases}).items():
        times = [stop_time(work) for _ in range(REPEATS)]
        print(f"{label:16} median {statistics.median(times):5.1f} ms, worst {max(times):5.1f} ms")


if __name__ == "__main__":
    main()
