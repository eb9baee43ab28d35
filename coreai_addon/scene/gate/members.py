"""Putting objects and collections into collections, and selecting and hiding objects."""

from contextlib import suppress
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection, Object

from ...agent.errors import ToolError
from ..core import name_index
from ..core.checkpoints import fields
from ..core.refs import Ref
from .guard import Gate
from .handles import Handle
from .values import require


def link_object(gate: Gate, handle: Handle, object: Any) -> None:
    obj, collection = require(object, Object), _collection(gate, handle)
    if any(held == collection for held, _ in gate.edit.relations.collections(obj)):
        raise ToolError(f"{object} is in that collection already.")
    gate.edit.link(gate.edit.touch(obj), collection)


def unlink_object(gate: Gate, handle: Handle, object: Any) -> None:
    obj, collection = require(object, Object), _collection(gate, handle)
    if not any(held == collection for held, _ in gate.edit.relations.collections(obj)):
        raise ToolError(f"{object} is not in that collection. Its users_collection lists where it is.")
    gate.edit.leave_edit_mode([obj])
    gate.edit.unlink(gate.edit.touch(obj), collection)
    name_index.discard(obj.name)
    gate.unlinked.add(Ref(obj))


def link_collection(gate: Gate, handle: Handle, child: Any) -> None:
    parent, inner = _collection(gate, handle), require(child, Collection)
    if inner.is_embedded_data:
        raise ToolError("A scene's own collection cannot go into another.")
    with gate.changing(handle):
        parent.children.link(inner)


def unlink_collection(gate: Gate, handle: Handle, child: Any) -> None:
    parent, inner = _collection(gate, handle), require(child, Collection)
    if inner not in parent.children[:]:
        raise ToolError(f"{child} is not in that collection.")
    gate.edit.leave_edit_mode(inner.all_objects)
    gate.unlinked |= set(map(Ref, inner.all_objects))
    # Blender forgets how each view layer showed it, and can put it back only at the end of the list.
    for obj in list(parent.all_objects):
        gate.edit.journal.keep_layer_state(obj)
    for scene in bpy.data.scenes:
        gate.edit.journal.checkpoint(scene, "view_layers")
        for layer in scene.view_layers:
            active = Ref(layer.active_layer_collection.collection)  # type: ignore[union-attr]
            gate.edit.journal.on_undo(scene, partial(_activate, layer.name, active))
    _keep_children(gate, handle.block, parent)
    with gate.changing(handle):
        parent.children.unlink(inner)


def keep_light_linking(gate: Gate, handle: Handle, linking: Any, state: str) -> str:
    """Before a member is included or excluded, which no checkpoint holds."""
    collection = getattr(handle.block, "collection", handle.block)
    gate.edit.journal.keep_order(collection, handle.block)
    _keep_children(gate, handle.block, collection)
    return state


def _keep_children(gate: Gate, owner: Any, parent: Any) -> None:
    order = dict(zip(map(Ref, parent.children), map(fields.read, parent.collection_children), strict=True))
    gate.edit.journal.on_undo(owner, partial(_put_back, order))


def _put_back(order: dict[Ref[Collection], Any], owner: Any) -> None:
    parent = getattr(owner, "collection", owner)
    wanted = [child for ref in order if (child := ref.get())]
    for place, child in enumerate(wanted):
        if parent.children[: place + 1] != wanted[: place + 1]:
            if child in parent.children[:]:
                parent.children.unlink(child)
            parent.children.link(child)
    for child, entry in zip(parent.children, parent.collection_children, strict=True):
        fields.write(entry, order.get(Ref(child), {}), {})


def _activate(name: str, collection: Ref[Collection], scene: Any) -> None:
    layer = scene.view_layers.get(name)
    reached = [layer.layer_collection] if layer else []
    for each in reached:
        reached += each.children
        if each.collection == collection.get():
            layer.active_layer_collection = each
            return


def select_set(gate: Gate, handle: Handle, state: Any) -> None:
    _shown(gate, handle).select_set(bool(state), view_layer=gate.edit.view_layer)


def hide_set(gate: Gate, handle: Handle, state: Any) -> None:
    _shown(gate, handle).hide_set(bool(state), view_layer=gate.edit.view_layer)


def make_active(gate: Gate, handle: Handle, value: Any) -> None:
    layer = gate.edit.view_layer
    if handle.parent is None or handle.parent.get() != layer:
        raise ToolError("Only the active object of bpy.context.view_layer can be set.")
    obj = None if value is None else _shown(gate, value)
    if active := layer.objects.active:
        gate.edit.leave_edit_mode([active] if active != obj else [])
        gate.edit.journal.keep_layer_state(active, changing=True)
    with suppress(RuntimeError):
        layer.objects.active = obj
    if layer.objects.active != obj:
        raise ToolError(f"{value} is not in the view layer, and so cannot be active.")


def _shown(gate: Gate, handle: Any) -> Any:
    obj = require(handle, Object)
    if not gate.edit.relations.collections(obj):
        raise ToolError(f"{handle} is not in the view layer. Link it to a collection of the scene first.")
    gate.edit.journal.keep_layer_state(obj, changing=True)
    return obj


def _collection(gate: Gate, handle: Handle) -> Any:
    assert handle.parent is not None
    collection, block = handle.parent.get(), handle.block
    worlds = [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]
    if any(collection in (world.collection, world.constraints) for world in worlds):
        raise ToolError("That collection holds the rigid bodies. Use coreai_component_add and _remove.")
    if block.library or block.override_library or (collection.is_embedded_data and block != gate.edit.scene):
        raise ToolError(f"{handle.parent} belongs to a library or to another scene.")
    return collection
