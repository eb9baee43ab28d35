"""Making an empty room."""

from typing import Annotated, Any, Literal

import numpy as np
from bpy.types import Material, Object
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...agent.steps import Steps, each_in_steps
from ...tools.arguments import Arguments, Name
from ...tools.colors import Color, Rgba, html
from ...tools.names import quote
from ..core.edit import Edit
from ..core.space import rounded
from ..objects import room_parts
from ..rooms import finishes, kinds, openings, outline, shell, survey
from ..rooms.outline import Point
from ..shading import presets
from ..spatial import contact
from ..spatial.move import shift
from ..spatial.scene_index import SceneIndex
from . import new_object
from .outside_material import takes_material
from .toolset import world_command

_MOST_CORNERS = 64
_MOST_OPENINGS = 200
_LONGEST = 200
_Metres = Annotated[float, Field(ge=-10_000, le=10_000)]
# As shares of the width and the depth.
_SHAPES: dict[str, list[Point]] = {
    "rectangle": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "L": [(0, 0), (1, 0), (1, 0.58), (0.6, 0.58), (0.6, 1), (0, 1)],
    "T": [(0.22, 0), (0.78, 0), (0.78, 0.4), (1, 0.4), (1, 1), (0, 1), (0, 0.4), (0.22, 0.4)],
    "U": [(0, 0), (1, 0), (1, 1), (0.64, 1), (0.64, 0.6), (0.36, 0.6), (0.36, 1), (0, 1)],
}
_COMPASS = {"south": "front", "north": "back", "west": "left", "east": "right"}


def _side(given: Any) -> Any:
    return _COMPASS.get(given.lower(), given.lower()) if isinstance(given, str) else given


class _Opening(Arguments):
    wall: Annotated[Literal["front", "back", "left", "right"] | int | None, BeforeValidator(_side)] = Field(
        default=None, description="A side, or a number: wall 1 starts at the outline's first point."
    )
    offset: _Metres | None = Field(default=None, description="From the wall's middle, towards +X or +Y.")
    width: float | None = Field(default=None, gt=0, le=100)
    height: float | None = Field(default=None, gt=0, le=100)


class Door(_Opening):
    style: Literal["panelled", "glazed", "plank"] | None = None


class Window(_Opening):
    sill: float | None = Field(default=None, ge=0.02, le=100, description="Its height above the floor.")
    style: Literal["casement", "steel"] | None = None


def _listed(given: Any) -> Any:
    """A count, a wall's name or one opening stands for a list. An empty Lua table arrives as an object."""
    if isinstance(given, int | float) and 0 <= given <= _MOST_OPENINGS and given % 1 == 0:
        return [{}] * int(given)
    if isinstance(given, str | dict):
        given = [given] if given else []
    return (
        [{"wall": each} if isinstance(each, str) else each for each in given]
        if isinstance(given, list)
        else given
    )


def _pairs(given: Any) -> Any:
    if not isinstance(given, list):
        return given
    return [
        [each.get("x"), each.get("y", each.get("z"))] if isinstance(each, dict) else each for each in given
    ]


class Room(new_object.Placed):
    name: Name = Field(alias="targetName", description="A name that is not in use.")
    width: float | None = Field(default=None, ge=1, le=_LONGEST, description="Metres, inside the walls.")
    depth: float | None = Field(default=None, ge=1, le=_LONGEST)
    height: float | None = Field(default=None, ge=survey.LOWEST, le=30)
    kind: Name | None = Field(default=None, description="As in `furnish`. It gives the usual size.")
    shape: Literal["rectangle", "L", "T", "U"] = "rectangle"
    outline: Annotated[list[tuple[_Metres, _Metres]] | None, BeforeValidator(_pairs)] = Field(
        default=None, max_length=_MOST_CORNERS, description="Or the floor's corners in order, as [x, y]."
    )
    doors: Annotated[list[Door] | None, BeforeValidator(_listed)] = Field(
        default=None, max_length=_MOST_OPENINGS, description="A list, or a count. Default: one."
    )
    windows: Annotated[list[Window] | None, BeforeValidator(_listed)] = Field(
        default=None, max_length=_MOST_OPENINGS, description="A list, or a count. Default: by its size."
    )
    color: Color | None = Field(default=None, description="Of the walls.")
    material: Name | None = Field(default=None, description="Of the walls, as in `set_material`.")
    floor_color: Color | None = None
    floor_material: Name | None = None
    ceiling: bool = True


