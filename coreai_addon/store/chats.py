"""The list of a role's chats in a project. The one that was opened last is the current one."""

import sqlite3
from dataclasses import dataclass

from ..agent.errors import UsageError
from . import chat_format
from .database import database_path, transaction

_OF_ROLE = "FROM chat WHERE project = ? AND role = ?"
_TURNS = "(SELECT COUNT(*) FROM entry WHERE entry.chat = chat.id AND shown)"


@dataclass(frozen=True)
class ChatSummary:
    id: int
    title: str
    turns: int


@dataclass(frozen=True)
class Chats:
    project: str
    role: str

    def summaries(self) -> list[ChatSummary]:
        """The current chat first, then the others as they were last opened."""
        if not database_path().exists():
            return []
        query = f"SELECT id, title, {_TURNS} {_OF_ROLE} ORDER BY opened DESC, id DESC"
        with transaction(write=False) as connection:
            return [ChatSummary(*row) for row in connection.execute(query, (self.project, self.role))]

    def new(self) -> int:
        """Make an empty chat the current one."""
        unused = f"SELECT id {_OF_ROLE} AND title = '' AND {_TURNS} = 0"
        with transaction() as connection:
            found = connection.execute(unused, (self.project, self.role)).fetchone()
            chat: int = found[0] if found else self.create(connection)
            self._put_first(connection, chat)
        return chat

    def open(self, chat: int) -> None:
        with transaction() as connection:
            self._put_first(connection, chat)

    def rename(self, chat: int, title: str) -> None:
        if not title.strip():
            raise UsageError("A chat needs a title. Type one.")
        with transaction() as connection:
            connection.execute("UPDATE chat SET title = ? WHERE id = ?", (chat_format.title(title), chat))

    def delete(self, chat: int) -> None:
        with transaction() as connection:
            connection.execute(f"DELETE {_OF_ROLE} AND id = ?", (self.project, self.role, chat))

    def current(self, connection: sqlite3.Connection) -> int | None:
        query = f"SELECT id {_OF_ROLE} ORDER BY opened DESC, id DESC LIMIT 1"
        found = connection.execute(query, (self.project, self.role)).fetchone()
        return found[0] if found else None

    def create(self, connection: sqlite3.Connection, chat: int | None = None) -> int:
        """Add a chat, unless there is one with that id."""
        statement = "INSERT OR IGNORE INTO chat (id, project, role) VALUES (?, ?, ?)"
        cursor = connection.execute(statement, (chat, self.project, self.role))
        return chat or cursor.lastrowid or 0

    def _put_first(self, connection: sqlite3.Connection, chat: int) -> None:
        statement = f"UPDATE chat SET opened = (SELECT MAX(opened) + 1 {_OF_ROLE}) WHERE id = ?"
        connection.execute(statement, (self.project, self.role, chat))
