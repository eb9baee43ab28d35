"""The tab's panels and menus. What they draw is imported on first use, so that enabling takes no time."""

from typing import TYPE_CHECKING

from bpy.types import AddonPreferences, Context, Menu, Panel

from .. import preferences, properties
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
                page.write(runtime.fault or "Starting…", icon="ERROR" if runtime.fault else "NONE")
        except CoreAIError as error:
            page.write(str(error), icon="ERROR")


class COREAI_PT_chat(_Sidebar):
    bl_label = "Chat"

    def draw_header_preset(self, context: Context) -> None:
        assert self.layout is not None
        gear = self.layout.operator("preferences.addon_show", text="", icon="PREFERENCES", emboss=False)
        gear.module = preferences.ADD_ON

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


class _Menu(Menu):
    # The function of `menus` that lists its items.
    lister = ""

    def draw(self, context: Context) -> None:
        from . import menus

        assert self.layout is not None
        try:
            getattr(menus, self.lister)(self.layout, context)
        except CoreAIError as error:
            self.layout.label(text=str(error), icon="ERROR")


class COREAI_MT_roles(_Menu):
    """Who you talk to. Each role has its own tools, chats and memory"""

    bl_label = "Role"
    lister = "draw_roles"


class COREAI_MT_game_roles(_Menu):
    """Roles that act inside a game"""

    bl_label = "Game Roles"
    lister = "draw_game_roles"


class COREAI_MT_chats(_Menu):
    """This role's chats in this file"""

    bl_label = "Chats"
    lister = "draw_chats"


class COREAI_MT_turn(_Menu):
    """Use this prompt again, or go back to before it"""

    bl_label = "Turn"
    lister = "draw_turn"


class COREAI_MT_attach(_Menu):
    """Send a picture or a long text with the prompt"""

    bl_label = "Attach"
    lister = "draw_attach"


def draw_preferences(self: AddonPreferences, context: Context) -> None:
    from . import settings

    settings.draw_preferences(self.layout, context)


CLASSES: tuple[type, ...] = (COREAI_PT_chat, COREAI_PT_file, COREAI_PT_mcp, *_Menu.__subclasses__())
