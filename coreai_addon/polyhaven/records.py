"""What the API says of an asset. Its text is other people's, so it is kept short and on one line."""

import re
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

Kind = Literal["hdris", "textures", "models"]
# In the order of the API's numbers for them.
KINDS: tuple[Kind, ...] = ("hdris", "textures", "models")
ID = re.compile(r"[A-Za-z0-9_-]{1,50}")


def _none_if_invalid(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


# One odd value must not hide an asset, nor one odd asset the rest.
OR_NONE = WrapValidator(_none_if_invalid)
_Line = Annotated[str, AfterValidator(lambda text: " ".join(text.split())[:80])]
_Millimetres = Annotated[float, Field(ge=0, le=1e8)]


class Record(BaseModel):
    name: _Line
    type: int = Field(ge=0, le=2)
    tags: Annotated[list[_Line] | None, OR_NONE] = None
    category: Annotated[str | None, OR_NONE] = None
    attributes: Annotated[dict[str, Any] | None, OR_NONE] = None
    authors: Annotated[dict[_Line, Any] | None, OR_NONE] = None
    dimensions: Annotated[list[_Millimetres] | None, OR_NONE] = None
    files_hash: str | None = None

    @property
    def kind(self) -> Kind:
        return KINDS[self.type]

    @property
    def metres(self) -> list[float] | None:
        """A texture's width and height, or a model's three sides, if they are known."""
        sides = self.dimensions or []
        return [side / 1000 for side in sides[:3]] if len(sides) > 1 and all(sides[:2]) else None

    @property
    def credit(self) -> str:
        authors = ", ".join(list(self.authors or ())[:4])
        return f"{self.name}{f', by {authors}' if authors else ''}. From Poly Haven (polyhaven.com), CC0"


class File(BaseModel):
    url: str
    md5: str = Field(pattern="^[0-9a-fA-F]{32}$")
    size: int = Field(ge=0)
    # The further files of a model, by their paths beside it.
    include: dict[str, "File"] = {}
