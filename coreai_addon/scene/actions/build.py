"""Making things of a true size, standing where they belong."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, NamedTuple

import bpy
import numpy as np
from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Coordinate, Name
from ...tools.colors import Color, Rgba
from ...tools.names import quote
from ..assets import prefabs
from ..core.edit import Edit
from ..core.names_in_use import next_free
from ..core.space import rounded
from ..kit import catalog, items
from ..objects import transforms
from ..rooms import placing
from ..spatial import ground
from ..spatial.move import set_hovers, shift
from ..spatial.reader import Reader
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array, box_around
from .place import Place, Relation, arrange, place, turns
from .spawn import Spawn, make
from .toolset import world_command

Length = Annotated[float, Field(gt=0, le=1_000_000)]
_Side = Annotated[float, Field(ge=0, le=1_000_000)]
_WORDS_READ = 6


class New(Arguments):
    """What every new thing has: a name, a look and a place."""

    name: Name = Field(alias="targetName", description="A name that is not in use.")
    color: Color | None = Field(default=None, description="An HTML colour or its name.")
    material: Name | None = Field(default=None, description="As in `set_material`. It takes the colour.")
    relation: Relation | None = Field(default=None, description="As in `place`. Default: on.")
    reference: Name | None = Field(default=None, description="Without one, it stands on a free spot.")
    gap: float | None = Field(default=None, ge=-1e6, le=1e6, description="Metres from the reference.")


class Sized(New):
    shape: Name = Field(description="A primitive, a prefab or a kit item.")
    width: _Side | None = Field(
        default=None, description="Metres. A side that is left out stays in proportion."
    )
    depth: _Side | None = None
    height: _Side | None = None


class Build(Sized):
    x: Coordinate | None = Field(default=None, description="Or the position of its origin.")
    y: Coordinate | None = None
    z: Coordinate | None = None


@world_command.action(
    "build",
    group="create",
    makes=True,
    hint="targetName, shape, width,depth,height, relation?, reference?",
    sample={"targetName": "Block", "shape": "cube", "width": 0.2, "reference": "Table"},
)
def build(arguments: Build, edit: Edit) -> Steps[str]:
    """Make a primitive or a prefab of a size in metres, standing on the ground or placed by another object.

    Given a position without a height, it stands on the ground there, and where there is none its origin is
    at height 0.
    """
    prefab = yield from _meant(edit, arguments.shape)
    obj = yield from _sized(arguments, edit, prefab, arguments.name, arguments.color)
    position = arguments.x, arguments.y, arguments.z
    if position == transforms.NOTHING:
        return (yield from set_down(arguments, edit, obj))
    if arguments.reference:
        raise ToolError("Give either a position or a reference.")
    obj.location = edit.space.point_in(position)
    index = yield from SceneIndex.of_in_steps(edit)
    if edit.space.swap(*position)[2] is None:
        shape = yield from index.whole_in_steps(obj)
        rise = yield from ground.rise(index, shape, edit.relations.family(obj))
        shift(edit, obj, np.array((0, 0, rise or 0)))
    else:
        set_hovers(edit, obj, True)
    return f"Made {_described(edit, obj)} at {edit.space.point_out(obj.location)}."


class BuildMany(Sized):
    layout: Literal["row", "grid", "ring"]
    count: int = Field(ge=1, description="In all.")
    spacing: _Side | None = Field(
        default=None, description="From centre to centre. Default: a grid's touch, and others have gaps."
    )
    columns: int | None = Field(default=None, ge=1, description="Of a grid. Default: a square.")
    radius: Length | None = Field(default=None, description="Of a ring. Default: what fits.")
    colors: list[Color] = Field(default=[], description="Taken in turn, along rows and along columns.")


@world_command.action(
    "build_many",
    group="create",
    makes=True,
    hint="as build, layout: row|grid|ring, count",
    sample={"targetName": "Tiles", "shape": "cube", "layout": "grid", "count": 4},
)
def build_many(arguments: BuildMany, edit: Edit) -> Steps[str]:
    """Make a row, a grid or a ring of like pieces as one thing, which is placed as `build` places one.

    The size is that of one piece. On a reference it is centred, so that grids make layers.
    """
    edit.budget.require_objects(arguments.count + 1)
    root = yield from make(Spawn.model_validate({"prefab": "empty", "name": arguments.name}), edit)
    colors: Sequence[Rgba | None] = arguments.colors or [arguments.color]
    columns = arguments.count
    if arguments.layout == "grid":
        columns = arguments.columns or math.ceil(math.sqrt(arguments.count))
    prefab = yield from _meant(edit, arguments.shape)
    spots: Iterator[tuple[Array, float]] | None = None
    for number in range(arguments.count):
        name, color = next_free(edit, arguments.name), colors[sum(divmod(number, columns)) % len(colors)]
        piece = yield from _sized(arguments, edit, prefab, name, color)
        spots = spots or _spots(arguments, edit, Reader(edit).whole(piece).size, columns)
        location, piece.rotation_euler.z = next(spots)
        if items.is_item(piece):
            # Its origin is at its base.
            location[2] = 0
        piece.location = location.tolist()
        transforms.attach(edit, piece, root)
        yield f"Building: {number + 1:,} of {arguments.count:,}"
    return f"{(yield from set_down(arguments, edit, root))} Pieces: {arguments.count:,}."


def _spots(arguments: BuildMany, edit: Edit, size: Array, columns: int) -> Iterator[tuple[Array, float]]:
    """Each piece's position and turn."""
    pitch = size[:2] * (1 if arguments.layout == "grid" else 1.5)
    if arguments.spacing is not None:
        pitch = np.maximum(size[:2], arguments.spacing * edit.space.metre)
        if arguments.spacing * edit.space.metre < size[0] * 0.999:
            edit.note("The spacing is less than a piece is wide, so the pieces touch.")
    count, rows = arguments.count, math.ceil(arguments.count / columns)
    fitting = pitch[0] / (2 * math.tan(math.pi / max(count, 3))) + size[1] / 2
    radius = arguments.radius * edit.space.metre if arguments.radius else fitting
    for number in range(count):
        if arguments.layout == "ring":
            angle = math.tau * number / count
            yield np.array((-math.sin(angle) * radius, math.cos(angle) * radius, size[2] / 2)), angle
        else:
            row, column = divmod(number, columns)
            yield np.append(pitch * (column - (columns - 1) / 2, row - (rows - 1) / 2), size[2] / 2), 0


