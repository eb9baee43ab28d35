"""Files that data-blocks cannot find, and where they may have gone."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy

from ...tools import folders
from ..io import external


def is_missing(block: Any, allowed: Sequence[Path]) -> bool:
    source = getattr(block, "source", "FILE")
    is_packed = getattr(block, "packed_file", None) or getattr(block, "is_archive", False)
    if is_packed or source in ("GENERATED", "VIEWER") or block.filepath in ("", "<builtin>"):
        return False
    if folders.is_on_network(path := external.location(block), allowed):
        return False  # To ask would be to connect to a host that the file has named.
    tiles = [tile.number - 1001 for tile in block.tiles] if source == "TILED" else [0]
    return not all(os.path.isfile(path.parent / _tile_name(path.name, tile)) for tile in tiles)  # noqa: PTH113


def _tile_name(name: str, tile: int) -> str:
    return name.replace("<UDIM>", str(tile + 1001)).replace("<UVTILE>", f"u{tile % 10 + 1}_v{tile // 10 + 1}")


class Search:
    """Looks through the allowed folders, once for each suffix."""

    def __init__(self, allowed: Sequence[Path]) -> None:
        self._files = cache(lambda suffix: list(folders.files(allowed, [suffix])))

    def moved(self, block: Any) -> Path | None:
        """The one file that has the name of a plain image's. The folder's name decides among several."""
        if not isinstance(block, bpy.types.Image) or block.source != "FILE" or block.library:
            return None
        spelt = PureWindowsPath(block.filepath.removeprefix("//"))
        for name in (Path(spelt.name), Path(spelt.parent.name, spelt.name)):
            if len(found := folders.called(name, self._files(name.suffix.lower()))) == 1:
                return found[0]
        return None
