"""Rounded edges, as a modifier that stays even under any scale."""

from typing import Any

from bpy.types import Object

from ..core.edit import Edit
from . import modifiers

NAME = "Bevel"


def find(obj: Object) -> Any:
    return next((each for each in reversed(obj.modifiers[:]) if each.type == "BEVEL"), None)


def defaults(edit: Edit) -> dict[str, Any]:
    return {"face_strength_mode": "FSTR_ALL", "width": 0.02 * edit.space.metre, "segments": 4}


def bevel(edit: Edit, obj: Object, metres: float | None, segments: int | None = None) -> None:
    """Add the bevel, or change what is given of the one that is there."""
    modifier = find(obj)
    if modifier is None:
        modifier = modifiers.add(edit, obj, "BEVEL", NAME)
        for name, value in defaults(edit).items():
            setattr(modifier, name, value)
    if metres is not None:
        edit.journal.set(modifier, "width", metres * edit.space.metre)
    if segments is not None:
        edit.journal.set(modifier, "segments", segments)
