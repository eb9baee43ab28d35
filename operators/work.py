"""One piece of work on the scene: a turn, an MCP client's call, or a revert. It ends in one undo step."""

import time
from collections.abc import Callable, Iterator

import bpy

from ..coreai_addon.agent.cancel import Cancel
from ..coreai_addon.agent.events import Done, Event, Reasoning, Reply, Text
from ..coreai_addon.api.background import BackgroundTurn
from ..coreai_addon.scene.transaction import Transaction
from ..coreai_addon.tools import main_thread
from . import clock, windows
from .approvals import Approvals
from .cards import Card, Step

_REDRAW_SECONDS = 0.05
_CLOCK_SECONDS = 0.5


class Work:
    """Runs `events` on a thread, shows them on `card`, and gives the reply to `then` on the main thread."""

    def __init__(
        self,
        card: Card,
        transaction: Transaction,
        approvals: Approvals,
        events: Iterator[Event],
        then: Callable[[Reply], object],
        cancel: Cancel,
    ) -> None:
        self.card = card
        self.approvals = approvals
        # Cleared once an undo step would do harm: after an undo, during a load, or as Blender quits.
        self.wants_undo_step = True
        self._transaction = transaction
        self._then = then
        self._cancel = cancel
        self._had_changes = transaction.changed
        self._redrawn = 0.0
        self._stale = True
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
        if not self._transaction.changed:
            return
        if keep_step and self.wants_undo_step and bpy.context.mode == "OBJECT":
            # The undo then takes back our edits, and not the user's last step along with them.
            windows.push_undo(within_undo=True)
        self.wants_undo_step = False
        self.stop()

    def advance(self) -> bool:
        if windows.blocking_job() and self.wants_undo_step:
            # An undo step pushed in the middle of a drag would record the drag half done.
            self._redraw()
            return True
        for event in self._thread.drain():
            self._stale = True
            self.card.add(event)
            if isinstance(event, Done):
                self._finish(event.reply)
                return False
        self._redraw()
        return True

    def _finish(self, reply: Reply) -> None:
        self._thread.join(1)
        if self.wants_undo_step and (self._had_changes or self._transaction.needs_undo_step):
            windows.push_undo()
        windows.redraw()
        self._then(reply)

    def _redraw(self) -> None:
        pause = _REDRAW_SECONDS if self._stale or main_thread.progress() else _CLOCK_SECONDS
        if time.monotonic() - self._redrawn > pause:
            self._redrawn, self._stale = time.monotonic(), False
            windows.redraw()
