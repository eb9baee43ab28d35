"""Drives a model client by hand, without the turn loop."""

import socket
from contextlib import closing, contextmanager
from dataclasses import dataclass

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.events import Notice, Reasoning, Text
from coreai_addon.agent.messages import AssistantMessage, ToolMessage, UserMessage
from coreai_addon.agent.model import Completion, Request
from coreai_addon.agent.tool import Tool
from coreai_addon.models.connect import connect
from support.server import ModelServer

SPAWN = Tool("spawn", "Add an object.", {"type": "object", "properties": {"kind": {"type": "string"}}})
HELLO = UserMessage("Hello")


def anywhere(url):
    """A `permit` that forbids nothing."""


class Clockless(Cancel):
    """Notes each pause instead of making it."""

    def __init__(self):
        super().__init__()
        self.pauses = []

    def sleep(self, seconds):
        self.pauses.append(seconds)


@dataclass
class Heard:
    text: str
    reasoning: str
    notices: list
    completion: Completion

    @property
    def calls(self):
        return [(call.name, call.arguments) for call in self.completion.calls]

    def history(self, images=()):
        """The conversation so far, with a result for each call."""
        calls = self.completion.calls
        results = [ToolMessage(call.id, call.name, True, "done", images) for call in calls]
        return (HELLO, AssistantMessage(self.text, calls, self.completion.replay), *results)


def hear(client, *messages, tools=(SPAWN,), cancel=None):
    request = Request("You build scenes.", messages or (HELLO,), tools)
    *pieces, completion = client.respond(request, cancel or Cancel())
    assert isinstance(completion, Completion)

    def texts(kind):
        return [piece.text for piece in pieces if isinstance(piece, kind)]

    return Heard("".join(texts(Text)), "".join(texts(Reasoning)), texts(Notice), completion)


@contextmanager
def talking(*replies, provider=None, then=None, pages=None, **settings):
    with (
        ModelServer(*replies, then=then, pages=pages) as server,
        closing(connect(server.settings(provider, **settings), anywhere)) as client,
    ):
        yield client, server


@contextmanager
def refusing_address():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
