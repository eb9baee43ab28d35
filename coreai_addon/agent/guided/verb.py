"""A verb is one kind of step in a plan: its plain fields, its examples, and the tool calls that it makes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import webcolors

from ..jsondata import Json, JsonObject
from ..messages import ToolCall
from ..overview import Thing

# A step's fields. One that the model left out is None.
Step: TypeAlias = JsonObject
Calls: TypeAlias = Iterable[ToolCall]
Maker: TypeAlias = Callable[[Step], Calls]
# What "everything" takes in: all objects, all solid ones but the ground, or those that also hang on nothing.
Everything: TypeAlias = Literal["objects", "solids", "loose"]

WORLD = "world_command"
# These three are told by identity, and replaced with the scene's real names.
THING: JsonObject = {"type": "string"}
THINGS: JsonObject = {"type": "array"}
NEW_NAME: JsonObject = {"type": "string", "minLength": 1, "maxLength": 40}

TEXT: JsonObject = {"type": "string"}
NUMBER: JsonObject = {"type": "number"}
WHOLE: JsonObject = {"type": "integer", "minimum": 0}
COUNT: JsonObject = {"type": "integer", "minimum": 1}


def one_of(*choices: str) -> JsonObject:
    return {"type": "string", "enum": list(choices)}


def colors(*others: str) -> JsonObject:
    return {
        "anyOf": [one_of(*webcolors.names(), *others), {"type": "string", "pattern": "^#[0-9a-fA-F]{6}$"}]
    }


COLOR = colors()
DIRECTION = one_of("left", "right", "forward", "back", "up", "down")


@dataclass(frozen=True)
class Example:
    request: str
    steps: tuple[Step, ...]

    @property
    def verbs(self) -> set[str]:
        return {step["do"] for step in self.steps}


@dataclass(frozen=True)
class Verb:
    name: str
    # A few words, by which the model picks it.
    summary: str
    # In the order in which the model writes them.
    fields: Mapping[str, JsonObject]
    required: tuple[str, ...]
    calls: Maker
    # The tool that a role must have. None for a verb that calls none.
    tool: str | None = WORLD
    # What the model must know of the fields.
    note: str = ""
    # The verbs that are shown with it, because the model may have meant one of them.
    kin: tuple[str, ...] = ()
    # The verb for a second plan, when the `thing` that this one is to copy is not there.
    instead: str | None = None
    # The verb that is picked in its place when the request has no number, which the model would invent.
    without_numbers: str | None = None
    # Its one step makes a whole scene, which a second verb would only add to or spoil.
    is_complete: bool = False
    # False for a verb that is reached only as another's kin.
    listed: bool = True
    # How many things the scene must have, where that is more than its fields say.
    least: int = 0
    # For a verb that is not listed: it is offered only where some thing of the scene passes this test.
    needs: Callable[[Thing], bool] | None = None
    everything: Everything = "solids"
    # The model needs the sizes of what is in the scene.
    shows_sizes: bool = False
    # Its result is data, which the model has to put into words.
    reports: bool = False

    @property
    def makes(self) -> bool:
        return any(kind is NEW_NAME for kind in self.fields.values())

    @property
    def things_needed(self) -> int:
        kinds = [self.fields[name] for name in self.required]
        return max(self.least, sum(kind is THING or kind is THINGS for kind in kinds))


@dataclass
class Topic:
    """The verbs and the examples that one file declares."""

    verbs: list[Verb] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)

    def verb(self, fields: Mapping[str, JsonObject], **options: Any) -> Callable[[Maker], Maker]:
        """Declare a verb, whose summary is the function's docstring. An optional field ends in `?`."""

        def declare(calls: Maker) -> Maker:
            kinds = {name.removesuffix("?"): kind for name, kind in fields.items()}
            required = tuple(name for name in fields if name in kinds)
            summary = (calls.__doc__ or "").removesuffix(".")
            self.verbs.append(Verb(calls.__name__, summary, kinds, required, calls, **options))
            return calls

        return declare

    def example(self, request: str, *steps: Step) -> None:
        self.examples.append(Example(request, steps))


def world(action: str, **arguments: Json) -> ToolCall:
    return ToolCall(WORLD, {"action": action, **given(arguments)})


def given(arguments: JsonObject) -> JsonObject:
    return {name: value for name, value in arguments.items() if value is not None}


def pick(step: Step, *names: str) -> JsonObject:
    """The fields that an action takes under the same names."""
    return {name: step[name] for name in names}
