"""The add-on's steps in Blender's undo history."""

from typing import Any

import bpy
from bpy.types import Context

from . import windows
from .command import SidebarOperator

# Blender cuts a step's name at 63 bytes, even inside a letter.
_NAME_BYTES = 60


class UndoStep(SidebarOperator):
    """Ends a turn, which Adjust Last Operation would otherwise undo with the step before it"""

    bl_idname = "coreai.undo_step"
    bl_label = "CoreAI Turn"
    bl_options = {"INTERNAL", "REGISTER", "UNDO"}

    def act(self, context: Context) -> None:
        """Blender makes the step when this returns."""


def push(name: str, *, within_undo: bool = False) -> None:
    """Make an undo step of all that has changed since the last one."""
    operators: Any = bpy.ops
    name = _fitted(f"CoreAI: {name}")
    with windows.at_work():
        # In Edit Mode and Texture Paint a step holds the whole file only if a data-block is new.
        bpy.data.palettes.remove(bpy.data.palettes.new(""))
        if within_undo:
            # Blender makes no step for an operator while it is undoing.
            operators.ed.undo_push(message=name)
            return
        # A step takes its name from its operator's label.
        bpy.utils.unregister_class(UndoStep)
        UndoStep.bl_label = name
        bpy.utils.register_class(UndoStep)
        operators.coreai.undo_step("EXEC_DEFAULT", True)


def push_start(name: str) -> None:
    """Before a turn's first edit.

    Outside Object Mode the user's own steps hold only the mesh or the picture that they work on, and an undo
    to one of those would leave the rest of the file as the turn made it.
    """
    if bpy.context.mode != "OBJECT":
        push(f"Before {name}")


def _fitted(name: str) -> str:
    whole = " ".join(name[:500].replace("\0", "").split()).encode(errors="replace")
    return whole[:_NAME_BYTES].decode(errors="ignore") + "…" * (len(whole) > _NAME_BYTES)


CLASSES = (UndoStep,)
