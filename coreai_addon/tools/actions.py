"""Tools that hold many actions.

One declaration gives an action its schema, its validation, its Lua binding and its reference entry.
"""

import inspect
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_type_hints

from ..agent import jsondata
from ..agent.cancel import Cancel
from ..agent.errors import ToolError
from ..agent.jsondata import Json, JsonObject
from ..agent.tool import Example, Result, Tool
from ..lua.sandbox import LuaCall
from .arguments import Arguments, parse, spellings, wire_names
from .contents import Entry, contents
from .names import choose, fold, quote, quote_all
from .schema import schema, undescribed

C = TypeVar("C")
Handler = TypeVar("Handler", bound=Callable[..., Any])

# Some clients cut a tool's description beyond this.
_LONGEST_DESCRIPTION = 2000
_OPTIONS = {"type": "string", "description": "JSON object of any fields not listed here"}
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
    tool: str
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
    rare: Collection[str]
    hint: str | None
    # Each Lua function, with the fields that it takes by position.
    lua: Mapping[str, tuple[str, ...]]
    examples: tuple[Example, ...]
    sample: JsonObject | None
    works_unlinked: Callable[[Any, C], bool] | None
    merge: Callable[[LuaCall, LuaCall], bool] | None

    @property
    def writes_file(self) -> bool:
        return "overwrite" in self.arguments.model_fields

    @property
    def edits(self) -> bool:
        """Whether it is there to change the scene."""
        return not (self.reads or self.writes_file)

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

    @property
    def brief(self) -> str:
        """Its name with its main fields."""
        return f"{self.name}({','.join(self.required) if self.hint is None else self.hint})"

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    @property
    def example(self) -> JsonObject:
        """The sample as a whole call's arguments."""
        return {"action": self.name, **(self.sample or {})}


