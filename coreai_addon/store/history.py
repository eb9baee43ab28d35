"""Chats, written message by message so that a crash loses at most the last one.

Messages hang from their turn, so two processes in one chat cannot separate a call from its result.
"""

from dataclasses import dataclass, replace

from ..agent.conversation import Conversation, Ending, Exchange
from ..agent.errors import UsageError
from ..agent.messages import Message, UserMessage
from . import chat_format
from .database import database_path, transaction

TURNS_LOADED = 1000


@dataclass(frozen=True)
class History:
    project: str
    role: str

    def load(self) -> Conversation:
        """The chat so far. Whatever is then added to it, or taken from it, is stored."""
        try:
            return Conversation(self._exchanges() if database_path().exists() else [], self)
        except ValueError as error:
            raise UsageError(
                f"The stored chat of {self.role} in {database_path()} is damaged. Start a new chat."
            ) from error

    def _exchanges(self) -> list[Exchange]:
        latest = "FROM turn WHERE project = ? AND role = ? ORDER BY id DESC LIMIT ?"
        values = (self.project, self.role, TURNS_LOADED)
        with transaction(write=False) as connection:
            turns = connection.execute(f"SELECT id, prompt, ending {latest}", values).fetchall()
            query = f"SELECT turn, body FROM message WHERE turn IN (SELECT id {latest}) ORDER BY id"
            messages = connection.execute(query, values).fetchall()
        exchanges = {
            key: Exchange(
                chat_format.read_prompt(prompt),
                ending=chat_format.read_ending(ending) if ending else None,
                key=key,
            )
            for key, prompt, ending in reversed(turns)
        }
        for key, body in messages:
            exchanges[key].messages.append(chat_format.read_message(body))
        return list(exchanges.values())

    def begin(self, prompt: UserMessage) -> int:
        # The scene summary would be out of date by the time that it is read again.
        values = (self.project, self.role, chat_format.write(replace(prompt, context="")))
        with transaction() as connection:
            cursor = connection.execute("INSERT INTO turn (project, role, prompt) VALUES (?, ?, ?)", values)
            return cursor.lastrowid or 0

    def append(self, key: int, message: Message) -> None:
        # Another process may have cleared the chat, and the turn with it.
        statement = "INSERT INTO message (turn, body) SELECT id, ? FROM turn WHERE id = ?"
        self._execute(statement, chat_format.write(message), key)

    def end(self, key: int, ending: Ending) -> None:
        self._execute("UPDATE turn SET ending = ? WHERE id = ?", chat_format.write(ending), key)

    def remove(self, key: int) -> None:
        self._execute("DELETE FROM turn WHERE id = ?", key)

    def clear(self) -> None:
        self._execute("DELETE FROM turn WHERE project = ? AND role = ?", self.project, self.role)

    @staticmethod
    def _execute(statement: str, *values: str | int) -> None:
        with transaction() as connection:
            connection.execute(statement, values)
