"""What the commands print, and their exit codes."""

import json
import re
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict

from ..agent.errors import Cancelled, CoreAIError, ModelError, UsageError
from ..agent.events import (
    NOTHING_CHANGED,
    Call,
    CallFinished,
    CallStarted,
    Done,
    Event,
    Notice,
    Reasoning,
    Reply,
    Text,
)
from ..agent.jsondata import Json, JsonObject, dumps

DONE, FAILED, BAD_INPUT, NO_SERVER, INTERRUPTED = 0, 1, 2, 3, 130

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def exit_code(ok: bool, cause: CoreAIError | None = None) -> int:
    codes = ((UsageError, BAD_INPUT), (ModelError, NO_SERVER), (Cancelled, INTERRUPTED))
    return next((code for kind, code in codes if isinstance(cause, kind)), DONE if ok else FAILED)


def report(options: Namespace, reply: Reply, cause: CoreAIError | None = None) -> int:
    """Print how a command ended, and give its exit code."""
    if options.json:
        print(json.dumps(reply_json(reply)), file=options.stdout, flush=True)
    if reply.error:
        note(f"coreai: {reply.error}")
    return exit_code(reply.ok, cause)


def reply_json(reply: Reply) -> JsonObject:
    calls = [
        {"name": call.name, "arguments": call.arguments, "ok": call.ok, "result": call.result}
        for call in reply.calls
    ]
    return {
        "ok": reply.ok,
        "text": reply.text,
        "calls": calls,
        "usage": asdict(reply.usage),
        "error": reply.error,
        "changed": reply.changed,
    }


def say(options: Namespace, text: str, end: str = "\n") -> None:
    """Write to standard output, unless that is kept for JSON."""
    if not options.json:
        print(harmless(text), end=end, file=options.stdout, flush=True)


def note(text: str, end: str = "\n") -> None:
    print(harmless(text), end=end, file=sys.stderr, flush=True)


def harmless(text: str) -> str:
    """A model's words and objects' names must not steer the terminal."""
    return _CONTROL.sub("", text)


def show_turn(options: Namespace, events: Iterable[Event]) -> Done:
    """Stream the reply to standard output, and each call as it runs to standard error."""
    mid_line = is_reasoning = False
    for event in events:
        if options.verbose and isinstance(event, Reasoning):
            note(event.text if is_reasoning else f"  Reasoning: {event.text}", end="")
            is_reasoning = True
        elif is_reasoning:
            note("")
            is_reasoning = False
        if isinstance(event, Text):
            say(options, event.text if mid_line else event.text.lstrip("\n"), end="")
            mid_line = True
        elif mid_line and isinstance(event, CallStarted | Notice | Done):
            say(options, "")
            mid_line = False
        match event:
            case Notice(text):
                note(textwrap.indent(text, "  ") if "\n" in text else f"  ({text})")
            case CallStarted(name, arguments):
                note(f"  {call_title(name, arguments)} ... ", end="")
            case CallFinished(call):
                note(call_status(call))
            case Done():
                done = event
                if done.unchanged:
                    note(NOTHING_CHANGED)
    return done


def call_title(name: str, arguments: JsonObject) -> str:
    words = [arguments.get(key) for key in ("action", "prefabKey", "componentType", "targetName")]
    return brief(" ".join([name, *(word for word in words if isinstance(word, str))]), 100)


def call_status(call: Call) -> str:
    return "ok" if call else f"failed: {brief(call.result, 400)}"


def printable(call: Call) -> Json:
    """Its result, unless that is a picture as text."""
    return "(a picture)" if call.images and isinstance(call.result, str) else call.result


def brief(value: Json, limit: int) -> str:
    text = " ".join(as_text(value)[: limit * 2].split())
    return text if len(text) <= limit else f"{text[:limit]}..."


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else dumps(value)
