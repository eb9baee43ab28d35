"""Operators that put a prompt together and send it."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from pathlib import Path
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event

from .. import properties
from ..coreai_addon.agent.errors import CoreAIError, UsageError
from . import runtime
from .command import SidebarOperator

_LONGEST_TEXT = 1_000_000


class Send(SidebarOperator):
    """Send the prompt"""

    bl_idname = "coreai.send"
    bl_label = "Send"

    prompt: StringProperty(description="Sent in place of what is typed", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, given: Any) -> str:
        return str(given.prompt or "Send the prompt")

    def act(self, context: Context) -> None:
        _send(self.prompt)


class ConfirmPrompt(SidebarOperator):
    """Blender confirms a field on a click elsewhere too, and only Enter should send"""

    bl_idname = "coreai.confirm_prompt"
    bl_label = "Confirm Prompt"

    def invoke(self, context: Context, event: Event) -> set[Any]:
        session = runtime.session()
        if event.type in ("RET", "NUMPAD_ENTER") and not session.work:
            try:
                _send("")
            except CoreAIError as error:
                # A report from inside a field's update would only reach the terminal.
                session.chat(properties.current().role).fault = str(error)
        return {"FINISHED"}


def _send(given: str) -> None:
    from . import agents
    from .session import Prompt

    session, fields = runtime.session(), properties.current()
    contents = [attachment.content for attachment in session.attachments]
    texts = [given or fields.prompt.strip(), *(item for item in contents if isinstance(item, str))]
    images = tuple(item for item in contents if not isinstance(item, str))
    session.submit(Prompt(agents.find(fields.role), "\n\n".join(filter(None, texts)), images))
    session.attachments.clear()
    session.chat(fields.role).fault = ""
    fields.show_connection = False
    if not given:
        fields.prompt = ""


class AttachImage(SidebarOperator):
    """Send a picture with the prompt, as a reference"""

    bl_idname = "coreai.attach_image"
    bl_label = "Attach Image"

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default="*.jpg;*.jpeg;*.png;*.webp;*.gif", options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Context) -> None:
        from ..coreai_addon.api.images import load_image
        from .session import Attachment

        path = Path(bpy.path.abspath(self.filepath))
        runtime.session().attachments.append(Attachment(path.name, load_image(path)))


class AttachText(SidebarOperator):
    """Send a long text with the prompt, with its line breaks"""

    bl_idname = "coreai.attach_text"
    bl_label = "Attach Text"

    name: StringProperty(description="A text block. Left empty, the clipboard", options={"SKIP_SAVE"})

    def act(self, context: Context) -> None:
        from .session import Attachment

        assert context.window_manager is not None
        label = self.name or "Clipboard"
        if self.name and self.name not in bpy.data.texts:
            raise UsageError(f"There is no text block {self.name}. Write one in the Text Editor.")
        text = bpy.data.texts[self.name].as_string() if self.name else context.window_manager.clipboard
        if not text.strip():
            raise UsageError(f"{label} holds no text.")
        if len(text) > _LONGEST_TEXT:
            raise UsageError(f"{label} holds over {_LONGEST_TEXT:,} characters. Attach a part of it.")
        runtime.session().attachments.append(Attachment(f"{label} ({len(text):,} characters)", text))


class Detach(SidebarOperator):
    """Do not send this"""

    bl_idname = "coreai.detach"
    bl_label = "Remove Attachment"

    index: IntProperty(min=0)

    def act(self, context: Context) -> None:
        del runtime.session().attachments[self.index : self.index + 1]


class PickRole(SidebarOperator):
    """Talk to this role. Each has its own tools, chat and memory"""

    bl_idname = "coreai.pick_role"
    bl_label = "Role"

    name: StringProperty()

    def act(self, context: Context) -> None:
        from . import agents

        properties.current().role = agents.find(self.name).name


CLASSES = (Send, ConfirmPrompt, AttachImage, AttachText, Detach, PickRole)
