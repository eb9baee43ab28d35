"""Splits a model's raw text, as it streams, into what is shown, reasoning and calls."""

import re
from collections.abc import Callable, Iterable

from .attempts import is_attempt, may_be_attempt
from .events import Reasoning, Text
from .markup import tokens
from .markup.text_calls import Found, TextCalls
from .messages import ToolCall
from .partial_text import NeedMore, PartialText
from .tool import Tool

_MARKER = re.compile(
    rf"(?P<token>{tokens.ALL.expression})|(?P<tag>{tokens.UNKNOWN_TAG})|(?P<element><(?P<word>\w++)[ >])"
    r"|(?P<quote>`(?=`?[^`]))|(?P<json>\{|\[\s*+(?:\{|\Z))|(?P<line>\n)"
)
_INDENT = re.compile(r"\s++")
_FENCE_RUN = {"`": re.compile("`*"), "~": re.compile("~*")}
_FENCE_END = re.compile("```|~~~")
_QUOTE_END = {"`": re.compile(r"(?<!`)`(?=[^`])|\n\n"), "``": re.compile(r"``|\n\n")}
_WORD = re.compile(r"\w*")
_HEADER_END = re.compile(r"<\|message\|>")
_MESSAGE_CLOSINGS = ("<|end|>", "<|call|>", "<|eom|>", "<|start|>")
_RECIPIENT = re.compile(r"to=([\w.-]+)")
_OPENING_CHARS = 100


