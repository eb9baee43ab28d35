"""One reply, from its pieces as they stream to the words and calls that stand."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace

from .attempts import reminder
from .dispatch import log
from .events import Notice, Reasoning, Text
from .loops import LOOPED, TextLoop, loop_start
from .markup.json_calls import FORMAT_REMINDER
from .messages import AssistantMessage, ToolCall, Usage
from .model import Completion
from .repeats import signature
from .reply_reader import ReplyReader
from .tool import Tool


@dataclass(frozen=True)
class Answer:
    message: AssistantMessage
    usage: Usage
    truncated: bool
    # It has neither a call nor words that stand as a reply.
    unusable: bool
    # It has nothing at all but reasoning.
    silent: bool
    # It holds markup that looks like a call and cannot be read.
    attempted: bool = False
    # For an unusable reply: what the user is told if it keeps happening, and what the model is told.
    fault: str = ""
    reminder: str = ""


class Reading:
    """Feed it the pieces of one reply until they end or it has `looped`, and then finish it.

    `in_reasoning` says that this model's last reply began inside reasoning, so this one probably does too.
    """

    def __init__(self, tools: tuple[Tool, ...], *, in_reasoning: bool = False) -> None:
        self.looped = False
        self._tools = tools
        self._assumed_reasoning = in_reasoning
        self._reader = ReplyReader(tools, in_reasoning=in_reasoning)
        self._raw: list[str] = []
        self._thoughts: list[str] = []
        self._text_loop = TextLoop(self._count_calls)
        self._reasoning_loop = TextLoop(self._count_calls)

    @property
    def began_in_reasoning(self) -> bool:
        return self._assumed_reasoning or self._reader.began_in_reasoning

    def feed(self, piece: Text | Reasoning | Notice) -> list[Text | Reasoning | Notice]:
        if isinstance(piece, Notice):
            return [piece]
        if isinstance(piece, Reasoning):
            self.looped |= self._reasoning_loop.feed(piece.text)
            return self._noted([piece])
        self._raw.append(piece.text)
        self.looped |= self._text_loop.feed(piece.text)
        return self._noted(self._reader.feed(piece.text))

    def finish(self, completion: Completion) -> Generator[Text | Reasoning | Notice, None, Answer]:
        yield from self._noted(self._reader.finish())
        cut_off = completion.truncated or completion.looped
        if self._assumed_reasoning and self._reader.in_reasoning and not cut_off:
            # No closing tag came, so this reply had no reasoning after all.
            self._assumed_reasoning, self._thoughts = False, []
            self._reader = ReplyReader(self._tools)
            yield from self._noted([*self._reader.feed("".join(self._raw)), *self._reader.finish()])
        reader = self._reader
        calls = self._calls(completion)
        repeats = loop_start([signature(call) for call in calls], cut_off=cut_off)
        looped = completion.looped or repeats is not None
        # Some servers parse a call and leave its empty tags in the text.
        attempted = not looped and (reader.unreadable or (reader.attempted and not calls))
        if looped:
            yield Notice("The model began to repeat itself, so its reply was cut there.")
        if repeats is not None:
            calls[repeats:] = [replace(calls[repeats], arguments={}, problem=LOOPED)]
        elif calls and attempted:
            # Without a result of its own, the model would take the unreadable call for done.
            calls.append(ToolCall("unreadable_call", {}, source="text", problem=FORMAT_REMINDER))
        withheld = attempted or looped or len(reader.calls) > len(self._text_calls(completion))
        text = "" if withheld else self._without_calls(reader.text)
        truncated = completion.truncated and not looped
        fault, advice = self._fault(looped=looped, truncated=truncated)
        message = AssistantMessage(text, tuple(calls), completion.replay)
        silent = not (reader.text or attempted or looped)
        return Answer(
            message, completion.usage, truncated, not (calls or text), silent, attempted, fault, advice
        )

    def _calls(self, completion: Completion) -> list[ToolCall]:
        # Some servers leave in the text a call that they also parsed.
        native = {signature(call) for call in completion.calls}
        written = [call for call in self._text_calls(completion) if signature(call) not in native]
        calls = [*completion.calls, *written]
        if not (
            calls or self._reader.text or self._reader.attempted or completion.truncated or completion.looped
        ):
            calls = self._calls_ending_reasoning()
        names = {tool.name.casefold(): tool.name for tool in self._tools}
        return [replace(call, name=names.get(call.name.casefold(), call.name)) for call in calls]

    def _text_calls(self, completion: Completion) -> list[ToolCall]:
        """Without those that a cut reply discusses: it may be reasoning whose closing tag never came."""
        reader = self._reader
        if reader.has_reasoned or self._thoughts or not (completion.truncated or completion.looped):
            return reader.calls
        amid_text = not reader.opened_with_call and reader.followed_by_text == len(reader.calls)
        return [] if (completion.truncated and amid_text) or reader.in_sentence else reader.calls

    def _calls_ending_reasoning(self) -> list[ToolCall]:
        """Some models make their calls before they close their reasoning, and then say nothing."""
        reader = self._read("".join(self._thoughts))
        last = reader.calls[reader.followed_by_text :]
        return [] if any(call.id in reader.in_sentence for call in last) else last

    def _without_calls(self, text: str) -> str:
        """Cutting one thing out of a reply can join the halves of a call around it, which is never shown."""
        reader = self._read(text)
        if not reader.calls:
            return text
        log.warning("Tool-call JSON leaked through extraction, and was stripped from the reply.")
        return reader.text

    def _fault(self, *, looped: bool, truncated: bool) -> tuple[str, str]:
        if looped:
            return (
                "it kept repeating itself. Reword the request, or use a larger model.",
                "ERROR: Your reply only repeated itself, and was dropped. Make calls, or answer briefly.",
            )
        return (
            "its reply was empty, or a call that could not be read. Try again, or use a larger model.",
            reminder([tool.name for tool in self._tools], truncated=truncated),
        )

    def _count_calls(self, text: str) -> int:
        return len(self._read(text).calls)

    def _read(self, text: str) -> ReplyReader:
        reader = ReplyReader(self._tools)
        reader.feed(text)
        reader.finish()
        return reader

    def _noted(self, events: Iterable[Text | Reasoning]) -> list[Text | Reasoning | Notice]:
        noted: list[Text | Reasoning | Notice] = []
        for event in events:
            if isinstance(event, Reasoning):
                # A template with reasoning turned off writes an empty block.
                if not self._thoughts and event.text.isspace():
                    continue
                self._thoughts.append(event.text)
            noted.append(event)
        return noted
