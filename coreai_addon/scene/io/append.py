"""Brings data-blocks in from other .blend files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...agent.errors import ToolError
from ..core.edit import Edit
from . import external
from .blend_file import reason


def contents(path: Path, kinds: Iterable[str], assets_only: bool = False) -> dict[str, list[str]]:
    """The names in `path`, for each of `kinds` ("objects", "scenes"). Raises OSError."""
    with _opened(path, assets_only) as (source, _):
        return {kind: list(getattr(source, kind, ())) for kind in kinds}


def append(edit: Edit, path: Path, kind: str, names: Sequence[str]) -> list[Any]:
    """Local copies of the named data-blocks, in order, with all that they use. For the user's own files."""
    return append_kinds(path, {kind: names})[kind]


def append_foreign(edit: Edit, path: Path, kind: str, names: Sequence[str]) -> list[Any]:
    """Like `append`, for a file that a call names: what it refers to is held to the allowed folders."""
    with external.arriving() as made:
        blocks = append(edit, path, kind, names)
    external.confine(edit, made, path)
    return blocks


def append_kinds(path: Path, names: Mapping[str, Sequence[str]]) -> dict[str, list[Any]]:
    """`append` for several kinds in one reading, so that what they share comes once."""
    try:
        with _opened(path) as (_, target):
            for kind, wanted in names.items():
                setattr(target, kind, list(wanted))
    except OSError as error:
        raise ToolError(f"Blender cannot read {path.name} ({reason(error)}). It may be damaged.") from None
    return {kind: list(getattr(target, kind)) for kind in names}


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
