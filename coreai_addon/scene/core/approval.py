"""Asking the user before their work is lost."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from ...agent.steps import Steps, Waiting

# What the model is told of a no.
DENIAL = "The user said no to this: {} Do not try it again; ask what they want."


@dataclass(frozen=True)
class Question:
    text: str
    # Put to the user whatever they have allowed so far.
    always_ask: bool = False
    # The names of the objects that a yes would delete or change.
    objects: tuple[str, ...] = ()
    # The words for yes and for no.
    answers: tuple[str, str] = ("Allow", "Deny")
    # The user says yes by picking a folder to allow.
    wants_folder: bool = False


# Puts a question to the user, and gives the answer when there is one.
Approver = Callable[[Question], Future[bool]]


def is_approved(
    approver: Approver | None, question: Question, on_wait: Callable[[], None] = lambda: None
) -> Steps[bool]:
    """Wait for the answer. Where there is no one to ask, it is yes.

    `on_wait` is called whenever the user gets time, in which they may change the scene.
    """
    if approver is None:
        return True
    answer = approver(question)
    try:
        while not answer.done():
            on_wait()
            yield Waiting("Waiting for your answer")
    finally:
        answer.cancel()
    return not answer.cancelled() and answer.result()
