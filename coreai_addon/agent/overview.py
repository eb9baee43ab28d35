"""The scene as a model is first shown it: whole things, as plain data in the call's axes and in metres."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Support:
    """How a thing stands to what holds it up."""

    relation: Literal["on", "against", "above", "sunk in"]
    # None for height 0, where nothing is below.
    other: str | None
    metres: float = 0


@dataclass(frozen=True)
class Thing:
    """An object without a parent, taken with all that is under it. Or a part that is selected."""

    name: str
    type: str
    position: Sequence[float]
    # Of the middle of its box and of the box itself: across, in depth and upwards, whatever the axes.
    center: Sequence[float]
    size: Sequence[float] | None = None
    color: str | None = None
    parent: str | None = None
    parts: tuple[str, ...] = ()
    support: Support | None = None
    hidden: bool = False
    is_ground: bool = False
    # The label of its series, where this row stands for all of a long one.
    stands_for: str | None = None


@dataclass(frozen=True)
class Overview:
    scene: str = "Scene"
    # A few, from left to right.
    things: tuple[Thing, ...] = ()
    # Every whole thing's name, with whether it has a surface.
    solid: Mapping[str, bool] = field(default_factory=dict)
    # Things whose names differ only in a last number or letter, from the lowest to the highest.
    series: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # How many objects there are of each type.
    types: Mapping[str, int] = field(default_factory=dict)
    # The names of all objects in the file.
    taken: frozenset[str] = frozenset()
    active: str | None = None
    selected: tuple[str, ...] = ()
    # Blender's mode in words, with what is selected in it. Empty in Object Mode.
    mode: str = ""
    frame: int = 1
    frames: tuple[int, int] = (1, 250)
    camera: str | None = None
