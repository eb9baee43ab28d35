"""The kinds of landscape, the words that mean each, and the seasons."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from . import towns, wilds
from .relief import GRASS
from .site import Item, Site, item

Season: TypeAlias = Literal["spring", "summer", "autumn", "winter"]


@dataclass(frozen=True)
class Place:
    lay_out: Callable[[Site], Steps[None]]
    # The kind of its terrain, and the metres from the lowest ground to the highest.
    relief: str
    height: float
    words: str


# Where several are named, as in "desert island" or "city park", the first here is meant.
PLACES = {
    "campsite": Place(wilds.campsite, "hills", 1.5, "camp camping campground campfire tent clearing glade"),
    "island": Place(wilds.island, "island", 4, "isle islet atoll"),
    "oasis": Place(wilds.oasis, "dunes", 4, ""),
    "beach": Place(
        wilds.beach, "hills", 1, "coast coastal coastline seaside shore seashore sea ocean bay lagoon"
    ),
    "garden": Place(towns.garden, "flat", 0, "yard backyard lawn patio house cottage home"),
    "park": Place(towns.park, "hills", 1.2, "pond picnic playground"),
    "village": Place(towns.village, "hills", 2, "hamlet settlement farm farmstead"),
    "street": Place(
        towns.street, "flat", 0, "city town urban avenue boulevard alley suburb neighborhood neighbourhood"
    ),
    "mountain_lake": Place(wilds.mountain_lake, "valley", 3, "lake lakeside loch fjord cabin"),
    "river": Place(wilds.river, "hills", 2.5, "stream creek brook riverside riverbank bridge"),
    "desert": Place(wilds.desert, "dunes", 4, "dune sahara cactus cacti wasteland"),
    "forest": Place(wilds.forest, "hills", 3, "wood woodland grove jungle rainforest tree pine"),
    "mountains": Place(wilds.mountains, "valley", 2.5, "mountain alp alpine valley peak highland"),
    "meadow": Place(
        wilds.meadow,
        "hills",
        4,
        "field grassland prairie pasture countryside hill plain flower nature landscape",
    ),
}
_SEASONS: dict[Season, str] = {
    "winter": "snow snowy frozen icy arctic christmas",
    "autumn": "fall autumnal",
    "spring": "blossom cherry",
    "summer": "",
}
_GROUND = {"autumn": "#6f7030", "spring": "#5a7c2c"}
_DIES_BACK = ("grass_patch", "fern", "flower_bed", "parasol")


def kind_of(text: str) -> str:
    said = _words(text)
    if found := next((name for name, place in PLACES.items() if said & {name, *place.words.split()}), None):
        return found
    if season_of(text):
        return "forest"
    raise ToolError(f"There is no kind of landscape {quote(text)}. The kinds are: {', '.join(PLACES)}.")


def season_of(text: str) -> Season | None:
    said = _words(text)
    return next((season for season, words in _SEASONS.items() if said & {season, *words.split()}), None)


def dress(site: Site, season: Season, color: str) -> str:
    """Change what grows on the site for the season. Gives the colour of the ground."""
    if color != GRASS:
        return color
    if season == "winter":
        site.land.paint("snow", np.clip(1 - site.land.layers["dirt"] * 0.6, 0, 1))
        site.things = [each for each in site.things if each.item.key not in _DIES_BACK]
        site.covers = [each for each in site.covers if each.items[0].key not in _DIES_BACK]
    site.things = [replace(each, item=_in_season(each.item, season, site)) for each in site.things]
    site.covers = [
        replace(each, items=[_in_season(one, season, site) for one in each.items]) for each in site.covers
    ]
    return _GROUND.get(season, color)


def _in_season(what: Item, season: Season, site: Site) -> Item:
    key, values = what
    change: dict[str, str] = {}
    if season == "winter" and key in ("tree", "pine_tree", "bush", "hedge"):
        change = {"color": "#d5dde2" if key == "tree" else "#8fa39c"}
    elif season == "autumn" and key == "tree":
        change = {
            "color": "#d1a22a" if values.style == "birch" else ("#b8601c", "#9c3a1c")[(values.seed or 0) % 2]
        }
    elif season == "autumn" and key in ("grass_patch", "fern"):
        change = {"color": "#8c8a3a" if key == "grass_patch" else "#a3702c"}
    elif season == "spring" and key == "tree" and values.seed == 1:
        width, _, height = site.size_of(what)
        return item("tree", "blossom", width=width, height=height, detail=values.detail)
    return Item(key, values.model_copy(update=change))


def _words(text: str) -> set[str]:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    return {*words, *(word.removesuffix("s") for word in words), *(word.removesuffix("es") for word in words)}
