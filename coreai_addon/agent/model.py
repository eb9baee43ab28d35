"""What the turn loop knows of a language model."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

from .cancel import Cancel
from .events import Notice, Reasoning, Text
from .jsondata import JsonObject
from .messages import Message, Replay, ToolCall, Usage
from .tool import Tool


@dataclass(frozen=True)
class Form:
    """Asks for one JSON value in place of free text: the likeliest one, and with no reasoning before it."""

    # A server that can hold a model to a schema does so. The prompt must describe the form too.
    schema: JsonObject
    # Applies only where reasoning can be turned off, since reasoning counts towards it.
    max_tokens: int | None = None


@dataclass(frozen=True)
class Request:
    system: str
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    form: Form | None = None
    # Tools that earlier requests offered and this one does not. An API that binds its history to them
    # still declares them.
    withheld_tools: tuple[Tool, ...] = ()


@dataclass(frozen=True)
class Completion:
    """The end of a whole reply. A reply that is cut off on the way raises ModelError instead."""

    calls: tuple[ToolCall, ...] = ()
    usage: Usage = field(default_factory=Usage)
    replay: Replay | None = None
    # The model reached its output limit.
    truncated: bool = False
    # The reply fell into a loop, and was cut there.
    looped: bool = False


Piece: TypeAlias = Text | Reasoning | Notice | Completion


class Model(Protocol):
    def respond(self, request: Request, cancel: Cancel) -> Iterator[Piece]:
        """Yield raw text and reasoning as they come, and one Completion last.

        Raises ModelError, ContextOverflow or Cancelled.
        """

    def context_window(self) -> int | None:
        """The window in tokens, where it is set or the server tells it."""
