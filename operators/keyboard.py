"""The keyboard's part in writing: Enter, Shift+Enter, and the popup that takes the focus.

No script can put the focus into a field of a panel, but a popup opens with it. So typing goes on in one.
"""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, KeyMapItem, Operator

from .. import properties
from ..coreai_addon.agent.errors import CoreAIError
from . import draft, runtime, windows

POPUP = "COREAI_PT_prompt"
_KEYMAP = "3D View Generic"
_NO_TEXT = {
    "MOUSEMOVE",
    "INBETWEEN_MOUSEMOVE",
    "OSKEY",
    "LEFT_CTRL",
    "RIGHT_CTRL",
    "LEFT_SHIFT",
    "RIGHT_SHIFT",
}
# How far the pointer may stray, in pixels, before it is taken to have other plans.
_STRAY = 24
# Whether the popup opens again after its prompt is sent.
_goes_on = False


class Write(Operator):
    """Type a prompt where the pointer is"""

    bl_idname = "coreai.write"
    bl_label = "Prompt CoreAI"

    goes_on: BoolProperty(
        name="Keep Open",
        description="Stay ready for the next prompt, until the pointer moves",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        global _goes_on
        assert context.window_manager is not None
        runtime.session()
        _goes_on = self.goes_on
        bpy.ops.wm.call_panel(name=POPUP, keep_open=False)
        if not self.goes_on:
            return {"FINISHED"}
        self._start = event.mouse_x, event.mouse_y
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        """Until something is typed. The popup would otherwise swallow the user's next click or Ctrl+Z."""
        assert context.window is not None
        is_press = event.value == "PRESS" and event.type not in _NO_TEXT
        command = _command(event) if is_press and (event.ctrl or event.oskey) else None
        has_strayed = abs(event.mouse_x - self._start[0]) + abs(event.mouse_y - self._start[1]) > _STRAY
        if command or has_strayed:
            # Setting a window's screen is the one way to close its popups.
            context.window.screen = context.window.screen
        if command:
            with suppress(RuntimeError):  # Its poll has said no, as it would to the key.
                command()
            return {"FINISHED"}
        return (
            {"FINISHED", "PASS_THROUGH"}
            if has_strayed or is_press or event.type == "TEXTINPUT"
            else {"PASS_THROUGH"}
        )


def _command(event: Event) -> Callable[[], object] | None:
    """What a shortcut does anywhere in Blender, as undo and saving do."""
    manager: Any = bpy.context.window_manager
    for name in ("Screen", "Window"):
        if item := manager.keyconfigs.user.keymaps[name].keymap_items.match_event(event):
            given = {key: getattr(item.properties, key) for key in item.properties.keys()}  # noqa: SIM118
            return partial(attrgetter(item.idname)(bpy.ops), "INVOKE_DEFAULT", **given)
    return None


class ConfirmPrompt(Operator):
    """Blender confirms a field on a click elsewhere too, and only Enter should send"""

    bl_idname = "coreai.confirm_prompt"
    bl_label = "Confirm Prompt"
    bl_options = {"INTERNAL"}

    field: StringProperty(default="prompt", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        try:
            is_sure = draft.take_typed(self.field, context.window_manager.clipboard)
            if event.type in ("RET", "NUMPAD_ENTER"):
                self._enter(new_line=event.shift, is_sure=is_sure)
        except CoreAIError as error:
            # A report from inside a field's update would only reach the terminal.
            runtime.session().chat(properties.current().role).fault = str(error)
            windows.show_sidebar()
        windows.redraw()
        return {"FINISHED"}

    def _enter(self, new_line: bool, is_sure: bool) -> None:
        text = properties.current().prompt
        goes_on = self.field != "line" or _goes_on
        if not (text.strip() or runtime.session().attachments):
            return
        if new_line:
            properties.write("prompt", f"{text}\n")
        elif is_sure:
            draft.send()
        if goes_on or new_line or not is_sure:
            operators: Any = bpy.ops
            operators.coreai.write("INVOKE_DEFAULT", goes_on=goes_on)


def add_shortcut() -> None:
    manager: Any = bpy.context.window_manager
    if configuration := manager.keyconfigs.addon:
        keymap = configuration.keymaps.new(name=_KEYMAP, space_type="VIEW_3D")
        keymap.keymap_items.new(Write.bl_idname, "RET", "PRESS", ctrl=True)


def remove_shortcut() -> None:
    manager: Any = bpy.context.window_manager
    while found := _shortcut(manager.keyconfigs.addon):
        manager.keyconfigs.addon.keymaps[_KEYMAP].keymap_items.remove(found)


def users_shortcut() -> KeyMapItem | None:
    """The shortcut as the user has set it."""
    manager: Any = bpy.context.window_manager
    return _shortcut(manager.keyconfigs.user)


def _shortcut(configuration: Any) -> KeyMapItem | None:
    keymap = configuration.keymaps.get(_KEYMAP) if configuration else None
    return next(
        (item for item in (keymap.keymap_items if keymap else ()) if item.idname == Write.bl_idname), None
    )


CLASSES = (Write, ConfirmPrompt)
