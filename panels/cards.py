"""One turn of the conversation."""

from typing import Any

from bpy.types import UILayout

from ..coreai_addon.agent.events import NOTHING_CHANGED, Notice, Reasoning, Text
from ..coreai_addon.agent.messages import Image
from ..operators import going_back
from ..operators.cards import STOPPED, Card, Step
from ..operators.session import Session
from . import markdown, outcome
from .markdown import plain
from .text import ICON, MOST_LINES, Page, button, counted, left
from .thumbnails import thumbnail
from .wording import denied, for_user

_ROWS_SHOWN = 8
_MOST_ROWS = 300
_PROMPT_LINES = 5
_REPLY_LINES = 30
_DETAIL_LINES = 14
_PICTURE_UNITS = 10


def draw(page: Page, card: Card, session: Session, is_newest: bool) -> None:
    page = page.within(page.layout.column(align=True))
    head = page.box()
    icon = "PLUGIN" if card.remote else "USER"
    row = head.layout.row(align=True)
    words = head.within(row.column(), ICON)
    _passage(words, card, "prompt", card.prompt or "(A picture)", _PROMPT_LINES, icon=icon)
    if not card.remote:
        corner: Any = row.row()
        corner.scale_y, corner.emboss = 0.8, "NONE"
        corner.context_string_set("coreai_card", str(card.number))
        corner.menu("COREAI_MT_turn", text="", icon="DOWNARROW_HLT")
    for image in card.images:
        _picture(head, image, _PICTURE_UNITS / 2)
    if card.items or card.ending:
        body = page.box()
        _items(body, card, _ROWS_SHOWN if is_newest else 0)
        outcome.draw_files(body, [path for step in card.steps for path in step.files])
        if card.effect and card.ending:
            outcome.draw_changes(body, card, card.effect, session.is_in_scene(card))
        _ending(body, card, session, is_newest)


def duration(seconds: float) -> str:
    if seconds >= 60:
        return f"{seconds // 60:.0f} min {seconds % 60 // 1:.0f} s"
    return f"{round(seconds, 1 if seconds < 10 else 0):g} s"


def _items(page: Page, card: Card, room: int) -> None:
    """The last `room` rows and the closing words. Whatever came before folds into one row."""
    closing = bool(card.items) and isinstance(card.items[-1], Text)
    first = max(len(card.items) - closing - room, 0)
    earlier = [item for item in card.items[:first] if isinstance(item, Step)]
    if first > 1 and earlier:
        failed = sum(
            step.call is not None and not (step.call.ok or denied(step.call.result)) for step in earlier
        )
        label = counted(len(earlier), "earlier call" if room else "call") + (
            f", {failed} failed" * bool(failed)
        )
        if _fold(page, card, "earlier", label):
            first = max(len(card.items) - _MOST_ROWS, 0)
    else:
        first = 0
    pictured = [index for index, item in enumerate(card.items) if _pictures(item)]
    if pictured and pictured[-1] < first:
        _picture(page, _pictures(card.items[pictured[-1]])[0], _PICTURE_UNITS / (1 if room else 1.5))
    for index, item in enumerate(card.items[first:], first):
        if isinstance(item, Step):
            _step(page, card, index, item, show_picture=index in pictured[-1:])
        elif isinstance(item, Reasoning):
            if _fold(page, card, str(index), "Reasoning"):
                page.write(item.text.strip(), dim=True)
        elif isinstance(item, Notice):
            page.write(plain(for_user(item.text)), icon="INFO")
        elif item.text.strip():
            page.layout.separator(factor=0.3)
            _passage(page, card, str(index), item.text[:200_000].strip(), _REPLY_LINES, is_markdown=True)
            page.layout.separator(factor=0.3)


def _pictures(item: object) -> tuple[Image, ...]:
    return item.call.images if isinstance(item, Step) and item.call else ()


def _step(page: Page, card: Card, index: int, step: Step, show_picture: bool) -> None:
    call, is_open = step.call, str(index) in card.unfolded
    refused = denied(call.result) if call is not None and not call.ok else ""
    icon = "SORTTIME" if call is None else "CHECKMARK" if call.ok else "X" if refused else "ERROR"
    row = page.layout.row(align=True)
    row.scale_y = 0.9
    title = left(row.row())
    if call and call.touched:
        many = f" ({len(call.touched):,} objects)" if len(call.touched) > 1 else ""
        button(title, "select_touched", step.title + many, icon, flat=True, card=card.number, item=index)
    else:
        button(title, "unfold", step.title, icon, flat=True, card=card.number, part=str(index))
    arrow = row.row()
    arrow.alignment = "RIGHT"
    button(arrow, "unfold", icon=_arrow(is_open), flat=True, card=card.number, part=str(index))
    if is_open:
        _details(page.box(), card, index, step)
    elif refused:
        page.write(f"You said no to: {refused}", icon="BLANK1", most=2)
    elif call is not None and not call.ok:
        page.write(for_user(str(call.result)), icon="BLANK1", most=2)
    for image in _pictures(step) if show_picture or is_open else ():
        _picture(page, image, _PICTURE_UNITS)


