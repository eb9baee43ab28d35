"""Water and paths on a terrain."""

from typing import Annotated, Any, Literal

import numpy as np
from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps, at_once, each_in_steps
from ...tools.arguments import Arguments, Coordinate, Name
from ...tools.colors import parse_color
from ...tools.names import quote
from ..core.edit import Edit
from ..core.names_in_use import unused
from ..objects import transforms
from ..outdoors import building, footing, lines, paths, planning, relief, reshaping, stored
from ..outdoors import water as waters
from ..outdoors.land import Grid
from ..outdoors.site import Site
from ..outdoors.wilds import winding
from ..spatial import ground
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array
from .landscape import Seed
from .toolset import world_command

_MOST_POINTS = 100
_LONGEST_PATH = 20_000
Course = Annotated[
    list[Annotated[list[Coordinate], Field(min_length=2, max_length=3)]],
    Field(min_length=2, max_length=_MOST_POINTS),
]
Metres = Annotated[float, Field(ge=0.3, le=5000)]


class OnTerrain(Arguments):
    name: Name | None = Field(default=None, alias="targetName", description="Default: after its kind.")
    reference: Name | None = Field(default=None, description="The terrain. Default: the scene's.")
    seed: Seed = 0

    def terrain(self, edit: Edit) -> Object | None:
        if self.reference:
            return edit.find(self.reference, "terrain")
        return next(reversed(stored.terrains(edit)), None)


class Water(OnTerrain):
    kind: Literal["pond", "lake", "river", "sea"] = "pond"
    x: Coordinate | None = Field(default=None, description="A pond's middle, or a place out in the sea.")
    y: Coordinate | None = None
    z: Coordinate | None = None
    width: Metres | None = Field(default=None, description="Metres. Default: to suit the terrain.")
    depth: Metres | None = Field(default=None, description="From front to back. Default: the width.")
    points: Course | None = Field(
        default=None, description="A river's course, as [x, y]. Default: right across."
    )


@world_command.action(
    "water",
    group="outdoors",
    makes=True,
    hint="kind",
    lua={"water": ("kind",)},
    sample={"kind": "pond", "width": 4},
)
def water(arguments: Water, edit: Edit) -> Steps[str]:
    """Dig a pond, a lake, a river or a sea into a terrain, with banks that hold it.

    What stands there follows the ground. A scene without a terrain gets a flat one.
    """
    terrain = arguments.terrain(edit) or (yield from _flat_ground(arguments, edit))
    site = planning.site_of(edit, terrain, arguments.seed)
    land, kind, side = site.land, arguments.kind, 2 * site.half
    if arguments.points and kind != "river":
        raise ToolError(f"Only a river has points. Give a {kind} x and y.")
    given = (arguments.x, arguments.y, arguments.z)
    origin = transforms.world_matrix(edit, terrain).to_translation()
    middle = complex(_on_map(edit, terrain, np.array([edit.space.point_in(given, origin)]))[0])
    least = 3 * land.grid.cell
    width = arguments.width or max(side * {"pond": 0.15, "lake": 0.5}.get(kind, 0.08), least)
    depth = arguments.depth or width
    if kind != "sea" and not least <= min(width, depth) <= max(width, depth) <= max(
        land.grid.width, land.grid.depth
    ):
        raise ToolError(
            f"On {quote(terrain.name)}, a {kind} must be from {least:.2g} to "
            f"{max(land.grid.width, land.grid.depth):g} m across. Change its size, or the terrain's."
        )
    if kind == "river":
        course = _course(edit, terrain, arguments.points) if arguments.points else _across(site, 1)
        body = yield from waters.river(land, site.noise, lines.through(course), width)
    elif kind == "sea":
        seawards = middle / abs(middle) if middle else 1j
        body = yield from waters.coast(land, site.noise, middle / 2, seawards)
    else:
        body = yield from waters.pond(land, site.noise, kind, middle, width, depth)
    site.waters.append(body)
    made = yield from _carry_out(edit, terrain, site, arguments.name)
    height = (transforms.world_matrix(edit, made) @ made.data.vertices[0].co).z / edit.space.metre
    return f"Made {quote(made.name)}, with its surface at a height of {height:.3g} m."


def _flat_ground(arguments: Water, edit: Edit) -> Steps[Object]:
    side = min(max(4 * max(arguments.width or 10, arguments.depth or 0), 20), 5000)
    site = yield from planning.new_site(
        edit, "flat", Grid.covering(side, side, False, side < 30), 0, arguments.seed
    )
    name = unused(edit, "Terrain")
    edit.note(f"There was no terrain, so it lies in a new flat one, {quote(name)}.")
    return (yield from building.terrain(edit, site.land, name, parse_color(relief.GRASS), None))


