"""Copies of an object: one, a row, a grid, a ring, or a scatter."""

import itertools
import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Quaternion
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.steps import PlainSteps, Steps, any_in_steps
from ...tools.arguments import Name
from ...tools.names import quote
from ..assets.duplicate import copy_family
from ..core.edit import Edit
from ..core.names_in_use import next_free
from ..core.space import Point
from ..core.view import SceneView
from ..objects import collections, helper_objects, transforms
from ..objects.hierarchy import is_within
from ..outdoors.footing import Footing
from ..spatial import contact
from ..spatial import scatter as scattering
from ..spatial.move import orient, shift
from ..spatial.reader import Reader
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array, Shape
from .arguments import Posed, Targeted, Targets, named
from .change import apply_pose
from .spawn import Spawn, make
from .toolset import world_command


class Duplicate(Posed, Targeted):
    new_name: Name | None = Field(default=None, description="Default: the same name with a number.")


@world_command.action(
    "duplicate",
    group="create",
    makes=True,
    returns=True,
    hint="targetName, newName?, x,y,z?",
    lua={"duplicate": ("name", "new_name")},
    sample={"targetName": "Chair", "x": 4},
)
def duplicate(arguments: Duplicate, edit: Edit) -> Steps[Json]:
    """Copy an object with its children, and give the copy the transform fields, as `change` would.

    Copies share the mesh, as with Alt+D, until a tool changes it. A script gets the copy's name.
    """
    source = edit.find(arguments.name)
    parent = edit.find(arguments.parent, "parent") if arguments.parent and not arguments.detaches else None
    copy = yield from _copy(edit, source, arguments.new_name or next_free(edit, source.name))
    world = arguments.world_position_stays
    if arguments.parent:
        transforms.reparent(edit, copy, parent, stay=world or not edit.space.unity)
    apply_pose(edit, copy, arguments.pose, world)
    return copy.name if edit.in_script else f"Made {quote(copy.name)}."


class Arrange(Targets):
    layout: Literal["row", "grid", "ring"]
    count: int | None = Field(default=None, ge=1, description="In all: one target is copied to make it up.")
    gap: float | None = Field(
        default=None, ge=0, le=1e6, description="Metres between. Default: half a width."
    )
    step: Point | None = Field(default=None, description="From one to the next, in place of a gap.")
    columns: int | None = Field(default=None, ge=1, description="Of a grid. Default: a square.")
    radius: float | None = Field(default=None, gt=0, le=1e6, description="Of a ring. Default: what fits.")
    reference: Name | None = Field(default=None, description="What a ring goes around.")


@world_command.action(
    "arrange",
    group="layout",
    returns=True,
    hint="targetName, layout: row|grid|ring, count, gap?, radius?, reference?",
    lua={"arrange": ("names", "layout", "count")},
    sample={"targetName": "Chair", "layout": "ring", "count": 3},
)
def arrange(arguments: Arrange, edit: Edit) -> Steps[Json]:
    """Lay out an object and its copies, or several objects, in a row, a grid or a ring.

    A row runs along X from the first object, and a grid then along the other level axis. A ring goes
    around the reference, or the place where the first object was, and each member faces the middle.
    """
    objects, reader = arguments.movable(edit), Reader(edit)
    count = arguments.count or len(objects)
    if count != len(objects) != 1 or (arguments.count is None and count == 1):
        raise ToolError("Give one target and a count to copy it, or several targets and no count.")
    edit.budget.require_copies(edit.relations.family(objects[0]), count - len(objects))
    forms = [reader.whole(obj) for obj in objects]
    around = (
        reader.whole(edit.find(arguments.reference, "reference"), objects) if arguments.reference else None
    )
    if around and arguments.layout != "ring":
        raise ToolError("Only a ring has a reference. Place the first object, then arrange from there.")
    if len(objects) == 1:
        objects = yield from _multiply(edit, objects[0], count)
        forms *= count
    size = np.max([form.size for form in forms], axis=0)
    gap = (
        (size[:2].max() or edit.space.metre) / 2
        if arguments.gap is None
        else arguments.gap * edit.space.metre
    )
    if arguments.layout == "ring":
        moves = _ring(arguments, edit, forms, around, size, gap)
    else:
        moves = _lattice(arguments, edit, forms, size, gap)
    for obj, move in zip(objects, moves, strict=True):
        carry(edit, obj, move)
        yield None
    yield from edit.show_held()
    return named(edit, objects)


