"""`get_inventory` for an agent with no provider of its own: the goods that are kept in the .blend."""

from ...agent.jsondata import Json
from ...tools.arguments import Arguments
from ...tools.single import SingleTool
from ..core import file_data
from ..core.edit import Edit

SECTION = "inventory"


class GetInventory(Arguments):
    pass


def _read(arguments: GetInventory, edit: Edit) -> Json:
    return file_data.read(SECTION, [])


TOOL = SingleTool(
    "get_inventory", "List the goods in stock, with quantities and prices.", GetInventory, _read, reads=True
)