def _details(page: Page, card: Card, index: int, step: Step) -> None:
    for part, text in enumerate(step.details):
        _passage(page, card, f"{index}.{part}", text, _DETAIL_LINES)
        page.layout.separator(type="LINE")
    row = _footnote(page, step.name, "" if step.call is None else f"{step.call.seconds * 1000:,.0f} ms")
    button(row, "copy", icon="COPYDOWN", flat=True, card=card.number, item=index)


def _ending(page: Page, card: Card, session: Session, is_newest: bool) -> None:
    if (ending := card.ending) is None:
        return
    if ending.error == STOPPED:
        page.write("Stopped", icon="SNAP_FACE", dim=True)
    elif refused := denied(ending.error):
        page.write(f"Not done, as you said no to: {refused}", icon="X")
    elif ending.error:
        page.write(plain(for_user(ending.error)), icon="ERROR", most=_REPLY_LINES)
    if ending.unchanged:
        page.write(NOTHING_CHANGED, icon="INFO")
    if card.remark:
        page.write(card.remark, icon="INFO")
    if fate := _fate(card, session):
        page.write(fate, icon="LOOP_BACK")
    tokens, cached = ending.usage.input_tokens + ending.usage.output_tokens, ending.usage.cached_tokens
    facts = [
        duration(ending.seconds),
        counted(tokens, "token") * bool(tokens),
        f"{cached:,} cached" * bool(cached),
    ]
    if is_newest and card.fullness is not None:
        facts.append(f"window {card.fullness:.0%} full")
    row = _footnote(page, *facts)
    if card.words or ending.error:
        button(row, "copy", icon="COPYDOWN", flat=True, card=card.number)
    if is_newest and not card.remote and not session.work:
        _ways_on(page, card, session)


def _fate(card: Card, session: Session) -> str:
    """What has become of the turn's edits, unless they are all there."""
    if card.effect is None:
        return ""
    if mark := session.marks.get(card.effect.mark):
        return "" if mark.is_whole else "Partly undone"
    if card.reverted:
        return "Reverted"
    return "Undone" if card.effect.mark in session.marks_seen else "Not in this file"


def _ways_on(page: Page, card: Card, session: Session) -> None:
    column = page.layout.column(align=True)
    if is_unfinished := going_back.is_unfinished(session, card):
        button(column, "continue_turn", "Continue", "PLAY")
    row = column.row(align=True)
    if session.can_revert(card):
        button(row, "revert_turn", "Revert Turn" if page.width > 195 else "Revert", "LOOP_BACK")
    elif session.is_in_scene(card) and going_back.point_before(card):
        button(row, "restore", "Restore…", "RECOVER_LAST", card=card.number)
    button(row, "retry", "Start Over" if is_unfinished else "Retry", "FILE_REFRESH", afresh=True)
    if len(card.attempts) > 1:
        index, row = card.attempts.index(card.key), page.layout.row(align=True)
        row.alignment = "CENTER"
        for other, icon in ((index - 1, "TRIA_LEFT"), (index + 1, "TRIA_RIGHT")):
            arrow = row.row(align=True)
            arrow.enabled = other in range(len(card.attempts))
            button(arrow, "switch_attempt", icon=icon, flat=True, index=other)
            if other < index:
                row.label(text=f"Attempt {index + 1} of {len(card.attempts)}")


def _footnote(page: Page, *facts: str) -> UILayout:
    """Draw `facts` faintly, and give the row that they are in."""
    row = page.layout.row(align=True)
    # No fact is broken across two lines.
    text = " · ".join(fact.replace(" ", "\N{NO-BREAK SPACE}") for fact in facts if fact)
    page.within(row, ICON).write(text, dim=True)
    return row


def _passage(
    page: Page, card: Card, part: str, text: str, most: int, is_markdown: bool = False, **style: Any
) -> None:
    is_open = part in card.unfolded
    most = MOST_LINES if is_open else most
    is_cut = markdown.draw(page, text, most) if is_markdown else page.write(text, most=most, **style)
    if is_open and is_cut:
        page.write("Copy gives the rest.", dim=True)
    if is_open or is_cut:
        _fold(page, card, part, "Less" if is_open else "More")


def _fold(page: Page, card: Card, part: str, label: str) -> bool:
    row = left(page.layout)
    row.scale_y = 0.9
    button(row, "unfold", label, _arrow(part in card.unfolded), flat=True, card=card.number, part=part)
    return part in card.unfolded


def _arrow(is_open: bool) -> str:
    return "DOWNARROW_HLT" if is_open else "RIGHTARROW"


def _picture(page: Page, image: Image, units: float) -> None:
    icon, path = thumbnail(image)
    row = left(page.layout)
    row.template_icon(icon_value=icon, scale=min(units, page.width / ICON - 1))
    row.operator("wm.path_open", text="", icon="FULLSCREEN_ENTER", emboss=False).filepath = str(path)
