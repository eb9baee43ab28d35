"""What the sidebar's fields hold. It hangs on the window manager, so it is neither saved nor undone."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from typing import TYPE_CHECKING, Any, cast

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty
from bpy.types import Context, PropertyGroup

from . import preferences


def _confirmed(fields: "Fields", context: Context) -> None:
    if fields.prompt.strip() and not bpy.app.background:
        operators: Any = bpy.ops
        operators.coreai.confirm_prompt("INVOKE_DEFAULT")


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

    prompt: StringProperty(name="Prompt", description="Say what you want, and press Enter", update=_confirmed)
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
    show_connection: BoolProperty(name="Connection", description="Show the provider and its connection test")
    search: StringProperty(name="Search", description="Show only matching rows", options={"TEXTEDIT_UPDATE"})


CLASSES = (Fields,)
_NAME = "coreai"


def current() -> Fields:
    return cast(Fields, getattr(bpy.context.window_manager, _NAME))


def attach() -> None:
    setattr(bpy.types.WindowManager, _NAME, PointerProperty(type=Fields))  # type: ignore[func-returns-value]


def detach() -> None:
    delattr(bpy.types.WindowManager, _NAME)
