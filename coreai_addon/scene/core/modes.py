"""Objects in Edit Mode, whose geometry lives outside their data-block until the mode ends."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy
from bpy.types import Object


def leave_edit_mode(objects: Iterable[Object]) -> bool:
    """Return to Object Mode, keeping the user's edits, if one of `objects` is in another mode."""
    if all(obj.mode == "OBJECT" for obj in objects):
        return False
    _set_mode("OBJECT")
    return True


def return_to(obj: Object | None, mode: str) -> None:
    """Put `obj` back into `mode`, unless the user has gone on to another object or mode."""
    layer: Any = bpy.context.view_layer
    if obj and obj == layer.objects.active and obj.mode == "OBJECT":
        _set_mode(mode)
        if mode == "EDIT" and obj.type == "ARMATURE":
            for rig in (each for each in layer.objects if each.mode == "EDIT"):
                _release_ends(rig.data)


def _release_ends(armature: Any) -> None:
    """In Blender 5, a bone that was deselected outside Edit Mode comes back with both its ends selected."""
    for bone in armature.edit_bones:
        if bone.select_head and bone.select_tail and not bone.select:
            bone.select_head = False
            bone.select_tail = any(child.select and child.use_connect for child in bone.children)


def return_together(active: Object, mode: str, others: Collection[Object | None]) -> bool:
    """Put `active` back into `mode` with just those others, and say whether it is there."""
    layer: Any = bpy.context.view_layer
    if active == layer.objects.active and active.visible_get():
        # Blender takes all that is selected into the mode.
        outside = set(layer.objects.selected) - {active, *others}
        for obj in outside:
            obj.select_set(False)
        # An object that has been converted may have no such mode.
        with suppress(RuntimeError, TypeError):
            return_to(active, mode)
        for obj in outside:
            obj.select_set(True)
    return active.mode == mode


@contextmanager
def editing(obj: Object) -> Iterator[None]:
    """Edit Mode on an object that is in no scene. The selection and the user's own mode come back after."""
    context: Any = bpy.context
    layer = context.view_layer
    active, selected = layer.objects.active, layer.objects.selected[:]
    mode = active.mode if active else "OBJECT"
    _set_mode("OBJECT")
    context.scene.collection.objects.link(obj)
    try:
        for other in selected:
            other.select_set(False)
        layer.objects.active = obj
        _set_mode("EDIT")
        yield
    finally:
        _set_mode("OBJECT")
        context.scene.collection.objects.unlink(obj)
        for other in selected:
            other.select_set(True)
        layer.objects.active = active
        _set_mode(mode)


@contextmanager
def alone(obj: Object) -> Iterator[None]:
    """Operators act on `obj`, in a scene of its own: each of them updates the whole scene that it is in.

    Set no mode within it. Blender 5 crashes on that.
    """
    scene: Any = bpy.data.scenes.new("Alone")
    try:
        scene.collection.objects.link(obj)
        layer = scene.view_layers[0]
        layer.objects.active = obj
        obj.select_set(True, view_layer=layer)
        layer.update()
        # A window would answer these from the scene that it shows.
        own: dict[str, Any] = dict.fromkeys(("object", "active_object"), obj)
        own |= {"selected_editable_objects": [obj], "edit_object": obj if obj.mode == "EDIT" else None}
        with bpy.context.temp_override(scene=scene, view_layer=layer, **own):
            yield
    finally:
        bpy.data.scenes.remove(scene)


def _set_mode(mode: Any) -> None:
    manager = bpy.context.window_manager
    window = bpy.context.window or (manager.windows[0] if manager and manager.windows else None)
    with bpy.context.temp_override(window=window):
        if bpy.ops.object.mode_set.poll():  # type: ignore[call-arg]
            bpy.ops.object.mode_set(mode=mode)
