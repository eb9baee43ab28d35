"""The database's tables, as the steps that lead from each format to the next."""

import sqlite3
from contextlib import suppress

from . import chat_format


def _create(connection: sqlite3.Connection) -> None:
    for statement in (
        "CREATE TABLE memory (project TEXT, role TEXT, content TEXT NOT NULL, PRIMARY KEY (project, role))",
        "CREATE TABLE turn (id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, role TEXT NOT NULL,"
        " prompt TEXT NOT NULL, ending TEXT)",
        "CREATE INDEX turn_of_chat ON turn (project, role)",
        "CREATE TABLE message (id INTEGER PRIMARY KEY,"
        " turn INTEGER NOT NULL REFERENCES turn ON DELETE CASCADE, body TEXT NOT NULL)",
        "CREATE INDEX message_of_turn ON message (turn)",
    ):
        connection.execute(statement)


def _add_chats(connection: sqlite3.Connection) -> None:
    """A chat lists its turns in `entry`, so the copies of a file share the turns that they have in common."""
    for statement in (
        "CREATE TABLE chat (id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, role TEXT NOT NULL,"
        " title TEXT NOT NULL DEFAULT '', opened INTEGER NOT NULL DEFAULT 0)",
        "CREATE INDEX chat_of_role ON chat (project, role)",
        "CREATE TABLE entry (chat INTEGER NOT NULL REFERENCES chat ON DELETE CASCADE,"
        " turn INTEGER NOT NULL REFERENCES turn ON DELETE CASCADE, first_attempt INTEGER NOT NULL,"
        " shown INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (chat, turn))",
        "CREATE INDEX entry_of_turn ON entry (turn)",
        "CREATE TRIGGER last_entry AFTER DELETE ON entry BEGIN DELETE FROM turn WHERE id = OLD.turn"
        " AND NOT EXISTS (SELECT 1 FROM entry WHERE turn = OLD.turn); END",
        "CREATE TABLE file (project TEXT PRIMARY KEY, path BLOB NOT NULL)",
        "ALTER TABLE turn ADD COLUMN effect TEXT",
        "INSERT INTO chat (project, role) SELECT DISTINCT project, role FROM turn",
        "INSERT INTO entry (chat, turn, first_attempt)"
        " SELECT chat.id, turn.id, turn.id FROM turn JOIN chat USING (project, role)",
    ):
        connection.execute(statement)
    first_turns = "(SELECT chat, MIN(turn) AS id FROM entry GROUP BY chat)"
    for chat, prompt in connection.execute(
        f"SELECT chat, prompt FROM {first_turns} JOIN turn USING (id)"
    ).fetchall():
        # A damaged chat is reported when it is opened, and must not keep the others from migrating.
        with suppress(ValueError):
            title = chat_format.title(chat_format.read_prompt(prompt).text)
            connection.execute("UPDATE chat SET title = ? WHERE id = ?", (title, chat))


MIGRATIONS = (_create, _add_chats)
