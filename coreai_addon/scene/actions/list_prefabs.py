"""Telling the model what it can spawn."""

from pydantic import Field

from ...agent.jsondata import Json
from ...agent.steps import Steps
from ...tools.names import fold
from ...tools.paging import Paged, matcher
from ..assets import prefabs
from ..core.edit import Edit
from ..modelling import primitives
from .toolset import world_command


class ListPrefabs(Paged):
    pattern: str | None = Field(default=None, alias="stringValue", description="Part of a key, or a glob.")


@world_command.action(
    "list_prefabs", group="create", reads=True, common=True, lua={"list_prefabs": ("pattern",)}, sample={}
)
def list_prefabs(arguments: ListPrefabs, edit: Edit) -> Steps[Json]:
    """List what `spawn` can make: registered prefabs, assets here and in libraries, and primitives."""
    sources = {
        "registered": list(prefabs.registered()),
        "asset": [block.name for block in prefabs.marked()],
        "library": [asset.name for asset in (yield from prefabs.library_assets(edit))],
        "primitive": [*primitives.SHAPES, "empty"] if edit.settings.allow_primitives else [],
    }
    matches = matcher(arguments.pattern)
    rows: dict[str, dict[str, str]] = {}
    for source, keys in sources.items():
        for key in filter(matches, keys):
            rows.setdefault(fold(key), {"key": key, "source": source})
    return (yield from edit.listing("prefabs", list(rows.values()), dict, arguments))
