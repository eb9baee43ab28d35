"""Which JSON values are calls, and which only look like one."""

from collections.abc import Iterable

from ..jsondata import Json, JsonObject, loads
from ..messages import ToolCall
from ..tool import Tool

FORMAT_REMINDER = 'ERROR: Tool call not recognized. Use this format: {"name": "...", "arguments": {...}}'

NAME_KEYS = ("name", "tool", "tool_name", "function")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
_WRAPPER_KEYS = ("tool_calls", "tool_call", "function_call", "function", "tools")


class ToolNames:
    """The names under which a model may call `tools`: their own, and their actions'."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = {tool.name.casefold(): tool for tool in tools}
        self._aliases = {alias.casefold(): tool for tool in self._tools.values() for alias in tool.aliases}
        self._actions = {
            *self._aliases,
            *(a for tool in self._tools.values() for a in _actions(tool.parameters)),
        }

    def find(self, name: Json) -> Tool | None:
        return self._tools.get(_bare(name)) or self._aliases.get(_bare(name))

    def is_tool(self, name: Json) -> bool:
        """It is a tool's own name. An action's name may as well be an ordinary word."""
        return _bare(name) in self._tools

    def is_action(self, name: Json) -> bool:
        return _bare(name) in self._actions

    def are_fields(self, keys: Iterable[str]) -> bool:
        """They are arguments of one tool, and its `action` is among them or they are all that it has."""
        given = set(keys)
        declared = (set(tool.parameters.get("properties", ())) for tool in self._tools.values())
        return bool(given) and any(
            given == fields or ("action" in given and given <= fields) for fields in declared
        )

    def call(self, name: str, arguments: Json) -> ToolCall:
        try:
            if isinstance(arguments, str):
                arguments = loads(arguments.strip() or "{}", raw_newlines=True)
            if not isinstance(arguments, dict | None):
                raise ValueError("the arguments are not an object")
        except ValueError as error:
            return self.broken_call(name, error)
        return ToolCall(self._spelled(name), arguments or {}, source="text")

    def broken_call(self, name: str, error: ValueError) -> ToolCall:
        problem = f"{FORMAT_REMINDER}\nThe JSON is broken: {error}."
        return ToolCall(self._spelled(name), {}, source="text", problem=problem)

    def _spelled(self, name: str) -> str:
        tool = self._tools.get(_bare(name))
        return tool.name if tool else _bare(name)


def calls_in(value: Json, names: ToolNames, *, in_markup: bool = False) -> list[ToolCall]:
    """The calls that `value` consists of. Empty where any part of it is something else."""
    if isinstance(value, list):
        groups = [calls_in(item, names, in_markup=in_markup) for item in value]
        return [call for group in groups for call in group] if all(groups) else []
    if not isinstance(value, dict):
        return []
    name = _named(value, names)
    if name and (key := next((key for key in _ARGUMENT_KEYS if key in value), None)):
        # A tool's definition has the same keys as a call of it.
        defines = "description" in value or _is_schema(value[key])
        return [] if defines else [names.call(name, value[key])]
    if names.is_tool(value.get("tool")) or (in_markup and names.find(value.get("tool"))):
        return [names.call(value["tool"], {key: item for key, item in value.items() if key != "tool"})]
    if len(value) == 1:
        [(key, arguments)] = value.items()
        if isinstance(arguments, dict) and (names.find(key) if in_markup else names.is_tool(key)):
            return [] if _is_schema(arguments) else [names.call(key, arguments)]
    return calls_in(_wrapped(value), names, in_markup=in_markup)


def imitates_call(value: Json, names: ToolNames) -> bool:
    """Whether a value that is no call was meant as one, or repeats a tool's definition."""
    if isinstance(value, list):
        return any(imitates_call(item, names) for item in value)
    if not isinstance(value, dict):
        return False
    if (name := _named(value, names)) and (tool := names.find(name)):
        fields = {*_ARGUMENT_KEYS, *tool.parameters.get("properties", ())} - {*NAME_KEYS}
        if names.is_tool(name) or not fields.isdisjoint(value):
            return True
    if len(value) == 1 and (tool := names.find(key := next(iter(value)))) and isinstance(value[key], dict):
        return not value[key].keys().isdisjoint(tool.parameters.get("properties", ()))
    if _is_schema(value):
        return names.are_fields(value["properties"])
    return names.is_action(value.get("action")) or imitates_call(_wrapped(value), names)


def _bare(name: Json) -> str:
    """Without the namespace that some families put before a name."""
    if not isinstance(name, str):
        return ""
    return name.casefold().removeprefix("functions.").removeprefix("default_api.")


def _named(value: JsonObject, names: ToolNames) -> str | None:
    return next((value[key] for key in NAME_KEYS if names.find(value.get(key))), None)


def _wrapped(value: JsonObject) -> Json:
    return next((value[key] for key in _WRAPPER_KEYS if value.get(key)), None)


def _is_schema(value: Json) -> bool:
    return (
        isinstance(value, dict)
        and value.get("type") == "object"
        and isinstance(value.get("properties"), dict)
    )


def _actions(schema: JsonObject) -> list[Json]:
    action = schema.get("properties", {}).get("action")
    choices = action.get("enum") if isinstance(action, dict) else None
    return choices if isinstance(choices, list) else []
