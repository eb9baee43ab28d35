"""Questions that wait for the user's answer."""

from concurrent.futures import Future

from .. import preferences
from ..coreai_addon.scene.core.approval import Question
from ..coreai_addon.tools import progress


class Approvals:
    """For one turn. A call waits on its question, so there is one at a time."""

    def __init__(self) -> None:
        self._question = Question("")
        self._answer: Future[bool] | None = None
        self._allow_all = False

    @property
    def question(self) -> Question | None:
        return self._question if self._answer and not self._answer.done() else None

    def ask(self, question: Question) -> Future[bool]:
        self._question, self._answer = question, Future()
        if not question.always_ask and (self._allow_all or not preferences.current().ask_first):
            self._answer.set_result(True)
        else:
            progress.announce(f"Waiting for the user to answer in Blender's sidebar: {question.text}")
        return self._answer

    def answer(self, allowed: bool, for_all: bool = False) -> None:
        if self._answer and not self._answer.done():
            self._allow_all |= allowed and for_all
            progress.announce("")
            self._answer.set_result(allowed)
