"""One prompt, or one call, with no agent to keep."""

from ..agent.cancel import Cancel
from ..agent.dispatch import Dispatcher
from ..agent.events import Call, Reply
from ..agent.messages import ToolCall
from ..agent.roles import DESIGNER, find_role
from ..store.settings import resolve
from .agent import Agent, Pictures
from .host_tools import as_json
from .turns import EVERY_TOOL, current_project, open_transaction, role_tools


def ask(
    prompt: str,
    *,
    role: str = DESIGNER.name,
    images: Pictures = (),
    project: str | None = None,
    **settings: object,
) -> Reply:
    """Have a model work on the open scene. Any setting can be given by name: `model="qwen3"`."""
    return Agent(find_role(role), settings, project=project).ask(prompt, images=images)


def call(tool: str, /, **arguments: object) -> Call:
    """Run one tool call on the open scene, with no model. The result is false when the call failed."""
    settings = resolve()
    try:
        request = ToolCall(tool, as_json(arguments))
    except ValueError as error:
        request = ToolCall(tool, {}, problem=f"The arguments are not plain data: {error}.")
    with open_transaction(settings) as transaction:
        tools = role_tools(EVERY_TOOL, transaction, current_project())
        return Dispatcher(tools, settings).run(request, Cancel()).call
