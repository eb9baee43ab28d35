"""One request to the model, and its reply read into words and calls."""

from collections.abc import Generator
from dataclasses import dataclass, replace

from .budget import ASSUMED_WINDOW, Window, fixed_tokens
from .cancel import Cancel
from .dispatch import log
from .errors import ContextOverflow, ModelError
from .events import Notice, Reasoning, Text
from .messages import AssistantMessage, ToolCall, Usage
from .model import Completion, Model, Request
from .partial_text import PartialText
from .repeats import signature
from .reply_reader import ReplyReader
from .settings import Settings
from .text_calls import FORMAT_REMINDER, TextCalls
from .tool import Tool


@dataclass(frozen=True)
class Answer:
    message: AssistantMessage
    usage: Usage
    truncated: bool
    # It has neither a call nor words that stand as a reply.
    unusable: bool
    silent: bool


class Asker:
    def __init__(
        self, model: Model, window: Window, system: str, tools: tuple[Tool, ...], settings: Settings
    ) -> None:
        self._model = model
        self._window = window
        self._system = system
        self._tools = tools
        self._fixed = fixed_tokens(system, tools)
        self._settings = settings

    def ask(
        self, cancel: Cancel, *, offer_tools: bool = True
    ) -> Generator[Text | Reasoning | Notice, None, Answer]:
        window = self._window
        window.fit(self._room())
        while True:
            cancel.check()
            try:
                return (
                    yield from self._read(
                        window.request(self._system, self._tools if offer_tools else ()), cancel
                    )
                )
            except ContextOverflow as overflow:
                refused = window.tokens
                window.learned = self._model, min(self._room(overflow.window), refused * 3 // 4)
                window.fit(self._room())
                if window.tokens >= refused:
                    window.learned = None
                    raise
                yield Notice("The chat outgrew the model's window, so its older part was summarised.")

    def _room(self, size: int | None = None) -> int:
        """Tokens for messages, once the system prompt, the tools and the reply have theirs."""
        size = size or self._settings.context_window or self._model.context_window() or ASSUMED_WINDOW
        room = size - self._fixed - min(size // 5, self._settings.max_output_tokens or 8192)
        learned = self._window.learned
        return min(room, learned[1]) if learned and learned[0] is self._model else room

    def _read(self, request: Request, cancel: Cancel) -> Generator[Text | Reasoning | Notice, None, Answer]:
        reader = ReplyReader(self._tools)
        thoughts: list[str] = []
        completion = None
        for piece in self._model.respond(request, cancel):
            cancel.check()
            if isinstance(piece, Completion):
                completion = piece
            for event in _events(reader, piece):
                if isinstance(event, Reasoning):
                    thoughts.append(event.text)
                yield event
        if completion is None:
            raise ModelError("The model's reply ended early. Try again.")
        # Some servers leave in the text a call that they also parsed.
        native = {signature(call) for call in completion.calls}
        calls = [*completion.calls, *(call for call in reader.calls if signature(call) not in native)]
        if not calls and not reader.text and not completion.truncated:
            calls = _call_ending("".join(thoughts), reader.forms)
        if calls and reader.attempted:
            # Without a result of its own, the model would take the unreadable call for done.
            calls.append(ToolCall("unreadable_call", {}, source="text", problem=FORMAT_REMINDER))
        text = "" if reader.attempted else strip_for_display(reader.text, self._tools)
        cut_call = completion.truncated and reader.forms.cut_short
        message = AssistantMessage(text, tuple(self._named(call) for call in calls), completion.replay)
        return Answer(
            message,
            completion.usage,
            completion.truncated,
            not calls and (cut_call or not text),
            not reader.text,
        )

    def _named(self, call: ToolCall) -> ToolCall:
        names = {tool.name.casefold(): tool.name for tool in self._tools}
        return replace(call, name=names.get(call.name.casefold(), call.name))


def _events(
    reader: ReplyReader, piece: Text | Reasoning | Notice | Completion
) -> list[Text | Reasoning] | list[Reasoning | Notice]:
    if isinstance(piece, Text):
        return reader.feed(piece.text)
    return reader.finish() if isinstance(piece, Completion) else [piece]


def _call_ending(reasoning: str, forms: TextCalls) -> list[ToolCall]:
    """The call that a model wrote as the very end of its reasoning, when it then said nothing."""
    source = PartialText(reasoning.rstrip(), complete=True)
    for marker in ("<tool_call>", "<function=", "[TOOL_CALLS]", '{"name"'):
        if (start := source.text.rfind(marker)) >= 0:
            found = forms.read(source, start)
            if found.calls and source.ends_at(found.end):
                return found.calls
    return []


def strip_for_display(text: str, tools: tuple[Tool, ...]) -> str:
    """The last defence: cutting one thing out of a reply can join the halves of a call around it."""
    reader = ReplyReader(tools)
    reader.feed(text)
    reader.finish()
    if not reader.calls:
        return text
    log.warning("Tool-call JSON leaked through extraction, and was stripped from the reply.")
    return reader.text
