"""The arguments from which a kit item is built."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from ...agent import jsondata
from ...agent.jsondata import Json
from ...tools.arguments import Arguments, Name
from ...tools.colors import Color, html
from ..kit.recipe import FieldValue
from ..kit.values import Detail, Values

_Side = Annotated[float, Field(ge=0, le=1_000_000)]


def _decoded(given: Json) -> Json:
    return jsondata.loads(given or "{}") if isinstance(given, str) else given


class ItemValues(Arguments):
    color: Color | None = Field(default=None, description="An HTML colour or its name.")
    material: Name | None = Field(default=None, description="As in `set_material`. It takes the colour.")
    width: _Side | None = Field(default=None, description="Metres.")
    depth: _Side | None = None
    height: _Side | None = None
    style: str | None = Field(default=None, description="One of a kit item's styles.")
    seed: int | None = Field(default=None, ge=-(2**53), le=2**53, description="Varies a kit item.")
    detail: Detail | None = Field(default=None, description="`low` gives a kit item few polygons.")
    fields: Annotated[dict[str, FieldValue], BeforeValidator(_decoded)] = Field(
        default={}, description='A kit item\'s own fields, such as `{"seats": 2}`.'
    )

    def item_values(self) -> Values:
        """0 and empty text are how a model says "no matter"."""
        return Values(
            width=self.width or None,
            depth=self.depth or None,
            height=self.height or None,
            style=self.style or None,
            seed=self.seed,
            detail=self.detail,
            color=html(self.color) if self.color else None,
            material=self.material,
            fields=self.fields,
        )
