"""The process in which Lua runs. It is started as a script, and imports nothing of CoreAI.

Each line on standard input is JSON: a script to run, or the reply to a command. Each line on standard
output is a word and JSON. Text is read as Latin-1 here, so that its UTF-8 bytes pass through Lua as they are.
"""

import json
import locale
import os
import queue
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

_incoming: queue.SimpleQueue[bytes] = queue.SimpleQueue()
# Held to end a script, so that it ends once: a time limit after its last line would be the next one's.
_ending = threading.Lock()


def _listen() -> None:
    """Standard input ends when Blender does, however it does. Lua leaves this thread free to notice."""
    for line in sys.stdin.buffer:
        _incoming.put(line)
    os._exit(0)


def _next_message() -> Any:
    return json.loads(_incoming.get().decode("latin-1"), parse_int=_integer)


def _integer(digits: str) -> float:
    return int(digits) if len(digits) < 19 else float(digits)


def _send(kind: str, payload: str) -> None:
    try:
        sys.stdout.buffer.write(f"{kind} {payload}\n".encode("latin-1"))
        sys.stdout.buffer.flush()
    except Exception:  # noqa: BLE001 - an exception would reach the script as a Python object
        os._exit(1)
    if kind == "limit":
        os._exit(0)


def _watch(seconds: float, ended: threading.Event) -> None:
    """Counts processor time, so that a sound script is not stopped because the computer is busy."""
    deadline = time.process_time() + seconds
    while not ended.wait(max(deadline - time.process_time(), 0.01)):
        with _ending:
            if time.process_time() >= deadline and not ended.is_set():
                _send("limit", '"time"')


def _run(runtime: Any, prelude: str, bpy: str, job: dict[str, Any]) -> None:
    """Each script gets a Lua state of its own."""
    lua = runtime(
        encoding="latin-1",
        source_encoding="latin-1",
        register_eval=False,
        register_builtins=False,
        max_memory=0,
    )

    ended = threading.Event()

    def send(kind: str, payload: str) -> None:
        if kind in ("done", "error"):
            with _ending:
                ended.set()
        _send(kind, payload)

    def receive() -> Any:
        try:
            return lua.table_from(_next_message(), recursive=True)
        except Exception:  # noqa: BLE001 - as above; the reply did not fit
            _send("limit", '"memory"')

    bindings, limits = (lua.table_from(job[key], recursive=True) for key in ("bindings", "limits"))
    values = None if job["values"] is None else lua.table_from(job["values"], recursive=True)
    lua.set_max_memory(job["limits"]["memory_bytes"])
    threading.Thread(target=_watch, args=(job["limits"]["seconds"], ended), daemon=True).start()
    _send("started", "null")
    try:
        lua.execute(prelude, send, receive, job["code"], bindings, limits, job["seed"], values, bpy)
    except MemoryError:
        _send("limit", '"memory"')


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Under Windows' code pages, Lua's `upper`, `%s` and the like would take bytes of UTF-8 for characters.
    locale.setlocale(locale.LC_ALL, "C")
    threading.Thread(target=_listen, daemon=True).start()
    sys.path.append(sys.argv[1])
    try:
        from lupa.lua54 import LuaRuntime
    except ImportError as error:
        _send("unavailable", json.dumps(str(error)))
        os._exit(1)
    prelude, bpy = (
        Path(__file__).with_name(name).read_text("latin-1") for name in ("prelude.lua", "bpy.lua")
    )
    while True:
        _run(LuaRuntime, prelude, bpy, _next_message())


if __name__ == "__main__":
    main()
