"""A stand-in for a model that plays back what it is given. For tests: it understands nothing."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from ..agent.cancel import Cancel
from ..agent.errors import ModelError
from ..agent.events import Text
from ..agent.messages import ToolCall
from ..agent.model import Completion, Piece, Request

Part: TypeAlias = str | ToolCall | Piece | Exception
Round: TypeAlias = Part | Sequence[Part]


class ScriptedModel:
    """Answers each request with the next round, or with what a function makes of the request.

    A round is one part or a list of parts: text, a call, any other piece, or an exception to raise.
    """

    def __init__(self, *rounds: Round | Callable[[Request], Round], window: int | None = None) -> None:
        self.requests: list[Request] = []
        self._rounds = iter(rounds)
        self._window = window

    def context_window(self) -> int | None:
        return self._window

    def respond(self, request: Request, cancel: Cancel) -> Iterator[Piece]:
        self.requests.append(request)
        entry = next(self._rounds, ModelError("The scripted model has no reply left."))
        script = entry(request) if callable(entry) else entry
        parts = [script] if isinstance(script, str) or not isinstance(script, Sequence) else script
        for part in parts:
            cancel.check()
            if isinstance(part, Exception):
                raise part
            if not isinstance(part, ToolCall):
                yield Text(part) if isinstance(part, str) else part
        if not any(isinstance(part, Completion) for part in parts):
            yield Completion(tuple(part for part in parts if isinstance(part, ToolCall)))
