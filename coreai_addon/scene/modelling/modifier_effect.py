"""Tells whether a change to the modifiers shows, since Blender ignores an incomplete one in silence."""

from typing import Any

import numpy as np

from ...tools.names import quote
from ..core import cost, rna
from ..core.edit import Edit
from . import true_scale

# Each look updates the scene, so a script that changes thousands is told only of the first few.
_MOST_LOOKS = 40
SURFACES = ("MESH", "CURVE", "FONT", "SURFACE")
_SIMULATING = ("CLOTH", "COLLISION", "SOFT_BODY")
_FOLLOWING = {"LATTICE": "the lattice's points", "ARMATURE": "the pose", "HOOK": "its moves"}
# To the other kinds, no vertex group means the whole mesh.
_NEEDING_GROUP = ("MASK", "LAPLACIANDEFORM", "VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_PROXIMITY")
_OPTIONAL = ("auxiliary_target", "texture_coords_object", "mirror_object", "origin", "start_cap", "end_cap")
_FEW_OBJECTS, _FEW_FACES = 1000, 20_000
Look = tuple[int, int, int]


def look(edit: Edit, obj: Any, only_if_quick: bool = False) -> Look | None:
    """How many vertices `obj` shows, and hashes of them and of their shading. None where not known."""
    if only_if_quick and not _is_quick(edit, obj):
        return None
    looks = edit.cached(_looks)
    looks.append(obj.name)
    if obj.type not in SURFACES or obj.mode == "EDIT" or (edit.in_script and len(looks) > _MOST_LOOKS):
        return None
    edit.view_layer.update()
    shown = obj.evaluated_get(edit.view_layer.depsgraph)
    if not shown.is_evaluated or any(each.type == "NODES" and _may_instance(each) for each in obj.modifiers):
        return None
    try:
        mesh = shown.to_mesh()
        if mesh is None:
            return None
        parts = []
        for items, name in ((mesh.vertices, "co"), (mesh.corner_normals, "vector")):
            items.foreach_get(name, numbers := np.empty(3 * len(items), np.float32))
            parts.append(numbers.round(5) + 0)
        places = np.sort(parts[0].reshape(-1, 3), axis=0)
        return len(mesh.vertices), hash(places.tobytes()), hash(np.concatenate(parts).tobytes())
    finally:
        shown.to_mesh_clear()


def note(edit: Edit, modifier: Any, before: Look | None, only_if_quick: bool = False) -> None:
    if not (modifier.show_viewport or modifier.show_render):
        edit.note(f"The modifier {quote(modifier.name)} is switched off, so this does not show.")
        return
    after = look(edit, modifier.id_data, only_if_quick) if before else None
    if before is None or after is None:
        return
    if before[0] and not after[0]:
        edit.note(f"Nothing is left of {quote(modifier.id_data.name)} now. Change {quote(modifier.name)}.")
    elif _is_same(before, after, modifier) and modifier.show_viewport and modifier.type not in _SIMULATING:
        edit.note(f"The shape looks as it did.{_cause(modifier)}")


def _is_quick(edit: Edit, obj: Any) -> bool:
    """A script builds in steps, so its cutter may not be in place yet, and each look would slow it."""
    return not edit.in_script and len(edit.scene.objects) <= _FEW_OBJECTS and cost.faces(obj) <= _FEW_FACES


def _is_same(before: Look, after: Look, modifier: Any) -> bool:
    """A boolean may number the vertices anew, and a bevel shade them anew, where it does nothing else."""
    return before == after or (modifier.type in ("BOOLEAN", "BEVEL") and before[:2] == after[:2])


def _cause(modifier: Any) -> str:
    if modifier.type == "BOOLEAN" and modifier.object and modifier.operation == "DIFFERENCE":
        return f" To cut, {quote(modifier.object.name)} must reach into it."
    if modifier.type == "ARRAY":
        return ""
    empty = [name for name in _needed(modifier) if not getattr(modifier, name)]
    causes = [f" These properties are empty: {', '.join(empty)}."] if empty else []
    if modifier.type in _FOLLOWING and not empty:
        leader, motion = quote(modifier.object.name), _FOLLOWING[modifier.type]
        return f" That is right while {leader} is at rest: it follows {motion}."
    if not getattr(modifier, "is_bound", getattr(modifier, "is_bind", True)):
        causes.append(" It is not bound: the user can press Bind on it.")
    return "".join(causes)


def _needed(modifier: Any) -> list[str]:
    """The properties without which it may do nothing."""
    pointers = (name for name, prop in rna.settable(modifier).items() if prop.type == "POINTER")
    needed = [name for name in pointers if name not in _OPTIONAL]
    if modifier.type == "HOOK" and not modifier.vertex_group:
        needed.append("vertex_indices")
    return [*needed, "vertex_group"] if modifier.type in _NEEDING_GROUP else needed


def _may_instance(modifier: Any) -> bool:
    """Instances are no part of the mesh."""
    return bool(modifier.node_group and not true_scale.role(modifier))


def _looks(edit: Edit) -> list[str]:
    return []
