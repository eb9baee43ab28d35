"""Tools that hold many actions.

One declaration gives an action its schema, its validation, its Lua binding and its reference entry.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import Field

from ..agent import jsondata
from ..agent.cancel import Cancel
from ..agent.errors import ToolError
from ..agent.jsondata import Json, JsonObject
from ..agent.tool import Example, Result, Tool
from ..lua.sandbox import LuaCall
from .arguments import Arguments, parse, spellings, wire_names
from .names import choose, fold, quote, quote_all
from .schema import schema, type_name, undescribed

C = TypeVar("C")
Handler = TypeVar("Handler", bound=Callable[..., Any])

# Fields that models often give to the wrong action.
_ELSEWHERE = {
    "color": "set_color colours an object.",
    "location": "Give a position as x, y and z.",
    "position": "Give a position as x, y and z.",
    "rotation": "Give a rotation as fx, fy and fz.",
}


@dataclass(frozen=True)
class Action(Generic[C]):
    name: str
    group: str
    # The handler's docstring. Its first line stands for the action in lists.
    description: str
    arguments: type[Arguments]
    # Returns JSON or a Result, or is a generator of Steps that ends in one.
    handler: Callable[[Any, C], Any]
    reads: bool
    returns: bool
    makes: bool
    measures: bool
    common: bool
    hint: str | None
    # Each Lua function, with the fields that it takes by position.
    lua: Mapping[str, tuple[str, ...]]
    examples: tuple[Example, ...]
    sample: JsonObject | None
    works_unlinked: Callable[[Any, C], bool] | None
    merge: Callable[[LuaCall, LuaCall], bool] | None

    def parse(self, given: JsonObject) -> Arguments:
        try:
            return parse(self.arguments, given)
        except ToolError as error:
            raise ToolError(f"{error} Use {self.signature}.") from None

    @property
    def required(self) -> list[str]:
        return list(schema(self.arguments).get("required", []))

    @property
    def signature(self) -> str:
        required = self.required
        fields = [name if name in required else f"{name}?" for name in wire_names(self.arguments)]
        return f"{self.name}({', '.join(fields)})"


class Help(Arguments):
    topic: str | None = Field(default=None, description="An action. Without it, all are listed.")


class ActionTool(Generic[C]):
    """A tool whose `action` field picks a handler, which is given a context of type C.

    Its schema stays small however many actions there are: it declares the fields of the common ones.
    The model learns the rest from the `help` action, and from the error of a wrong call.
    """

    def __init__(
        self, name: str, description: str, lua_prefix: str, removed: Mapping[str, str] | None = None
    ) -> None:
        self.name = name
        self.description = description
        self.actions: dict[str, Action[C]] = {}
        self._lua_prefix = lua_prefix
        self._removed = {fold(action): advice for action, advice in (removed or {}).items()}
        self._declared: tuple[str, JsonObject, tuple[JsonObject, ...], tuple[Example, ...]] | None = None

    def action(
        self,
        name: str,
        *,
        group: str,
        reads: bool = False,
        returns: bool = False,
        makes: bool = False,
        measures: bool = False,
        common: bool = False,
        hint: str | None = None,
        lua: Mapping[str, tuple[str, ...]] | None = None,
        examples: Mapping[str, JsonObject] | None = None,
        sample: JsonObject | None = None,
        works_unlinked: Callable[[Any, C], bool] | None = None,
        merge: Callable[[LuaCall, LuaCall], bool] | None = None,
    ) -> Callable[[Handler], Handler]:
        """Declare `handler(arguments, context)` as an action.

        group: the subject that it is listed under.
        reads: it changes nothing. returns: Lua gets its value although it edits.
        makes: each call makes at least one object. common: its fields are in the tool's schema.
        measures: its outcome depends on other objects, so a model may repeat it after another edit.
        hint: what stands in brackets after its name in the tool's description, in place of its
            required fields.
        lua: its Lua functions without their prefix, where that is not one of the same name that takes
            the required fields by position.
        examples: requests and their arguments, for models that need to be shown.
        sample: the fields of one ordinary call, which the tests make fail at every step. It calls the
            objects that it works on "Chair" and "Table", and keeps its files in the allowed folder.
        works_unlinked: whether a call needs no more than objects that a script has not put into the
            scene yet. Putting them there all at once is far quicker.
        merge: tries to fold a script's call into the one before it, and says whether it did.
        """

        def declare(handler: Handler) -> Handler:
            model = get_type_hints(handler)[next(iter(inspect.signature(handler).parameters))]
            required = tuple(field for field, info in model.model_fields.items() if info.is_required())
            functions = {name: required} if lua is None else lua
            self.actions[name] = Action(
                name=name,
                group=group,
                description=inspect.getdoc(handler) or "",
                arguments=model,
                handler=handler,
                reads=reads,
                returns=reads or returns,
                makes=makes,
                measures=measures,
                common=common,
                hint=hint,
                lua={self._lua_prefix + function: fields for function, fields in functions.items()},
                examples=tuple(
                    Example(request, {"action": name, **given}) for request, given in (examples or {}).items()
                ),
                sample=sample,
                works_unlinked=works_unlinked,
                merge=merge,
            )
            self._declared = None
            return handler

        return declare

    def add_help(self) -> None:
        @self.action(
            "help", group="query", reads=True, common=True, hint="topic: an action", lua={}, sample={}
        )
        def explain(arguments: Help, context: object) -> Json:
            """Describe an action and all its fields."""
            if not arguments.topic:
                return {name: action.description.partition("\n")[0] for name, action in self.actions.items()}
            return describe(self._find(arguments.topic))

    def resolve(self, given: JsonObject) -> tuple[Action[C], Arguments]:
        """The action that a call names, and its validated arguments."""
        fields = {key: value for key, value in given.items() if value is not None}
        name = _take(fields, "action")
        if not isinstance(name, str):
            raise ToolError(f"action is required, as one of: {', '.join(self.actions)}.")
        action = self._find(name)
        fields |= _decode_options(_take(fields, "options"))
        known = spellings(action.arguments)
        for key in [key for key in fields if key not in known and fold(key) not in known]:
            self._ignore_blank_field(action, key, fields.pop(key))
        return action, action.parse(fields)

    def tool(self, run: Callable[[JsonObject, Cancel], Result]) -> Tool:
        if self._declared is None:
            actions = self.actions.values()
            calls = "; ".join(
                f"{action.name}({','.join(action.required) if action.hint is None else action.hint})"
                for action in self._ranked()
            )
            self._declared = (
                f"{self.description} Actions: {calls}.",
                self._parameters(),
                tuple(_variant(action) for action in actions),
                tuple(example for action in actions for example in action.examples),
            )
        description, parameters, variants, examples = self._declared
        return Tool(self.name, description, parameters, run, variants, examples, tuple(self.actions))

    def _ranked(self) -> list[Action[C]]:
        """The most used first, since small models lean to what they read first."""
        return sorted(
            self.actions.values(),
            key=lambda action: (not action.common, not action.examples, not action.makes, action.name),
        )

    def _find(self, name: str) -> Action[C]:
        if name in self.actions:
            return self.actions[name]
        if advice := self._removed.get(fold(name)):
            raise ToolError(f"{self.name} no longer has the action {quote(name)}. {advice}")
        return self.actions[choose(f"{self.name} action", name, self.actions)]

    def _ignore_blank_field(self, action: Action[C], key: str, value: Json) -> None:
        """Let pass another action's field that is blank: some models fill in the whole schema."""
        if fold(key) in _ELSEWHERE and value:
            raise ToolError(
                f"{action.name} has no field {quote(key)}. {_ELSEWHERE[fold(key)]} Use {action.signature}."
            )
        takers = [
            other.name
            for other in self.actions.values()
            if fold(key) in map(fold, wire_names(other.arguments))
        ]
        if not takers:
            action.parse({key: value})
        elif value:
            raise ToolError(
                f"{action.name} has no field {quote(key)}, which belongs to {quote_all(takers)}. "
                f"Use {action.signature}."
            )

    def _parameters(self) -> JsonObject:
        fields: JsonObject = {
            "action": {"type": "string", "enum": [action.name for action in self._ranked()]}
        }
        for action in self._ranked():
            if action.common:
                for name, field in schema(action.arguments)["properties"].items():
                    fields.setdefault(name, undescribed(field))
        if not all(action.common for action in self.actions.values()):
            # Some servers let a model write declared fields only.
            fields["options"] = {"type": "string", "description": "JSON object of any fields not listed here"}
        return {"type": "object", "properties": fields, "required": ["action"]}


