"""The ways back: Revert Turn, a restore point, Retry, and the other attempts at a prompt."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ..coreai_addon.agent.cancel import Cancel
from ..coreai_addon.agent.errors import Cancelled, CoreAIError, UsageError
from ..coreai_addon.agent.events import Done, Event, Reply
from ..coreai_addon.agent.roles import Role
from ..coreai_addon.agent.steps import Steps
from ..coreai_addon.scene.core import authorship, held, marks
from ..coreai_addon.scene.core.approval import Question, is_approved
from ..coreai_addon.scene.core.refs import Ref
from ..coreai_addon.scene.io import restore_points
from ..coreai_addon.scene.io.restore_points import RestorePoint
from ..coreai_addon.store.chat_format import title
from ..coreai_addon.store.settings import resolve
from ..coreai_addon.tools import main_thread
from ..coreai_addon.tools.names import quote_all
from .approvals import Approvals
from .cards import Card
from .edits import Edits, write_restore_point
from .session import Prompt, Session
from .windows import Place

_CONTINUE = "Continue from where this stopped: "
Then = Callable[[], object]


def revert(session: Session, then: Then = lambda: None, shown: Card | None = None) -> None:
    """Take back the last turn's edits, and leave the user's own."""
    session.require_idle()
    if session.last is None or not session.can_revert(session.last[0]):
        raise UsageError("There is no turn to revert. Use Edit > Undo History.")
    card, edits = session.last
    edits.name = f"Revert {card.prompt}"

    def take_back(approvals: Approvals, cancel: Cancel) -> None:
        released = main_thread.call(held.release)
        try:
            not_restored = edits.revert(approvals.ask, cancel)
        except Cancelled:
            main_thread.call(lambda: held.hold([block for ref in released if (block := ref.get())]))
            raise
        main_thread.call(partial(marks.remove, edits.mark))
        if not_restored:
            raise UsageError(
                f"The turn could not be wholly reverted. Not put back: {'; '.join(not_restored)}"
            )
        card.reverted = True

    _begin(session, shown or card, edits, take_back, then)


def point_before(card: Card) -> RestorePoint | None:
    return restore_points.find(card.effect.mark) if card.effect else None


def restore(session: Session, card: Card, then: Then = lambda: None) -> None:
    """Return the turn's scene to how it was before the turn."""
    if (point := point_before(card)) is None:
        raise UsageError(
            "This turn has no restore point: it changed nothing, the file is too large, or the point has "
            "made room for newer ones. Use Edit > Undo History."
        )
    _restore(session, card, point, f"before “{title(card.prompt)}”", then)


def is_unfinished(session: Session, card: Card) -> bool:
    """Whether the turn ended early, with work done that another could build on."""
    has_work = session.is_in_scene(card) if card.effect else any(step.call for step in card.steps)
    return bool(card.ending and card.ending.error) and has_work


def carry_on(session: Session, role: Role) -> None:
    card = _newest(session, role)
    session.send(Prompt(role, _CONTINUE + card.prompt.removeprefix(_CONTINUE), card.images))


def retry(
    session: Session,
    role: Role,
    afresh: bool = False,
    edited: Prompt | None = None,
    sent: Then = lambda: None,
) -> None:
    """Take the last turn back and send it again. One that failed half way goes on, unless `afresh`."""
    card = _newest(session, role)
    # A wrong setting is refused while the turn and its edits are still there.
    resolve(role=role.name)
    if card.has_failed and is_unfinished(session, card) and not (afresh or edited):
        carry_on(session, role)
        return
    prompt = edited or Prompt(role, card.prompt, card.images)

    def again() -> None:
        # A restore puts another scene in the place of this one.
        session.send(replace(prompt, place=prompt.place.now()), replacing=card)
        sent()

    _leave(session, card, again)


def switch_attempt(session: Session, role: Role, number: int) -> None:
    """Show another attempt at the last prompt, with the scene as that one left it."""
    card, chat = _newest(session, role), session.chat(role.name)
    if number not in range(len(card.attempts)) or (key := card.attempts[number]) == card.key:
        raise UsageError("There is no such other attempt.")
    effect, show = chat.history.effect(key), partial(chat.switch, card, key)
    if effect and (point := restore_points.find(_after(effect.mark))):
        _keep_attempt(session, card)
        _restore(session, card, point, f"attempt {number + 1}", show)
    else:
        _leave(session, card, show)


