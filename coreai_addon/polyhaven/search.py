"""Finds assets by a few words."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from ..agent.errors import ToolError, UsageError
from ..store.files import write_atomically
from ..tools import word_search
from . import cache
from .records import ID, OR_NONE, Kind, Record
from .service import Service

_LONGEST_QUERY = 100
_ASSETS = TypeAdapter(dict[str, Annotated[Record | None, OR_NONE]])


class Hit(NamedTuple):
    id: str
    record: Record


class _Result(BaseModel):
    slug: str


class _Results(BaseModel):
    results: list[_Result]


class _Listing(BaseModel):
    version: Literal[1] = 1
    assets: dict[str, Record]


def search(service: Service, query: str, kinds: Sequence[Kind], most: int) -> list[Hit]:
    """Up to `most` of each kind, the best first. Where the service's search fails, by names and tags."""
    listed, query = _listing(service), query.strip()[:_LONGEST_QUERY]
    found: list[Hit] = []
    for kind in kinds:
        hits = {name: Hit(name, record) for name, record in listed.items() if record.kind == kind}
        found += (_ranked(service, query, kind, hits, most) if query else list(hits.values()))[:most]
    return found


def _ranked(service: Service, query: str, kind: Kind, hits: dict[str, Hit], most: int) -> list[Hit]:
    try:
        reply = service.read("/search", TypeAdapter(_Results), {"q": query, "t": kind, "limit": str(most)})
    except ToolError:
        by_all, by_some = word_search.search(query, list(hits.values()), _texts)
        return by_all + by_some
    return [hits[result.slug] for result in reply.results if result.slug in hits]


def _texts(hit: Hit) -> word_search.Texts:
    record = hit.record
    about = " ".join([record.category or "", *map(str, (record.attributes or {}).values())])
    return word_search.Texts(f"{hit.id} {record.name}", " ".join(record.tags or ()), about)


def _listing(service: Service) -> dict[str, Record]:
    """Every asset. The copy on disk serves while it is fresh, and whenever the service does not."""
    path = cache.folder() / "assets.json"
    try:
        kept = _Listing.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        kept = None
    if kept and cache.is_fresh(path):
        return kept.assets
    try:
        sent = service.read("/assets", _ASSETS)
    except ToolError:
        if kept:
            return kept.assets
        raise
    assets = {name: record for name, record in sent.items() if record and ID.fullmatch(name)}
    with suppress(OSError, UsageError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _Listing(assets=assets).model_dump_json().encode())
    return assets
