"""Operators that take a turn back, or carry it on."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from typing import TYPE_CHECKING

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context

from .. import properties
from . import runtime, windows
from .chat import find_card
from .command import SidebarOperator

if TYPE_CHECKING:
    from ..coreai_addon.agent.roles import Role


class RevertTurn(SidebarOperator):
    """Take back what this turn did to the scene. What you did meanwhile stays"""

    bl_idname = "coreai.revert_turn"
    bl_label = "Revert Turn"

    def act(self, context: Context) -> None:
        from . import going_back

        going_back.revert(runtime.session())


class Restore(SidebarOperator):
    """Return the whole scene to how it was before this turn. You are told first what would go"""

    bl_idname = "coreai.restore"
    bl_label = "Restore to Before This Turn"

    card: IntProperty()

    def act(self, context: Context) -> None:
        from . import going_back

        going_back.restore(runtime.session(), find_card(self.card))
        windows.scroll_to_top()


class Retry(SidebarOperator):
    """Take this turn back and send its prompt again. This attempt is kept to switch back to"""

    bl_idname = "coreai.retry"
    bl_label = "Retry"

    afresh: BoolProperty(description="Also take back a turn that failed half way", options={"SKIP_SAVE"})

    def act(self, context: Context) -> None:
        from . import going_back

        going_back.retry(runtime.session(), _role(), self.afresh)


class Continue(SidebarOperator):
    """Keep what this turn has finished, and have the model do the rest"""

    bl_idname = "coreai.continue_turn"
    bl_label = "Continue"

    def act(self, context: Context) -> None:
        from . import going_back

        going_back.carry_on(runtime.session(), _role())


class SwitchAttempt(SidebarOperator):
    """Show another attempt at this prompt, with the scene as it left it"""

    bl_idname = "coreai.switch_attempt"
    bl_label = "Switch Attempt"

    index: IntProperty()

    def act(self, context: Context) -> None:
        from . import going_back

        going_back.switch_attempt(runtime.session(), _role(), self.index)


def _role() -> "Role":
    from . import agents

    return agents.find(properties.current().role)


CLASSES = (RevertTurn, Restore, Retry, Continue, SwitchAttempt)
