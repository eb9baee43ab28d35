"""Dims the lights of kit items for a rig, in a way that the next rig can take back."""

from typing import Any

from ..core.edit import Edit
from ..kit import items

# On a light: what a rig has multiplied its power by.
_DIMMED = "coreai_rig_dimmed"


def is_the_kits(light: Any) -> bool:
    return bool(light.parent and items.is_item(light.parent) and not light.library)


def full_power(light: Any) -> float:
    return float(light.data.energy / light.get(_DIMMED, 1))


def dim(edit: Edit, light: Any, factor: float) -> None:
    """What the user has made of its power still counts."""
    factor = max(factor, 1e-3)
    if light.get(_DIMMED, 1) != factor:
        edit.journal.set(edit.own_data(edit.touch(light)), "energy", full_power(light) * factor)
        edit.journal.set_custom(light, _DIMMED, None if factor == 1 else factor)


def restore(edit: Edit, lights: list[Any]) -> None:
    for light in filter(is_the_kits, lights):
        dim(edit, light, 1)
