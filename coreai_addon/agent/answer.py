"""One request to the model, and its reply read into words and calls."""

from collections.abc import Generator
from dataclasses import replace

from .budget import ASSUMED_WINDOW, LARGEST_WINDOW_USED, Window, fixed_tokens
from .cancel import Cancel
from .errors import ContextOverflow, ModelError
from .events import Notice, Reasoning, Text
from .model import Completion, Model, Request
from .reading import Answer, Reading
from .settings import Settings
from .tool import Tool

__all__ = ["Answer", "Asker"]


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
                request = window.request(self._system, self._tools)
                if not offer_tools:
                    request = replace(request, tools=(), withheld_tools=self._tools)
                return (yield from self._read(request, cancel))
            except ContextOverflow as overflow:
                refused = window.tokens
                window.learned = self._model, min(self._room(overflow.window), refused * 3 // 4)
                window.fit(self._room())
                if window.tokens >= refused:
                    window.learned = None
                    raise
                yield Notice(f"The chat outgrew {overflow.limit}, so its older part was summarised.")

    def _room(self, size: int | None = None) -> int:
        """Tokens for messages, once the system prompt, the tools and the reply have theirs."""
        reported = size or self._model.context_window() or ASSUMED_WINDOW
        chosen = self._settings.context_window
        size = min(chosen, size or chosen) if chosen else min(reported, LARGEST_WINDOW_USED)
        room = size - self._fixed - min(size // 5, self._settings.max_output_tokens or 8192)
        learned = self._window.learned
        return min(room, learned[1]) if learned and learned[0] is self._model else room

    def _read(self, request: Request, cancel: Cancel) -> Generator[Text | Reasoning | Notice, None, Answer]:
        reading = Reading(self._tools, in_reasoning=self._window.starts_in_reasoning is self._model)
        pieces = self._model.respond(request, cancel)
        completion = None
        try:
            for piece in pieces:
                cancel.check()
                if isinstance(piece, Completion):
                    completion = piece
                    continue
                yield from reading.feed(piece)
                if reading.looped:
                    completion = Completion(looped=True)
                    break
        finally:
            # Hanging up is what makes a server stop writing.
            if isinstance(pieces, Generator):
                pieces.close()
        if completion is None:
            raise ModelError("The model's reply ended early. Try again.")
        answer = yield from reading.finish(completion)
        self._window.starts_in_reasoning = self._model if reading.began_in_reasoning else None
        return answer
