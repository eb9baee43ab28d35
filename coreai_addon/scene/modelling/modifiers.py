"""An object's modifier stack: where ours go in it, and how heavy it may get."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby
from typing import Any

import numpy as np
from bpy.types import BooleanModifier, Object, RemeshModifier

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core import cost, overrides
from ..core.checkpoints.lists import object_of
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import hierarchy
from . import hooks, self_overlap, true_scale
from .true_scale import APPLY, RESTORE, SMOOTH_AND_RESTORE

MOST_FACES = 1_000_000
# The exact solver is far slower for each face than the other modifiers are.
MOST_BOOLEAN_FACES = 100_000
_MOST_BOOLEAN_LAYERS = 10
_SKIN_RADII = (0.25, 0.25)
NORMALS = "Bevel Normals"
DETAIL = "Displace Detail"
# These have lengths or angles that a scale would stretch.
_MEASURING = (
    *("ARRAY", "BEVEL", "DISPLACE", "SOLIDIFY", "REMESH", "SCREW", "SIMPLE_DEFORM"),
    *("WAVE", "WELD", "WIREFRAME"),
)
# These do the same at any scale. The rest relate the mesh to another object, and need it as that sees it.
_INDIFFERENT = ("SUBSURF", "DECIMATE", "TRIANGULATE", "SMOOTH", "BUILD", "MASK")
# The faces that these make need shading, if there is a bevel.
_CUTTING = ("BOOLEAN", "MIRROR")
_OF_NORMALS = ("WEIGHTED_NORMAL", "NORMAL_EDIT", "DATA_TRANSFER")


def add(edit: Edit, obj: Object, kind: str, name: str) -> Any:
    """A new modifier, after those that are there. Its lengths are true whatever the object's scale."""
    if obj.type != "MESH" or kind in _OF_NORMALS:
        return insert(edit, obj, kind, name, len(obj.modifiers))
    if kind == "BEVEL" and NORMALS not in obj.modifiers:
        # Normals weighted by area are the only kind that an uneven scale leaves right.
        normals = insert(edit, obj, "WEIGHTED_NORMAL", NORMALS, len(obj.modifiers))
        normals.keep_sharp = normals.use_face_influence = True
    bevelled = NORMALS in obj.modifiers
    end = obj.modifiers.find(NORMALS) if bevelled else len(obj.modifiers)
    # One that the user has put after the normals comes before the new one too.
    if bevelled and any(each.type not in _OF_NORMALS for each in obj.modifiers[end:]):
        if overrides.is_from_library(obj.modifiers[NORMALS]):
            end = len(obj.modifiers)
        else:
            edit.journal.checkpoint(obj, "modifiers")
            _move(obj, NORMALS, end := len(obj.modifiers) - 1)
    if kind not in _MEASURING + _INDIFFERENT:
        modifier = insert(edit, obj, kind, name, end)
        if bevelled and kind in _CUTTING:
            _open_pair(edit, obj, end + 1, smooth=True)
        return modifier
    if end and true_scale.role(obj.modifiers[end - 1]) in (RESTORE, SMOOTH_AND_RESTORE):
        if bevelled:
            _become(edit, obj.modifiers[end - 1], SMOOTH_AND_RESTORE)
        return insert(edit, obj, kind, name, end - 1)
    if kind in _INDIFFERENT:
        return insert(edit, obj, kind, name, end)
    _open_pair(edit, obj, end, smooth=bevelled)
    return insert(edit, obj, kind, name, end + 1)


def own(obj: Object) -> list[Any]:
    """The stack, without those that only serve the others."""
    return [each for each in obj.modifiers if each.name != NORMALS and not true_scale.role(each)]


def at_true_size(obj: Object) -> set[str]:
    """The names of the modifiers that see the mesh with its scale applied."""
    names, is_applied = set(), False
    for each in obj.modifiers:
        if role := true_scale.role(each):
            is_applied = role == APPLY
        elif is_applied:
            names.add(each.name)
    return names


