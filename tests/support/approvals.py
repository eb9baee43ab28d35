"""A user who answers the sidebar's questions."""

from concurrent.futures import Future

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction


def answering(answer, questions=None):
    """An approver who always gives this answer, and adds each question's text to `questions`."""

    def approve(question):
        if questions is not None:
            questions.append(question.text)
        (future := Future()).set_result(answer)
        return future

    return approve


def questions_of(action, target, **fields):
    """What a user who allows everything is asked."""
    asked = []
    with Transaction(Settings(), answering(True, asked)) as transaction:
        transaction.tools()["world_command"].run({"action": action, "targetName": target, **fields}, Cancel())
    return asked
