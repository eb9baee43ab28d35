"""Moves finished drafts to their places: all of them, or none."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...store.disk import is_full
from ...store.files import DRAFT
from ...tools.names import quote

_CHUNK = 4 * 2**20
# More than a file system's block, which may have room left when the disk has none.
_PROBE = bytes(2**16)


def deliver(files: Mapping[Path, Path]) -> Steps[None]:
    """`files` holds each place with its draft. They are brought beside their places, and then renamed."""
    near = {place: _hidden_beside(place) for place in files}
    old: list[Path] = []
    with ExitStack() as undo:
        try:
            for place, draft in files.items():
                _make_folder(place.parent, undo)
                undo.callback(near[place].unlink, missing_ok=True)
                yield from _move(draft, near[place], f"Writing {place.name}")
            # There is no pause from here on, so a Stop cannot come between two files.
            for place in files:
                if place.exists():
                    old.append(_keep(place, undo))
                else:
                    undo.callback(place.unlink, missing_ok=True)
                near[place].replace(place)
        except OSError as error:
            raise not_written(quote(place.name), error) from None
        undo.pop_all()
    for path in old:
        with suppress(OSError):
            path.unlink()


def require_whole(draft: Path) -> None:
    """Some of Blender's writers ignore a failed write. A file that they had to cut cannot grow."""
    size = draft.stat().st_size
    try:
        with draft.open("ab") as file:
            file.write(_PROBE)
        os.truncate(draft, size)
    except OSError as error:
        raise not_written(f"The draft of {quote(draft.name)} in the temporary folder", error) from None


def not_written(what: str, error: OSError) -> ToolError:
    full = is_full(error)
    cause = "the disk is full" if full else error.strerror
    mend = "Free some space" if full else "Choose another place"
    return ToolError(f"{what} could not be written: {cause}. No file was changed. {mend}.")


def _hidden_beside(place: Path) -> Path:
    return place.with_name(f"{DRAFT}{secrets.token_hex(8)}.tmp")


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        missing.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, missing)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _move(draft: Path, to: Path, progress: str) -> Steps[None]:
    """To another disk, it is copied piece by piece."""
    yield progress
    with suppress(OSError):
        draft.rename(to)
        return
    with draft.open("rb") as source, to.open("xb") as target:
        while chunk := source.read(_CHUNK):
            target.write(chunk)
            yield progress


def _keep(place: Path, undo: ExitStack) -> Path:
    """A second name for the old file, from which it can be put back. It never leaves its place."""
    kept = _hidden_beside(place)
    undo.callback(kept.unlink, missing_ok=True)
    try:
        kept.hardlink_to(place)
    except OSError:
        shutil.copy2(place, kept)
    undo.callback(_put_back, kept, place)
    return kept


def _put_back(kept: Path, place: Path) -> None:
    # A file that another program holds open was not replaced, and cannot be now.
    with suppress(PermissionError):
        kept.replace(place)
