"""A chat in the sidebar: the conversation that the model is sent, and the cards that the user sees."""

from concurrent.futures import Future

from ..coreai_addon.agent.conversation import Conversation
from ..coreai_addon.agent.jsondata import dumps
from ..coreai_addon.scene.core.marks import Mark
from ..coreai_addon.store import chat_format
from ..coreai_addon.store.chats import Chats
from ..coreai_addon.store.history import History
from . import clock
from .cards import Card

_MOST_TOLD = 6


class Chat:
    """One conversation of a role. It is read on a thread, since a long one takes a while."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.conversation = Conversation(store=history)
        self.cards: list[Card] = []
        self.title = ""
        self.loaded = False
        self.fault = ""
        # How many of the newest cards the user has paged past.
        self.skipped = 0
        self._has_told = False
        self._loading = clock.BackgroundTask(self._read, self._take)

    @property
    def siblings(self) -> Chats:
        return Chats(self.history.project, self.history.role)

    def wait(self) -> None:
        clock.wait_for(self._loading)

    def show(self, card: Card) -> None:
        self.cards.append(card)
        self.skipped = 0
        if not card.remote:
            self.title = self.title or chat_format.title(card.prompt)

    def record(self, card: Card, replacing: Card | None) -> None:
        """The turn of `card` has ended. Store what the conversation does not know of it."""
        card.key = self.conversation.exchanges[-1].key
        card.attempts = (*(replacing.attempts if replacing else ()), card.key)
        card.fullness = self.conversation.window.fullness
        if card.effect:
            self.history.set_effect(card.key, card.effect)
        if replacing and replacing.key:
            self.history.choose(card.key, instead_of=replacing.key)

    def set_aside(self, card: Card) -> None:
        """Take the last turn from the model and off the screen. It stays in the store."""
        self.conversation = Conversation(
            (exchange for exchange in self.conversation.exchanges if exchange.key != card.key), self.history
        )
        self.cards.remove(card)

    def switch(self, card: Card, key: int) -> None:
        """Put another attempt in the place of the last turn."""
        self.history.choose(key, instead_of=card.key)
        (turn,) = self.history.turns(most=1)
        self.set_aside(card)
        self.conversation = Conversation([*self.conversation.exchanges, turn.exchange], self.history)
        self.show(Card.of(turn))

    def news(self, marks: dict[str, Mark]) -> str:
        """For the model: which of its earlier turns the scene does not hold."""
        fates = [(card, marks.get(card.effect.mark)) for card in self.cards if card.effect]
        lacking = [
            dumps(chat_format.title(card.prompt)) + (" (in part)" if mark else "")
            for card, mark in fates
            if not (mark and mark.is_whole)
        ]
        has_told, self._has_told = self._has_told, bool(lacking)
        if not lacking:
            return "The edits of all earlier requests are in the scene again." * has_told
        more = f", and {len(lacking) - _MOST_TOLD:,} before those" * (len(lacking) > _MOST_TOLD)
        listed = ", ".join(lacking[-_MOST_TOLD:])
        return (
            f"The user has taken back the edits of these requests, so the scene lacks them: {listed}{more}."
        )

    def _read(self) -> tuple[Conversation, list[Card], str]:
        turns = self.history.turns()
        conversation = Conversation((turn.exchange for turn in turns), self.history)
        titles = (chat.title for chat in self.siblings.summaries() if chat.id == self.history.chat)
        return conversation, [Card.of(turn) for turn in turns], next(titles, "")

    def _take(self, outcome: Future[tuple[Conversation, list[Card], str]]) -> None:
        self.loaded = True
        if error := outcome.exception():
            self.fault = str(error)
        else:
            self.conversation, self.cards, self.title = outcome.result()
