"""Putting objects where they belong, by their geometry."""

from collections.abc import Callable
from typing import Literal, get_args

import numpy as np
from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import PlainSteps, Steps, any_in_steps, each_in_steps
from ...tools.arguments import Coordinate, Name
from ...tools.names import quote, quote_all
from ..core.edit import Edit
from ..core.view import SceneView
from ..kit import items
from ..objects import room_parts, transforms
from ..objects.hierarchy import is_within, topmost
from ..rooms import listed, placing
from ..spatial import contact, placement, shapes
from ..spatial.move import raised_or_lowered, set_hovers, shift
from ..spatial.reader import Reader
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import UP, Array, Shape
from .arguments import Targeted, Targets, matching
from .toolset import world_command

Relation = Literal[
    "on", "beside", "left_of", "right_of", "in_front_of", "behind", "above", "inside", listed.RoomRelation
]


class Place(Targeted):
    relation: Relation
    reference: Name | None = Field(
        default=None, description="The other object. A wall and a corner need none in a room."
    )
    gap: float | None = Field(
        default=None, ge=-1e6, le=1e6, description="Metres. Default: 0; at a side up to 0.1; above 0.5."
    )


@world_command.action(
    "place",
    group="layout",
    measures=True,
    common=True,
    hint="targetName, relation, reference, gap?",
    lua={"place": ("name", "relation", "reference")},
    sample={"targetName": "Chair", "relation": "on", "reference": "Table"},
)
def place(arguments: Place, edit: Edit) -> Steps[str]:
    """Put an object or a group on, in, above or next to another, by their real surfaces.

    `on` and `inside` keep an object that is over the reference already where it is, and otherwise
    take the free spot nearest the middle. Left, right, front and behind are as in the front view.
    `against_wall`, `in_corner`, `facing`, `around` and `hung_above` also turn it, and take a glob.
    """
    if not arguments.reference and arguments.relation not in placing.BY_WALLS:
        raise ToolError(f"{arguments.relation} needs a reference.")
    reference = edit.find(arguments.reference, "reference") if arguments.reference else None
    if reference is None or turns(arguments.relation, reference):
        return (yield from arrange(arguments, edit, reference))
    obj = edit.target(arguments.name)
    if is_within(edit, reference, obj):
        raise ToolError(f"{quote(reference.name)} moves with {quote(obj.name)}. Choose another reference.")
    index, family = (yield from SceneIndex.of_in_steps(edit)), set(edit.relations.family(obj))
    mover = yield from index.whole_in_steps(obj)
    other = yield from index.whole_in_steps(reference, without=family)
    ignored = family | set(edit.relations.family(reference))

    def obstacles(offset: Array, most: int | None = None) -> PlainSteps[list[str]]:
        moved, names = mover.moved(offset), []
        for found, shape in (yield from index.around(moved, 0, ignored)).items():
            if (yield from contact.collides(moved, shape)) and not (
                yield from contact.encloses(shape, other)
            ):
                names.append(found.name)
                if len(names) == most:
                    break
        return names

    def is_free(offset: Array) -> PlainSteps[bool]:
        return not (yield from obstacles(offset, 1))

    def grounds() -> PlainSteps[list[Shape]]:
        column = yield from index.within_in_steps(np.append(other.center[:2], -np.inf), other.center, ignored)
        return [shape for shape in column.values() if placement.is_bed(shape, other)]

    on_top = index.numbers(
        np.append(other.low[:2], other.high[2] + other.noise), other.high + UP * mover.size[2]
    )
    taken = index.low[on_top], index.high[on_top]
    offset = yield from _offset(arguments, edit, mover, other, grounds, is_free, taken)
    if crowd := (yield from obstacles(offset)):
        edit.note(f"There was no free spot, so it overlaps {quote_all(crowd, 3)}.")
    is_beside = arguments.relation not in ("on", "inside", "above")
    if is_beside and (yield from _is_in_the_air(index, mover.moved(offset), family)):
        edit.note(f"Nothing holds {quote(obj.name)} up there. Use a smaller gap or another side, or drop it.")
    shift(edit, obj, offset)
    lifted = arguments.relation in ("on", "inside") and (arguments.gap or 0) > 0
    set_hovers(edit, obj, arguments.relation == "above" or lifted)
    relation = arguments.relation.replace("_", " ")
    said = f"{quote(obj.name)} is {relation} {quote(reference.name)}, at {_position(edit, obj)}."
    yield from _release(edit, index, other)
    return said


