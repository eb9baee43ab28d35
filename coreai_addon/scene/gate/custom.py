"""What goes by `["name"]` on a struct: custom properties, and the inputs of a node modifier."""

from typing import Any, cast

import bpy
from bpy.types import ID

from ...agent.errors import ToolError
from ...tools.names import quote, unknown
from . import policy, values
from .handles import Handle

HOLDERS: Any = (ID, bpy.types.PoseBone, bpy.types.NodesModifier)
_LONGEST_KEY = 63
_INPUTS = ("Float", "Int", "Bool", "Vector", "Color", "Rotation", "String")
_BLOCK_INPUTS = ("Object", "Collection", "Material", "Image")


def keys(struct: Any) -> list[str]:
    if isinstance(struct, bpy.types.NodesModifier):
        return [socket.name for socket in _inputs(struct)]
    return [key for key in struct.keys() if _is_open(struct, key)] if isinstance(struct, HOLDERS) else []  # noqa: SIM118


def has(struct: Any, key: str) -> bool:
    if isinstance(struct, bpy.types.NodesModifier):
        return any(key in (socket.name, socket.identifier) for socket in _inputs(struct))
    return isinstance(struct, HOLDERS) and key in struct and _is_open(struct, key)


def read(struct: Any, key: str) -> Any:
    if not isinstance(struct, bpy.types.NodesModifier):
        return struct[key]
    identifier = _input(struct, key).identifier
    modifier: Any = struct
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, identifier).value
    return modifier.get(identifier)


def write(struct: Any, key: str, value: Any, is_float: bool) -> None:
    if isinstance(struct, bpy.types.NodesModifier):
        _write_input(struct, _input(struct, key), value)
    elif not _is_open(struct, key) or not 0 < len(values.text(key).encode()) <= _LONGEST_KEY:
        raise ToolError(f"{quote(key)} is reserved, or too long for a custom property. Choose another name.")
    elif value is not None:
        struct[key] = _storable(value, is_float or isinstance(struct.get(key), float))
    elif key in struct:
        del struct[key]
    struct.id_data.update_tag()


def path(struct: Any, key: str) -> str:
    """From its data-block, as a keyframe or a driver names it."""
    if isinstance(struct, bpy.types.NodesModifier):
        key, modifier = _input(struct, key).identifier, cast(Any, struct)
        if hasattr(modifier, "properties"):
            return str(getattr(modifier.properties.inputs, key).path_from_id("value"))
    inner = "" if isinstance(struct, ID) else struct.path_from_id()
    return f'{inner}["{bpy.utils.escape_identifier(key)}"]'


def _is_open(struct: Any, key: str) -> bool:
    """Add-ons, ours too, keep their data in groups, or under names that they have registered."""
    if key.lower().startswith(("_", "coreai", "cycles")) or key in struct.bl_rna.properties:
        return False
    value = struct.get(key)
    return not (hasattr(value, "keys") or isinstance(value, list | bytes))


def _storable(value: Any, is_float: bool) -> Any:
    if isinstance(value, str):
        return values.text(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, values.SEQUENCES) and len(value):
        return [float(number) for number in values.numbers(value, len(value), "A custom property's list")]
    if values.is_number(value):
        return float(value) if is_float or abs(value) >= 2**31 else value
    raise ToolError(
        f"A custom property takes a number, text, a boolean or a list of numbers, not {values.shown(value)}."
    )


def _inputs(modifier: Any) -> list[Any]:
    kinds = [f"NodeSocket{kind}" for kind in (*_INPUTS, *_BLOCK_INPUTS)]
    items = modifier.node_group.interface.items_tree if modifier.node_group else ()
    sockets = [item for item in items if item.item_type == "SOCKET" and item.in_out == "INPUT"]
    return [socket for socket in sockets if socket.socket_type in kinds and policy.is_open(type(socket))]


def _input(modifier: Any, key: str) -> Any:
    for socket in _inputs(modifier):
        if key in (socket.identifier, socket.name):
            return socket
    raise ToolError(unknown("input of this modifier named", key, keys(modifier)))


def _write_input(modifier: Any, socket: Any, value: Any) -> None:
    value = values.accepted(socket.bl_rna.properties["default_value"], value)
    assert not isinstance(value, Handle)
    is_ranged = isinstance(value, int | float) and hasattr(socket, "min_value")
    if is_ranged and not socket.min_value <= value <= socket.max_value:
        raise ToolError(f"{quote(socket.name)} goes from {socket.min_value:g} to {socket.max_value:g}.")
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, socket.identifier).value = value
    elif isinstance(value, list):
        modifier[socket.identifier][:] = value
    else:
        modifier[socket.identifier] = value