def _lattice(
    arguments: Arrange, view: SceneView, forms: list[Shape], size: Array, gap: float
) -> Iterator[Matrix]:
    is_row, step = arguments.layout == "row", arguments.step
    columns = len(forms) if is_row else arguments.columns or math.ceil(math.sqrt(len(forms)))
    usual = (0, 0, 0) if is_row and step else (size[0] + gap, 0 if is_row else size[1] + gap, 0)
    x, y, z = view.space.point_in((step or Point()).parts, usual).to_tuple()
    along, across = np.array((x, y, z) if is_row else (x, 0, 0)), np.array((0, y, z))
    # Objects of different widths in a row keep the same gap.
    slack = np.cumsum([0, *(size[0] - (a.size[0] + b.size[0]) / 2 for a, b in itertools.pairwise(forms))])
    for number, form in enumerate(forms):
        row, column = divmod(number, columns)
        start = np.append((forms[0].center - form.center)[:2], forms[0].low[2] - form.low[2])
        start[0] -= slack[number] if is_row and not step else 0
        yield Matrix.Translation((start + along * column + across * row).tolist())


def _ring(
    arguments: Arrange, view: SceneView, forms: list[Shape], around: Shape | None, size: Array, gap: float
) -> Iterator[Matrix]:
    middle, count = (around or forms[0]).center, len(forms)
    fitting = (size[0] + gap) / (2 * math.tan(math.pi / max(count, 3))) + size[1] / 2
    if around:
        fitting = max(fitting, np.hypot(*(around.points - middle)[:, :2].T).max() + gap / 2 + size[1] / 2)
    radius = arguments.radius * view.space.metre if arguments.radius else fitting
    # The first stands where its front faces the middle already.
    out = Matrix.Translation((0, -radius if view.space.unity else radius, 0))
    for number, form in enumerate(forms):
        turned = Matrix.Translation((middle[0], middle[1], 0)) @ Matrix.Rotation(
            math.tau * number / count, 4, "Z"
        )
        yield turned @ out @ Matrix.Translation((-form.center[0], -form.center[1], 0))


class Scatter(Targeted):
    reference: Name = Field(description="The surface.")
    count: int = Field(ge=1, description="In all, with the target itself.")
    prefab: Name | None = Field(default=None, alias="prefabKey", description="Spawns the target first.")
    seed: int = Field(default=0, description="The same seed gives the same layout.")
    gap: float = Field(default=0, ge=0, le=1e6, description="The least distance between two, in metres.")
    variation: float = Field(default=0, ge=0, le=0.9, description="Of size: 0.2 is up to 20% either way.")


