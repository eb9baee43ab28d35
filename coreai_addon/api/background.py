"""A turn on a thread of its own, for a host whose main thread must stay free."""

import threading
from collections import deque
from collections.abc import Iterator

from ..agent.cancel import Cancel
from ..agent.dispatch import log
from ..agent.errors import CoreAIError
from ..agent.events import Done, Event, Reply


class BackgroundTurn:
    """Runs `events`, from `run_turn`, which was given the same `cancel`.

    The main thread must keep calling `main_thread.serve`, and `drain` until it has seen Done. Done comes
    exactly once, after the turn has let go of its conversation and its transaction.
    """

    def __init__(self, events: Iterator[Event], cancel: Cancel) -> None:
        self._cancel = cancel
        self._events: deque[Event] = deque()
        self._thread = threading.Thread(target=self._run, args=(events,), name="CoreAI turn", daemon=True)
        self._thread.start()

    def drain(self) -> list[Event]:
        """The events since the last call. Never waits."""
        return [self._events.popleft() for _ in range(len(self._events))]

    def stop(self) -> None:
        self._cancel.stop()

    def join(self, seconds: float) -> bool:
        """True once the thread has ended. It cannot end while it waits for the main thread to serve it."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _run(self, events: Iterator[Event]) -> None:
        done = Done(Reply(ok=False, text="", error="The turn ended without a reply."))
        try:
            for event in events:
                if isinstance(event, Done):
                    done = event
                else:
                    self._events.append(event)
        except CoreAIError as error:
            done = Done(Reply(ok=False, text="", error=str(error)), error)
        except Exception as error:  # noqa: BLE001 - or the host would wait for Done for ever
            log.exception("The turn failed.")
            done = Done(Reply(ok=False, text="", error=f"{type(error).__name__}: {error}"))
        self._events.append(done)