class ActionTool(Generic[C]):
    """A tool whose `action` field picks a handler, which is given a context of type C.

    What a model is sent of it fits into `room` characters however many actions there are: the groups,
    the commonest actions, and the fields of the common ones. The model learns the rest from the `help`
    action, and from the error of a wrong call.

    groups: a line about each group that an action may name, in the order in which they are listed.
    schema_room: how much of `room` the schema may take. The description has the rest.
    commonest: the actions that are listed with their fields before any other is named.
    removed: what to use in place of actions that it once had.
    """

    def __init__(
        self,
        name: str,
        description: str,
        *,
        lua_prefix: str,
        groups: Mapping[str, str],
        room: int,
        schema_room: int,
        commonest: Sequence[str] = (),
        removed: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.description = description
        self.groups = groups
        self.actions: dict[str, Action[C]] = {}
        # The other tools that `help` covers.
        self.siblings: Sequence[ActionTool[C]] = ()
        self._room, self._schema_room = room, schema_room
        self._commonest = [*commonest[:4], "help", *commonest[4:]]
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
        rare: Collection[str] = (),
        hint: str | None = None,
        lua: Mapping[str, tuple[str, ...]] | None = None,
        examples: Mapping[str, JsonObject] | None = None,
        sample: JsonObject | None = None,
        works_unlinked: Callable[[Any, C], bool] | None = None,
        merge: Callable[[LuaCall, LuaCall], bool] | None = None,
    ) -> Callable[[Handler], Handler]:
        """Declare `handler(arguments, context)` as an action.

        group: the subject that it is listed under, one of the tool's `groups`.
        reads: it changes nothing. returns: Lua gets its value although it edits.
        makes: each call makes at least one object. common: its fields are in the tool's schema.
        rare: those of a common action's fields that are left out of the schema, and go in `options`.
        measures: its outcome depends on other objects, so a model may repeat it after another edit.
        hint: what stands in brackets after its name in the tool's description, in place of its
            required fields.
        lua: its Lua functions without their prefix, where that is not one of the same name that takes
            the required fields by position.
        examples: requests and their arguments, for models that need to be shown.
        sample: the fields of one ordinary call, which `help` shows and the tests make fail at every step.
            It calls its objects "Chair" and "Table", and keeps its files in the allowed folder.
        works_unlinked: whether a call needs no more than objects that a script has not put into the
            scene yet. Putting them there all at once is far quicker.
        merge: tries to fold a script's call into the one before it, and says whether it did.
        """
        if group not in self.groups:
            raise ValueError(f"{name} names the group {quote(group)}. Add that to the groups of {self.name}.")

        def declare(handler: Handler) -> Handler:
            model = get_type_hints(handler)[next(iter(inspect.signature(handler).parameters))]
            required = tuple(field for field, info in model.model_fields.items() if info.is_required())
            functions = {name: required} if lua is None else lua
            self.actions[name] = Action(
                name=name,
                tool=self.name,
                group=group,
                description=inspect.getdoc(handler) or "",
                arguments=model,
                handler=handler,
                reads=reads,
                returns=reads or returns,
                makes=makes,
                measures=measures,
                common=common,
                rare=rare,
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

    def resolve(self, given: JsonObject) -> tuple[Action[C], Arguments]:
        """The action that a call names, and its validated arguments."""
        fields = {key: value for key, value in given.items() if value is not None}
        name = _take(fields, "action")
        if not isinstance(name, str):
            some = quote_all([action.name for action in self.ranked()], most=16)
            raise ToolError(f"action is required, as one of: {some}. The help action lists them.")
        action = self._find(name)
        fields |= _decode_options(_take(fields, "options"))
        known = spellings(action.arguments)
        for key in [key for key in fields if key not in known and fold(key) not in known]:
            self._ignore_blank_field(action, key, fields.pop(key))
        return action, action.parse(fields)

    def tool(self, run: Callable[[JsonObject, Cancel], Result]) -> Tool:
        if self._declared is None:
            actions = self.actions.values()
            parameters = self._parameters()
            self._declared = (
                self._description(self._room - _length(parameters)),
                parameters,
                tuple(_variant(action) for action in actions),
                tuple(example for action in actions for example in action.examples),
            )
        description, parameters, variants, examples = self._declared
        return Tool(self.name, description, parameters, run, variants, examples, tuple(self.actions))

    def ranked(self) -> list[Action[C]]:
        """The most used first, since small models lean to what they read first."""
        first = {name: place for place, name in enumerate(self._commonest)}
        return sorted(
            self.actions.values(),
            key=lambda action: (first.get(action.name, len(first)), not action.hint, action.name),
        )

    def _description(self, room: int) -> str:
        opening = f"{self.description} Actions by group. "
        entries = [
            Entry(action.name, action.group, action.brief, action.name in self._commonest)
            for action in self.ranked()
        ]
        return opening + contents(entries, self.groups, min(room, _LONGEST_DESCRIPTION) - len(opening))

    def _find(self, name: str) -> Action[C]:
        if name in self.actions:
            return self.actions[name]
        if advice := self._removed.get(fold(name)):
            raise ToolError(f"{self.name} no longer has the action {quote(name)}. {advice}")
        owners = [other.name for other in self.siblings if fold(name) in map(fold, other.actions)]
        advice = f"Send it to {owners[0]}." if owners else "The help action searches by a few words."
        return self.actions[choose(f"{self.name} action", name, self.actions, advice)]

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
        room, ranked = self._schema_room, self.ranked()
        fields: JsonObject = {"action": {"type": "string"}}
        for action in (action for action in ranked if action.common):
            for name, field in schema(action.arguments)["properties"].items():
                wanted = name not in fields and name not in action.rare
                if wanted and _length([fields, name, undescribed(field), _OPTIONS]) <= room:
                    fields[name] = undescribed(field)
        if any(name not in fields for action in ranked for name in wire_names(action.arguments)):
            # Some servers let a model write declared fields only.
            fields["options"] = _OPTIONS
        # All the names or none, since those servers also hold a model to the choices.
        names = [action.name for action in ranked]
        if _length([fields, names]) <= room:
            fields["action"]["enum"] = names
        return {"type": "object", "properties": fields, "required": ["action"]}


def lua_signature(action: Action[Any], function: str) -> str:
    positional = action.lua[function]
    table = ["{...}"] if len(positional) < len(action.arguments.model_fields) else []
    return f"{function}({', '.join([*positional, *table])})"


def _variant(action: Action[Any]) -> JsonObject:
    return {
        "type": "object",
        "description": action.summary,
        "properties": {
            "action": {"type": "string", "enum": [action.name]},
            **schema(action.arguments)["properties"],
        },
        "required": ["action", *action.required],
    }


def _length(value: Json) -> int:
    """As JSON with spaces, which is the longest way in which it is sent."""
    return len(json.dumps(value, ensure_ascii=False))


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
