"""Fits a conversation, which any model may have written, to the model that is to read it."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from ..agent.messages import AssistantMessage, Message, ToolMessage, UserMessage
from ..agent.model import Request
from .quirks import Quirk

UNSEEN = "[A picture was left out because you cannot see pictures. Rely on the geometry that tools report.]"


def fit(request: Request, origin: str, quirks: frozenset[Quirk]) -> Request:
    messages = _own(request.messages, origin, quirks)
    if Quirk.NO_VISION in quirks:
        messages = map(_without_pictures, messages)
    return replace(request, messages=tuple(messages))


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
