"""Physics in one call: the bodies that move, the colliders that they meet, and an aimed throw."""

import heapq
from collections.abc import Sequence

import numpy as np
from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps, each_in_steps
from ...tools.arguments import Name
from ...tools.names import quote
from ..components import catalog
from ..components.rigidbody import RIGIDBODY, stand_in_for_small
from ..core.edit import Edit
from ..objects import transforms
from ..objects.hierarchy import ancestors
from ..physics import accuracy, bodies, ranges, shape_source
from ..spatial import framing, ground, placement, resting, shapes
from ..spatial.move import shift
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Shape
from .adjust import names
from .arguments import Targets
from .build import Length
from .push import Push, set_velocity
from .rearrange import Paired
from .toolset import world_command

_MOST_COLLIDERS = 200
# In metres, and in seconds.
_LEAST_FALL = 0.3
_SHORTEST_FLIGHT = 0.2
# What is thrown is this many times as heavy as what it hits, so that the hit shows.
_HEFT = 4
# Of its shortest side: how far from a corner the surface of a box may be.
_ROUNDEST_BOX = 0.15


class AddPhysics(Targets):
    gravity: bool = Field(default=True, description="Without it they float until they are hit.")
    mass: float | None = Field(default=None, ge=0.001, le=1e9, description="Kilograms, of each. Default: 1.")
    over: Name | None = Field(
        default=None, description="Start above this object, to fall onto it or into it."
    )


@world_command.action(
    "add_physics",
    group="physics",
    measures=True,
    hint="targetNames, gravity?, over?",
    lua={"add_physics": ("names",)},
    sample={"targetName": "Chair"},
)
def add_physics(arguments: AddPhysics, edit: Edit) -> Steps[str]:
    """Make objects fall and roll as the frames play, and make solid all that is around them.

    Each gets a rigidbody and the collider that suits its shape. A floor among several targets stays still.
    """
    objects, index = arguments.movable(edit), (yield from SceneIndex.of_in_steps(edit))
    boxes = map(shapes.box_around, (yield from each_in_steps(map(index.parts, objects))))
    objects = [
        obj for obj, box in zip(objects, boxes, strict=True) if not ground.is_ground(box.size, index.metre)
    ] or objects
    if arguments.over:
        below = target = yield from index.whole_in_steps(edit.find(arguments.over), objects)
        gap = _LEAST_FALL * index.metre
        for obj in objects:
            shape = yield from index.whole_in_steps(obj)
            if _hangs_over(shape, target, gap):
                continue
            shift(edit, obj, offset := placement.above(shape, below, gap))
            below = shape.moved(offset)
    weight = {"mass": arguments.mass} if arguments.mass else {}
    yield from _simulate(edit, index, objects, {"useGravity": arguments.gravity, **weight})
    if stand_ins := [obj for obj in objects if bodies.body_object(edit, obj) != obj]:
        edit.note(
            f"A hidden stand-in is simulated for {names(stand_ins)}. component_command sets its values."
        )
    how = "with gravity" if arguments.gravity else "without gravity"
    return f"Gave {names(objects)} physics, {how}. Play the frames to see it."


def _hangs_over(shape: shapes.Shape, target: shapes.Shape, gap: float) -> bool:
    is_within = (shape.low[:2] >= target.low[:2]).all() and (shape.high[:2] <= target.high[:2]).all()
    return bool(is_within and shape.low[2] >= target.high[2] + gap)


class Throw(Paired):
    speed: Length = Field(default=8, description="Metres a second, along the straight line.")


@world_command.action(
    "throw", group="physics", measures=True, sample={"targetName": "Chair", "reference": "Table"}
)
def throw(arguments: Throw, edit: Edit) -> Steps[str]:
    """Throw an object so that its arc meets another, which can then be knocked over with its pile."""
    (obj, reference), index = arguments.both(edit), (yield from SceneIndex.of_in_steps(edit))
    start, target = map(shapes.box_around, (yield from each_in_steps(map(index.parts, (obj, reference)))))
    pile = []
    if not ground.is_ground(target.size, index.metre):
        pile = yield from _pile(edit, index, reference, obj)
        riders = yield from resting.riders(edit, index, [reference])
        target = shapes.box_around(
            (yield from each_in_steps(map(index.whole_in_steps, (reference, *riders))))
        )
    way = (target.center - start.center) / index.metre
    if np.linalg.norm(way) < 1e-6:
        raise ToolError(f"{quote(obj.name)} is at that very spot. Move it away first.")
    yield from _simulate(edit, index, [obj, *pile], {})
    heaviest = max((bodies.body(edit, member).mass for member in pile), default=0)
    yield from RIGIDBODY.apply(edit, obj, {"mass": max(bodies.body(edit, obj).mass, _HEFT * heaviest)})
    seconds = max(float(np.linalg.norm(way)) / arguments.speed, _SHORTEST_FLIGHT)
    pull = np.array(edit.scene.gravity) * edit.scene.use_gravity / index.metre
    x, y, z = edit.space.swap(*(way / seconds - pull * seconds / 2).tolist())
    yield from set_velocity(Push.model_validate({"name": obj.name, "x": x, "y": y, "z": z}), edit)
    return f"{quote(obj.name)} flies at {quote(reference.name)}. Play the frames to see it."


