"""Telling the model what it can spawn."""

from functools import partial

from pydantic import Field

from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...tools.names import fold
from ...tools.paging import Paged, matcher
from ..assets import finding, libraries, prefabs, sources
from ..assets.finding import Offer
from ..core.edit import Edit
from ..kit import catalog
from ..modelling import primitives
from .toolset import world_command

_MOST_IN_HELP = 5


class ListPrefabs(Paged):
    pattern: str | None = Field(
        default=None,
        alias="stringValue",
        description="Part of a key, a glob, or a few words to search names, tags and catalogues for.",
    )


@world_command.action(
    "list_prefabs", group="create", reads=True, common=True, lua={"list_prefabs": ("pattern",)}, sample={}
)
def list_prefabs(arguments: ListPrefabs, edit: Edit) -> Steps[Json]:
    """List what `spawn` can make: prefabs, assets, model files, primitives and the kit's finished things.

    A search gives the best first, with tags, sizes and styles. A model file's `min` is its lowest corner,
    from its origin. If the user has turned Poly Haven on, its models come last, and alone after `polyhaven:`.
    """
    source, pattern = sources.split(arguments.pattern or "")
    offers = [] if source == sources.POLY_HAVEN else (yield from _on_this_computer(edit, pattern))
    offers = [offer for offer in offers if source in (None, offer.source)]
    offers += yield from finding.online(edit, arguments.pattern, ["models"])
    return (yield from edit.listing("prefabs", offers, lambda offer: offer.row(edit), arguments))


def _on_this_computer(edit: Edit, pattern: str) -> Steps[list[Offer]]:
    kit = catalog.of(edit)
    for problem in kit.problems.values():
        edit.note(problem)
    shapes = [*primitives.SHAPES, "empty"] if edit.settings.allow_primitives else []
    offers = finding.with_own_keys(
        [
            *(Offer(key, "registered") for key in prefabs.registered()),
            *(finding.marked(block) for block in prefabs.marked()),
            *(yield from finding.in_libraries(edit, libraries.PREFABS)),
            *(Offer(key, "primitive") for key in shapes),
            *finding.in_folders(edit),
        ]
    )
    by_all, by_some = finding.search(pattern, offers)
    matches, taken = matcher(pattern), {fold(offer.key) for offer in offers}
    named = [recipe for recipe in kit.recipes.values() if matches(recipe.key)]
    searched = [] if not pattern or finding.is_glob(pattern) else kit.search(pattern)
    recipes = {recipe.key: recipe for recipe in (*searched, *named)}
    of_kit = [
        Offer(
            sources.join(sources.KIT, key) if fold(key) in taken else key,
            catalog.source(recipe),
            more=partial(catalog.row, recipe) if pattern else dict,
        )
        for key, recipe in recipes.items()
    ]
    return [*by_all, *of_kit, *by_some]


def kit_help(topic: str, edit: Edit) -> JsonObject:
    """What `help` says of the kit: all about one item, or the items that some words find."""
    kit = catalog.of(edit)
    if recipe := kit.find(topic):
        example = {"action": "spawn", "prefabKey": recipe.key, "targetName": recipe.key.title()}
        return {"kitItem": catalog.describe(recipe), "example": example}
    found = {recipe.key: recipe.header.about for recipe in kit.search(topic)[:_MOST_IN_HELP]}
    return {"kitItems": found, "next": "spawn takes these as prefabKey."} if found else {}
