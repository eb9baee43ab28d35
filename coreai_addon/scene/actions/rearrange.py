"""Swapping, stacking, righting and fitting things."""

from typing import Literal

import numpy as np
from bpy.types import Object
from mathutils import Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps, each_in_steps
from ...tools.arguments import Name
from ...tools.names import quote
from ..core.edit import Edit, outcome
from ..objects import transforms
from ..objects.hierarchy import ancestors
from ..spatial import contact, ground, placement, resting
from ..spatial.move import set_hovers, shift
from ..spatial.reader import Reader
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import UP, Array, Shape
from .adjust import names, scale_in_place, turned_in_place
from .arguments import Targeted, Targets
from .build import size_text
from .copies import carry
from .place import Drop, Place, drop, place
from .toolset import world_command

# What is fitted keeps this share of the room free, so that it touches nothing.
_SLACK = 0.005
_SHRINKINGS = 12


class Paired(Targeted):
    reference: Name = Field(description="The other object.")

    def both(self, edit: Edit) -> tuple[Object, Object]:
        obj, other = edit.target(self.name), edit.find(self.reference, "reference")
        if obj == other or obj in ancestors(other):
            raise ToolError(f"{quote(other.name)} moves with {quote(obj.name)}. Choose another reference.")
        return obj, other


def foot(shape: Shape) -> Array:
    """The middle of its underside."""
    return np.append(shape.center[:2], shape.low[2])


@world_command.action(
    "swap", group="layout", measures=True, sample={"targetName": "Chair", "reference": "Table"}
)
def swap(arguments: Paired, edit: Edit) -> Steps[str]:
    """Let two objects change places. Each stands where the other stood, and keeps what rests on it."""
    (first, second), index = arguments.both(edit), (yield from SceneIndex.of_in_steps(edit))
    if second in ancestors(first):
        raise ToolError(f"{quote(first.name)} is a part of {quote(second.name)}. Choose another reference.")
    one, other = yield from each_in_steps(map(index.whole_in_steps, (first, second)))
    loads = list((yield from resting.loads(edit, index, (first, second))).values())
    offsets = [foot(other) - foot(one), foot(one) - foot(other)]
    if second in loads[0] or first in loads[1]:
        # In a pile, the one that goes up has to clear the other's height and not its own.
        offsets[int(first in loads[1])][2] = one.size[2] if first in loads[1] else other.size[2]
        loads = [[], []]
    for obj, load, offset in zip((first, second), loads, offsets, strict=True):
        for member in (obj, *load):
            shift(edit, member, offset)
    return f"Swapped {quote(first.name)} and {quote(second.name)}."


class Stack(Targets):
    order: Literal["as_listed", "largest_first", "smallest_first"] = Field(
        default="as_listed", description="From the bottom up."
    )


@world_command.action(
    "stack",
    group="layout",
    measures=True,
    hint="targetNames, order?",
    lua={"stack": ("names", "order")},
    sample={"targetNames": ["Chair", "Table"]},
)
def stack(arguments: Stack, edit: Edit) -> Steps[str]:
    """Pile objects up, each centred on the one before. The first stays, or comes off the old pile."""
    objects, reader = arguments.movable(edit), Reader(edit)
    if len(objects) < 2:
        raise ToolError("Name at least two objects in targetNames.")
    forms = dict(zip(objects, (yield from each_in_steps(map(reader.whole_in_steps, objects))), strict=True))
    if arguments.order != "as_listed":
        objects.sort(key=lambda obj: forms[obj].span, reverse=arguments.order == "largest_first")
    below = forms[objects[0]]
    pile = [
        form for form in forms.values() if (np.abs(form.center - below.center) <= form.size / 2)[:2].all()
    ]
    shift(edit, objects[0], offset := UP * (min(form.low[2] for form in pile) - below.low[2]))
    below = below.moved(offset)
    for obj in objects[1:]:
        offset = placement.above(forms[obj], below, 0)
        if np.isfinite(fall := (yield from contact.travel(forms[obj].moved(offset), below))):
            offset -= UP * fall
        shift(edit, obj, offset)
        set_hovers(edit, obj, False)
        below = forms[obj].moved(offset)
        yield None
    return f"Stacked {names(objects)}, from the bottom up."


