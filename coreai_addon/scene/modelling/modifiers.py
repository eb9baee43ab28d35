"""An object's modifier stack: where ours go in it, and how heavy it may get."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from bpy.types import BooleanModifier, Object

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core import cost
from ..core.edit import Edit
from ..core.view import SceneView
from . import self_overlap, true_scale
from .true_scale import APPLY, RESTORE, SMOOTH_AND_RESTORE

MOST_FACES = 1_000_000
# The exact solver is far slower for each face than the other modifiers are.
MOST_BOOLEAN_FACES = 100_000
_MOST_BOOLEAN_LAYERS = 10
NORMALS = "Bevel Normals"
# These relate the mesh to another object, so they need it as that object sees it.
_UNSCALED = ("BOOLEAN", "MIRROR")


def add(edit: Edit, obj: Object, kind: str, name: str) -> Any:
    """A new modifier, after those that are there. Its lengths are true whatever the object's scale."""
    if kind == "BEVEL" and NORMALS not in obj.modifiers:
        # Normals weighted by area are the only kind that an uneven scale leaves right.
        normals = _insert(edit, obj, "WEIGHTED_NORMAL", NORMALS, len(obj.modifiers))
        normals.keep_sharp = normals.use_face_influence = True
    bevelled = NORMALS in obj.modifiers
    end = obj.modifiers.find(NORMALS) if bevelled else len(obj.modifiers)
    if kind in _UNSCALED:
        modifier = _insert(edit, obj, kind, name, end)
        if bevelled:
            _open_pair(edit, obj, end + 1, smooth=True)
        return modifier
    if end and true_scale.role(obj.modifiers[end - 1]) in (RESTORE, SMOOTH_AND_RESTORE):
        if bevelled:
            _become(edit, obj.modifiers[end - 1], SMOOTH_AND_RESTORE)
        return _insert(edit, obj, kind, name, end - 1)
    if kind == "SUBSURF":
        return _insert(edit, obj, kind, name, end)
    _open_pair(edit, obj, end, smooth=bevelled)
    return _insert(edit, obj, kind, name, end + 1)


def remove(edit: Edit, obj: Object, modifier: Any) -> None:
    """Remove `modifier`, with those that only served it."""
    _remove(edit, obj, modifier)
    if any(other.type == "BEVEL" for other in obj.modifiers):
        return
    if normals := obj.modifiers.get(NORMALS):
        _remove(edit, obj, normals)
    for first, second in reversed(list(zip(obj.modifiers, obj.modifiers[1:], strict=False))):
        if true_scale.role(second) == SMOOTH_AND_RESTORE:
            _become(edit, second, RESTORE)
        if (true_scale.role(first), true_scale.role(second)) == (APPLY, RESTORE):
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
        _require(obj, cost.faces(obj), MOST_FACES, "from modifiers")
        require_quick_booleans(edit, obj)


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


def _open_pair(edit: Edit, obj: Object, index: int, smooth: bool) -> None:
    for offset, (name, role) in enumerate(
        [(APPLY, APPLY), (RESTORE, SMOOTH_AND_RESTORE if smooth else RESTORE)]
    ):
        modifier = _insert(edit, obj, "NODES", name, index + offset)
        modifier.node_group = true_scale.group(edit, role)
        modifier.show_expanded = False


def _insert(edit: Edit, obj: Object, kind: Any, name: str, index: int) -> Any:
    edit.journal.checkpoint(obj, "modifiers")
    modifier = obj.modifiers.new(name, kind)
    name = modifier.name
    _move(obj, name, index)
    modifier.show_expanded = name != NORMALS
    return modifier


def _remove(edit: Edit, obj: Object, modifier: Any) -> None:
    for block in filter(None, (getattr(modifier, name, None) for name in ("texture", "node_group"))):
        edit.journal.remove_if_unused_on_commit(block)
    # Its drivers go with it.
    edit.journal.checkpoint(obj, "modifiers", "animation_data")
    obj.modifiers.remove(modifier)
    edit.relations.pointers_changed()


def _become(edit: Edit, modifier: Any, role: str) -> None:
    if modifier.node_group:
        edit.journal.remove_if_unused_on_commit(modifier.node_group)
    edit.journal.set(modifier, "node_group", true_scale.group(edit, role))


def _move(obj: Object, name: str, index: int) -> None:
    if (now := obj.modifiers.find(name)) != index:
        with suppress(RuntimeError):  # Blender keeps a few modifiers, such as pinned ones, in their place.
            obj.modifiers.move(now, index)
