"""Where downloads are kept: a folder for each asset and resolution, which is complete or absent."""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ..store.files import DRAFT
from ..store.home import home
from .records import Record

LARGEST_MB = 4096
# How long the API lets its replies be kept.
_FRESH_SECONDS = 12 * 3600
# No path from the server starts with a dot.
_MANIFEST = ".asset.json"


class Asset(BaseModel):
    """The manifest in an asset's folder."""

    version: Literal[1] = 1
    id: str
    resolution: str
    record: Record
    # As in `files.Choice`.
    roles: dict[str, str]
    # The MD5 of each file.
    files: dict[str, str]


def folder() -> Path:
    return home() / "cache" / "poly-haven"


def is_fresh(path: Path) -> bool:
    try:
        return 0 <= time.time() - path.stat().st_mtime < _FRESH_SECONDS
    except OSError:
        return False


def manifest(place: Path) -> Path:
    """Its time is when the service last said that the files are current."""
    return place / _MANIFEST


def read(place: Path) -> Asset | None:
    """None unless all its files are as they were downloaded."""
    try:
        asset = Asset.model_validate_json(manifest(place).read_bytes())
        return asset if all(_md5(place / name) == md5 for name, md5 in asset.files.items()) else None
    except (OSError, ValidationError):
        return None


def trim(keep: Path) -> None:
    """Remove the oldest assets beyond the limit, and what a process that was killed has left."""
    room = LARGEST_MB * 2**20
    with suppress(OSError):
        places = [place for place in folder().iterdir() if place.is_dir()]
        for place in sorted(places, key=lambda place: -place.stat().st_mtime):
            if place.name.startswith(DRAFT):
                is_due = not is_fresh(place)
            else:
                room -= sum(path.stat().st_size for path in place.rglob("*") if path.is_file())
                is_due = room < 0 and place != keep
            if is_due:
                shutil.rmtree(place, ignore_errors=True)


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
