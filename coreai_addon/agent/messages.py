"""A conversation in a form that belongs to no provider."""

import secrets
import string
from dataclasses import astuple, dataclass, field
from typing import Literal, TypeAlias

from .jsondata import JsonObject


@dataclass(frozen=True)
class Image:
    base64: str
    media_type: str = "image/jpeg"


def new_call_id() -> str:
    """Nine letters and digits: the one shape that every provider accepts."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: JsonObject
    id: str = field(default_factory=new_call_id)
    source: Literal["native", "text"] = "native"
    # Why the call must not run (broken JSON, cut by the output limit). `arguments` is then empty.
    problem: str | None = None


# A key of `Replay.data`, for reasoning that holds only while all before it is unchanged: a digest of that.
BOUND_TO = "bound_to"


@dataclass(frozen=True)
class Replay:
    """Signed or opaque parts of a reply, which go back only to the server and model that wrote them."""

    origin: str
    data: JsonObject


@dataclass(frozen=True)
class UserMessage:
    text: str
    images: tuple[Image, ...] = ()
    # The scene summary and memory. They travel with the message, not in the system prompt, so that
    # the start of every request stays the same and servers' prompt caches hit.
    context: str = ""
    kind: Literal["user"] = "user"
    # Written by the loop (a reminder, the check), so a chat panel does not show it.
    automatic: bool = False

    @property
    def full_text(self) -> str:
        return f"{self.context}\n\n{self.text}" if self.context else self.text


@dataclass(frozen=True)
class AssistantMessage:
    text: str
    calls: tuple[ToolCall, ...] = ()
    replay: Replay | None = None
    kind: Literal["assistant"] = "assistant"
    automatic: bool = False


@dataclass(frozen=True)
class ToolMessage:
    call_id: str
    name: str
    ok: bool
    text: str
    images: tuple[Image, ...] = ()
    kind: Literal["tool"] = "tool"
    # For a chat panel. The model never sees them.
    touched: tuple[str, ...] = ()
    seconds: float = 0.0
    files: tuple[str, ...] = ()


Message: TypeAlias = UserMessage | AssistantMessage | ToolMessage


@dataclass(frozen=True)
class Usage:
    """Tokens, as the server counts them. A count that it does not give is 0."""

    input_tokens: int = 0
    output_tokens: int = 0
    # The part of the input that came from the server's cache, and the part of the output that was reasoning.
    cached_tokens: int = 0
    reasoning_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))
