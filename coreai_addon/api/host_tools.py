"""Tools made from the host program's Python functions, which run on the main thread."""

import inspect
from collections.abc import Callable, Sized
from typing import Any

from pydantic import Field, PydanticUserError, create_model
from pydantic_core import to_jsonable_python

from ..agent import jsondata
from ..agent.cancel import Cancel
from ..agent.errors import ToolError, UsageError
from ..agent.jsondata import Json, JsonObject
from ..agent.tool import Result, Tool
from ..tools import main_thread
from ..tools.arguments import Arguments, parse
from ..tools.schema import schema


def action_tool(name: str, description: str, function: Callable[..., object], *, repeatable: bool) -> Tool:
    if inspect.iscoroutinefunction(function):
        raise UsageError(f"The action {name} is an async function. Give an ordinary one.")
    try:
        every = inspect.signature(function, eval_str=True).parameters.values()
        parameters = [item for item in every if item.kind not in (item.VAR_POSITIONAL, item.VAR_KEYWORD)]
        # A parameter may have a name that a pydantic field cannot, such as `json`, so it is an alias.
        fields: dict[str, Any] = {f"field_{index}": _field(item) for index, item in enumerate(parameters)}
        model = create_model(name, __base__=Arguments, **fields)
        declared = schema(model)
    except (PydanticUserError, NameError, TypeError, ValueError) as error:
        raise UsageError(
            f"No schema can be made from the signature of the action {name}: {str(error).splitlines()[0]} "
            "Give its parameters plain types: str, int, float, bool, Literal, lists or dataclasses."
        ) from error

    def run(given: JsonObject, cancel: Cancel) -> Result:
        values = list(zip(parameters, (value for _, value in parse(model, given)), strict=True))
        positional = [value for item, value in values if item.kind is item.POSITIONAL_ONLY]
        named = {item.name: value for item, value in values if item.kind is not item.POSITIONAL_ONLY}
        returned = main_thread.call(lambda: as_json(function(*positional, **named)), cancel)
        return Result("Done" if returned is None else returned, read_only=repeatable)

    return Tool(name, description, declared, run)


def _field(parameter: inspect.Parameter) -> tuple[object, object]:
    default = ... if parameter.default is parameter.empty else parameter.default
    kind = parameter.annotation
    if kind is parameter.empty:
        kind = type(default) if isinstance(default, str | int | float) else Any
    return kind, Field(default, alias=parameter.name)


def event_tool(name: str, description: str, subscribers: list[Callable[[], object]]) -> Tool:
    def publish() -> str:
        faults = []
        for subscriber in tuple(subscribers):
            try:
                subscriber()
            except Exception as error:  # noqa: BLE001 - the others must still hear of the event
                faults.append(f"{type(error).__name__}: {error}")
        if faults:
            raise ToolError(f"The event {name} was raised, but handling it failed. {'; '.join(faults)}")
        return f"Event {name} raised"

    return action_tool(name, description, publish, repeatable=False)


def inventory_tool(provider: Callable[[], Json]) -> Tool:
    return action_tool("get_inventory", "List the goods in stock.", lambda: provider(), repeatable=True)


def as_json(value: object) -> Json:
    """Plain data: a vector becomes a list, and a Blender object its name. Raises ValueError."""
    return jsondata.loads(jsondata.dumps(to_jsonable_python(value, fallback=_plain)))


def _plain(value: Any) -> object:
    if isinstance(value, Sized):
        return list(iter(value))  # type: ignore[call-overload]  # mathutils types iterate by index alone
    return getattr(value, "name", None) or str(value)
