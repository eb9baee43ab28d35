"""The rows that `list_prefabs` and `list_materials` give for assets, and the search through them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bpy.types import ID

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...polyhaven.records import Kind
from ...polyhaven.search import Hit
from ...tools import word_search
from ...tools.names import fold
from ...tools.paging import matcher
from ..core.space import rounded
from ..core.view import SceneView
from . import gltf_bounds, libraries, library_index, model_folder, poly_haven, sources

_MOST_TAGS = 8
_LONGEST_ABOUT = 160
# Of each kind from Poly Haven: beside what is on this computer, and when it alone is asked for.
_FEW, _MANY = 6, 50


@dataclass(frozen=True)
class Offer:
    """Something that a key stands for."""

    key: str
    source: str
    # The key to give where an earlier offer has the same. Without one, this offer is then left out.
    full_key: str | None = None
    tags: Sequence[str] = ()
    # Its catalogue, or its file's path.
    place: str = ""
    about: str = ""
    path: Path | None = None
    # The rest of its row.
    more: Callable[[], JsonObject] = dict

    def row(self, view: SceneView) -> JsonObject:
        if_any: JsonObject = {
            "file" if self.path else "catalogue": self.place,
            "tags": list(self.tags[:_MOST_TAGS]),
            "about": " ".join(self.about.split())[:_LONGEST_ABOUT],
        }
        if box := self.path and gltf_bounds.box(self.path):
            if_any["size"] = rounded(view.space.swap(*box.size.to_tuple()), 3)
            if_any["min"] = rounded(view.space.swap(*box.low.to_tuple()), 3)
        row = self.more() | {"key": self.key, "source": self.source}
        return {"key": self.key} | row | {name: value for name, value in if_any.items() if value}


def marked(block: ID) -> Offer:
    """For an asset of the open file."""
    entry = library_index.entry(block, "")
    return Offer(entry.name, "asset", None, entry.tags, entry.catalogue_name, entry.description)


def in_libraries(view: SceneView, kinds: Sequence[str]) -> Steps[list[Offer]]:
    known = libraries.of(view)
    return [
        Offer(
            each.name,
            "library",
            each.full_key,
            each.entry.tags,
            known.catalogue(each),
            each.entry.description,
        )
        for each in (yield from known.assets(kinds, detailed=True))
    ]


def in_folders(view: SceneView) -> list[Offer]:
    folder = model_folder.of(view)
    folder.refresh()
    return [Offer(each.key, "folder", each.file, place=each.file, path=each.path) for each in folder.models]


def with_own_keys(offers: Sequence[Offer]) -> list[Offer]:
    """Each under a key that leads to it. `offers` are in the order in which a key is looked up."""
    by_key: dict[str, Offer] = {}
    for offer in offers:
        if fold(offer.key) not in by_key:
            by_key[fold(offer.key)] = offer
        elif offer.full_key:
            by_key.setdefault(fold(offer.full_key), replace(offer, key=offer.full_key))
    return list(by_key.values())


def search(pattern: str | None, offers: Sequence[Offer]) -> word_search.Found[Offer]:
    """A part of a key or of a place, or a glob, counts as a match by all words."""
    matches = matcher(pattern)
    named = [
        each for each in offers if any(map(matches, (each.key, each.place, each.place.rpartition("/")[2])))
    ]
    if not pattern or is_glob(pattern):
        return word_search.Found(named, [])
    by_all, by_some = word_search.search(pattern, offers, _texts)
    best = {offer.key: offer for offer in (*by_all, *named)}
    return word_search.Found(list(best.values()), [offer for offer in by_some if offer.key not in best])


def is_glob(pattern: str) -> bool:
    return not {"*", "?", "["}.isdisjoint(pattern)


def online(view: SceneView, pattern: str | None, kinds: Sequence[Kind]) -> Steps[list[Offer]]:
    """What Poly Haven has. Unless the pattern asks for it alone, a failure is only a note."""
    source, words = sources.split(pattern or "")
    if source == sources.POLY_HAVEN:
        return list(map(_offer, (yield from poly_haven.find(view, words, kinds, _MANY))))
    if source or not (view.settings.poly_haven and words.strip()) or is_glob(words):
        return []
    try:
        return list(map(_offer, (yield from poly_haven.find(view, words, kinds, _FEW))))
    except ToolError as error:
        view.note(str(error))
        return []


def _texts(offer: Offer) -> word_search.Texts:
    return word_search.Texts(offer.key, " ".join([*offer.tags, offer.place]), offer.about)


def _offer(hit: Hit) -> Offer:
    record = hit.record
    more: JsonObject = {"size": rounded(record.metres, 3)} if record.metres else {}
    if record.kind == "hdris":
        more["use"] = "set_sky image"
    key, place = sources.join(sources.POLY_HAVEN, hit.id), (record.category or "")[:_LONGEST_ABOUT]
    return Offer(key, "Poly Haven", None, record.tags or (), place, record.name, more=more.copy)
