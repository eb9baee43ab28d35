"""A recipe file. Its header says what the item is, and is read without running anything."""

import re
import tomllib
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ...agent.errors import ToolError
from ...tools.arguments import explain
from ..core.space import Triple

VERSION = 1
_HEADER = re.compile(r"\s*--\[(=*)\[(.*?)\]\1\]", re.DOTALL)
_EXAMPLE = '--[[ about = "A crate." size = [0.6, 0.4, 0.4] ]], with one value on each line'

Length = Annotated[float, Field(gt=0, le=10_000)]
Size = tuple[Length, Length, Length]
FieldValue = bool | int | float | str


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class OwnField(_Strict):
    """A value that only this item takes. It is of the same type as its default."""

    default: FieldValue
    about: str = ""
    min: float = 0
    max: float = 1000
    choices: tuple[str, ...] = ()


_BRIGHTNESS = OwnField(default=1.0, max=100, about="0 is off.")


class Header(_Strict):
    version: int = VERSION
    about: str = Field(max_length=300)
    # Other keys that spawn it, and further words that find it.
    aliases: tuple[str, ...] = ()
    words: str = ""
    size: Size
    min: Size | None = None
    max: Size | None = None
    # The first is the default. `sizes` has the usual size of those that differ.
    styles: tuple[str, ...] = ()
    sizes: dict[str, Size] = {}
    # It has no parts of a fixed thickness, so sides that are left out follow those that are given.
    proportional: bool = False
    mount: Literal["floor", "wall", "ceiling", "surface"] = "floor"
    # For what hangs on a wall: the usual height of its base.
    elevation: float = Field(default=0, ge=0)
    # The free floor that it needs in front.
    clearance: float = Field(default=0, ge=0)
    lamp: bool = False
    fields: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], OwnField] = {}

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if strays := self.sizes.keys() - self.styles:
            raise ValueError(f"sizes has {min(strays)}, which is not in styles")
        for style in self.styles or (None,):
            sides = zip(*self.limits(style), self.usual_size(style), strict=True)
            if not all(least <= usual <= most for least, most, usual in sides):
                raise ValueError("size must lie between min and max")
        return self

    @property
    def own_fields(self) -> dict[str, OwnField]:
        return self.fields | ({"brightness": _BRIGHTNESS} if self.lamp else {})

    def usual_size(self, style: str | None) -> Triple:
        return self.sizes.get(style or "", self.size)

    def limits(self, style: str | None) -> tuple[Triple, Triple]:
        """The least and the greatest size."""
        width, depth, height = self.usual_size(style)
        less, more = (0.1, 10) if self.proportional else (0.6, 3)
        return (
            self.min or (width * less, depth * less, height * less),
            self.max or (width * more, depth * more, height * more),
        )


@dataclass(frozen=True)
class Recipe:
    key: str
    # The folder that it is in, such as "kitchen".
    group: str
    # What errors call it.
    file: str
    shipped: bool
    header: Header
    code: str


def read_header(code: str, file: str) -> Header:
    if not (found := _HEADER.match(code)):
        raise ToolError(f"The recipe {file} must begin with a header such as {_EXAMPLE}.")
    try:
        # With the lines before it, so that an error has the file's line number.
        document = tomllib.loads("\n" * code.count("\n", 0, found.start(2)) + found[2])
        if isinstance(version := document.get("version"), int) and version > VERSION:
            raise ToolError(f"The recipe {file} is for a newer CoreAI. Update CoreAI to use it.")
        return Header.model_validate(document)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ToolError(f"The header of the recipe {file} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise ToolError(f"The header of the recipe {file} is wrong. {explain(error)}") from None
