"""Argument models that forgive what has one meaning, and explain the rest."""

import functools
from contextlib import suppress
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from ..agent import jsondata
from ..agent.errors import ToolError
from ..agent.jsondata import Json
from .names import fold, quote, unknown


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("Blender cannot store a null character; leave it out")
    return text


# Other words for a choice, which hold in any field that has the choice and lacks the word.
_SAME_CHOICES = {
    **dict.fromkeys(("base", "bottomcenter", "bottomcentre"), "bottom"),
    **dict.fromkeys(("centre", "middle"), "center"),
    "3dcursor": "cursor",
}

Coordinate = Annotated[float, Field(ge=-1_000_000, le=1_000_000)]
Storable = Annotated[str, AfterValidator(_storable)]
Name = Annotated[str, Field(min_length=1), AfterValidator(_storable)]


class Arguments(BaseModel):
    """The arguments of a tool or an action.

    A field goes by its camelCase name, or its alias, on the wire. Its Python name is accepted too,
    and is how Lua spells it.
    """

    model_config = ConfigDict(
        alias_generator=to_camel,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        extra="forbid",
        frozen=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = spellings(cls)
        clean: dict[str, Any] = {}
        for key, value in given.items():
            if value is None:
                continue
            field = known.get(key) or known.get(fold(str(key)))
            if field is None:
                advice = "A kit item's own go in fields." if "fields" in known else ""
                raise ValueError(f"{unknown('field', str(key), wire_names(cls))} {advice}".rstrip())
            wire, choices, numeric, structured = field
            if (choices or structured) and isinstance(value, str):
                value = _decoded(value) if structured else choices.get(fold(value), value)
            elif numeric and (value is True or value is False):
                raise ValueError(f"{wire} must be a number, not true or false")
            if wire in clean and clean[wire] != value:
                raise ValueError(f"{wire} is given twice, once as {quote(key)}; keep one")
            clean[wire] = value
        return clean


class Spelling(NamedTuple):
    wire: str
    choices: dict[str, str]
    numeric: bool
    structured: bool


def _decoded(text: str) -> Json:
    """A list or an object that came as JSON text, as it does where the form of a call has only text."""
    with suppress(ValueError):
        if text.lstrip().startswith(("[", "{")):
            return jsondata.loads(text)
    return text


@functools.cache
def spellings(model: type[Arguments]) -> dict[str, Spelling]:
    """The fields of `model` under each name that is accepted, as written and folded."""
    table: dict[str, Spelling] = {}
    for name, info in model.model_fields.items():
        leaves = _leaves(info.annotation)
        choices = {fold(leaf): leaf for leaf in leaves if isinstance(leaf, str)}
        choices = {other: choices[word] for other, word in _SAME_CHOICES.items() if word in choices} | choices
        numeric = bool(leaves & {int, float}) and not leaves & {bool, str}
        field = Spelling(info.alias or name, choices, numeric, _is_structured(info.annotation))
        table |= dict.fromkeys((name, to_camel(name), fold(name), field.wire, fold(field.wire)), field)
    return table


def wire_names(model: type[Arguments]) -> list[str]:
    return [info.alias or name for name, info in model.model_fields.items()]


def _is_structured(annotation: Any) -> bool:
    origin = get_origin(annotation)
    if origin in (Annotated, Union, UnionType):
        return any(map(_is_structured, get_args(annotation)))
    return origin in (list, tuple) or (isinstance(annotation, type) and issubclass(annotation, Arguments))


def _leaves(annotation: Any) -> set[Any]:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is None:
        return {annotation}
    if origin is Literal:
        return set(parts)
    return set().union(*map(_leaves, parts[:1] if origin is Annotated else parts))


A = TypeVar("A", bound=Arguments)


def parse(model: type[A], given: Json) -> A:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise ToolError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """The first few faults, in a sentence each."""
    return " ".join(_sentence(fault) for fault in error.errors(include_url=False)[:4])


def _sentence(fault: ErrorDetails) -> str:
    where = ".".join(str(part) for part in fault["loc"])
    if fault["type"] == "missing":
        return f"{where} is required."
    if fault["type"] == "value_error":
        text = str(fault["ctx"]["error"]).rstrip(".")
    else:
        text = f"{fault['msg'].removeprefix('Input ')}, but is {fault['input']!r:.80}"
    return f"{where}: {text}." if where else f"{text}."
