"""Files of tool calls: read whole, with the line of each call, and then run."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..agent import jsondata
from ..agent.cancel import Cancel
from ..agent.dispatch import Dispatcher
from ..agent.errors import Cancelled, UsageError
from ..agent.events import Call, Done, Reply
from ..agent.jsondata import Json
from ..agent.messages import ToolCall
from ..agent.settings import Settings
from ..api.turns import EVERY_TOOL, current_project, open_transaction, role_tools
from ..store.files import byte_limit, decode, read_text, within_limit

_SHAPE = 'Write a call as {"name": "world_command", "arguments": {...}}.'
_SPACE = re.compile(r"\s*")
_NOT_FINITE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(NaN|Infinity)')


@dataclass(frozen=True)
class Command:
    call: ToolCall
    file: str
    # None for a Lua script, whose own error names the line.
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file


def read_commands(path: Path, max_mb: float) -> list[Command]:
    """Raises UsageError, naming the line, unless the whole file is well formed. "-" is standard input."""
    if str(path) == "-":
        name = "standard input"
        text = decode(within_limit(sys.stdin.buffer.read(byte_limit(max_mb) + 1), name, max_mb), name)
    else:
        name, text = str(path), read_text(path, max_mb)
    return parse_commands(text, name)


def parse_commands(text: str, name: str) -> list[Command]:
    if not text.strip():
        raise UsageError(f"{name} is empty. Give it a Lua script or tool calls.")
    if name.lower().endswith(".lua"):
        return [Command(ToolCall("execute_lua", {"code": text}, id=""), name)]
    return [_command(value, name, line) for line, value in json_values(text, name)]


def json_values(text: str, name: str) -> Iterator[tuple[int, Json]]:
    """The values of a JSON list or of JSON lines, or one value, each with the line that it starts on."""
    position = counted = 0
    line = 1
    in_list = False
    while (position := _skip(text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        if text[position] == ("]" if in_list else "["):
            in_list, position = not in_list, position + 1
            continue
        value, position = _decode(text, position, name, line)
        yield line, value
        position = _skip(text, position)
        if text.startswith(",", position):
            position += 1
        elif in_list and position < len(text) and text[position] != "]":
            line += text.count("\n", counted, position)
            raise UsageError(f"{name}, line {line}: a comma is missing before this item.")
    if in_list:
        raise UsageError(f"{name}, line {line}: the list never ends. Is the file cut short, or a ] missing?")


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _decode(text: str, start: int, name: str, line: int) -> tuple[Json, int]:
    try:
        return jsondata.load_at(text, start)
    except json.JSONDecodeError as error:
        reason = f"this is not valid JSON. {error.msg.removesuffix(' at')} at column {error.colno}"
        if text.startswith(("#", "//", "/*", "```"), error.pos):
            reason = "JSON has no comments and no code fences. Remove this one"
        # A line that lacks its end is only found out where the next value starts.
        if error.lineno > line and text[error.pos : error.pos + 1] in ("{", ""):
            reason = "the value that starts here never ends, or lacks a comma. Check its brackets"
        else:
            line = error.lineno
    except ValueError as error:
        reason = str(error)
        word = next((match for match in _NOT_FINITE.finditer(text, start) if match[1]), None)
        if word and word[1] in reason:
            line += text.count("\n", start, word.start())
    raise UsageError(f"{name}, line {line}: {reason}.")


def _command(value: Json, name: str, line: int) -> Command:
    fields = value if isinstance(value, dict) else {}
    keys = {key.strip().casefold(): key for key in fields}
    rest = dict(fields)
    tool = rest.pop(keys.get("tool", keys.get("name")), None)
    if holder := keys.get("arguments", keys.get("parameters")):
        arguments = rest.pop(holder)
    else:
        arguments, rest = (rest, {}) if "tool" in keys else (None, rest)
    if not isinstance(tool, str):
        fault = "the name of a tool is missing"
    elif rest:
        fault = f"{jsondata.dumps(next(iter(rest))[:80])} stands outside the arguments"
    elif not isinstance(arguments, dict | None):
        fault = "the arguments are not an object"
    else:
        return Command(ToolCall(tool, arguments or {}, id=""), name, line)
    raise UsageError(f"{name}, line {line}: {fault}. {_SHAPE}")


def run_commands(
    commands: Sequence[Command],
    settings: Settings,
    cancel: Cancel,
    *,
    keep_going: bool = False,
    project: str | None = None,
    show: Callable[[Command, Call], object] = lambda command, call: None,
) -> Done:
    """Run the calls on the open scene, up to the first that fails unless told to `keep_going`."""
    calls: list[Call] = []
    failures: list[str] = []
    with open_transaction(settings) as transaction, transaction.batch():
        dispatcher = Dispatcher(role_tools(EVERY_TOOL, transaction, current_project(project)), settings)
        for command in commands:
            call = dispatcher.run(command.call, cancel).call
            calls.append(call)
            show(command, call)
            if not call:
                failures.append(f"{command.place}: {call.result}")
                if cancel.stopped or not keep_going:
                    break
        made = Reply(False, "", tuple(calls), changed=transaction.changed)
    if cancel.stopped:
        return Done(replace(made, error=str(Cancelled())), Cancelled())
    more = f" ({len(failures) - 1} later calls failed too.)" if len(failures) > 1 else ""
    return Done(replace(made, ok=not failures, error=failures[0] + more if failures else None))
