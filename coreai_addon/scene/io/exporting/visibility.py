"""Which objects an export holds: those that both the viewport and a render show."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.types import Collection, Object

from ....tools.names import quote_all
from ...core.view import SceneView
from ...objects import helper_objects

_WITHOUT_SURFACE = ("EMPTY", "CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER", "ARMATURE", "LATTICE")


def shown(view: SceneView, candidates: Iterable[Object]) -> list[Object]:
    """Those of `candidates` that are in sight, and the armatures that deform them."""
    layer, rendered = view.view_layer, view.cached(_rendered)
    wanted = [obj for obj in dict.fromkeys(candidates) if obj in rendered]
    objects = dict.fromkeys(obj for obj in wanted if obj.visible_get(view_layer=layer))
    hidden = (obj for obj in wanted if obj not in objects and not helper_objects.is_helper(obj))
    if names := [obj.name for obj in hidden if has_surface(obj)]:
        view.note(f"Hidden in the viewport, and so left out: {quote_all(names, 4)}.")
    rigs = [skin.object for obj in objects if (skin := skin_of(obj))]
    return list(dict.fromkeys([*objects, *rigs]))


def has_surface(obj: Object) -> bool:
    return obj.type not in _WITHOUT_SURFACE or obj.instance_collection is not None


def skin_of(obj: Any) -> Any:
    """The modifier by which an armature deforms a mesh."""
    skins = (item for item in obj.modifiers if item.type == "ARMATURE" and item.show_render and item.object)
    return next(skins, None) if obj.type == "MESH" else None


def show_as_rendered(objects: Iterable[Any], modifiers: bool) -> None:
    """On the copy: scripts can read only the viewport's evaluation, so it gets a render's switches."""
    queue, seen = list(objects), set()
    for obj in queue:
        for item in obj.modifiers:
            _set(item, "show_viewport", item.show_render and (modifiers or item.type == "ARMATURE"))
        _set(obj, "show_instancer_for_viewport", obj.show_instancer_for_render)
        if (source := obj.instance_collection) and source not in seen:
            seen.add(source)
            queue += (members := list(source.all_objects))
            for inner in [*source.children_recursive, *members]:
                _set(inner, "hide_viewport", inner.hide_render)
    for scene in bpy.data.scenes:
        _set(scene.render, "use_simplify", False)


def _set(struct: Any, attribute: str, value: bool) -> None:
    # Even the same value would throw away a simulation.
    if getattr(struct, attribute) != value:
        setattr(struct, attribute, value)


def _rendered(view: SceneView) -> set[Object]:
    inside = (
        obj for collection in _collections(view.view_layer.layer_collection) for obj in collection.objects
    )
    return {obj for obj in inside if not obj.hide_render and (obj.visible_camera or obj.type == "LIGHT")}


def _collections(layer: Any) -> Iterator[Collection]:
    if not layer.collection.hide_render:
        if not layer.exclude:
            yield layer.collection
        for child in layer.children:
            yield from _collections(child)