def _release(edit: Edit, index: SceneIndex, reference: Shape) -> Steps[None]:
    """Not so in a script, whose commands share the index and its shapes."""
    if not edit.in_script:
        yield from reference.release()
        yield from index.release()


def turns(relation: str, reference: Object) -> bool:
    """Whether a thing is placed on the plan of a room, as it also is on or inside a whole room."""
    is_into_room = relation in ("on", "inside") and room_parts.role(reference) == "room"
    return is_into_room or relation in get_args(listed.RoomRelation)


def arrange(arguments: Place, edit: Edit, reference: Object | None, is_new: bool = False) -> Steps[str]:
    """`is_new` says that nothing stands on the target, whatever it happens to be under."""
    found = topmost(matching(edit, arguments.name))
    objects = [obj for obj in found if not (reference and is_within(edit, reference, obj))]
    if not objects:
        raise ToolError(
            f"{quote(str(arguments.reference))} moves with {quote(arguments.name)}. Choose another reference."
        )
    if arguments.relation == "around" and len(objects) == 1 and objects[0].type == "EMPTY":
        # The like pieces that build_many makes.
        pieces = edit.relations.children(objects[0])
        objects = pieces if len(pieces) > 1 and all(map(items.is_item, pieces)) else objects
    relation = None if arguments.relation == "on" or arguments.relation == "inside" else arguments.relation
    gap = None if arguments.gap is None else max(arguments.gap, 0)
    yield from placing.place(edit, list(map(edit.touch, objects)), relation, reference, gap, is_new)
    return _moved(edit, objects)


def _is_in_the_air(index: SceneIndex, shape: Shape, family: set[Object]) -> PlainSteps[bool]:
    reach = index.metre / 50
    if not len(shape.triangles) or shape.low[2] <= reach:
        return False
    around = yield from index.around(shape, reach, family)
    return not (yield from any_in_steps(contact.touches(shape, near, reach) for near in around.values()))


def _offset(
    arguments: Place,
    view: SceneView,
    mover: Shape,
    other: Shape,
    grounds: Callable[[], PlainSteps[list[Shape]]],
    is_free: placement.IsFree,
    taken: tuple[Array, Array],
) -> PlainSteps[Array]:
    relation, metre = arguments.relation, view.space.metre
    gap = None if arguments.gap is None else arguments.gap * metre
    if relation == "above":
        return placement.above(mover, other, metre / 2 if gap is None else gap)
    if relation not in ("on", "inside"):
        sides = placement.nearest_sides(mover, other) if relation == "beside" else [relation]
        gap = min(metre / 10, mover.span / 4 or metre) if gap is None else gap
        return (yield from placement.next_to(mover, other, sides, gap, (yield from grounds()), is_free))
    if not len(other.triangles):
        raise ToolError(
            f"{quote(str(arguments.reference))} has no surface. Choose a mesh, or a group with one."
        )
    offset: Array | None = yield from (
        placement.on(mover, other, is_free, taken)
        if relation == "on"
        else placement.inside(mover, other, is_free)
    )
    if offset is None:
        own, outer = (view.space.point_out(shape.size.tolist()) for shape in (mover, other))
        raise ToolError(
            f"There is no room for {quote(arguments.name)} (size {own}) "
            f"inside {quote(str(arguments.reference))} (size {outer}). "
            'Make it smaller, or use "on".'
        )
    offset[2] += _film(view, mover) if gap is None else gap
    return offset


class Drop(Targets):
    together: bool = Field(default=False, description="As one piece, not each by itself.")


