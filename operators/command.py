"""What the add-on's operators share."""

from typing import Any

from bpy.types import Context, Event, Operator

from ..coreai_addon.agent.errors import CoreAIError
from . import windows


class SidebarOperator(Operator):
    """Does `act`, and shows an error that was raised on purpose as a report rather than a traceback."""

    bl_options = {"INTERNAL"}

    def act(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        try:
            self.act(context)
        except CoreAIError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        windows.redraw()
        return {"FINISHED"}


class Form(SidebarOperator):
    """Asks for its properties in a dialog first."""

    bl_options = {"INTERNAL", "UNDO"}

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        return context.window_manager.invoke_props_dialog(self, width=420, confirm_text="Save")
