"""The work in hand, with Stop and its question: in the sidebar, and in a bar that every workspace has."""

from bpy.types import UILayout

from ..coreai_addon.scene.core.approval import Question
from ..operators.work import Work
from .cards import duration
from .text import ICON, Page, button

_STOP_UNITS = 2.6
_BAR_CHARS = 48


def draw(page: Page, work: Work) -> None:
    row = page.layout.row()
    status = (
        "Your answer is needed"
        if work.approvals.question
        else f"{work.status}…  {duration(work.card.seconds // 1)}"
    )
    page.within(row.column(), _STOP_UNITS * ICON + 8).write(status, icon="SORTTIME", most=3)
    _stop(row)
    if work.approvals.question:
        draw_question(page.box(), work)


def draw_question(page: Page, work: Work) -> None:
    if (question := work.approvals.question) is None:
        return
    page.write(question.text, icon="QUESTION", most=20)
    page.layout.separator(factor=0.5)
    column = page.layout.column(align=True)
    row = column.row(align=True)
    row.scale_y = 1.3
    _answers(row, question)
    if not question.always_ask:
        scope = "Call" if work.card.remote else "Turn"
        button(column, "answer", f"Allow All in This {scope}", answer="ALLOW_ALL")


def draw_bar(layout: UILayout, work: Work) -> None:
    row = layout.row(align=True)
    _stop(row)
    question = work.approvals.question
    if question is None:
        row.label(text="CoreAI is working", icon="SORTTIME")
    elif len(question.text) > _BAR_CHARS or "\n" in question.text:
        # It is not to be answered before all of it has been read.
        row.popover("COREAI_PT_question", text="CoreAI has a question", icon="QUESTION")
    else:
        row.label(text=f"CoreAI: {question.text}", icon="QUESTION", translate=False)
        _answers(row, question)
    layout.separator(factor=2)


def _stop(layout: UILayout) -> None:
    row = layout.row()
    row.ui_units_x, row.alert = _STOP_UNITS, True
    button(row, "stop", "Stop")


def _answers(row: UILayout, question: Question) -> None:
    if question.wants_folder:
        row.operator_context = "INVOKE_DEFAULT"
        button(row, "allow_folder", "Choose a Folder…")
    else:
        button(row, "answer", question.answers[0], "CHECKMARK", answer="ALLOW")
    button(row, "answer", question.answers[1], "X", answer="DENY")
