"""All that the sidebar holds for the open file: its chats, the work in hand, and the turn to revert."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .. import properties
from ..coreai_addon.agent.cancel import Cancel
from ..coreai_addon.agent.conversation import Conversation
from ..coreai_addon.agent.errors import Cancelled, UsageError
from ..coreai_addon.agent.events import Done, Event, Notice, Reply
from ..coreai_addon.agent.messages import Image
from ..coreai_addon.agent.roles import Role
from ..coreai_addon.api.turns import run_turn
from ..coreai_addon.scene.core import refs
from ..coreai_addon.scene.transaction import Transaction
from ..coreai_addon.store.history import History
from ..coreai_addon.store.settings import resolve
from . import clock, connection, project
from .approvals import Approvals
from .cards import Card
from .work import Work

if TYPE_CHECKING:
    from ..coreai_addon.api.bridge import McpRequest


class Chat:
    """One role's conversation. It is read on a thread, since a long one takes a while."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.conversation = Conversation(store=history)
        self.cards: list[Card] = []
        self.loaded = False
        self.fault = ""
        # How many of the newest cards the user has paged past.
        self.skipped = 0
        self._loading = clock.BackgroundTask(self._read, self._take)

    def wait(self) -> None:
        clock.wait_for(self._loading)

    def show(self, card: Card) -> None:
        self.cards.append(card)
        self.skipped = 0

    def clear(self) -> None:
        self.wait()
        self.conversation.clear()
        self.cards, self.fault, self.skipped = [], "", 0

    def _read(self) -> tuple[Conversation, list[Card]]:
        conversation = self.history.load()
        return conversation, [Card.of(exchange) for exchange in conversation.exchanges]

    def _take(self, outcome: Future[tuple[Conversation, list[Card]]]) -> None:
        self.loaded = True
        if error := outcome.exception():
            self.fault = str(error)
        else:
            self.conversation, self.cards = outcome.result()


@dataclass(frozen=True)
class Attachment:
    """A picture or a long text that goes with the next prompt."""

    label: str
    content: Image | str


@dataclass(frozen=True)
class _Edits:
    card: Card
    transaction: Transaction


