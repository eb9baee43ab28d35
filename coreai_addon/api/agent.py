"""An agent that can be talked to."""

import os
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import TypeAlias

from ..agent.cancel import Cancel
from ..agent.conversation import Conversation
from ..agent.errors import Cancelled, UsageError
from ..agent.events import Done, Event, Reply
from ..agent.roles import Role
from ..store.history import History
from ..store.settings import resolve
from .images import load_image
from .turns import current_project, run_turn

Pictures: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Subscribers: TypeAlias = dict[str, list[Callable[[], object]]]


class Agent:
    """A role with a conversation. Make one with AgentBuilder."""

    def __init__(
        self,
        role: Role,
        settings: Mapping[str, object],
        *,
        project: str | None = None,
        stores_history: bool = False,
        subscribers: Subscribers | None = None,
    ) -> None:
        self._role = role
        self._settings = dict(settings)
        self._project = project
        self._stores_history = stores_history
        self._subscribers = subscribers or {}
        self._chats: dict[str, Conversation] = {}
        self._cancel: Cancel | None = None

    @property
    def name(self) -> str:
        return self._role.name

    def ask(self, prompt: str, *, images: Pictures = ()) -> Reply:
        """Run one turn to its end. A fault of the server or of a setting is raised."""
        (reply,) = (event.reply for event in self.stream(prompt, images=images) if isinstance(event, Done))
        return reply

    def stream(self, prompt: str, *, images: Pictures = ()) -> Generator[Event, None, None]:
        """Run one turn, and yield its events as they happen, Done last. Raises as `ask` does."""
        if self._cancel:
            raise UsageError(f"{self.name} is in the middle of a turn. Let it end, or close its stream.")
        paths = [images] if isinstance(images, str | os.PathLike) else images
        pictures = tuple(load_image(path) for path in paths)
        settings = resolve(self._settings, self.name)
        chat = self._chat()
        self._cancel = Cancel()
        events = run_turn(
            self._role,
            prompt,
            settings,
            images=pictures,
            conversation=chat,
            cancel=self._cancel,
            project=self._project,
        )
        try:
            for event in events:
                if not isinstance(event, Done):
                    yield event
        finally:
            events.close()
            self._cancel = None
        if isinstance(event, Done) and event.cause and not isinstance(event.cause, Cancelled):
            raise event.cause
        yield event

    def stop(self) -> None:
        """End the running turn, from any thread or from an action."""
        if cancel := self._cancel:
            cancel.stop()

    def new_chat(self) -> None:
        """Forget the conversation, stored or not. Memory stays."""
        if self._stores_history:
            History(current_project(self._project), self.name).clear()
        self._chats.clear()

    def subscribe(self, event: str, callback: Callable[[], object]) -> Callable[[], None]:
        """Have `callback` called whenever the model calls the event tool. Returns what unsubscribes it."""
        if event not in self._subscribers:
            known = ", ".join(self._subscribers) or "none; add one with with_event_tool"
            raise UsageError(f"{self.name} has no event tool {event!r}. Its event tools: {known}.")
        self._subscribers[event].append(callback)
        return lambda: self._subscribers[event].remove(callback)

    def _chat(self) -> Conversation:
        if not self._stores_history:
            return self._chats.setdefault("", Conversation())
        project = current_project(self._project)
        if project not in self._chats:
            self._chats[project] = History(project, self.name).load()
        return self._chats[project]
