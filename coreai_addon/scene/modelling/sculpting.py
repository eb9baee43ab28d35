"""Multires sculpts. One lives on the mesh's corners, and lasts through a BMesh but not through modifiers."""

from typing import Any

from ...agent.errors import ToolError
from ...tools.names import quote


def multires(obj: Any) -> Any:
    """The modifier that holds a sculpt, if there is one."""
    return next((each for each in obj.modifiers if each.type == "MULTIRES" and each.total_levels), None)


def require_none(obj: Any, doing: str) -> None:
    if multires(obj):
        raise ToolError(
            f"{doing} would wipe the Multires sculpt of {quote(obj.name)}. "
            "Use join first, on it or on a duplicate: that makes a plain mesh of the sculpt."
        )


def require_shown(obj: Any) -> None:
    """Before what `obj` shows takes its place."""
    if (found := multires(obj)) and (found.levels < found.total_levels or not found.show_viewport):
        raise ToolError(
            f"{quote(obj.name)} does not show all of its Multires sculpt, and the rest would be lost. "
            f"First give that modifier the properties levels {found.total_levels} and show_viewport true."
        )
