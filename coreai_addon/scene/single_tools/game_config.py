"""`game_config`: JSON settings that are kept in the .blend."""

from functools import partial
from typing import Literal

from pydantic import Field

from ...agent import jsondata
from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.tool import Result
from ...tools.arguments import Arguments
from ...tools.single import SingleTool
from ..core import file_data
from ..core.edit import Edit

SECTION = "config"
_FORM = 'content must be a JSON object, like {"spawn_rate": 2}'


class GameConfig(Arguments):
    action: Literal["read", "update"]
    content: str | JsonObject | None = Field(default=None, description="JSON object of the keys to overwrite")


def tool(read_only: bool) -> SingleTool[Edit]:
    verbs = "Read" if read_only else "Read or update"
    return SingleTool(
        "game_config", f"{verbs} the file's JSON settings.", GameConfig, partial(_handle, read_only)
    )


def _handle(read_only: bool, arguments: GameConfig, edit: Edit) -> Result:
    current = file_data.read(SECTION, {})
    if arguments.action == "read":
        return Result(current, read_only=True)
    if read_only:
        raise ToolError("This role may read game_config but not update it. Suggest the change in words.")
    content = arguments.content
    try:
        changes = jsondata.loads(content if isinstance(content, str) else jsondata.dumps(content))
    except ValueError as error:
        raise ToolError(f"{_FORM} ({error}).") from None
    if not isinstance(changes, dict):
        raise ToolError(f"{_FORM}.")
    file_data.write(SECTION, current | changes, edit.journal)
    return Result(current | changes)
