"""The JSON of a stored chat. It is spelt out here, so that renaming a field elsewhere cannot change it.

A key that is added must be optional when it is read. Any other change needs a new `database.VERSION`, and a
migration. Reading raises ValueError for what does not fit.
"""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from ..agent import jsondata
from ..agent.conversation import Ending
from ..agent.jsondata import JsonObject
from ..agent.messages import (
    AssistantMessage,
    Image,
    Message,
    Replay,
    ToolCall,
    ToolMessage,
    Usage,
    UserMessage,
)

_TITLE_CHARS = 60


class Names(BaseModel):
    """Some objects: how many, and the names of the first."""

    count: int = 0
    names: list[str] = []


class Effect(BaseModel):
    """What a turn of the sidebar did to the scene."""

    # A .blend lists the marks of the turns whose edits it holds. It also names the turn's restore point.
    mark: Annotated[str, Field(pattern="^[0-9a-f]+$")]
    added: Names = Names()
    changed: Names = Names()
    removed: Names = Names()


class _Image(BaseModel):
    base64: str
    media_type: str


class _Call(BaseModel):
    name: str
    arguments: JsonObject
    id: str
    source: Literal["native", "text"]
    problem: str | None


class _Replay(BaseModel):
    origin: str
    data: JsonObject


class _User(BaseModel):
    kind: Literal["user"] = "user"
    text: str
    images: list[_Image]
    context: str
    automatic: bool


class _Assistant(BaseModel):
    kind: Literal["assistant"] = "assistant"
    text: str
    calls: list[_Call]
    replay: _Replay | None
    automatic: bool


class _Result(BaseModel):
    kind: Literal["tool"] = "tool"
    call_id: str
    name: str
    ok: bool
    text: str
    images: list[_Image]
    touched: list[str]
    seconds: float
    files: list[str] = []


class _Usage(BaseModel):
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    reasoning_tokens: int = 0


class _Ending(BaseModel):
    error: str | None
    usage: _Usage
    seconds: float
    unchanged: bool = False


_Message = _User | _Assistant | _Result
_MESSAGE: TypeAdapter[_Message] = TypeAdapter(Annotated[_Message, Field(discriminator="kind")])
_FORMS: dict[type, type[BaseModel]] = {
    UserMessage: _User,
    AssistantMessage: _Assistant,
    ToolMessage: _Result,
    Ending: _Ending,
    Effect: Effect,
}


def title(text: str) -> str:
    """The start of `text` on one line, as a chat's title."""
    words = " ".join(text[: 10 * _TITLE_CHARS].replace("\0", "").split()).encode(errors="replace").decode()
    if len(words) <= _TITLE_CHARS:
        return words
    start = words[:_TITLE_CHARS]
    return f"{start.rpartition(' ')[0] or start[:-1]}…"


def write(value: Message | Ending | Effect) -> str:
    return jsondata.dumps(_FORMS[type(value)].model_validate(value, from_attributes=True).model_dump())


def read_prompt(text: str) -> UserMessage:
    return _user(_User.model_validate(json.loads(text)))


def read_message(text: str) -> Message:
    stored = _MESSAGE.validate_python(json.loads(text))
    if isinstance(stored, _User):
        return _user(stored)
    if isinstance(stored, _Assistant):
        return AssistantMessage(
            text=stored.text,
            calls=tuple(ToolCall(**dict(call)) for call in stored.calls),
            replay=Replay(**dict(stored.replay)) if stored.replay else None,
            automatic=stored.automatic,
        )
    lists = {"images": _images(stored.images), "touched": tuple(stored.touched), "files": tuple(stored.files)}
    return ToolMessage(**_fields(stored, **lists))


def read_ending(text: str) -> Ending:
    stored = _Ending.model_validate(json.loads(text))
    return Ending(**_fields(stored, usage=Usage(**dict(stored.usage))))


def read_effect(text: str) -> Effect:
    return Effect.model_validate(json.loads(text))


def _user(stored: _User) -> UserMessage:
    return UserMessage(**_fields(stored, images=_images(stored.images)))


def _fields(stored: BaseModel, **converted: object) -> dict[str, Any]:
    return dict(stored) | converted


def _images(stored: list[_Image]) -> tuple[Image, ...]:
    return tuple(Image(**dict(image)) for image in stored)