def _newest(session: Session, role: Role) -> Card:
    session.require_idle()
    chat = session.chat(role.name)
    chat.wait()
    if not chat.cards or chat.cards[-1].remote:
        raise UsageError("There is no turn to try again.")
    return chat.cards[-1]


def _leave(session: Session, card: Card, then: Then) -> None:
    """Take an attempt's edits out of the scene, and keep them to switch back to."""
    if not (session.is_in_scene(card) or _has_unmarked_edits(card)):
        then()
    elif session.can_revert(card):
        _keep_attempt(session, card)
        revert(session, then, card)
    elif point_before(card):
        _keep_attempt(session, card)
        restore(session, card, then)
    else:
        raise UsageError(
            "This turn's edits can no longer be taken back here, and a second try would make them twice. "
            "Ask for what should be different, or use Send Again in the turn's menu."
        )


def _has_unmarked_edits(card: Card) -> bool:
    """As a turn has that ran on the command line, or in an earlier version."""
    has_touched = any(step.call and step.call.touched for step in card.steps)
    return card.effect is None and has_touched and not (card.ending and card.ending.unchanged)


def _keep_attempt(session: Session, card: Card) -> None:
    if card.effect and session.is_in_scene(card):
        point = point_before(card)
        if point is not None:
            write_restore_point(_after(card.effect.mark), point.target())


def _after(mark: str) -> str:
    return f"{mark}-after"


def _restore(session: Session, card: Card, point: RestorePoint, when: str, then: Then) -> None:
    session.require_idle()
    session.project.claim()
    edits = Edits(f"Restore {when}", resolve(), None, Place.here(point.target()))

    def go_back(approvals: Approvals, cancel: Cancel) -> None:
        main_thread.run(_confirm(point, when, approvals), cancel)
        session.finalise()
        with edits:
            edits.perform(partial(restore_points.restore, point), cancel)

    _begin(session, card, edits, go_back, then)


def _confirm(point: RestorePoint, when: str, approvals: Approvals) -> Steps[None]:
    scene, kept = point.target(), point.object_names()
    turns = sum(name not in point.marks and mark.scene == scene.name for name, mark in marks.read().items())
    going = {obj.name: Ref(obj) for obj in scene.objects if obj.name not in kept}
    theirs = []
    for name, ref in going.items():
        yield None
        if (obj := ref.get()) and authorship.is_users_work(obj):
            theirs.append(name)
    is_recent = time.time() - point.written < 12 * 3600
    since = time.strftime("%H:%M" if is_recent else "%Y-%m-%d %H:%M", time.localtime(point.written))
    what = f"{turns:,} turn{'s' * (turns > 1)}, and " * bool(turns)
    lines = [
        f"Restore the scene to {when}?",
        f"This takes back {what}all that you have changed in this scene since {since}.",
        *[f"It removes {quote_all(theirs, 5)}, which you may have worked on."] * bool(theirs),
        "Ctrl+Z brings it all back.",
    ]
    question = Question(
        "\n".join(lines), always_ask=True, objects=tuple(going), answers=("Restore", "Cancel")
    )
    if not (yield from is_approved(approvals.ask, question)):
        raise Cancelled


def _begin(
    session: Session, card: Card, edits: Edits, work: Callable[[Approvals, Cancel], None], then: Then
) -> None:
    """Do `work` on a thread, and `then` if it succeeds. A failure is told on `card`."""
    cancel, approvals, waiting = Cancel(), Approvals(), bool(session.queue)

    def events() -> Iterator[Event]:
        try:
            work(approvals, cancel)
        except CoreAIError as error:
            yield Done(Reply(ok=False, text="", error=None if isinstance(error, Cancelled) else str(error)))
        else:
            # Once begun, it runs to its end. Stop only calls off what would follow it.
            yield Done(Reply(ok=not cancel.stopped, text=""))

    def ended(reply: Reply) -> None:
        try:
            if reply.error:
                raise UsageError(reply.error)
            if reply.ok and not session.ended:
                then()
            if not waiting:
                session.send_queued()
        except CoreAIError as error:
            card.remark = str(error)

    session.begin(Card(""), edits, approvals, events(), ended, cancel)
