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
    # Its path in its allowed folder, or its whole path where an earlier folder has one like it.
    file: str
    path: Path


class ModelFolder:
    def __init__(self, allowed: Sequence[Path]) -> None:
        self._allowed = allowed
        self.refresh()

    def refresh(self) -> None:
        roots = [folder.expanduser().resolve() for folder in self._allowed]
        self._shown: dict[Path, str] = {}
        by_place = defaultdict(list)
        for path in folders.files(roots, SUFFIXES):
            root = next(root for root in roots if path.parts[: len(root.parts)] == root.parts)
            parts = path.parts[len(root.parts) :]
            file = "/".join(parts)
            is_hidden = any((first / file).exists() for first in roots[: roots.index(root)])
            self._shown[path] = str(path) if is_hidden else file
            above = [part for part in parts[:-1] if not _FORMAT_FOLDER.fullmatch(part)]
            by_place[root, *above, _folded(_name(path))].append(path)
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for (*_, name), paths in by_place.items():
            self._by_name[str(name)].append(min(paths, key=lambda path: SUFFIXES.index(path.suffix.lower())))

    @property
    def models(self) -> list[Model]:
        return [
            Model(_name(path) if len(paths) == 1 else self._shown[path], self._shown[path], path)
            for paths in self._by_name.values()
            for path in paths
        ]

    def find(self, key: str) -> Path | None:
        """By its name, in any case, or by its path or the end of that."""
        matches = self._by_name.get(_folded(key), [])
        if len(matches) != 1 and not {"/", "\\", "."}.isdisjoint(key):
            whole = [path for path, file in self._shown.items() if file == key]
            matches = whole or folders.called(Path(key.replace("\\", "/")), self._shown) or matches
        if len(matches) > 1:
            names = sorted(self._shown[path] for path in matches)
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
