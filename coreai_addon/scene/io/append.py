"""Brings data-blocks in from other .blend files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...agent.errors import ToolError
from ..core.edit import Edit
from .blend_file import reason


def contents(path: Path, kinds: Iterable[str], assets_only: bool = False) -> dict[str, list[str]]:
    """The names in `path`, for each of `kinds` ("objects", "scenes"). Raises OSError."""
    with _opened(path, assets_only) as (source, _):
        return {kind: list(getattr(source, kind, ())) for kind in kinds}


def append(edit: Edit, path: Path, kind: str, names: Sequence[str]) -> list[Any]:
    """Local copies of the named data-blocks, in order, with all that they use."""
    try:
        with _opened(path) as (_, target):
            setattr(target, kind, list(names))
    except OSError as error:
        raise ToolError(f"Blender cannot read {path.name} ({reason(error)}). It may be damaged.") from None
    return list(getattr(target, kind))


@contextmanager
def _opened(path: Path, assets_only: bool = False) -> Iterator[Any]:
    libraries: Any = bpy.data.libraries
    before = set(libraries)
    try:
        with libraries.load(str(path), assets_only=assets_only) as sides:
            yield sides
    finally:
        # Blender lists each file that it has read as a library, even when nothing is linked from it.
        for library in set(bpy.data.libraries) - before:
            if not library.users_id:
                bpy.data.libraries.remove(library)
