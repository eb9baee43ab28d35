"""The user's custom properties, in the forms that exporters can write."""

import json
import math
from collections.abc import Sequence
from typing import Any

import bpy

from .request import FBX, GLTF, Format

Values = dict[str, Any]
# CoreAI's own records, and the settings that Cycles keeps among them before Blender 5.
_OURS, _CYCLES = "coreai_", ("cycles", "cycles_visibility", "cycles_curves")


def read(block: Any) -> Values:
    own = ((key, value) for key, value in block.items() if not key.startswith(_OURS) and key not in _CYCLES)
    return {key: _plain(value) for key, value in own}


def write(block: Any, values: Values, into: Format) -> None:
    """In place of all that it has."""
    for key in list(block.keys()):
        del block[key]
    for key, value in values.items():
        block[key] = value if into is GLTF else _flat(value, (3,) if into is FBX else (2, 3, 4))


def settle(blocks: Sequence[Any], into: Format, keep: str) -> None:
    """Leave data, bones and materials with just what the file should get, and the property `keep`."""
    for block in [*blocks, *(bone for each in blocks for bone in getattr(each, "bones", ()))]:
        write(block, read(block) | ({keep: block[keep]} if keep in block else {}), into)


def _plain(value: Any) -> Any:
    """What JSON cannot hold becomes text: a data-block its name."""
    if isinstance(value, bpy.types.ID):
        return value.name
    if hasattr(value, "to_dict") or isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if hasattr(value, "to_list") or isinstance(value, list):
        items = [_plain(item) for item in value]
        return list(map(str, items)) if any(isinstance(item, str) for item in items) else items
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return "" if value is None else value


def _flat(value: Any, lengths: tuple[int, ...]) -> Any:
    """FBX and USD know numbers, text and vectors of some lengths. The rest goes as JSON."""
    is_vector = isinstance(value, list) and all(type(item) in (int, float) for item in value)
    if is_vector and len(value) in lengths:
        return value
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
