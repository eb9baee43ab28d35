"""The `memory` tool."""

from typing import Literal

from pydantic import Field

from ..agent.cancel import Cancel
from ..agent.errors import ToolError
from ..agent.jsondata import JsonObject
from ..agent.roles import MEMORY, MemoryAction
from ..agent.tool import Result, Tool
from ..store.memory import Memory
from .arguments import Arguments, parse
from .schema import schema


class MemoryArguments(Arguments):
    action: Literal["write", "append", "clear", "read"] | None = None
    content: str | None = Field(default=None, description="The text to keep.")


def memory_tool(memory: Memory, default_action: MemoryAction = "append") -> Tool:
    def run(given: JsonObject, cancel: Cancel) -> Result:
        arguments = parse(MemoryArguments, given)
        action = arguments.action or default_action
        if action == "read":
            return Result(memory.read() or "Memory is empty", read_only=True)
        if action == "clear":
            memory.clear()
            return Result("Memory cleared")
        if not arguments.content or arguments.content.isspace():
            raise ToolError(f"{action} needs content, the text to keep. To empty the memory, use clear.")
        if action == "write":
            memory.write(arguments.content)
            return Result("Memory saved")
        memory.append(arguments.content)
        return Result("Memory appended")

    description = (
        f"Notes that you are shown in later chats. write replaces them all. Default: {default_action}."
    )
    return Tool(MEMORY, description, schema(MemoryArguments), run)
