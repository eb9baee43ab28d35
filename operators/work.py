"""One piece of work on the scene: a turn, an MCP client's call, or a revert. It ends in one undo step."""

import time
from collections.abc import Callable, Iterator

from ..coreai_addon.agent.cancel import Cancel
from ..coreai_addon.agent.events import Done, Event, Reasoning, Reply, Text
from ..coreai_addon.api.background import BackgroundTurn
from ..coreai_addon.scene.core.approval import Question
from ..coreai_addon.tools import main_thread
from . import clock, highlight, undo, windows
from .approvals import Approvals
from .cards import Card, Step
from .edits import Edits

_REDRAW_SECONDS = 0.05
_CLOCK_SECONDS = 0.5
# How long a stopped turn is waited for, and for how much of that the main thread may work.
_WIND_UP_SECONDS, _WIND_UP_WORK_SECONDS = 0.08, 0.004


class Work:
    """Runs `events` on a thread, shows them on `card`, and gives the reply to `then` on the main thread."""

    def __init__(
        self,
        card: Card,
        edits: Edits,
        approvals: Approvals,
        events: Iterator[Event],
        then: Callable[[Reply], object],
        cancel: Cancel,
    ) -> None:
        self.card = card
        self.approvals = approvals
        # Cleared once an undo step would do harm: after an undo, during a load, or as Blender quits.
        self.wants_undo_step = True
        self._edits = edits
        self._then = then
        self._cancel = cancel
        self._had_changes = edits.changed
        self._redrawn = 0.0
        self._stale = True
        self._has_waited = False
        windows.working_in = edits.place
        self._question: Question | None = None
        windows.redraw_all()
        clock.add(self)
        self._thread = BackgroundTurn(events, cancel)

    @property
    def status(self) -> str:
        if blocking_job := main_thread.sliced() and windows.blocking_job():
            return f"Waiting for {blocking_job}"
        if progress := main_thread.progress():
            return progress
        if self._cancel.stopped:
            return "Stopping"
        last = self.card.items[-1] if self.card.items else None
        if isinstance(last, Step) and last.call is None:
            return "Working"
        return {Text: "Writing", Reasoning: "Thinking"}.get(type(last), "Waiting for the model")

    def stop(self) -> None:
        self._cancel.stop()

    def interrupt(self, keep_step: bool) -> None:
        """Blender is about to undo or redo, which takes away edits that the model would build on."""
        if not self._edits.changed:
            return
        if keep_step and self.wants_undo_step:
            # The undo then takes back our edits, and not the user's last step along with them.
            undo.push(self._edits.name, within_undo=True)
        self.wants_undo_step = False
        self.stop()

    def advance(self) -> bool:
        self._show_question()
        if windows.blocking_job() and self.wants_undo_step:
            # An undo step pushed in the middle of a drag would record the drag half done.
            self._redraw()
            return True
        if self._cancel.stopped and self.wants_undo_step and not self._has_waited:
            self._has_waited = True
            self._wind_up()
        for event in self._thread.drain():
            self._stale = True
            self.card.add(event)
            if isinstance(event, Done):
                self._finish(event.reply)
                return False
        self._redraw()
        return True

    def _wind_up(self) -> None:
        """Wait a moment for a stopped turn to end, unless it has much to take back.

        It hands over to this thread several times as it ends, and Blender would draw its window at each.
        """
        deadline = time.monotonic() + _WIND_UP_SECONDS
        worked = 0.0
        while worked < _WIND_UP_WORK_SECONDS and time.monotonic() < deadline and not self._thread.join(0.001):
            if main_thread.sliced():
                began = time.thread_time()
                clock.serve_slice()
                worked += time.thread_time() - began

    def _show_question(self) -> None:
        if (question := self.approvals.question) is not self._question:
            self._question = question
            highlight.clear()
            if question:
                windows.show_bars()
                windows.show_sidebar()
            if question and (scene := self._edits.place.scene.get()):
                highlight.show(scene, question.objects)
            windows.redraw_all()

    def _finish(self, reply: Reply) -> None:
        self._thread.join(1)
        # A revert that was called off has changed nothing.
        has_edited = not self._edits.changed if self._had_changes else self._edits.needs_undo_step
        if self.wants_undo_step and has_edited:
            undo.push(self._edits.name)
        windows.working_in = None
        highlight.clear()
        windows.redraw_all()
        self._then(reply)

    def _redraw(self) -> None:
        pause = _REDRAW_SECONDS if self._stale or main_thread.progress() else _CLOCK_SECONDS
        if time.monotonic() - self._redrawn > pause:
            self._redrawn, self._stale = time.monotonic(), False
            windows.redraw()
