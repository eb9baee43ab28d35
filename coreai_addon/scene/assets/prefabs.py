"""What `spawn` can copy: objects and collections that are registered or marked as assets."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Object

from ...agent.errors import UsageError
from ...agent.steps import Steps
from ...tools.names import fold, quote
from ..core import file_data
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.refs import alive
from ..core.relations import Relations
from ..io import append as appending
from ..modelling import primitives

Prefab = Object | Collection
# A custom property of our text block. It points at the prefabs, so it follows their renames.
_REGISTER = "prefabs"
_ORIGIN = "coreai_asset"
_LONGEST_KEY = 63


@dataclass(frozen=True)
class LibraryAsset:
    name: str
    kind: str
    path: Path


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


def library_assets(edit: Edit) -> Steps[list[LibraryAsset]]:
    known = edit.cached(_Known)
    if known.library is None:
        assets: list[LibraryAsset] = []
        for path in _library_files():
            assets += _assets_in(path, path.stat().st_mtime_ns)
            yield f"Reading the asset library: {path.name}"
        known.library = assets
    return known.library


def keys(edit: Edit) -> list[str]:
    """Every key that `find` has come across."""
    in_libraries = [asset.name for asset in edit.cached(_Known).library or ()]
    return [*registered(), *(block.name for block in marked()), *in_libraries]


def find(edit: Edit, key: str) -> Steps[Prefab | None]:
    found = edit.cached(_Known).found
    if key not in found or ((block := found[key]) is not None and not alive(block)):
        found[key] = _in_file(key) or (yield from _from_library(edit, key))
    return found[key]


class _Known:
    def __init__(self, edit: Edit) -> None:
        self.found: dict[str, Prefab | None] = {}
        self.library: list[LibraryAsset] | None = None


def _in_file(key: str) -> Prefab | None:
    wanted = fold(key)
    if block := next((block for other, block in registered().items() if fold(other) == wanted), None):
        return block
    if wanted in primitives.SHAPES or wanted == "empty":
        # Most spawns come this way, and must not pay for a walk over every object in Python.
        named = (
            blocks.get(name)
            for blocks in (bpy.data.collections, bpy.data.objects)
            for name in {key, key.title()}
        )
        return next((block for block in named if block and block.asset_data), None)
    matches = [block for block in marked() if fold(block.name) == wanted]
    return next((block for block in matches if block.name == key), matches[0] if matches else None)


def _from_library(edit: Edit, key: str) -> Steps[Prefab | None]:
    assets = yield from library_assets(edit)
    asset = next((asset for asset in assets if fold(asset.name) == fold(key)), None)
    if asset is None:
        return None
    (block,) = appending.append(edit, asset.path, asset.kind, [asset.name])
    # The copies use its meshes and materials. The original itself is not wanted in the file.
    originals = (
        [block, *block.all_objects, *block.children_recursive] if isinstance(block, Collection) else [block]
    )
    _reuse_data(edit, asset, [original for original in originals if isinstance(original, Object)])
    for original in originals:
        original.asset_clear()
        original.use_fake_user = False
        edit.journal.remove_on_commit(original)
    edit.relations = Relations()
    assert isinstance(block, Prefab)
    return block


def _reuse_data(edit: Edit, asset: LibraryAsset, objects: list[Object]) -> None:
    """Use the meshes that an earlier spawn of this asset brought, so that the file holds each once."""
    earlier = {mesh.get(_ORIGIN): mesh for mesh in bpy.data.meshes}  # type: ignore[func-returns-value]
    for number, obj in enumerate(objects):
        if isinstance(mesh := obj.data, bpy.types.Mesh) and not mesh.library:
            origin = f"{asset.name}/{number}/{asset.path.stat().st_mtime_ns}"
            if origin in earlier:
                obj.data = earlier[origin]
                edit.journal.remove_if_unused_on_commit(mesh)
            else:
                mesh[_ORIGIN] = origin


def _library_files() -> Iterator[Path]:
    assert bpy.context.preferences is not None
    for library in bpy.context.preferences.filepaths.asset_libraries:
        if library.path and getattr(library, "enabled", True):
            files = sorted(Path(bpy.path.abspath(library.path)).rglob("*.blend"))
            yield from (path for path in files if path != Path(bpy.data.filepath) and path.is_file())


@functools.lru_cache(maxsize=16384)
def _assets_in(path: Path, modified: int) -> tuple[LibraryAsset, ...]:
    try:
        names = appending.contents(path, ("collections", "objects"), assets_only=True)
    except OSError:
        return ()  # One damaged file must not hide the rest of a library.
    return tuple(LibraryAsset(name, kind, path) for kind in names for name in names[kind])


def _store(prefabs: dict[str, Any]) -> None:
    file_data.write(_REGISTER, None)  # Makes the text block, and refuses a newer format.
    text = file_data.holder()
    text[_REGISTER] = prefabs
