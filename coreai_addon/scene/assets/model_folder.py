"""The model files in and below the allowed folders, each under a short key."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...agent.errors import ToolError
from ...tools import folders
from ...tools.names import fold, quote, quote_all
from ..core.view import SceneView
from ..io.importing import formats

# Of one model in several formats, the first here is taken.
SUFFIXES = tuple(dict.fromkeys((".glb", ".gltf", ".fbx", ".obj", *formats.FORMATS, ".blend")))
_FORMAT = "|".join(suffix[1:] for suffix in SUFFIXES)
# Kits have names such as wall.gltf.glb.
_ENDINGS = re.compile(rf"(\.({_FORMAT}))+$", re.IGNORECASE)
# A folder that only says which format it holds, such as "fbx(unity)" or "GLB format".
_FORMAT_FOLDER = re.compile(rf"({_FORMAT})s?(?![a-z]).*", re.IGNORECASE)


class Model(NamedTuple):
    # Its name, or its path where others have that name.
    key: str
    # As `folders.shown` gives it.
    file: str
    path: Path


class ModelFolder:
    def __init__(self, allowed: Sequence[Path]) -> None:
        self._allowed = allowed
        self.refresh()

    def refresh(self) -> None:
        roots = [folder.expanduser().resolve() for folder in self._allowed]
        self._paths = list(folders.files(roots, SUFFIXES))
        by_place = defaultdict(list)
        for path in self._paths:
            root = next(root for root in roots if root in path.parents)
            above = [part for part in path.relative_to(root).parts[:-1] if not _FORMAT_FOLDER.fullmatch(part)]
            by_place[root, *above, _folded(_name(path))].append(path)
        best = [
            min(paths, key=lambda path: SUFFIXES.index(path.suffix.lower())) for paths in by_place.values()
        ]
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in best:
            self._by_name[_folded(_name(path))].append(path)

    @property
    def models(self) -> list[Model]:
        models = []
        for paths in self._by_name.values():
            for path in paths:
                file = folders.shown(path, self._allowed)
                models.append(Model(_name(path) if len(paths) == 1 else file, file, path))
        return models

    def find(self, key: str) -> Path | None:
        """By its name, in any case, or by its path or the end of that."""
        matches = self._by_name.get(_folded(key), [])
        if len(matches) != 1 and not {"/", "\\", "."}.isdisjoint(key):
            called = folders.called(Path(key.replace("\\", "/")), self._paths)
            matches = (
                [path for path in called if folders.shown(path, self._allowed) == key] or called or matches
            )
        if len(matches) > 1:
            names = sorted(folders.shown(path, self._allowed) for path in matches)
            raise ToolError(f"{quote(key)} may mean {quote_all(names)}. Give one of these as the key.")
        return matches[0] if matches else None


# Kept apart from what a call has cached, which each import clears.
_listed: WeakKeyDictionary[SceneView, ModelFolder] = WeakKeyDictionary()


def of(view: SceneView) -> ModelFolder:
    if view not in _listed:
        _listed[view] = ModelFolder(view.settings.allowed_folders)
    return _listed[view]


def _name(path: Path) -> str:
    """A .blend is more often a scene than a model. It keeps its ending, so as to hide no kit item."""
    return path.name if path.suffix.lower() == ".blend" else _ENDINGS.sub("", path.name)


def _folded(name: str) -> str:
    return fold(unicodedata.normalize("NFC", name)).replace("-", "")
