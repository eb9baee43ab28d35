"""Moves objects in world space, and remembers which are in the air on purpose."""

from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import Object
from mathutils import Quaternion, Vector

from ..animation import warnings
from ..core.edit import Edit
from ..core.journal import Journal
from ..objects import transforms
from .shapes import Array

_HOVERS = "coreai_hovers"
_raised_or_lowered: WeakKeyDictionary[Journal, set[int]] = WeakKeyDictionary()


def shift(edit: Edit, obj: Object, offset: Array) -> None:
    transforms.move_by(edit, edit.touch(obj), Vector(np.round(offset, 6).tolist()))
    raised_or_lowered(edit).discard(obj.session_uid)
    warnings.note_animated(edit, obj, "location")
    warnings.note_constrained(edit, obj)


def orient(edit: Edit, obj: Object, rotation: Quaternion) -> None:
    exact = Vector((0, 0, -1)) if obj.type in ("CAMERA", "LIGHT", "SPEAKER") else None
    transforms.set_world_rotation(edit, obj, rotation, exact)
    warnings.note_animated(edit, obj, "rotation")
    warnings.note_constrained(edit, obj)


def raised_or_lowered(edit: Edit) -> set[int]:
    """The session_uid of each object that a call of this transaction last moved straight up or down."""
    return _raised_or_lowered.setdefault(edit.journal, set())


def hovers(obj: Object) -> bool:
    return _HOVERS in obj  # type: ignore[operator]


def set_hovers(edit: Edit, obj: Object, value: bool) -> None:
    if hovers(obj) != value:
        edit.journal.set_custom(obj, _HOVERS, value or None)
