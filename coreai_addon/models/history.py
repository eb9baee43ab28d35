"""Fits a conversation, which any model may have written, to the model that is to read it."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import groupby

from ..agent.jsondata import Json, dumps
from ..agent.messages import BOUND_TO, AssistantMessage, Image, Message, Replay, ToolMessage, UserMessage
from ..agent.model import Request
from .quirks import Quirk

UNSEEN = "[A picture was left out because you cannot see pictures. Rely on the geometry that tools report.]"
REFUSED = "[A picture was left out because the server refused it.]"


def fit(request: Request, origin: str, quirks: frozenset[Quirk], refused: frozenset[int]) -> Request:
    """`refused` holds the fingerprints of single pictures and replays that are left out."""
    messages = _own(request.messages, origin, quirks)
    if Quirk.NO_VISION in quirks:
        messages = map(_without_pictures, messages)
    if refused:
        messages = (_without_refused(message, refused) for message in messages)
    if Quirk.BOUND_REASONING in quirks:
        messages = _without_void_reasoning(request, messages)
    return replace(request, messages=tuple(messages))


def pictures(request: Request) -> list[Image]:
    return [
        image for item in request.messages if not isinstance(item, AssistantMessage) for image in item.images
    ]


def fingerprint(part: Image | Replay) -> int:
    return hash(part.base64 if isinstance(part, Image) else dumps(part.data))


def prefix_digest(request: Request) -> str:
    """Of the system prompt, the tools and the messages: all that Claude's next reasoning is bound to."""
    return reduce(_chained, request.messages, _head_digest(request))


def _head_digest(request: Request) -> str:
    tools = request.tools or request.withheld_tools
    return _digest([request.system, [(tool.name, tool.description, tool.parameters) for tool in tools]])


def _chained(digest: str, message: Message) -> str:
    if isinstance(message, AssistantMessage):
        calls = [(call.id, call.name, call.arguments) for call in message.calls]
        reasons = message.replay is not None and BOUND_TO in message.replay.data
        return _digest([digest, message.text, calls, reasons])
    text = message.full_text if isinstance(message, UserMessage) else message.text
    return _digest([digest, text, [image.base64 for image in message.images]])


def _digest(value: Json) -> str:
    return hashlib.sha256(dumps(value).encode()).hexdigest()[:16]


def _without_void_reasoning(request: Request, messages: Iterable[Message]) -> Iterator[Message]:
    digest = _head_digest(request)
    for message in messages:
        if (
            isinstance(message, AssistantMessage)
            and message.replay
            and message.replay.data.get(BOUND_TO) != digest
        ):
            message = replace(message, replay=None)
        digest = _chained(digest, message)
        yield message


def _without_refused(message: Message, refused: frozenset[int]) -> Message:
    if isinstance(message, AssistantMessage):
        return (
            replace(message, replay=None)
            if message.replay and fingerprint(message.replay) in refused
            else message
        )
    kept = tuple(image for image in message.images if fingerprint(image) not in refused)
    return (
        message
        if kept == message.images
        else replace(message, text=f"{message.text}\n{REFUSED}", images=kept)
    )


def for_chat_template(request: Request, quirks: frozenset[Quirk]) -> list[Message]:
    """For formats whose results hold only text, and whose servers may insist on an order of roles."""
    messages: list[Message] = []
    if request.system and Quirk.NO_SYSTEM_ROLE in quirks:
        messages.append(UserMessage(request.system))
    for message in _pictures_after_results(request.messages):
        last = messages[-1] if messages else None
        if isinstance(message, UserMessage) and isinstance(last, UserMessage):
            messages[-1] = UserMessage(
                f"{last.full_text}\n\n{message.full_text}", last.images + message.images
            )
            continue
        if (
            isinstance(message, UserMessage)
            and isinstance(last, ToolMessage)
            and Quirk.STRICT_ROLES in quirks
        ):
            messages.append(AssistantMessage("Noted."))
        messages.append(message)
    return messages


def _own(messages: Iterable[Message], origin: str, quirks: frozenset[Quirk]) -> Iterator[Message]:
    """Keep back what another model signed, and respell the ids and names that this one may refuse."""
    ids: dict[str, str] = {}
    for message in messages:
        if isinstance(message, ToolMessage):
            call_id = ids.get(message.call_id, message.call_id)
            yield message if call_id == message.call_id else replace(message, call_id=call_id)
        elif isinstance(message, UserMessage):
            yield message
        elif message.calls or message.text.strip():
            ours = message.replay is not None and message.replay.origin == origin
            ids = {call.id: _call_id(call.id, ours, quirks) for call in message.calls}
            calls = tuple(replace(call, id=ids[call.id], name=_name(call.name)) for call in message.calls)
            keep = ours and Quirk.NO_REPLAY not in quirks
            yield AssistantMessage(message.text, calls, message.replay if keep else None)


def _call_id(call_id: str, ours: bool, quirks: frozenset[Quirk]) -> str:
    if Quirk.SHORT_IDS in quirks:
        accepted = re.fullmatch(r"[A-Za-z0-9]{9}", call_id) is not None
    else:
        accepted = ours or re.fullmatch(r"[A-Za-z0-9_-]{1,40}", call_id) is not None
    # A digest is the same in every request, so prompt caches still hit.
    return call_id if accepted else hashlib.sha256(ascii(call_id).encode()).hexdigest()[:9]


def _name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "unnamed"


def _without_pictures(message: Message) -> Message:
    if isinstance(message, AssistantMessage) or not message.images:
        return message
    return replace(message, text=f"{message.text}\n{UNSEEN}", images=())


def _pictures_after_results(messages: Iterable[Message]) -> Iterator[Message]:
    for _, group in groupby(messages, key=lambda message: message.kind):
        run = list(group)
        yield from run
        images = tuple(image for item in run if isinstance(item, ToolMessage) for image in item.images)
        if images:
            yield UserMessage("The picture from the tool result above.", images)
