"""The SQLite file that holds memory and chats, shared by every Blender that the user runs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..agent.errors import UsageError
from .disk import cannot_write, is_full
from .home import home

VERSION = 1
_TABLES = (
    "CREATE TABLE memory (project TEXT, role TEXT, content TEXT NOT NULL, PRIMARY KEY (project, role))",
    "CREATE TABLE turn (id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, role TEXT NOT NULL,"
    " prompt TEXT NOT NULL, ending TEXT)",
    "CREATE INDEX turn_of_chat ON turn (project, role)",
    "CREATE TABLE message (id INTEGER PRIMARY KEY, turn INTEGER NOT NULL REFERENCES turn ON DELETE CASCADE,"
    " body TEXT NOT NULL)",
    "CREATE INDEX message_of_turn ON message (turn)",
)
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
            is_new = _version(connection, path) == 0
            # SQLite does not wait for a reader that turns writer, so the lock is taken first.
            connection.execute("BEGIN IMMEDIATE" if write or is_new else "BEGIN")
            if is_new and _version(connection, path) == 0:
                for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}"):
                    connection.execute(statement)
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
