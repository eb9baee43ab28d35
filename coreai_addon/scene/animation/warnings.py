"""Tells the model when keyframes, drivers or constraints will undo what it has just set."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...tools.names import quote, quote_all
from ..core.view import SceneView
from ..nodes import rows
from ..objects import helper_objects
from .fcurves import animated_paths


def note_animated(view: SceneView, obj: bpy.types.Object, *properties: str) -> None:
    for path, cause in animated_paths(obj).items():
        if path.startswith(properties):
            view.note(
                f"{quote(obj.name)} has {cause} on {path}, which override this edit when they next play."
            )


def note_keyed(view: SceneView, obj: bpy.types.Object, what: str, struct: Any, attribute: str) -> None:
    """For a property of one of the object's components."""
    paths = animated_paths(struct.id_data)
    if paths and (cause := paths.get(struct.path_from_id(attribute))):
        view.note(f"{quote(obj.name)} has {cause} on {what}, which override this edit when they next play.")


@contextmanager
def noting_overrides(view: SceneView, obj: bpy.types.Object, block: Any) -> Iterator[None]:
    """Around an edit of `block`, which is `obj` or its data: names the animated values that it changed."""
    paths = animated_paths(block)
    before = {path: _held(block, path) for path in paths}
    yield
    for path, cause in paths.items():
        if _held(block, path) not in (None, before[path]):
            view.note(
                f"{quote(obj.name)} has {cause} on {path}, which override this edit when they next play."
            )


def _held(block: Any, path: str) -> Any:
    try:
        value = block.path_resolve(path)
    except ValueError:
        return None
    return value[:] if hasattr(value, "__len__") else value


def note_constrained(view: SceneView, obj: bpy.types.Object) -> None:
    if curve := rows.curve_of(obj):
        view.note(
            f"The copies of {quote(obj.name)} have not moved: they stand on {quote(curve.name)}. "
            "Move that curve, or give along_curve a height or an aside."
        )
    active = [item.name for item in obj.constraints if item.enabled and item.influence > 0]
    if names := [name for name in active if name != helper_objects.FOLLOW_CONSTRAINT]:
        view.note(f"{quote(obj.name)} has constraints ({quote_all(names)}), which may override this edit.")