@world_command.action(
    "room",
    group="create",
    makes=True,
    hint="targetName, width?, depth?, height?",
    lua={"room": ("name", "width", "depth", "height")},
    sample={"targetName": "Pantry", "width": 2, "depth": 2, "windows": 0},
)
@takes_material
def room(arguments: Room, edit: Edit) -> Steps[str]:
    """Make an empty room: a floor, walls with a door and windows, skirting and a ceiling. `furnish` fills it.

    Its inner floor is centred on its origin, at height 0. The viewport and snapshots show its inside.
    """
    kind = kinds.choose(arguments.kind) if arguments.kind else kinds.guess(arguments.name)
    width, depth, height = kind.size if kind else (5, 4, 2.7)
    given = _corners(arguments, width, depth)
    middle = (np.min(given, axis=0) + np.max(given, axis=0)) / 2
    points: list[Point] = [(x, y) for x, y in (given - middle).tolist()]
    height, walls = arguments.height or height, outline.walls_of(points)
    wishes = _wishes(arguments, walls, outline.area(points) < 0)
    if outline.area(points) < 0:
        points = points[:1] + points[:0:-1]
        walls = outline.walls_of(points)
    if arguments.windows is None:
        wishes += openings.usual_windows(walls, wishes)
    arranged = openings.arrange(walls, height, wishes)
    edit.holding_back = False
    yield from edit.show_held()
    collection = new_object.destination(edit, arguments)
    root: Any = edit.new_object(arguments.name, None, collection)
    root[room_parts.KEY], root.empty_display_size = "room", edit.space.metre / 2
    worn = yield from _finishes(arguments, edit)
    yield from shell.build(edit, root, points, height, arranged, worn, collection)
    new_object.place(edit, root, arguments, new_object.parent(edit, arguments), blank=True)
    shift(edit, root, np.append(middle, 0) * edit.space.metre)
    yield from _keep_clear(arguments, edit, root)
    size = " x ".join(map(str, rounded([*np.ptp(points, axis=0).tolist(), height], 2)))
    doors = sum(wish.kind == "door" for wish in wishes)
    return (
        f"Made the room {quote(root.name)} ({size} m inside). Doors: {doors}. Windows: {len(wishes) - doors}."
    )


def _corners(arguments: Room, width: float, depth: float) -> list[Point]:
    if arguments.outline is None:
        width, depth = arguments.width or width, arguments.depth or depth
        return [((x - 0.5) * width, (y - 0.5) * depth) for x, y in _SHAPES[arguments.shape]]
    points = outline.simplified(arguments.outline)
    if len(points) < 3:
        raise ToolError("An outline needs at least three corners that are not in one line.")
    if crossing := outline.crossing(points):
        raise ToolError(
            f"The walls {crossing[0] + 1} and {crossing[1] + 1} of the outline cross. "
            "List the corners in order around the room."
        )
    if abs(outline.area(points)) < 1 or np.ptp(points, axis=0).max() > _LONGEST:
        raise ToolError(
            f"An outline must enclose at least 1 square metre, and be at most {_LONGEST} m across."
        )
    return points


def _wishes(arguments: Room, walls: list[outline.Wall], is_reversed: bool) -> list[openings.Wish]:
    wishes = []
    for each in [*([Door()] if arguments.doors is None else arguments.doors), *(arguments.windows or ())]:
        fields = each.model_dump()
        if is_reversed and isinstance(each.wall, int) and 1 <= each.wall <= len(walls):
            fields["wall"] = len(walls) + 1 - each.wall
        wishes.append(openings.Wish("door" if isinstance(each, Door) else "window", **fields))
    return wishes


def _finishes(arguments: Room, edit: Edit) -> Steps[dict[room_parts.Role, Material]]:
    asked: dict[str, tuple[str | None, Rgba | None]] = {
        "wall": (arguments.material, arguments.color),
        "floor": (arguments.floor_material, arguments.floor_color),
    }
    made = {}
    for role, (preset, usual) in finishes.USUAL.items():
        name, color = asked.get(role, (None, None))
        if name:
            made[role] = yield from presets.resolve_in_steps(edit, name, presets.Finish(color))
        elif role != "ceiling" or arguments.ceiling:
            made[role] = yield from finishes.material(edit, role, (preset, html(color) if color else usual))
    return made


def _keep_clear(arguments: Room, edit: Edit, root: Object) -> Steps[None]:
    """Of other rooms, and of a ground in the very plane of its floor, which would flicker."""
    index, metre = (yield from SceneIndex.of_in_steps(edit)), edit.space.metre
    shape, family = index.whole(root), set(edit.relations.family(root))
    x, y, z = edit.space.swap(arguments.x, arguments.y, arguments.z)
    others = [index.whole(other) for other in room_parts.rooms(edit) if other != root]
    overlaps = any(
        (np.minimum(shape.high - each.low, each.high - shape.low) > 0.4 * metre).all() for each in others
    )
    if overlaps and x is None and y is None and arguments.outline is None:
        offset = np.array((max(each.high[0] for each in others) + metre - shape.low[0], 0, 0))
        shift(edit, root, offset)
        shape = shape.moved(offset)
        edit.note(f"Another room was there, so it is at {edit.space.point_out(root.location)}.")
    level, near = root.location.z, (yield from index.around(shape, 0, family))
    grounds = (other for other in near.values() if other.high[2] < level + metre / 10)
    layers = yield from each_in_steps(contact.layers(other, *shape.center[:2]) for other in grounds)
    if not z and any(abs(hit.height - level) < metre / 1000 for hits in layers for hit in hits):
        shift(edit, root, np.array((0, 0, metre / 500)))
        edit.note("It is 2 mm above the ground, so that its floor shows.")
