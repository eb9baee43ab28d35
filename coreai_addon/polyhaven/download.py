"""Fetches an asset into the cache, or finds it there."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from ..agent.errors import ToolError
from ..store.disk import cannot_write
from ..store.files import DRAFT, byte_limit
from ..tools.names import quote
from . import cache, files
from .records import ID, File, Kind, Record
from .service import NotFound, Service, TooLong, Unavailable

_RECORD, _TREE = TypeAdapter(Record), TypeAdapter(dict[str, Any])
_USES = {
    "hdris": "an HDRI, for set_sky's image",
    "textures": "a texture, for set_material's material",
    "models": "a model, for spawn's prefabKey",
}
# Is told the bytes that have come, and those in all.
Progress = Callable[[int, int], None]


class Fetched(NamedTuple):
    folder: Path
    asset: cache.Asset


def fetch(service: Service, name: str, kind: Kind, thousands: int, progress: Progress) -> Fetched:
    """The asset with that id, at about so many thousands of pixels."""
    if not ID.fullmatch(name):
        raise ToolError(f"{quote(name)} is no id of Poly Haven's. {_how_to_search(kind)}")
    place = cache.folder() / f"{name}@{thousands}k"
    kept = cache.read(place)
    if kept and cache.is_fresh(cache.manifest(place)):
        _require_kind(name, kept.record, kind)
        return Fetched(place, kept)
    try:
        record = service.read(f"/info/{name}", _RECORD)
        _require_kind(name, record, kind)
        if kept and record.files_hash and record.files_hash == kept.record.files_hash:
            with suppress(OSError):
                cache.manifest(place).touch()
            return Fetched(place, kept)
        choice = files.choose(name, kind, service.read(f"/files/{name}", _TREE), thousands)
    except (Unavailable, NotFound) as error:
        if kept and kept.record.kind == kind:
            return Fetched(place, kept)
        advice = f" {_how_to_search(kind)}" if isinstance(error, NotFound) else ""
        raise ToolError(f"{error}{advice}") from None
    sums = {path: file.md5.lower() for path, file in choice.files.items()}
    asset = cache.Asset(id=name, resolution=choice.resolution, record=record, roles=choice.roles, files=sums)
    try:
        _download(service, asset, choice, place, progress)
    except OSError as error:
        raise ToolError(cannot_write(place, error, "set COREAI_HOME to another folder")) from None
    cache.trim(keep=place)
    return Fetched(place, asset)


def _how_to_search(kind: Kind) -> str:
    return f'{"list_prefabs" if kind == "models" else "list_materials"} finds ids by "polyhaven:" and words.'


def _require_kind(name: str, record: Record, kind: Kind) -> None:
    if record.kind != kind:
        raise ToolError(f"Poly Haven's {quote(name)} is {_USES[record.kind]}. {_how_to_search(kind)}")


def _download(
    service: Service, asset: cache.Asset, choice: files.Choice, place: Path, progress: Progress
) -> None:
    total, limit = sum(file.size for file in choice.files.values()), service.settings.max_download_mb
    if total > byte_limit(limit):
        raise ToolError(
            f"{quote(asset.id)} is {total / 2**20:,.1f} MB at {choice.resolution}, and the limit is "
            f"{limit:g} MB (max_download_mb). Ask for a lower resolution, or choose another asset."
        )
    for file in choice.files.values():
        service.own_address(file.url)
    place.parent.mkdir(parents=True, exist_ok=True)
    draft, done = Path(tempfile.mkdtemp(prefix=DRAFT, dir=place.parent)), 0

    def count(size: int) -> None:
        nonlocal done
        done += size
        progress(done, total)

    try:
        count(0)
        for name, file in choice.files.items():
            _save(service, file, draft / name, count)
        cache.manifest(draft).write_text(asset.model_dump_json(), encoding="utf-8")
        _put_in_place(draft, place, asset)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _put_in_place(draft: Path, place: Path, asset: cache.Asset) -> None:
    """Another process, such as a worker of the same batch, may have been quicker, and be reading it."""
    if (kept := cache.read(place)) and kept.files == asset.files:
        cache.manifest(draft).replace(cache.manifest(place))
        return
    shutil.rmtree(place, ignore_errors=True)
    try:
        draft.rename(place)
    except OSError:
        if cache.read(place) is None:
            raise


def _save(service: Service, file: File, path: Path, count: Callable[[int], None]) -> None:
    digest, size = hashlib.md5(usedforsecurity=False), 0
    wrong = f"The download of {quote(path.name)} was thrown away, as"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("wb") as saved, closing(service.stream(file.url, file.size)) as chunks:
            for chunk in chunks:
                saved.write(chunk)
                digest.update(chunk)
                size += len(chunk)
                count(len(chunk))
    except TooLong:
        raise ToolError(
            f"{wrong} it is longer than the {file.size:,} bytes listed. Try again later."
        ) from None
    if size != file.size:
        raise ToolError(f"{wrong} it was cut off after {size:,} of {file.size:,} bytes. Try again.")
    if digest.hexdigest() != file.md5.lower():
        raise ToolError(f"{wrong} its MD5 is not the one listed. Try again later.")