@world_command.action(
    "scatter",
    group="layout",
    returns=True,
    hint="targetName, reference, count, seed?",
    sample={"targetName": "Chair", "reference": "Table", "count": 3},
)
def scatter(arguments: Scatter, edit: Edit) -> Steps[Json]:
    """Spread an object and its copies over a surface at random, clear of each other and of what is there.

    Each is turned at random and stands upright, rooted where the ground slopes. Cliffs stay bare, and so
    do a terrain's water and paths.
    """
    if arguments.prefab:
        yield from make(
            Spawn.model_validate({"prefabKey": arguments.prefab, "targetName": arguments.name}), edit
        )
    obj, reference = edit.target(arguments.name), edit.find(arguments.reference, "reference")
    if is_within(edit, reference, obj):
        raise ToolError(f"{quote(reference.name)} moves with {quote(obj.name)}. Choose another surface.")
    edit.budget.require_copies(edit.relations.family(obj), arguments.count - 1)
    index, family = SceneIndex(edit), set(edit.relations.family(obj))
    # What is parented to a mesh stands on it. Only a group's parts are all ground.
    own, shape = (yield from index.own_in_steps(reference)), (yield from index.whole_in_steps(obj))
    ground = own or (yield from index.whole_in_steps(reference, family))
    ignored = family | set([reference] if own else edit.relations.family(reference))

    terrain = Footing.of(edit, reference)
    stands_on = scattering.sole_radius(shape)

    def is_free(spot: scattering.Spot, radius: float) -> PlainSteps[bool]:
        if terrain and terrain.clearance(np.array([spot.foot]))[0] < max(
            stands_on * spot.scale, radius * 0.4
        ):
            return False
        low = np.subtract(spot.foot, (radius, radius, 0))
        high = np.add(spot.foot, (radius, radius, shape.span * spot.scale))
        near = yield from index.within_in_steps(low, high, ignored)
        if terrain and (yield from any_in_steps(_is_under_a_roof(spot, other) for other in near.values())):
            return False
        placed = shape.transformed(spot.matrix(shape)) if near else shape
        return not (yield from any_in_steps(_is_in_the_way(other, placed, ground) for other in near.values()))

    found, gap = [], arguments.gap * edit.space.metre
    for spot in scattering.spots(shape, ground, arguments.seed, gap, arguments.variation, is_free):
        found += [spot] if spot else []
        if len(found) == arguments.count:
            break
        yield None
    else:
        raise ToolError(
            f"Only {len(found):,} of {arguments.count:,} fit on {quote(reference.name)}. "
            "Ask for fewer, a smaller gap or a smaller object, or choose a larger surface."
        )
    objects = yield from _multiply(edit, obj, arguments.count)
    for member, spot in zip(objects, found, strict=True):
        carry(edit, member, spot.matrix(shape))
        if spot.scale != 1:
            transforms.set_scale(edit, member, transforms.local_scale(member) * spot.scale)
        yield None
    yield from edit.show_held()
    return named(edit, objects)


def _is_under_a_roof(spot: scattering.Spot, other: Shape) -> PlainSteps[bool]:
    """A house has a broad foot. Under a tree, things may grow."""
    is_under = (yield from contact.top(other, *spot.foot[:2])) is not None
    return is_under and scattering.sole_radius(other) > other.size[:2].min() / 4


def _is_in_the_way(other: Shape, placed: Shape, ground: Shape) -> PlainSteps[bool]:
    return (yield from contact.collides(placed, other)) and not (yield from contact.encloses(other, ground))


def carry(edit: Edit, obj: Object, move: Matrix) -> None:
    """Give `obj` the position and the rotation that a move in world space would."""
    position = transforms.world_matrix(edit, obj).to_translation()
    if (turn := move.decompose()[1]) != Quaternion():
        orient(edit, obj, turn @ transforms.world_rotation(edit, obj))
    shift(edit, obj, np.array(move @ position - position))


def _multiply(edit: Edit, source: Object, count: int) -> Steps[list[Object]]:
    """Plain copies wait outside the scene, until `Edit.show_held`."""
    objects = [source]
    edit.holding_back = all(map(_is_plain, edit.relations.family(source)))
    try:
        while len(objects) < count:
            objects.append((yield from _copy(edit, source, next_free(edit, source.name))))
            yield f"Copying: {len(objects):,} of {count:,}"
    finally:
        edit.holding_back = False
    return objects


def _is_plain(obj: Object) -> bool:
    """Whether it can be copied and moved without the scene being evaluated."""
    is_component = helper_objects.is_helper(obj) or obj.rigid_body or obj.particle_systems
    return not (is_component or obj.constraints or obj.parent_type != "OBJECT")


def _copy(edit: Edit, source: Object, name: str) -> Steps[Object]:
    """In the collection of its source."""
    family = edit.relations.family(source)
    edit.leave_edit_mode(family)
    return (yield from copy_family(edit, family, name, collections.home_of(edit, source)))[source]
