"""What each .blend of an asset library holds. It is cached on disk, and follows changes to the files."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import bpy
from pydantic import BaseModel, ValidationError

from ...agent.errors import UsageError
from ...agent.steps import Steps
from ...store.files import write_atomically
from ...store.home import home
from ..core.scratch import scratch_data
from ..io import append

# The lists of `bpy.data` that are indexed. Of two assets with one name, the first kind wins.
KINDS = ("collections", "objects", "materials")


class Entry(BaseModel):
    name: str
    kind: str
    tags: list[str] = []
    description: str = ""
    catalogue_id: str = ""
    # Stands in for a catalogue that the library's file does not list.
    catalogue_name: str = ""


class File(BaseModel):
    # Its time and size.
    stamp: tuple[int, int]
    # Names are quick to read. For the rest Blender loads each asset, so that waits for the first search.
    detailed: bool = False
    # None if Blender cannot read it. That is not saved, as another version of Blender may.
    entries: list[Entry] | None = None


class _Saved(BaseModel):
    version: Literal[1] = 1
    files: dict[str, File] = {}


# By the path of the saved index.
_loaded: dict[Path, dict[str, File]] = {}


def location(library: Path) -> Path:
    return home() / "cache" / "libraries" / f"{hashlib.sha256(os.fsencode(library)).hexdigest()[:16]}.json"


def refreshed(library: Path, detailed: bool) -> Steps[dict[str, File]]:
    """The library's files, by their paths in it."""
    saved = location(library)
    if saved not in _loaded:
        _loaded[saved] = _load(saved)
    known, present, changed = _loaded[saved], {}, False
    try:
        for folder, names in _blend_files(library):
            for name, stamp in _stamps(folder, names):
                path = Path(folder, name)
                key = path.relative_to(library).as_posix()
                if key not in known or known[key].stamp != stamp or detailed > known[key].detailed:
                    if bpy.data.filepath and path.resolve() == Path(bpy.data.filepath).resolve():
                        continue  # Blender does not read the open file as a library.
                    yield f"Reading the asset library: {name}"
                    known[key], changed = _read(path, stamp, detailed), True
                present[key] = known[key]
            yield None
        changed |= len(present) != len(known)
        known = _loaded[saved] = present
    finally:
        # After a Stop too, so that what was read is not read again.
        if changed:
            _save(saved, known)
    return dict(present)


def _blend_files(library: Path) -> Iterator[tuple[str, list[str]]]:
    for folder, subfolders, names in os.walk(library):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield folder, sorted(name for name in names if name.lower().endswith(".blend") and name[0] != ".")


def _stamps(folder: str, names: list[str]) -> Iterator[tuple[str, tuple[int, int]]]:
    for name in names:
        try:
            status = Path(folder, name).stat()
        except OSError:
            continue
        yield name, (status.st_mtime_ns, status.st_size)


def _read(path: Path, stamp: tuple[int, int], detailed: bool) -> File:
    try:
        if detailed:
            return File(stamp=stamp, detailed=True, entries=_details(path))
        names = append.contents(path, KINDS, assets_only=True)
    except (OSError, UnicodeError):
        return File(stamp=stamp, detailed=True)
    return File(stamp=stamp, entries=[Entry(name=name, kind=kind) for kind in KINDS for name in names[kind]])


def _details(path: Path) -> list[Entry]:
    with scratch_data() as scratch:
        with scratch.libraries.load(str(path), link=True, assets_only=True) as (source, target):
            for kind in KINDS:
                setattr(target, kind, list(getattr(source, kind)))
        blocks = [(kind, block) for kind in KINDS for block in getattr(target, kind) if block]
        return [entry(block, kind) for kind, block in blocks if block.asset_data]


def entry(block: Any, kind: str) -> Entry:
    """For a data-block that is marked as an asset."""
    marks = block.asset_data
    return Entry(
        name=block.name,
        kind=kind,
        tags=[tag.name for tag in marks.tags],
        description=marks.description,
        catalogue_id=marks.catalog_id,
        catalogue_name=marks.catalog_simple_name,
    )


def _load(saved: Path) -> dict[str, File]:
    """An index that is damaged, or of another version, is made anew."""
    try:
        return _Saved.model_validate_json(saved.read_bytes()).files
    except (OSError, ValidationError):
        return {}


def _save(saved: Path, files: dict[str, File]) -> None:
    """Where it cannot be written, the library works all the same."""
    readable = {key: file for key, file in files.items() if file.entries is not None}
    with suppress(OSError, UsageError, ValueError):
        saved.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(saved, _Saved(files=readable).model_dump_json().encode())
