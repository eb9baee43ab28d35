"""The objects, collections and materials in the asset libraries of Blender's preferences."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, Material, Object

from ...agent.errors import ToolError, UsageError
from ...agent.steps import Steps
from ...tools.names import fold, quote, quote_all
from ..core.edit import Edit
from ..core.view import SceneView
from ..io import append, external
from . import catalogues, library_index, originals, sources

PREFABS, MATERIALS = ("collections", "objects"), ("materials",)


class Asset(NamedTuple):
    entry: library_index.Entry
    library: Path
    # The .blend's path in the library.
    file: str

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def path(self) -> Path:
        return self.library / self.file

    @property
    def full_name(self) -> str:
        """For where something else has its name."""
        return f"{self.library.name}/{self.file.rpartition('.')[0]}/{self.name}"

    @property
    def full_key(self) -> str:
        return sources.join(sources.LIBRARY, self.full_name)


class Libraries:
    """One call's look at them."""

    def __init__(self, view: SceneView) -> None:
        self._note = view.note
        self._assets: list[Asset] | None = None
        self._detailed = False
        self._catalogues: dict[Path, dict[str, str]] = {}

    def assets(self, kinds: Sequence[str], detailed: bool = False) -> Steps[list[Asset]]:
        """With `detailed`, they have their tags, and files that cannot be read are named in a note."""
        if self._assets is None or detailed > self._detailed:
            by_path: dict[Path, list[Asset]] = {}
            damaged = []
            for library in _folders():
                for name, file in (yield from library_index.refreshed(library, detailed)).items():
                    by_path.setdefault(library / name, [Asset(e, library, name) for e in file.entries or ()])
                    damaged += [name] if file.entries is None else []
            if damaged and detailed:
                self._note(f"Blender cannot read these files of the asset libraries: {quote_all(damaged)}.")
            if bpy.data.filepath:
                by_path.pop(Path(bpy.data.filepath).resolve(), None)
            self._assets = [asset for assets in by_path.values() for asset in assets]
            self._detailed = detailed
        return [asset for asset in self._assets if asset.entry.kind in kinds]

    def find(self, kinds: Sequence[str], name: str) -> Steps[Asset | None]:
        """By its name or its full name: to the letter if one is, and else in any case."""
        assets, wanted = (yield from self.assets(kinds)), fold(name)
        matches = [asset for asset in assets if fold(asset.name) == wanted]
        if "/" in name:
            matches += [asset for asset in assets if fold(asset.full_name) == wanted]
        exact = (asset for asset in matches if name in (asset.name, asset.full_name))
        return next(exact, matches[0] if matches else None)

    def catalogue(self, asset: Asset) -> str:
        if asset.library not in self._catalogues:
            try:
                self._catalogues[asset.library] = catalogues.read(asset.library)
            except UsageError as error:
                self._catalogues[asset.library] = {}
                self._note(str(error))
        return self._catalogues[asset.library].get(asset.entry.catalogue_id, asset.entry.catalogue_name)


def of(view: SceneView) -> Libraries:
    return view.cached(Libraries)


def prefab(edit: Edit, asset: Asset) -> Object | Collection:
    def bring() -> Object | Collection:
        with external.arriving() as made:
            block: Object | Collection = _append(edit, asset)
        originals.set_aside(edit, made, block)
        return block

    return originals.once(edit, (*originals.stamp(asset.path), asset.entry.kind, asset.name), bring)


def material(edit: Edit, asset: Asset) -> Material:
    with external.arriving() as made:
        block = _append(edit, asset)
    return originals.shared_material(edit, made, block)


def _append(edit: Edit, asset: Asset) -> Any:
    (block,) = append.append(edit, asset.path, asset.entry.kind, [asset.name])
    if block is None:
        raise ToolError(f"Blender cannot read {quote(asset.name)} in {quote(asset.file)}. It may be damaged.")
    return block


def _folders() -> list[Path]:
    assert bpy.context.preferences is not None
    libraries = bpy.context.preferences.filepaths.asset_libraries
    paths = (library.path for library in libraries if library.path and getattr(library, "enabled", True))
    return list(dict.fromkeys(Path(bpy.path.abspath(path)).resolve() for path in paths))
