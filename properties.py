"""What the sidebar's fields hold. It hangs on the window manager, so it is neither saved nor undone."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from typing import TYPE_CHECKING, Any, cast

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty
from bpy.types import Context, PropertyGroup

from . import preferences

# The prompt as it was before the user last typed into its field.
last_written = ""
_is_writing = False


def write(field: str, text: str) -> None:
    """Set `prompt` or `line` without that counting as the user's Enter."""
    global _is_writing, last_written
    _is_writing = True
    try:
        setattr(current(), field, text.replace("\0", "").encode(errors="replace").decode())
    finally:
        _is_writing = False
    last_written = current().prompt


def _confirmed(field: str) -> None:
    if not (_is_writing or bpy.app.background):
        operators: Any = bpy.ops
        operators.coreai.confirm_prompt("INVOKE_DEFAULT", field=field)


def _model_holder(fields: "Fields") -> Any:
    server = preferences.current().server
    return server.role_models.get(fields.role) or server


def _set_model(fields: "Fields", name: str) -> None:
    from .operators import connection

    _model_holder(fields).model = name.strip()
    preferences.mark_changed()
    connection.forget()


def _listed_models(fields: "Fields", context: Context, typed: str) -> tuple[str, ...]:
    from .operators import connection

    return connection.models


def _set_own_model(fields: "Fields", own: bool) -> None:
    server = preferences.current().server
    if fields.role in server.role_models:
        server.role_models.remove(server.role_models.find(fields.role))
    if own:
        server.role_models.add().name = fields.role
    _set_model(fields, server.model)


class Fields(PropertyGroup):
    if TYPE_CHECKING:
        mcp: bool  # Added by operators.mcp.

    prompt: StringProperty(
        name="Prompt",
        description="Say what you want. Enter sends, and Shift+Enter adds a line",
        update=lambda _, context: _confirmed("prompt"),
    )
    # The popup's field. What is typed there is added to the prompt.
    line: StringProperty(name="Prompt", update=lambda _, context: _confirmed("line"))
    role: StringProperty(default="Designer")
    model: StringProperty(
        name="Model",
        description="Pick one of the server's models, or type a name. Left empty, CoreAI chooses",
        get=lambda fields: _model_holder(fields).model,
        set=_set_model,
        search=_listed_models,
    )
    own_model: BoolProperty(
        name="Own Model for This Role",
        description="Keep the model that you pick for this role alone",
        get=lambda fields: fields.role in preferences.current().server.role_models,
        set=_set_own_model,
    )
    show_connection: BoolProperty(
        name="Connection",
        description="Show the provider and its connection test",
        # With an update, even an empty one, setting it redraws every area. `windows.redraw_all` relies on it.
        update=lambda _, context: None,
    )
    search: StringProperty(name="Search", description="Show only matching rows", options={"TEXTEDIT_UPDATE"})


CLASSES = (Fields,)
_NAME = "coreai"


def current() -> Fields:
    return cast(Fields, getattr(bpy.context.window_manager, _NAME))


def attach() -> None:
    setattr(bpy.types.WindowManager, _NAME, PointerProperty(type=Fields))  # type: ignore[func-returns-value]


def detach() -> None:
    delattr(bpy.types.WindowManager, _NAME)
