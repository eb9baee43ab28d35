"""The curves that animate a data-block."""

from typing import Any

from ..core.animated import curves as curves
from ..core.animated import playing_curves


def animated_paths(block: Any) -> dict[str, str]:
    """Each animated RNA path of `block`, with what animates it."""
    animation = block.animation_data
    if animation is None:
        return {}
    paths = {curve.data_path: "keyframes" for curve in playing_curves(animation) if not curve.mute}
    return paths | {curve.data_path: "drivers" for curve in animation.drivers if not curve.mute}
