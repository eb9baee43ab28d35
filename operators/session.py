"""All that the sidebar holds for the open file: its chats, the work in hand, and the turn to revert."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from bpy.types import ID

from .. import properties
from ..coreai_addon.agent.cancel import Cancel
from ..coreai_addon.agent.errors import CoreAIError, UsageError
from ..coreai_addon.agent.events import Event, Reply
from ..coreai_addon.agent.messages import Image
from ..coreai_addon.agent.roles import Role
from ..coreai_addon.api.turns import run_turn
from ..coreai_addon.scene.core import held, marks, refs
from ..coreai_addon.store.history import History
from ..coreai_addon.store.settings import resolve
from ..coreai_addon.tools import main_thread
from . import clock, connection
from .approvals import Approvals
from .cards import Card, Step
from .conversations import Chat
from .edits import Edits, TurnEdits
from .project import Project
from .windows import Place
from .work import Work

if TYPE_CHECKING:
    from ..coreai_addon.api.bridge import McpRequest


@dataclass(frozen=True)
class Attachment:
    """A picture or a long text that goes with the next prompt."""

    label: str
    content: Image | str


@dataclass(frozen=True)
class Prompt:
    role: Role
    text: str
    images: tuple[Image, ...] = ()
    place: Place = field(default_factory=Place.here)

    def __post_init__(self) -> None:
        if not self.text.strip() and not self.images:
            raise UsageError("The prompt is empty. Say what you want.")


class Session:
    def __init__(self) -> None:
        refs.watch()
        self.project = Project()
        self.attachments: list[Attachment] = []
        # What was sent during a turn. It goes on waiting after a turn that fails or is stopped.
        self.queue: list[Prompt] = []
        # The turn whose prompt is being edited, to be sent in its place.
        self.rewriting: Card | None = None
        self.work: Work | None = None
        self.ended = False
        # The turn whose edits are not final yet.
        self.last: tuple[Card, TurnEdits] | None = None
        # The turns whose edits are in the file, and those that have been since it was opened.
        self.marks = marks.read()
        self.marks_seen = set(self.marks)
        self._chats: dict[str, Chat] = {}
        self._released: list[refs.Ref[ID]] = []
        self._told_fault = ""

    def chat(self, role: str) -> Chat:
        """The role's current chat."""
        if role not in self._chats:
            self._chats[role] = Chat(History(self.project.id, role))
        return self._chats[role]

    def reload_chat(self, role: str) -> None:
        """Another chat has become the role's current one."""
        self._chats.pop(role, None)

    def card(self, number: int) -> Card | None:
        cards = (card for chat in self._chats.values() for card in reversed(chat.cards))
        return next((card for card in cards if card.number == number), None)

    def rewritten(self, role: str) -> Card | None:
        """The turn that the draft would replace."""
        cards = self.chat(role).cards
        return self.rewriting if cards and cards[-1] is self.rewriting and not self.work else None

    def is_in_scene(self, card: Card) -> bool:
        """Whether the scene holds any of the turn's edits."""
        return card.effect is not None and card.effect.mark in self.marks

    def can_revert(self, card: Card) -> bool:
        if self.work or self.last is None or card.effect is None:
            return False
        edits = self.last[1]
        return edits.mark == card.effect.mark and edits.changed and self.is_in_scene(card)

    def submit(self, prompt: Prompt) -> None:
        """Send `prompt`, or have it wait for the work in hand."""
        if not self.work:
            self.send(prompt)
        else:
            self.queue.append(prompt)

    def send(
        self,
        prompt: Prompt,
        callback: Callable[[Reply], object] = lambda _: None,
        attended: bool = True,
        replacing: Card | None = None,
    ) -> Work:
        """Start a turn. `replacing` is an earlier attempt at it."""
        self.require_idle()
        settings, chat = resolve(role=prompt.role.name), self.chat(prompt.role.name)
        chat.wait()
        self.project.claim()
        if replacing:
            chat.set_aside(replacing)
        card, approvals, cancel = Card(prompt.text, prompt.images), Approvals(), Cancel()
        edits = TurnEdits(prompt.text, settings, approvals.ask if attended else None, prompt.place)
        turn = run_turn(
            prompt.role,
            prompt.text,
            settings,
            images=prompt.images,
            conversation=chat.conversation,
            transaction=edits,
            cancel=cancel,
            project=self.project.id,
            news=chat.news(self.marks),
        )

        def events() -> Iterator[Event]:
            self.finalise()
            self.last, earlier = (card, edits), len(chat.conversation.exchanges)
            yield from turn
            card.effect = edits.conclude()
            card.remark = edits.remark
            self.marks_seen.add(edits.mark)
            if len(chat.conversation.exchanges) > earlier:
                chat.record(card, replacing)
            if card.effect and edits.fault not in ("", self._told_fault):
                card.remark, self._told_fault = f"{card.remark} {edits.fault}".strip(), edits.fault

        def answered(reply: Reply) -> None:
            connection.heard(reply.ok)
            if reply.ok:
                self.send_queued()
            callback(reply)

        chat.show(card)
        return self.begin(card, edits, approvals, events(), answered, cancel)

    def send_queued(self) -> None:
        if self.queue and not (self.work or self.ended):
            try:
                self.send(replace(self.queue[0], place=self.queue[0].place.now()))
            except CoreAIError as error:
                self.chat(self.queue[0].role.name).fault = str(error)
            else:
                del self.queue[0]

    def receive(self, request: "McpRequest") -> None:
        """Carry out an MCP client's call. Calls that follow each other share a card in the chat on show."""
        self.require_idle()
        settings, chat = resolve(role=request.role.name), self.chat(properties.current().role)
        chat.wait()
        self.project.claim()
        if not (chat.cards and chat.cards[-1].remote):
            chat.show(Card("MCP client", remote=True))
        card, approvals, waiting = chat.cards[-1], Approvals(), len(self.queue)
        card.resume()
        edits = Edits(
            Step(request.call.name, request.call.arguments).title, settings, approvals.ask, Place.here()
        )

        def events() -> Iterator[Event]:
            self.finalise()
            yield from request.events(settings, edits)
            with suppress(CoreAIError):
                edits.close()

        def ended(reply: Reply) -> None:
            # This counts only where the call never began, and so has no answer yet.
            request.refuse(reply.error or "")
            if not waiting:
                self.send_queued()

        self.begin(card, edits, approvals, events(), ended, request.cancel)

    def begin(
        self,
        card: Card,
        edits: Edits,
        approvals: Approvals,
        events: Iterator[Event],
        callback: Callable[[Reply], object],
        cancel: Cancel,
    ) -> Work:
        def then(reply: Reply) -> None:
            self.work = None
            if not self.ended:
                self._read_marks()
            callback(reply)

        self.work = Work(card, edits, approvals, events, then, cancel)
        return self.work

    def finalise(self) -> None:
        """Make the last turn's edits final. From another thread, that is done in slices."""
        released = main_thread.call(held.release)
        if self.last:
            self.last[1].close()
        self.last = None
        if released:
            main_thread.run(held.remove_deleted(released))

    def after_undo(self) -> None:
        self.project.stamp()
        self._read_marks()

    def _read_marks(self) -> None:
        self.marks = marks.read()
        self.marks_seen.update(self.marks)

    def before_save(self, path: str) -> None:
        self.project.is_claimed |= any(chat.cards for chat in self._chats.values())
        self.project.before_save(path)
        # What a turn has deleted must not be saved. Without any, Revert Turn outlasts the save.
        if not self.work and self.last and self.last[1].holds_deleted:
            self.finalise()
        self._released = held.release()
        if not self.work:
            main_thread.run(held.remove_deleted(self._released))

    def after_save(self, path: str | None) -> None:
        held.hold([block for ref in self._released if (block := ref.get())])
        for chat in self._chats.values():
            chat.wait()
        if (twins := self.project.after_save(path)) is not None:
            for history in (chat.history for chat in self._chats.values()):
                history.project, history.chat = self.project.id, twins.get(history.chat or 0)

    def end(self) -> None:
        """Take no more work. Blender may be quitting, when an undo step would crash it."""
        self.ended = True
        if self.work:
            self.work.wants_undo_step = False
            self.work.stop()

    def close(self) -> None:
        """End, and leave the file with no half-done call and no leftovers."""
        self.end()
        if self.work:
            clock.wait_for(self.work)
        self.finalise()

    def require_idle(self) -> None:
        if self.ended:
            raise UsageError("CoreAI is leaving this file, and takes no more work in it.")
        if self.work:
            raise UsageError("CoreAI is in the middle of a turn. Wait for it, or press Stop.")
