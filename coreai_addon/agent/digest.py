"""A summary of the messages that left the window. It quotes them, so it costs no request."""

from collections import Counter, deque
from dataclasses import dataclass, field

from .jsondata import dumps
from .messages import Message, ToolMessage, UserMessage

_HEADING = "Earlier in this chat (shortened; the scene may have changed since):"
_TURNS_KEPT = 40
_NAMES_KEPT = 8


@dataclass
class _Entry:
    request: str
    calls: Counter[str] = field(default_factory=Counter)
    touched: dict[str, None] = field(default_factory=dict)
    answer: str = ""

    def line(self) -> str:
        parts = [f"- Asked {dumps(_start(self.request, 200))}"]
        if self.calls:
            parts.append("ran " + ", ".join(f"{name} x{count}" for name, count in self.calls.most_common(4)))
        if self.touched:
            parts.append(f"changed {dumps(list(self.touched))}")
        if self.answer:
            parts.append(f"said {dumps(_start(self.answer, 100))}")
        return "; ".join(parts)


class Digest:
    def __init__(self) -> None:
        # The first request often holds the brief for the whole chat, so it is never given up.
        self._first: _Entry | None = None
        self._entries: deque[_Entry] = deque(maxlen=_TURNS_KEPT)

    def note_request(self, prompt: UserMessage) -> None:
        if not self._entries or self._entries[-1].request != prompt.text:
            self._entries.append(_Entry(prompt.text))
            self._first = self._first or self._entries[-1]

    def note(self, message: Message) -> None:
        if isinstance(message, ToolMessage):
            entry = self._entries[-1]
            entry.calls[message.name[:40] + ("" if message.ok else " (failed)")] += 1
            entry.touched |= dict.fromkeys(message.touched[: _NAMES_KEPT - len(entry.touched)])
        elif message.automatic:
            return
        elif isinstance(message, UserMessage):
            self.note_request(message)
        elif message.text:
            self._entries[-1].answer = message.text

    def text(self, limit: int) -> str:
        if self._first is None:
            return ""
        head = _start(f"{_HEADING}\n{self._first.line()}", limit)
        room = limit - len(head.encode())
        newest: list[str] = []
        for entry in reversed(self._entries):
            room -= len(entry.line().encode()) + 1
            if entry is self._first or room < 0:
                break
            newest.append(entry.line())
        return "\n".join([head, *reversed(newest)])


def _start(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."
