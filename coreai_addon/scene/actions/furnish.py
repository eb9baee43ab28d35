"""Filling a room with things."""

import functools
from dataclasses import replace
from typing import Annotated, Any, Literal

from bpy.types import Collection, Object
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import fold, quote
from ..assets import prefabs
from ..core import name_index
from ..core.edit import Edit
from ..core.names_in_use import is_taken, unused
from ..kit import catalog
from ..kit.values import Detail
from ..modelling import primitives
from ..objects import collections, room_parts
from ..objects.delete import delete
from ..rooms import contents, finishes, furnishing, kinds, layout, listed, survey
from ..rooms.designer import Designer
from ..rooms.plan import Plan
from ..rooms.things import Thing
from .arguments import Targeted, matching
from .item_values import ItemValues
from .spawn import Spawn, make
from .toolset import world_command

# In square metres.
_LARGEST = 2500
_MOST_LISTED = 1000
_SAME = {
    **dict.fromkeys(("wall", "againstthewall", "againstawall"), "against_wall"),
    **dict.fromkeys(("corner", "inthecorner", "inacorner"), "in_corner"),
    **dict.fromkeys(("centre", "middle", "inthemiddle"), "center"),
    **dict.fromkeys(("nextto", "near", "by"), "beside"),
    "ontopof": "on",
    "over": "above",
    "opposite": "facing",
}
_KEYS = ("item", "prefab", "key", "shape", "type")


def usual_wording(given: Any) -> Any:
    return _SAME.get(fold(given), given) if isinstance(given, str) else given


class Item(ItemValues):
    prefab: Name = Field(
        alias="prefabKey", description="As in `spawn`, or an object of the scene to move in."
    )
    name: Name | None = Field(default=None, alias="targetName")
    count: int = Field(default=1, ge=1, le=_MOST_LISTED)
    relation: Annotated[listed.Relation | None, BeforeValidator(usual_wording)] = None
    reference: Name | None = Field(default=None, description="The name or the key of another thing.")
    gap: float | None = Field(default=None, ge=0, le=100)
    wall: Literal["front", "back", "left", "right"] | None = None
    mount: Literal["floor", "wall", "ceiling", "surface"] | None = Field(
        default=None, description="Of an asset of your own."
    )


def _as_items(given: Any) -> Any:
    """A word stands for an item. An empty Lua table arrives as an object."""
    if isinstance(given, str):
        given = [word.strip() for word in given.split(",") if word.strip()]
    if isinstance(given, dict):
        given = [given] if given else []
    if not isinstance(given, list):
        return given
    named = [{"prefabKey": each} if isinstance(each, str) else each for each in given]
    return [
        {"prefabKey" if key in _KEYS else key: value for key, value in each.items()}
        if isinstance(each, dict)
        else each
        for each in named
    ]


class Furnish(Targeted):
    kind: Name | None = Field(
        default=None,
        description=f"{', '.join(sorted(kind.name for kind in kinds.KINDS))}. Default: by its name.",
    )
    items: Annotated[list[Item], BeforeValidator(_as_items)] = Field(
        default=[], max_length=_MOST_LISTED, description="Things to place: keys, or tables with a relation."
    )
    seed: int = Field(default=0, ge=-(2**53), le=2**53, description="Picks the style, colours and layout.")
    detail: Detail | None = Field(default=None, description="`low` gives few polygons.")