class Session:
    def __init__(self) -> None:
        refs.watch()
        self.project = project.identify()
        self.attachments: list[Attachment] = []
        self.work: Work | None = None
        self.ended = False
        self._chats: dict[str, Chat] = {}
        self._last: _Edits | None = None
        self._claimed = False

    def chat(self, role: str) -> Chat:
        if role not in self._chats:
            self._chats[role] = Chat(History(self.project, role))
        return self._chats[role]

    def card(self, number: int) -> Card | None:
        cards = (card for chat in self._chats.values() for card in reversed(chat.cards))
        return next((card for card in cards if card.number == number), None)

    @property
    def revertible(self) -> Card | None:
        """The turn that Revert Turn would take back."""
        last = None if self.work else self._last
        return last.card if last and last.transaction.changed and not last.card.remote else None

    def send(
        self,
        role: Role,
        prompt: str,
        images: tuple[Image, ...] = (),
        callback: Callable[[Reply], object] | None = None,
        attended: bool = True,
    ) -> Work:
        self.require_idle()
        if not prompt.strip() and not images:
            raise UsageError("The prompt is empty. Say what you want.")
        settings, chat = resolve(role=role.name), self.chat(role.name)
        chat.wait()
        card, approvals, cancel = Card(prompt, images), Approvals(), Cancel()
        transaction = Transaction(settings, approve=approvals.ask if attended else None)
        events = run_turn(
            role,
            prompt,
            settings,
            images=images,
            conversation=chat.conversation,
            transaction=transaction,
            cancel=cancel,
            project=self.project,
        )

        def answered(reply: Reply) -> None:
            connection.heard(reply.ok)
            if callback:
                callback(reply)

        chat.show(card)
        in_order = self._replace_last(_Edits(card, transaction), events)
        return self._begin(card, transaction, approvals, in_order, answered, cancel)

    def receive(self, request: "McpRequest") -> None:
        """Carry out an MCP client's call. Calls that follow each other share a card in the chat on show."""
        self.require_idle()
        settings, chat = resolve(role=request.role.name), self.chat(properties.current().role)
        chat.wait()
        if not (chat.cards and chat.cards[-1].remote):
            chat.show(Card("MCP client", remote=True))
        card, approvals = chat.cards[-1], Approvals()
        card.resume()
        transaction = Transaction(settings, approve=approvals.ask)
        events = self._replace_last(_Edits(card, transaction), request.events(settings, transaction))

        def ended(reply: Reply) -> None:
            # This counts only where the call never began, and so has no answer yet.
            request.refuse(reply.error or "")

        self._begin(card, transaction, approvals, events, ended, request.cancel)

    def revert(self, then: Callable[[], object] = lambda: None) -> None:
        """Take back the last turn's edits, and leave the user's own."""
        self.require_idle()
        if (last := self._last) is None or not self.revertible:
            raise UsageError("There is no turn to revert. Use Edit > Undo History.")
        cancel, approvals = Cancel(), Approvals()

        def events() -> Iterator[Event]:
            try:
                error = "; ".join(last.transaction.revert(approvals.ask, cancel)) or None
            except Cancelled:
                yield Done(Reply(ok=False, text=""))
                return
            # Once begun, a revert runs to its end. Stop only calls off what would follow it.
            yield Done(Reply(ok=not cancel.stopped, text="", error=error))

        def reverted(reply: Reply) -> None:
            last.card.reverted = reply.error is None and not last.transaction.changed
            if reply.error:
                last.card.add(Notice(f"The turn could not be wholly reverted. Not put back: {reply.error}"))
            elif reply.ok and not self.ended:
                then()

        self._begin(Card(""), last.transaction, approvals, events(), reverted, cancel)

    def retry(self, role: Role) -> None:
        """Take back the last turn, with its edits where that is still possible, and send its prompt again."""
        self.require_idle()
        chat = self.chat(role.name)
        if not chat.cards or (card := chat.cards[-1]).remote:
            raise UsageError("There is no turn to try again.")
        # A wrong setting is refused while the turn and its prompt are still there.
        resolve(role=role.name)

        def again() -> None:
            exchanges = chat.conversation.exchanges
            if exchanges and exchanges[-1].prompt.text == card.prompt:
                chat.conversation.take_back()
            chat.cards.pop()
            self.send(role, card.prompt, card.images)

        if self.revertible is card:
            self.revert(then=again)
        else:
            again()

    def claim_file(self) -> None:
        """From now on the file carries its id. An undo can take it out, so each save puts it back."""
        self._claimed = True
        project.stamp(self.project)

    def before_save(self, is_startup_file: bool) -> None:
        if self._last and not self.work:
            self._last.transaction.close()
        if is_startup_file:
            # Or every new file would share this one's chat.
            project.stamp(None)
        elif self._claimed or any(chat.cards for chat in self._chats.values()):
            project.stamp(self.project)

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
        if self._last:
            self._last.transaction.close()

    def require_idle(self) -> None:
        if self.ended:
            raise UsageError("CoreAI is leaving this file, and takes no more work in it.")
        if self.work:
            raise UsageError("CoreAI is in the middle of a turn. Wait for it, or press Stop.")

    def _replace_last(self, edits: _Edits, events: Iterator[Event]) -> Iterator[Event]:
        """Make `edits` the latest. The earlier ones become final as `events` begin, in slices."""
        earlier, self._last = self._last, edits
        self.claim_file()

        def in_order() -> Iterator[Event]:
            if earlier:
                earlier.transaction.close()
            yield from events

        return in_order()

    def _begin(
        self,
        card: Card,
        transaction: Transaction,
        approvals: Approvals,
        events: Iterator[Event],
        callback: Callable[[Reply], object],
        cancel: Cancel,
    ) -> Work:
        def then(reply: Reply) -> None:
            self.work = None
            callback(reply)

        self.work = Work(card, transaction, approvals, events, then, cancel)
        return self.work
