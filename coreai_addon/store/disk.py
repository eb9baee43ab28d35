"""Why a write failed, in words that say what to do. Above all: whether the disk is full."""

import errno
import os
import sqlite3
from pathlib import Path

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# What Blender reports when a file that it has opened takes no more. Its threads lose the cause, so older
# versions give the system's bare words for any earlier error, or for none: "Success".
_BLENDER_FULL = {"Failed to write blendfile", *map(os.strerror, (0, *errno.errorcode))}


def is_full(error: BaseException) -> bool:
    """For an error from Python's files, from SQLite, or from one of Blender's writers."""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")
    if isinstance(error, OSError) and error.errno is not None:
        return error.errno in _FULL
    return _report(error).partition(":")[0] in _BLENDER_FULL


def is_held_open(path: Path) -> bool:
    """On Windows a spreadsheet, a viewer or a player keeps others from writing the file that it shows."""
    try:
        path.open("r+b").close()
    except PermissionError:
        return path.is_file() and os.access(path, os.W_OK)
    except OSError:
        pass
    return False


def cannot_write(path: Path | str, error: BaseException, otherwise: str = "choose another place") -> str:
    """The message for a failed write. `otherwise` is how the reader can have it written elsewhere."""
    if is_full(error):
        return f"Cannot write {path}: the disk is full. Free some space, or {otherwise}."
    if isinstance(error, PermissionError) and is_held_open(Path(path)):
        return f"Cannot write {path}: another program has it open. Close it there, or {otherwise}."
    cause = getattr(error, "strerror", None) or _report(error)
    return f"Cannot write {path}: {cause.rstrip('.')}. {otherwise[0].upper()}{otherwise[1:]}."


def _report(error: BaseException) -> str:
    return " ".join(str(error).removeprefix("Error:").split())
