"""Runs calls, from a model, a file or Python alike, so that each gets a result and a log line."""

import logging
import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches

from .cancel import Cancel
from .errors import CoreAIError, ToolError
from .events import Call
from .jsondata import dumps
from .messages import ToolCall, ToolMessage
from .results import render
from .settings import Settings
from .tool import Result, Tool

log = logging.getLogger("coreai")

_PREVIEW_CHARS = 240


@dataclass(frozen=True)
class CallOutcome:
    call: Call
    # None when the call failed.
    result: Result | None

    def message(self, call_id: str, limit: int) -> ToolMessage:
        call = self.call
        text = render(call.result if call.text is None else call.text, limit)
        return ToolMessage(
            call_id,
            call.name,
            call.ok,
            text,
            call.images,
            touched=call.touched,
            seconds=call.seconds,
            files=call.files,
        )


class Dispatcher:
    """The tools that one caller may use. No other tool can be reached through it."""

    def __init__(self, tools: Iterable[Tool], settings: Settings, role: str = "-") -> None:
        self.tools = tuple(tools)
        self.label = f"traceId={secrets.token_hex(4)} role={log_word(role)}"
        self._by_name = {tool.name.casefold(): tool for tool in self.tools}
        self._settings = settings

    def find(self, name: str) -> Tool | None:
        return self._by_name.get(name.strip().casefold())

    def resolve(self, request: ToolCall) -> ToolCall:
        """`spawn(...)` as `world_command(action="spawn", ...)`, where only one tool here has that action."""
        name = request.name.strip().casefold()
        owners = [] if request.problem or self.find(name) else self._owners(name)
        if not owners:
            return request
        if len(owners) > 1:
            choices = " or ".join(tool.name for tool in owners)
            return replace(request, problem=f"{name} is an action, not a tool. Call {choices} with it.")
        arguments = {key: value for key, value in request.arguments.items() if key.casefold() != "action"}
        for key in request.arguments.keys() - arguments.keys():
            if str(request.arguments[key] or name).casefold() != name:
                problem = f"The call names two actions. Call {owners[0].name} with one of them."
                return replace(request, problem=problem)
        return replace(request, name=owners[0].name, arguments={"action": name, **arguments})

    def _owners(self, action: str) -> list[Tool]:
        return [tool for tool in self.tools if action in tool.aliases]

    def run(self, request: ToolCall, cancel: Cancel, instead: Result | None = None) -> CallOutcome:
        """Carry out `request`, or only record it where its result is given as `instead`."""
        request = self.resolve(request)
        tool = self.find(request.name)
        name = tool.name if tool else request.name
        started = time.perf_counter()
        result = None
        try:
            result = instead or self._invoke(tool, request, cancel)
            value = result.value
        except CoreAIError as error:
            value = str(error)
        except Exception as error:
            # A fault in one tool, or in the host's action, fails that call and not the turn.
            log.debug("%s raised", log_word(name), exc_info=True)
            value = f"{name} failed with {type(error).__name__}: {error}"
        seconds = time.perf_counter() - started
        images, touched, text = (result.images, result.touched, result.text) if result else ((), (), None)
        files = result.files if result else ()
        call = Call(name, request.arguments, result is not None, value, images, touched, seconds, text, files)
        self._log(call, "missing" if tool and tool.run is None else request.source)
        return CallOutcome(call, result)

    def _invoke(self, tool: Tool | None, request: ToolCall, cancel: Cancel) -> Result:
        cancel.check()
        if request.problem:
            raise ToolError(request.problem)
        if tool is None:
            raise ToolError(self.unknown(request.name))
        if tool.run is None:
            log.warning("The tool %s was called, but nothing is bound to it.", tool.name)
            raise ToolError(f"{tool.name} is not available here, so nothing was done. Carry on without it.")
        return tool.run(request.arguments, cancel)

    def unknown(self, name: str) -> str:
        names = [tool.name for tool in self.tools]
        nearest = "".join(f" Did you mean {match}?" for match in get_close_matches(name[:80], names, n=1))
        available = f"The tools are {', '.join(names)}." if names else "There are no tools here."
        return f"There is no tool {dumps(name[:80])}.{nearest} {available}"

    def _log(self, call: Call, source: str) -> None:
        if not (self._settings.log_tool_calls and log.isEnabledFor(logging.INFO)):
            return
        line = f"[ToolCall] {self.label} tool={log_word(call.name)} status={'OK' if call.ok else 'FAIL'}"
        line += f" dur={call.seconds * 1000:.0f}ms"
        if source != "native":
            line += f" source={source}"
        if self._settings.log_tool_call_arguments:
            line += f" args={dumps(call.arguments)}"
        if self._settings.log_tool_call_results:
            line += f" result={dumps(call.result)[:_PREVIEW_CHARS]}"
        log.info("%s", line)


def log_word(name: str) -> str:
    """A name that cannot pass for another field or another line."""
    return re.sub(r"[^\w.-]", "_", name[:80])
