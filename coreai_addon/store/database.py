"""The SQLite file that holds memory and chats, shared by every Blender that the user runs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..agent.errors import UsageError
from .disk import cannot_write, is_full
from .home import home
from .schema import MIGRATIONS

VERSION = len(MIGRATIONS)
# Not WAL, which fails where the home folder is on a network drive, as it is in many studios.
_PRAGMAS = ("foreign_keys = ON", "journal_mode = TRUNCATE", "synchronous = NORMAL")
_BUSY_SECONDS = 30


def database_path() -> Path:
    return home() / "coreai.sqlite3"


@contextmanager
def transaction(*, write: bool = True) -> Iterator[sqlite3.Connection]:
    """All or nothing, on a connection of its own, so that any thread may use it and none stays open."""
    path = database_path()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
            is_old = _version(connection, path) < VERSION
            # SQLite does not wait for a reader that turns writer, so the lock is taken first.
            connection.execute("BEGIN IMMEDIATE" if write or is_old else "BEGIN")
            if is_old:
                # Read again, as another process may have migrated it meanwhile.
                for migrate in MIGRATIONS[_version(connection, path) :]:
                    migrate(connection)
                connection.execute(f"PRAGMA user_version = {VERSION}")
            yield connection
            connection.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        if is_full(error):
            raise UsageError(cannot_write(path, error, "set COREAI_HOME to another folder")) from error
        raise UsageError(
            f"Memory and chats cannot be kept in {path}: {error}. "
            "Move that file aside if it is damaged, or set COREAI_HOME to a folder that you can write to."
        ) from error


def _version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise newer_format(path, version, VERSION)
    return version


def newer_format(
    path: Path, found: int, known: int, otherwise: str = "set COREAI_HOME to another folder"
) -> UsageError:
    return UsageError(
        f"{path} was written by a newer CoreAI (format {found}; this one reads {known}), and is left "
        f"as it is. Update CoreAI, or {otherwise}."
    )
