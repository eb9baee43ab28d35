"""Operators that put a prompt together and send it."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from typing import TYPE_CHECKING, Any, cast

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from .. import properties
from ..coreai_addon.agent.errors import UsageError
from . import draft, runtime
from .chat import find_card
from .command import SidebarOperator

if TYPE_CHECKING:
    from ..coreai_addon.agent.messages import Image

# Blender does not keep the text of a menu that is made on demand.
_objects: list[tuple[str, str, str]] = []


class Send(SidebarOperator):
    """Send the prompt"""

    bl_idname = "coreai.send"
    bl_label = "Send"

    prompt: StringProperty(description="Sent in place of what is typed", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, given: Any) -> str:
        return str(given.prompt or "Send the prompt. During a turn, it waits until that has ended")

    def invoke(self, context: Context, event: Event) -> set[Any]:
        outcome, operators = self.execute(context), cast(Any, bpy.ops)
        if "FINISHED" in outcome and not self.prompt:
            operators.coreai.write("INVOKE_DEFAULT", goes_on=True)
        return outcome

    def act(self, context: Context) -> None:
        draft.send(self.prompt)


class Paste(SidebarOperator):
    """Add the clipboard's text to the prompt, with all its lines"""

    bl_idname = "coreai.paste"
    bl_label = "Paste"

    def act(self, context: Context) -> None:
        assert context.window_manager is not None
        if not (text := draft.unix_lines(context.window_manager.clipboard).strip("\n")).strip():
            raise UsageError("The clipboard holds no text. For a picture, use Attach > Copied Picture.")
        draft.add(text, "\n" if "\n" in text else " ")


class ClearDraft(SidebarOperator):
    """Empty the prompt"""

    bl_idname = "coreai.clear_draft"
    bl_label = "Clear"

    def act(self, context: Context) -> None:
        properties.write("prompt", "")
        runtime.session().rewriting = None


def _every_object(_: object, context: Context | None) -> list[tuple[str, str, str]]:
    if not _objects and context and context.scene:
        _objects.extend((obj.name, obj.name, "") for obj in context.scene.objects)
    return _objects


class Mention(SidebarOperator):
    """Pick an object from a list, and add its name to the prompt"""

    bl_idname = "coreai.mention"
    bl_label = "Mention an Object"
    bl_property = "name"

    name: EnumProperty(items=_every_object)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        _objects.clear()
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def act(self, context: Context) -> None:
        from ..coreai_addon.tools.names import quote

        if not self.name:
            raise UsageError("The scene has no object to mention.")
        draft.add(quote(self.name))


class Recall(SidebarOperator):
    """Put this prompt into the field, to change it and send it"""

    bl_idname = "coreai.recall"
    bl_label = "Recall Prompt"

    card: IntProperty()
    replace: BoolProperty(description="Sending it then retries the last turn", options={"SKIP_SAVE"})

    def act(self, context: Context) -> None:
        card = find_card(self.card)
        _back_into_draft(card.prompt, card.images)
        runtime.session().rewriting = card if self.replace else None


class Resend(SidebarOperator):
    """Send this prompt again, as a new turn"""

    bl_idname = "coreai.resend"
    bl_label = "Send Again"

    card: IntProperty()

    def act(self, context: Context) -> None:
        from . import agents
        from .session import Prompt

        card = find_card(self.card)
        runtime.session().submit(Prompt(agents.find(properties.current().role), card.prompt, card.images))


class Unqueue(SidebarOperator):
    """Take this prompt out of the queue, and put it back into the field"""

    bl_idname = "coreai.unqueue"
    bl_label = "Take Out of the Queue"

    index: IntProperty(min=0)

    def act(self, context: Context) -> None:
        queue = runtime.session().queue
        if self.index >= len(queue):
            raise UsageError("That prompt has been sent already. Press Stop to end its turn.")
        _back_into_draft(queue[self.index].text, queue[self.index].images)
        del queue[self.index]


class SendQueued(SidebarOperator):
    """Send the prompts that are waiting, one after the other"""

    bl_idname = "coreai.send_queued"
    bl_label = "Send the Queue"

    def act(self, context: Context) -> None:
        runtime.session().send_queued()


class PickRole(SidebarOperator):
    """Talk to this role. Each has its own tools, chats and memory"""

    bl_idname = "coreai.pick_role"
    bl_label = "Role"

    name: StringProperty()

    def act(self, context: Context) -> None:
        from . import agents

        properties.current().role = agents.find(self.name).name


def _back_into_draft(text: str, images: tuple["Image", ...]) -> None:
    from .session import Attachment

    draft.add(text, "\n")
    runtime.session().attachments += [Attachment("Picture", image) for image in images]


CLASSES = (Send, Paste, ClearDraft, Mention, Recall, Resend, Unqueue, SendQueued, PickRole)
