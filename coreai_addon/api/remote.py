"""A role's tools as another program sees them: what MCP lists, and what it gets back from a call."""

from ..agent.cancel import Cancel
from ..agent.dispatch import CallOutcome, Dispatcher
from ..agent.jsondata import JsonObject
from ..agent.messages import ToolCall
from ..agent.roles import Role
from ..agent.settings import Settings
from ..scene.transaction import Transaction
from .turns import current_project, role_tools


def listing(role: Role) -> list[JsonObject]:
    tools = role_tools(role, Transaction(Settings()), "")
    return [
        {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters} for tool in tools
    ]


def perform(
    role: Role,
    call: ToolCall,
    settings: Settings,
    transaction: Transaction,
    cancel: Cancel,
    project: str | None = None,
) -> CallOutcome:
    tools = role_tools(role, transaction, current_project(project))
    return Dispatcher(tools, settings, role.name).run(call, cancel)


def answer(outcome: CallOutcome, settings: Settings) -> JsonObject:
    """An MCP tool result."""
    message = outcome.message("", settings.max_result_chars)
    images = [
        {"type": "image", "data": image.base64, "mimeType": image.media_type} for image in message.images
    ]
    return {"content": [{"type": "text", "text": message.text}, *images], "isError": not message.ok}
