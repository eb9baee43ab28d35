"""A chat: every turn as a panel shows it, and the part of them that the model is sent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from .budget import Window
from .events import Call
from .messages import AssistantMessage, Message, ToolMessage, Usage, UserMessage

_INTERRUPTED = "The turn was interrupted before this call gave a result. It may or may not have run."


@dataclass(frozen=True)
class Ending:
    error: str | None = None
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    # The role could have changed the scene, and did not.
    unchanged: bool = False


@dataclass
class Exchange:
    """One turn: what the user asked, and what followed."""

    prompt: UserMessage
    messages: list[Message] = field(default_factory=list)
    # None while the turn runs, and for a turn whose process was killed.
    ending: Ending | None = None
    key: int = 0

    def items(self) -> Iterator[str | Call]:
        """The assistant's words and its finished calls, in order. A result is the text that the model saw."""
        arguments = {}
        for message in tuple(self.messages):
            if isinstance(message, AssistantMessage):
                arguments = {call.id: call.arguments for call in message.calls}
                if message.text and not message.automatic:
                    yield message.text
            elif isinstance(message, ToolMessage):
                details = message.images, message.touched, message.seconds, None, message.files
                yield Call(message.name, arguments[message.call_id], message.ok, message.text, *details)

    def closing(self) -> list[Message]:
        """What an interrupted turn lacks to be valid history: results, and a last word."""
        last = next((item for item in reversed(self.messages) if isinstance(item, AssistantMessage)), None)
        if last and last is self.messages[-1] and not last.calls:
            return []
        answered = set()
        for message in reversed(self.messages):
            if message is last:
                break
            if isinstance(message, ToolMessage):
                answered.add(message.call_id)
        unanswered = [call for call in (last.calls if last else ()) if call.id not in answered]
        results = [ToolMessage(call.id, call.name, False, _INTERRUPTED) for call in unanswered]
        return [*results, AssistantMessage("(This turn ended here.)", automatic=True)]


class ChatStore(Protocol):
    """Where a conversation is kept as it grows."""

    def begin(self, prompt: UserMessage) -> int: ...

    def append(self, key: int, message: Message) -> None: ...

    def end(self, key: int, ending: Ending) -> None: ...

    def remove(self, key: int) -> None: ...

    def clear(self) -> None: ...


class Conversation:
    """One turn at a time writes it. Another thread may read `exchanges` meanwhile."""

    def __init__(self, exchanges: Iterable[Exchange] = (), store: ChatStore | None = None) -> None:
        self.exchanges = list(exchanges)
        self._store = store
        for exchange in self.exchanges:
            exchange.messages += exchange.closing()
        self._window: Window | None = None

    @property
    def window(self) -> Window:
        """Filled on first use, which is on the turn's thread and not on the one that draws."""
        if self._window is None:
            self._window = Window()
            for exchange in self.exchanges:
                for message in (exchange.prompt, *exchange.messages):
                    self._window.add(message)
        return self._window

    def begin(self, prompt: UserMessage) -> None:
        key = self._store.begin(prompt) if self._store else 0
        self.window.add(prompt)
        self.exchanges.append(Exchange(prompt, key=key))

    def add(self, message: Message) -> None:
        exchange = self.exchanges[-1]
        exchange.messages.append(message)
        self.window.add(message)
        if self._store:
            self._store.append(exchange.key, message)

    def end(self, ending: Ending) -> None:
        exchange = self.exchanges[-1]
        # Loading closes a turn in the same way, so these need not be stored.
        for message in exchange.closing():
            exchange.messages.append(message)
            self.window.add(message)
        exchange.ending = ending
        if self._store:
            self._store.end(exchange.key, ending)

    def take_back(self) -> UserMessage | None:
        """Forget the last turn, and give its prompt, to send again."""
        if not self.exchanges:
            return None
        if self._store:
            self._store.remove(self.exchanges[-1].key)
        self._window = None
        return self.exchanges.pop().prompt

    def clear(self) -> None:
        """Start a new chat."""
        if self._store:
            self._store.clear()
        self.exchanges, self._window = [], None
