"""Terrain, and whole landscapes."""

from collections import Counter
from dataclasses import astuple
from typing import Annotated, Literal

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Coordinate, Name
from ...tools.colors import Color, parse_color
from ...tools.names import quote
from ..core import name_index
from ..core.edit import Edit
from ..core.names_in_use import unused
from ..objects import collections
from ..objects.delete import delete
from ..outdoors import building, places, planning, relief, stored
from ..outdoors.land import Grid
from .toolset import world_command

Seed = Annotated[int, Field(ge=-(2**53), le=2**53, description="The same seed gives the same result.")]
_SIDES, _LANDSCAPE_SIDES = (4, 5000), (60, 300)
_USUAL_SIDE = 70


class Outdoor(Arguments):
    seed: Seed = 0
    x: Coordinate | None = Field(default=None, description="Of its middle, in metres.")
    y: Coordinate | None = None
    z: Coordinate | None = None
    detail: Literal["full", "low"] = Field(default="full", description="`low` has few polygons.")


class Terrain(Outdoor):
    name: Name = Field(
        default="Terrain", alias="targetName", description="A new name, or a terrain to replace."
    )
    kind: Literal["flat", "hills", "mountains", "valley", "island", "dunes"] = "hills"
    width: Coordinate = Field(default=_USUAL_SIDE, description="Metres.")
    depth: Coordinate | None = Field(default=None, description="Default: the width.")
    height: Coordinate | None = Field(default=None, ge=0, description="About how far its ground rises.")
    color: Color | None = Field(default=None, description="Of level ground.")
    horizon: bool = Field(default=True, description="false leaves out the land around it.")


@world_command.action(
    "terrain",
    group="outdoors",
    makes=True,
    hint="kind, width?",
    lua={"terrain": ("name", "kind")},
    sample={"targetName": "Hills", "width": 20, "detail": "low"},
)
def terrain(arguments: Terrain, edit: Edit) -> Steps[str]:
    """Make bare ground, with grass, rock, sand and snow by its slope and height, and land to the horizon."""
    width, depth = arguments.width, arguments.depth or arguments.width
    for side, length in (("width", width), ("depth", depth)):
        _require_within(f"terrain's {side}", length, _SIDES)
    if max(width, depth) > 8 * min(width, depth):
        raise ToolError("A terrain may be at most 8 times as long as it is wide. Make it wider.")
    kind = relief.RELIEFS[arguments.kind]
    grid = Grid.covering(width, depth, arguments.horizon, arguments.detail == "low")
    height = arguments.height or relief.usual_height(kind, grid)
    if height > min(width, depth):
        raise ToolError(
            f"A terrain {min(width, depth):g} m across cannot be {height:g} m high. Widen or lower it."
        )
    yield from _make_way(edit, arguments.name)
    site = yield from planning.new_site(edit, arguments.kind, grid, height, arguments.seed)
    color = arguments.color or parse_color(kind.color)
    root = yield from building.terrain(edit, site.land, arguments.name, color, None)
    yield from building.contents(edit, root, site)
    root.location = edit.space.point_in((arguments.x, arguments.y, arguments.z))
    return f"Made {quote(root.name)}, {width:g} by {depth:g} m. Kit items with no height given stand on it."


class Landscape(Outdoor):
    kind: Name = Field(description=f"{', '.join(places.PLACES)}, or other words for one.")
    name: Name | None = Field(
        default=None,
        alias="targetName",
        description="A new name, or a landscape to replace. Default: its kind.",
    )
    season: places.Season | None = Field(default=None, description="Default: summer, or what `kind` says.")
    size: Coordinate = Field(default=_USUAL_SIDE, description="Metres across, without the land around it.")


@world_command.action(
    "landscape",
    group="outdoors",
    makes=True,
    hint="kind: forest|park|village|beach|…",
    lua={"landscape": ("kind",)},
    sample={"kind": "desert", "detail": "low"},
)
def landscape(arguments: Landscape, edit: Edit) -> Steps[str]:
    """Make a whole outdoor place: terrain, water, paths, buildings and plants, out to the horizon.

    `frame` then finds its best view, and `set_lighting` gives it a sky.
    """
    kind, low = places.kind_of(arguments.kind), arguments.detail == "low"
    _require_within("landscape's size", arguments.size, _LANDSCAPE_SIDES)
    building.recipe_for(edit, "tree")
    place, title = places.PLACES[kind], kind.replace("_", " ").title()
    taken = name_index.find(edit.scene, title)
    name = arguments.name or (title if taken and stored.record(taken, "terrain") else unused(edit, title))
    yield from _make_way(edit, name)
    grid = Grid.covering(arguments.size, arguments.size, True, low)
    site = yield from planning.new_site(edit, place.relief, grid, place.height, arguments.seed)
    yield from place.lay_out(site)
    season = arguments.season or places.season_of(arguments.kind) or "summer"
    color = parse_color(places.dress(site, season, relief.RELIEFS[place.relief].color))
    root = yield from building.terrain(edit, site.land, name, color, collections.find_or_make(edit, name))
    stored.mark(root, "terrain", grid=astuple(grid), view=planning.viewpoint(site))
    waters_and_paths = yield from building.contents(edit, root, site, low)
    root.location = edit.space.point_in((arguments.x, arguments.y, arguments.z))
    _note_others(edit, root)
    counts = Counter(each.item.key.replace("_", " ") for each in site.things)
    listed = [
        *(quote(obj.name) for obj in waters_and_paths),
        *(f"{key} ({count})" for key, count in counts.most_common()),
    ]
    return f"Made {quote(name)} with {', '.join(listed)}."


def _require_within(what: str, metres: float, limits: tuple[int, int]) -> None:
    if not limits[0] <= metres <= limits[1]:
        raise ToolError(f"A {what} must be from {limits[0]} to {limits[1]:,} m, and is {metres:g}.")


def _make_way(edit: Edit, name: str) -> Steps[None]:
    """A terrain of that name goes, with all that is under it."""
    if (old := name_index.find(edit.scene, name)) and stored.record(old, "terrain"):
        family = yield from edit.family(old)
        yield from edit.approve("Replace", family)
        yield from delete(edit, family)
        edit.note(f"It replaces the earlier {quote(name)}.")


def _note_others(edit: Edit, root: Object) -> None:
    if others := [obj for obj in stored.terrains(edit) if obj != root]:
        edit.note(f"The terrain {quote(others[0].name)} is in the scene too. Destroy it if it shows through.")
