"""The chat panel. The prompt is at the top and the newest turn under it, so neither scrolls out of sight."""

from typing import Any

from .. import properties
from ..operators import connection
from ..operators.conversations import Chat
from ..operators.session import Session
from . import cards, composer, roles, settings, status
from .text import Page, button, left
from .wording import for_user

TURNS_SHOWN = 5
# Under this width, a third of a row no longer holds a word.
_NARROW = 200


def draw(page: Page, session: Session) -> None:
    fields = properties.current()
    chat = session.chat(fields.role)
    connection.keep_fresh(fields.role)
    unready = connection.diagnosis is not None and not connection.diagnosis.ok
    _pickers(page, session, chat, unready)
    # Someone who works through MCP needs no model here.
    if fields.show_connection or (unready and not fields.mcp):
        settings.draw_connection(page.box())
    composer.draw(page, session)
    if session.work:
        status.draw(page, session.work)
    composer.draw_queue(page, session)
    if chat.fault:
        page.box().write(for_user(chat.fault), icon="ERROR")
    if chat.cards:
        _conversation(page, session, chat)
    elif chat.loaded and not unready:
        _starters(page, fields.role, enabled=not session.work)


def _pickers(page: Page, session: Session, chat: Chat, unready: bool) -> None:
    fields = properties.current()
    column = page.layout.column()
    row = column.row(align=True)
    row.enabled = not session.work
    row.menu("COREAI_MT_chats", text=chat.title or "New Chat", translate=False)
    new = row.row(align=True)
    new.enabled = bool(chat.cards or chat.fault or chat.title)
    button(new, "new_chat", icon="ADD")
    split = column.split(factor=0.42, align=True)
    role = split.row(align=True)
    role.enabled = not session.work
    icon: Any = roles.introduction(fields.role).icon if page.width > _NARROW else "NONE"
    role.menu("COREAI_MT_roles", text=fields.role, icon=icon, translate=False)
    row = split.row(align=True)
    settings.draw_model(row)
    row.prop(fields, "show_connection", text="", icon="UNLINKED" if unready else "LINKED")


def _starters(page: Page, role: str, enabled: bool) -> None:
    introduction = roles.introduction(role)
    page.layout.separator(factor=0.5)
    page.write(introduction.purpose, dim=True)
    column = page.layout.column()
    column.enabled = enabled
    for label, prompt in introduction.starters:
        button(column, "send", label, prompt=prompt)


def _conversation(page: Page, session: Session, chat: Chat) -> None:
    end = max(len(chat.cards) - chat.skipped, 1)
    start = max(end - TURNS_SHOWN, 0)
    if chat.skipped:
        newer = max(chat.skipped - TURNS_SHOWN, 0)
        row = page.layout.row(align=True)
        button(row, "page", f"{chat.skipped:,} Newer", "TRIA_UP", skipped=newer)
        button(row, "page", icon="TRIA_UP_BAR", skipped=0)
    for card in reversed(chat.cards[start:end]):
        page.layout.separator(factor=0.4)
        cards.draw(page, card, session, is_newest=card is chat.cards[-1])
    if start:
        older = chat.skipped + TURNS_SHOWN
        button(left(page.layout), "page", f"{start:,} older", "TRIA_DOWN", flat=True, skipped=older)
