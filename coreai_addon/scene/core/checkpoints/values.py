"""Turns single values and custom properties into plain data, and back."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import ID, bpy_struct

from ..refs import Ref
from .state import State


@dataclass(frozen=True)
class Inside:
    """A struct within a data-block, such as an action's slot. Without `block`, within the pointer's own."""

    block: Ref[Any] | None
    path: str


def is_block_type(rna: Any) -> bool:
    return issubclass(getattr(bpy.types, rna.identifier, object), ID)


def frozen(value: Any, holder: Any) -> Any:
    """`value`, which `holder` has, without any reference into Blender's memory."""
    if value is None or isinstance(value, str | bytes | int | float | set):
        return value
    if isinstance(value, ID):
        return Ref(value)
    if isinstance(value, bpy_struct):
        with suppress(ValueError):  # Blender knows no path to a few structs.
            block = value.id_data
            return Inside(None if block == holder.id_data else Ref(block), value.path_from_id())
        return None
    if hasattr(value, "items"):
        return {key: frozen(item, holder) for key, item in value.items()}
    if hasattr(value, "col"):
        # RNA reads a nested sequence column by column.
        return tuple([column[:] for column in value.col])
    return tuple(frozen(item, holder) for item in value)


def thawed(value: Any, holder: Any) -> Any:
    if isinstance(value, Ref):
        return value.get()
    if isinstance(value, Inside):
        return (block := value.block.get() if value.block else holder.id_data) and block.path_resolve(
            value.path
        )
    if isinstance(value, dict):
        return {key: thawed(item, holder) for key, item in value.items()}
    return [thawed(item, holder) for item in value] if isinstance(value, tuple) else value


def takes_custom(struct: Any) -> bool:
    # Those of a property group are its RNA properties over again.
    with suppress(TypeError):
        return struct.keys() is not None and isinstance(struct, _HOLD_CUSTOM)
    return False


_HOLD_CUSTOM = (ID, bpy.types.Bone, bpy.types.PoseBone, bpy.types.NodesModifier, bpy.types.Node)


def read_custom(struct: Any) -> State:
    """Each custom property's value, with its range and tooltip."""
    state = {}
    for key, value in struct.items():
        # Before Blender 5, add-ons keep their settings here.
        if key not in struct.bl_rna.properties:
            state[key] = frozen(value, struct), _interface(struct, key)
    return state


def write_custom(struct: Any, wanted: State) -> None:
    now = read_custom(struct)
    for key in now.keys() - wanted.keys():
        del struct[key]
    for key, (value, interface) in wanted.items():
        if now.get(key) != (value, interface):
            struct[key] = thawed(value, struct)
            if interface and interface != _interface(struct, key):
                struct.id_properties_ui(key).update(**interface)
    struct.id_data.update_tag()


def _interface(struct: Any, key: str) -> State | None:
    with suppress(TypeError):  # A group of properties has none.
        return dict(struct.id_properties_ui(key).as_dict())
    return None
