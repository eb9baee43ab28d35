"""What the turn loop knows of a tool."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .cancel import Cancel
from .jsondata import Json, JsonObject
from .messages import Image


@dataclass(frozen=True)
class Result:
    """What a call that succeeded gives back. A call that fails raises ToolError."""

    value: Json
    images: tuple[Image, ...] = ()
    # What the model reads, where that is not `value` itself.
    text: str | None = None
    # Names of the objects that the call made or changed.
    touched: tuple[str, ...] = ()
    # Nothing was changed, so the same call may be repeated.
    read_only: bool = False
    # The outcome depends on the rest of the scene, so it may be repeated after any other edit.
    measured: bool = False
    # The paths of the files that it wrote, where the host keeps track of them.
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Example:
    """A request and the call that answers it, to show a model that has no native tool support."""

    request: str
    arguments: JsonObject


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    # A flat JSON schema in the small vocabulary that every server accepts.
    parameters: JsonObject
    # None for a tool that is requested but unbound. Raises ToolError or Cancelled.
    run: Callable[[JsonObject, Cancel], Result] | None = None
    # One exact schema for each form of the call, for servers that constrain their output to one.
    # Empty where `parameters` is exact already.
    variants: tuple[JsonObject, ...] = field(default=(), repr=False)
    examples: tuple[Example, ...] = field(default=(), repr=False)
    # The values of its `action` field. Models often call one as if it were a tool.
    aliases: tuple[str, ...] = field(default=(), repr=False)
