"""What the sidebar's menus list."""

from collections.abc import Iterable
from contextlib import suppress

import bpy
from bpy.types import Context, UILayout

from .. import properties
from ..coreai_addon.agent.errors import CoreAIError
from ..coreai_addon.agent.roles import ROLES
from ..operators import agents, going_back, runtime
from ..operators.chat_list import UNTITLED
from .roles import FOR_ARTISTS, introduction
from .text import button

_CHATS_LISTED = 15


def draw_roles(layout: UILayout, context: Context) -> None:
    _roles(layout, FOR_ARTISTS)
    layout.menu("COREAI_MT_game_roles", icon="WORLD")
    layout.separator()
    # The Agents panel says what is wrong, and the built-in roles still work.
    with suppress(CoreAIError):
        _roles(layout, agents.custom())
    layout.operator_context = "INVOKE_DEFAULT"
    button(layout, "edit_agent", "New Agent…", "ADD")


def draw_game_roles(layout: UILayout, context: Context) -> None:
    _roles(layout, (name for name in ROLES if name not in FOR_ARTISTS))


def _roles(layout: UILayout, names: Iterable[str]) -> None:
    for name in names:
        button(layout, "pick_role", name, introduction(name).icon, name=name)


def draw_chats(layout: UILayout, context: Context) -> None:
    chat = runtime.session().chat(properties.current().role)
    summaries = [summary for summary in chat.siblings.summaries() if summary.turns or summary.title]
    for summary in summaries[:_CHATS_LISTED]:
        icon = "RADIOBUT_ON" if summary.id == chat.history.chat else "RADIOBUT_OFF"
        button(layout, "open_chat", summary.title or UNTITLED, icon, chat=summary.id)
    layout.operator_context = "INVOKE_DEFAULT"
    if len(summaries) > _CHATS_LISTED:
        button(layout, "find_chat", f"Search All {len(summaries):,}…", "VIEWZOOM")
    if summaries:
        layout.separator()
    button(layout, "rename_chat", "Rename…", "GREASEPENCIL", title=chat.title)
    if chat.history.chat:
        button(layout, "delete_chat", "Delete…", "TRASH")


def draw_turn(layout: UILayout, context: Context) -> None:
    session = runtime.session()
    if (card := session.card(int(getattr(context, "coreai_card", 0)))) is None:
        return
    row = layout.row()
    has_point = going_back.point_before(card) is not None
    row.enabled = has_point and not session.work
    why = "" if has_point else " (No Restore Point)" if card.effect else " (It Changed Nothing)"
    button(row, "restore", f"Restore to Before This Turn{why or '…'}", "RECOVER_LAST", card=card.number)


def draw_attach(layout: UILayout, context: Context) -> None:
    layout.operator_context = "INVOKE_DEFAULT"
    button(layout, "attach_image", "Image…", "IMAGE_DATA")
    button(layout, "attach_text", "Text from the Clipboard", "PASTEDOWN")
    for text in bpy.data.texts:
        if not text.name.startswith("."):
            button(layout, "attach_text", text.name, "TEXT", name=text.name)
