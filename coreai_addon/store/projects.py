"""Which .blend a project belongs to, so that a copy of the file gets chats and memory of its own."""

import os
import sqlite3
import uuid
from contextlib import suppress
from pathlib import Path

from .database import database_path, transaction


def identify(project: str, path: str) -> str:
    """The project of the file at `path`, which carries the id `project`.

    If the project's own file is still there, this one is a copy, and gets a fork. If not, it has moved.
    """
    if not database_path().exists():
        return project
    # The same at each opening, since the copy may never be saved with its new id.
    of_copy = uuid.uuid5(uuid.NAMESPACE_URL, ascii((project, path))).hex
    with transaction() as connection:
        own = _path(connection, project)
        if own and _is_same_file(own, path):
            return project
        if _path(connection, of_copy):
            return of_copy
        if own and os.access(own, os.F_OK):
            _fork(connection, project, of_copy, path)
            return of_copy
        used = "SELECT 1 FROM chat WHERE project = :id UNION ALL SELECT 1 FROM memory WHERE project = :id"
        if connection.execute(used, {"id": project}).fetchone():
            _set_path(connection, project, path)
    return project


def set_path(project: str, path: str) -> None:
    with transaction() as connection:
        _set_path(connection, project, path)


def fork(project: str, copy: str, path: str) -> dict[int, int]:
    """Give the project `copy`, whose file is at `path`, the chats and memory of `project`.

    Returns the id that each chat has there.
    """
    with transaction() as connection:
        return _fork(connection, project, copy, path)


def _fork(connection: sqlite3.Connection, project: str, copy: str, path: str) -> dict[int, int]:
    twins = {}
    connection.execute(
        "INSERT INTO memory SELECT ?, role, content FROM memory WHERE project = ?", (copy, project)
    )
    chats = connection.execute(
        "SELECT id, role, title, opened FROM chat WHERE project = ? ORDER BY id", (project,)
    )
    for chat, *values in chats.fetchall():
        statement = "INSERT INTO chat (project, role, title, opened) VALUES (?, ?, ?, ?)"
        twins[chat] = connection.execute(statement, (copy, *values)).lastrowid or 0
        statement = "INSERT INTO entry SELECT ?, turn, first_attempt, shown FROM entry WHERE chat = ?"
        connection.execute(statement, (twins[chat], chat))
    _set_path(connection, copy, path)
    return twins


def _path(connection: sqlite3.Connection, project: str) -> str | None:
    found = connection.execute("SELECT path FROM file WHERE project = ?", (project,)).fetchone()
    return os.fsdecode(found[0]) if found else None


def _set_path(connection: sqlite3.Connection, project: str, path: str) -> None:
    # As bytes, since a file's name need not be valid text.
    connection.execute("REPLACE INTO file VALUES (?, ?)", (project, os.fsencode(path)))


def _is_same_file(one: str, other: str) -> bool:
    with suppress(OSError):
        return Path(one).samefile(other)
    return False