class Path(OnTerrain):
    points: Course | None = Field(default=None, description="Its course, as [x, y]. Default: right across.")
    style: Literal["trail", "gravel", "paved", "road", "street"] = "trail"
    width: float | None = Field(default=None, ge=0.3, le=40, description="Metres, without any pavements.")
    curved: bool = Field(default=True, description="false for straight sides.")


@world_command.action(
    "path",
    group="outdoors",
    makes=True,
    hint="points?, style?",
    lua={"path": ("style", "points")},
    sample={"points": [[0, -4], [1, 0], [0, 4]], "style": "paved"},
)
def path(arguments: Path, edit: Edit) -> Steps[str]:
    """Lay a path or a road that follows the ground.

    A terrain is graded for it, wild plants give way, and a footpath gets a bridge over water.
    """
    terrain = arguments.terrain(edit)
    if terrain and stored.record(terrain, "terrain"):
        site = planning.site_of(edit, terrain, arguments.seed)
        course = _course(edit, terrain, arguments.points) if arguments.points else _across(site, 1j)
        farthest = 40 if site.land.grid.rings else 1.001
        if arguments.points and site.land.grid.outwards(course).max() > farthest:
            raise ToolError(
                f"The path leaves {quote(terrain.name)}. Keep its points on it, or make it larger."
            )
        yield from site.path(arguments.style, course.tolist(), arguments.width, arguments.curved)
        made = yield from _carry_out(edit, terrain, site, arguments.name)
    else:
        made = yield from _draped(arguments, edit, terrain)
    return f"Made {quote(made.name)}. along_path stands things beside it."


def _draped(arguments: Path, edit: Edit, floor: Object | None) -> Steps[Object]:
    """Over ground that cannot be graded, or over none."""
    if not arguments.points:
        raise ToolError("Give the path points, such as [[0, -10], [2, 0], [0, 10]], or make a terrain first.")
    line = lines.through(_course(edit, None, arguments.points), arguments.curved)
    planned = paths.Path(arguments.style, arguments.width or paths.STYLES[arguments.style].width, line)
    index, metre = (yield from SceneIndex.in_steps(edit)), edit.space.metre
    step = max(0.5, lines.lengths(line)[-1] / 400)

    def height(points: Array) -> Array:
        heights = (ground.height(index, at.real * metre, at.imag * metre, floor) for at in points.tolist())
        return np.array([each / metre for each in at_once(each_in_steps(heights))])

    ribbon = yield from paths.ribbon(planned, height, lambda at: np.full(len(at), step), 0)
    return (yield from building.path(edit, None, planned, ribbon, arguments.name))


def _across(site: Site, way: complex) -> Array:
    """Winding from one edge to the other, and on where there is land beyond."""
    grid = site.land.grid
    half = (grid.width if way == 1 else grid.depth) / 2
    bends = np.array((0, 1, -0.3, -1, 0)) * site.half * 0.14 * site.pick(1, -1)
    points = (np.linspace(-half, half, 5) + 1j * bends) * way
    return np.array(winding(site, *points.tolist())) if grid.rings and site.half > 15 else points


def _course(edit: Edit, terrain: Object | None, given: list[list[float]]) -> Array:
    """Two numbers are the level axes, whichever those are."""
    flat = [point if len(point) == 2 else edit.space.swap(*point)[:2] for point in given]
    points = np.c_[np.array(flat) * edit.space.metre, np.zeros(len(flat))]
    course = _on_map(edit, terrain, points)
    if not 0.3 <= (length := lines.lengths(course)[-1]) <= _LONGEST_PATH:
        raise ToolError(f"The points span {length:.3g} m. They must span from 0.3 to {_LONGEST_PATH:,} m.")
    return course


def _on_map(edit: Edit, terrain: Object | None, points: Array) -> Array:
    if terrain and (found := footing.Footing.of(edit, terrain)):
        return found.on_map(points)
    return np.asarray((points[:, 0] + 1j * points[:, 1]) / edit.space.metre)


def _carry_out(edit: Edit, terrain: Object, site: Site, name: str | None) -> Steps[Any]:
    yield from reshaping.apply(edit, terrain, site.land)
    return (yield from building.contents(edit, terrain, site, name=name))[0]
