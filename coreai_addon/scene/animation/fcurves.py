"""The curves that animate a data-block."""

from typing import Any

from ..core.animated import curves as curves
from ..core.animated import playing_curves


def at_path(action: Any, slot: Any, path: str, parts: int) -> list[Any]:
    """Those of `curves` that animate one property with so many parts. Blender finds them far sooner."""
    if layers := getattr(action, "layers", None):
        bags = [strip.channelbag(slot) for layer in layers for strip in layer.strips] if slot else []
    else:
        bags = [action] if hasattr(action, "fcurves") else []
    found = (bag.fcurves.find(path, index=index) for bag in bags if bag for index in range(parts))
    return [curve for curve in found if curve]


def animated_paths(block: Any) -> dict[str, str]:
    """Each animated RNA path of `block`, with what animates it."""
    animation = getattr(block, "animation_data", None)  # A collection or an image can have none.
    if animation is None:
        return {}
    paths = {curve.data_path: "keyframes" for curve in playing_curves(animation) if not curve.mute}
    return paths | {curve.data_path: "drivers" for curve in animation.drivers if not curve.mute}