def reorder(edit: Edit, obj: Object, modifier: Any, index: int) -> None:
    """Move `modifier` to a place among `own`. Each goes on measuring as it did."""
    now = [each.name for each in own(obj)]
    wanted = [name for name in now if name != modifier.name]
    wanted.insert(index, modifier.name)
    if wanted == now:
        return
    for each in (modifier, *filter(true_scale.role, obj.modifiers)):
        overrides.require_local(each, "Leave index out")
    scaled = at_true_size(obj)
    for each in [each for each in obj.modifiers if true_scale.role(each)]:
        _remove(edit, obj, each)
    edit.journal.checkpoint(obj, "modifiers")
    for place, name in enumerate(wanted):
        _move(obj, name, place)
    if [each.name for each in own(obj)] != wanted:
        raise ToolError("Blender keeps a pinned modifier last, and one that needs the original mesh first.")
    runs = [list(run) for is_scaled, run in groupby(wanted, scaled.__contains__) if is_scaled]
    bevelled = False
    for run in runs:
        bevelled |= NORMALS in obj.modifiers and any(obj.modifiers[name].type == "BEVEL" for name in run)
        _open_pair(edit, obj, obj.modifiers.find(run[0]), bevelled, around=len(run))
    after = wanted[wanted.index(runs[-1][-1]) + 1 :] if bevelled else []
    if cuts := [name for name in after if obj.modifiers[name].type in _CUTTING]:
        _open_pair(edit, obj, obj.modifiers.find(cuts[-1]) + 1, smooth=True)


def remove(edit: Edit, obj: Object, modifier: Any) -> None:
    """Remove `modifier`, with those that only served it."""
    _remove(edit, obj, modifier)
    if any(other.type == "BEVEL" for other in obj.modifiers):
        return
    if (normals := obj.modifiers.get(NORMALS)) and not overrides.is_from_library(normals):
        _remove(edit, obj, normals)
    for first, second in reversed(list(zip(obj.modifiers, obj.modifiers[1:], strict=False))):
        if true_scale.role(second) == SMOOTH_AND_RESTORE:
            _become(edit, second, RESTORE)
        is_idle = (true_scale.role(first), true_scale.role(second)) == (APPLY, RESTORE)
        if is_idle and not any(map(overrides.is_from_library, (first, second))):
            _remove(edit, obj, second)
            remove(edit, obj, first)
            return


def is_cutter(view: SceneView, obj: Object) -> bool:
    """Whether it is only there for a boolean. In a render it would plug its own hole."""
    return obj.display_type in ("WIRE", "BOUNDS") and any(
        isinstance(struct, BooleanModifier) for struct, _ in view.relations.pointers(obj)
    )


@contextmanager
def limited(edit: Edit, obj: Object) -> Iterator[None]:
    """Around a change to the stack. Refuses, before Blender evaluates it, what would be too heavy."""
    with edit.budget.changing(obj):
        yield
        require_light(edit, obj)


def require_light(view: SceneView, obj: Object) -> None:
    _require(obj, cost.faces(obj), MOST_FACES, "from modifiers")
    require_quick_booleans(view, obj)
    for each in obj.modifiers:
        if isinstance(each, RemeshModifier) and each.mode == "VOXEL" and obj.type == "MESH":
            _require_coarse_voxels(view, obj, each)


def _require_coarse_voxels(view: SceneView, obj: Any, remesh: Any) -> None:
    """The trial would find this out too, but only after many seconds."""
    obj.data.polygons.foreach_get("area", areas := np.empty(len(obj.data.polygons), np.float32))
    is_scaled = remesh.name in at_true_size(obj)
    # To ask for the world matrix might have Blender evaluate the modifier.
    volume = math.prod(each.matrix_basis.determinant() for each in (obj, *hierarchy.ancestors(obj)))
    stretch = abs(volume) ** (2 / 3) if is_scaled else 1
    if remesh.voxel_size < (finest := math.sqrt(areas.sum() * stretch / MOST_FACES)):
        raise ToolError(
            f"Such small voxels would give {quote(obj.name)} over {MOST_FACES:,} faces. "
            f"Use a voxel_size well above {finest / view.space.metre:.2g}."
        )


