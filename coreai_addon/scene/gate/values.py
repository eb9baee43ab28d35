"""Checks a value against RNA's description of a property or a parameter, and converts it."""

import math
from typing import Any

import bpy
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from ...agent.errors import ToolError
from ...tools.names import quote_all
from .handles import Handle

SEQUENCES: Any = (list, tuple, Vector, Euler, Quaternion, Color, Matrix)
_LARGEST = 1e12
_LONGEST_TEXT = 100_000


def accepted(prop: Any, value: Any, length: int = 0) -> Any:
    """`value` as Blender takes it. `length` is that of an array whose description does not tell."""
    if getattr(prop, "is_array", False):
        return _array(prop, value, length or prop.array_length)
    if prop.type == "POINTER":
        struct = value.get() if isinstance(value, Handle) else value
        wanted = getattr(bpy.types, prop.fixed_type.identifier, ())
        if isinstance(struct, wanted) or (struct is None and not prop.is_never_none):
            return struct
    elif prop.type == "ENUM" and prop.is_enum_flag:
        names = [value] if isinstance(value, str) else value
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return set(names)
    elif prop.type in ("STRING", "ENUM"):
        if isinstance(value, str):
            return text(value)
    else:
        return scalar(prop, value)
    raise _wrong(prop, value)


def require(value: Any, kind: Any) -> Any:
    struct = value.get() if isinstance(value, Handle) else value
    if not isinstance(struct, kind):
        raise ToolError(f"Expected a {kind.__name__}, and got {shown(value)}.")
    return struct


def text(value: Any) -> str:
    if not isinstance(value, str) or "\0" in value or len(value) > _LONGEST_TEXT:
        raise ToolError(f"Expected text of up to {_LONGEST_TEXT:,} characters, and got {shown(value)}.")
    return value


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _LARGEST and math.isfinite(value)


def numbers(value: Any, length: int, what: str) -> list[float]:
    if not (isinstance(value, SEQUENCES) and len(value) == length and all(map(is_number, value[:]))):
        raise ToolError(f"{what} takes {length} numbers, not {shown(value)}.")
    return list(value[:])


def indices(value: Any, count: int, what: str) -> list[int]:
    if not isinstance(value, list) or any(type(at) is not int or not 0 <= at < count for at in value):
        raise ToolError(f"{what} takes a list of indices from 0 to {count - 1}, not {shown(value)}.")
    return value


def type_of(prop: Any) -> str:
    """What a property takes, in a few words."""
    if prop.type in ("POINTER", "COLLECTION"):
        return ("list of " if prop.type == "COLLECTION" else "") + str(prop.fixed_type.identifier)
    if prop.type == "ENUM":
        names = [item.identifier for item in prop.enum_items_static]
        return f"{'any' if prop.is_enum_flag else 'one'} of {quote_all(names, 30)}" if names[1:] else "name"
    words = {"FLOAT": "number", "INT": "integer", "BOOLEAN": "boolean", "STRING": "text"}[prop.type]
    if getattr(prop, "is_array", False):
        words = f"{prop.array_length or 'several'} {words}s"
    if prop.type in ("FLOAT", "INT") and not _is_factor(prop):
        words += f" from {prop.hard_min:g}" if prop.hard_min > -1e9 else ""
        words += f" up to {prop.hard_max:g}" if prop.hard_max < 1e9 else ""
        words += " in radians" if prop.unit == "ROTATION" else ""
    return words


def shown(value: Any) -> str:
    if isinstance(value, Handle):
        return f"the {type(value.get()).__name__} {value}"
    return "nil" if value is None else repr(value)[:80]


def scalar(prop: Any, value: Any) -> Any:
    if prop.type == "BOOLEAN":
        if type(value) in (bool, int) and value in (0, 1):
            return bool(value)
    elif is_number(value) and is_in_range(prop, value) and (prop.type == "FLOAT" or value == int(value)):
        return float(value) if prop.type == "FLOAT" else int(value)
    raise _wrong(prop, value)


def _is_factor(prop: Any) -> bool:
    """Of a node's socket, which takes any number, whatever RNA says. A Tint starts at 10."""
    return bool(prop.identifier == "default_value" and prop.subtype == "FACTOR" and not prop.is_array)


def is_in_range(prop: Any, number: float) -> bool:
    if _is_factor(prop):
        return abs(number) < 1e30
    # The bounds are 32-bit numbers, so a value that is written as one may lie just beyond.
    slack = abs(number) * 1e-6 if prop.type == "FLOAT" else 0
    return bool(prop.hard_min - slack <= number <= prop.hard_max + slack)


def _array(prop: Any, value: Any, length: int) -> Any:
    if prop.subtype == "EULER" and isinstance(value, Quaternion):
        raise ToolError(f"{prop.identifier} takes an Euler. Use the quaternion's to_euler().")
    if not isinstance(value, SEQUENCES):
        raise _wrong(prop, value)
    if side := prop.array_dimensions[1]:
        if prop.subtype != "MATRIX" or len(value) != side:
            raise _wrong(prop, value)
        return Matrix([numbers(row, side, f"A row of {prop.identifier}") for row in value[:]])
    items = list(value[:])
    if prop.subtype.startswith("COLOR") and (len(items), length) in ((3, 4), (4, 3)):
        items = [*items, 1.0][:length]
    if length and len(items) != length:
        raise _wrong(prop, value)
    return [scalar(prop, item) for item in items]


def _wrong(prop: Any, value: Any) -> ToolError:
    return ToolError(f"{prop.identifier} takes {type_of(prop)}, not {shown(value)}.")
