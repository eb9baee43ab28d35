"""What geometry nodes have made of an object, for a model that cannot see it."""

from typing import Any

import bpy

from ...tools.names import quote
from ..core.view import SceneView

_PARTS = {"polygons": "faces", "vertices": "vertices", "curves": "curves", "points": "points"}


def describe(view: SceneView, obj: Any, modifier: str) -> str:
    """Only after its trial, since this evaluates it."""
    layer = view.view_layer
    layer.update()
    if not obj.visible_get(view_layer=layer):
        return ""
    counts, instances = dict.fromkeys(_PARTS.values(), 0), 0
    graph: Any = layer.depsgraph
    for each in graph.object_instances:
        if each.is_instance and each.parent.original == obj:
            # Blender lists the object's own curves and points as instances too.
            if each.object.type in ("CURVES", "POINTCLOUD") and each.persistent_id[1] == 2**31 - 1:
                _count(each.object.data, counts)
            else:
                instances += 1
        elif not each.is_instance and each.object.original == obj:
            _count(each.object.data, counts)
            if counts["faces"] and obj.active_material and not any(each.object.data.materials):
                view.note("What the nodes make does not wear the object's material. Add a Set Material node.")
    for warning in getattr(obj.modifiers.get(modifier), "node_warnings", ()):
        view.note(f"Blender says of the nodes: {quote(warning.message)}")
    if made := [f"{count:,} {what}" for what, count in (counts | {"instances": instances}).items() if count]:
        return f"{quote(obj.name)} now has {', '.join(made)}."
    view.note(f"{quote(obj.name)} is now empty: no geometry reaches the output.")
    return ""


def _count(data: Any, counts: dict[str, int]) -> None:
    for attribute, what in _PARTS.items() if not isinstance(data, bpy.types.Curve) else ():
        counts[what] += len(getattr(data, attribute, ()))
