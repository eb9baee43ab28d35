"""The tab's panels and menus. What they draw is imported on first use, so that enabling takes no time."""

from typing import TYPE_CHECKING

import bpy
from bpy.types import AddonPreferences, Context, Menu, Panel

from .. import properties
from ..coreai_addon.agent.errors import CoreAIError
from ..operators import runtime
from ..operators.windows import TAB

if TYPE_CHECKING:
    from ..operators.session import Session
    from .text import Page


class _Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB

    def fill(self, page: "Page", session: "Session") -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        from .text import Page

        page = Page.of(self.layout, context)
        try:
            if session := runtime.ready():
                self.fill(page, session)
            else:
                page.write(runtime.fault or "Starting…", alert=bool(runtime.fault))
        except CoreAIError as error:
            page.write(str(error), icon="ERROR")


class COREAI_PT_chat(_Sidebar):
    bl_label = "Chat"

    def fill(self, page: "Page", session: "Session") -> None:
        from . import chat

        chat.draw(page, session)


class COREAI_PT_file(_Sidebar):
    bl_label = "This File"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, page: "Page", session: "Session") -> None:
        from . import file_data

        file_data.draw(page, session)


class COREAI_PT_mcp(_Sidebar):
    bl_label = "MCP"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Context) -> None:
        assert self.layout is not None
        self.layout.prop(properties.current(), "mcp", text="")

    def fill(self, page: "Page", session: "Session") -> None:
        from . import settings

        settings.draw_mcp(page)


class COREAI_MT_roles(Menu):
    """Who you talk to. Each role has its own tools, chat and memory"""

    bl_label = "Role"

    def draw(self, context: Context) -> None:
        from . import roles

        assert self.layout is not None
        roles.draw_menu(self.layout)


class COREAI_MT_attach(Menu):
    """Send a picture or a long text with the prompt"""

    bl_label = "Attach"

    def draw(self, context: Context) -> None:
        from .text import button

        layout = self.layout
        assert layout is not None
        layout.operator_context = "INVOKE_DEFAULT"
        button(layout, "attach_image", "Image…", "IMAGE_DATA")
        button(layout, "attach_text", "Text from the Clipboard", "PASTEDOWN")
        for text in bpy.data.texts:
            if not text.name.startswith("."):
                button(layout, "attach_text", text.name, "TEXT", name=text.name)


def draw_preferences(self: AddonPreferences, context: Context) -> None:
    from . import settings

    settings.draw_preferences(self.layout, context)


CLASSES = (COREAI_PT_chat, COREAI_PT_file, COREAI_PT_mcp, COREAI_MT_roles, COREAI_MT_attach)
