"""The tab's panels and menus. What they draw is imported on first use, so that enabling takes no time."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import AddonPreferences, Context, Header, Menu, Panel

from .. import preferences, properties
from ..coreai_addon.agent.errors import CoreAIError
from ..operators import runtime
from ..operators.windows import TAB

if TYPE_CHECKING:
    from ..operators.session import Session
    from .text import Page

_BARS = ("STATUSBAR_HT_header", "TOPBAR_HT_upper_bar")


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
        if preferences.current().poly_haven:
            page.write("Online assets come from Poly Haven.", icon="URL", dim=True)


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


class _Popup(Panel):
    """No header has a place for it, so it shows only when it is called."""

    bl_space_type = "TOPBAR"
    bl_region_type = "HEADER"
    bl_ui_units_x = 18

    def fill(self, page: "Page", session: "Session") -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        from .text import ICON, Page

        page = replace(Page.of(self.layout, context), width=(_Popup.bl_ui_units_x - 0.5) * ICON)
        try:
            self.fill(page, runtime.session())
        except CoreAIError as error:
            page.write(str(error), icon="ERROR")


class COREAI_PT_prompt(_Popup):
    bl_label = "Prompt"

    def fill(self, page: "Page", session: "Session") -> None:
        from . import composer

        composer.draw_popup(page, session)


class COREAI_PT_question(_Popup):
    bl_label = "Question"

    def fill(self, page: "Page", session: "Session") -> None:
        from . import status

        if session.work:
            status.draw_question(page, session.work)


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


class COREAI_MT_images(_Menu):
    """Send one of this file's images with the prompt"""

    bl_label = "Image of This File"
    bl_options = {"SEARCH_ON_KEY_PRESS"}
    lister = "draw_images"


class COREAI_MT_prompts(_Menu):
    """Recall an earlier prompt of this chat"""

    bl_label = "Earlier Prompts"
    lister = "draw_prompts"


def _draw_bar(header: Header, context: Context) -> None:
    """In the status bar, or where the user has hidden that, at the right of the top bar."""
    if (work := runtime.work()) is None:
        return
    from . import status

    shown: Any = context
    in_top_bar = shown.area.type == "TOPBAR"
    if not in_top_bar or (not shown.screen.show_statusbar and shown.region.alignment == "RIGHT"):
        assert header.layout is not None
        status.draw_bar(header.layout, work)


def add_to_bars() -> None:
    for name in _BARS:
        getattr(bpy.types, name).prepend(_draw_bar)


def remove_from_bars() -> None:
    for name in _BARS:
        getattr(bpy.types, name).remove(_draw_bar)


def draw_preferences(self: AddonPreferences, context: Context) -> None:
    from . import settings

    settings.draw_preferences(self.layout, context)


CLASSES: tuple[type, ...] = (
    COREAI_PT_chat,
    COREAI_PT_file,
    COREAI_PT_mcp,
    *_Popup.__subclasses__(),
    *_Menu.__subclasses__(),
)
