"""`execute_lua`."""

from ..agent.errors import ToolError
from ..tools.arguments import Arguments
from ..tools.single import SingleTool
from .edit import Edit


class ExecuteLua(Arguments):
    code: str


def execute(arguments: ExecuteLua, edit: Edit) -> str:
    raise ToolError("Lua is not available.")


TOOL = SingleTool("execute_lua", "Run a Lua script.", ExecuteLua, execute)
