"""Where the prompt is written: the sidebar's composer, and the popup."""

from typing import Any

import bpy

from .. import properties
from ..operators import agents, draft
from ..operators.session import Session
from .text import ICON, Page, button
from .thumbnails import thumbnail

_HINT = "Say what you want…"
_PREVIEW_LINES = 40
_NAMED = 2


def draw(page: Page, session: Session) -> None:
    fields = properties.current()
    column: Any = page.layout.column(align=True)
    has_text_box = draft.has_text_box()
    if has_text_box:
        column.textbox(fields, "prompt", text="", initial_visible_lines=3, placeholder=_HINT)
    else:
        row = column.row(align=True)
        row.scale_y = 1.5
        row.prop(fields, "prompt", text="", placeholder=_HINT)
    row = column.row(align=True)
    row.scale_y = 1.2
    tools = row.row(align=True)
    tools.scale_x = 1.35
    tools.menu("COREAI_MT_attach", text="", icon="IMAGE_DATA")
    button(tools, "mention", icon="OBJECT_DATA")
    button(tools, "paste", icon="PASTEDOWN")
    tools.menu("COREAI_MT_prompts", text="", icon="TIME")
    is_retry = session.rewritten(fields.role) is not None
    button(row, "send", "Queue" if session.work else "Retry" if is_retry else "Send")
    if not (has_text_box or page.fits(fields.prompt)):
        _preview(page, fields.prompt)
    if is_retry:
        _chip(page, "Replaces the last turn", "FILE_REFRESH", "clear_draft")
    _context(page, session)


def draw_popup(page: Page, session: Session) -> None:
    fields = properties.current()
    if fields.prompt:
        page.write(fields.prompt, most=_PREVIEW_LINES)
    row = page.layout.row()
    row.scale_y, row.activate_init = 1.3, True
    row.prop(fields, "line", text="", placeholder=_HINT)
    about = _subject() if agents.find(fields.role).sees_scene else ""
    page.write(f"Enter sends, Shift+Enter adds a line. {about}")


def draw_queue(page: Page, session: Session) -> None:
    for index, prompt in enumerate(session.queue):
        row = page.layout.row(align=True)
        page.within(row, ICON).write(f"Queued: {prompt.text[:200] or '(A picture)'}", icon="PAUSE", most=2)
        button(row, "unqueue", icon="X", flat=True, index=index)
    if session.queue and not session.work:
        button(page.layout, "send_queued", "Send the Queue", "PLAY")


def _preview(page: Page, text: str) -> None:
    box = page.box()
    row = box.layout.row(align=True)
    words = box.within(row.column(), ICON)
    if words.write(text, most=_PREVIEW_LINES):
        words.write(f"{len(text):,} characters in all", dim=True)
    button(row, "clear_draft", icon="X", flat=True)


def _context(page: Page, session: Session) -> None:
    """What goes with the prompt."""
    for index, attachment in enumerate(session.attachments):
        content = attachment.content
        _chip(
            page,
            attachment.label,
            "TEXT" if isinstance(content, str) else thumbnail(content)[0],
            "detach",
            index=index,
        )
    if agents.find(properties.current().role).sees_scene and (subject := _subject()):
        page.write(subject, icon="RESTRICT_SELECT_OFF", most=2)


def _chip(page: Page, label: str, icon: Any, remover: str, **values: Any) -> None:
    row = page.layout.row(align=True)
    look: Any = {"icon_value" if isinstance(icon, int) else "icon": icon}
    row.label(text=label, translate=False, **look)
    button(row, remover, icon="X", flat=True, **values)


def _subject() -> str:
    """What the model takes "this" for."""
    layer: Any = bpy.context.view_layer
    selected = layer.objects.selected
    if not (count := len(selected)):
        return ""
    names = ", ".join(obj.name for obj in selected[:_NAMED] if obj)
    more = f" and {count - _NAMED:,} more" * (count > _NAMED)
    return f"“This” is {names}{more}"
