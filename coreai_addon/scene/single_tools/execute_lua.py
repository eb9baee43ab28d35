"""`execute_lua`: every action of the scene's tools, as a function in a Lua script."""

import functools
import time
from dataclasses import dataclass
from itertools import takewhile
from typing import get_args, get_origin

from pydantic import Field

from ...agent.errors import Cancelled, ToolError
from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...agent.tool import Result
from ...lua import sandbox
from ...tools.actions import Action, lua_signature
from ...tools.arguments import Arguments, parse, wire_names
from ...tools.single import SingleTool
from ..actions.toolset import ACTION_TOOLS
from ..core.edit import Edit, as_tool_error, outcome
from ..gate.script import ScriptAccess
from . import lua_indices
from .lua_advice import advice

_BPY = "bpy"
UNCHANGED = "The scene is unchanged."
_DESCRIPTION = (
    "Run a Lua 5.4 script: best for many objects. If it fails, nothing changes. No os, io or require. "
    "report(text) returns text. Each action is a function coreai_world_*, coreai_component_* or "
    "coreai_scene_*, taking its required fields in order, then a table of the rest: "
    "coreai_world_spawn({prefab='cube',name='A',z=1,rz=45,scaleX=2,color='red',parent='B'}); "
    "coreai_world_change('A',{x=2}). Queries return tables. "
    "bpy.data, bpy.context and mathutils work as in Python (from 0; keywords in a last table; no bpy.ops)."
)


class ExecuteLua(Arguments):
    code: str = Field(min_length=1)


def execute(arguments: ExecuteLua, edit: Edit) -> Steps[Result]:
    settings = edit.settings
    actions = {
        name: action for tool in ACTION_TOOLS for action in tool.actions.values() for name in action.lua
    }
    bindings = {name: sandbox.Binding(action.returns, action.makes) for name, action in actions.items()}
    bindings[_BPY] = sandbox.Binding(answers=True, makes=False)
    limits = sandbox.Limits(
        seconds=settings.lua_seconds,
        memory_bytes=settings.lua_memory_mb * sandbox.MEGABYTE,
        report_bytes=int(settings.lua_report_mb * sandbox.MEGABYTE),
        objects=settings.max_objects,
    )
    host = _Host(edit, actions, ScriptAccess(edit))
    edit.in_script = True
    try:
        if not settings.allow_lua:
            raise ToolError("Lua is turned off in the settings (allow_lua). Use the other tools.")
        code = lua_indices.quoted(arguments.code.removeprefix("\ufeff"))
        report = yield from sandbox.run(code, bindings, host, limits, settings.lua_seed)
        yield from edit.show_held()
        yield from host.access.gate.finish()
    except ToolError as error:
        mend = advice(str(error), arguments.code, actions)
        if "There is no object" in str(error) and edit.touched.names:
            mend += " Any that this script made are gone again, so send all of it anew."
        raise ToolError(f"[Error] Lua execution failed: {error}{mend} {UNCHANGED}") from None
    finally:
        edit.in_script = edit.holding_back = False
    return Result(
        report if report and report.strip() else "Lua executed successfully", read_only=host.only_read
    )


TOOL = SingleTool("execute_lua", _DESCRIPTION, ExecuteLua, execute)


@dataclass
class _Host:
    edit: Edit
    actions: dict[str, Action[Edit]]
    access: ScriptAccess
    only_read: bool = True
    _has_accessed: bool = False

    def may_pause(self) -> bool:
        return time.perf_counter() > self.access.gate.busy_until

    def combine(self, commands: list[sandbox.LuaCall]) -> list[sandbox.LuaCall]:
        combined: list[sandbox.LuaCall] = []
        for command in commands:
            merge = self.actions[command.name].merge
            if not (combined and merge and merge(combined[-1], command)):
                combined.append(command)
        return combined

    def perform(self, name: str, arguments: list[Json], catchable: bool) -> Steps[Json]:
        if name == _BPY:
            return (yield from self._access(arguments, catchable))
        if self._has_accessed:
            self._has_accessed = False
            yield from self.access.gate.settle()
        action = self.actions[name]
        parsed = _arguments(action, name, arguments)
        self.only_read &= action.reads
        self.access.gate.is_behind |= not action.reads
        unlinked, noted = action.works_unlinked, len(self.edit.notes)
        self.edit.holding_back = not catchable and unlinked is not None and unlinked(parsed, self.edit)
        try:
            if not self.edit.holding_back:
                yield from self.edit.show_held()
            steps = _handle(action, parsed, self.edit)
            value = yield from self.edit.all_or_nothing(steps) if catchable else steps
        except Cancelled:
            raise
        except Exception as error:
            raise as_tool_error(error) from error
        self.edit.means_to_change |= action.edits
        # All notes come after the script's report, where "it" could be any call's target.
        for note in list(self.edit.notes)[noted:]:
            del self.edit.notes[note]
            self.edit.note(f"{note} ({name})")
        return value.value if isinstance(value, Result) else value

    def _access(self, request: list[Json], catchable: bool) -> Steps[Json]:
        access, self._has_accessed = self.access, True
        self.edit.holding_back = False
        try:
            yield from self.edit.show_held()
            writes = access.writes(request)
            self.only_read &= not writes
            steps = access.perform(request)
            is_guarded = catchable and writes and access.needs_savepoint(request)
            answer: Json = yield from self.edit.all_or_nothing(steps) if is_guarded else steps
        except Cancelled:
            raise
        except Exception as error:
            raise as_tool_error(error) from error
        self.edit.means_to_change |= writes
        return answer


def _handle(action: Action[Edit], arguments: Arguments, edit: Edit) -> Steps[Json]:
    return (yield from outcome(action.handler(arguments, edit)))


def _arguments(action: Action[Edit], function: str, given: list[Json]) -> Arguments:
    positional = action.lua[function]
    named: JsonObject = given.pop() if _ends_in_fields(action, positional, given) else {}
    try:
        by_position = dict(zip(positional, given, strict=False))
        if more := given[len(positional) :]:
            further = [field for field in _hinted(action) if field not in positional]
            if any(value is not None for value in more[len(further) :]):
                raise ToolError("There are too many arguments.")
            by_position |= {
                key: value for key, value in zip(further, more, strict=False) if value is not None
            }
        return parse(action.arguments, by_position | named)
    except ToolError as error:
        rest = ", ".join(field for field in action.arguments.model_fields if field not in positional)
        table = f", where the table may have {rest}" if rest else ""
        raise ToolError(f"{error} Use {lua_signature(action, function)}{table}.") from None


def _hinted(action: Action[Edit]) -> list[str]:
    """The fields that help lists in brackets after its name. A model gives those by position too."""
    fields = dict(zip(wire_names(action.arguments), action.arguments.model_fields, strict=True))
    words = (part.partition(":")[0].strip(" ?") for part in (action.hint or "").split(","))
    return [fields[word] for word in takewhile(fields.__contains__, words)]


def _ends_in_fields(action: Action[Edit], positional: tuple[str, ...], given: list[Json]) -> bool:
    """Whether the last argument is the table of further fields, and not itself a field's value."""
    if not given or not isinstance(given[-1], dict):
        return False
    if len(given) > len(positional):
        return True
    field = positional[len(given) - 1]
    return field in given[-1] or not _takes_a_table(action.arguments, field)


@functools.cache
def _takes_a_table(model: type[Arguments], field: str) -> bool:
    kind = model.model_fields[field].annotation
    return any(get_origin(form) is dict for form in (kind, *get_args(kind)))
