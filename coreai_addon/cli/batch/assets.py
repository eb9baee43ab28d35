"""A folder of models, as the rows of a batch."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ...agent.errors import UsageError
from .rows import Row

# What `import` takes. This process does not load Blender, and so cannot ask it.
SUFFIXES = (".blend", ".fbx", ".glb", ".gltf", ".obj", ".stl", ".usd", ".usda", ".usdc", ".usdz")


def rows(folder: Path, out_dir: Path | None) -> list[Row]:
    """One for each model in and below `folder`, but for hidden ones and those in `out_dir`."""
    folder, skipped = folder.resolve(), out_dir and out_dir.resolve()
    if skipped == folder:
        raise UsageError(f"The results would mix with the models in {folder}. Choose another --out-dir.")
    paths = sorted(path.relative_to(folder) for path in _models(folder, skipped))
    if not paths:
        raise UsageError(f"{folder} holds no file that ends in {', '.join(SUFFIXES)}.")
    counts = Counter(_name(path).casefold() for path in paths)
    found = []
    for path in paths:
        name = _name(path) if counts[_name(path).casefold()] == 1 else "_".join(path.parts).replace(".", "_")
        values = {"file": path.as_posix(), "folder": path.parent.as_posix()}
        found.append(Row(path.as_posix(), {"name": name}, values, folder / path))
    return found


def _models(folder: Path, skipped: Path | None) -> Iterator[Path]:
    for above, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and Path(above, name) != skipped]
        paths = (Path(above, name) for name in files if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES)


def _name(path: Path) -> str:
    """Some kits call a file "wall.gltf.glb"."""
    while path.suffix.lower() in SUFFIXES:
        path = path.with_suffix("")
    return "_".join(path.parts)