def describe(action: Action[Any]) -> JsonObject:
    fields = {
        name: f"{type_name(field)}. {field.get('description', '')}".strip()
        for name, field in schema(action.arguments)["properties"].items()
    }
    lua = [lua_signature(action, function) for function in action.lua]
    return {"call": action.signature, "description": action.description, "fields": fields, "lua": lua}


def lua_signature(action: Action[Any], function: str) -> str:
    positional = action.lua[function]
    table = ["{...}"] if len(positional) < len(action.arguments.model_fields) else []
    return f"{function}({', '.join([*positional, *table])})"


def _variant(action: Action[Any]) -> JsonObject:
    return {
        "type": "object",
        "description": action.description.partition("\n")[0],
        "properties": {
            "action": {"type": "string", "enum": [action.name]},
            **schema(action.arguments)["properties"],
        },
        "required": ["action", *action.required],
    }


def _take(fields: JsonObject, name: str) -> Json:
    return next((fields.pop(key) for key in fields if key.lower() == name), None)


def _decode_options(options: Json) -> JsonObject:
    try:
        decoded = jsondata.loads(options) if options and isinstance(options, str) else options or {}
    except ValueError as error:
        raise ToolError(f'options is not valid JSON ({error}). Write it like {{"gap": 0.1}}.') from None
    if not isinstance(decoded, dict):
        raise ToolError('options must be a JSON object, like {"gap": 0.1}.')
    return decoded
