"""The few lines about the scene that open each turn. Their length does not grow with the scene."""

import heapq
from collections import Counter
from itertools import filterfalse

from bpy.types import Object

from ...agent import jsondata
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools.colors import html
from ...tools.names import quote, quote_all
from ..core.refs import alive
from ..core.view import SceneView
from ..objects import bounds, helper_objects

_NEAREST = 12
_SELECTED = 8
_PARTS_MEASURED = 200


def summarise(view: SceneView) -> Steps[str]:
    scene, layer = view.scene, view.view_layer
    layer.update()
    yield None
    active = layer.objects.active
    selected = layer.objects.selected[:]
    names = [obj.name for obj in selected]
    centre = (active.matrix_world if active else scene.cursor.matrix).to_translation()
    kinds: Counter[str] = Counter()
    distances: dict[Object, float] = {}
    for obj in scene.objects[:]:
        yield None
        if alive(obj) and not helper_objects.is_helper(obj):
            kinds[obj.type.lower()] += 1
            distances[obj] = (obj.matrix_world.translation - centre).length_squared
    yield None
    if not distances:
        return f"Scene {quote(scene.name)} is empty."
    first = [obj for obj in (active, *selected[:_SELECTED]) if obj is not None and obj in distances]
    shown = list(dict.fromkeys([*first, *heapq.nsmallest(_NEAREST, distances, key=distances.__getitem__)]))
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    lines = [
        f"Scene {quote(scene.name)}, frame {scene.frame_current}: {len(distances):,} objects ({counts}).",
        f"Active: {quote(active.name) if active and alive(active) else 'none'}. "
        f"Selected: {quote_all(names, _SELECTED) or 'none'}.",
        "Objects, in world space:" if len(distances) <= _NEAREST else "The nearest, in world space:",
    ]
    for obj in shown[:_NEAREST]:
        yield None
        if alive(obj):
            lines.append(jsondata.dumps(_row(view, obj)))
    return "\n".join(lines)


def _row(view: SceneView, obj: Object) -> JsonObject:
    row: JsonObject = {"name": obj.name, "type": obj.type.lower()}
    row["position"] = view.space.point_out(obj.matrix_world.translation)
    parts = view.relations.family(obj) if obj.type == "EMPTY" else [obj]
    if len(parts) <= _PARTS_MEASURED and (box := bounds.box(filterfalse(helper_objects.is_helper, parts))):
        row["size"] = view.space.point_out(box.size)
    if obj.active_material:
        row["color"] = html(obj.active_material.diffuse_color[:])
    if obj.parent:
        row["parent"] = obj.parent.name
    if not obj.visible_get(view_layer=view.view_layer):
        row["hidden"] = True
    return row
