"""Splits a model's raw text, as it streams, into what is shown, reasoning and calls."""

import re
from collections.abc import Callable, Iterable

from .attempts import is_attempt, may_be_attempt
from .events import Reasoning, Text
from .messages import ToolCall
from .partial_text import NeedMore, PartialText
from .text_calls import Found, TextCalls
from .tool import Tool

_TAG = r"(?i:think|thinking|reasoning)"
_MARKER = re.compile(
    rf"(?P<think><{_TAG}>)|(?P<orphan></{_TAG}>)"
    r"|(?P<frame><\|(?:start|channel)\|>)|(?P<noise><\|(?:end|call|return|python_tag)\|>)"
    r"|(?P<fence>```|~~~)|(?P<quote>`(?=`?[^`]))"
    r'|(?P<call>\{\s*+"|\[\s*+\{|\[TOOL_CALLS\]|<tool_call>|<function=)'
    r"|(?P<undecided>(?:[{\[]\s*+|[`~]{1,2}|<[/|\w]{0,13}|\[[A-Z_]{1,10})\Z)"
)
_THINK_END = re.compile(rf"</{_TAG}>|<\|end\|>|<\|call\|>|(?=<\|start\|>)")
_FENCE_RUN = {"`": re.compile("`*"), "~": re.compile("~*")}
_FENCE_END = re.compile("```|~~~")
_QUOTE_END = {"`": re.compile(r"(?<!`)`(?=[^`])|\n\n"), "``": re.compile(r"``|\n\n")}
_WORD = re.compile(r"\w*")
_FRAME_BODY = re.compile(r"<\|message\|>")
_RECIPIENT = re.compile(r"to=(?:functions\.)?([\w.-]+)")
_LONGEST_MARKER = 16
_OPENING_CHARS = 100