@world_command.action(
    "drop",
    group="layout",
    measures=True,
    hint="targetNames: onto what is below",
    lua={"drop": ("names",)},
    sample={"targetName": "Chair"},
)
def drop(arguments: Drop, edit: Edit) -> Steps[str]:
    """Let objects down onto the surface below them, or lift them out of one that they are sunk in.

    With nothing below, an object comes to rest at height 0.
    """
    objects, index = arguments.movable(edit), (yield from SceneIndex.of_in_steps(edit))
    pieces = []
    for members in [objects] if arguments.together else [[obj] for obj in objects]:
        wholes = yield from each_in_steps(map(index.whole_in_steps, members))
        pieces.append(((yield from shapes.merge_in_steps(wholes)), members))
        yield None
    waiting = {part for obj in objects for part in edit.relations.family(obj)}
    for mover, members in sorted(pieces, key=lambda piece: piece[0].low[2]):
        column = yield from index.within_in_steps(
            np.append(mover.low[:2], -np.inf), np.append(mover.high[:2], np.inf), waiting
        )
        rise = yield from placement.settle(mover, list(column.values()))
        if rise is None:
            edit.note(f"There is nothing below {quote(members[0].name)}, so it rests at height 0.")
        offset = UP * (-mover.low[2] if rise is None else rise + _film(edit, mover))
        for obj in members:
            index.raised(family := edit.relations.family(obj), offset[2])
            shift(edit, obj, offset)
            set_hovers(edit, obj, False)
            waiting.difference_update(family)
        yield None
    return _moved(edit, objects)


class Align(Targets):
    axis: Literal["x", "y", "z"]
    edge: Literal["min", "center", "max"] = Field(default="center", description="The part that is lined up.")
    reference: Name | None = Field(default=None, description="Stays where it is. Default: the first target.")


@world_command.action(
    "align",
    group="layout",
    measures=True,
    hint="targetNames, axis, edge?: min|center|max",
    lua={"align": ("names", "axis")},
    sample={"targetName": "Chair", "reference": "Table", "axis": "x"},
)
def align(arguments: Align, edit: Edit) -> Steps[str]:
    """Move objects along one axis until their middles, or their low or high ends, are level."""
    objects, reader = arguments.movable(edit), Reader(edit)
    if len(objects) == 1 and not arguments.reference:
        raise ToolError("Name at least two objects in targetNames, or give a reference.")
    reference = edit.find(arguments.reference, "reference") if arguments.reference else objects[0]
    axis = edit.space.swap("x", "y", "z").index(arguments.axis)

    def level(shape: Shape) -> float:
        return float({"min": shape.low, "center": shape.center, "max": shape.high}[arguments.edge][axis])

    others = [obj for obj in objects if obj != reference]
    moving = (part for obj in others for part in edit.relations.family(obj))
    wanted = level((yield from reader.whole_in_steps(reference, moving)))
    for obj in others:
        shift(edit, obj, np.eye(3)[axis] * (wanted - level((yield from reader.whole_in_steps(obj)))))
        yield None
    return _moved(edit, objects)


class MoveBy(Targets):
    x: Coordinate = Field(default=0, description="Metres, along the world's axes.")
    y: Coordinate = 0
    z: Coordinate = 0


@world_command.action(
    "move_by",
    group="transform",
    hint="targetNames, x,y,z",
    lua={"move_by": ("names", "x", "y", "z")},
    sample={"targetName": "Chair", "y": 1},
)
def move_by(arguments: MoveBy, edit: Edit) -> Steps[str]:
    """Move objects by an offset from where they are."""
    objects = arguments.movable(edit)
    offset = np.array(edit.space.point_in((arguments.x, arguments.y, arguments.z)))
    for obj in objects:
        shift(edit, obj, offset)
        if not offset[:2].any():
            raised_or_lowered(edit).add(obj.session_uid)
        yield None
    return _moved(edit, objects)


def _film(view: SceneView, shape: Shape) -> float:
    return (
        placement.Z_FIGHT_GAP * view.space.metre
        if len(shape.triangles) and shape.size[2] <= shape.noise
        else 0.0
    )


def _position(view: SceneView, obj: Object) -> list[float]:
    return view.space.point_out(transforms.world_matrix(view, obj).to_translation())


def _moved(view: SceneView, objects: list[Object]) -> str:
    shown = ", ".join(f"{quote(obj.name)} is at {_position(view, obj)}" for obj in objects[:4])
    return f"{shown}, and {len(objects) - 4:,} more have moved." if len(objects) > 4 else f"{shown}."