@world_command.action(
    "stand_up",
    group="layout",
    measures=True,
    hint="targetNames",
    lua={"stand_up": ("names",)},
    sample={"targetName": "Chair"},
)
def stand_up(arguments: Targets, edit: Edit) -> Steps[str]:
    """Set objects upright where they are, on the surface below.

    Up is an object's own Z axis. Where that points up already, it is its longest side.
    """
    objects = arguments.movable(edit)
    for obj in objects:
        shape = Reader(edit).whole(obj)
        top = transforms.world_rotation(edit, obj) @ Vector(UP.tolist())
        if top.z > 0.999 and shape.size.max() > 1.5 * np.median(shape.size):
            top = Vector(np.eye(3)[shape.size.argmax()].tolist())
        tilt = top.rotation_difference(Vector(UP.tolist())).to_matrix().to_4x4()
        carry(edit, obj, turned_in_place(shape, tilt))
        yield None
    yield from drop(Drop.model_validate({"names": [obj.name for obj in objects]}), edit)
    return f"Stood {names(objects)} upright."


class Fit(Paired):
    relation: Literal["under", "inside", "on"]
    shrink: bool = Field(default=True, description="False refuses, where it is too large.")


@world_command.action(
    "fit",
    group="layout",
    measures=True,
    hint="targetName, relation: under|inside|on, reference",
    sample={"targetName": "Chair", "reference": "Table", "relation": "on"},
)
def fit(arguments: Fit, edit: Edit) -> Steps[str]:
    """Put an object under, inside or on another, shrunk evenly as far as it must be to fit there."""
    (obj, reference), index = arguments.both(edit), (yield from SceneIndex.of_in_steps(edit))
    family = edit.relations.family(obj)
    shape, other = (
        (yield from index.whole_in_steps(obj)),
        (yield from index.whole_in_steps(reference, family)),
    )
    room = np.append(other.size[:2], np.inf)
    if arguments.relation == "under":
        spot = shape.moved(foot(other) - foot(shape))
        rise = yield from ground.rise(index, spot, {*family, reference})
        floor = other.low[2] + (rise or min(-other.low[2], 0))
        layers = yield from contact.layers(other, *other.center[:2])
        ceilings = [hit.height for hit in layers if hit.facing < 0]
        room[2] = min(ceilings, default=other.low[2]) - floor
    elif arguments.relation == "inside":
        room[2] = other.size[2]
    factor = min(float((room * (1 - _SLACK) / np.maximum(shape.size, 1e-9)).min()), 1)
    if arguments.relation == "inside":
        factor = yield from _fitting_inside(shape, other, factor)
    if factor < 0.01 or (factor < 1 and not arguments.shrink):
        raise ToolError(
            f"There is no room for {quote(obj.name)} {arguments.relation} {quote(reference.name)}."
        )
    if factor < 1:
        shape = scale_in_place(edit, obj, np.full(3, factor))
    if arguments.relation == "under":
        shift(edit, obj, np.append(other.center[:2], floor) - foot(shape))
    else:
        fields = {"name": obj.name, "relation": arguments.relation, "reference": reference.name}
        yield from outcome(place(Place.model_validate(fields), edit))
    shrunk = f", shrunk to {size_text(edit, shape.size)}" if factor < 1 else ""
    return f"{quote(obj.name)} is {arguments.relation} {quote(reference.name)}{shrunk}."


def _fitting_inside(shape: Shape, container: Shape, largest: float) -> Steps[float]:
    """The factor at which it first fits between walls of unknown thickness, or 0."""
    for factor in (largest * 0.92**step for step in range(_SHRINKINGS)):
        smaller = yield from shape.shrunk(shape.size * (1 - factor) / 2)
        if (yield from placement.inside(smaller, container)) is not None:
            return factor
    return 0
