"""`get_inventory`: the goods that a merchant has, from a callable or from the .blend."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from pydantic_core import to_jsonable_python

from ..agent.errors import ToolError
from ..agent.jsondata import Json
from ..tools.arguments import Arguments
from ..tools.single import SingleTool
from . import blend_data
from .edit import Edit

SECTION = "inventory"
# Gives dicts, dataclasses or pydantic models, usually with name, type, quantity and price.
Provider = Callable[[], Iterable[Any]]


class GetInventory(Arguments):
    pass


def tool(provider: Provider | None) -> SingleTool[Edit]:
    description = "List the goods in stock, with their quantities and prices."
    return SingleTool("get_inventory", description, GetInventory, partial(_handle, provider), reads=True)


def _handle(provider: Provider | None, arguments: GetInventory, edit: Edit) -> Json:
    if provider is None:
        return blend_data.read(SECTION, [])
    try:
        return to_jsonable_python(list(provider()))
    except Exception as error:
        raise ToolError(f"The inventory provider failed ({type(error).__name__}: {error}).") from error
