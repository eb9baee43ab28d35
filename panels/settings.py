"""The connection box, which the sidebar and the preferences share, and the rest of the preferences."""

import os
from typing import Any

import bpy
from bpy.types import Context, UILayout

from .. import preferences, properties
from ..coreai_addon.api.mcp_clients import CLIENTS
from ..coreai_addon.models.presets import PRESETS
from ..operators import connection, keyboard, mcp, runtime
from .markdown import plain
from .text import Page, button
from .wording import for_user

_OVERRIDES = ("COREAI_BASE_URL", "COREAI_MODEL", "COREAI_API_KEY", "COREAI_HEADERS")
_PREFERENCES_MARGINS = 20


def draw_model(layout: UILayout) -> None:
    found = connection.diagnosis
    chosen = found.model if found and found.ok and found.model else "Model"
    layout.prop(properties.current(), "model", text="", placeholder=chosen, translate=False)


def draw_connection(page: Page, with_model: bool = False) -> None:
    saved, layout = preferences.current(), page.layout
    preset = PRESETS.get(saved.provider)
    layout.prop(saved, "provider", text="")
    if preset and not preset.key_variable:
        example = preset.base_url or "https://host/v1"
        layout.prop(saved.server, "base_url", text="", icon="URL", placeholder=example)
    if preset:
        hint = "API key" if preset.key_variable else "API key, if it needs one"
        hint = f"From {preset.key_variable}" if os.environ.get(preset.key_variable or "") else hint
        layout.prop(saved.server, "api_key", text="", icon="LOCKED", placeholder=hint)
    if with_model:
        draw_model(layout)
    if preset and preset.key_variable and not bpy.app.online_access:
        assert bpy.context.preferences is not None
        layout.prop(bpy.context.preferences.system, "use_online_access", text="Allow Online Access")
    layout.separator(factor=0.5)
    _diagnosis(page)
    layout.separator(factor=0.5)
    button(layout, "test_connection", "Test Connection", "FILE_REFRESH")
    if not with_model and connection.diagnosis and connection.diagnosis.ok:
        layout.prop(properties.current(), "own_model")


def _diagnosis(page: Page) -> None:
    found = connection.diagnosis
    if found is None or connection.testing():
        page.write("Looking for the server…", icon="SORTTIME")
        return
    if found.no_server:
        _first_steps(page)
        return
    page.write(for_user(found.found), icon="CHECKMARK" if found.ok else "ERROR")
    page.write(plain(for_user(found.next_step)), icon="BLANK1", dim=found.ok)
    if overrides := [name for name in _OVERRIDES if os.environ.get(name)]:
        page.write(f"The environment wins over these fields: {', '.join(overrides)}.", icon="INFO", dim=True)


def _first_steps(page: Page) -> None:
    from ..coreai_addon.models.connect import RECOMMENDED_LOCAL_MODEL

    page.write("No model server is running on this computer.", icon="INFO")
    page.layout.separator(factor=0.5)
    page.write("With an API key, pick its provider above.\n\nOr run a model here, for free:")
    column = page.layout.column(align=True)
    link: Any = column.operator("wm.url_open", text="Get Ollama", icon="URL")
    link.url = "https://ollama.com/download"
    command = f"ollama pull {RECOMMENDED_LOCAL_MODEL}"
    button(column, "copy_command", command, "COPYDOWN", command=command)


def draw_mcp(page: Page) -> None:
    if mcp.fault:
        page.write(mcp.fault, icon="ERROR")
    elif mcp.is_on():
        page.write("Clients on this computer can connect. Their calls show in the chat.", icon="CHECKMARK")
    else:
        page.write("Turn this on to work from a chat application, with no API key.", dim=True)
    page.write("Copy the configuration for:")
    column = page.layout.column(align=True)
    for key, client in CLIENTS.items():
        button(column, "copy_client_configuration", client.title, "COPYDOWN", client=key)


def draw_preferences(layout: UILayout, context: Context) -> None:
    saved = preferences.current()
    page = Page.of(layout, context).within(layout, _PREFERENCES_MARGINS)
    page.write("The chat is in the 3D view: press N, and click the CoreAI tab.", icon="INFO")
    if runtime.ready():
        connection.keep_fresh(properties.current().role)
        draw_connection(page.box(), with_model=True)
    elif runtime.fault:
        page.write(runtime.fault, icon="ERROR")
    column = layout.column()
    column.use_property_split = True
    if shortcut := keyboard.users_shortcut():
        column.prop(shortcut, "type", text="Prompt from the 3D View", full_event=True)
    column.prop(saved.server, "reasoning_effort")
    if saved.provider != preferences.AUTOMATIC:
        column.prop(saved.server, "headers", placeholder="name: value; name: value")
    for heading, names in (
        ("Turns", ("ask_first", "auto_check", "stream")),
        ("", ("guided",)),
        ("Allow", ("allow_lua", "allow_primitives", "poly_haven")),
        ("", ("axes", "timeout", "max_rounds", "context_window", "max_output_tokens")),
        ("", ("lua_seconds", "max_objects", "restore_megabytes")),
    ):
        group = column.column(heading=heading)
        for name in names:
            group.prop(saved, name)
    box = page.box()
    box.write("Models may read and write files in these folders, and nowhere else.")
    for index, folder in enumerate(saved.folders):
        row = box.layout.row(align=True)
        row.prop(folder, "path", text="")
        button(row, "remove_folder", icon="X", index=index)
    button(box.layout, "add_folder", "Allow a Folder", "ADD")