def _pile(edit: Edit, index: SceneIndex, member: Object, without: Object) -> Steps[list[Object]]:
    """It, what stands on it, and the things of like size that it stands on."""
    lowest, seen = member, {*edit.relations.family(without)}
    while True:
        shape = yield from index.whole_in_steps(lowest)
        seen.update(edit.relations.family(lowest))
        under, fall = yield from resting.bearer(index, shape, seen)
        if under is None or fall > resting.CONTACT * index.metre:
            break
        under = resting.whole_thing(under, ancestors(member))
        if shapes.box_around((yield from index.parts(under))).span > 1.5 * shape.span:
            break
        lowest = under
    pile = dict.fromkeys([member, lowest, *(yield from resting.riders(edit, index, [lowest]))])
    return [edit.touch(obj) for obj in pile if obj != without]


def _simulate(
    edit: Edit, index: SceneIndex, movers: Sequence[Object], values: dict[str, object]
) -> Steps[None]:
    forms = dict(zip(movers, (yield from each_in_steps(map(index.whole_in_steps, movers))), strict=True))
    still = yield from _surroundings(edit, index, movers, forms[movers[0]])
    for obj in still:
        forms[obj] = (yield from index.own_in_steps(obj)) or (yield from index.whole_in_steps(obj))
    yield from stand_in_for_small(edit, movers)
    told = dict(edit.notes)
    for obj in movers:
        was_moving = bodies.is_dynamic(bodies.body(edit, obj))
        yield from RIGIDBODY.apply(edit, edit.touch(obj), values)
        if not was_moving:
            collider = "boxcollider" if _fills_its_box(edit, obj, forms[obj]) else _collider(forms[obj])
            convex = {"convex": True} if collider == "meshcollider" else {}
            yield from catalog.named(collider).apply(edit, obj, convex)
        yield None
    for obj in still:
        yield from catalog.named(_collider(forms[obj])).apply(edit, edit.touch(obj), {})
        yield None
    # The components' own notes are advice on what has just been done here.
    edit.notes = told
    ranges.reach_scene_end(edit)
    accuracy.note_sluggish(edit, movers)
    if len(still) == _MOST_COLLIDERS:
        edit.note(f"Only the nearest {_MOST_COLLIDERS} other objects were made solid.")
    elif still:
        edit.note(f"Made solid: {names(still)}.")
    elif not any(index.is_solid(obj) and obj not in movers for obj in index.objects):
        edit.note("There is nothing to land on. Add a floor, and call this again.")
    for obj in (*movers, *still):
        shape_source.note_instances(edit, obj)


def _surroundings(
    edit: Edit, index: SceneIndex, movers: Sequence[Object], near: Shape
) -> Steps[list[Object]]:
    """The nearest things that have no body yet. A group counts as one, unless a part of it moves."""
    moving = {part for obj in movers for part in edit.relations.family(obj)}
    shared = {parent for obj in movers for parent in ancestors(obj)}
    distances = np.linalg.norm(np.clip(near.center, index.low, index.high) - near.center, axis=1)
    holders: dict[Object, float] = {}
    for obj, distance in zip(index.objects, distances.tolist(), strict=True):
        yield None
        line = [obj, *ancestors(obj)]
        if (
            obj in moving
            or obj.library
            or not index.is_solid(obj)
            or any(bodies.body(edit, up) for up in line)
        ):
            continue
        root = resting.whole_thing(obj, shared)
        holder = root if root.type == "EMPTY" else obj
        holders[holder] = min(distance, holders.get(holder, distance))
    return heapq.nsmallest(_MOST_COLLIDERS, holders, key=holders.__getitem__)


def _fills_its_box(edit: Edit, obj: Object, shape: Shape) -> bool:
    """Whether its hull is nearly its box, as a bevelled brick's is. A stack of hulls jumps apart."""
    points = shape.points @ np.array(transforms.world_rotation(edit, obj).to_matrix())
    low, high = points.min(axis=0), points.max(axis=0)
    gaps = [np.linalg.norm(points - corner, axis=1).min() for corner in framing.corners(low, high)]
    return bool(max(gaps) < _ROUNDEST_BOX * (high - low).min())


def _collider(shape: Shape) -> str:
    radii = np.linalg.norm(shape.points - shape.center, axis=1)
    if len(radii) > 20 and np.ptp(radii) < 0.05 * radii.max() and np.ptp(shape.size) < 0.05 * radii.max():
        is_ball = radii.max() < 0.53 * shape.size.max()
        return "spherecollider" if is_ball else "meshcollider"
    return "boxcollider" if shape.is_block and shape.size.min() > shape.noise else "meshcollider"
