"""The MCP switch: while it is on, an MCP client's calls run as the sidebar's own do."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty

from .. import preferences, properties
from ..coreai_addon.agent.errors import CoreAIError
from . import runtime

if TYPE_CHECKING:
    from ..coreai_addon.api.bridge import Bridge

_POLL_SECONDS = 0.03
_bridge: "Bridge | None" = None
_told = ("", False)
# Why it could not be turned on.
fault = ""


def attach() -> None:
    """Add the switch to the sidebar's fields, as `window_manager.coreai.mcp`."""
    properties.Fields.mcp = BoolProperty(  # type: ignore[assignment,func-returns-value]
        name="MCP",
        description="Let a chat application on this computer work in this Blender, until Blender closes",
        get=lambda _: is_on(),
        set=lambda _, on: turn_on() if on else turn_off(),
    )


def is_on() -> bool:
    return _bridge is not None


def turn_on() -> None:
    global _bridge, _told, fault
    from ..coreai_addon.api.bridge import Bridge

    preferences.take_effect()
    try:
        if _bridge is None:
            _bridge, _told, fault = Bridge(), _told_settings(), ""
    except CoreAIError as error:
        fault = str(error)
    if _bridge and not bpy.app.timers.is_registered(poll):
        bpy.app.timers.register(poll, persistent=True)


def turn_off() -> None:
    global _bridge
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)
    if _bridge:
        _bridge.close()
    _bridge = None


def _told_settings() -> tuple[str, bool]:
    """Those that show in the instructions and the tools that a client gets."""
    return preferences.current().axes, preferences.current().poly_haven


def poll() -> float:
    global _told
    if _bridge and _told != _told_settings():
        _told = _told_settings()
        _bridge.describe_again()
    session = runtime.session()
    if _bridge and not session.work and (request := _bridge.next_request()):
        try:
            session.receive(request)
        except CoreAIError as error:
            request.refuse(str(error))
    return _POLL_SECONDS


def client_configuration(client: str = "CLAUDE") -> str:
    from ..coreai_addon.api.bridge import save_descriptions
    from ..coreai_addon.api.mcp_clients import configuration

    preferences.take_effect()
    save_descriptions()
    return configuration(client)
