"""The files that newly arrived data-blocks refer to: held to the allowed folders, and named if missing."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy
from bpy.types import ID

from ...tools import folders
from ...tools.names import quote_all
from ..core import refs
from ..core.new_blocks import NewBlocks
from ..core.view import SceneView

# The ways from a data-block to the parts of it that can name a file.
_PARTS = (
    "modifiers",
    "particle_systems",
    "point_cache",
    "domain_settings",
    "bakes",
    "layers",
    "node_tree",
    "nodes",
    "inputs",
    "sequence_editor",
    "strips_all",
    "sequences_all",
)
# Data-blocks that are nothing without their file.
_FILE_BLOCKS = (bpy.types.Image, bpy.types.Sound, bpy.types.MovieClip, bpy.types.VectorFont)


@contextmanager
def arriving() -> Iterator[list[ID]]:
    """Gives a list that, after the block, holds the data-blocks that it made."""
    made: list[ID] = []
    new = NewBlocks()
    new.start()
    yield made
    new.stop()
    made += new.find()


def location(block: Any, path: str | None = None) -> Path:
    """Where the `filepath` of a data-block, or another path in it, leads."""
    spelt = (block.filepath if path is None else path).replace("\\", "/")
    return Path(bpy.path.abspath(spelt, library=block.library)).absolute()


def confine(view: SceneView, made: Sequence[ID], source: Path) -> list[ID]:
    """Cut the ties of `made`, from the file `source`, to files outside the folders. Gives what is left."""
    allowed = view.settings.allowed_folders
    outside = _drop_libraries(view, made)
    missing: dict[str, None] = {}
    removed, relinked = [], []
    for block in [block for block in made if refs.alive(block) and not getattr(block, "packed_file", None)]:
        for struct, attribute in _paths(block):
            path = location(block, getattr(struct, attribute))
            is_file_block = isinstance(struct, _FILE_BLOCKS)
            inside = folders.allows(path, allowed)
            if inside and (not is_file_block or _exists(block, path)):
                continue
            name = PureWindowsPath(path).name
            if isinstance(struct, bpy.types.Image) and (found := _search(view, name, source)):
                relinked.append(_relink(struct, found))
                removed.append(block)
                continue
            if not inside and folders.is_on_network(path, allowed):
                outside[name] = None
            elif is_file_block or path.is_file():
                (outside if not inside and _exists(block, path) else missing)[name] = None
            if not inside and is_file_block:
                removed.append(block)
            elif not inside:
                setattr(struct, attribute, "")
    bpy.data.batch_remove(removed)
    if outside:
        view.note(f"Outside the allowed folders, and so left out: {quote_all(outside)}.")
    note_missing(view, missing)
    return [*filter(refs.alive, made), *relinked]


def note_missing(view: SceneView, names: Collection[str]) -> None:
    if names:
        view.note(f"These files are missing, so what uses them looks wrong: {quote_all(names)}.")


def _drop_libraries(view: SceneView, made: Sequence[ID]) -> dict[str, None]:
    """Remove what is linked from a library outside the folders. Gives the names of those files."""
    libraries = {block.library for block in made if block.library}
    allowed = view.settings.allowed_folders
    places = {library: Path(bpy.path.abspath(library.filepath)) for library in libraries}
    barred = {library for library in libraries if not folders.allows(places[library], allowed)}
    local = {path for path in places.values() if not folders.is_on_network(path, allowed)}
    absent = {path for path in local if not path.is_file()}
    if lost := {path.name for path in absent}:
        view.note(f"These libraries are missing, and so is what was linked from them: {quote_all(lost)}.")
    names = {places[library].name: None for library in barred if places[library] not in absent}
    overrides = (block for block in made if block.override_library)
    copies = [block for block in overrides if block.override_library.reference.library in barred]  # type: ignore[union-attr]
    emptied = [library for library in barred if library in made]
    linked = [block for block in made if block.library in barred and not isinstance(block, bpy.types.Key)]
    bpy.data.batch_remove([*copies, *linked])
    bpy.data.batch_remove([library for library in emptied if refs.alive(library)])
    return names


def _paths(struct: Any) -> Iterator[tuple[Any, str]]:
    if isinstance(struct, bpy.types.Library | bpy.types.Text):
        return
    paths, parts = _fields(struct.__class__)
    yield from ((struct, name) for name in paths if getattr(struct, name) not in ("", "<builtin>"))
    for name in parts:
        part = getattr(struct, name)
        for inner in part if isinstance(part, bpy.types.bpy_prop_collection) else filter(None, [part]):
            if not isinstance(inner, ID) or inner.is_embedded_data:
                yield from _paths(inner)


@cache
def _fields(kind: Any) -> tuple[list[str], list[str]]:
    """The properties of a type that hold a path, and those that lead on to parts."""
    properties = kind.bl_rna.properties
    texts = (prop for prop in properties if prop.type == "STRING" and not prop.is_readonly)
    paths = [prop.identifier for prop in texts if prop.subtype in ("FILE_PATH", "DIR_PATH")]
    # An image has its path twice.
    return [name for name in paths if name != "filepath_raw"], [name for name in _PARTS if name in properties]


def _exists(block: Any, path: Path) -> bool:
    source = getattr(block, "source", None)
    return source == "GENERATED" or os.path.exists(path.parent if source == "TILED" else path)  # noqa: PTH110


def _search(view: SceneView, name: str, source: Path) -> Path | None:
    """A model often names a texture by its path on the author's computer. It may lie beside the model."""
    found = folders.called(Path(name), view.cached(_Nearby).files(source.parent, Path(name).suffix.lower()))
    return found[0] if len(found) == 1 else None


def _relink(placeholder: Any, path: Path) -> Any:
    """An importer's placeholder cannot always be made to load a file."""
    image: Any = bpy.data.images.load(str(path))
    if space := placeholder.colorspace_settings.name:
        image.colorspace_settings.name = space
    image.alpha_mode = placeholder.alpha_mode
    placeholder.user_remap(image)
    return image


class _Nearby:
    def __init__(self, view: SceneView) -> None:
        self.files = cache(lambda folder, suffix: list(folders.files([folder], [suffix])))
