"""The kinds of value that a component's property takes."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from ...agent import jsondata
from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...tools.arguments import Coordinate, Storable, explain
from ...tools.colors import Color
from ...tools.names import choose
from ..core.space import Point

MOST_POINTS = 100_000


@dataclass(frozen=True)
class Kind:
    # As the reference shows it.
    name: str
    annotation: Any
    # The field of the command that carries it.
    field: Literal["floatValue", "boolValue", "stringValue", "x, y, z"]

    def parse(self, what: str, given: Json) -> Any:
        try:
            return self._adapter.validate_python(given)
        except ValidationError as error:
            raise ToolError(f"{what}: {explain(error)} It takes {self.name}, in {self.field}.") from None

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation)


def number(least: float = 0, most: float = 1_000_000, of: type = float) -> Kind:
    bounds = Field(ge=least, le=most)
    span = f"from {least:g}" + (f" to {most:,g}" if most < 1_000_000 else "")
    name = f"a {'whole ' if of is int else ''}number {span}"
    return Kind(name, Annotated[of, bounds, BeforeValidator(_no_boolean)], "floatValue")


def one_of(*choices: str, **synonyms: str) -> Kind:
    pick = AfterValidator(lambda given: synonyms.get(given.lower()) or choose("choice", given, choices))
    return Kind(f"one of {', '.join(choices)}", Annotated[str, pick], "stringValue")


def decoded(given: Any) -> Any:
    """JSON text as its value. Anything else is left as it is."""
    return jsondata.loads(given) if isinstance(given, str) and given.lstrip()[:1] in ("[", "{") else given


def _no_boolean(given: Any) -> Any:
    if isinstance(given, bool):
        raise ValueError("true and false are no numbers")
    return given


def _as_text(given: Any) -> Any:
    return f"{given:.15g}" if isinstance(given, int | float) and not isinstance(given, bool) else given


def _vector(given: Any) -> Any:
    given = decoded(given)
    return re.split(r"[,\s]+", given.strip(" ()\n")) if isinstance(given, str) else given


def _vectors(given: Any) -> Any:
    given = decoded(given)
    return [part for part in given.split(";") if part.strip()] if isinstance(given, str) else given


_Vector = Annotated[Point, BeforeValidator(_vector)]

SWITCH = Kind("true or false", bool, "boolValue")
TEXT = Kind("text", Annotated[Storable, BeforeValidator(_as_text)], "stringValue")
COLOR = Kind("an HTML colour", Color, "stringValue")
FRACTION = number(0, 1)
SIGNED = Kind("a number", Annotated[Coordinate, BeforeValidator(_no_boolean)], "floatValue")
VECTOR = Kind("a vector", _Vector, "x, y, z")
POINTS = Kind(
    "a list like [[0,0,0],[1,0,2]]",
    Annotated[list[_Vector], Field(max_length=MOST_POINTS), BeforeValidator(_vectors)],
    "stringValue",
)