@world_command.action(
    "furnish",
    group="create",
    makes=True,
    hint="targetName, kind: bedroom|kitchen|office|…, items?",
    lua={"furnish": ("name", "kind")},
    sample={"targetName": "Table", "items": ["plate"], "detail": "low"},
)
def furnish(arguments: Furnish, edit: Edit) -> Steps[Json]:
    """Fill a room with the usual things for its kind, with listed items, or with both.

    The room is one made by `room`, or the user's own. What is in it stays. Nothing overlaps or blocks a door:
    the result has the names of what was `placed`, and what was `left_out`, with reasons.
    """
    edit.holding_back = False
    yield from edit.show_held()
    targets, kind = matching(edit, arguments.name), _kind(arguments, edit)
    room = yield from survey.read(edit, targets[0] if len(targets) == 1 else targets)
    if room.area > _LARGEST:
        raise ToolError(
            f"{quote(room.name)} has {room.area:,.0f} square metres, and furnish takes {_LARGEST:,}."
        )
    if sum(item.count for item in arguments.items) > _MOST_LISTED:
        raise ToolError(f"items may list at most {_MOST_LISTED:,} things. Furnish in several calls.")
    title = f"{arguments.name.encode()[:50].decode(errors='ignore')} Furniture"
    into = functools.cache(lambda: collections.find_or_make(edit, title))
    design = Designer(edit, Plan(room), arguments.seed, arguments.detail)
    requests, copies = yield from _requests(arguments, edit, design, into)
    moving = contents.moving(edit, (thing for request in requests for thing in request.things))
    yield from contents.fill(edit, design.plan, moving)
    left_out = yield from layout.lay_out(design, kind, requests)
    placed = yield from furnishing.carry_out(edit, design.plan, design.scheme, into)
    if spare := [obj for obj in copies if obj not in placed]:
        yield from delete(edit, [part for obj in spare for part in edit.relations.family(obj)])
    if kind and (own := room_parts.room_of(targets[0])):
        yield from finishes.redecorate(edit, own, "floor", kind.floor or ("planks", design.scheme.floor))
        yield from finishes.redecorate(edit, own, "wall", (kind.walls, design.scheme.wall))
    reasons: list[Json] = [{"item": thing.name or thing.key, "reason": reason} for thing, reason in left_out]
    return {"placed": [obj.name for obj in placed], "left_out": reasons}


def _kind(arguments: Furnish, edit: Edit) -> kinds.Kind | None:
    if arguments.items and not arguments.kind:
        return None
    if not edit.settings.allow_primitives:
        raise ToolError(
            "A kind of room needs the kit, which is off (allow_primitives). List prefabs in items."
        )
    if kind := kinds.choose(arguments.kind) if arguments.kind else kinds.guess(arguments.name):
        return kind
    raise ToolError(f"Give items, or a kind: {', '.join(kind.name for kind in kinds.KINDS)}.")


def _requests(
    arguments: Furnish, edit: Edit, design: Designer, into: Any
) -> Steps[tuple[list[listed.Request], list[Object]]]:
    """With the copies of prefabs, which are made now so that they can be measured."""
    requests, copies = [], list[Object]()
    for number, item in enumerate(arguments.items):
        try:
            things = yield from _things(item, edit, design, into, copies)
            needs_none = item.relation in (None, "against_wall", "in_corner", "center")
            if not (needs_none or item.reference):
                raise ToolError(f"{item.relation} needs a reference.")
        except ToolError as error:
            raise ToolError(f"items.{number} ({quote(item.prefab)}): {error} Nothing was placed.") from None
        things = [replace(thing, mount=item.mount or thing.mount) for thing in things]
        things = [
            replace(thing, elevation=thing.elevation or 1.2) if item.mount == "wall" else thing
            for thing in things
        ]
        # The room itself is no thing to go by.
        reference = None if item.reference in (arguments.name, design.room.name) else item.reference
        requests.append(listed.Request(tuple(things), item.relation, reference, item.gap, item.wall))
    return requests, copies


def _things(item: Item, edit: Edit, design: Designer, into: Any, copies: list[Object]) -> Steps[list[Thing]]:
    if item.name and is_taken(edit, item.name) and item.name != item.prefab:
        raise ToolError(f"The name {quote(item.name)} is in use. Choose another.")
    prefab = yield from prefabs.find(edit, item.prefab)
    recipe = (
        None
        if prefab or fold(item.prefab) in map(fold, primitives.SHAPES)
        else catalog.of(edit).find_noun(item.prefab)
    )
    present = None if prefab else name_index.find(edit.scene, item.prefab)
    if present and not (recipe and item.prefab.islower()):
        if present.name in design.room.shell or room_parts.room_of(present) or item.count > 1:
            raise ToolError(
                "It is part of a room, or asked for several times. For copies, mark it as an asset."
            )
        return [(yield from contents.movable(edit, design.room, edit.touch(present)))]
    if recipe:
        things = [design.styled(recipe, item.item_values()) for _ in range(item.count)]
        return [replace(things[0], name=item.name), *things[1:]]
    fields = {name: value for name in ItemValues.model_fields if (value := getattr(item, name))}
    things = []
    for _ in range(item.count):
        name = unused(edit, item.name or item.prefab.rpartition("/")[2][:50])
        collection: Collection = into()
        copies.append(
            (
                yield from make(
                    Spawn.model_validate({"prefab": item.prefab, "name": name, **fields}), edit, collection
                )
            )
        )
        things.append((yield from contents.movable(edit, design.room, copies[-1], is_new=True)))
    return things
