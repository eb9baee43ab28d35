"""A role's tools as another program sees them: what MCP lists, and what it gets back from a call."""

from ..agent.cancel import Cancel
from ..agent.dispatch import CallOutcome, Dispatcher
from ..agent.jsondata import JsonObject, dumps
from ..agent.messages import ToolCall
from ..agent.roles import AXES, MEMORY, Role
from ..agent.settings import Settings
from ..agent.tool import Result, Tool
from ..scene.transaction import Transaction
from ..store.memory import Memory
from .attach import tool_entry
from .turns import current_project, role_tools

_CONTEXT = "get_context"
_IN_THE_WINDOW = "These tools work in the user's open Blender. They see each call, and can undo it."


def describe(role: Role, settings: Settings, where: str = _IN_THE_WINDOW) -> JsonObject:
    """The server's `instructions` and `tools`."""
    tools = _tools(role, settings, Transaction(settings), "")
    first = f"Call {_CONTEXT} first, each time that the user asks for something." if tools else ""
    return {
        "instructions": f"{where} {first}\n{role.system_prompt(settings.axes)}",
        "tools": [
            tool_entry(
                tool.name,
                tool.description,
                tool.parameters,
                _only_reads(role, tool.name),
                settings.poly_haven,
            )
            for tool in tools
        ],
    }


def perform(
    role: Role,
    call: ToolCall,
    settings: Settings,
    transaction: Transaction,
    cancel: Cancel,
    project: str | None = None,
) -> CallOutcome:
    tools = _tools(role, settings, transaction, current_project(project))
    return Dispatcher(tools, settings, role.name).run(call, cancel)


def answer(outcome: CallOutcome, settings: Settings) -> JsonObject:
    """An MCP tool result."""
    call = outcome.call
    message = outcome.message("", settings.max_result_chars)
    # Each part of the context has a limit of its own, and none may be cut out.
    text = call.result if call.name == _CONTEXT else message.text
    images = [
        {"type": "image", "data": image.base64, "mimeType": image.media_type} for image in message.images
    ]
    return {"content": [{"type": "text", "text": text}, *images], "isError": not message.ok}


def _tools(role: Role, settings: Settings, transaction: Transaction, project: str) -> list[Tool]:
    tools = role_tools(role, transaction, project)
    return tools and [_context_tool(role, settings, transaction, project), *tools]


def _context_tool(role: Role, settings: Settings, transaction: Transaction, project: str) -> Tool:
    """What a turn of ours opens with. It repeats the instructions, which some clients drop."""

    def run(given: JsonObject, cancel: Cancel) -> Result:
        parts = [role.system_prompt(settings.axes)]
        if role.sees_scene:
            parts.append(transaction.summary())
        if MEMORY in role.tools and (remembered := Memory(project, role.name).read()):
            parts.append(f"Your memory: {dumps(remembered)}")
        return Result("\n\n".join(parts), read_only=True)

    scene = f" It has the scene summary: what is there and what is selected. {AXES[settings.axes]}"
    description = "Your instructions and memory. Call it first, each time that the user asks for something."
    return Tool(_CONTEXT, description + scene * role.sees_scene, {"type": "object", "properties": {}}, run)


def _only_reads(role: Role, tool: str) -> bool:
    if tool == "game_config":
        return role.read_only_config
    if tool == "scene_tool":
        return role.read_only_config and not role.edits
    return tool in (_CONTEXT, "camera_snapshot", "get_inventory")
