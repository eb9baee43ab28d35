"""Has a new object take over from those that it replaces: their settings, and what used them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from bpy.types import DriverTarget, Object
from mathutils import Matrix

from ...agent.errors import ToolError
from ...tools.names import quote, quote_all
from ..core import names_in_use
from ..core.checkpoints import checkpoint, fields
from ..core.edit import Edit
from ..core.journal import original_name
from . import transforms, uses
from .uses import Use

_LOOK = ("color", "pass_index", "is_holdout", "is_shadow_catcher", "lightgroup", "track_axis", "up_axis")
_RENDER_PARTS = ("cycles", "display", "light_linking", "lineart")


def copy_look(old: Any, new: Any) -> None:
    """How renders treat the object."""
    values = fields.read_values(old)
    for name in (name for name in values if name in _LOOK or name.startswith("visible_")):
        setattr(new, name, getattr(old, name))
    for part in (part for part in checkpoint.parts_of(old) if part in _RENDER_PARTS):
        fields.write(new, {part: checkpoint.read(old, part)}, {})


def copy_custom(old: Any, new: Any, keys: Collection[str]) -> None:
    for key in keys:
        new[key] = old[key]
        with suppress(TypeError):  # A group of properties has no range or tooltip.
            new.id_properties_ui(key).update_from(old.id_properties_ui(key))


def hand_over(edit: Edit, places: Mapping[Object, Matrix], heir: Object, advice: str) -> None:
    """Have what uses the objects that were at `places` use `heir`, or refuse if it would break.

    What only needs an object's place, where `heir` is somewhere else, gets an empty there.
    """
    here, empties = transforms.world_matrix(edit, heir), dict[Object, Object]()
    for use in uses.of(edit, places):
        old: Any = use.reference.target
        if use.is_joint:
            continue
        if not _can_serve(heir, use):
            raise ToolError(f"That would break {use}, which reads {quote(original_name(old))}. {advice}")
        part = np.s_[:, 3] if use.reads == "position" else np.s_[:]
        is_there = np.allclose(np.array(places[old])[part], np.array(here)[part], atol=1e-5)
        target = heir
        if use.reads in ("position", "matrix") and not is_there:
            target = empties[old] = empties.get(old) or _mark(edit, old, places[old], heir)
        elif use.reads == "shape" and (len(places) > 1 or not is_there):
            edit.note(f"{quote(heir.name)} now serves {use}, whose result may differ.")
        use.point_at(edit, target)
    if empties:
        names = quote_all([empty.name for empty in empties.values()])
        edit.note(f"What followed a part now follows an empty in its place: {names}.")


def _can_serve(heir: Any, use: Use) -> bool:
    struct = use.reference.struct
    old: Any = use.reference.target
    if use.reads != "numbers":
        return use.reads != "shape" or old.type == heir.type
    if not (isinstance(struct, DriverTarget) and struct.data_path):
        return bool(np.allclose(np.array(old.matrix_basis), np.array(heir.matrix_basis), atol=1e-5))
    try:
        before = np.array(old.path_resolve(struct.data_path))
    except ValueError:
        return True  # It was broken already.
    try:
        return bool(np.allclose(before, np.array(heir.path_resolve(struct.data_path)), atol=1e-5))
    except (TypeError, ValueError):
        return False


def _mark(edit: Edit, old: Object, place: Matrix, parent: Object) -> Object:
    home = next(held for held, scene in edit.relations.collections(parent) if scene in (None, edit.scene))
    empty = edit.new_object(names_in_use.for_helper(edit, original_name(old), "Origin"), None, home)
    empty.empty_display_size = edit.space.metre / 10
    transforms.reparent(edit, empty, parent, space=place)
    return empty
