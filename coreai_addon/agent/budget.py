"""Keeps what the model is sent inside its window.

Servers cache a request's start, and any trim spoils that. So nothing is trimmed until the window is
full, and then half of it is freed at once.
"""

from dataclasses import dataclass, field, replace

from .digest import Digest
from .jsondata import dumps
from .messages import BOUND_TO, AssistantMessage, Message, ToolMessage, UserMessage
from .model import Request
from .results import render
from .tool import Tool

ASSUMED_WINDOW = 100_000
# Every request pays for the whole chat, so a larger window is filled only where `context_window` asks for it.
LARGEST_WINDOW_USED = 128_000
# Prose takes about four bytes a token and JSON full of numbers under three. This errs on the safe side.
_BYTES_PER_TOKEN = 3
_IMAGE_TOKENS = 800
_MESSAGE_TOKENS = 8
_SNAPSHOTS_KEPT = 2
_PICTURES_BEFORE_REWRITING = 12
_SHORTEST_RESULT = 400
_PICTURE_GONE = "\n[The picture is no longer attached.]"


def estimate(text: str) -> int:
    return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN


def fixed_tokens(system: str, tools: tuple[Tool, ...]) -> int:
    return estimate(system + dumps([(tool.name, tool.description, tool.parameters) for tool in tools]))


def message_tokens(message: Message) -> int:
    if isinstance(message, AssistantMessage):
        calls = [(call.id, call.name, call.arguments) for call in message.calls]
        replay = dumps(message.replay.data) if message.replay else ""
        return estimate(message.text + dumps(calls) + replay) + _MESSAGE_TOKENS * (1 + len(calls))
    text = message.full_text if isinstance(message, UserMessage) else message.text
    return estimate(text) + _IMAGE_TOKENS * len(message.images) + _MESSAGE_TOKENS


@dataclass
class _Turn:
    prompt: UserMessage
    # Each is an assistant message with its results or its reminder, and is dropped only as a whole.
    rounds: list[list[Message]] = field(default_factory=list)


class Window:
    def __init__(self) -> None:
        self.tokens = 0
        # The model that last said that a request was too long, and the size that then seemed safe.
        self.learned: tuple[object, int] | None = None
        # The model whose last reply began inside reasoning that its chat template had opened.
        self.starts_in_reasoning: object = None
        self._room = 0
        self._turns: list[_Turn] = []
        self._digest = Digest()
        self._summary = ""

    @property
    def fullness(self) -> float | None:
        """The share of their room that the messages take. None until a request has been fitted."""
        return min(self.tokens / self._room, 1) if self._room > 0 else None

    def add(self, message: Message) -> None:
        if isinstance(message, UserMessage) and not message.automatic:
            self._turns.append(_Turn(message))
        elif isinstance(message, AssistantMessage):
            self._turns[-1].rounds.append([message])
        else:
            self._turns[-1].rounds[-1].append(message)
        self.tokens += message_tokens(message)
        if not isinstance(message, AssistantMessage) and message.images:
            self._drop_old_pictures()

    def request(self, system: str, tools: tuple[Tool, ...]) -> Request:
        messages: list[Message] = []
        for turn in self._turns:
            messages.append(turn.prompt)
            for group in turn.rounds:
                messages += group
        if self._summary:
            first = self._turns[0].prompt
            messages[0] = replace(first, context=f"{self._summary}\n\n{first.context}".strip())
        return Request(system, tuple(messages), tools)

    def fit(self, room: int) -> None:
        """Bring the messages within `room` tokens, as far as the present request and round allow."""
        self._room = room
        if self.tokens <= room:
            return
        summary_tokens = max(60, min(room // 6, 1500))
        goal = room // 2 - summary_tokens
        # Old scene summaries and memory are out of date, so they go first.
        for turn in self._turns[:-1]:
            turn.prompt = replace(turn.prompt, context="")
        self._summary = ""
        self._recount()
        # The turn before this one is what "it" and "that" refer to, so it stays if it can.
        while len(self._turns) > 1 and self.tokens > (
            goal if len(self._turns) > 2 else room - summary_tokens
        ):
            turn = self._turns.pop(0)
            self._forget([turn.prompt, *(message for group in turn.rounds for message in group)])
        rounds = self._turns[-1].rounds
        while len(self._turns) == 1 and len(rounds) > 1 and self.tokens > goal:
            self._digest.note_request(self._turns[0].prompt)
            self._forget(rounds.pop(0))
        self._summary = self._digest.text(summary_tokens * _BYTES_PER_TOKEN)
        self._recount()
        if self.tokens > room and rounds:
            self._shorten_results(rounds[-1], self.tokens - room)

    def _forget(self, messages: list[Message]) -> None:
        for message in messages:
            self.tokens -= message_tokens(message)
            self._digest.note(message)

    def _shorten_results(self, group: list[Message], excess: int) -> None:
        total = sum(estimate(message.text) for message in group if isinstance(message, ToolMessage))
        share = 0.9 * (1 - excess / max(total, 1))
        for index, message in enumerate(group):
            if isinstance(message, ToolMessage):
                limit = max(_SHORTEST_RESULT, int(len(message.text) * share))
                group[index] = replace(message, text=render(message.text, limit))
        self._recount()

    def _drop_old_pictures(self) -> None:
        """Keep the user's latest reference pictures, and the newest snapshots."""
        if self._keeps_pictures():
            return
        for turn in [turn for turn in self._turns if turn.prompt.images][:-1]:
            self.tokens -= message_tokens(turn.prompt)
            turn.prompt = replace(turn.prompt, text=turn.prompt.text + _PICTURE_GONE, images=())
            self.tokens += message_tokens(turn.prompt)
        snapshots = [
            (group, index, message)
            for turn in self._turns
            for group in turn.rounds
            for index, message in enumerate(group)
            if isinstance(message, ToolMessage) and message.images
        ]
        newest_round = snapshots[-1][0] if snapshots else None
        for group, index, message in snapshots[:-_SNAPSHOTS_KEPT]:
            if group is not newest_round:
                group[index] = replace(message, text=message.text + _PICTURE_GONE, images=())
                self.tokens += message_tokens(group[index]) - message_tokens(message)

    def _keeps_pictures(self) -> bool:
        """Dropping a picture voids the reasoning that is bound to it, so then many are dropped at once."""
        messages = self.request("", ()).messages
        bound = any(
            isinstance(item, AssistantMessage) and item.replay and BOUND_TO in item.replay.data
            for item in messages
        )
        count = sum(len(item.images) for item in messages if not isinstance(item, AssistantMessage))
        return bound and count <= _PICTURES_BEFORE_REWRITING

    def _recount(self) -> None:
        self.tokens = sum(map(message_tokens, self.request("", ()).messages))
