"""The numbers of an object that a driver may set or read, found by their paths."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import choose, quote
from ..core import rna

_AXES = {"QUATERNION": "wxyz", "COLOR": "rgba", "COLOR_GAMMA": "rgba"}
_EXAMPLES = 'A path starts at the object, like z, fz, data.energy or modifiers["Bevel"].width.'


@dataclass(frozen=True)
class Number:
    struct: Any
    # The data-block that holds it. A node's is its material.
    block: Any
    # A property's name, or a custom property's in brackets.
    name: str
    # Of a vector. None for a single number, or for all its parts.
    index: int | None = None

    @property
    def prop(self) -> Any:
        return self.struct.bl_rna.properties.get(self.name)

    @property
    def unit(self) -> str:
        return str(self.prop.unit) if self.prop and self.prop.type == "FLOAT" else "NONE"

    @property
    def path(self) -> str:
        """From the data-block or the node tree that has the drivers."""
        inner = "" if self.struct == self.struct.id_data else self.struct.path_from_id()
        return f"{inner}.{self.name}".lstrip(".") if self.prop else inner + self.name

    @property
    def path_from_block(self) -> str:
        return self.path if self.block == self.struct.id_data else f"node_tree.{self.path}"

    @property
    def indices(self) -> list[int]:
        """As its curves have them."""
        if self.index is not None:
            return [self.index]
        return list(range(len(self._held))) if self.is_vector else [0]

    @property
    def is_vector(self) -> bool:
        return not isinstance(self._held, int | float)

    @property
    def value(self) -> float:
        return float(self._held[self.indices[0]] if self.is_vector else self._held)

    @property
    def _held(self) -> Any:
        return self.struct.path_resolve(self.name)


def find(owner: Any, steps: Sequence[tuple[str | int, bool]]) -> Number:
    """From an object or a pose bone. Each step is a key, and whether it was written after a dot."""
    obj = block = owner.id_data
    own = {
        obj,
        obj.data,
        getattr(obj.data, "shape_keys", None),
        *(slot.material for slot in obj.material_slots),
    }
    found = owner
    # A light's energy and a camera's lens are on its data, which is easily forgotten.
    if owner == obj and obj.data and steps and steps[0][0] in {*_names(obj.data)} - {*_names(obj)}:
        steps = [("data", True), *steps]
    for place, (key, is_dotted) in enumerate(steps):
        if isinstance(found, bpy.types.bpy_prop_collection):
            found = _item(found, key)
        elif not is_dotted:
            return _part(_custom(found, block, str(key)), steps[place + 1 :])
        elif (name := choose("property", str(key), _names(found), _EXAMPLES)) in _numbers(found):
            if isinstance(block, bpy.types.Mesh) and found != block:
                raise ToolError("A mesh's own vertices cannot have drivers. Drive a shape key.")
            return _part(Number(found, block, name), steps[place + 1 :])
        else:
            found = getattr(found, name)
        if found is None:
            raise ToolError(f"{quote(obj.name)} has no {key}.")
        if isinstance(found, bpy.types.ID) and not found.is_embedded_data:
            if found not in own:
                raise ToolError(f"{key} leads away from {quote(obj.name)}. Name that other object itself.")
            block = found
    raise ToolError(f"The path must end at a number. {_EXAMPLES}")


def _numbers(struct: Any) -> list[str]:
    return [
        name
        for name, prop in rna.settable(struct).items()
        if prop.type in ("FLOAT", "INT", "BOOLEAN") and prop.is_animatable
    ]


def _names(struct: Any) -> list[str]:
    inner = (prop for prop in struct.bl_rna.properties if prop.type in ("POINTER", "COLLECTION"))
    closed = ("rna_type", "animation_data", "original")
    return [
        *_numbers(struct),
        *(p.identifier for p in inner if not p.is_runtime and p.identifier not in closed),
    ]


def _item(items: Any, key: str | int) -> Any:
    if isinstance(key, str):
        return items[choose("item", key, items.keys())]
    if not 0 <= key < len(items):
        raise ToolError(f"There is no item {key}: the list has {len(items)}, counted from 0.")
    return items[key]


def _custom(struct: Any, block: Any, key: str) -> Number:
    holder: Any = struct if isinstance(struct, bpy.types.ID | bpy.types.PoseBone) else {}
    known = [name for name, value in holder.items() if isinstance(value, int | float)]
    key = choose("custom property with a number", key, known, "set_property makes one.")
    return Number(struct, block, f'["{bpy.utils.escape_identifier(key)}"]')


def _part(number: Number, rest: Sequence[tuple[str | int, bool]]) -> Number:
    if not rest:
        return number
    if not number.is_vector:
        raise ToolError(f"{number.name} is one number, and has no parts. End the path there.")
    axes = list(_AXES.get(number.prop.subtype, "xyz")[: len(number.indices)])
    key = rest[0][0]
    if len(rest) > 1 or key not in (*axes, *number.indices):
        raise ToolError(f"{number.name} has the parts {', '.join(axes)}, or [0] to [{number.indices[-1]}].")
    return Number(number.struct, number.block, number.name, key if isinstance(key, int) else axes.index(key))