class ReplyReader:
    """Feed it the chunks of one reply and finish it. Then read `text`, `calls` and `attempted`.

    With `in_reasoning`, the reply is taken to start inside reasoning whose opening tag was in the prompt.
    """

    def __init__(self, tools: Iterable[Tool], *, in_reasoning: bool = False) -> None:
        self.calls: list[ToolCall] = []
        # The reply holds an attempt at a call that cannot run. That part is never released as Text.
        self.unreadable = False
        self.has_reasoned = in_reasoning
        # A closing tag ended reasoning that nothing in the reply had opened.
        self.began_in_reasoning = False
        # Of `calls`: the ids of those that follow a word on its line, and how many have text after them.
        self.in_sentence: set[str] = set()
        self.followed_by_text = 0
        self.opened_with_call = False
        self._forms = TextCalls(tools)
        self._read: Callable[[PartialText, int], int] = self._reasoning if in_reasoning else self._prose
        self._closings = tokens.ANY_THOUGHT_CLOSING
        self._unread: list[str] = []
        self._unread_size = 0
        self._retry_size = 0
        self._visible: list[str] = []
        self._released = 0
        self._opening = ""
        # The last character on the present line that is not white space.
        self._line_end = ""
        self._thoughts: list[str] = []
        self._has_markup = False
        self._fence = ""

    @property
    def text(self) -> str:
        return "".join(self._visible).strip()

    @property
    def attempted(self) -> bool:
        """The model tried to make a call that cannot run, if only by writing its tags."""
        return self.unreadable or (self._has_markup and not self.calls)

    @property
    def in_reasoning(self) -> bool:
        return self._read == self._reasoning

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
            suspect = may_be_attempt(self._opening)
            if complete and suspect and is_attempt(self.text):
                self.unreadable = True
                self._visible = []
            if complete or suspect:
                return self.text if complete else ""
        if not complete and not "".join(self._visible[min(fresh, len(self._visible) - 1) :]).strip():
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
            _, newline, line = text.rpartition("\n")
            self._line_end = line.rstrip()[-1:] or ("" if newline else self._line_end)
            self.followed_by_text = self.followed_by_text if text.isspace() else len(self.calls)
        return end

    def _take(self, source: PartialText, start: int, found: Found) -> int:
        """Act on what the text from `start` was found to be."""
        if not self.has_reasoned and (not found.calls or any(call.problem for call in found.calls)):
            # Reasoning is full of quotes, fences and calls that never close. Its end counts inside them.
            tag = tokens.THOUGHT_TAGS.search(source.text, start, found.end)
            if tag and tokens.KIND[tokens.fold(tag[0])] == "thought_end":
                self._show(source, start, tag.start())
                self._close_unopened_reasoning()
                return tag.end()
            self.has_reasoned = tag is not None
        if not found.hidden:
            return self._show(source, start, found.end)
        self.calls += found.calls
        self.opened_with_call |= not self._opening
        self.in_sentence.update(call.id for call in found.calls if self._line_end.isalnum())
        self.unreadable |= found.unreadable
        self._has_markup = True
        return found.end

    def _prose(self, source: PartialText, start: int) -> int:
        text = source.text
        if not self._line_end:
            if indent := _INDENT.match(text, start):
                return self._show(source, start, indent.end())
            if (found := self._forms.read_python(source, start, first=not self._opening)).end > start:
                return self._take(source, start, found)
        marker = _MARKER.search(text, start)
        end = marker.start() if marker else len(text)
        undecided = min(tokens.ALL.undecided(source, start), tokens.unfinished_tag(source, start))
        if undecided == start:
            raise NeedMore
        if marker is None or end > start:
            return self._show(source, start, min(end, undecided))
        return self._marked(source, marker)

    def _marked(self, source: PartialText, marker: re.Match[str]) -> int:
        start, token = marker.start(), tokens.fold(marker[0])
        match tokens.KIND[token] if marker.lastgroup == "token" else marker.lastgroup:
            case "thought":
                self._start_reasoning(tokens.THOUGHT_CLOSINGS[token])
            case "thought_end":
                self._close_unopened_reasoning()
            case "header":
                return self._header(source, start)
            case "fence":
                return self._fenced(source, start)
            case "quote":
                return self._quoted(source, start)
            case "call" | "tag":
                found = self._forms.read_markup(source, start, in_prose=bool(self._line_end))
                return self._take(source, start, found)
            case "call_end":
                self._has_markup = True
            case "json":
                return self._take(source, start, self._forms.read_json(source, start))
            case "element" if not self._line_end and self._names_tool(marker["word"]):
                # A tool's name as a tag of its own is no family's form, but it is meant as a call.
                closing = source.search(tokens.pattern(f"</{marker['word']}>"), start)
                end = closing.end() if closing else len(source.text)
                return self._take(source, start, Found(end, unreadable=True))
            case "element" | "line":
                return self._show(source, start, start + 1)
        return marker.end()

    def _names_tool(self, word: str) -> bool:
        """An action's name counts only at the very start, as it may be an ordinary word."""
        names = self._forms.names
        return names.is_tool(word) or (not self._opening and names.find(word) is not None)

    def _start_reasoning(self, closings: tuple[str, ...]) -> None:
        self.has_reasoned = True
        self._closings, self._read = closings, self._reasoning

    def _reasoning(self, source: PartialText, start: int) -> int:
        closings = tokens.token_set(*self._closings)
        if closing := closings.search(source.text, start, len(source.text)):
            self._thoughts.append(source.text[start : closing.start()])
            self._read = self._prose
            opens_next = tokens.KIND.get(tokens.fold(closing[0])) == "header"
            return closing.start() if opens_next else closing.end()
        if (end := closings.undecided(source, start)) == start:
            raise NeedMore
        self._thoughts.append(source.text[start:end])
        return end

    def _close_unopened_reasoning(self) -> None:
        """Some chat templates write the opening tag themselves, so all so far was reasoning."""
        self._read = self._prose
        if self.has_reasoned:
            # A second closing may be a stray one. Only calls that the model went on to discuss go.
            del self.calls[: self.followed_by_text]
            self._has_markup = bool(self.calls)
        else:
            self.has_reasoned = self.began_in_reasoning = True
            self._thoughts += self._visible
            self._visible, self._released, self._opening, self._line_end = [], 0, "", ""
            self.calls.clear()
            self.unreadable = self._has_markup = False
        self.followed_by_text = 0

    def _header(self, source: PartialText, start: int) -> int:
        """The header of a Harmony message, which names a channel and, for a call, a recipient."""
        closing = source.search(_HEADER_END, start)
        if closing is None:
            self.unreadable |= "to=" in source.text[start:]
            return len(source.text)
        header, body = source.text[start : closing.start()], source.skip(closing.end())
        recipient = found[1] if (found := _RECIPIENT.search(header)) else None
        if recipient not in (None, "self", "user") and not source.has("<", body):
            source.wait()
            return self._take(source, start, self._forms.read_arguments(recipient or "", source, body))
        if recipient == "self" or "analysis" in header or ("commentary" in header and source.has("{", body)):
            self._start_reasoning(_MESSAGE_CLOSINGS)
        return closing.end()

    def _quoted(self, source: PartialText, start: int) -> int:
        ticks = "``" if source.has("``", start) else "`"
        closing = source.search(_QUOTE_END[ticks], start + len(ticks))
        if closing is None and source.text.endswith("`"):
            end = len(source.text)
        else:
            end = closing.end() if closing and closing[0] == ticks else start + len(ticks)
        if tokens.fold(source.text[start:end].strip("` ")) in tokens.KIND:
            return self._show(source, start, end)
        return self._take(source, start, Found(end))

    def _fenced(self, source: PartialText, start: int) -> int:
        """Fenced calls run when nothing but fenced calls follows them. Otherwise they are examples."""
        calls: list[ToolCall] = []
        unreadable = False
        position = start
        while source.has("```", position) or source.has("~~~", position):
            fence = source.text[position : source.skip(position, _FENCE_RUN[source.text[position]])]
            body = source.skip(position + len(fence), _WORD)
            found = self._fenced_calls(source, source.skip(body))
            if not found.hidden or not (source.ends_at(found.end) or source.has(fence, found.end)):
                if position > start:
                    return self._take(source, start, Found(position))
                self._fence, self._read = fence, self._example
                return self._show(source, start, body)
            calls += found.calls
            unreadable |= found.unreadable
            position = source.skip(source.skip(found.end, _FENCE_RUN[fence[0]]))
        ends_reply = source.ends_at(position)
        found = Found(position, tuple(calls), True, unreadable) if ends_reply else Found(position)
        return self._take(source, start, found)

    def _fenced_calls(self, source: PartialText, start: int) -> Found:
        word = source.text[start : source.skip(start, _WORD)]
        if not (source.text.startswith(("{", "[", "<"), start) or self._forms.names.is_tool(word)):
            return Found(start)
        # Reading stops at the closing fence: past it, broken JSON would be read once for each fence.
        closing = source.search(_FENCE_END, start)
        inside = PartialText(source.text[start : closing.start() if closing else None], complete=True)
        found = self._forms.read_all(inside)
        return found._replace(end=start + found.end)

    def _example(self, source: PartialText, start: int) -> int:
        closing = source.text.find(self._fence, start)
        if closing >= 0:
            self._read = self._prose
            return self._take(source, start, Found(closing + len(self._fence)))
        before_ticks = len(source.text if source.complete else source.text.rstrip(self._fence[0]))
        if (end := min(before_ticks, tokens.THOUGHT_TAGS.undecided(source, start))) <= start:
            raise NeedMore
        return self._take(source, start, Found(end))