class ReplyReader:
    """Feed it the chunks of one reply and finish it. Then read `text`, `calls` and `attempted`."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.calls: list[ToolCall] = []
        # All that is left of the reply is a call that cannot run. It is then never released as Text.
        self.attempted = False
        self.forms = TextCalls(tools)
        self._read: Callable[[PartialText, int], int] = self._prose
        self._unread: list[str] = []
        self._unread_size = 0
        self._retry_size = 0
        self._visible: list[str] = []
        self._released = 0
        self._opening = ""
        self._thoughts: list[str] = []
        self._has_reasoned = False
        self._fence = ""

    @property
    def text(self) -> str:
        return "".join(self._visible).strip()

    def feed(self, chunk: str) -> list[Text | Reasoning]:
        self._unread.append(chunk)
        self._unread_size += len(chunk)
        return self._advance(complete=False) if self._unread_size >= self._retry_size else []

    def finish(self) -> list[Text | Reasoning]:
        return self._advance(complete=True)

    def _advance(self, *, complete: bool) -> list[Text | Reasoning]:
        source = PartialText("".join(self._unread), complete)
        fresh = len(self._visible)
        position = 0
        try:
            while position < len(source.text):
                position = self._read(source, position)
        except NeedMore:
            pass
        self._unread = [source.text[position:]]
        self._unread_size = len(source.text) - position
        # Undecided text is read again only when it has grown by a share, which keeps the time linear.
        self._retry_size = self._unread_size * 5 // 4 if self._unread_size > 64 else 0
        thought, self._thoughts = "".join(self._thoughts), []
        shown = self._release(fresh, complete=complete)
        return [*([Reasoning(thought)] if thought else []), *([Text(shown)] if shown else [])]

    def _release(self, fresh: int, *, complete: bool) -> str:
        if not self._released:
            suspect = may_be_attempt(self._opening, self.forms)
            if complete:
                self.attempted = suspect and is_attempt(self.text, self.forms)
                return "" if self.attempted else self.text
            if suspect:
                return ""
        if not complete and not "".join(self._visible[fresh:]).strip():
            return ""
        waiting = "".join(self._visible[self._released :])
        shown = waiting.rstrip()
        # White space waits for more text, as the reply must not end in it.
        self._visible[self._released :] = [shown, waiting[len(shown) :]]
        self._released += 1
        return shown

    def _show(self, source: PartialText, start: int, end: int) -> int:
        text = source.text[start:end] if self._opening else source.text[start:end].lstrip()
        if text:
            self._visible.append(text)
            self._opening += text[: _OPENING_CHARS - len(self._opening)]
        return end

    def _prose(self, source: PartialText, start: int) -> int:
        if not self._opening and (end := self._keyword_calls(source, start)) > start:
            return end
        marker = _MARKER.search(source.text, start)
        if marker is None or marker.start() > start:
            return self._show(source, start, marker.start() if marker else len(source.text))
        match marker.lastgroup:
            case "think":
                self._read = self._reasoning
            case "orphan":
                self._close_unopened_reasoning()
            case "frame":
                return self._frame(source, start)
            case "fence":
                return self._fenced(source, start)
            case "quote":
                return self._quoted(source, start)
            case "call":
                return self._take(source, start, self.forms.read(source, start))
            case "undecided":
                source.wait()
                return self._show(source, start, marker.end())
        return marker.end()

    def _take(self, source: PartialText, start: int, found: Found) -> int:
        self.calls += found.calls
        return found.end if found.calls else self._show(source, start, found.end)

    def _keyword_calls(self, source: PartialText, start: int) -> int:
        if source.text[start].isspace():
            return source.skip(start)
        if not any(source.has(f"{tool.name}(", start) for tool in self.forms.tools.values()):
            return start
        source.wait()
        calls = self.forms.read_keywords(source.text[start:])
        self.calls += calls
        return len(source.text) if calls else start

    def _reasoning(self, source: PartialText, start: int) -> int:
        self._has_reasoned = True
        if closing := _THINK_END.search(source.text, start):
            self._thoughts.append(source.text[start : closing.start()])
            self._read = self._prose
            return closing.end()
        end = _settled(source, start, "<")
        self._thoughts.append(source.text[start:end])
        return end

    def _close_unopened_reasoning(self) -> None:
        """Some chat templates write the opening tag themselves, so all so far was reasoning."""
        if self._has_reasoned:
            return
        self._has_reasoned = True
        self.calls.clear()
        if not self._released:
            self._thoughts += self._visible
            self._visible, self._opening = [], ""

    def _frame(self, source: PartialText, start: int) -> int:
        """The header of a Harmony message, which names a channel and, for a call, a recipient."""
        closing = source.search(_FRAME_BODY, start)
        if closing is None:
            return len(source.text)
        header, body = source.text[start : closing.start()], source.skip(closing.end())
        if recipient := _RECIPIENT.search(header):
            found = self.forms.read_arguments(recipient[1], source, body)
            self.calls += found.calls
            return found.end
        if "analysis" in header or ("commentary" in header and source.has("{", body)):
            self._read = self._reasoning
        return closing.end()

    def _quoted(self, source: PartialText, start: int) -> int:
        ticks = "``" if source.has("``", start) else "`"
        closing = source.search(_QUOTE_END[ticks], start + len(ticks))
        if closing is None and source.text.endswith("`"):
            return self._show(source, start, len(source.text))
        closed = closing is not None and closing[0] == ticks
        return self._show(source, start, closing.end() if closing and closed else start + len(ticks))

    def _fenced(self, source: PartialText, start: int) -> int:
        """Fenced calls run when nothing but fenced calls follows them."""
        calls: list[ToolCall] = []
        position = start
        while source.has("```", position) or source.has("~~~", position):
            fence = source.text[position : source.skip(position, _FENCE_RUN[source.text[position]])]
            body = source.skip(position + len(fence), _WORD)
            found = self._all_calls(source, source.skip(body))
            if not found.calls or not (source.ends_at(found.end) or source.has(fence, found.end)):
                self._fence, self._read = fence, self._example
                return self._show(source, start, body)
            calls += found.calls
            position = source.skip(source.skip(found.end, _FENCE_RUN[fence[0]]))
        return self._take(source, start, Found(calls if source.ends_at(position) else [], position))

    def _all_calls(self, source: PartialText, start: int) -> Found:
        if not any(source.has(opener, start) for opener in "{[<"):
            return Found([], start)
        # Reading stops at the closing fence: past it, broken JSON would be read once for each fence.
        closing = source.search(_FENCE_END, start)
        inside = PartialText(source.text[start : closing.start() if closing else None], complete=True)
        calls: list[ToolCall] = []
        position = 0
        while (found := self.forms.read(inside, position)).calls:
            calls += found.calls
            position = inside.skip(found.end)
        return Found(calls, start + position)

    def _example(self, source: PartialText, start: int) -> int:
        closing = source.text.find(self._fence, start)
        if closing < 0:
            return self._show(source, start, _settled(source, start, self._fence[0], len(self._fence)))
        self._read = self._prose
        return self._show(source, start, closing + len(self._fence))


def _settled(source: PartialText, start: int, opener: str, reach: int = _LONGEST_MARKER) -> int:
    """How far the text is sure to hold no start of a marker."""
    end = len(source.text)
    if not source.complete and (found := source.text.find(opener, max(start, end - reach))) >= 0:
        end = found
    if end == start:
        raise NeedMore
    return end
