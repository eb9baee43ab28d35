"""What a turn yields while it runs, and what it ends with."""

from dataclasses import dataclass, field
from typing import Self, TypeAlias

from .errors import CoreAIError, TurnError
from .jsondata import Json, JsonObject
from .messages import Image, Usage

NOTHING_CHANGED = "In the scene, nothing was changed."


@dataclass(frozen=True)
class Call:
    """A finished tool call. It is false when the call failed, and `result` then says why."""

    name: str
    arguments: JsonObject
    ok: bool
    result: Json
    images: tuple[Image, ...] = field(default=(), repr=False)
    touched: tuple[str, ...] = field(default=(), repr=False)
    seconds: float = field(default=0.0, repr=False)
    # What the model reads, where that is not `result` itself: a snapshot's is the picture.
    text: str | None = field(default=None, repr=False)
    # What `Result.files` holds, for a chat panel.
    files: tuple[str, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Reply:
    """A finished turn. When it failed or was stopped, `ok` is false and `error` says why."""

    ok: bool
    text: str
    calls: tuple[Call, ...] = ()
    usage: Usage = field(default_factory=Usage)
    error: str | None = None
    rounds: int = 0
    # Whether the turn's calls changed the scene, whatever its words say.
    changed: bool = False

    def raise_for_status(self) -> Self:
        """Raise TurnError unless the turn succeeded. Returns the reply, so that calls can be chained."""
        if not self.ok:
            raise TurnError(self.error or "The turn failed.")
        return self


@dataclass(frozen=True)
class Text:
    """The next piece of the reply."""

    text: str


@dataclass(frozen=True)
class Reasoning:
    """The next piece of the model's reasoning, which is no part of the reply."""

    text: str


@dataclass(frozen=True)
class Notice:
    """Something that the user should know and the model did not say: a retry, a fallback."""

    text: str


@dataclass(frozen=True)
class CallStarted:
    name: str
    arguments: JsonObject


@dataclass(frozen=True)
class CallFinished:
    call: Call


@dataclass(frozen=True)
class Done:
    reply: Reply
    # What ended the turn, where that was the server, a setting or Stop rather than the model.
    cause: CoreAIError | None = field(default=None, repr=False, compare=False)
    # The role could have changed the scene, and did not. The user is told so.
    unchanged: bool = field(default=False, repr=False, compare=False)


Event: TypeAlias = Text | Reasoning | Notice | CallStarted | CallFinished | Done
