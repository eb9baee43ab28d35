"""Telling the model what it can spawn."""

from pydantic import Field

from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...tools.names import fold
from ...tools.paging import Paged, matcher
from ..assets import prefabs
from ..core.edit import Edit
from ..kit import catalog
from ..modelling import primitives
from .toolset import world_command

_MOST_IN_HELP = 5


class ListPrefabs(Paged):
    pattern: str | None = Field(
        default=None,
        alias="stringValue",
        description="Part of a key, a glob, or a few words to search the kit for.",
    )


@world_command.action(
    "list_prefabs", group="create", reads=True, common=True, lua={"list_prefabs": ("pattern",)}, sample={}
)
def list_prefabs(arguments: ListPrefabs, edit: Edit) -> Steps[Json]:
    """List what `spawn` can make: prefabs, assets, primitives, and the kit's furniture, plants and buildings.

    Kit items that are searched for come with their size, styles and own fields, the best first.
    """
    sources = {
        "registered": list(prefabs.registered()),
        "asset": [block.name for block in prefabs.marked()],
        "library": [asset.name for asset in (yield from prefabs.library_assets(edit))],
        "primitive": [*primitives.SHAPES, "empty"] if edit.settings.allow_primitives else [],
    }
    matches = matcher(arguments.pattern)
    rows: dict[str, JsonObject] = {}
    for source, keys in sources.items():
        for key in filter(matches, keys):
            rows.setdefault(fold(key), {"key": key, "source": source})
    kit = catalog.of(edit)
    named = [recipe for recipe in kit.recipes.values() if matches(recipe.key)]
    is_glob = not {"*", "?", "["}.isdisjoint(arguments.pattern or "*")
    for recipe in named if is_glob else [*kit.search(arguments.pattern or ""), *named]:
        brief = {"key": recipe.key, "source": catalog.source(recipe)}
        rows.setdefault(fold(recipe.key), catalog.row(recipe) if arguments.pattern else brief)
    for problem in kit.problems.values():
        edit.note(problem)
    return (yield from edit.listing("prefabs", list(rows.values()), dict, arguments))


def kit_help(topic: str, edit: Edit) -> JsonObject:
    """What `help` says of the kit: all about one item, or the items that some words find."""
    kit = catalog.of(edit)
    if recipe := kit.find(topic):
        example = {"action": "spawn", "prefabKey": recipe.key, "targetName": recipe.key.title()}
        return {"kitItem": catalog.describe(recipe), "example": example}
    found = {recipe.key: recipe.header.about for recipe in kit.search(topic)[:_MOST_IN_HELP]}
    return {"kitItems": found, "next": "spawn takes these as prefabKey."} if found else {}
