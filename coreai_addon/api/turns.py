"""Wires a role, a model, the scene and the store into one turn."""

import sys
from collections.abc import Callable, Generator
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ..agent.cancel import Cancel
from ..agent.conversation import Conversation, Ending
from ..agent.errors import CoreAIError, ModelError, UsageError
from ..agent.events import Done, Event, Reply
from ..agent.guided.turn import GuidedTurn
from ..agent.jsondata import dumps
from ..agent.messages import Image, UserMessage
from ..agent.roles import BUILT_IN_TOOLS, DESIGNER, MEMORY, Role
from ..agent.settings import Settings
from ..agent.tool import Tool
from ..agent.turn import Turn
from ..store.memory import Memory
from ..tools import main_thread
from ..tools.memory import memory_tool
from . import clients
from .guidance import guidance_for
from .host_tools import inventory_tool

if TYPE_CHECKING:
    from ..scene.transaction import Transaction

# Command files and `coreai.call` may use any tool, and share the default role's memory.
EVERY_TOOL = replace(DESIGNER, tools=BUILT_IN_TOOLS)


def current_project(chosen: str | None = None) -> str:
    """Whose memory and chats to use: the chosen name, else the open file's id, else "default"."""
    if not chosen and "bpy" in sys.modules:
        from ..scene.io.blend_file import project_id

        chosen = main_thread.call(project_id)
    return chosen or "default"


def role_tools(role: Role, transaction: "Transaction | None", project: str) -> list[Tool]:
    """All that `role` can call, in an order that never changes."""
    if role.mode == "chat_only":
        return []
    built_in = (
        transaction.tools(role.read_only_config, role.read_only_config and not role.edits)
        if transaction
        else {}
    )
    built_in[MEMORY] = memory_tool(Memory(project, role.name), role.memory_action)
    if role.inventory:
        built_in["get_inventory"] = inventory_tool(role.inventory)
    return [*(built_in[name] for name in role.tools if name in built_in), *role.actions]


def run_turn(
    role: Role,
    prompt: str,
    settings: Settings,
    *,
    images: tuple[Image, ...] = (),
    conversation: Conversation | None = None,
    transaction: "Transaction | None" = None,
    cancel: Cancel | None = None,
    project: str | None = None,
    news: str = "",
) -> Generator[Event, None, None]:
    """Yield a turn's events, and Done last, with the cause of any failure. Nothing runs until the first.

    A transaction that is given is left open. `news` is told to the model along with its memory.
    """
    conversation = conversation or Conversation()
    cancel = cancel or Cancel()
    with ExitStack() as stack:
        try:
            if not prompt.strip() and not images:
                raise UsageError("The prompt is empty. Say what you want.")
            client = yield from clients.open_client(settings, cancel)
            if transaction is None and role.needs_blender:
                transaction = stack.enter_context(open_transaction(settings))
            project = current_project(project) if MEMORY in role.tools else ""
            tools = role_tools(role, transaction, project)
            memory = f"{_memory(role, project)}\n{news}".strip()
            message = UserMessage(prompt, images, _context(role, transaction, memory))
        except CoreAIError as error:
            # The prompt is kept, so that it can be tried again once the cause is mended.
            if prompt.strip():
                conversation.begin(UserMessage(prompt, images))
                conversation.end(Ending(str(error)))
            yield Done(Reply(ok=False, text="", error=str(error)), error)
            return
        review = partial(transaction.review, cancel) if transaction and role.edits else None
        batch = transaction.batch if transaction else nullcontext
        parts = role, client, tools, conversation, settings, cancel, review, _watch(transaction), batch
        if guidance := guidance_for(client, role, settings):
            overview = partial(transaction.overview, prompt) if transaction and role.sees_scene else None
            turn: Turn = GuidedTurn(*parts, guidance=guidance, overview=overview, memory=memory)
        else:
            turn = Turn(*parts)
        for event in turn.run(message):
            if isinstance(event, Done) and isinstance(event.cause, ModelError) and not _is_named(settings):
                # What was found may have gone, so the next turn looks afresh.
                clients.forget(client)
            yield event


def open_transaction(settings: Settings) -> "Transaction":
    from ..scene.transaction import Transaction

    return Transaction(settings)


def _is_named(settings: Settings) -> bool:
    return bool(settings.model and (settings.provider or settings.base_url))


def _watch(transaction: "Transaction | None") -> Callable[[], bool]:
    """Tells whether the turn has changed the scene. A turn has its transaction to itself."""
    return lambda: transaction is not None and transaction.changed


def _memory(role: Role, project: str) -> str:
    remembered = Memory(project, role.name).read() if MEMORY in role.tools else ""
    return f"Your memory: {dumps(remembered)}" if remembered else ""


def _context(role: Role, transaction: "Transaction | None", memory: str) -> str:
    summary = transaction.summary() if transaction and role.sees_scene else ""
    return f"{summary}\n{memory}".strip()
