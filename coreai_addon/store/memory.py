"""What a role has chosen to remember about a project."""

import sqlite3
from dataclasses import dataclass

from ..agent.errors import ToolError
from .database import database_path, transaction

# Memory is sent with every prompt, so it has to fit a small window.
MAX_CHARS = 8000


@dataclass(frozen=True)
class Memory:
    project: str
    role: str

    def read(self) -> str:
        if not database_path().exists():
            return ""
        with transaction(write=False) as connection:
            return self._content(connection)

    def write(self, content: str) -> None:
        with transaction() as connection:
            self._replace(connection, content)

    def append(self, content: str) -> None:
        with transaction() as connection:
            present = self._content(connection)
            self._replace(connection, f"{present}\n{content}" if present else content)

    def clear(self) -> None:
        with transaction() as connection:
            connection.execute("DELETE FROM memory WHERE project = ? AND role = ?", (self.project, self.role))

    def _content(self, connection: sqlite3.Connection) -> str:
        query = "SELECT content FROM memory WHERE project = ? AND role = ?"
        row = connection.execute(query, (self.project, self.role)).fetchone()
        return row[0] if row else ""

    def _replace(self, connection: sqlite3.Connection, content: str) -> None:
        if len(content) > MAX_CHARS:
            raise ToolError(
                f"Memory holds {MAX_CHARS:,} characters, and this would make {len(content):,}. "
                "Nothing was changed. Write a shorter version of the whole memory."
            )
        connection.execute("REPLACE INTO memory VALUES (?, ?, ?)", (self.project, self.role, content))
