"""What `spawn` can copy: objects and collections of the file or of a library, and model files."""

from collections.abc import Iterator
from typing import Any, cast

import bpy
from bpy.types import Collection, Object

from ...agent.errors import ToolError, UsageError
from ...agent.steps import Steps
from ...tools.names import fold, quote, unknown
from ..core import file_data
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.refs import alive
from ..modelling import primitives
from . import libraries, model_folder, originals, poly_haven, sources

Prefab = Object | Collection
# A custom property of our text block. It points at the prefabs, so it follows their renames.
_REGISTER = "prefabs"
_LONGEST_KEY = 63
_PRIMITIVES = frozenset(map(fold, (*primitives.SHAPES, "empty")))
_NOT_ASKED: Any = object()


def registered() -> dict[str, Prefab]:
    text = file_data.holder()
    return {key: block for key, block in text.get(_REGISTER, {}).items() if block} if text else {}


def register(key: str, prefab: Prefab) -> None:
    """Let `spawn` copy `prefab` under `key`. This is kept in the .blend."""
    if not 0 < len(key.encode()) <= _LONGEST_KEY:
        raise UsageError(f"The prefab key {quote(key)} must be 1 to {_LONGEST_KEY} bytes long.")
    _store(
        {other: block for other, block in registered().items() if fold(other) != fold(key)} | {key: prefab}
    )


def unregister(key: str) -> None:
    _store({other: block for other, block in registered().items() if other != key})


def marked() -> Iterator[Prefab]:
    for blocks in (bpy.data.collections, bpy.data.objects):
        yield from (block for block in blocks if block.asset_data and not has_freed_name(block))


def keys(edit: Edit) -> Steps[list[str]]:
    in_libraries = [asset.name for asset in (yield from libraries.of(edit).assets(libraries.PREFABS))]
    in_folders = [model.key for model in model_folder.of(edit).models]
    return [*registered(), *(block.name for block in marked()), *in_libraries, *in_folders]


def find(edit: Edit, key: str, in_folders: bool = True) -> Steps[Prefab | None]:
    """None where the key is left to the primitives and the kit."""
    block = edit.cached(_found).get((key, in_folders), _NOT_ASKED)
    if block is _NOT_ASKED or not (block is None or alive(block)):
        if not (block := _in_file(key)):
            yield None
            block = yield from _from_outside(edit, key, in_folders)
        edit.cached(_found)[key, in_folders] = block
    return cast(Prefab | None, block)


def is_from_outside(prefab: Prefab) -> bool:
    return has_freed_name(prefab)


def _found(edit: Edit) -> dict[tuple[str, bool], Any]:
    return {}


def _from_outside(edit: Edit, key: str, in_folders: bool) -> Steps[Prefab | None]:
    source, name = sources.split(key)
    if source == sources.POLY_HAVEN:
        return (yield from poly_haven.model(edit, name))
    if source == sources.KIT:
        return None
    if asset := (yield from libraries.of(edit).find(libraries.PREFABS, name)):
        return libraries.prefab(edit, asset)
    if source == sources.LIBRARY:
        names = [asset.name for asset in (yield from libraries.of(edit).assets(libraries.PREFABS))]
        raise ToolError(unknown("library asset", name, names, "list_prefabs searches the libraries."))
    if not in_folders or (edit.settings.allow_primitives and fold(key) in _PRIMITIVES):
        return None
    path = model_folder.of(edit).find(key)
    return originals.of_file(edit, path) if path else None


def _in_file(key: str) -> Prefab | None:
    wanted = fold(key)
    if block := next((block for other, block in registered().items() if fold(other) == wanted), None):
        return block
    if wanted in _PRIMITIVES:
        # Most spawns come this way, and must not pay for a walk over every object in Python.
        named = (
            blocks.get(name)
            for blocks in (bpy.data.collections, bpy.data.objects)
            for name in {key, key.title()}
        )
        return next((block for block in named if block and block.asset_data), None)
    matches = [block for block in marked() if fold(block.name) == wanted]
    return next((block for block in matches if block.name == key), matches[0] if matches else None)


def _store(prefabs: dict[str, Any]) -> None:
    file_data.write(_REGISTER, None)  # Makes the text block, and refuses a newer format.
    text = file_data.holder()
    text[_REGISTER] = prefabs
