"""What the sidebar's menus list."""

from collections.abc import Iterable
from contextlib import suppress

import bpy
from bpy.types import Context, UILayout

from .. import properties
from ..coreai_addon.agent.errors import CoreAIError
from ..coreai_addon.agent.roles import ROLES
from ..coreai_addon.store.chat_format import title
from ..operators import agents, going_back, runtime
from ..operators.chat_list import UNTITLED
from .roles import FOR_ARTISTS, introduction
from .text import button

_CHATS_LISTED = 15
_PROMPTS_LISTED = 20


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
    cards = session.chat(properties.current().role).cards
    if cards and card is cards[-1] and not session.work:
        button(layout, "recall", "Edit and Retry", "FILE_REFRESH", card=card.number, replace=True)
    button(layout, "recall", "Edit as a New Prompt", "GREASEPENCIL", card=card.number)
    button(layout, "resend", "Send Again", "PLAY", card=card.number)
    button(layout, "copy", "Copy Prompt", "COPYDOWN", card=card.number, prompt=True)
    layout.separator()
    row = layout.row()
    has_point = going_back.point_before(card) is not None
    row.enabled = has_point and not session.work
    why = "" if has_point else " (No Restore Point)" if card.effect else " (It Changed Nothing)"
    button(row, "restore", f"Restore to Before This Turn{why or '…'}", "RECOVER_LAST", card=card.number)


def draw_prompts(layout: UILayout, context: Context) -> None:
    cards = runtime.session().chat(properties.current().role).cards
    latest: dict[str, int] = {}
    for card in reversed(cards):
        if not card.remote and len(latest) < _PROMPTS_LISTED:
            latest.setdefault(card.prompt, card.number)
    for prompt, number in latest.items():
        button(layout, "recall", title(prompt) or "(A picture)", card=number)
    if not latest:
        layout.label(text="This chat has no prompts yet")


def draw_images(layout: UILayout, context: Context) -> None:
    for image in bpy.data.images:
        if not image.name.startswith("."):
            button(layout, "attach_file_image", image.name, "IMAGE_DATA", name=image.name)


def draw_attach(layout: UILayout, context: Context) -> None:
    layout.operator_context = "INVOKE_DEFAULT"
    button(layout, "attach_viewport", "Viewport", "VIEW3D")
    button(layout, "paste_image", "Copied Picture", "PASTEDOWN")
    button(layout, "attach_image", "Picture File…", "FILE_IMAGE")
    if bpy.data.images:
        layout.menu("COREAI_MT_images", icon="IMAGE_DATA")
    layout.separator()
    button(layout, "attach_text", "Text from the Clipboard", "PASTEDOWN")
    for text in bpy.data.texts:
        if not text.name.startswith("."):
            button(layout, "attach_text", text.name, "TEXT", name=text.name)
