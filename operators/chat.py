"""Operators on the running turn and on the conversation."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from .. import properties
from ..coreai_addon.agent.errors import UsageError
from . import runtime
from .command import SidebarOperator

if TYPE_CHECKING:
    from .cards import Card, Step


class Stop(SidebarOperator):
    """Stop the turn. A call that is under way is taken back"""

    bl_idname = "coreai.stop"
    bl_label = "Stop"

    def act(self, context: Context) -> None:
        if work := runtime.session().work:
            work.stop()


_ANSWERS = {
    "ALLOW": "Go ahead",
    "ALLOW_ALL": "Go ahead, and ask no more in this turn",
    "DENY": "Leave it as it is",
}


class AnswerQuestion(SidebarOperator):
    """Answer the question"""

    bl_idname = "coreai.answer"
    bl_label = "Answer"

    answer: EnumProperty(items=[(name, name.replace("_", " ").title(), "") for name in _ANSWERS])

    @classmethod
    def description(cls, context: Context, given: Any) -> str:
        return _ANSWERS[given.answer]

    def act(self, context: Context) -> None:
        if work := runtime.session().work:
            work.approvals.answer(self.answer != "DENY", for_all=self.answer == "ALLOW_ALL")


class TurnPage(SidebarOperator):
    """Show other turns of this conversation"""

    bl_idname = "coreai.page"
    bl_label = "Turn the Page"

    skipped: IntProperty(min=0)

    def act(self, context: Context) -> None:
        runtime.session().chat(properties.current().role).skipped = self.skipped


class Unfold(SidebarOperator):
    """Show or hide the details"""

    bl_idname = "coreai.unfold"
    bl_label = "Details"

    card: IntProperty()
    part: StringProperty()

    def act(self, context: Context) -> None:
        find_card(self.card).unfolded ^= {self.part}


class Copy(SidebarOperator):
    """Copy the text to the clipboard"""

    bl_idname = "coreai.copy"
    bl_label = "Copy"

    card: IntProperty()
    item: IntProperty(
        description="A call of the turn, in place of its reply", default=-1, options={"SKIP_SAVE"}
    )
    prompt: BoolProperty(description="The turn's prompt, in place of its reply", options={"SKIP_SAVE"})

    def act(self, context: Context) -> None:
        assert context.window_manager is not None
        card = find_card(self.card)
        if self.prompt:
            text = card.prompt
        elif self.item >= 0:
            text = "\n\n".join(_step(card, self.item).details)
        else:
            text = "\n\n".join(filter(None, (card.words, card.ending.error if card.ending else None)))
        context.window_manager.clipboard = text
        self.report({"INFO"}, "Copied")


class SelectTouched(SidebarOperator):
    """Select the objects that this call made or changed"""

    bl_idname = "coreai.select_touched"
    bl_label = "Select What the Call Touched"
    bl_options = {"INTERNAL", "UNDO"}

    card: IntProperty()
    item: IntProperty()

    def act(self, context: Context) -> None:
        call = _step(find_card(self.card), self.item).call
        names = set(call.touched if call else ())
        _select(context, lambda obj: obj.name in names, "call")


class ShowTurn(SidebarOperator):
    """Select what this turn added or changed, and bring it into view"""

    bl_idname = "coreai.show_turn"
    bl_label = "Show Me"
    bl_options = {"INTERNAL", "UNDO"}

    card: IntProperty()

    def act(self, context: Context) -> None:
        from . import showing

        effect = find_card(self.card).effect
        names = {*effect.added.names, *effect.changed.names} if effect else set()

        def is_meant(obj: Object | None) -> bool:
            while obj and obj.name not in names:
                obj = obj.parent
            return obj is not None

        showing.frame_objects(_select(context, is_meant, "turn"))


def _select(context: Context, is_meant: Callable[[Object], bool], what: str) -> list[Object]:
    layer = context.view_layer
    assert layer is not None
    if context.mode != "OBJECT":
        raise UsageError("Objects are selected in Object Mode. Switch to it first.")
    layer.update()
    found = [obj for obj in layer.objects if is_meant(obj) and obj.visible_get() and not obj.hide_select]
    if not found:
        raise UsageError(f"What this {what} touched is gone, renamed or hidden.")
    for obj in list(layer.objects.selected):
        obj.select_set(False)
    for obj in found:
        obj.select_set(True)
    layer.objects.active = found[0]
    return found


def find_card(number: int) -> "Card":
    if card := runtime.session().card(number):
        return card
    raise UsageError("That turn is no longer in the chat.")


def _step(card: "Card", index: int) -> "Step":
    from .cards import Step

    if index < len(card.items) and isinstance(step := card.items[index], Step):
        return step
    raise UsageError("That call is no longer in the chat.")


CLASSES = (Stop, AnswerQuestion, TurnPage, Unfold, Copy, SelectTouched, ShowTurn)