class Block(NamedTuple):
    label: str
    # In metres: across, in depth and upwards.
    size: tuple[float, float, float]
    # The middle of its underside.
    foot: tuple[float, float, float]


def assemble(arguments: New, edit: Edit, blocks: Sequence[Block]) -> Steps[str]:
    """Make one thing of boxes, and set it down."""
    edit.budget.require_objects(len(blocks) + 1)
    root = yield from make(Spawn.model_validate({"prefab": "empty", "name": arguments.name}), edit)
    look = {"color": arguments.color, "material": arguments.material, "share_mesh": False}
    for block in blocks:
        name = f"{arguments.name} {block.label}"
        if name in bpy.data.objects or len(name.encode()) > 63:
            name = next_free(edit, name)
        part = yield from make(Spawn.model_validate({"prefab": "cube", "name": name, **look}), edit)
        part.scale = block.size
        part.location = (np.add(block.foot, (0, 0, block.size[2] / 2)) * edit.space.metre).tolist()
        transforms.attach(edit, part, root)
        yield None
    return (yield from set_down(arguments, edit, root))


def set_down(arguments: New, edit: Edit, obj: Object) -> Steps[str]:
    index, family = (yield from SceneIndex.of_in_steps(edit)), edit.relations.family(obj)
    shape, relation = (yield from index.whole_in_steps(obj)), arguments.relation or "on"
    if not (arguments.reference or arguments.relation):
        shift(
            edit,
            obj,
            (yield from ground.free_spot(index, shape, np.array(edit.scene.cursor.location), family)),
        )
        return f"Made {_described(edit, obj)}."
    reference = edit.find(arguments.reference, "reference") if arguments.reference else None
    fields = {"name": obj.name, "relation": relation, "reference": arguments.reference, "gap": arguments.gap}
    if relation in placing.BY_WALLS or (reference and turns(relation, reference)):
        yield from arrange(Place.model_validate(fields), edit, reference, is_new=True)
    else:
        if reference:
            # From over the middle, since `place` leaves a thing where it is if that will do.
            other = box_around((yield from index.parts(reference, family)))
            shift(edit, obj, np.append((other.center - shape.center)[:2], other.high[2] - shape.low[2]))
        yield from place(Place.model_validate(fields), edit)
    where = f" {quote(reference.name)}" if reference else ""
    return f"Made {_described(edit, obj)} {relation.replace('_', ' ')}{where}."


def _sized(
    arguments: Sized, edit: Edit, prefab: tuple[str, str | None], name: str, color: Rgba | None
) -> Steps[Object]:
    key, style = prefab
    fields = {"prefab": key, "style": style, "name": name, "color": color, "material": arguments.material}
    size = {"width": arguments.width, "depth": arguments.depth, "height": arguments.height}
    return (yield from make(Spawn.model_validate(fields | size), edit))


def _meant(edit: Edit, shape: str) -> Steps[tuple[str, str | None]]:
    """The key and the style for a phrase that ends in a kit item, such as "old oak trees"."""
    kit, words = catalog.of(edit), shape.casefold().split()[-_WORDS_READ:]
    if (yield from prefabs.find(edit, shape)) or kit.find(shape):
        return shape, None
    for start in range(len(words)):
        if recipe := kit.find_noun(" ".join(words[start:])):
            style = next((word for word in words[:start] if word in recipe.header.styles), None)
            edit.note(f"{quote(shape)} was taken to be the kit's {quote(recipe.key)}.")
            return recipe.key, style
    return shape, None


def _described(edit: Edit, obj: Object) -> str:
    return f"{quote(obj.name)} ({size_text(edit, Reader(edit).whole(obj).size)})"


def size_text(edit: Edit, size: Array) -> str:
    """Width, depth and height, whatever the axes."""
    return f"{' x '.join(map(str, rounded((size / edit.space.metre).tolist(), 3)))} m"
