"""Moving, turning and sizing things as a person would: they stay standing, and their load goes along."""

import math
from typing import Literal, TypeAlias

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps, T, each_in_steps
from ...tools.arguments import Coordinate
from ...tools.names import quote, quote_all
from ..animation import warnings
from ..core.edit import Edit
from ..kit import items
from ..objects import transforms
from ..spatial import resting
from ..spatial.move import set_hovers, shift
from ..spatial.reader import Reader
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import UP, Array, Shape, box_around
from .arguments import Targets
from .build import Length, size_text
from .copies import carry
from .toolset import world_command

Direction: TypeAlias = Literal["left", "right", "forward", "back", "up", "down"]
Axis: TypeAlias = Literal["x", "y", "z"]
# As the front view shows them: forward is towards the viewer.
DIRECTIONS = {
    "left": (-1, 0, 0),
    "right": (1, 0, 0),
    "forward": (0, -1, 0),
    "back": (0, 1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
_SIDES = ("width", "depth", "height")


class Slide(Targets):
    direction: Direction = Field(description="As in the front view. Forward is towards the viewer.")
    distance: Coordinate = Field(description="Metres.")
    alone: bool = Field(default=False, description="Leave behind what rests on them.")


@world_command.action(
    "slide",
    group="transform",
    hint="targetNames, direction, distance",
    lua={"slide": ("names", "direction", "distance")},
    sample={"targetName": "Chair", "direction": "left", "distance": 1},
)
def slide(arguments: Slide, edit: Edit) -> Steps[str]:
    """Move objects by a distance, with whatever rests on them."""
    objects = arguments.movable(edit)
    load: list[Object] = []
    if not arguments.alone:
        load = yield from resting.riders(edit, (yield from SceneIndex.of_in_steps(edit)), objects)
    offset = np.array(DIRECTIONS[arguments.direction]) * arguments.distance * edit.space.metre
    for obj in (*objects, *load):
        shift(edit, obj, offset)
        if offset[2] > 0 and obj not in load:
            set_hovers(edit, obj, True)
        yield None
    return f"Moved {names(objects)} {arguments.distance:g} m {arguments.direction}{_along(load)}."


class Turn(Targets):
    degrees: Coordinate = Field(description="About the vertical, anticlockwise as seen from above.")
    axis: Axis | None = Field(default=None, description="A world axis, in place of the vertical.")


@world_command.action(
    "turn",
    group="transform",
    hint="targetNames, degrees, axis?",
    lua={"turn": ("names", "degrees")},
    sample={"targetName": "Chair", "degrees": 30},
)
def turn(arguments: Turn, edit: Edit) -> Steps[str]:
    """Turn each object about its own middle, by an angle from where it is.

    About the vertical, what rests on it goes along. Tipped over, it keeps its lowest point where it was.
    """
    objects, index = arguments.movable(edit), (yield from SceneIndex.of_in_steps(edit))
    axis, angle = turning(edit, arguments.axis, arguments.degrees)
    loads = (yield from resting.loads(edit, index, objects)) if axis == 2 else {}
    carried = {rider for load in loads.values() for rider in load}
    for obj in objects:
        if obj not in carried:
            shape = yield from index.whole_in_steps(obj)
            move = turned_in_place(shape, Matrix.Rotation(angle, 4, Vector(np.eye(3)[axis].tolist())))
            for member in (obj, *loads.get(obj, ())):
                carry(edit, edit.touch(member), move)
        yield None
    return f"Turned {names(objects)} by {arguments.degrees:g} degrees{_along([*carried - {*objects}])}."


def turning(edit: Edit, axis: Axis | None, degrees: float) -> tuple[int, float]:
    """Blender's axis, and the angle about it. Unity's axes are mirrored, which reverses a turn."""
    if axis is None:
        return 2, math.radians(degrees)
    return edit.space.swap("x", "y", "z").index(axis), math.radians(-degrees if edit.space.unity else degrees)


def turned_in_place(shape: Shape, rotation: Matrix) -> Matrix:
    """The move that turns `shape` about its middle, and keeps its lowest point at the same height."""
    middle = Matrix.Translation(shape.center.tolist())
    move = middle @ rotation @ middle.inverted()
    return Matrix.Translation((0, 0, shape.low[2] - shape.transformed(move).low[2])) @ move


class Resize(Targets):
    factor: Length | None = Field(default=None, description="2 doubles each side.")
    only: Literal["width", "depth", "height"] | None = Field(
        default=None, description="The factor's one side."
    )
    width: Length | None = Field(default=None, description="Or the size in metres, as in the front view.")
    depth: Length | None = None
    height: Length | None = None
    proportional: bool = Field(default=False, description="The sides that are left out follow the others.")


@world_command.action(
    "resize",
    group="transform",
    hint="targetNames, factor | width,depth,height",
    lua={"resize": ("names", "factor")},
    sample={"targetName": "Chair", "factor": 2},
)
def resize(arguments: Resize, edit: Edit) -> Steps[str]:
    """Scale objects by a factor, or to a size in metres. Each stays standing where it is, under its load.

    A kit item whose proportions change is rebuilt, so that its parts keep their thickness.
    """
    sides = arguments.width, arguments.depth, arguments.height
    if (arguments.factor is None) == (sides == transforms.NOTHING):
        raise ToolError("Give either a factor, or any of width, depth and height.")
    objects, index = arguments.movable(edit), (yield from SceneIndex.of_in_steps(edit))
    loads = yield from resting.loads(edit, index, objects)
    stood = transforms.world_matrix(edit, objects[0]).to_translation()
    for obj in (yield from lowest_first(index, objects)):
        shape = yield from Reader(edit).whole_in_steps(obj)
        factors = _factors(arguments, shape.size / edit.space.metre, obj)
        yield from keeping_load(edit, obj, loads[obj], _stretch(edit, obj, factors))
    if len(objects) > 1:
        return f"Resized {names(objects)}."
    shape = yield from Reader(edit).whole_in_steps(objects[0])
    if ((place := transforms.world_matrix(edit, objects[0]).to_translation()) - stood).xy.length > shape.span:
        edit.note(f"It kept its middle, so its origin is now at {edit.space.point_out(place)}.")
    return f"Resized {names(objects)} to {size_text(edit, shape.size)}."


def _stretch(edit: Edit, obj: Object, factors: Array) -> Steps[None]:
    if not (yield from items.stretch(edit, obj, _own_factors(edit, obj, factors).to_tuple())):
        scale_in_place(edit, obj, factors)


def lowest_first(index: SceneIndex, objects: list[Object]) -> Steps[list[Object]]:
    feet = {}
    for obj in objects:
        feet[obj] = box_around((yield from index.parts(obj))).low[2]
    return sorted(objects, key=feet.__getitem__)


def keeping_load(edit: Edit, obj: Object, riders: list[Object], change: Steps[T]) -> Steps[T]:
    """Make a change to the height of `obj`, which what stands on it follows."""
    before, *loads = yield from each_in_steps(map(Reader(edit).whole_in_steps, (obj, *riders)))
    value = yield from change
    growth = (yield from Reader(edit).whole_in_steps(obj)).size[2] - before.size[2]
    for rider, load in zip(riders, loads, strict=True):
        share = min((load.low[2] - before.low[2]) / before.size[2], 1) if before.size[2] else 0
        shift(edit, rider, UP * share * growth)
        yield None
    return value


def _factors(arguments: Resize, size: Array, obj: Object) -> Array:
    if arguments.factor is not None:
        return np.array([arguments.factor if arguments.only in (None, side) else 1 for side in _SIDES])
    wanted = {axis: getattr(arguments, side) for axis, side in enumerate(_SIDES) if getattr(arguments, side)}
    if flat := [_SIDES[axis] for axis in wanted if size[axis] < 1e-9]:
        raise ToolError(f"{quote(obj.name)} has no {flat[0]} to scale. Give another side, or a factor.")
    factors = {axis: side / size[axis] for axis, side in wanted.items()}
    rest = min(factors.values()) if arguments.proportional else 1
    return np.array([factors.get(axis, rest) for axis in range(3)])


def scale_in_place(edit: Edit, obj: Object, factors: Array) -> Shape:
    """Scale along the world's axes, about the middle of its underside. Returns its new shape."""
    before = Reader(edit).whole(obj)
    stretch = _own_factors(edit, obj, factors)
    transforms.set_scale(edit, edit.touch(obj), transforms.local_scale(obj) * stretch)
    warnings.note_animated(edit, obj, "scale")
    after = Reader(edit).whole(obj)
    offset = np.append((before.center - after.center)[:2], before.low[2] - after.low[2])
    shift(edit, obj, offset)
    return after.moved(offset)


def _own_factors(edit: Edit, obj: Object, factors: Array) -> Vector:
    """Factors along the world's axes, as factors along those of `obj`."""
    axes = np.abs(np.array(transforms.world_rotation(edit, obj).to_matrix()))
    if np.ptp(factors) > 1e-6 and (axes**2).max(axis=0).min() < 0.999 and not _spins_freely(axes, factors):
        edit.note(f"{quote(obj.name)} is turned, so its own nearest sides were scaled.")
    return Vector(factors[axes.argmax(axis=0)].tolist())


def _spins_freely(axes: Array, factors: Array) -> bool:
    """Whether it is upright and scaled alike across, so that its turn makes no difference."""
    return bool(axes[2].max() > 0.999 and abs(factors[0] - factors[1]) < 1e-6)


def names(objects: list[Object]) -> str:
    return quote_all([obj.name for obj in objects], 4)


def _along(load: list[Object]) -> str:
    return f", with {names(sorted(load, key=lambda obj: obj.name))}" if load else ""
