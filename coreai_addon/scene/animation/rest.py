"""The values that bones and shape keys have when nothing animates them."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy

_AT_REST = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
    "value": 0,
}


def find(block: Any, paths: Iterable[str]) -> Iterator[tuple[Any, str]]:
    """The struct and the property that each of the RNA paths leads to, where that can be set."""
    for path in paths:
        inner, _, attribute = path.rpartition(".")
        try:
            struct = block.path_resolve(inner) if inner else block
        except ValueError:
            continue
        if attribute in struct.bl_rna.properties and not struct.is_property_readonly(attribute):
            yield struct, attribute


def values(block: Any, paths: Iterable[str]) -> Iterator[tuple[Any, str, Any]]:
    """Each property of a bone or a shape key among `paths`, with its value at rest."""
    for struct, attribute in find(block, paths):
        if isinstance(struct, bpy.types.PoseBone | bpy.types.ShapeKey) and attribute in _AT_REST:
            yield struct, attribute, _AT_REST[attribute]


def plain(value: Any) -> Any:
    """A copy of a property's value that does not change with it."""
    return tuple(value) if hasattr(value, "__len__") and not isinstance(value, str | set) else value
