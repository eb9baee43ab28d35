"""Operators on the list of a role's chats."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from .. import properties
from ..coreai_addon.agent.errors import UsageError
from . import runtime
from .command import Form, SidebarOperator

if TYPE_CHECKING:
    from .conversations import Chat

UNTITLED = "Untitled Chat"
# Blender does not keep the text of a menu that is made on demand.
_listed: list[tuple[str, str, str]] = []


class NewChat(SidebarOperator):
    """Start another chat. This one stays in the list, and the scene and the memory stay too"""

    bl_idname = "coreai.new_chat"
    bl_label = "New Chat"

    def act(self, context: Context) -> None:
        _idle_chat().siblings.new()
        _show_current()


class OpenChat(SidebarOperator):
    """Go on with this chat. The scene stays as it is"""

    bl_idname = "coreai.open_chat"
    bl_label = "Open Chat"

    chat: IntProperty()

    def act(self, context: Context) -> None:
        _idle_chat().siblings.open(self.chat)
        _show_current()


def _every_chat(_: object, context: Context | None) -> list[tuple[str, str, str]]:
    return _listed


class FindChat(SidebarOperator):
    """Search all of this role's chats by title"""

    bl_idname = "coreai.find_chat"
    bl_label = "Find a Chat"
    bl_property = "chat"

    chat: EnumProperty(items=_every_chat)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        summaries = runtime.session().chat(properties.current().role).siblings.summaries()
        _listed[:] = [(str(chat.id), chat.title or UNTITLED, "") for chat in summaries if chat.turns]
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def act(self, context: Context) -> None:
        _idle_chat().siblings.open(int(self.chat))
        _show_current()


class RenameChat(Form):
    """Give this chat another title"""

    bl_idname = "coreai.rename_chat"
    bl_label = "Rename Chat"
    bl_options = {"INTERNAL"}
    bl_property = "title"

    title: StringProperty(name="Title", options={"SKIP_SAVE"})

    def act(self, context: Context) -> None:
        from ..coreai_addon.store.chat_format import title

        chat = _idle_chat()
        chat.history.chat = chat.history.chat or chat.siblings.new()
        chat.siblings.rename(chat.history.chat, self.title)
        chat.title = title(self.title)


class DeleteChat(SidebarOperator):
    """Delete this chat for good. The scene and the memory stay"""

    bl_idname = "coreai.delete_chat"
    bl_label = "Delete Chat"

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        message = "This cannot be undone. The scene and the memory stay."
        return context.window_manager.invoke_confirm(self, event, message=message, confirm_text="Delete")

    def act(self, context: Context) -> None:
        chat = _idle_chat()
        if chat.history.chat is None:
            raise UsageError("This chat is empty, so there is nothing to delete.")
        chat.siblings.delete(chat.history.chat)
        _show_current()


def _idle_chat() -> "Chat":
    session = runtime.session()
    session.require_idle()
    chat = session.chat(properties.current().role)
    chat.wait()
    return chat


def _show_current() -> None:
    runtime.session().reload_chat(properties.current().role)


CLASSES = (NewChat, OpenChat, FindChat, RenameChat, DeleteChat)
