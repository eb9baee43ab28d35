"""One chat, written message by message so that a crash loses at most the last one.

Messages hang from their turn, so two processes in one chat cannot separate a call from its result.
"""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass, replace

from ..agent.conversation import Conversation, Ending, Exchange
from ..agent.errors import UsageError
from ..agent.messages import Message, UserMessage
from . import chat_format
from .chat_format import Effect
from .chats import Chats
from .database import database_path, transaction

TURNS_LOADED = 1000
_FIRST_ATTEMPT = "(SELECT first_attempt FROM entry WHERE chat = :chat AND turn = :turn)"


@dataclass(frozen=True)
class StoredTurn:
    exchange: Exchange
    effect: Effect | None
    # The keys of all attempts at its prompt, its own included, oldest first.
    attempts: tuple[int, ...]


@dataclass
class History:
    project: str
    role: str
    # Left out, it becomes the role's current chat on first use.
    chat: int | None = None

    def load(self) -> Conversation:
        """The chat so far. Whatever is then added to it, or taken from it, is stored."""
        return Conversation((turn.exchange for turn in self.turns()), self)

    def turns(self, most: int = TURNS_LOADED) -> list[StoredTurn]:
        """The latest turns, oldest first. Of several attempts, the one that was chosen."""
        try:
            return self._turns(most) if database_path().exists() else []
        except ValueError as error:
            raise UsageError(
                f"The stored chat of {self.role} in {database_path()} is damaged. Start a new chat."
            ) from error

    def _turns(self, most: int) -> list[StoredTurn]:
        latest = "SELECT turn FROM entry WHERE chat = ? AND shown ORDER BY first_attempt DESC LIMIT ?"
        with transaction(write=False) as connection:
            values = (self._found(connection), most)
            query = "SELECT turn, first_attempt FROM entry WHERE chat = ? ORDER BY turn"
            first_attempts = dict(connection.execute(query, values[:1]).fetchall())
            query = f"SELECT id, prompt, ending, effect FROM turn WHERE id IN ({latest})"
            rows = connection.execute(query, values).fetchall()
            query = f"SELECT turn, body FROM message WHERE turn IN ({latest}) ORDER BY id"
            messages = connection.execute(query, values).fetchall()
        attempts = defaultdict(list)
        for key, first in first_attempts.items():
            attempts[first].append(key)
        turns = {
            key: StoredTurn(
                Exchange(
                    chat_format.read_prompt(prompt),
                    ending=chat_format.read_ending(ending) if ending else None,
                    key=key,
                ),
                chat_format.read_effect(effect) if effect else None,
                tuple(attempts[first_attempts[key]]),
            )
            for key, prompt, ending, effect in rows
        }
        for key, body in messages:
            turns[key].exchange.messages.append(chat_format.read_message(body))
        return sorted(turns.values(), key=lambda turn: turn.attempts[0])

    def begin(self, prompt: UserMessage) -> int:
        # The scene summary would be out of date by the time that it is read again.
        values = (self.project, self.role, chat_format.write(replace(prompt, context="")))
        with transaction() as connection:
            # Another process may have deleted the chat.
            self.chat = Chats(self.project, self.role).create(connection, self._found(connection))
            statement = "UPDATE chat SET title = ? WHERE id = ? AND title = ''"
            connection.execute(statement, (chat_format.title(prompt.text), self.chat))
            cursor = connection.execute("INSERT INTO turn (project, role, prompt) VALUES (?, ?, ?)", values)
            key = cursor.lastrowid or 0
            connection.execute("INSERT INTO entry VALUES (?, ?, ?, 1)", (self.chat, key, key))
        return key

    def append(self, key: int, message: Message) -> None:
        # Another process may have cleared the chat, and the turn with it.
        statement = "INSERT INTO message (turn, body) SELECT id, ? FROM turn WHERE id = ?"
        self._execute(statement, chat_format.write(message), key)

    def end(self, key: int, ending: Ending) -> None:
        self._execute("UPDATE turn SET ending = ? WHERE id = ?", chat_format.write(ending), key)

    def set_effect(self, key: int, effect: Effect) -> None:
        self._execute("UPDATE turn SET effect = ? WHERE id = ?", chat_format.write(effect), key)

    def effect(self, key: int) -> Effect | None:
        with transaction(write=False) as connection:
            found = connection.execute("SELECT effect FROM turn WHERE id = ?", (key,)).fetchone()
        return chat_format.read_effect(found[0]) if found and found[0] else None

    def choose(self, key: int, instead_of: int) -> None:
        """Show the turn `key` in the place of another attempt at its prompt, which is kept."""
        values = {"chat": self.chat, "turn": instead_of, "chosen": key}
        with transaction() as connection:
            connection.execute(
                f"UPDATE entry SET shown = (turn = :chosen), first_attempt = COALESCE({_FIRST_ATTEMPT}, turn)"
                " WHERE chat = :chat AND turn IN (:turn, :chosen)",
                values,
            )

    def remove(self, key: int) -> None:
        """Take a turn out of the chat, with the other attempts at its prompt."""
        with transaction() as connection:
            statement = f"DELETE FROM entry WHERE chat = :chat AND first_attempt = {_FIRST_ATTEMPT}"
            connection.execute(statement, {"chat": self._found(connection), "turn": key})

    def clear(self) -> None:
        """Empty this chat. The role's other chats stay."""
        with transaction() as connection:
            connection.execute("DELETE FROM entry WHERE chat = ?", (self._found(connection),))
            connection.execute("UPDATE chat SET title = '' WHERE id = ?", (self.chat,))

    def _found(self, connection: sqlite3.Connection) -> int | None:
        self.chat = self.chat or Chats(self.project, self.role).current(connection)
        return self.chat

    @staticmethod
    def _execute(statement: str, *values: str | int) -> None:
        with transaction() as connection:
            connection.execute(statement, values)
