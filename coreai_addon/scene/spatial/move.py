"""Moves objects in world space, and remembers which are in the air on purpose."""

import numpy as np
from bpy.types import Object
from mathutils import Quaternion, Vector

from ..animation import warnings
from ..core.edit import Edit
from ..objects import transforms
from .shapes import Array

_HOVERS = "coreai_hovers"


def shift(edit: Edit, obj: Object, offset: Array) -> None:
    transforms.move_by(edit, edit.touch(obj), Vector(np.round(offset, 6).tolist()))
    warnings.note_animated(edit, obj, "location")
    warnings.note_constrained(edit, obj)


def orient(edit: Edit, obj: Object, rotation: Quaternion) -> None:
    outer = transforms.parent_space(edit, obj).decompose()[1]
    transforms.set_rotation(edit, obj, outer.inverted() @ rotation)
    warnings.note_animated(edit, obj, "rotation")
    warnings.note_constrained(edit, obj)


def hovers(obj: Object) -> bool:
    return _HOVERS in obj  # type: ignore[operator]


def set_hovers(edit: Edit, obj: Object, value: bool) -> None:
    if hovers(obj) != value:
        edit.journal.set_custom(obj, _HOVERS, value or None)