def require_quick_booleans(view: SceneView, obj: Object) -> None:
    """For the booleans that `obj` has, and those that it is the cutter of."""
    pointers = view.relations.pointers(obj) if obj.display_type == "WIRE" else ()
    structs: list[Any] = [*obj.modifiers, *(struct for struct, _ in pointers)]
    booleans: list[Any] = [each for each in structs if isinstance(each, BooleanModifier) and each.object]
    for target, last in {boolean.id_data: boolean for boolean in booleans}.items():
        _require(target, cost.faces(target, until=last), MOST_BOOLEAN_FACES, "for a boolean")
        if target == obj:
            _require_no_pile(obj, last)
            _require_no_pile(last.object)
    if pointers:
        _require_no_pile(obj)


def _require_no_pile(obj: Object, until: Any = None) -> None:
    if obj.type == "MESH" and (layers := self_overlap.layers(obj, until)) > _MOST_BOOLEAN_LAYERS:
        raise ToolError(
            f"{quote(obj.name)} overlaps itself about {layers:,} deep, and the limit for a boolean is "
            f"{_MOST_BOOLEAN_LAYERS}. Use one longer shape, or an array whose step is longer than a copy."
        )


def _require(obj: Object, count: int, most: int, purpose: str) -> None:
    if count > most:
        raise ToolError(
            f"{quote(obj.name)} would have about {count:,} faces, and the limit {purpose} is {most:,}. "
            "Use fewer levels, segments or copies."
        )


def _open_pair(edit: Edit, obj: Object, index: int, smooth: bool, around: int = 0) -> None:
    closing = SMOOTH_AND_RESTORE if smooth else RESTORE
    for offset, name, role in ((0, APPLY, APPLY), (around + 1, RESTORE, closing)):
        modifier = insert(edit, obj, "NODES", name, index + offset)
        modifier.node_group = true_scale.group(edit, role)
        modifier.show_expanded = False


def insert(edit: Edit, obj: Object, kind: Any, name: str, index: int) -> Any:
    edit.journal.checkpoint(obj, "modifiers")
    modifier = None
    with suppress(RuntimeError):
        modifier = obj.modifiers.new(name, kind)
    if modifier is None:
        if any(each.type == kind for each in obj.modifiers):
            why = "it may have only one"
        elif obj.type in ("CURVE", "FONT", "SURFACE"):
            why = "it is no mesh. join makes a mesh of it"
        elif obj.type == "GREASEPENCIL":
            why = "its kinds start with grease_pencil_"
        else:
            why = f"it is not for an object of type {obj.type.lower()}"
        raise ToolError(f"{quote(obj.name)} takes no such modifier: {why}.")
    name = modifier.name
    _move(obj, name, index)
    modifier.show_expanded = name != NORMALS
    return modifier


def _remove(edit: Edit, obj: Object, modifier: Any) -> None:
    overrides.require_local(modifier)
    for block in filter(None, (getattr(modifier, name, None) for name in ("texture", "node_group"))):
        edit.journal.remove_if_unused_on_commit(block)
    # Its drivers go with it.
    edit.journal.checkpoint(obj, "modifiers", "animation_data")
    if modifier.type == "HOOK":
        hooks.keep(edit, modifier)
    with ExitStack() as keepers:
        if modifier.type == "SKIN" and _has_shaped_skin(obj.data):
            # Blender frees the mesh's radii with the last Skin modifier that uses them.
            keepers.enter_context(object_of(obj.data)).modifiers.new("Skin", "SKIN")
        obj.modifiers.remove(modifier)
    edit.relations.pointers_changed()


def _has_shaped_skin(mesh: Any) -> bool:
    points = (pair for layer in mesh.skin_vertices for pair in enumerate(layer.data))
    return any(
        each.radius[:] != _SKIN_RADII or each.use_loose or each.use_root != (number == 0)
        for number, each in points
    )


def _become(edit: Edit, modifier: Any, role: str) -> None:
    if modifier.node_group:
        edit.journal.remove_if_unused_on_commit(modifier.node_group)
    edit.journal.set(modifier, "node_group", true_scale.group(edit, role))


def _move(obj: Object, name: str, index: int) -> None:
    if (now := obj.modifiers.find(name)) != index:
        with suppress(RuntimeError):  # Blender keeps a few modifiers, such as pinned ones, in their place.
            obj.modifiers.move(now, index)
