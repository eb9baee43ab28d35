"""Keeps the holes that a boolean's cutter makes, when that is separated into several objects."""

from typing import Any

import numpy as np
from bpy.types import BooleanModifier, Object

from ....agent.errors import ToolError
from ....tools.names import quote, quote_all
from ...core import rna
from ...core.edit import Edit
from ...objects import uses
from .. import modifiers
from . import arrays, separating

# Each part takes a boolean of its own, and each of those goes over the whole mesh.
_MOST_PARTS = 16


def require_separable(edit: Edit, obj: Any, pieces: Any) -> None:
    """`pieces` numbers the faces. They must cut one after another as they do together."""
    if not (booleans := _booleans(edit, obj)):
        return
    if any(each.operation == "INTERSECT" for each in booleans):
        why = "an intersection cannot be shared among parts"
    elif pieces.max() >= _MOST_PARTS:
        why = f"over {_MOST_PARTS} parts would each need a boolean"
    elif not _are_solids(obj.data, pieces):
        why = "these parts would be no whole solids"
    else:
        return
    cut = quote_all(dict.fromkeys(each.id_data.name for each in booleans))
    raise ToolError(
        f"{quote(obj.name)} is the boolean cutter of {cut}, and {why}. "
        f"Use apply_modifiers on {cut} first, or separate a duplicate."
    )


def add_parts(edit: Edit, obj: Object, parts: list[Object]) -> None:
    """Have `parts` cut whatever `obj` cuts."""
    booleans = [(each.id_data, each.name) for each in _booleans(edit, obj)]
    for target, name in booleans:
        with modifiers.limited(edit, edit.touch(target)):
            for part in reversed(parts):
                _repeat(edit, target, name, part)
    edit.relations.pointers_changed()
    if cut := dict.fromkeys(target.name for target, _ in booleans):
        edit.note(
            f"Each new part has a boolean of its own on {quote_all(cut)}, so the shape there is as it was."
        )
    for use in uses.of(edit, [obj]):
        if use.reads == "shape" and not isinstance(use.reference.struct, BooleanModifier):
            edit.note(f"Only what is left of {quote(obj.name)} now serves {use}.")


def _booleans(edit: Edit, obj: Object) -> list[Any]:
    structs = (struct for struct, _ in edit.relations.pointers(obj))
    return [each for each in structs if isinstance(each, BooleanModifier) and each.operand_type == "OBJECT"]


def _are_solids(mesh: Any, pieces: Any) -> bool:
    """Not if a shell is cut up, or if one is only the hollow within another."""
    shells = separating.loose_parts(mesh)
    if len(np.unique(np.stack([shells, pieces]), axis=1).T) != len(np.unique(shells)):
        return False
    centres, normals = arrays.vectors(mesh.polygons, "center"), arrays.vectors(mesh.polygon_normals, "vector")
    heights = (centres * normals).sum(axis=1)
    volumes = np.bincount(pieces, heights * arrays.scalars(mesh.polygons, "area", np.float32))
    return bool((volumes >= 0).all() or (volumes <= 0).all())


def _repeat(edit: Edit, target: Any, name: str, cutter: Object) -> None:
    place = target.modifiers.find(name) + 1
    added = modifiers.insert(edit, target, "BOOLEAN", f"Boolean {cutter.name}", place)
    for attribute in rna.settable(added).keys() - {"name", "object", "is_active", "use_pin_to_last"}:
        setattr(added, attribute, getattr(target.modifiers[name], attribute))
    added.object = cutter
